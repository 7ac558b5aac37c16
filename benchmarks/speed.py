"""`Analyzer` and the commands beside MediaPipe's face mesh on the same frames, in turns.

.venv/bin/python benchmarks/speed.py [RECORDING] [--photos DIR] [--quick]
"""

import argparse
import os
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path

import cv2
import numpy as np
from commands import Commands
from yardstick import Yardstick

from facs_au import Analyzer, Frame
from facs_au.landmarks import weights
from facs_au.landmarks.mesh import MeshFitter, box_around
from facs_au.sources import open_source

DEMO = Path(__file__).resolve().parents[1] / "demo" / "demo.bag"
FRAMES, ROUNDS = 90, 7


def fitted(frame, width, height, *, depth=False):
    """The frame scaled to fill that size, and cut to it."""
    scale = max(width / frame.image.shape[1], height / frame.image.shape[0])
    image = cv2.resize(frame.image, None, fx=scale, fy=scale)
    top, left = (0, 0) if depth else ((image.shape[0] - height) // 2, (image.shape[1] - width) // 2)
    image = np.ascontiguousarray(image[top : top + height, left : left + width])
    return Frame(image, frame.stamp, frame.depth if depth else None)


def timed(frames, faces):
    analyzer, seconds, found = Analyzer(), [], []
    for frame in frames:
        start = time.perf_counter()
        found.append(len(analyzer.process_frame(frame)))
        seconds.append(time.perf_counter() - start)
    if np.median(found) != faces:
        sys.exit(f"expected {faces} faces, and found {np.median(found):g}")
    return seconds[1:]


def activation_seconds(frames):
    """Of that stage alone, in its place in the pipeline."""
    analyzer, seconds = Analyzer(), []
    stage = analyzer.activation.process

    def watched(*arguments):
        start, result = time.perf_counter(), stage(*arguments)
        seconds.append(time.perf_counter() - start)
        return result

    analyzer.activation.process = watched
    for frame in frames:
        analyzer.process_frame(frame)
    return seconds


def mesh_difference(frames, theirs):
    """Mean distance from MediaPipe's points over the distance between the pupils; each follows the face itself."""
    fitter, box, shares = MeshFitter(weights.fetch() / weights.MESH.name), None, []
    for frame, points in zip(frames, theirs, strict=True):
        if box is not None and np.isfinite(points).all():
            mesh = fitter(frame, box)
            shares.append(np.hypot(*(mesh.points[:, :2] - points).T).mean() / np.hypot(*(points[468] - points[473])))
            box = mesh.box
        else:
            box = box_around(np.insert(points, 2, 0, axis=1)) if np.isfinite(points).all() else None
    return np.mean(shares)


def analyzer_table(source, yardstick, count):
    """Each ratio is the median over short rounds, so that a change in the machine's pace meets both sides."""
    vga, large = ([fitted(frame, *size) for frame in source] for size in ((640, 480), (1280, 960)))
    with_depth = [fitted(frame, 1280, 960, depth=True) for frame in islice(open_source(DEMO), len(source))]
    cases = {
        "640x480": (vga, 1),
        "1280x960": (large, 1),
        "1280x960 with depth": (with_depth, 1),
        "1920x1080": ([fitted(frame, 1920, 1080) for frame in source], 1),
        "no face": ([Frame(cv2.resize(frame.image[:60, :80], (640, 480)), frame.stamp) for frame in vga], 0),
    }
    print(f"{'':22}{'ms':>6}{'MediaPipe':>11}{'ratio':>7}{'of the means':>14}{'99th / median':>15}")
    for name, (frames, faces) in cases.items():
        rounds = [(timed(frames, faces), yardstick([frame.image for frame in frames])[0][1:]) for _ in range(count)]
        ours, theirs = 1e3 * np.array(rounds).swapaxes(0, 1)
        ratio, means = (np.median(middle(ours, 1) / middle(theirs, 1)) for middle in (np.median, np.mean))
        tail = np.median(np.percentile(ours, 99, axis=1) / np.median(ours, 1))
        print(f"{name:22}{np.median(ours):6.2f}{np.median(theirs):11.2f}{ratio:7.2f}{means:14.2f}{tail:15.2f}")
    four = [Frame(np.tile(frame.image, (2, 2, 1)), frame.stamp) for frame in vga]
    ratios = [np.median(timed(four, 4)) / np.median(timed(large, 1)) for _ in range(count)]
    print(f"four faces: {np.median(ratios):.2f} times one")
    share = np.median(activation_seconds(vga)) / np.median(yardstick([frame.image for frame in vga])[0])
    print(f"the activation stage: {share:.2f} of MediaPipe's time")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("recording", nargs="?", type=Path, default=DEMO, help="one face, at rest in its first second")
    parser.add_argument("--photos", type=Path, help="a folder of JPEGs (default: the recording's frames)")
    parser.add_argument("--quick", action="store_true", help="only to see that it runs; the figures mean little")
    args = parser.parse_args()
    cores = sorted(os.sched_getaffinity(0))
    os.sched_setaffinity(0, cores[:1])
    cv2.setNumThreads(0)
    yardstick, source = Yardstick(), list(islice(open_source(args.recording), 30 if args.quick else FRAMES))
    analyzer_table(source, yardstick, 1 if args.quick else ROUNDS)
    difference = mesh_difference(source, yardstick([frame.image for frame in source])[1])
    print(f"mesh against MediaPipe's: {difference:.2%} of the distance between the pupils")
    with tempfile.TemporaryDirectory() as folder:
        commands = Commands(Path(folder), [fitted(frame, 640, 480).image for frame in source], quick=args.quick)
        commands.run_table(DEMO, cores[:2])
        commands.stills(yardstick, args.photos)
        commands.extras_table()


if __name__ == "__main__":
    main()

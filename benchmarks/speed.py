"""`Analyzer` and `facs-au run` on one core, beside MediaPipe's face mesh on the same frames, in turns.

.venv/bin/python benchmarks/speed.py [RECORDING]
"""

import os
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

import cv2
import numpy as np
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


def command(recording):
    """The whole command against decoding plus `Analyzer`; seconds to the first row; peak MB."""
    start, analyzer = time.perf_counter(), Analyzer()
    for frame in open_source(recording):
        analyzer.process_frame(frame)
    inside = time.perf_counter() - start
    with tempfile.TemporaryDirectory() as folder:
        output, start, first = Path(folder) / "out.csv", time.perf_counter(), None
        process = subprocess.Popen([Path(sys.executable).with_name("facs-au"), "run", recording, "-o", output])
        peak_kb = 0
        while process.poll() is None:
            if first is None and output.exists() and output.read_text().count("\n") > 1:
                first = time.perf_counter() - start
            status = Path(f"/proc/{process.pid}/status").read_text().partition("VmHWM:")[2].split()
            peak_kb = int(status[0]) if status else peak_kb
            time.sleep(0.02)
    return (time.perf_counter() - start) / inside, first, peak_kb / 1024


def video_of(frames, count, path):
    """The frames forwards and backwards, for as long as it takes."""
    writer = cv2.VideoWriter(path, cv2.VideoWriter.fourcc(*"mp4v"), 30, frames[0].image.shape[1::-1])
    for frame in islice(cycle(frames + frames[::-1]), count):
        writer.write(frame.image)
    writer.release()
    return path


def analyzer_table(source, yardstick):
    """Each ratio is the median over short rounds, so that a change in the machine's pace meets both sides."""
    vga, large = ([fitted(frame, *size) for frame in source] for size in ((640, 480), (1280, 960)))
    with_depth = [fitted(frame, 1280, 960, depth=True) for frame in islice(open_source(DEMO), FRAMES)]
    cases = {
        "640x480": (vga, 1),
        "1280x960": (large, 1),
        "1280x960 with depth": (with_depth, 1),
        "1920x1080": ([fitted(frame, 1920, 1080) for frame in source], 1),
        "no face": ([Frame(cv2.resize(frame.image[:60, :80], (640, 480)), frame.stamp) for frame in vga], 0),
    }
    print(f"{'':22}{'ms':>6}{'MediaPipe':>11}{'ratio':>7}{'of the means':>14}{'99th / median':>15}")
    for name, (frames, faces) in cases.items():
        rounds = [(timed(frames, faces), yardstick([frame.image for frame in frames])[0][1:]) for _ in range(ROUNDS)]
        ours, theirs = 1e3 * np.array(rounds).swapaxes(0, 1)
        ratio, means = (np.median(middle(ours, 1) / middle(theirs, 1)) for middle in (np.median, np.mean))
        tail = np.median(np.percentile(ours, 99, axis=1) / np.median(ours, 1))
        print(f"{name:22}{np.median(ours):6.2f}{np.median(theirs):11.2f}{ratio:7.2f}{means:14.2f}{tail:15.2f}")
    four = [Frame(np.tile(frame.image, (2, 2, 1)), frame.stamp) for frame in vga]
    ratios = [np.median(timed(four, 4)) / np.median(timed(large, 1)) for _ in range(ROUNDS)]
    print(f"four faces: {np.median(ratios):.2f} times one")
    share = np.median(activation_seconds(vga)) / np.median(yardstick([frame.image for frame in vga])[0])
    print(f"the activation stage: {share:.2f} of MediaPipe's time")


def main(recording=DEMO):
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    cv2.setNumThreads(0)
    yardstick, source = Yardstick(), list(islice(open_source(recording), FRAMES))
    analyzer_table(source, yardstick)
    difference = mesh_difference(source, yardstick([frame.image for frame in source])[1])
    print(f"mesh against MediaPipe's: {difference:.2%} of the distance between the pupils")
    vga = [fitted(frame, 640, 480) for frame in source]
    with tempfile.TemporaryDirectory() as folder:
        videos = [video_of(vga, 30 * seconds, Path(folder) / f"{seconds}_s.mp4") for seconds in (15, 150)]
        for path in (DEMO, *videos):
            ratio, first_s, peak_mb = command(path)
            print(f"facs-au run {path.name}: {ratio:.2f} times decoding plus Analyzer,", end=" ")
            print(f"first row after {first_s:.2f} s, {peak_mb:.0f} MB")


if __name__ == "__main__":
    main(*sys.argv[1:])

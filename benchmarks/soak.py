"""A long run through the Analyzer and through the live nodes, with faces coming and going and faults mixed in.

    source .catkin/devel/setup.bash && .venv/bin/python benchmarks/soak.py

It prints how memory and time per frame grow after warm-up, and exits with 1 if either grows by 5% or more.
"""

import argparse
import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean, median
from types import SimpleNamespace

import cv2
import numpy as np
import psutil
from soak_script import RATE_HZ, REFERENCE_EVERY, Round, Script, Shot, plan, reference_ms

from facs_au import Analyzer, Frame
from facs_au.errors import InputError
from facs_au.sources.decode import decode_frame
from facs_au.sources.sync import Synchronizer

MAX_GROWTH = 0.05
_IMAGE = {"is_bigendian": False}
_INFO = {
    "distortion_model": "plumb_bob",
    "D": (),
    "binning_x": 0,
    "binning_y": 0,
    "roi": SimpleNamespace(x_offset=0, y_offset=0, width=0, height=0),
}


def decoded(sync: Synchronizer, shot: Shot) -> Iterator[Frame]:
    """What the first node would hand to its stage."""
    ready = sync.add_info(SimpleNamespace(**_INFO, **shot.info))
    if shot.depth:
        ready += sync.add_depth(shot.stamp, SimpleNamespace(**_IMAGE, **shot.depth))
    for matched in ready + sync.add_image(shot.stamp, SimpleNamespace(**_IMAGE, **shot.colour)):
        try:
            yield decode_frame(matched, rectified=True, warn=print)
        except InputError:
            continue


def analyzer_rounds(script: Script, jumps: Sequence[bool]) -> Iterator[Round]:
    analyzer, sync = Analyzer(), Synchronizer()
    for jump_back in jumps:
        seconds, references, faces = [], [], 0
        for index, shot in enumerate(script.round(jump_back=jump_back)):
            for frame in decoded(sync, shot):
                start = time.thread_time()
                found = analyzer.process_frame(frame)
                seconds.append(time.thread_time() - start)
                faces += len(found)
                for face in found:
                    values = face.intensities.intensity[face.intensities.confidence > 0]
                    if not (np.isfinite(face.landmarks).all() and ((values >= 0) & (values <= 5)).all()):
                        sys.exit(f"a result is out of range or not finite at frame {index} of a round: {values}")
            if index % REFERENCE_EVERY == 0:
                references.append(reference_ms())
        resident_mb = psutil.Process().memory_info().rss / 2**20
        yield Round(len(seconds), faces, 1000 * fmean(seconds), fmean(references), resident_mb)


def report(name: str, rounds: Sequence[Round], warm_up: int) -> bool:
    """Whether the growth from the first third of the rounds after warm-up to their last third is within the limit."""
    third = max((len(rounds) - warm_up) // 3, 1)
    early, late = rounds[warm_up:][:third], rounds[-third:]
    measures = {
        "memory, MB": (lambda each: each.resident_mb, True),
        "CPU per frame over the reference's": (lambda each: each.cpu_ms / each.reference_ms, True),
        "CPU per frame, ms": (lambda each: each.cpu_ms, False),
        "faces per frame": (lambda each: each.faces / each.frames, False),
    }
    within = True
    print(f"\n{name}: results for {sum(each.frames for each in rounds)} frames in {len(rounds)} rounds\n")
    print("| Measure | After warm-up | At the end | Growth | Limit |\n|---|---|---|---|---|")
    for measure, (value, is_limited) in measures.items():
        before, after = median(map(value, early)), median(map(value, late))
        growth = after / before - 1
        verdict = f"{MAX_GROWTH:.0%}: {'met' if growth < MAX_GROWTH else 'MISSED'}" if is_limited else ""
        within &= growth < MAX_GROWTH or not is_limited
        print(f"| {measure} | {before:.2f} | {after:.2f} | {growth:+.1%} | {verdict} |", flush=True)
    return within


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--frames", type=int, default=500_000, help="through the Analyzer; 0 leaves it out")
    parser.add_argument("--minutes", type=float, default=20, help="through the live nodes; 0 leaves them out")
    demo = Path(__file__).resolve().parents[1] / "demo" / "demo.bag"
    parser.add_argument("--bag", type=Path, default=demo, help="RGB-D in millimetres, with one face in the middle")
    args = parser.parse_args()
    cv2.setNumThreads(0)  # so that this thread's CPU time is all of it
    script, within = Script(args.bag), True
    if args.minutes:
        from soak_live import live_rounds  # only this part needs ROS

        jumps, warm_up = plan(round(args.minutes * 60 * RATE_HZ))
        within &= report("Live nodes", live_rounds(script, jumps), warm_up)
    if args.frames:
        jumps, warm_up = plan(args.frames)
        within &= report("Analyzer", list(analyzer_rounds(script, jumps)), warm_up)
    return 0 if within else 1


if __name__ == "__main__":
    sys.exit(main())

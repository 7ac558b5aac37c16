"""The throughput of `facs-au batch` with two workers over that with one.

    .venv/bin/python benchmarks/batch.py

Each turn is the whole command, the start of its cluster included, on copies of one recording. It needs two idle cores.
"""

import argparse
import csv
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

TARGET = 1.7


def turn(recordings: list[Path], output: Path, jobs: int) -> tuple[float, int]:
    """Seconds and frames."""
    command = [sys.executable, "-m", "facs_au.cli", "batch", *recordings, "-o", output, "--jobs", str(jobs)]
    start = time.perf_counter()
    done = subprocess.run(command, capture_output=True, text=True)
    seconds = time.perf_counter() - start
    if done.returncode:
        sys.exit(done.stderr)
    with (output / "index.csv").open() as index:
        return seconds, sum(int(row["frames"]) for row in csv.DictReader(index))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    demo = Path(__file__).resolve().parents[1] / "demo" / "demo.bag"
    parser.add_argument("--recording", type=Path, default=demo, help="a video or a ROS 1 bag")
    parser.add_argument("--seconds", type=float, default=35, help="about how long one worker's turn is to take")
    args = parser.parse_args()
    load = os.getloadavg()[0]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)

        def copies(count: int) -> list[Path]:
            paths = [folder / f"{index}{args.recording.suffix}" for index in range(count)]
            return [shutil.copyfile(args.recording, path) for path in paths]

        # Two short turns size the work to the machine, and leave the libraries in the page cache.
        three, one = (turn(copies(count), folder / f"trial{count}", 1)[0] for count in (3, 1))
        each = max((three - one) / 2, one / 10)
        recordings = copies(2 * max(round(args.seconds / each / 2), 1))
        turns = {jobs: turn(recordings, folder / f"jobs{jobs}", jobs) for jobs in (1, 2)}
    print("| Workers | Recordings | Frames | Seconds | Frames a second |\n|---|---|---|---|---|")
    for jobs, (seconds, frames) in turns.items():
        print(f"| {jobs} | {len(recordings)} | {frames} | {seconds:.1f} | {frames / seconds:.0f} |")
    print(f"\nTwo workers over one: {turns[1][0] / turns[2][0]:.2f} (target: at least {TARGET})")
    print(f"A batch of one recording takes {one:.1f} s. The load average before the run was {load:.1f}.")


if __name__ == "__main__":
    main()

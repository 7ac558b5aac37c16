"""The part of speed.py that times whole commands, start-up included, on the cores that this process may use."""

import os
import shutil
import subprocess
import sys
import time
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from facs_au import Analyzer
from facs_au.sources import open_source

PHOTOS, SHORT_S, LONG_S, TURNS = 1000, 15, 150, 3


class Timing(NamedTuple):
    seconds: float
    first_row_s: float
    peak_mb: float


class Commands:
    def __init__(self, folder, images, *, quick):
        self._folder, self._images, self._turns = folder, images, 1 if quick else TURNS
        self._photos = 20 if quick else PHOTOS
        self._short, self._long = (self._video(seconds) for seconds in ((1, 2) if quick else (SHORT_S, LONG_S)))

    def run_table(self, bag, cores):
        """Decoding plus `Analyzer` has one core throughout."""
        one = cores[:1]
        for path, used in ((bag, one), (bag, cores), (self._short, one), (self._long, one), (self._long, cores)):
            inside = _decode_and_analyse(path)
            os.sched_setaffinity(0, used)
            seconds, first_row_s, peak_mb = self._timed("run", path, "-o", "out.csv")
            os.sched_setaffinity(0, one)
            print(f"run {path.name} on {len(used)} core(s): {seconds / inside:.2f} times decoding plus", end=" ")
            print(f"Analyzer, first row after {first_row_s:.2f} s, {peak_mb:.0f} MB")

    def stills(self, yardstick, source):
        photos, originals = self._folder / "photos", source and sorted(source.glob("*.jpg"))
        photos.mkdir()
        for index, each in enumerate(islice(cycle(originals or self._images), self._photos)):
            path = photos / f"{index:04}.jpg"
            shutil.copyfile(each, path) if originals else cv2.imwrite(path, each)
        ratio = self._timed("run", photos, "--stills", "-o", "out.csv").seconds / yardstick.stills(photos)
        print(f"run --stills on {self._photos} photographs: {ratio:.2f} times MediaPipe's static mode")

    def extras_table(self):
        video = self._short
        frames = sum(1 for _ in open_source(video))
        rows = (f"{frame},{frame // 10 % 3}\n" for frame in range(1, frames + 1))
        (self._folder / "labels.csv").write_text("frame,AU12\n" + "".join(rows))
        plain = ("run", video, "-o", "out.csv")
        others = {
            "run --video": (*plain, "--video", "overlay.mp4"),
            "run --two-pass": (*plain, "--two-pass"),
            "evaluate": ("evaluate", video, "--labels", "labels.csv", "-o", "report"),
        }
        # Calibration refuses a face that is not at rest, so both sides get the first half second over and over.
        rest = self._video(frames // 30, self._images[:15], "rest")
        pairs = {name: (command, plain) for name, command in others.items()}
        pairs["calibrate"] = ("calibrate", rest, "-o", "profile.npz"), ("run", rest, "-o", "out.csv")
        for name, (command, base) in pairs.items():
            ratios = [self._timed(*command).seconds / self._timed(*base).seconds for _ in range(self._turns)]
            print(f"{name}: {np.median(ratios):.2f} times a plain run")

    def _video(self, seconds, images=None, name="video"):
        """The images forwards and backwards, for as long as it takes."""
        images, path = images or self._images, self._folder / f"{name}_{seconds}_s.mp4"
        writer = cv2.VideoWriter(path, cv2.VideoWriter.fourcc(*"mp4v"), 30, images[0].shape[1::-1])
        for image in islice(cycle(images + images[::-1]), 30 * seconds):
            writer.write(image)
        writer.release()
        return path

    def _timed(self, *arguments):
        output, first_row_s, peak_kb = self._folder / "out.csv", np.nan, 0
        output.unlink(missing_ok=True)
        command, start = [Path(sys.executable).with_name("facs-au"), *arguments], time.perf_counter()
        with (self._folder / "messages.txt").open("w+") as messages:
            process = subprocess.Popen(command, cwd=self._folder, stdout=messages, stderr=messages)
            while process.poll() is None:
                if np.isnan(first_row_s) and output.exists() and output.read_text().count("\n") > 1:
                    first_row_s = time.perf_counter() - start
                status = Path(f"/proc/{process.pid}/status").read_text().partition("VmHWM:")[2].split()
                peak_kb = int(status[0]) if status else peak_kb
                time.sleep(0.02)
        if process.returncode:
            sys.exit(f"facs-au {arguments[0]} failed: {Path(messages.name).read_text()}")
        return Timing(time.perf_counter() - start, first_row_s, peak_kb / 1024)


def _decode_and_analyse(recording):
    start, analyzer = time.perf_counter(), Analyzer()
    for frame in open_source(recording):
        analyzer.process_frame(frame)
    return time.perf_counter() - start

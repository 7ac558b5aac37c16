"""What `--two-pass` gains and costs: the figures of docs/research.md.

.venv/bin/python benchmarks/two_pass.py DATA      # data/README.md has its layout
"""

import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pandas

from facs_au import to_dataframe
from facs_au.aus import STILL_AUS
from facs_au.datasets.render.acting import kinect_scene, random_sequence
from facs_au.datasets.render.scene import render
from facs_au.datasets.render.studio import Studio
from facs_au.sources import SourceOptions

PEOPLE, FPS, FRAMES = 12, 8, 48
OPENING_FRAMES = 12  # a rendered sequence begins at rest, and a real recording seldom does
COLUMNS = [f"AU{au:02}_r" for au in STILL_AUS]


def real_clips(data):
    print("Real clips: frames that are `guessed` in one pass and in two, and CPU time of two over one")
    for path in sorted((data / "real" / "videos").iterdir()):
        seconds, guessed = np.zeros((2, 2)), {}
        for repeat, two_pass in np.ndindex(2, 2):
            start = time.process_time()
            table = to_dataframe(path, two_pass=bool(two_pass))
            seconds[repeat, two_pass] = time.process_time() - start
            guessed[two_pass] = (table["calibration"].dropna() == "guessed").mean()
        once, twice = seconds.min(0)
        print(f"  {path.name}, {len(table)} frames: {guessed[0]:.0%}, {guessed[1]:.0%}, {twice / once:.2f}")


def rendered(data):
    """For each person: an example at rest, and a clip's examples."""
    studio = Studio(data / "rigs", data / "real" / "portraits" / "test")
    for seed, portrait in enumerate(studio.portraits[:PEOPLE]):
        avatar = studio.likeness([portrait], rng := np.random.default_rng(seed))
        scene = replace(kinect_scene(rng), with_depth=False)
        poses = list(random_sequence(rng, OPENING_FRAMES + FRAMES, FPS))
        yield [
            render(avatar, face, replace(scene, angles=moved.angles), rng)
            for face, moved in (poses[0], *poses[OPENING_FRAMES:])
        ]


def rendered_clips(data):
    rows = []
    for rest, *examples in rendered(data):
        with tempfile.TemporaryDirectory() as scratch:
            (folder := Path(scratch, "clip")).mkdir()
            cv2.imwrite(neutral := f"{scratch}/rest.bmp", rest.frame.image)
            for number, example in enumerate(examples):
                cv2.imwrite(f"{folder}/{number}.bmp", example.frame.image)
            truth = np.array([example.labels[: len(STILL_AUS)] for example in examples])
            runs = {"one pass": {}, "two passes": {"two_pass": True}, "a neutral image": {"neutral": neutral}}
            for name, options in runs.items():
                table = to_dataframe(folder, source=SourceOptions(fps=FPS, camera=rest.frame.camera), **options)
                error, early = abs(table[COLUMNS].to_numpy() - truth), slice(2 * FPS)
                figures = {
                    "guessed": (table["calibration"] == "guessed").mean(),
                    "error": np.nanmean(error),
                    "error, first 2 s": np.nanmean(error[early]),
                    "error of shown AUs": np.nanmean(error[truth >= 1]),
                }
                rows.append({"run": name, **figures})
    print(
        f"Rendered: {PEOPLE} people who are not in training, {FRAMES / FPS:g} s each. Errors are mean absolute grades"
    )
    print(pandas.DataFrame(rows).groupby("run", sort=False).mean().round(3))


if __name__ == "__main__":
    real_clips(Path(sys.argv[1]))
    rendered_clips(Path(sys.argv[1]))

"""How often `--expression` names a posed expression, and calls a resting face neutral: the figures of docs/research.md.

.venv/bin/python benchmarks/expressions.py DATA      # data/README.md has its layout
"""

import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
from real_faces import LABELS

from facs_au import Analyzer
from facs_au.consumers.expression import EXPRESSIONS, expression
from facs_au.datasets.real import read_photo_labels
from facs_au.datasets.render.acting import kinect_scene
from facs_au.datasets.render.avatar import Expression
from facs_au.datasets.render.rig import JAW, LIPS
from facs_au.datasets.render.scene import render
from facs_au.datasets.render.studio import Studio
from facs_au.sources import open_source

POSED = {  # the usual FACS descriptions of each, whole and partial
    "happiness": [(6, 12), (6, 7, 12, LIPS), (12,), (6, 12, LIPS, JAW)],
    "sadness": [(1, 4, 15), (1, 4, 15, 17), (6, 15), (1, 4, 11), (1, 15, 17)],
    "surprise": [(1, 2, 5, JAW), (1, 2, JAW), (1, 2, 5), (5, JAW)],
    "fear": [(1, 2, 4, 5, 20, LIPS), (1, 2, 4, 5, JAW), (1, 4, 5, 20, JAW), (5, 20, LIPS)],
    "anger": [(4, 5, 7, 23), (4, 7, 17, 24), (4, 5, 7, 10, 22, LIPS), (4, 7, 24), (4, 17, 23)],
    "disgust": [(9,), (4, 6, 7, 9, 10, LIPS), (9, 15, 17), (10, 16, LIPS), (4, 7, 10, 17)],
}
ACTORS = {"angry": "anger", "fearful": "fear", "happy": "happiness", "sad": "sadness"}


def pose(name, rng):
    """Each AU at a grade of its own, from B to E."""
    aus = POSED[name][rng.integers(len(POSED[name]))] if name in POSED else ()
    weights = {au: rng.uniform(0.35, 0.95) for au in aus}
    jaw, lips_cm = 0.55 * weights.pop(JAW, 0), 0.5 * weights.pop(LIPS, 0)
    return Expression(weights, jaw=jaw, lips_cm=lips_cm, seal=float(not (jaw or lips_cm)))


def rendered(data, part="test"):
    """For each person: a frame at rest, and two (name, frame) of each expression. The test has a rig of its own."""
    studio = Studio(data / "rigs", data / "real" / "portraits" / part, unseen_rig=part == "test")
    for seed, portrait in enumerate(studio.portraits[:20]):
        avatar = studio.likeness([portrait], rng := np.random.default_rng(seed))
        scene = replace(kinect_scene(rng), with_depth=False)
        names = ("neutral", *EXPRESSIONS, *EXPRESSIONS)
        scenes = [replace(scene, angles=tuple(rng.normal(0, 0.1, 3))) for _ in names]
        rest, *frames = (render(avatar, pose(name, rng), at, rng).frame for name, at in zip(names, scenes, strict=True))
        yield rest, list(zip(names[1:], frames, strict=True))


def named(analyzer, cases):
    """(true name, given name) for each (name, frame)."""
    faces = ((name, analyzer.process_frame(frame)) for name, frame in cases)
    return [(name, expression(found[0].intensities).name if found else "") for name, found in faces]


def report(title, pairs):
    print(f"\n{title}")
    for name in EXPRESSIONS:
        if given := Counter(answer for truth, answer in pairs if truth == name):
            print(f"  {name:10} {given[name] / given.total():4.0%} of {given.total():3}  {dict(given.most_common())}")
    if posed := [truth == answer for truth, answer in pairs if truth != "neutral"]:
        print(f"  all posed  {np.mean(posed):4.0%} of {len(posed)}")


def main(data):
    plain, alone, calibrated = Analyzer(stills=True), [], []
    for rest, cases in rendered(data):
        (own := Analyzer(plain.model, stills=True)).calibrate(rest)
        alone += named(plain, cases)
        calibrated += named(own, cases)
    report("Rendered, on a rig that is not in training", alone)
    report("The same, with a neutral image", calibrated)

    def photographs(cases):
        return named(plain, ((name, frame) for name, path in cases for frame in open_source(path)))

    wild, portraits = data / "real" / "wild" / "test", data / "real" / "portraits" / "test"
    report(
        "Real actors", photographs((name, path) for key, name in ACTORS.items() for path in wild.glob(f"actor_{key}*"))
    )
    kinds = {"*_neutral.*": "neutral", "*_smile.*": "happiness"}
    report("Real portraits", photographs((name, path) for key, name in kinds.items() for path in portraits.glob(key)))
    clear = [each for each in read_photo_labels(LABELS / "test.csv") if (each.eyes, each.mouth) == ("open", "seen")]
    resting = [each.file for each in clear if not (each.clear or each.strong or each.unsure)]
    report(
        "Real everyday photographs, model-labelled as showing no AU",
        photographs(("neutral", wild / f) for f in resting),
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))

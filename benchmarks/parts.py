"""What each part of a model is worth on real faces: the table in docs/method.md.

    .venv/bin/python benchmarks/parts.py DATA/real [--model MODEL]

A part is switched off in the finished model, and nothing is fitted again, so each loss is an upper bound.
"""

import argparse
from pathlib import Path

import numpy as np
import real_faces

from facs_au.model import Model

FIGURES = {
    "wild: mean F1": "Photographs: F1",
    "wild: mean AUC": "AUC",
    "wild: shut eyes read as shut": "Shut eyes",
    "kinect: smile AUC": "Kinect: smile AUC",
    "kinect: AUs active on neutral faces": "Active at rest",
}


def changed(model, stage, **arrays):
    return Model(model.info, model.parts | {stage: model.part(stage) | arrays})


def variants(model):
    """By name: a model and its settings."""
    bank = model.part("intensity")
    learned = np.arange(bank["projection"].shape[2]) >= len(bank["basis"])
    yield "The whole model", model, None
    yield "No distances", changed(model, "intensity", basis=0 * bank["basis"]), None
    yield "No learned features", changed(model, "intensity", projection=bank["projection"] * ~learned), None
    yield "No neurons: the linear term alone", changed(model, "intensity", weights=0 * bank["weights"]), None
    yield "No landmark constraint", model, {"activation": {"landmark_constraint": False}}
    yield "No AU constraint", model, {"activation": {"au_constraint": False}}


def best_thresholds_f1(takes, model):
    """The mean F1 if each AU were active from the intensity that is best on these very photographs."""
    (tracked,), analyzer = takes["wild"], real_faces.Analyzer(model, stills=True)
    faces = [analyzer.process_tracks(stamp, tracks)[:1] for stamp, tracks in tracked.tracks]
    unknown = np.full(len(real_faces.AUS), np.nan)
    intensity = np.array([face[0].intensities.intensity if face else unknown for face in faces])
    by_threshold = []
    for threshold in np.arange(0.2, 3, 0.1):
        outputs = real_faces.Outputs(intensity, intensity >= threshold)
        figures = dict(real_faces.photograph_figures(tracked.take.labels, outputs))
        by_threshold.append([value for name, value in figures.items() if " F1, on " in name])
    return np.max(by_threshold, axis=0).mean(), np.max(np.mean(by_threshold, axis=1))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, metavar="DATA/real")
    parser.add_argument("--model")
    args = parser.parse_args()
    model, takes = Model.load(args.model), real_faces.track(args.data, ["wild", "kinect"])
    rows = {name: real_faces.score(takes, variant, settings) for name, variant, settings in variants(model)}
    rows["No depth"] = real_faces.score(real_faces.track(args.data, ["kinect"], depth=False), model)
    each, one = best_thresholds_f1(takes, model)
    rows["No cascade: the best one threshold on the intensity"] = {"wild: mean F1": one}
    rows["No cascade: the best threshold for each AU"] = {"wild: mean F1": each}
    print("| Real faces |", " | ".join(FIGURES.values()), "|\n|" + "---|" * (1 + len(FIGURES)))
    for name, row in rows.items():
        print(f"| {name} |", " | ".join(f"{row[key]:.3f}" if key in row else "" for key in FIGURES), "|")


if __name__ == "__main__":
    main()

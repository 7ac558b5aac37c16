"""Measure a model's activation stage on rendered people whom it has not learned from, and draw its reliability."""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from facs_au.activation.shapes import LANDMARKS
from facs_au.aus import STILL_AUS
from facs_au.datasets.rendered import load_rendered
from facs_au.evaluation.metrics import Reliability, landmark_error, reliability, weighted_auc, weighted_f1
from facs_au.model import Model
from facs_au.training.activation import ACTIVE_FROM, active_labels
from facs_au.training.adapt import published
from facs_au.training.features import measure
from facs_au.training.pipeline import CALIBRATED_SHARE
from facs_au.training.samples import Samples, track_all

TURNS_DEG = ((0, 15), (15, 30), (30, 50), (0, 50))
GRADE_C = (2.5, 3.5)
MIN_ACTIVE_AT_C = 0.85


def run_stages(model: Model, samples: Samples) -> list[np.ndarray]:
    """Per frame: intensity, probability and state of each still AU, and the refined landmarks."""
    measured = measure(model.part("features"), samples, calibrated_share=CALIBRATED_SHARE, seed=0, jobs=1)
    still = slice(len(STILL_AUS))
    rows = [
        (graded.intensity[still], result.probability[still], result.active[still], result.pixels)
        for graded, result in published(model, samples, measured)
    ]
    return [np.array(column) for column in zip(*rows, strict=True)]


def drawing(curve: Reliability) -> str:
    """An SVG of the share that is active against the probability."""
    places = [(50 + 250 * x, 265 - 250 * y) for x, y in zip(curve.predicted, curve.observed, strict=True)]
    line = " ".join(f"{x:.1f},{y:.1f}" for x, y in places)
    dots = "".join(f'<circle cx="{x:.1f}" cy="{y:.1f}" r="3" fill="#1f6fb2"/>' for x, y in places)
    ticks = "".join(
        f'<text x="{50 + 250 * tick}" y="280">{tick}</text><text x="37" y="{269 - 250 * tick}">{tick}</text>'
        for tick in (0, 0.5, 1)
    )
    return f"""<svg xmlns="http://www.w3.org/2000/svg" width="315" height="305" font-family="sans-serif" font-size="12"
 text-anchor="middle"><rect width="315" height="305" fill="white"/>
<path d="M50 265V15H300V265H50L300 15" fill="none" stroke="#aaa"/>
<polyline points="{line}" fill="none" stroke="#1f6fb2"/>{dots}
{ticks}<text x="175" y="297">probability (rendered faces)</text>
<text transform="translate(17 140) rotate(-90)">share that is active</text></svg>
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder that `facs-au synth` wrote from other portraits")
    parser.add_argument("--model")
    parser.add_argument("--cache", type=Path, help="keeps tracked faces")
    parser.add_argument("--svg", type=Path, help="where to draw the reliability curve")
    args = parser.parse_args()
    with TemporaryDirectory() as scratch:
        samples = track_all(load_rendered(args.data), args.cache or Path(scratch))
    intensity, probability, active, pixels = run_stages(Model.load(args.model), samples)
    labels, grades = active_labels(samples.labels), samples.labels[:, : len(STILL_AUS)]
    truth, tracked = samples.true_pixels[:, LANDMARKS], samples.pixels[:, LANDMARKS]

    print(f"{len(samples)} rendered frames of {len(np.unique(samples.face))} people; per cent\n")
    print("| Turn | Landmark error: tracked | refined | F1: intensity alone | stage | AUC: intensity alone | stage |")
    for low, high in TURNS_DEG:
        rows = (low <= samples.turn) & (samples.turn < high)
        figures = [
            *(landmark_error(points[rows], truth[rows]) for points in (tracked, pixels)),
            *(weighted_f1(labels[rows], states[rows]) for states in (intensity >= ACTIVE_FROM, active)),
            *(weighted_auc(labels[rows], scores[rows]) for scores in (intensity, probability)),
        ]
        print(f"| {low} to {high}° |", *(f"{100 * figure:.1f} |" for figure in figures))

    print(f"\nActive on resting faces: {100 * active[samples.at_rest].mean():.2f}")
    at_c = (GRADE_C[0] <= grades) & (grades < GRADE_C[1])
    shares = (active & at_c).sum(axis=0) / np.maximum(at_c.sum(axis=0), 1)
    listed = [f"AU{au} {100 * share:.0f} (n={n})" for au, share, n in zip(STILL_AUS, shares, at_c.sum(0), strict=True)]
    print(f"Active at grade C: {100 * active[at_c].mean():.1f};", ", ".join(listed))
    print(f"Under {100 * MIN_ACTIVE_AT_C:.0f}:", np.array(STILL_AUS)[shares < MIN_ACTIVE_AT_C].tolist())

    curve = reliability(labels, probability)
    print("\n| Probability | Cases | Mean | Active |")
    for lower, cases, predicted, observed in zip(*curve, strict=True):
        print(f"| {lower:.1f} to {lower + 0.1:.1f} | {cases} | {predicted:.3f} | {observed:.3f} |")
    print(f"Expected calibration error: {curve.error:.4f}")
    if args.svg:
        args.svg.write_text(drawing(curve))


if __name__ == "__main__":
    main()

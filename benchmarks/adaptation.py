"""How much a few labelled people help on top of the default model, scored on the other people of the same set."""

import argparse
from pathlib import Path

import numpy as np

from facs_au.aus import STILL_AUS
from facs_au.datasets.sets import load_set
from facs_au.evaluation.agreement import intensity_figures, resample
from facs_au.evaluation.metrics import weighted_f1
from facs_au.intensity.bank import RBFBank
from facs_au.model import Model
from facs_au.training.activation import active_labels
from facs_au.training.adapt import adapt, probabilities
from facs_au.training.features import measure
from facs_au.training.pipeline import Training
from facs_au.training.samples import track_all


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a labelled set with a recording per person")
    parser.add_argument("--people", type=int, nargs="+", default=[2, 6], help="how many to train on")
    args = parser.parse_args()
    recordings, base, cache = load_set(args.data), Model.load(), args.data.with_suffix(".cache")
    others = track_all(recordings[max(args.people) :], cache, 1)
    measured = measure(base.part("features"), others, calibrated_share=1, seed=0, jobs=1)
    print(f"{len(others)} calibrated faces of {len(set(others.person))} other people\npeople    MSE      r     F1")
    for count in (0, *args.people):
        model = adapt(base, recordings[:count], Training(cache, 0, 0, 1)) if count else base
        answers = (
            RBFBank.from_part(model.part("intensity")).select(list(map(str, STILL_AUS))).predict(measured.features)
        )
        figures = []
        for labels, given in zip(others.grades.T, answers.T, strict=False):
            known = ~np.isnan(labels)
            figures.append(intensity_figures(labels[known], given[known], np.zeros(known.sum(), int), resample(1)))
        mse, r = (np.nanmean([each[name] for each in figures]) for name in ("mse", "correlation"))
        f1 = weighted_f1(active_labels(others.labels), probabilities(model, others, measured) >= 0.5)
        print(f"{count:6}{mse:7.3f}{r:7.3f}{f1:7.3f}")


if __name__ == "__main__":
    main()

"""The intensity paper's experiment: a sample set per AU, five folds, and its baselines."""

import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import KFold
from sklearn.neural_network import MLPRegressor
from sklearn.svm import SVR

from facs_au.aus import STILL_AUS
from facs_au.common.parallel import run_all
from facs_au.errors import InputError
from facs_au.evaluation.agreement import intensity_figures
from facs_au.evaluation.folds import FOLDS, by_person
from facs_au.intensity.pca import principal_components
from facs_au.intensity.rbf import RBFRegressor

TAGGED_FROM = 0.5  # what rounds to grade A
MIN_TAGGED = 2 * FOLDS
BY_PERSON, RANDOM = "by person", "random"  # folds; the second, the paper's, trains and tests on the same people
OURS, PLAIN, FIXED_STEP, NO_PCA, NETWORK, SVM = "ours", "paper's RBF", "fixed step", "no PCA", "back-prop", "SVR"
METHODS = (OURS, PLAIN, NO_PCA, NETWORK, SVM)
PLAIN_NEURONS = 400


class Measurements(NamedTuple):
    features: np.ndarray  # (n, 2278) against the person's neutral face
    grades: np.ndarray  # (n, len(STILL_AUS)); NaN where not known
    person: np.ndarray
    at_rest: np.ndarray


class Result(NamedTuple):
    """Of one AU, as means over the folds, by method."""

    au: int
    samples: int
    mse: dict[str, float]
    correlation: dict[str, float]
    iterations: dict[str, float]


def experiment(
    data: Measurements, split: str, *, baselines: bool, aus: Sequence[int], seed: int, jobs: int | None
) -> list[Result]:
    """An AU's set holds the frames that show it and the frames at rest."""
    folds = by_person(data.person, " who have been seen at rest")
    tagged = {au: data.grades[:, STILL_AUS.index(au)] >= TAGGED_FROM for au in aus}
    sets = {au: shown | data.at_rest for au, shown in tagged.items() if shown.sum() >= MIN_TAGGED}
    if not sets:
        raise InputError(f"no AU has grades in {MIN_TAGGED} frames or more, which five folds need")
    folds = folds if split == BY_PERSON else KFold(FOLDS, shuffle=True, random_state=seed).split(data.person)
    tests = [np.isin(np.arange(len(data.person)), test) for _, test in folds]

    def run_fold(test: np.ndarray) -> dict[int, dict[str, tuple[float, float, float]]]:
        resting = data.features[data.at_rest & ~test]
        floor = float(resting.var(axis=0).mean()) if len(resting) > 1 else 0.0
        scores = principal_components(data.features[~test], floor, RBFRegressor().max_components).scores(data.features)
        results = {}
        for au, rows in sets.items():
            grades = np.nan_to_num(data.grades[:, STILL_AUS.index(au)])
            groups = data.person if split == BY_PERSON else np.arange(len(test))
            if (rows & ~test & tagged[au]).sum() >= 2 and (rows & test).any():
                results[au] = {
                    name: _score(model, data.features if name == NO_PCA else scores, grades, groups, rows, test)
                    for name, model in _models(seed, baselines=baselines).items()
                }
        return results

    outcomes = run_all(run_fold, tests, "folds", jobs)
    results = []
    for au, rows in sets.items():
        if found := [fold[au] for fold in outcomes if au in fold]:
            means = {
                name: np.ma.masked_invalid([fold[name] for fold in found]).mean(0).filled(np.nan) for name in found[0]
            }
            mse, correlation, iterations = ({name: mean[index] for name, mean in means.items()} for index in range(3))
            results.append(Result(au, int(rows.sum()), mse, correlation, iterations))
    return results


def _models(seed: int, *, baselines: bool) -> dict[str, Any]:
    """All but `NO_PCA` are given the principal components."""

    def plain(**options: Any) -> RBFRegressor:
        return RBFRegressor(metric_rank=None, max_neurons=PLAIN_NEURONS, alpha=1e-3, random_state=seed, **options)

    models = {OURS: RBFRegressor(random_state=seed)}
    if baselines:
        models |= {PLAIN: plain(), FIXED_STEP: plain(dynamic_step=False), NO_PCA: plain()}
        models |= {
            NETWORK: MLPRegressor(hidden_layer_sizes=(64,), learning_rate_init=0.01, tol=1e-3, random_state=seed),
            SVM: SVR(C=10),
        }
    return models


def _score(
    model: Any, x: np.ndarray, y: np.ndarray, groups: np.ndarray, rows: np.ndarray, test: np.ndarray
) -> tuple[float, float, float]:
    """MSE, correlation and iterations."""
    train, test = rows & ~test, rows & test
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        model.fit(x[train], y[train], **{"groups": groups[train]} if isinstance(model, RBFRegressor) else {})
    answers = model.predict(x[test]).clip(y[train].min(), y[train].max())
    figures = intensity_figures(y[test], answers, np.zeros(len(answers), int), np.ones((1, 1)))
    return figures["mse"].item(), figures["correlation"].item(), float(model.n_iter_)


def table(by_split: dict[str, list[Result]]) -> str:
    """A block per figure, with the splits side by side."""
    methods = [name for name in METHODS if name in next(iter(by_split.values()))[0].mse]
    blocks = [_block(by_split, "MSE", "mse", methods, ".3f"), _block(by_split, "r", "correlation", methods, ".3f")]
    if PLAIN in methods:
        blocks.append(_block(by_split, "Iterations", "iterations", [PLAIN, FIXED_STEP], ".0f"))
    return "\n\n".join(blocks)


def _block(by_split: dict[str, list[Result]], title: str, figure: str, methods: Sequence[str], form: str) -> str:
    def line(name: str, count: object, halves: Sequence[Sequence[str]]) -> str:
        return f"{name:10}{count:>6}" + "".join(" |" + "".join(f"{cell:>12}" for cell in half) for half in halves)

    sizes = {result.au: result.samples for results in by_split.values() for result in results}
    values = np.full((len(sizes) + 1, len(by_split), len(methods)), np.nan)
    for half, results in enumerate(by_split.values()):
        for result in results:
            values[list(sizes).index(result.au), half] = [getattr(result, figure)[name] for name in methods]
    values[-1] = np.ma.masked_invalid(values).mean(axis=0).filled(np.nan)
    names = [(f"AU{au:02}", size) for au, size in sizes.items()] + [("mean", "")]
    heads = [[split, *[""] * (len(methods) - 1)] for split in by_split]
    lines = [line(title, "", heads), line("", "n", [methods] * len(by_split))]
    lines += [
        line(name, size, [[f"{v:{form}}" for v in half] for half in row])
        for (name, size), row in zip(names, values, strict=True)
    ]
    return "\n".join(text.rstrip() for text in lines)

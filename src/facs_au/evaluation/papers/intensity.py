"""The intensity paper's experiment: a sample set per AU, five folds, and its baselines."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import KFold
from sklearn.neural_network import MLPRegressor
from sklearn.svm import SVR

from facs_au.aus import STILL_AUS
from facs_au.common.parallel import run_all
from facs_au.errors import InputError
from facs_au.evaluation.agreement import intensity_figures
from facs_au.evaluation.papers.faces import FOLDS, FaceDistances, folds_by_person
from facs_au.intensity.rbf import RBFRegressor
from facs_au.training.rbf.pca import principal_components

SHOWN_FROM = 0.5  # what rounds to grade A
MIN_SHOWN = 2 * FOLDS
SPLITS = ("by person", "random")  # the second, the paper's, trains and tests on the same people
OURS, PLAIN, FIXED_STEP, NO_PCA, NETWORK, SVM = "ours", "paper's RBF", "fixed step", "no PCA", "back-prop", "SVR"
PLAIN_NEURONS = 400


def experiment(
    data: FaceDistances, aus: Sequence[int], *, baselines: bool, seed: int, jobs: int | None
) -> list[list[list[str]]]:
    """The rows of a table per figure, with the `SPLITS` side by side. An AU's set is its frames and those at rest."""
    frames, methods = np.arange(len(data.person)), list(_models(seed, baselines=baselines))
    folds = folds_by_person(data.person, " who have been seen at rest")
    folds += KFold(FOLDS, shuffle=True, random_state=seed).split(frames)
    grades = {au: np.nan_to_num(data.grades[:, STILL_AUS.index(au)]) for au in aus}
    sets = {au: (y >= SHOWN_FROM) | data.at_rest for au, y in grades.items() if (y >= SHOWN_FROM).sum() >= MIN_SHOWN}
    if not sets:
        raise InputError(f"no AU has grades in {MIN_SHOWN} frames or more, which five folds need")

    def run_fold(fold: int) -> np.ndarray:
        """(AUs, methods, figures); NaN for an AU that this fold cannot train or test."""
        test, groups = np.isin(frames, folds[fold][1]), data.person if fold < FOLDS else frames
        resting = data.features[data.at_rest & ~test]
        floor = float(resting.var(axis=0).mean()) if len(resting) > 1 else 0.0
        scores = principal_components(data.features[~test], floor, RBFRegressor().max_components).scores(data.features)
        results = np.full((len(sets), len(methods), 3), np.nan)
        for result, (au, rows) in zip(results, sets.items(), strict=True):
            if (grades[au][~test] >= SHOWN_FROM).sum() >= 2 and (rows & test).any():
                result[:] = [
                    _score(model, data.features if name == NO_PCA else scores, grades[au], groups, rows, test)
                    for name, model in _models(seed, baselines=baselines).items()
                ]
        return results

    by_fold = np.ma.masked_invalid(run_all(run_fold, range(len(folds)), "folds", jobs))
    by_au = by_fold.reshape(len(SPLITS), FOLDS, len(sets), len(methods), -1).mean(axis=1).swapaxes(0, 1)
    values = np.ma.vstack([by_au, by_au.mean(axis=0, keepdims=True)]).filled(np.nan)
    names = [[f"AU{au:02}", str(rows.sum())] for au, rows in sets.items()] + [["mean", ""]]

    def table(title: str, figure: int, shown: list[str], form: str) -> list[list[str]]:
        cells = np.char.mod(form, values[:, :, [methods.index(name) for name in shown], figure]).tolist()
        heads = [[[split, *[""] * (len(shown) - 1)] for split in SPLITS], [shown, shown]]
        lines = zip([[title, ""], ["", "n"], *names], heads + cells, strict=True)
        return [[*start, "|", *left, "|", *right] for start, (left, right) in lines]

    compared = [name for name in methods if name != FIXED_STEP]
    steps = [table("Iterations", 2, [PLAIN, FIXED_STEP], "%.0f")] if baselines else []
    return [table("MSE", 0, compared, "%.3f"), table("r", 1, compared, "%.3f"), *steps]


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

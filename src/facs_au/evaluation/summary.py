"""Trials boiled down to the figures of a report, as plain data for JSON."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from facs_au.aus import AUS
from facs_au.datasets.labels import Coding
from facs_au.datasets.labels.codes import person_key
from facs_au.errors import InputError
from facs_au.evaluation import agreement
from facs_au.evaluation.trial import Answers, Trial

FORMAT_VERSION = 1
METRICS = {"mse": "MSE", "mae": "MAE", "correlation": "r", "icc": "ICC(3,1)", "f1": "F1", "auc": "AUC"}
MAX_PEOPLE = 1000


def summarise(trials: Sequence[Trial], *, active_from: float, latency_of: str) -> dict[str, Any]:
    """active_from: the intensity from which a label counts as active. latency_of: what was timed, in words.

    Figures that the data do not define are NaN.
    """
    labels = Coding(*map(np.concatenate, zip(*(trial.labels for trial in trials), strict=True)))
    coded = labels.coded
    if not coded.any():
        raise InputError("none of the recording's frames is coded")
    names = np.concatenate([trial.person for trial in trials])[coded]
    people, person = np.unique(list(map(person_key, names)), return_inverse=True)
    if len(people) > MAX_PEOPLE:
        raise InputError(f"the labels name {len(people)} people, and the limit is {MAX_PEOPLE}")
    labels, draws = Coding(*(values[coded] for values in labels)), agreement.resample(len(people))
    tools, figures = {}, {}
    for tool in trials[0].answers:
        *framewise, grades, detects = zip(*(trial.answers[tool] for trial in trials), strict=True)
        intensity, active, score = (np.concatenate(parts)[coded] for parts in framewise)
        answers = Answers(intensity, active, score, np.any(grades, axis=0), np.any(detects, axis=0))
        tools[tool], figures[tool] = _tool(labels.graded, labels.active(active_from), answers, person, draws)
    # Means are over the AUs for which every tool has the figure, so that they can be compared.
    shared = np.isfinite(list(figures.values()))[..., :1].all(axis=0)
    for tool, own in figures.items():
        tools[tool]["mean"] = _estimates(np.ma.masked_invalid(np.where(shared, own, np.nan)).mean(0).filled(np.nan))
    return {
        "version": FORMAT_VERSION,
        "model": {name: getattr(trials[0].model, name) for name in ("channels", "landmark_source", "data")},
        "active_from": active_from,
        "people": len(people),
        "frames": len(coded),
        "labelled_frames": int(coded.sum()),
        "labels_without_frame": sum(trial.unplaced for trial in trials),
        "recordings": [_recording(trial) for trial in trials],
        "tools": tools,
        "latency_of": latency_of,
        "latency_ms": _latency(np.concatenate([trial.latency_s for trial in trials])),
    }


def _tool(grades: np.ndarray, present: np.ndarray, answers: Answers, person: np.ndarray, draws: np.ndarray) -> tuple:
    """A tool's entry, and its (AUs, `METRICS`, resamples) figures.

    A coded frame without an answer is scored as a wrong one, so that losing the face never helps.
    """
    aus, resampled, found = {}, np.full((len(AUS), len(METRICS), len(draws)), np.nan), answers.found
    for index, au in enumerate(AUS):
        figures, entry = dict[str, np.ndarray](), {}
        is_present, unanswered = present[:, index] == 1, np.zeros(len(person), bool)
        if (rows := ~np.isnan(grades[:, index])).any() and answers.grades[index]:
            label, given = grades[rows, index], answers.intensity[rows, index]
            unanswered[rows] = missing = np.isnan(given)
            given = np.where(missing, np.where(label >= 1, 0, label + 1), given)
            figures |= agreement.intensity_figures(label, given, person[rows], draws)
            entry["confusion"] = agreement.confusion(label[~missing], given[~missing]).tolist()
        if (rows := ~np.isnan(present[:, index])).any() and answers.detects[index]:
            label, active = is_present[rows], answers.active[rows, index]
            missing = np.isnan(active + answers.score[rows, index])
            unanswered[rows] |= missing
            score = np.where(missing, np.where(label, -np.inf, np.inf), answers.score[rows, index])
            figures |= agreement.detection_figures(
                label, np.where(missing, ~label, active == 1), score, person[rows], draws
            )
        if figures:
            resampled[index, [list(METRICS).index(metric) for metric in figures]] = list(figures.values())
            counts = {"frames": rows.sum(), "active": is_present.sum(), "hidden": (unanswered & found).sum()}
            aus[f"AU{au:02}"] = {key: int(n) for key, n in counts.items()} | _estimates(resampled[index]) | entry
    return {"frames_without_face": int((~found).sum()), "aus": aus}, resampled


def _estimates(figures: np.ndarray) -> dict[str, Any]:
    return {metric: agreement.estimate(values)._asdict() for metric, values in zip(METRICS, figures, strict=True)}


def _recording(trial: Trial) -> dict[str, Any]:
    coded = trial.labels.coded
    return {
        "name": trial.name,
        "people": np.unique(trial.person[coded]).tolist(),
        "frames": len(coded),
        "labelled_frames": int(coded.sum()),
        "frames_without_face": {tool: int((coded & ~each.found).sum()) for tool, each in trial.answers.items()},
    }


def _latency(seconds: np.ndarray) -> dict[str, float]:
    values = np.percentile(1000 * seconds, [50, 95, 99, 100]) if len(seconds) else np.full(4, np.nan)
    return dict(zip(("median", "p95", "p99", "max"), values.tolist(), strict=True))

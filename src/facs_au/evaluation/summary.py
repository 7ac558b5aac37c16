"""Trials boiled down to the figures of a report, as plain data for JSON."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import msgspec
import numpy as np

from facs_au.aus import ACTION_UNITS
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
    tools = {}
    for tool in trials[0].answers:
        *framewise, grades, detects = zip(*(trial.answers[tool] for trial in trials), strict=True)
        found, intensity, active, score = (np.concatenate(parts)[coded] for parts in framewise)
        answers = Answers(found, intensity, active, score, np.logical_or.reduce(grades), np.logical_or.reduce(detects))
        tools[tool] = _tool(labels.graded, labels.active(active_from), answers, person, draws)
    _add_shared_means(tools, len(draws))
    return {
        "version": FORMAT_VERSION,
        "model": msgspec.to_builtins(trials[0].model),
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


def _tool(grades: np.ndarray, present: np.ndarray, answers: Answers, person: np.ndarray, draws: np.ndarray) -> dict:
    """A coded frame without an answer is scored as a wrong one, so that losing the face never helps."""
    aus, resampled = {}, defaultdict[str, dict[str, np.ndarray]](dict)
    for index, unit in enumerate(ACTION_UNITS):
        name, figures, entry = f"AU{unit.number:02}", dict[str, np.ndarray](), dict[str, Any]()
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
            counts = {"frames": rows.sum(), "active": is_present.sum(), "hidden": (unanswered & answers.found).sum()}
            aus[name] = {key: int(count) for key, count in counts.items()} | _estimates(figures) | entry
        for metric, values in figures.items():
            if np.isfinite(values[0]):
                resampled[metric][name] = values
    return {"frames_without_face": int((~answers.found).sum()), "aus": aus, "resampled": resampled}


def _add_shared_means(tools: dict[str, dict], resamples: int) -> None:
    """Each figure's mean over the AUs for which every tool has it, so that the tools' means can be compared."""
    resampled = [tool.pop("resampled") for tool in tools.values()]
    for tool, own in zip(tools.values(), resampled, strict=True):
        means = {}
        for metric, by_au in own.items():
            shared = [
                values for name, values in by_au.items() if all(name in each.get(metric, ()) for each in resampled)
            ]
            means[metric] = np.ma.masked_invalid(np.reshape(shared, (-1, resamples))).mean(axis=0).filled(np.nan)
        tool["mean"] = _estimates(means)


def _estimates(figures: dict[str, np.ndarray]) -> dict[str, dict[str, float]]:
    return {metric: agreement.estimate(figures.get(metric, np.full(1, np.nan)))._asdict() for metric in METRICS}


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

"""The CJCRF paper's ablation: the cascade from a face box with each constraint on and off, and an SVM on SIFT."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
from sklearn.model_selection import GroupKFold
from sklearn.svm import SVC

from facs_au.activation.descriptor import SIFT, Describer, Layout
from facs_au.activation.shapes import LANDMARKS
from facs_au.errors import InputError
from facs_au.evaluation.metrics import landmark_error, weighted_auc, weighted_f1
from facs_au.landmarks.imaging import Box
from facs_au.training.activation import active_labels
from facs_au.training.cascade import Multipliers, describe_all, fit_box_cascade, in_boxes
from facs_au.training.samples import Samples

FOLDS = 5
PLAIN, SVM = "no constraint", "SVM on SIFT"
VARIANTS = {
    PLAIN: (False, False),
    "landmark constraint": (True, False),
    "AU constraint": (False, True),
    "both": (True, True),
}
FRONTAL_DEG = 20.0
PEAK_GRADE = 3.0  # C
PEAK_FRAMES = f"within {FRONTAL_DEG:g} degrees of frontal, fully coded, with an AU at grade C or above"
BOX_ERROR = 0.04  # a detector's, in box sizes or radians
SVM_C = 0.3


class Row(NamedTuple):
    name: str
    landmark_error: float  # over the eye distance
    f1: float
    auc: float


PAPER = Row("the paper's both, on CK+ (other data)", 0.0486, 0.7874, 0.9428)


class _Outputs(NamedTuple):
    points: np.ndarray
    scores: np.ndarray  # 0.5 and above is active


def peak_frames(samples: Samples) -> np.ndarray:
    """A mask of the frames most like CK+'s: `PEAK_FRAMES`."""
    labels = samples.labels[:, ~np.isnan(samples.labels).all(axis=0)]
    return (samples.turn <= FRONTAL_DEG) & (labels.max(axis=1, initial=0) >= PEAK_GRADE)


def ablation(
    samples: Samples,
    *,
    multiplier: float | None,
    layout: Layout = SIFT,
    seed: int = 0,
    progress: Callable[[list], Iterable] = iter,
) -> list[Row]:
    """Five folds by person. A `multiplier` of None is fitted within each training fold."""
    person, images, active = samples.person, samples.crop, active_labels(samples.labels)
    if (people := len(np.unique(person))) < FOLDS:
        raise InputError(f"{FOLDS} folds need as many people, and the chosen frames show {people}")
    rng = np.random.default_rng(seed)
    boxes = [_detected_box(face, rng) for face in samples.true_crop_points]
    points = samples.true_crop_points[:, LANDMARKS]
    outputs = {name: _Outputs(np.zeros_like(points), np.zeros_like(active)) for name in (*VARIANTS, SVM)}

    folds = list(GroupKFold(FOLDS).split(person, groups=person))
    for name, train, test in progress([(name, *fold) for fold in folds for name in VARIANTS]):
        multipliers = Multipliers(*(multiplier if on else 0.0 for on in VARIANTS[name]))
        data = images[train], [boxes[row] for row in train], points[train], active[train], person[train]
        cascade = fit_box_cascade(*data, multipliers=multipliers, layout=layout, seed=seed)
        for row in test:
            outputs[name].points[row], outputs[name].scores[row] = cascade(images[row], boxes[row])

    # As in the paper, the SVM reads SIFT at the landmarks that the unconstrained cascade finds.
    outputs[SVM].points[:] = outputs[PLAIN].points
    descriptors = describe_all(Describer(SIFT), *in_boxes(images, boxes, outputs[SVM].points))
    kernel = descriptors @ descriptors.T
    for train, test in folds:
        outputs[SVM].scores[test] = np.column_stack([_svm_scores(kernel, label, train, test) for label in active.T])
    return [
        Row(name, landmark_error(found, points), weighted_f1(active, scores >= 0.5), weighted_auc(active, scores))
        for name, (found, scores) in outputs.items()
    ]


def table(rows: list[Row]) -> str:
    """In per cent, above the paper's own figures."""
    lines = [
        f"{row.name:38}{100 * row.landmark_error:15.2f}{100 * row.f1:7.1f}{100 * row.auc:7.1f}"
        for row in (*rows, PAPER)
    ]
    return "\n".join([f"{'%':38}{'landmark error':>15}{'F1':>7}{'AUC':>7}", *lines[:-1], "", lines[-1]])


def _detected_box(points: np.ndarray, rng: np.random.Generator) -> Box:
    """The upright square round the (68, 2) true points, as far off as a detector's."""
    low, high = points.min(axis=0), points.max(axis=0)
    size = float((high - low).max())
    x, y = (low + high) / 2 + rng.normal(size=2) * BOX_ERROR * size
    return Box(x, y, size * rng.lognormal(sigma=BOX_ERROR), rng.normal() * BOX_ERROR)


def _svm_scores(kernel: np.ndarray, label: np.ndarray, train: np.ndarray, test: np.ndarray) -> np.ndarray:
    train = train[~np.isnan(label[train])]
    if len(np.unique(label[train])) < 2:
        return np.full(len(test), label[train].max(initial=0))
    svm = SVC(C=SVM_C, kernel="precomputed").fit(kernel[np.ix_(train, train)], label[train])
    return 0.5 + 0.5 * svm.decision_function(kernel[np.ix_(test, train)])

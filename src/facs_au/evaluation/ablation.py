"""The CJCRF paper's ablation: the cascade from a face box with each constraint on and off, and an SVM on SIFT."""

from typing import NamedTuple

import numpy as np
from sklearn.model_selection import GroupKFold
from sklearn.svm import SVC

from facs_au.activation.descriptor import SIFT
from facs_au.activation.from_box import in_boxes
from facs_au.activation.shapes import LANDMARKS
from facs_au.aus import STILL_AUS
from facs_au.errors import InputError
from facs_au.evaluation.metrics import landmark_error, weighted_auc, weighted_f1
from facs_au.evaluation.posed import Frames
from facs_au.landmarks.imaging import Box
from facs_au.parallel import run_all
from facs_au.training.activation import active_labels
from facs_au.training.cascade import Design, describe_all, fit_box_cascade

FOLDS = 5
PLAIN, SVM = "no constraint", "SVM on SIFT"
PAPER_AUS = (1, 2, 4, 5, 6, 7, 9, 11, 12, 15, 17, 20, 23, 24, 25, 26, 27)  # its largest set
BOX_ERROR = 0.04  # a detector's, in box sizes or radians
SVM_C = 0.3


class Row(NamedTuple):
    name: str
    landmark_error: float  # over the eye distance
    f1: float  # over `PAPER_AUS`
    auc: float
    f1_all: float  # over `STILL_AUS`
    auc_all: float


def ablation(frames: Frames, design: Design, *, seed: int = 0, jobs: int | None = None) -> list[Row]:
    """Five folds by person. `design` is the cascade with both constraints."""
    person, images, active = frames.person, frames.images, active_labels(frames.labels)
    if (people := len(np.unique(person))) < FOLDS:
        raise InputError(f"{FOLDS} folds need as many people, and there are {people}")
    rng, truth = np.random.default_rng(seed), frames.points[:, LANDMARKS]
    boxes = [detected_box(face, rng) for face in frames.points]
    crops, shapes = in_boxes(images, boxes, truth)
    folds = list(GroupKFold(FOLDS).split(person, groups=person))
    designs = {
        PLAIN: design._replace(shape_multiplier=0.0, au_multiplier=0.0),
        "landmark constraint": design._replace(au_multiplier=0.0),
        "AU constraint": design._replace(shape_multiplier=0.0),
        "both": design,
    }

    def run_fold(task: tuple[str, np.ndarray, np.ndarray]) -> list[tuple[np.ndarray, np.ndarray]]:
        name, train, test = task
        cascade = fit_box_cascade(person[train], crops[train], shapes[train], active[train], designs[name], seed=seed)
        return [cascade(images[row], boxes[row]) for row in test]

    points = {name: np.zeros_like(truth) for name in designs}
    scores = {name: np.zeros_like(active) for name in (*designs, SVM)}
    tasks = [(name, train, test) for name in designs for train, test in folds]
    for (name, _, test), outputs in zip(tasks, run_all(run_fold, tasks, "cascades", jobs), strict=True):
        points[name][test], scores[name][test] = zip(*outputs, strict=True)

    # As in the paper, the SVM reads SIFT at the landmarks that the unconstrained cascade finds.
    points[SVM] = points[PLAIN]
    descriptors = describe_all(SIFT, *in_boxes(images, boxes, points[SVM]))
    kernel = descriptors @ descriptors.T
    for train, test in folds:
        scores[SVM][test] = np.column_stack([_svm_scores(kernel, label, train, test) for label in active.T])

    paper = np.isin(STILL_AUS, PAPER_AUS)
    return [
        Row(name, landmark_error(points[name], truth), *_merit(active[:, paper], each[:, paper]), *_merit(active, each))
        for name, each in scores.items()
    ]


def table(rows: list[Row]) -> str:
    """In per cent, above the paper's own figures."""
    cells = [
        (
            "%",
            "landmark error",
            *(f"{name}, {len(aus)} AUs" for aus in (PAPER_AUS, STILL_AUS) for name in ("F1", "AUC")),
        ),
        *((row.name, f"{100 * row.landmark_error:.2f}", *(f"{100 * value:.1f}" for value in row[2:])) for row in rows),
        ("both, in the paper (CK+)", "4.86", "78.7", "94.3"),
    ]
    return "\n".join(f"{name:24}" + "".join(f"{value:>15}" for value in values) for name, *values in cells)


def _merit(active: np.ndarray, scores: np.ndarray) -> tuple[float, float]:
    return weighted_f1(active, scores >= 0.5), weighted_auc(active, scores)


def detected_box(points: np.ndarray, rng: np.random.Generator) -> Box:
    """The upright square round the (68, 2) true points, as far off as a detector's."""
    low, high = points.min(axis=0), points.max(axis=0)
    size = float((high - low).max())
    x, y = (low + high) / 2 + rng.normal(size=2) * BOX_ERROR * size
    return Box(x, y, size * rng.lognormal(sigma=BOX_ERROR), rng.normal() * BOX_ERROR)


def _svm_scores(kernel: np.ndarray, label: np.ndarray, train: np.ndarray, test: np.ndarray) -> np.ndarray:
    """0.5 and above is active."""
    train = train[~np.isnan(label[train])]
    if len(np.unique(label[train])) < 2:
        return np.full(len(test), label[train].max(initial=0))
    svm = SVC(C=SVM_C, kernel="precomputed").fit(kernel[np.ix_(train, train)], label[train])
    return 0.5 + 0.5 * svm.decision_function(kernel[np.ix_(test, train)])

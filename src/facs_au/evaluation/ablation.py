"""The CJCRF paper's ablation: the cascade from a face box with each constraint on and off, and an SVM on SIFT."""

from typing import NamedTuple

import numpy as np
from sklearn.svm import SVC

from facs_au.activation.descriptor import SIFT
from facs_au.activation.from_box import in_boxes
from facs_au.aus import STILL_AUS
from facs_au.common.parallel import run_all
from facs_au.evaluation.boxed import AU_SETS, BoxedFaces, Frames
from facs_au.evaluation.folds import Fold, by_person
from facs_au.evaluation.metrics import landmark_error, merit
from facs_au.training.cascade import Design, describe_all

PLAIN, SVM = "no constraint", "SVM on SIFT"
PAPER_AUS = AU_SETS[17]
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
    folds, faces = by_person(frames.person), BoxedFaces(frames, seed)
    truth, active = faces.truth, faces.active
    designs = {
        PLAIN: design._replace(shape_multiplier=0.0, au_multiplier=0.0),
        "landmark constraint": design._replace(au_multiplier=0.0),
        "AU constraint": design._replace(shape_multiplier=0.0),
        "both": design,
    }

    def run_fold(task: tuple[str, Fold]) -> list[tuple[np.ndarray, np.ndarray]]:
        name, fold = task
        return faces.answers(fold, active, designs[name])

    points = {name: np.zeros_like(truth) for name in designs}
    scores = {name: np.zeros_like(active) for name in (*designs, SVM)}
    tasks = [(name, fold) for name in designs for fold in folds]
    for (name, (_, test)), outputs in zip(tasks, run_all(run_fold, tasks, "cascades", jobs), strict=True):
        points[name][test], scores[name][test] = zip(*outputs, strict=True)

    # As in the paper, the SVM reads SIFT at the landmarks that the unconstrained cascade finds.
    points[SVM] = points[PLAIN]
    descriptors = describe_all(SIFT, *in_boxes(frames.images, faces.boxes, points[SVM]))
    kernel = descriptors @ descriptors.T
    for train, test in folds:
        scores[SVM][test] = np.column_stack([_svm_scores(kernel, label, train, test) for label in active.T])

    paper = np.isin(STILL_AUS, PAPER_AUS)
    return [
        Row(name, landmark_error(points[name], truth), *merit(active[:, paper], each[:, paper]), *merit(active, each))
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


def _svm_scores(kernel: np.ndarray, label: np.ndarray, train: np.ndarray, test: np.ndarray) -> np.ndarray:
    """0.5 and above is active."""
    train = train[~np.isnan(label[train])]
    if len(np.unique(label[train])) < 2:
        return np.full(len(test), label[train].max(initial=0))
    svm = SVC(C=SVM_C, kernel="precomputed").fit(kernel[np.ix_(train, train)], label[train])
    return 0.5 + 0.5 * svm.decision_function(kernel[np.ix_(test, train)])

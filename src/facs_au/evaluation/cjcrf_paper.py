"""The CJCRF paper's comparisons: the full cascade from a face box, trained and scored on each of its sets of AUs."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from sklearn.model_selection import LeaveOneGroupOut

from facs_au.activation.from_box import in_boxes
from facs_au.activation.shapes import LANDMARKS
from facs_au.aus import STILL_AUS
from facs_au.errors import InputError
from facs_au.evaluation.ablation import PAPER_AUS, detected_box
from facs_au.evaluation.metrics import landmark_error, weighted_auc, weighted_f1
from facs_au.evaluation.posed import Frames
from facs_au.parallel import run_all
from facs_au.training.activation import active_labels
from facs_au.training.cascade import Design, fit_box_cascade

AU_SETS = {
    8: (1, 2, 4, 6, 7, 12, 15, 17),
    13: (1, 2, 4, 5, 6, 7, 9, 12, 15, 17, 24, 25, 27),
    17: PAPER_AUS,
}
Fold = tuple[np.ndarray, np.ndarray]  # rows to train on, and to test on


class Row(NamedTuple):
    size: int  # of `AU_SETS`
    aus: tuple[int, ...]  # those of it that the data show
    landmark_error: float
    f1: float
    auc: float


def each_person_out(frames: Frames) -> list[Fold]:
    if len(np.unique(frames.person)) < 3:
        raise InputError("leaving one person out needs three people or more")
    return list(LeaveOneGroupOut().split(frames.person, groups=frames.person))


def across(frames: Frames, is_test: np.ndarray) -> list[Fold]:
    if both := set(frames.person[is_test]) & set(frames.person[~is_test]):
        raise InputError(f"{min(both)} is in both the training and the test set")
    return [(np.flatnonzero(~is_test), np.flatnonzero(is_test))]


def compare(
    frames: Frames, folds: Sequence[Fold], sizes: Sequence[int], design: Design, *, seed: int, jobs: int | None
) -> list[Row]:
    rng, truth, active = np.random.default_rng(seed), frames.points[:, LANDMARKS], active_labels(frames.labels)
    boxes = [detected_box(face, rng) for face in frames.points]
    crops, shapes = in_boxes(frames.images, boxes, truth)
    trained, tested = (np.concatenate(rows) for rows in zip(*folds, strict=True))
    shown = np.array(STILL_AUS)[(active[trained] == 1).any(axis=0) & (active[tested] == 1).any(axis=0)]

    def score(size: int) -> Row:
        aus = tuple(au for au in AU_SETS[size] if au in shown)
        if not aus:
            raise InputError(f"none of the paper's {size} AUs is active in both the training and the test frames")
        labels = active[:, [STILL_AUS.index(au) for au in aus]]

        def run_fold(fold: Fold) -> list[tuple[np.ndarray, np.ndarray]]:
            train, test = fold
            data = frames.person[train], crops[train], shapes[train], labels[train]
            cascade = fit_box_cascade(*data, design, seed=seed)
            return [cascade(frames.images[row], boxes[row]) for row in test]

        outputs = [output for fold in run_all(run_fold, folds, f"{size} AUs", jobs) for output in fold]
        points, scores = map(np.array, zip(*outputs, strict=True))
        merit = weighted_f1(labels[tested], scores >= 0.5), weighted_auc(labels[tested], scores)
        return Row(size, aus, landmark_error(points, truth[tested]), *merit)

    return [score(size) for size in sizes]


def table(rows: Sequence[Row]) -> str:
    lines = [f"{'%':8}{'landmark error':>16}{'F1':>8}{'AUC':>8}  AUs that the data show"]
    for size, aus, error, f1, auc in rows:
        lines.append(f"{f'{size} AUs':8}{100 * error:16.2f}{100 * f1:8.1f}{100 * auc:8.1f}  {' '.join(map(str, aus))}")
    return "\n".join(lines)

"""The CJCRF paper's comparisons: the full cascade from a face box, trained and scored on each of its sets of AUs."""

from collections.abc import Sequence
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from facs_au.aus import STILL_AUS
from facs_au.common.parallel import run_all
from facs_au.errors import InputError
from facs_au.evaluation.boxed import AU_SETS, BoxedFaces, Frames
from facs_au.evaluation.folds import Fold
from facs_au.evaluation.metrics import landmark_error, merit
from facs_au.training.cascade import Design


class Row(NamedTuple):
    size: int  # of `AU_SETS`
    aus: tuple[int, ...]  # those of it that the data show
    landmark_error: float
    f1: float
    auc: float


def across(train: Frames, test: Frames) -> tuple[Frames, list[Fold]]:
    """The two sets as one, with the fold that parts them."""
    if both := set(train.person) & set(test.person):
        raise InputError(f"{min(both)} is in both the training and the test set")
    person, points = np.r_[train.person, test.person], np.r_[train.points, test.points]
    frames = Frames(person, train.images + test.images, points, np.r_[train.labels, test.labels])
    return frames, [(np.arange(len(train.person)), np.arange(len(train.person), len(person)))]


def compare(
    frames: Frames, folds: Sequence[Fold], sizes: Sequence[int], design: Design, *, seed: int, jobs: int | None
) -> list[Row]:
    faces = BoxedFaces(frames, seed)
    active = faces.active
    trained, tested = (np.concatenate(rows) for rows in zip(*folds, strict=True))
    shown = np.array(STILL_AUS)[(active[trained] == 1).any(axis=0) & (active[tested] == 1).any(axis=0)]

    def score(size: int) -> Row:
        aus = tuple(au for au in AU_SETS[size] if au in shown)
        if not aus:
            raise InputError(f"none of the paper's {size} AUs is active in both the training and the test frames")
        labels = active[:, [STILL_AUS.index(au) for au in aus]]
        answers = run_all(partial(faces.answers, active=labels, design=design), folds, f"{size} AUs", jobs)
        points, scores = map(np.array, zip(*chain(*answers), strict=True))
        return Row(size, aus, landmark_error(points, faces.truth[tested]), *merit(labels[tested], scores))

    return [score(size) for size in sizes]


def table(rows: Sequence[Row]) -> str:
    lines = [f"{'%':8}{'landmark error':>16}{'F1':>8}{'AUC':>8}  AUs that the data show"]
    for size, aus, error, f1, auc in rows:
        lines.append(f"{f'{size} AUs':8}{100 * error:16.2f}{100 * f1:8.1f}{100 * auc:8.1f}  {' '.join(map(str, aus))}")
    return "\n".join(lines)

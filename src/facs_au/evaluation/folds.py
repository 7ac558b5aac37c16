"""Splits of labelled frames that keep each person on one side. person: (n,) who is in each frame."""

import numpy as np
from sklearn.model_selection import GroupKFold, LeaveOneGroupOut

from facs_au.errors import InputError

FOLDS = 5
Fold = tuple[np.ndarray, np.ndarray]  # rows to train on, and to test on


def by_person(person: np.ndarray, which: str = "") -> list[Fold]:
    """which: says who was counted, if not everybody was."""
    if (people := len(np.unique(person))) < FOLDS:
        raise InputError(f"{FOLDS} folds need as many people, and there are {people}{which}")
    return list(GroupKFold(FOLDS).split(person, groups=person))


def each_person_out(person: np.ndarray) -> list[Fold]:
    if len(np.unique(person)) < 3:
        raise InputError("leaving one person out needs three people or more")
    return list(LeaveOneGroupOut().split(person, groups=person))

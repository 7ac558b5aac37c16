"""The CJCRF paper's experiments on the cascade from a face box. Each returns a table's rows, with figures in %."""

from collections.abc import Sequence

import numpy as np
from sklearn.model_selection import LeaveOneGroupOut
from sklearn.svm import SVC

from facs_au.activation.descriptor import SIFT
from facs_au.activation.from_box import in_boxes
from facs_au.activation.shapes import LANDMARKS, as_coordinates
from facs_au.aus import STILL_AUS
from facs_au.common.imaging import Box
from facs_au.common.parallel import run_all
from facs_au.errors import InputError
from facs_au.evaluation.metrics import landmark_error, weighted_auc, weighted_f1
from facs_au.evaluation.papers.faces import FaceImages, Fold, folds_by_person
from facs_au.training.activation import active_labels
from facs_au.training.cascade import Design, describe_all, fit_box_cascade

AU_SETS = {
    8: (1, 2, 4, 6, 7, 12, 15, 17),
    13: (1, 2, 4, 5, 6, 7, 9, 12, 15, 17, 24, 25, 27),
    17: (1, 2, 4, 5, 6, 7, 9, 11, 12, 15, 17, 20, 23, 24, 25, 26, 27),
}
BOX_ERROR = 0.04  # a detector's, in box sizes or radians
SVM_C = 0.3


class Experiment:
    """design: the cascade with both constraints. folds: five by person, unless given."""

    def __init__(
        self, faces: FaceImages, design: Design, folds: Sequence[Fold] = (), *, seed: int = 0, jobs: int | None = None
    ) -> None:
        self._faces, self._design, self._seed, self._jobs = faces, design, seed, jobs
        self._folds, rng = folds or folds_by_person(faces.person), np.random.default_rng(seed)
        self._trained, self._tested = (np.unique(np.concatenate(rows)) for rows in zip(*self._folds, strict=True))
        self._truth, self._active = faces.points[:, LANDMARKS], active_labels(faces.labels)
        self._boxes = [_detected_box(points, rng) for points in faces.points]
        self._crops, self._shapes = in_boxes(faces.images, self._boxes, self._truth)

    def ablation(self) -> list[list[str]]:
        """Each constraint on and off, and an SVM on SIFT, above the paper's own figures."""
        designs = {
            "no constraint": self._design._replace(shape_multiplier=0.0, au_multiplier=0.0),
            "landmark constraint": self._design._replace(au_multiplier=0.0),
            "AU constraint": self._design._replace(shape_multiplier=0.0),
            "both": self._design,
        }
        answers = {name: self._cross_validate(name, design, self._active) for name, design in designs.items()}
        # As in the paper, the SVM reads SIFT at the landmarks that the unconstrained cascade finds.
        found, scores = answers["no constraint"][0], np.zeros_like(self._active)
        crops, shapes = in_boxes(self._faces.images, self._boxes, found)
        descriptors = describe_all(SIFT, crops, as_coordinates(shapes))
        kernel = descriptors @ descriptors.T
        for train, test in self._folds:
            scores[test] = np.column_stack([_svm_scores(kernel, label, train, test) for label in self._active.T])
        answers["SVM on SIFT"] = found, scores

        paper = np.isin(STILL_AUS, AU_SETS[17])
        rows = [["%", "landmark error", *(f"{name}, {n} AUs" for n in (17, len(STILL_AUS)) for name in ("F1", "AUC"))]]
        for name, (points, scores) in answers.items():
            of_paper = self._figures(points, self._active[:, paper], scores[:, paper])
            rows.append([name, *of_paper, *self._figures(points, self._active, scores)[1:]])
        return [*rows, ["both, in the paper (CK+)", "4.86", "78.7", "94.3"]]

    def au_sets(self, sizes: Sequence[int]) -> list[list[str]]:
        """The whole cascade, trained and scored on each of these `AU_SETS`."""
        shown = np.all([(self._active[rows] == 1).any(axis=0) for rows in (self._trained, self._tested)], axis=0)
        rows = [["%", "landmark error", "F1", "AUC", "AUs that the data show"]]
        for size in sizes:
            if not (aus := [au for au in AU_SETS[size] if shown[STILL_AUS.index(au)]]):
                raise InputError(f"none of the paper's {size} AUs is active in both the training and the test frames")
            labels = self._active[:, [STILL_AUS.index(au) for au in aus]]
            points, scores = self._cross_validate(f"{size} AUs", self._design, labels)
            rows.append([f"{size} AUs", *self._figures(points, labels, scores), " ".join(map(str, aus))])
        return rows

    def _cross_validate(self, title: str, design: Design, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each tested face's landmarks and probabilities, from the cascade of its fold."""

        def run_fold(fold: Fold) -> list[tuple[np.ndarray, np.ndarray]]:
            person, crops, shapes, active = (
                x[fold[0]] for x in (self._faces.person, self._crops, self._shapes, labels)
            )
            cascade = fit_box_cascade(person, crops, shapes, active, design, seed=self._seed)
            return [cascade(self._faces.images[row], self._boxes[row]) for row in fold[1]]

        points, scores = np.zeros_like(self._truth), np.zeros_like(labels)
        for (_, test), answers in zip(self._folds, run_all(run_fold, self._folds, title, self._jobs), strict=True):
            points[test], scores[test] = zip(*answers, strict=True)
        return points, scores

    def _figures(self, points: np.ndarray, labels: np.ndarray, scores: np.ndarray) -> list[str]:
        points, truth, labels, scores = (values[self._tested] for values in (points, self._truth, labels, scores))
        error, f1, auc = landmark_error(points, truth), weighted_f1(labels, scores >= 0.5), weighted_auc(labels, scores)
        return [f"{100 * error:.2f}", f"{100 * f1:.1f}", f"{100 * auc:.1f}"]


def across(train: FaceImages, test: FaceImages) -> tuple[FaceImages, list[Fold]]:
    """The two sets as one, with the fold that parts them."""
    if both := set(train.person) & set(test.person):
        raise InputError(f"{min(both)} is in both the training and the test set")
    person, points = np.r_[train.person, test.person], np.r_[train.points, test.points]
    faces = FaceImages(person, train.images + test.images, points, np.r_[train.labels, test.labels])
    return faces, [(np.arange(len(train.person)), np.arange(len(train.person), len(person)))]


def each_person_out(person: np.ndarray) -> list[Fold]:
    if len(np.unique(person)) < 3:
        raise InputError("leaving one person out needs three people or more")
    return list(LeaveOneGroupOut().split(person, groups=person))


def _detected_box(points: np.ndarray, rng: np.random.Generator) -> Box:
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

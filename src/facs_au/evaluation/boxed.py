"""What the CJCRF paper's experiments share: labelled faces in a detector's boxes, and a cascade for each fold."""

from typing import NamedTuple

import numpy as np

from facs_au.activation.from_box import in_boxes
from facs_au.activation.shapes import LANDMARKS
from facs_au.common.imaging import Box
from facs_au.evaluation.folds import Fold
from facs_au.training.activation import active_labels
from facs_au.training.cascade import Design, fit_box_cascade

AU_SETS = {
    8: (1, 2, 4, 6, 7, 12, 15, 17),
    13: (1, 2, 4, 5, 6, 7, 9, 12, 15, 17, 24, 25, 27),
    17: (1, 2, 4, 5, 6, 7, 9, 11, 12, 15, 17, 20, 23, 24, 25, 26, 27),
}
BOX_ERROR = 0.04  # a detector's, in box sizes or radians


class Frames(NamedTuple):
    person: np.ndarray  # (n,)
    images: list[np.ndarray]  # uint8 grey
    points: np.ndarray  # (n, 68, 2) the true landmarks
    labels: np.ndarray  # (n, len(CHANNELS))


class BoxedFaces:
    """truth: (n, 28, 2) landmarks. active: (n, len(STILL_AUS)) 0, 1, or NaN for not coded."""

    def __init__(self, frames: Frames, seed: int) -> None:
        rng, self._frames, self._seed = np.random.default_rng(seed), frames, seed
        self.truth, self.active = frames.points[:, LANDMARKS], active_labels(frames.labels)
        self.boxes = [_detected_box(face, rng) for face in frames.points]
        self._crops, self._shapes = in_boxes(frames.images, self.boxes, self.truth)

    def answers(self, fold: Fold, active: np.ndarray, design: Design) -> list[tuple[np.ndarray, np.ndarray]]:
        """Each test row's landmarks and probabilities, from a cascade that learned these labels on the other rows."""
        train, test = fold
        data = self._frames.person[train], self._crops[train], self._shapes[train], active[train]
        cascade = fit_box_cascade(*data, design, seed=self._seed)
        return [cascade(self._frames.images[row], self.boxes[row]) for row in test]


def _detected_box(points: np.ndarray, rng: np.random.Generator) -> Box:
    """The upright square round the (68, 2) true points, as far off as a detector's."""
    low, high = points.min(axis=0), points.max(axis=0)
    size = float((high - low).max())
    x, y = (low + high) / 2 + rng.normal(size=2) * BOX_ERROR * size
    return Box(x, y, size * rng.lognormal(sigma=BOX_ERROR), rng.normal() * BOX_ERROR)

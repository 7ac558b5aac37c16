"""The cascade on a tracked face, as one graph."""

import numpy as np

from facs_au.activation.cascade import Cascade
from facs_au.activation.shapes import LANDMARKS, POINTS, inverted, mapped, posed_neutral
from facs_au.common.crops import VIEW_SIZE, WHOLE, whole_from_image
from facs_au.common.tracing import compiled
from facs_au.results import DISTANCE_COUNT, Landmarks


class CascadeReader:
    def __init__(self, cascade: Cascade) -> None:
        self._cascade, self._pool = cascade, cascade.describer.pool
        learned = cascade.stages[0].aus.weights.shape[1] - POINTS * cascade.layout.size
        pooled = self._pool(np.zeros((VIEW_SIZE, VIEW_SIZE), np.uint8)).shape
        self._graph = compiled(self._read, pooled, (68, 2), (2, 3), (68, 3), (DISTANCE_COUNT + learned,))

    def __call__(self, track: Landmarks, neutral_shape: np.ndarray, features: np.ndarray) -> list[np.ndarray]:
        """The AUs' probabilities, the turn and the movement of `evidence`, and the (28, 2) landmarks in the image."""
        from_image = whole_from_image(track.crop_from_image, len(track.crop))
        return self._graph(self._pool(WHOLE.of(track.crop)), track.pixels, from_image, neutral_shape, features)

    def _read(self, *inputs: np.ndarray) -> tuple[np.ndarray, ...]:
        pooled, pixels, from_image, neutral_shape, features = inputs
        points, rates, learned = mapped(pixels, from_image), features[:DISTANCE_COUNT], features[DISTANCE_COUNT:]
        reference, turn = posed_neutral(neutral_shape, points)
        shape, probability = self._cascade.refined(pooled, points[LANDMARKS].reshape(-1), reference, learned)
        movement = np.sqrt(np.sqrt(np.square(rates).mean()))
        in_image = (shape.reshape(-1, 2) - from_image[:, 2]) @ inverted(from_image[:, :2]).T
        return probability, turn, movement, in_image

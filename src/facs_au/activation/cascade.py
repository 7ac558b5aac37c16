"""The constrained joint cascade of Wu and Ji (CVPR 2016): landmarks and AU probabilities, updated in turn."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from facs_au.activation.descriptor import Describer, Layout
from facs_au.activation.prior import Prior
from facs_au.activation.shapes import Placement, as_coordinates
from facs_au.common.logits import sigmoid

START_PROBABILITY = 0.5
NO_FEATURES = np.empty(0, np.float32)


class Regressor(NamedTuple):
    weights: np.ndarray  # (outputs, descriptor values)
    bias: np.ndarray

    def __call__(self, descriptors: np.ndarray) -> np.ndarray:
        return self.weights @ descriptors + self.bias


class Stage(NamedTuple):
    shape: Regressor  # the paper's R
    aus: Regressor  # its T
    # None gives the paper's update, in which `aus` is added to the probability. That seldom reaches 0.5 for a rare AU.
    # Otherwise `aus` gives a logit, to which the current probability is added with these (AUs,) weights.
    carry: np.ndarray | None
    shape_multiplier: float  # Lagrange multiplier of the landmark constraint; 0 switches it off
    au_multiplier: float  # of the AU constraint


def relax(proposal: np.ndarray, constraint: np.ndarray, multiplier: float) -> np.ndarray:
    """The v that minimises |v - proposal|^2 + multiplier |v - constraint|^2."""
    return proposal + (constraint - proposal) * (multiplier / (1 + multiplier))


def relax_probability(proposal: np.ndarray, constraint: np.ndarray, multiplier: float) -> np.ndarray:
    """The same within 0 and 1. Each AU's term stands alone, so clipping is exact."""
    return np.minimum(np.maximum(relax(proposal, constraint, multiplier), 0), 1)


class Cascade:
    def __init__(self, layout: Layout, prior: Prior, stages: Sequence[Stage]) -> None:
        self.layout, self.prior, self.stages = layout, prior, tuple(stages)
        self.describer = Describer(layout)
        self._start = np.full(len(prior.frequency), START_PROBABILITY, np.float32)

    def constrained(self, *, landmarks: bool, aus: bool) -> "Cascade":
        """The same regressors, with only the named constraints left on."""
        stages = [
            stage._replace(shape_multiplier=stage.shape_multiplier * landmarks, au_multiplier=stage.au_multiplier * aus)
            for stage in self.stages
        ]
        return Cascade(self.layout, self.prior, stages)

    def __call__(
        self, crop: np.ndarray, shape: np.ndarray, reference: np.ndarray, learned: np.ndarray = NO_FEATURES
    ) -> tuple[np.ndarray, np.ndarray]:
        """Refine a starting shape on a uint8 crop; return it and the AUs' probabilities.

        `reference` is the normalised face that the constraints measure against: the mean face, or the person's own.
        `learned` is the appearance network's features, which the regressors read after the descriptors.
        """
        pooled = self.describer.pool(crop)
        coordinates, probability = self.refined(pooled, as_coordinates(shape), as_coordinates(reference), learned)
        return coordinates.view(np.complex64), probability

    def refined(
        self, pooled: np.ndarray, shape: np.ndarray, reference: np.ndarray, learned: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The same on a pooled crop and on coordinates, which a graph can do."""
        prior, describe = self.prior, self.describer.describe
        probability, from_shape = self._start, prior.frequency
        descriptors = np.concatenate([describe(pooled, shape), learned], axis=None)
        for stage in self.stages:
            shape = shape + stage.shape(descriptors)
            placement = Placement(reference, shape)  # the expected shape is laid in the same place, so this holds on
            if stage.shape_multiplier:
                shape = relax(shape, placement.place(prior.expected_shape(probability)), stage.shape_multiplier)
            descriptors = np.concatenate([describe(pooled, shape), learned], axis=None)
            output = stage.aus(descriptors)
            proposal = probability + output if stage.carry is None else sigmoid(stage.carry * probability + output)
            if stage.au_multiplier:
                from_shape = prior.probability(placement.deviation(shape), from_shape)
            probability = relax_probability(proposal, from_shape, stage.au_multiplier)
        return shape, probability

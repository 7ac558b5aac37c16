"""Train the joint cascade, stage by stage.

A regressor over thousands of descriptor values fits its own training faces far better than new ones, and the next
stage would learn to correct errors that never occur. So each training face moves on by the prediction of a regressor
that has not seen that person, and arrives at every stage as a new face would.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from facs_au.activation.cascade import START_PROBABILITY, Cascade, Regressor, Stage, relax, relax_probability
from facs_au.activation.descriptor import Describer, Layout
from facs_au.activation.from_box import BoxCascade
from facs_au.activation.shapes import Placement, as_coordinates, normalised
from facs_au.common.logits import sigmoid
from facs_au.training.faces import Faces
from facs_au.training.logistic import fit_logistic
from facs_au.training.ridge import CrossRidge
from facs_au.training.shape_prior import fit_prior

PAPER_MULTIPLIER = 0.5
MULTIPLIERS = (0.0, 0.05, 0.1, 0.2, 0.35, 0.5, 0.75, 1.0, 1.5, 2.5)  # to choose from
BOX_COPIES, BOX_SPREAD = 1, 0.04


class Design(NamedTuple):
    """A multiplier of 0 switches its constraint off, and None fits it per stage on people held out of that stage."""

    layout: Layout
    shape_multiplier: float | None = None
    au_multiplier: float | None = None
    logistic: bool = True  # see `Stage.carry`
    stages: int = 4


def fit_cascade(faces: Faces, design: Design, rng: np.random.Generator) -> Cascade:
    references, truth, shapes = map(as_coordinates, (faces.references, faces.shapes, faces.starts))
    prior = fit_prior(Placement(references, truth).deviation(truth), faces.active, rng)
    labels = np.where(np.isnan(faces.active), prior.frequency, faces.active).astype(np.float32)
    probability, from_shape = np.full_like(labels, START_PROBABILITY), prior.frequency
    regression, stages = CrossRidge(describe_all(design.layout, faces.crops, shapes), faces.person), []
    for _ in range(design.stages):
        to_shape, moves = regression.fit(truth - shapes)
        to_shape = to_shape._replace(weights=np.pad(to_shape.weights, [(0, 0), (0, faces.learned.shape[1])]))
        shapes = shapes + moves
        placement = Placement(references, shapes)
        expected = placement.place(prior.expected_shape(probability))
        shape_multiplier = _multiplier(design.shape_multiplier, relax, shapes, expected, truth)
        shapes = relax(shapes, expected, shape_multiplier)

        del regression  # its descriptors are the bulk of the memory
        regression = CrossRidge(describe_all(design.layout, faces.crops, shapes), faces.person)
        if design.logistic:
            to_aus, carry, proposal = _through_logistic(*regression.fit(labels), probability, faces)
        else:
            to_aus, changes = regression.fit(labels - probability)
            carry, proposal = None, probability + changes
        from_shape = prior.probability(placement.deviation(shapes), from_shape)
        au_multiplier = _multiplier(design.au_multiplier, relax_probability, proposal, from_shape, faces.active)
        probability = relax_probability(proposal, from_shape, au_multiplier)
        stages.append(Stage(to_shape, to_aus, carry, shape_multiplier, au_multiplier))
    return Cascade(design.layout, prior, stages)


def fit_box_cascade(
    person: np.ndarray, crops: np.ndarray, shapes: np.ndarray, active: np.ndarray, design: Design, *, seed: int = 0
) -> BoxCascade:
    """The paper's form, from what `from_box.in_boxes` gives and (n, AUs) labels."""
    rng, mean_face = np.random.default_rng(seed), shapes.mean(axis=0)
    starts = np.tile(mean_face, (len(shapes), 1))
    faces = Faces(person, crops, shapes, starts, normalised(starts), active, np.empty((len(shapes), 0), np.float32))
    return BoxCascade(fit_cascade(faces.augmented(BOX_COPIES, BOX_SPREAD, rng), design, rng), mean_face)


def describe_all(layout: Layout, crops: np.ndarray, shapes: np.ndarray) -> np.ndarray:
    """(n, 28 * layout.size) descriptors at (n, 56) coordinates."""
    describer = Describer(layout)
    descriptors = np.empty((len(shapes), shapes.shape[1] // 2 * layout.size), np.float32)
    for row, crop, shape in zip(descriptors, crops, shapes, strict=True):
        row[:] = describer.describe(describer.pool(crop), shape).ravel()
    return descriptors


def _through_logistic(
    regressor: Regressor, scores: np.ndarray, probability: np.ndarray, faces: Faces
) -> tuple[Regressor, np.ndarray | None, np.ndarray]:
    """Logits from a regressor of the labels and the learned features; then `Stage.carry`, and the proposals."""
    cases = np.stack([np.ones_like(scores), scores, probability], axis=1)
    weights = fit_logistic(cases, faces.active, np.array([[1, 0, 0], [1, 1, 1]]), np.array([0, 1]), faces.learned)
    (level, gain, carry), of_learned = weights[:3], weights[3:]
    to_logits = Regressor(np.c_[gain[:, None] * regressor.weights, of_learned.T], gain * regressor.bias + level)
    return to_logits, carry, sigmoid((weights[:3] * cases).sum(axis=1) + faces.learned @ of_learned)


def _multiplier(
    given: float | None, update: Callable, proposal: np.ndarray, constraint: np.ndarray, truth: np.ndarray
) -> float:
    """The given one, or the one under which the update comes nearest to the truth."""
    if given is not None:
        return given
    return min(MULTIPLIERS, key=lambda value: np.nanmean(np.abs(update(proposal, constraint, value) - truth) ** 2))

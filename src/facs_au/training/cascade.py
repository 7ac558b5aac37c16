"""Train the joint cascade, stage by stage.

A regressor over thousands of descriptor values fits its own training faces far better than new ones, and the next
stage would learn to correct errors that never occur. So each training face moves on by the prediction of a regressor
that has not seen that person, and arrives at every stage as a new face would.
"""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
import scipy.linalg
from sklearn.model_selection import GroupKFold

from facs_au.activation.cascade import START_PROBABILITY, Cascade, Regressor, Stage, relax, relax_probability
from facs_au.activation.descriptor import SIFT, Describer, Layout
from facs_au.activation.from_box import BoxCascade, cut_box
from facs_au.activation.shapes import Placement, as_shapes, eye_distance, mapped, normalised
from facs_au.landmarks.imaging import Box
from facs_au.training.shape_prior import fit_prior

STAGES = 4
FOLDS = 3
PAPER_MULTIPLIER = 0.5
MAX_MULTIPLIER = 9.0
PENALTY = 1.0  # ridge, in the descriptors' summed squares per value
BOX_STARTS, BOX_SPREAD = 3, 0.05


class Faces(NamedTuple):
    """n training faces."""

    person: np.ndarray  # (n,)
    crops: Sequence[np.ndarray] | np.ndarray
    shapes: np.ndarray  # (n, 28) the true ones
    references: np.ndarray  # (n, 28) normalised
    active: np.ndarray  # (n, AUs) 0, 1, or NaN for not coded


class Multipliers(NamedTuple):
    """Of the two constraints. 0 switches one off, and None fits it per stage on people held out of that stage."""

    landmarks: float | None = None
    aus: float | None = None


class Trained(NamedTuple):
    cascade: Cascade
    shapes: np.ndarray  # (n, 28) where each face's first start ended, under regressors that had not seen the person
    probability: np.ndarray  # (n, AUs) likewise


def fit_cascade(
    faces: Faces, starts: np.ndarray, layout: Layout, multipliers: Multipliers, rng: np.random.Generator
) -> Trained:
    """`starts` holds (n, s, 28) starting shapes. Arrays below have those two leading axes."""
    prior = fit_prior(Placement(faces.references, faces.shapes).deviation(faces.shapes), faces.active, rng)
    describer, folds = Describer(layout), _folds(faces.person)
    truth, references = faces.shapes[:, None], faces.references[:, None]
    labels = np.where(np.isnan(faces.active), prior.frequency, faces.active).astype(np.float32)[:, None]

    def regression_at(shapes: np.ndarray) -> _CrossRidge:
        return _CrossRidge(describe_all(describer, faces.crops, shapes), folds)

    shapes = starts
    probability = np.full((*starts.shape[:2], labels.shape[-1]), START_PROBABILITY, np.float32)
    regression, stages = regression_at(shapes), []
    for _ in range(STAGES):
        to_shape, moves = regression.fit((truth - shapes).view(np.float32))
        shapes = shapes + moves.view(np.complex64)
        placement = Placement(references, shapes)
        expected = placement.place(prior.expected_shape(probability))
        shape_multiplier = _multiplier(multipliers.landmarks, shapes, expected, truth)
        shapes = relax(shapes, expected, shape_multiplier)

        del regression  # its descriptors are the bulk of the memory
        regression = regression_at(shapes)
        to_aus, changes = regression.fit(labels - probability)
        proposal, from_shape = probability + changes, prior.probability(placement.deviation(shapes))
        au_multiplier = _multiplier(multipliers.aus, proposal, from_shape, labels)
        probability = relax_probability(proposal, from_shape, au_multiplier)
        stages.append(Stage(to_shape, to_aus, shape_multiplier, au_multiplier))
    return Trained(Cascade(layout, prior, stages), shapes[:, 0], probability[:, 0])


def fit_box_cascade(
    images: Sequence[np.ndarray] | np.ndarray,
    boxes: Sequence[Box],
    points: np.ndarray,
    active: np.ndarray,
    person: np.ndarray,
    *,
    multipliers: Multipliers,
    layout: Layout = SIFT,
    seed: int = 0,
) -> BoxCascade:
    """The paper's form, from uint8 grey images with their face boxes, (n, 28, 2) landmarks and (n, AUs) labels."""
    rng = np.random.default_rng(seed)
    crops, shapes = in_boxes(images, boxes, points)
    mean_face = shapes.mean(axis=0)
    mean_faces = np.tile(mean_face, (len(shapes), 1))
    faces = Faces(person, crops, shapes, normalised(mean_faces), active)
    starts = perturbed_starts(mean_faces, BOX_STARTS, BOX_SPREAD, rng)
    return BoxCascade(fit_cascade(faces, starts, layout, multipliers, rng).cascade, mean_face)


def in_boxes(
    images: Sequence[np.ndarray] | np.ndarray, boxes: Sequence[Box], points: np.ndarray
) -> tuple[Sequence[np.ndarray], np.ndarray]:
    """Each box's crop, and the (n, 28, 2) image points as shapes in it."""
    crops, to_images = zip(*map(cut_box, images, boxes), strict=True)
    shapes = as_shapes(np.array(list(map(mapped, points, map(cv2.invertAffineTransform, to_images)))))
    return crops, shapes


def perturbed_starts(shapes: np.ndarray, count: int, spread: float, rng: np.random.Generator) -> np.ndarray:
    """(n, count, 28): each shape as it is, then scaled, turned and shifted. `spread` is in eye distances or radians."""
    factor, shift = spread * as_shapes(rng.normal(size=(2, len(shapes), count, 1, 2)))
    factor[:, 0] = shift[:, 0] = 0
    shapes = shapes[:, None]
    centred = shapes - shapes.mean(axis=-1, keepdims=True)
    return (shapes + factor * centred + shift * eye_distance(shapes)[..., None]).astype(np.complex64)


def describe_all(describer: Describer, crops: Sequence[np.ndarray] | np.ndarray, shapes: np.ndarray) -> np.ndarray:
    """(n, ..., 28) shapes on n crops to (n, ..., 28 * layout.size) descriptors."""
    descriptors = np.empty((*shapes.shape[:-1], shapes.shape[-1] * describer.layout.size), np.float32)
    for row, crop, points in zip(descriptors, crops, shapes, strict=True):
        row[:] = describer.describe(describer.pool(crop), points.ravel()).reshape(row.shape)
    return descriptors


def _folds(person: np.ndarray) -> list[np.ndarray]:
    """The faces of each fold. A lone person's recording is cut into stretches instead."""
    people = len(np.unique(person))
    if people < 2:
        return np.array_split(np.arange(len(person)), FOLDS)
    return [rows for _, rows in GroupKFold(min(FOLDS, people)).split(person, groups=person)]


def _multiplier(given: float | None, proposal: np.ndarray, constraint: np.ndarray, truth: np.ndarray) -> float:
    """The given one, or the one under which `relax` comes nearest to the truth."""
    if given is not None:
        return given
    pull = constraint - proposal
    share = float(np.vdot(pull, truth - proposal).real / (np.vdot(pull, pull).real + 1e-12))
    share = min(max(share, 0.0), MAX_MULTIPLIER / (1 + MAX_MULTIPLIER))
    return share / (1 - share)


class _CrossRidge:
    """Ridge regression on (n, s, d) descriptors: once on all faces, and once without each fold."""

    def __init__(self, descriptors: np.ndarray, folds: list[np.ndarray]) -> None:
        self._folds = folds
        self._mean = descriptors.mean(axis=(0, 1), dtype=np.float64).astype(np.float32)
        self._blocks = [descriptors[rows].reshape(-1, len(self._mean)) - self._mean for rows in folds]
        grams = [block.T @ block for block in self._blocks]
        whole = np.add.reduce(grams)
        rows = descriptors.shape[0] * descriptors.shape[1]
        whole[np.diag_indices_from(whole)] += PENALTY * np.trace(whole) / len(whole) * (5000 / rows) ** 0.5 + 1e-3
        self._factors = [_cholesky(np.subtract(whole, gram, out=gram)) for gram in grams]
        self._whole = _cholesky(whole)

    def fit(self, targets: np.ndarray) -> tuple[Regressor, np.ndarray]:
        """The regressor for (n, s, k) targets, and each face's prediction by the fit that left its fold out."""
        level = targets.mean(axis=(0, 1), dtype=np.float64).astype(np.float32)
        centred = [targets[rows].reshape(-1, len(level)) - level for rows in self._folds]
        overlaps = [block.T @ values for block, values in zip(self._blocks, centred, strict=True)]
        whole, predictions = np.add.reduce(overlaps), np.empty(targets.shape, np.float32)
        for rows, block, factor, overlap in zip(self._folds, self._blocks, self._factors, overlaps, strict=True):
            weights = scipy.linalg.cho_solve(factor, whole - overlap, check_finite=False)
            predictions[rows] = (block @ weights + level).reshape(len(rows), *targets.shape[1:])
        # Rounded as the model file will round them, before the bias is made to match.
        weights = scipy.linalg.cho_solve(self._whole, whole, check_finite=False).astype(np.float16)
        weights = np.ascontiguousarray(weights.T, np.float32)
        return Regressor(weights, level - weights @ self._mean), predictions


def _cholesky(matrix: np.ndarray) -> tuple[np.ndarray, bool]:
    return scipy.linalg.cho_factor(matrix.T, lower=True, overwrite_a=True, check_finite=False)

"""Feature vectors of labelled frames, against neutral faces as users will have them."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import eigh
from sklearn.linear_model import Ridge

from facs_au.common.head import head_shape
from facs_au.common.parallel import run_all
from facs_au.features.appearance import SIGNATURE_SIZE
from facs_au.features.distances import DISTANCE_COUNT
from facs_au.features.reader import Reader, shapes_of
from facs_au.landmarks.descriptor import MESH
from facs_au.model import Part
from facs_au.training.lenses import NEARNESS_ERRORS, lens_errors
from facs_au.training.samples import Samples

CHUNK = 1000
SHAPE_PENALTY = 1e-7  # per sample, in square metres: about the square of the landmarks' noise
BUILD_PENALTY, BUILD_TURN = 0.01, 35
WEAKENED_SHARE = 0.6
CALIBRATION_TURN = 30  # degrees; people calibrate facing the camera


class Measured(NamedTuple):
    features: np.ndarray  # (N, d)
    neutral_shapes: np.ndarray  # (N, 68, 3)
    calibrated: np.ndarray  # (N,) against resting frames, not against the model's guess


def fit_shape_maps(samples: Samples, appearance: Part) -> Part:
    """The linear maps of `Reader`: from AUs to the shape, and either back or from the mesh."""
    shapes = np.array([head_shape(samples.landmarks(row)).ravel() for row in range(len(samples))])
    seen = np.count_nonzero(samples.in_view < 1, axis=1) == 0
    labels = np.nan_to_num(samples.labels)
    # Within one face, whatever changes with the labels is expression; between faces it may be build.
    moved, changed = shapes.copy(), labels.copy()
    for rows in samples.rows_by_face():
        if len(rows := rows[seen[rows]]):
            moved[rows] -= moved[rows].mean(0)
            changed[rows] -= changed[rows].mean(0)
    part = {"displacement": Ridge(0.01 * len(samples)).fit(changed[seen], moved[seen]).coef_.T.astype(np.float32)}
    if not appearance:
        ridge = Ridge(SHAPE_PENALTY * len(samples)).fit(shapes[seen], labels[seen])
        rough = ridge.predict(shapes[seen & samples.at_rest]) if (seen & samples.at_rest).any() else 0 * labels
        part["activity"] = np.vstack([ridge.coef_.T, ridge.intercept_ - np.median(rough, axis=0)])
    else:
        part["build"] = _fit_build(samples[seen & (samples.turn < BUILD_TURN)])
    return part


def _fit_build(samples: Samples) -> np.ndarray:
    """The directions in which meshes differ most between faces and least within one: Fisher's discriminants."""
    faces, meshes = samples.rows_by_face(), samples.descriptor[:, MESH].astype(float)
    size = meshes.shape[1]
    if len(faces) <= SIGNATURE_SIZE:
        return np.zeros((size + 1, 0), np.float32)
    middle, spread = meshes.mean(0), meshes.std(0) + 1e-4
    means = np.array([meshes[rows].mean(0) for rows in faces])
    moved = np.vstack([meshes[rows] - mean for rows, mean in zip(faces, means, strict=True)])
    bent = max(NEARNESS_ERRORS) * lens_errors() / spread  # or all who are filmed with one lens would look alike
    within = np.cov((moved / spread).T) + bent.T @ bent / len(bent) + BUILD_PENALTY * np.eye(size)
    _, axes = eigh(np.cov((means / spread).T), within, subset_by_index=(size - SIGNATURE_SIZE, size - 1))
    axes = axes / spread[:, None]
    return np.vstack([axes, -middle @ axes]).astype(np.float32)


def measure(part: Part, samples: Samples, *, calibrated_share: float, seed: int, jobs: int | None = None) -> Measured:
    """A calibrated frame is held against one to four other frames of that face at rest, if there are any."""
    reader = Reader(part)

    def read(start: int) -> np.ndarray:
        return np.array([reader(samples.landmarks(row))[:2] for row in range(start, min(start + CHUNK, len(samples)))])

    states, neutrals = np.concatenate(run_all(read, range(0, len(samples), CHUNK), "features", jobs)).swapaxes(0, 1)
    rng, calibrated = np.random.default_rng(seed), np.zeros(len(samples), bool)
    usable = samples.at_rest & (samples.turn < CALIBRATION_TURN)
    for rows in samples.rows_by_face():
        resting = rows[usable[rows]]
        for row in rows[rng.random(len(rows)) < calibrated_share]:
            if len(others := resting[resting != row]):
                chosen = rng.choice(others, min(rng.choice([1, 1, 2, 4]), len(others)), replace=False)
                neutrals[row], calibrated[row] = np.median(states[chosen], axis=0), True
    features = np.array(list(map(reader.features, states, neutrals)))
    return Measured(features, shapes_of(neutrals).astype(np.float32), calibrated)


def weakened(features: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A copy in which many frames' appearance features, if there are any, are scaled towards zero."""
    factors = np.where(rng.random(len(features)) < WEAKENED_SHARE, rng.random(len(features)), 1)
    copy = features.copy()
    copy[:, DISTANCE_COUNT:] *= factors[:, None]
    return copy


def noise_floor(samples: Samples, measured: Measured) -> float | None:
    """The paper's cut: the features' average variance on resting faces. None if no face was seen twice at rest."""
    resting = samples.at_rest & measured.calibrated
    return float(measured.features[resting].var(axis=0).mean()) if resting.sum() > 1 else None

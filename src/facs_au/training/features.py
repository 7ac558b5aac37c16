"""Feature vectors of labelled frames, against neutral faces as users will have them."""

from typing import NamedTuple

import numpy as np
from sklearn.linear_model import Ridge

from facs_au.aus import CHANNELS
from facs_au.common.graph import LayerWeights, layers_in
from facs_au.common.head import head_shape
from facs_au.common.parallel import run_all
from facs_au.common.tracing import traced
from facs_au.features.extractor import FeatureExtractor
from facs_au.model import Model, Part
from facs_au.model.manifest import EncoderInfo
from facs_au.neutral.observation import median_state
from facs_au.results import DISTANCE_COUNT
from facs_au.settings import load_settings
from facs_au.training.samples import CALIBRATION_TURN, Samples

CALIBRATED_SHARE = 0.6
SHAPE_PENALTY = 1e-7  # per sample, in square metres: about the square of the landmarks' noise


class Measured(NamedTuple):
    features: np.ndarray  # (N, d)
    neutral_shapes: np.ndarray  # (N, 68, 3)
    calibrated: np.ndarray  # (N,) against resting frames, not against the model's guess
    rough: np.ndarray  # (N, channels) the encoder's or the comparison's own intensities
    activity: np.ndarray  # (N, channels) the encoder's
    in_view: np.ndarray  # (N, len(REGIONS)) probabilities
    logits: np.ndarray  # (N, len(STILL_AUS)) that each is active, by a network that we trained; else (N, 0)

    def at(self, rows: np.ndarray) -> "Measured":
        return Measured(*(array[rows] for array in self))


def _shapes_and_labels(samples: Samples) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Flat shapes, labels with 0 for not coded, and which frames are in full view."""
    shapes = np.array([head_shape(samples.landmarks(row)).ravel() for row in range(len(samples))])
    return shapes, np.nan_to_num(samples.roughly_graded().labels), np.count_nonzero(samples.in_view < 1, axis=1) == 0


def fit_displacement(samples: Samples) -> np.ndarray:
    """(len(CHANNELS), 204): how each channel moves the shape."""
    shapes, labels, seen = _shapes_and_labels(samples)
    # Within one face, whatever changes with the labels is expression; between faces it may be build.
    for rows in samples.rows_by_face():
        if len(rows := rows[seen[rows]]):
            shapes[rows] -= shapes[rows].mean(0)
            labels[rows] -= labels[rows].mean(0)
    return Ridge(0.01 * len(samples)).fit(labels[seen], shapes[seen]).coef_.T.astype(np.float32)


def fit_geometry_encoder(samples: Samples) -> tuple[EncoderInfo, Part]:
    """With no network, the activity is linear in the shape."""
    shapes, labels, seen = _shapes_and_labels(samples)
    ridge = Ridge(SHAPE_PENALTY * len(samples)).fit(shapes[seen], labels[seen])
    rough = ridge.predict(shapes[seen & samples.at_rest]) if (seen & samples.at_rest).any() else 0 * labels
    weights = LayerWeights(ridge.coef_, ridge.intercept_ - np.median(rough, axis=0))
    encoder = traced(lambda shape: shape.layer(weights, relu=True), (1, shapes.shape[1]))
    return EncoderInfo(("shape",), ("activity",), CHANNELS), {"encoder": encoder}


def measure(
    model: Model, samples: Samples, *, calibrated_share: float = CALIBRATED_SHARE, seed: int, jobs: int | None = None
) -> Measured:
    """A calibrated frame is held against one to four other frames of that face at rest, if it has more than rest."""
    extractor, faces = FeatureExtractor(model, load_settings().neutral, stills=True), samples.rows_by_face()
    usable, labels = samples.at_rest & (samples.turn < CALIBRATION_TURN), np.nan_to_num(samples.labels)

    def of_face(index: int) -> list[tuple]:
        rows, rng, results = faces[index], np.random.default_rng([seed, index]), []
        seen = [extractor.observe(samples.landmarks(row)) for row in rows]
        resting = np.flatnonzero(usable[rows] & (labels[rows] != labels[rows[0]]).any())
        for place, each in enumerate(seen):
            others = rng.permutation(resting[resting != place])[: rng.choice([1, 1, 2, 4])]
            calibrated = bool(len(others) and rng.random() < calibrated_share)
            neutral = median_state([seen[other].state for other in others]) if calibrated else each.neutral_guess
            features, rough = extractor.compare(each.state, neutral)
            rough = rough if rough.size else each.activity
            shape = neutral.shape.astype(np.float32)
            results.append((features, shape, calibrated, rough, each.activity, each.in_view))
        return results

    chunks = np.array_split(np.arange(len(faces)), min(len(faces), 64))
    done = run_all(lambda chunk: [row for index in chunk for row in of_face(index)], chunks, "features", jobs)
    frames = [frame for chunk in done for frame in chunk]
    arrays = list(map(np.array, zip(*(frames[at] for at in np.argsort(np.concatenate(faces))), strict=True)))
    logits = np.empty((len(samples), 0))
    if readout := layers_in(model.part("features")["encoder"]).get("readout"):
        learned = arrays[0][:, DISTANCE_COUNT:][:, : readout.weight.shape[1]]
        logits = (learned @ readout.weight.T + readout.bias)[:, len(CHANNELS) :]
    return Measured._make([*arrays, logits])


def noise_floor(samples: Samples, measured: Measured) -> float | None:
    """The paper's cut: the distances' average variance on resting faces. None if no face was seen twice at rest."""
    resting = samples.at_rest & measured.calibrated
    return float(measured.features[resting, :DISTANCE_COUNT].var(axis=0).mean()) if resting.sum() > 1 else None

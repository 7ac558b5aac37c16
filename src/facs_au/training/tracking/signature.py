"""Train the signature: the directions in which people differ most, against how one person's frames differ."""

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.spatial.distance import cdist
from sklearn.utils.extmath import randomized_svd

from facs_au.landmarks.learned import signature_input, thumbnail
from facs_au.landmarks.tower import answers
from facs_au.landmarks.track import SAME_SIGNATURE, SIGNATURE_AFTER_A_GAP
from facs_au.training.samples import Samples
from facs_au.training.tracking.towers import Arrays

SIZE, SHRINKAGE, MOST_FRAMES = 48, 0.1, 30_000
MANY_FRAMES = 12  # a photograph's few retakes show no other pose or expression, and so say little of a person


def inputs_of(samples: Samples) -> np.ndarray:
    pairs = zip(samples.descriptor, samples.crop, strict=True)
    return np.array([signature_input(descriptor, thumbnail(crop)).astype(np.float16) for descriptor, crop in pairs])


def fit_signature(inputs: np.ndarray, faces: np.ndarray, seed: int) -> Arrays:
    """Linear discriminant analysis. faces: (N,) who is in each row."""
    _, person, counts = np.unique(faces, return_inverse=True, return_counts=True)
    order = np.argsort(person, kind="stable")
    groups = np.split(inputs[order], np.cumsum(counts)[:-1])
    means = np.array([group.mean(0, dtype=np.float32) for group in groups])
    rng = np.random.default_rng(seed)
    rows = rng.permutation(np.flatnonzero(counts[person] > 1))[:MOST_FRAMES]
    within = inputs[rows] - means[person[rows]]
    scale = within.std(0) + np.float32(1e-5)
    within /= scale
    scatter = within.T @ within / len(rows) + SHRINKAGE * np.eye(len(scale), dtype=np.float32)
    root, centre = cholesky(scatter, lower=True), means.mean(0)
    between = solve_triangular(root, ((means - centre) / scale).T, lower=True) * np.sqrt(counts.clip(0, MANY_FRAMES))
    directions = randomized_svd(between.astype(np.float32), SIZE, random_state=seed)[0]
    weight = (solve_triangular(root.T, directions).T / scale).astype(np.float16)
    return {"signature.0.weight": weight, "signature.0.bias": -weight.astype(np.float32) @ centre}


def signature_figures(arrays: Arrays, inputs: np.ndarray, faces: np.ndarray) -> dict[str, float]:
    """Each frame against the mean of its own person's other frames, and against each stranger's mean."""
    signatures = answers(arrays, "signature", inputs) / np.sqrt(SIZE)
    own = np.unique(faces)[:, None] == faces
    counts = own.sum(1, keepdims=True)
    distances = cdist(own @ signatures / counts, signatures)
    same = (distances * counts / np.maximum(counts - 1, 1))[own]
    return {
        f"within {limit}, {name}": (values <= limit).mean()
        for limit in (SAME_SIGNATURE, SIGNATURE_AFTER_A_GAP)
        for name, values in (("the same person", same), ("strangers", distances[~own]))
    }

"""Learn how shapes and AUs go together: the RBM by contrastive divergence, and each AU's expected shape."""

import numpy as np

from facs_au.activation.prior import Prior
from facs_au.activation.rbm import RBM

HIDDEN_UNITS = 150
UPDATES, BATCH = 8000, 64  # about what the paper's 800 epochs over CK+ come to
RATE, MOMENTUM, DECAY = 0.01, 0.9, 1e-4
SHAPE_NOISE = 0.004  # of a normalised shape: about 0.6 pixels of the crop. Finer modes are not magnified
SHAPE_GAIN = 5.0  # the RBM's shape units have noise of variance 1, and the data must stand out from it


def fit_prior(deviations: np.ndarray, active: np.ndarray, rng: np.random.Generator) -> Prior:
    """From (n, 56) deviations and (n, AUs) labels of 0, 1 or NaN for not coded."""
    counts = np.nansum(active, axis=0)
    frequency = ((counts + 0.01) / (np.isfinite(active).sum(axis=0) + 1)).astype(np.float32)
    au_shapes = np.nan_to_num(active).T @ deviations / np.maximum(counts, 1)[:, None]

    mean = deviations.mean(axis=0)
    variances, axes = np.linalg.eigh(np.cov(deviations.T))
    whitening = (SHAPE_GAIN * axes / np.sqrt(variances + SHAPE_NOISE**2)).astype(np.float32)
    rbm = fit_rbm((deviations - mean) @ whitening, np.where(np.isnan(active), frequency, active), rng)
    return Prior(mean, whitening, au_shapes.astype(np.float32), frequency, rbm)


def fit_rbm(shapes: np.ndarray, aus: np.ndarray, rng: np.random.Generator, hidden_units: int = HIDDEN_UNITS) -> RBM:
    """One-step contrastive divergence on centred shapes and their AUs."""
    shapes, aus = shapes.astype(np.float32), aus.astype(np.float32)
    frequency = aus.mean(axis=0).clip(1e-3, 1 - 1e-3)
    rbm = RBM(
        shape_weights=0.01 * rng.standard_normal((shapes.shape[1], hidden_units), np.float32),
        au_weights=0.01 * rng.standard_normal((aus.shape[1], hidden_units), np.float32),
        shape_bias=np.zeros(shapes.shape[1], np.float32),
        au_bias=np.log(frequency / (1 - frequency)),
        hidden_bias=np.zeros(hidden_units, np.float32),
    )
    velocities = [np.zeros_like(array) for array in rbm]
    for update in range(UPDATES):
        rows = rng.integers(len(shapes), size=BATCH)
        shape, au = shapes[rows], aus[rows]
        hidden = rbm.hidden_given(shape, au)
        drawn = _draw(hidden, rng)
        dreamt_shape, dreamt_au = rbm.shape_given(drawn), _draw(rbm.aus_given(drawn), rng)
        dreamt_hidden = rbm.hidden_given(dreamt_shape, dreamt_au)
        gradients = (
            shape.T @ hidden - dreamt_shape.T @ dreamt_hidden,
            au.T @ hidden - dreamt_au.T @ dreamt_hidden,
            (shape - dreamt_shape).sum(axis=0),
            (au - dreamt_au).sum(axis=0),
            (hidden - dreamt_hidden).sum(axis=0),
        )
        rate = RATE * (1 - update / UPDATES)
        for array, velocity, gradient in zip(rbm, velocities, gradients, strict=True):
            velocity *= MOMENTUM
            velocity += rate * (gradient / BATCH - DECAY * array)
            array += velocity
    return rbm


def _draw(probability: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return (rng.random(probability.shape, np.float32) < probability).astype(np.float32)

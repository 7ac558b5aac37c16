"""What the appearance network is asked to learn, and from which frames at a time."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from facs_au.features.appearance import OUTPUT_SIZES
from facs_au.features.reader import LEFT_CHANNELS, RIGHT_CHANNELS
from facs_au.training.samples import Samples

FRAMES_PER_FACE = 8  # in a batch; the first is at rest
HUBER = 3.0  # grades; the loss is linear past it
PRESENT_WEIGHT = 0.25  # extra, on the labels above 0
BELOW_ZERO_WEIGHT = 0.1
LEAN_WEIGHT = 0.5  # of left less right. Few faces are lopsided, and without it both sides come to read alike
SIGNATURE_WEIGHT = 0.03


def batches(samples: Samples, faces: int, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """(faces, FRAMES_PER_FACE) rows, of faces that have been seen at rest."""
    calibrating = samples.at_rest & (samples.turn < 35)
    groups = [rows for rows in samples.rows_by_face() if calibrating[rows].any()]
    pools = []
    for members in ([rows[calibrating[rows]] for rows in groups], groups):
        counts = np.array([len(rows) for rows in members])
        pools.append((np.concatenate(members), np.cumsum(counts) - counts, counts))
    while True:
        chosen = rng.choice(len(groups), min(faces, len(groups)), replace=False)[:, None]
        parts = [
            rows[starts[chosen] + rng.integers(counts[chosen], size=(len(chosen), size))]
            for (rows, starts, counts), size in zip(pools, (1, FRAMES_PER_FACE - 1), strict=True)
        ]
        yield np.hstack(parts)


def loss_of(outputs: Tensor, labels: Tensor, in_view: Tensor) -> Tensor:
    """The evidence must give the label twice: less the rest that it guesses, and less a real resting frame's."""
    evidence, at_rest, logits, signatures = outputs.split(list(OUTPUT_SIZES), 1)
    by_face = evidence.unflatten(0, (-1, FRAMES_PER_FACE))
    calibrated = (by_face - by_face[:, :1]).flatten(0, 1)
    coded, wanted = ~labels.isnan(), labels.nan_to_num()
    hiding = functional.binary_cross_entropy_with_logits(logits, in_view.nan_to_num(), reduction="none")
    loss = 0.3 * (hiding * ~in_view.isnan()).mean()
    for change in (evidence - at_rest, calibrated):
        # Below zero is no error in itself: an AU's opposite may take the evidence there.
        weight = torch.where(wanted > 0, 1 + PRESENT_WEIGHT, torch.where(change < 0, BELOW_ZERO_WEIGHT, 1))
        error = functional.huber_loss(change, wanted, reduction="none", delta=HUBER)
        lean, true_lean = (each[:, LEFT_CHANNELS] - each[:, RIGHT_CHANNELS] for each in (change, wanted))
        lean_error = functional.huber_loss(lean, true_lean, reduction="none", delta=HUBER)
        loss = loss + (coded * weight * error).mean() + LEAN_WEIGHT * (coded[:, LEFT_CHANNELS] * lean_error).mean()

    unit = functional.normalize(signatures)
    face = torch.arange(len(unit), device=unit.device) // FRAMES_PER_FACE
    itself = torch.eye(len(unit), dtype=torch.bool, device=unit.device)
    likelihood = (unit @ unit.T / 0.15).masked_fill(itself, -1e4).log_softmax(1)
    same = (face[:, None] == face) & ~itself
    return loss - SIGNATURE_WEIGHT * (likelihood * same).sum() / same.sum()

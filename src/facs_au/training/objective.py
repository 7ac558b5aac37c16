"""What the appearance network is asked to learn, and from which frames at a time."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from facs_au.aus import ACTION_UNITS, CHANNEL_AUS, CHANNELS, REGIONS
from facs_au.features.appearance import OUTPUT_SIZES
from facs_au.features.comparison import LOOK_REGIONS
from facs_au.features.reader import CHANNEL_REGIONS, LEFT_CHANNELS, RIGHT_CHANNELS
from facs_au.training.network import Network
from facs_au.training.samples import AT_REST_BELOW, Samples

FRAMES_PER_FACE = 8  # in a batch; the first is at rest
HUBER = 3.0  # grades; the loss is linear past it
PRESENT_WEIGHT = 0.25  # extra, on the labels above 0
BELOW_ZERO_WEIGHT = 0.1
LEAN_WEIGHT = 0.5  # of left less right. Few faces are lopsided, and without it both sides come to read alike
SIGNATURE_WEIGHT = 0.03
SHARES = (0.8, 0.8, 0.6)  # of the loss: against the guess, a resting frame and a learned rest
TRUST = (-0.4, 3.0)  # in a learned rest; drawn from this range and clipped to 0 and 1
# A rare AU adds little to a plain sum of errors, and would be learned last.
_WORTH_OF_AU = {unit.number: 1.7 if unit.rare else 0.55 if unit.bold else 0.9 for unit in ACTION_UNITS}
_WORTH = [_WORTH_OF_AU[au] for au in CHANNEL_AUS]
_STATE_REGIONS = np.r_[CHANNEL_REGIONS, LOOK_REGIONS]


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


def loss_of(network: Network, outputs: Tensor, looks: Tensor, labels: Tensor, in_view: Tensor) -> Tensor:
    """From (faces, frames, n) tensors. The evidence must give the label against the rest that it guesses, against
    a resting frame, and against a rest that is still being learned."""
    evidence, guess, logits, signatures = outputs.split(list(OUTPUT_SIZES), -1)
    worth, wanted = ~labels.isnan() * labels.new_tensor(_WORTH), labels.nan_to_num()
    hiding = functional.binary_cross_entropy_with_logits(logits, in_view.nan_to_num(), reduction="none")
    loss = 0.3 * (hiding * ~in_view.isnan()).mean()
    states = torch.cat([evidence, looks], -1)
    rests = torch.stack(
        [states[:, :1].expand_as(states), _learned_rests(states, torch.cat([guess, looks], -1), labels)]
    )
    compared = evidence - rests[..., : len(CHANNELS)] + network.compared(looks, rests[..., len(CHANNELS) :])
    for change, share in zip((evidence - guess, *compared), SHARES, strict=True):
        # Below zero is no error in itself: an AU's opposite may take the evidence there.
        weight = torch.where(wanted > 0, 1 + PRESENT_WEIGHT, torch.where(change < 0, BELOW_ZERO_WEIGHT, 1))
        error = functional.huber_loss(change, wanted, reduction="none", delta=HUBER)
        lean, true_lean = (each[..., LEFT_CHANNELS] - each[..., RIGHT_CHANNELS] for each in (change, wanted))
        lean_error = worth[..., LEFT_CHANNELS] * functional.huber_loss(lean, true_lean, reduction="none", delta=HUBER)
        loss = loss + share * ((worth * weight * error).mean() + LEAN_WEIGHT * lean_error.mean())
    return loss + SIGNATURE_WEIGHT * _signature_loss(signatures.flatten(0, 1))


def _learned_rests(states: Tensor, guesses: Tensor, labels: Tensor) -> Tensor:
    """As `RestLearner` gives them: per region, a mean of the face's other frames that rest there, trusted in part."""
    faces, frames, _ = states.shape
    rests, device = guesses, states.device
    for region in range(len(REGIONS)):
        resting = labels[..., np.flatnonzero(region == CHANNEL_REGIONS)].amax(-1) < AT_REST_BELOW
        others = resting[:, None] & ~torch.eye(frames, dtype=torch.bool, device=device)
        weights = others * torch.rand(faces, frames, frames, device=device) ** 3
        trust = torch.empty(faces, frames, 1, device=device).uniform_(*TRUST).clamp(0, 1)
        weights = trust * weights / (weights.sum(-1, keepdim=True) + 1e-12)
        with torch.autocast(device.type, enabled=False):
            shift = weights @ states - weights.sum(-1, keepdim=True) * guesses
        rests = rests + shift * torch.tensor(region == _STATE_REGIONS, device=device)
    return rests


def _signature_loss(signatures: Tensor) -> Tensor:
    unit = functional.normalize(signatures)
    face = torch.arange(len(unit), device=unit.device) // FRAMES_PER_FACE
    itself = torch.eye(len(unit), dtype=torch.bool, device=unit.device)
    likelihood = (unit @ unit.T / 0.15).masked_fill(itself, -1e4).log_softmax(1)
    same = (face[:, None] == face) & ~itself
    return -(likelihood * same).sum() / same.sum()

"""What the appearance network is asked to learn, and from which frames at a time."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from facs_au.aus import (
    CHANNELS,
    EYES_CLOSED,
    LEFT,
    MAX_INTENSITY,
    MOVEMENTS,
    REGIONS,
    RIGHT,
    STILL_AUS,
    au_of,
    region_of,
)
from facs_au.training.network import APPEARANCE_REGIONS, FEATURES, AppearanceNetwork, Encoded
from facs_au.training.samples import ACTIVE_FROM, AT_REST_BELOW, CALIBRATION_TURN, Samples

FRAMES_PER_FACE = 8  # in a batch
# Of a batch: rendered people, real people who were seen at rest too, and single photographs.
SOURCE_SHARES = (0.52, 0.08, 0.4)
HUBER = 3.0  # grades; the loss is linear past it
PAST_THE_SCALE = 0.1  # the weight of errors below 0 and above 5, which are clipped away
LEAN_WEIGHT = 1.0  # of the difference between left and right. Few faces are lopsided, and the sides would read alike
HALF_WEIGHT, ACTIVE_WEIGHT, VISIBILITY_WEIGHT, SIGNATURE_WEIGHT = 1.0, 2.0, 0.8, 0.03
UNSURE_WEIGHT, UNSURE_CHANCE = 0.6, 0.4  # such labels are up to four times as many as the clear ones, and so teach much
# Lids that meet are pushed this far past the end of the scale: without a neutral face, and with one. An estimate is a
# mean over what the picture might show, so with a target of 5 only eyes that are shut beyond doubt would read 5.
SHUT_GRADES = (6.5, 5.8)
# What the second half of the training adds. A slit and lids that meet look much alike, and photographs show the first
# four times as often. But a missed sleep is the worse error, so shut eyes that read low cost this many times more.
MISSED_SHUT_COSTS = (1.0, 5.0)  # on people who were seen at rest too, and on single photographs
SHOWN_LEAN_WEIGHT = 0.25  # of the lateral features, on the faces that show the AU
TRUST = (-0.2, 2.0)  # in a learned neutral face; drawn from this range and clipped to 0 and 1
_LIDS = [index for index, name in enumerate(CHANNELS) if au_of(name) == EYES_CLOSED]
_CHANNEL_REGIONS = np.array([region_of(name) for name in CHANNELS])


class Targets(NamedTuple):
    """Faces by frames. The last axis of `grades` is the lowest and the highest; NaN is not known."""

    grades: Tensor
    in_view: Tensor
    paired: Tensor  # (faces,) the frames are one person's, and the first is at rest; else they are strangers


class Sampler:
    """Draws (faces, FRAMES_PER_FACE) rows. Groups of people who are few in the data are drawn more often."""

    def __init__(self, samples: Samples, rows: np.ndarray) -> None:
        resting, rendered = samples.at_rest & (samples.turn < CALIBRATION_TURN), samples.rendered
        faces, labels = [face for face in samples.rows_by_face() if rows[face[0]]], np.nan_to_num(samples.labels)
        paired = [face for face in faces if resting[face].any() and np.ptp(labels[face], axis=0).any()]
        self._resting, self._people = resting, [[f for f in paired if rendered[f[0]] == kind] for kind in (True, False)]
        self._single = np.setdiff1d(np.flatnonzero(rows & ~rendered), np.concatenate([[], *paired]))
        _, group, counts = np.unique(samples.group[self._single], return_inverse=True, return_counts=True)
        sizes = [np.array([len(face) for face in people]) for people in self._people]
        self._chances = [np.sqrt(each) / np.sqrt(each).sum() for each in (*sizes, 1 / counts[group])]

    def __call__(self, faces: int, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
        """The rows, and `Targets.paired`."""
        ends = np.cumsum(np.multiply(SOURCE_SHARES, [len(each) > 0 for each in self._chances]))
        sources = rng.permutation(np.searchsorted(ends / ends[-1], (np.arange(faces) + rng.random()) / faces))
        return np.array([self._frames(source, rng) for source in sources]), sources < 2

    def _frames(self, source: int, rng: np.random.Generator) -> np.ndarray:
        if source == 2:
            return rng.choice(self._single, FRAMES_PER_FACE, p=self._chances[2])
        face = self._people[source][rng.choice(len(self._people[source]), p=self._chances[source])]
        others = rng.choice(face, FRAMES_PER_FACE - 1, replace=len(face) < FRAMES_PER_FACE)
        return np.r_[rng.choice(face[self._resting[face]]), others]


def channel_weights(labels: np.ndarray) -> np.ndarray:
    """A rare AU adds little to a plain sum of errors, and would be learned last. Shut eyes matter most to users."""
    weights = (np.square(np.nan_to_num(labels)).mean(0) + 0.05) ** -0.35
    weights *= [1 if name.isdigit() else 0.6 if name in MOVEMENTS else 0.2 for name in CHANNELS]
    weights[_LIDS] *= 2.5
    return (weights / weights.mean()).astype(np.float32)


def loss_of(network: AppearanceNetwork, encoded: Encoded, targets: Targets, weights: Tensor, *, late: bool) -> Tensor:
    """The features must give the labels with no neutral face, against a resting frame, and against a learned one.

    A single photograph's learned neutral face is other people's, which shows the comparison real expressions too.
    late: in the second half of the training.
    """
    (appearance, visibility, signatures, halves), (grades, in_view, paired) = encoded, targets
    hiding = functional.binary_cross_entropy_with_logits(visibility, in_view.nan_to_num(), reduction="none")
    loss = VISIBILITY_WEIGHT * (hiding * ~in_view.isnan()).mean()
    own, each_face = appearance[paired], torch.ones_like(paired, dtype=torch.float32)
    alone, beside = (_with_lids_at(grades, shut) for shut in SHUT_GRADES)
    learned = network.compared(appearance, _learned_neutrals(appearance, grades))
    against_rest = network.compared(own, own[:, :1].expand_as(own))
    missed_shut = torch.where(paired, *MISSED_SHUT_COSTS) * late
    cases = (
        (appearance[..., :FEATURES], alone, torch.where(paired, 0.5, 1.3), missed_shut),
        (against_rest, beside[paired], 0.8 * each_face[paired], missed_shut[paired]),
        (learned, beside, torch.where(paired, 0.5, 0.3), missed_shut),
    )
    for features, wanted, shares, costs in cases:
        given, logits = network.read(features)
        errors = _errors(given, logits, wanted, weights) + costs[:, None] * _missed_shut(given, wanted, weights)
        loss = loss + shares @ errors.mean(1) / len(paired)
    if late:
        loss = loss + SHOWN_LEAN_WEIGHT * _shown_lean_error(appearance[..., : len(RIGHT)], grades)
    _, logits = network.read(appearance[~paired][..., :FEATURES])
    loss = loss + UNSURE_WEIGHT * _undecided(logits, grades[~paired], weights)
    each_half = torch.stack([grades[..., RIGHT, :], grades[..., LEFT, :]], 2)
    loss = loss + HALF_WEIGHT * (_misses(halves, each_half) * weights[RIGHT]).mean() / weights[RIGHT].mean()
    return loss + SIGNATURE_WEIGHT * signature_loss(signatures, paired, 0.15)


def _with_lids_at(grades: Tensor, shut: float) -> Tensor:
    grades = grades.clone()
    grades[..., _LIDS, :] = torch.where(grades[..., _LIDS, :1] >= MAX_INTENSITY, shut, grades[..., _LIDS, :])
    return grades


def _misses(grades: Tensor, wanted: Tensor) -> Tensor:
    """The loss of each grade that lies outside its range."""
    coded, (low, high) = ~wanted[..., 0].isnan(), wanted.nan_to_num().unbind(-1)
    past = ((grades < 0) & (low == 0)) | ((grades > high) & (high >= MAX_INTENSITY))
    error = functional.huber_loss(grades, grades.detach().clamp(low, high), reduction="none", delta=HUBER)
    return error * coded * torch.where(past, PAST_THE_SCALE, 1)


def _errors(grades: Tensor, logits: Tensor, wanted: Tensor, weights: Tensor) -> Tensor:
    """Per frame."""
    low, high = wanted.unbind(-1)  # a comparison with NaN is false
    lean, true_lean = (each[..., LEFT] - each[..., RIGHT] for each in (grades, low.nan_to_num()))
    lean_error = functional.huber_loss(lean, true_lean, reduction="none", delta=HUBER) * (low == high)[..., LEFT]
    active, inactive = (each[..., : len(STILL_AUS)] for each in (low >= ACTIVE_FROM, high < ACTIVE_FROM))
    wrong = active * functional.softplus(-logits) + inactive * functional.softplus(logits)
    activation = (wrong * weights[: len(STILL_AUS)]).mean(-1) / weights[: len(STILL_AUS)].mean()
    return (_misses(grades, wanted) * weights).mean(-1) + LEAN_WEIGHT * lean_error.mean(-1) + ACTIVE_WEIGHT * activation


def _missed_shut(grades: Tensor, wanted: Tensor, weights: Tensor) -> Tensor:
    """Per frame, the part of `_errors` that is shut eyes which read low."""
    grades, wanted = grades[..., _LIDS], wanted[..., _LIDS, :]
    missed = (wanted[..., 0] > MAX_INTENSITY) & (grades < MAX_INTENSITY)
    return (_misses(grades, wanted) * missed) @ weights[_LIDS] / len(weights)


def _shown_lean_error(lateral: Tensor, wanted: Tensor) -> Tensor:
    low, high = wanted.nan_to_num().unbind(-1)
    left, right = low[..., LEFT], low[..., RIGHT]
    shown = (torch.maximum(left, right) >= ACTIVE_FROM) & (low == high)[..., LEFT]
    error = functional.huber_loss(lateral, left - right, reduction="none", delta=HUBER)
    return (error * shown).sum() / shown.sum().clamp(min=1)


def _undecided(logits: Tensor, wanted: Tensor, weights: Tensor) -> Tensor:
    """Where a photograph's label is unsure, the AU is at least far likelier than on other faces."""
    (low, high), weights = wanted[..., : len(STILL_AUS), :].unbind(-1), weights[: len(STILL_AUS)]
    wrong = functional.softplus(logits) - UNSURE_CHANCE * logits
    return (wrong * ((low == 0) & (high > ACTIVE_FROM)) * weights).sum() / weights.mean() / max(wrong.numel(), 1)


def _learned_neutrals(appearance: Tensor, grades: Tensor) -> Tensor:
    """As `NeutralLearner` gives them: per region, a mean of the other frames that rest there, trusted in part."""
    (faces, frames, _), device = appearance.shape, appearance.device
    neutrals, likely = torch.zeros_like(appearance), grades[..., 0] + (grades[..., 1] - grades[..., 0]) / 4
    for region in range(len(REGIONS)):
        own = likely[..., region == _CHANNEL_REGIONS]
        resting = (own.nan_to_num().amax(-1) < AT_REST_BELOW) & (own.isnan().float().mean(-1) < 0.2)
        others = resting[:, None] & ~torch.eye(frames, dtype=torch.bool, device=device)
        weights = others * torch.rand(faces, frames, frames, device=device) ** 3
        trust = torch.empty(faces, frames, 1, device=device).uniform_(*TRUST).clamp(0, 1)
        weights = trust * weights / (weights.sum(-1, keepdim=True) + 1e-12)
        neutrals = neutrals + weights @ appearance * torch.tensor(region == APPEARANCE_REGIONS, device=device)
    return neutrals


def signature_loss(signatures: Tensor, paired: Tensor, temperature: float) -> Tensor:
    """Contrastive: of all (faces, frames, n) signatures, those of one paired face must be the most alike."""
    unit = functional.normalize(signatures.flatten(0, 1))
    face = torch.arange(len(unit), device=unit.device) // signatures.shape[1]
    itself = torch.eye(len(unit), dtype=torch.bool, device=unit.device)
    likelihood = (unit @ unit.T / temperature).masked_fill(itself, -1e4).log_softmax(1)
    same = (face[:, None] == face) & ~itself & paired[face]
    return -(likelihood * same).sum() / same.sum().clamp(min=1)

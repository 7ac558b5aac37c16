"""Train the verifier: is this fit an upright human face?"""

import numpy as np
import torch
from torch import nn
from torch.nn.functional import binary_cross_entropy_with_logits

from facs_au.datasets.labelled import is_held_out
from facs_au.landmarks.tower import answers
from facs_au.training.tracking.fits import FitSamples, Subject
from facs_au.training.tracking.towers import Arrays, Standardise, optimise, stored

WIDTH, EPOCHS, BATCH, DROPOUT = 32, 8, 256, 0.3
ANIMAL_WEIGHT = 2.0


def fit_verifier(fits: FitSamples) -> tuple[Arrays, dict[str, float]]:
    """Its arrays, and the share of each kind of fit that is accepted among the people and pictures held out.

    There are few pictures of animals, so the network that is kept learns from those held out too. The figures are of
    one that did not.
    """
    held_out = np.array([is_held_out(name) for name in fits.source])
    judged = held_out & (fits.logit > 0)  # the mesh network itself doubts the rest
    accepted = answers(_fit(fits, ~held_out), "verifier", fits.features[judged])[:, 0] > 0
    figures = {f"accepted, {kind.name.lower()}": accepted[fits.kind[judged] == kind].mean() for kind in Subject}
    return _fit(fits, ~held_out | (fits.kind >= Subject.ANIMAL)), figures


def _fit(fits: FitSamples, used: np.ndarray) -> Arrays:
    inputs, is_face = torch.tensor(fits.features), torch.tensor(fits.kind == Subject.FACE, dtype=torch.float32)
    weights = torch.tensor(np.where(fits.kind == Subject.ANIMAL, ANIMAL_WEIGHT, 1), dtype=torch.float32)
    standardise, size = Standardise(fits.features[used]), inputs.shape[1]
    tower = nn.Sequential(standardise, nn.Linear(size, WIDTH), nn.ReLU(), nn.Linear(WIDTH, 1))
    # Drawing a new mask for every batch would take longer than the rest of the step.
    masks = (torch.rand(4 * BATCH, size) >= DROPOUT) / (1 - DROPOUT)

    def loss(rows: torch.Tensor) -> torch.Tensor:
        values = standardise(inputs[rows]) * masks[int(torch.randint(3 * BATCH, ())) :][: len(rows)]
        return binary_cross_entropy_with_logits(tower[1:](values)[:, 0], is_face[rows], weights[rows])

    optimise(tower, loss, np.flatnonzero(used), epochs=EPOCHS, batch=BATCH, rate=2e-3, decay=0.5)
    return stored("verifier", tower)

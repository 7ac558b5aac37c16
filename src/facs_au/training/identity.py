"""The encoder's signature of a person. It reads the mesh network's descriptor alone, and so trains in a minute."""

import numpy as np
import torch
from torch import nn

from facs_au.common.graph import LayerWeights, layers_in
from facs_au.landmarks.descriptor import SEEN
from facs_au.model import Model
from facs_au.training.augment import Augmenter
from facs_au.training.layers import Layer, Muon
from facs_au.training.network import AppearanceNetwork
from facs_au.training.objective import signature_loss
from facs_au.training.samples import Samples

# The least cosine of one person's signatures: calm and frontal, and not. On portraits that a trial held out, the first
# admitted under one stranger in a hundred.
SAME_PERSON = (0.76, 0.64)
MOST_TURN = 55  # degrees
PEOPLE, FRAMES = (110, 26, 40), 4  # in a batch: rendered, real, and retakes of one photograph
WIDTHS, MOST_STEPS = (256, 128), 600
LEARNING_RATE, DROPOUT, TEMPERATURE = 3e-3, 0.2, 0.1


def identity_of(start: Model | None) -> list[LayerWeights]:
    """Its layers, if it has them. They are kept, so that a profile goes to the same faces as before."""
    stored = layers_in(start.part("features")["encoder"]) if start else {}
    return [layer for name, layer in stored.items() if name.startswith("identity.")]


def fit_identity(network: AppearanceNetwork, samples: Samples, rows: np.ndarray, seed: int) -> list[LayerWeights]:
    """rows: (N,) which samples to learn from. The network lends its scaling of the descriptor."""
    rng, augmenter, rendered = np.random.default_rng(seed), Augmenter(torch.device("cpu")), samples.rendered
    torch.manual_seed(seed)
    usable = rows & (samples.turn < MOST_TURN) & ~(samples.in_view < 1).any(1)
    sources: list[list[np.ndarray]] = [[], [], []]
    for face in samples.rows_by_face():
        if len(face := face[usable[face]]) > 1:
            sources[0 if rendered[face[0]] else 1 if len(face) > 2 * FRAMES else 2].append(face)

    layers = Layer((WIDTHS[0], SEEN.stop)), Layer(WIDTHS[::-1], linear=True)
    branch, steps = nn.Sequential(*layers), min(MOST_STEPS, rows.sum() // 20 + 10)
    others = [each for each in branch.parameters() if each.ndim == 1]
    optimisers = Muon([layer.weight for layer in layers], 0.1), torch.optim.AdamW(others)
    for step in range(steps):
        people = [own[at] for own, n in zip(sources, PEOPLE, strict=True) for at in rng.permutation(len(own))[:n]]
        drawn = np.array([rng.choice(face, FRAMES) for face in people])
        descriptors = augmenter.without_intrinsics(torch.from_numpy(samples.descriptor[drawn]))
        gain = network.gain * nn.functional.dropout(torch.ones(SEEN.stop), DROPOUT)
        signatures = branch(((descriptors[..., SEEN] - network.mean) * gain).flatten(0, 1)).unflatten(0, drawn.shape)
        signature_loss(signatures, torch.ones(len(drawn), dtype=torch.bool), TEMPERATURE).backward()
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = LEARNING_RATE * min(1, 1.5 * (1 - step / steps))
            optimiser.step()
            optimiser.zero_grad()
    return [layer.stored() for layer in layers]

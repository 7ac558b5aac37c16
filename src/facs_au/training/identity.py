"""Train the two layers that give a face's signature, from the mesh network's descriptor."""

import numpy as np
import torch
from torch import nn

from facs_au.landmarks.descriptor import SEEN
from facs_au.training.augment import Augmenter
from facs_au.training.layers import Layer, Muon
from facs_au.training.network import AppearanceNetwork
from facs_au.training.objective import signature_loss
from facs_au.training.samples import Samples

# The least cosine of one person's signatures: calm and frontal, and not. On portraits that a trial held out, the first
# admitted one stranger in fifty.
SAME_PERSON = (0.7, 0.58)
WIDTH, SIGNATURE_SIZE = 256, 128
MOST_TURN = 55  # degrees
PEOPLE, FRAMES = (110, 26, 40), 4  # in a batch: rendered, real, and retakes of one photograph
MOST_STEPS, LEARNING_RATE, DROPOUT, TEMPERATURE = 600, 3e-3, 0.2, 0.1


def fit_identity(network: AppearanceNetwork, samples: Samples, rows: np.ndarray, seed: int) -> nn.Sequential:
    """rows: (N,) which samples to learn from. The network lends its scaling of the descriptor."""
    torch.manual_seed(seed)
    rng, augmenter = np.random.default_rng(seed), Augmenter(torch.device("cpu"))
    usable, rendered = rows & (samples.turn < MOST_TURN) & ~(samples.in_view < 1).any(1), samples.rendered
    sources: list[list[np.ndarray]] = [[], [], []]
    for face in samples.rows_by_face():
        if len(face := face[usable[face]]) > 1:
            sources[0 if rendered[face[0]] else 1 if len(face) > 2 * FRAMES else 2].append(face)
    layers = Layer((WIDTH, SEEN.stop)), Layer((SIGNATURE_SIZE, WIDTH), linear=True)
    identity, steps = nn.Sequential(*layers), min(MOST_STEPS, 5 * sum(map(len, sources)))
    others = [each for each in identity.parameters() if each.ndim == 1]
    optimisers = Muon([layer.weight for layer in layers], 0.1), torch.optim.AdamW(others)
    for step in range(steps):
        drawn = (faces[at] for faces, n in zip(sources, PEOPLE, strict=True) for at in rng.permutation(len(faces))[:n])
        batch = torch.from_numpy(samples.descriptor[np.array([rng.choice(face, FRAMES) for face in drawn])])
        gain = network.gain * nn.functional.dropout(torch.ones(SEEN.stop), DROPOUT)
        scaled = (augmenter.without_intrinsics(batch)[..., SEEN] - network.mean) * gain
        signatures = identity(scaled.flatten(0, 1)).unflatten(0, batch.shape[:2])
        signature_loss(signatures, torch.ones(len(batch), dtype=torch.bool), TEMPERATURE).backward()
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = LEARNING_RATE * min(1, 1.5 * (1 - step / steps))
            optimiser.step()
            optimiser.zero_grad()
    return identity.eval()

"""Two small branches of the encoder that read the mesh network's descriptor alone, and so train in a minute."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn

from facs_au.aus import CHANNELS, MOVEMENTS
from facs_au.landmarks.descriptor import SEEN
from facs_au.training.augment import Augmenter
from facs_au.training.layers import Layer, Muon
from facs_au.training.network import LATERAL_RUNS, AppearanceNetwork
from facs_au.training.objective import LEFT, RIGHT, Sampler, signature_loss
from facs_au.training.samples import Samples

# The least cosine of one person's signatures: calm and frontal, and not. On portraits that a trial held out, the first
# admitted under one stranger in a hundred.
SAME_PERSON = (0.76, 0.64)
MOST_TURN = 55  # degrees
PEOPLE, FRAMES = (110, 26, 40), 4  # in a batch for the signature: rendered, real, and retakes of one photograph
IDENTITY_STEPS, LATERAL_STEPS = 600, 2400  # at most
LEARNING_RATE, DROPOUT, TEMPERATURE, MOVEMENT_WEIGHT = 3e-3, 0.2, 0.1, 3


class BranchTrainer:
    """rows: (N,) which samples to learn from. The network lends its scaling of the descriptor."""

    def __init__(self, network: AppearanceNetwork, samples: Samples, rows: np.ndarray, seed: int) -> None:
        self._network, self._samples, self._rows = network, samples, rows
        self._rng, self._augmenter = np.random.default_rng(seed), Augmenter(torch.device("cpu"))
        torch.manual_seed(seed)

    def identity(self) -> nn.Sequential:
        """The signature."""
        samples, rng, rendered = self._samples, self._rng, self._samples.rendered
        usable = self._rows & (samples.turn < MOST_TURN) & ~(samples.in_view < 1).any(1)
        sources: list[list[np.ndarray]] = [[], [], []]
        for face in samples.rows_by_face():
            if len(face := face[usable[face]]) > 1:
                sources[0 if rendered[face[0]] else 1 if len(face) > 2 * FRAMES else 2].append(face)

        def loss(branch: Callable[[np.ndarray], Tensor]) -> Tensor:
            drawn = [own[at] for own, n in zip(sources, PEOPLE, strict=True) for at in rng.permutation(len(own))[:n]]
            signatures = branch(np.array([rng.choice(face, FRAMES) for face in drawn]))
            return signature_loss(signatures, torch.ones(len(drawn), dtype=torch.bool), TEMPERATURE)

        return self._fit(256, 128, loss, IDENTITY_STEPS)

    def lateral(self) -> nn.Sequential:
        """Each sided AU's left less its right, then the movements: so rare and slight that the towers miss them.

        The branch must give them both by itself and as a change from a resting frame.
        """
        labels, sampler = self._samples.roughly_graded().labels, Sampler(self._samples, self._rows)
        labels = np.where(self._samples.tolerance >= labels, 0, labels)  # what may be absent
        wanted = torch.tensor(np.c_[labels[:, LEFT] - labels[:, RIGHT], labels[:, len(CHANNELS) - len(MOVEMENTS) :]])
        weights = torch.tensor([1.0] * len(LEFT) + [MOVEMENT_WEIGHT] * len(MOVEMENTS))

        def loss(branch: Callable[[np.ndarray], Tensor]) -> Tensor:
            rows, paired = sampler(32, self._rng, (0.8, 0.05, 0.15))
            given, targets = branch(rows), wanted[rows]
            cases = torch.cat([given, (given - given[:, :1])[paired]]), torch.cat([targets, targets[paired]])
            return ((cases[0] - cases[1].nan_to_num()).square() * ~cases[1].isnan() * weights).mean()

        return self._fit(96, len(LATERAL_RUNS), loss, LATERAL_STEPS)

    def _fit(self, width: int, outputs: int, loss: Callable[..., Tensor], most_steps: int) -> nn.Sequential:
        layers = Layer((width, SEEN.stop)), Layer((outputs, width), linear=True)
        module, steps = nn.Sequential(*layers), min(most_steps, self._rows.sum() // 20 + 10)
        others = [each for each in module.parameters() if each.ndim == 1]
        optimisers = Muon([layer.weight for layer in layers], 0.1), torch.optim.AdamW(others)

        def branch(rows: np.ndarray) -> Tensor:
            descriptors = self._augmenter.without_intrinsics(torch.from_numpy(self._samples.descriptor[rows]))
            gain = self._network.gain * nn.functional.dropout(torch.ones(SEEN.stop), DROPOUT)
            return module(((descriptors[..., SEEN] - self._network.mean) * gain).flatten(0, 1)).unflatten(0, rows.shape)

        for step in range(steps):
            loss(branch).backward()
            for optimiser in optimisers:
                optimiser.param_groups[0]["lr"] = LEARNING_RATE * min(1, 1.5 * (1 - step / steps))
                optimiser.step()
                optimiser.zero_grad()
        return module.eval()

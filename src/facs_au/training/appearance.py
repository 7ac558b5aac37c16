"""Train the appearance network with PyTorch, on a GPU if there is one."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from tqdm import tqdm

from facs_au.aus import CHANNELS, REGIONS, au_of, region_of
from facs_au.common.files import read_archive, write_archive
from facs_au.landmarks.descriptor import DEPTH_PROFILE, INNER_SIZE, SEEN
from facs_au.model import Model, Part
from facs_au.training.augment import Augmenter
from facs_au.training.layers import Layer, Muon
from facs_au.training.network import HALF_WIDTH, PATCH_WIDTH, PATCHES, TOWERS_WIDTH, AppearanceNetwork
from facs_au.training.objective import FRAMES_PER_FACE, Sampler, Targets, channel_weights, loss_of
from facs_au.training.samples import Samples
from facs_au.training.teacher import LASTS, Teacher, can_teach

WARM_UP, COOL_DOWN, LATE_FROM = 0.02, 0.75, 0.51  # shares of the steps
CHECKPOINT_STEPS, CHECKPOINT_KIND = 50, "training checkpoint"
_MOUTH = REGIONS.index("mouth")
_IN_BOTH_PATCHES = [index for index, name in enumerate(CHANNELS) if au_of(name) in (6, 9)]


@dataclass(frozen=True)
class Plan:
    epochs: float
    faces_per_batch: int = 32
    learning_rate: float = 1.6e-3
    weight_decay: float = 0.1
    # The share of the faces that go without their descriptor, so that the patches do not lean on it.
    blind_descriptor: float = 0.42
    descriptor_dropout: float = 0.25
    dropout: float = 0.15
    kept_pace: float = 0.5  # the share of the learning rate for layers that go on from another network's
    kept_layers: int = 1  # of a network to go on from. They see only edges, and are slow to train


class Trainer:
    """rows: (N,) which samples to learn from. start: the features of a model to go on from."""

    def __init__(self, samples: Samples, rows: np.ndarray, plan: Plan, start: Part | None) -> None:
        self.device = device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        self.network = network = AppearanceNetwork(_scaling(samples.descriptor), start).to(device)
        self.teacher: Teacher | None = None
        self._plan, self._augmenter, self._sampler = plan, Augmenter(device), Sampler(samples, rows)
        anchors = samples.anchors(PATCHES.values())
        self._arrays = samples.crop, anchors, samples.descriptor, samples.grade_ranges, samples.in_view
        self._weights = torch.tensor(channel_weights(self._arrays[3].mean(-1)), device=device)
        for layer in (*network.upper[: plan.kept_layers], *network.lower[: plan.kept_layers]):  # type: ignore[misc]
            if layer.just_loaded:
                layer.requires_grad_(False).eval()
        small = network.readout, network.half_readout, network.visibility
        layers = [each for each in network.modules() if isinstance(each, Layer) and each not in small]
        others = [each for each in network.parameters() if all(each is not layer.weight for layer in layers)]
        # Each with its share of the learning rate.
        self._optimisers: list[tuple[torch.optim.Optimizer, float]] = [
            (Muon([layer.weight], plan.weight_decay), plan.kept_pace if layer.just_loaded else 1) for layer in layers
        ]
        self._optimisers.append((torch.optim.AdamW(others, betas=(0.9, 0.99), weight_decay=0.01, fused=True), 1.5))

    def step(self, rng: np.random.Generator, progress: float) -> None:
        """progress: how far through the training this is, from 0 to 1."""
        plan, network, augmenter = self._plan, self.network, self._augmenter
        torch.manual_seed(int(rng.integers(1 << 31)))
        rows, paired = self._sampler(plan.faces_per_batch, rng)
        crops, anchors, descriptors, grades, in_view = (torch.from_numpy(a[rows]).to(self.device) for a in self._arrays)
        descriptors, blind = augmenter.without_intrinsics(descriptors), round(plan.blind_descriptor * len(rows))
        gain = network.gain * self._dropped(len(rows), SEEN.stop, plan.descriptor_dropout)
        towers = network.towers(augmenter.photographed(crops, anchors), (descriptors[..., SEEN] - network.mean) * gain)
        towers = _with_other_mouths(towers, grades, in_view, blind // 2)

        sight = self._sight(len(rows))
        sight[:blind, :, 2 * HALF_WIDTH :] = 0
        descriptors[:blind, :, DEPTH_PROFILE] = 0
        targets = Targets(grades, in_view, torch.from_numpy(paired).to(self.device))
        encoded = network(towers * sight, augmenter.with_depth_errors(descriptors[..., DEPTH_PROFILE]))
        loss = loss_of(network, encoded, targets, self._weights, late=progress > LATE_FROM)
        if self.teacher:
            own = slice(blind // 2, None)
            loss = loss + self.teacher.loss(encoded.appearance[own], rows[own], progress)
        self._descend(loss, progress)

    def _descend(self, loss: Tensor, progress: float) -> None:
        loss.backward()
        pace = self._plan.learning_rate * float(np.interp(progress, (0, WARM_UP, 1 - COOL_DOWN, 1), (0, 1, 1, 0)))
        for optimiser, factor in self._optimisers:
            optimiser.param_groups[0]["lr"] = factor * pace
            optimiser.step()
            optimiser.zero_grad()

    def _sight(self, faces: int) -> Tensor:
        """Dropout for the towers' outputs. It is the same in both halves, or it would look like a lopsided face."""
        factors = self._dropped(faces, TOWERS_WIDTH - HALF_WIDTH, self._plan.dropout)
        return torch.cat([factors[..., :HALF_WIDTH], factors], -1)

    def _dropped(self, faces: int, width: int, share: float) -> Tensor:
        """Dropout's factors. A face's frames share them, or they would drown the change between its frames."""
        return functional.dropout(torch.ones(faces, 1, width, device=self.device), share)


def _with_other_mouths(towers: Tensor, grades: Tensor, in_view: Tensor, count: int) -> Tensor:
    """Each of the first `count` faces gets the next one's lower face, so that no AU is guessed from the other half.

    The labels are changed to match, in place. The descriptors no longer fit.
    """
    places = torch.arange(TOWERS_WIDTH, device=towers.device)
    lower = (places < 2 * HALF_WIDTH) & (places % HALF_WIDTH >= PATCH_WIDTH)
    of_mouth = [index for index, name in enumerate(CHANNELS) if region_of(name) == _MOUTH]
    grades[:count, :, of_mouth] = grades[:count, :, of_mouth].roll(1, 0)
    grades[:count, :, _IN_BOTH_PATCHES] = torch.nan
    in_view[:count, :, _MOUTH] = in_view[:count, :, _MOUTH].roll(1, 0)
    return torch.cat([torch.where(lower, towers[:count].roll(1, 0), towers[:count]), towers[count:]])


def _scaling(descriptors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    some = descriptors[:: max(1, len(descriptors) // 10_000), SEEN].astype(np.float32)
    spread = some.std(0)
    # A unit of the mesh network that the training faces hardly move may move a lot on others.
    spread[:INNER_SIZE] += 0.1 * np.median(spread[:INNER_SIZE])
    return some.mean(0), 1 / (spread + 1e-4)


def fit_appearance(
    samples: Samples, rows: np.ndarray, plan: Plan, seed: int, start: Model | None, checkpoint: Path
) -> AppearanceNetwork:
    """A stopped training goes on from the checkpoint, with the optimisers' momentum at zero."""
    torch.manual_seed(seed)
    trainer, done = Trainer(samples, rows, plan, start.part("features") if start else None), 0
    network = trainer.network
    steps = max(10, round(plan.epochs * rows.sum() / (plan.faces_per_batch * FRAMES_PER_FACE)))
    if checkpoint.is_file():
        header, arrays = read_archive(checkpoint, CHECKPOINT_KIND, 1)
        network.load_state_dict({name: torch.from_numpy(array) for name, array in arrays.items()})
        done = header["steps"]
        for layer in (each for each in network.modules() if isinstance(each, Layer)):
            layer.just_loaded = False
    if start and can_teach(start) and done < LASTS * steps:
        trainer.teacher = Teacher(start, samples, trainer.device)
    for step in tqdm(range(done, steps), "appearance", disable=None):
        trainer.step(np.random.default_rng([seed, step]), (step + 0.5) / steps)
        if (step + 1) % CHECKPOINT_STEPS == 0 or step + 1 == steps:
            arrays = {name: value.cpu().numpy() for name, value in network.state_dict().items()}
            write_archive(checkpoint, CHECKPOINT_KIND, 1, {"steps": step + 1}, arrays, compress=False)
    return network.eval().requires_grad_(False).cpu()

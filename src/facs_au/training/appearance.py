"""Train the appearance network with PyTorch, on a GPU if there is one."""

from dataclasses import dataclass

import numpy as np
import torch
from torch.nn import functional
from tqdm import tqdm

from facs_au.crops import CLOSE_UP
from facs_au.landmarks.topology import MESH_POINTS
from facs_au.model import Part
from facs_au.training.augment import Augmenter, Batch
from facs_au.training.network import Network
from facs_au.training.objective import FRAMES_PER_FACE, batches, loss_of
from facs_au.training.samples import Samples

WARM_UP, COOL_DOWN = 0.01, 0.7  # shares of the steps


@dataclass(frozen=True)
class Plan:
    epochs: float
    faces_per_batch: int = 48
    learning_rate: float = 2.5e-3
    weight_decay: float = 0.1
    # Each tower is sometimes blinded, so that neither leans on what only the other sees in renders.
    blind_crop: float = 0.06
    blind_descriptor: float = 0.4
    descriptor_dropout: float = 0.3
    dropout: float = 0.15
    mixup: float = 0.25


class Trainer:
    def __init__(self, descriptors: np.ndarray, plan: Plan, start: Part) -> None:
        """start: the arrays of a network to go on from, or none."""
        self.device = device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        self._plan, self._augmenter = plan, Augmenter(device)
        scaling = start or _scaling(descriptors)
        self._scaling = {name: scaling[name] for name in ("descriptor.mean", "descriptor.gain")}
        self._mean, self._gain = (torch.tensor(array, device=device).float() for array in self._scaling.values())
        self._network = network = (Network.from_part(start) if start else Network.new(len(self._mean))).to(device)
        hidden = [each for each in network.parameters() if each.ndim == 2][:-1]
        others = [each for each in network.parameters() if all(each is not weight for weight in hidden)]
        # Adam leaves most directions of a wide layer unused, and the rare AUs and the sides with them.
        self._optimisers = (
            torch.optim.Muon(hidden, weight_decay=plan.weight_decay, adjust_lr_fn="match_rms_adamw"),
            torch.optim.AdamW(others, betas=(0.9, 0.99), weight_decay=0.01, fused=True),
        )

    def step(self, batch: Batch, progress: float) -> None:
        """Learn from frames as they were tracked. progress: how far through the training this is, from 0 to 1."""
        plan, augmenter, faces = self._plan, self._augmenter, len(batch.crops)
        descriptors = (batch.descriptors - self._mean) * self._gain
        batch = batch._replace(crops=augmenter.photographed(batch.crops), descriptors=descriptors)
        crop_only = round(plan.blind_descriptor * faces)
        batch = augmenter.rearranged(augmenter.mixed(batch, plan.mixup), crop_only)
        crop_width, descriptor_width = self._network.tower_widths
        sight = torch.ones(faces, FRAMES_PER_FACE, crop_width + descriptor_width, device=self.device)
        sight[:crop_only, :, crop_width:] = sight[faces - round(plan.blind_crop * faces) :, :, :crop_width] = 0
        crops, descriptors, labels, in_view, sight = (each.flatten(0, 1) for each in (*batch, sight))
        with torch.autocast(self.device.type, torch.bfloat16):
            outputs = self._network(
                crops, functional.dropout(descriptors, plan.descriptor_dropout), functional.dropout(sight, plan.dropout)
            )
        loss_of(outputs, labels, in_view).backward()
        for optimiser in self._optimisers:
            pace = np.interp(progress, (0, WARM_UP, 1 - COOL_DOWN, 1), (0, 1, 1, 0))
            optimiser.param_groups[0]["lr"] = plan.learning_rate * float(pace)
            optimiser.step()
            optimiser.zero_grad()

    def to_part(self) -> Part:
        """The arrays that `AppearanceNetwork` runs."""
        return self._scaling | self._network.to_part() | {"crop.view": np.array(CLOSE_UP)}


def _scaling(descriptors: np.ndarray) -> Part:
    some = descriptors[:: max(1, len(descriptors) // 10_000)].astype(np.float32)
    spread = some.std(0)
    # A unit of the mesh network that renders hardly move may move a lot on a real face. The points follow the units.
    spread[: -3 * MESH_POINTS] += 0.1 * np.median(spread[: -3 * MESH_POINTS])
    return {"descriptor.mean": some.mean(0), "descriptor.gain": 1 / (spread + 1e-4)}


def fit_appearance(samples: Samples, plan: Plan, seed: int, start: Part) -> Part:
    torch.manual_seed(seed)
    trainer = Trainer(samples.descriptor, plan, start)
    arrays = samples.crop, samples.descriptor, samples.labels, samples.in_view
    tensors = [torch.from_numpy(array).to(trainer.device) for array in arrays]
    steps = max(10, round(plan.epochs * len(samples) / (plan.faces_per_batch * FRAMES_PER_FACE)))
    drawn = batches(samples, plan.faces_per_batch, np.random.default_rng(seed))
    for step in tqdm(range(steps), "appearance", disable=None):
        rows = torch.from_numpy(next(drawn)).to(trainer.device, non_blocking=True)
        trainer.step(Batch(*(tensor[rows] for tensor in tensors)), (step + 0.5) / steps)
    return trainer.to_part()

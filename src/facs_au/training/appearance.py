"""Train the appearance network with PyTorch, on a GPU if there is one."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from tqdm import tqdm

from facs_au.common.crops import CLOSE_UP
from facs_au.landmarks.depth_profile import DEPTH_PROFILE_SIZE
from facs_au.landmarks.descriptor import INNER_SIZE, SEEN
from facs_au.model import Part
from facs_au.training.augment import Augmenter, Batch
from facs_au.training.network import Layer, Network
from facs_au.training.objective import FRAMES_PER_FACE, batches, loss_of
from facs_au.training.samples import Samples

HEAD_EPOCHS = 5
CHUNK = 64  # frames
WARM_UP, COOL_DOWN = 0.01, 0.7  # shares of the steps


@dataclass(frozen=True)
class Plan:
    epochs: float
    faces_per_batch: int = 64
    learning_rate: float = 1e-3
    weight_decay: float = 0.1
    # Each tower is sometimes blinded, so that neither leans on what only the other sees in renders.
    blind_crop: float = 0.06
    blind_descriptor: float = 0.35
    descriptor_dropout: float = 0.2
    dropout: float = 0.1
    mixup: float = 0.15
    kept_layers: int = 2  # of a network to go on from. They see only edges, and take a third of the time to train

    def for_the_heads(self) -> "Plan":
        return Plan(HEAD_EPOCHS, 3 * self.faces_per_batch, 1.5e-3, blind_crop=0.03, blind_descriptor=0.3)


class Trainer:
    def __init__(self, descriptors: np.ndarray, plan: Plan, start: Part) -> None:
        """start: the arrays of a network to go on from, or none."""
        self.device = device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        self._plan, self._augmenter = plan, Augmenter(device)
        scaling = start or _scaling(descriptors)
        self._scaling = {name: scaling[name] for name in ("descriptor.mean", "descriptor.gain")}
        self._mean, self._gain = (torch.tensor(array, device=device).float() for array in self._scaling.values())
        self._network = network = (Network.from_part(start) if start else Network.new(len(self._mean))).to(device)
        layers = [layer for layer in network.modules() if isinstance(layer, Layer)]
        for layer in layers[: plan.kept_layers * bool(start)]:
            layer.freeze()
        hidden = [layer.weight for layer in layers if layer.gain is not None]
        others = [each for each in network.parameters() if all(each is not weight for weight in hidden)]
        # Adam leaves most directions of a wide layer unused, and the rare AUs and the sides with them.
        self._optimisers = (
            torch.optim.Muon(hidden, weight_decay=plan.weight_decay, adjust_lr_fn="match_rms_adamw"),
            torch.optim.AdamW(others, betas=(0.9, 0.99), weight_decay=0.01, fused=True),
        )

    def step(self, batch: Batch, progress: float) -> None:
        """Learn from frames as they were tracked. progress: how far through the training this is, from 0 to 1."""
        plan, augmenter, faces = self._plan, self._augmenter, len(batch.crops)
        batch = Batch(augmenter.photographed(batch.crops), augmenter.without_intrinsics(batch.descriptors), *batch[2:])
        crop_only = round(plan.blind_descriptor * faces)
        crops, descriptors, labels, in_view = augmenter.rearranged(augmenter.mixed(batch, plan.mixup), crop_only)
        gain = self._gain * self._dropped(faces, len(self._gain), plan.descriptor_dropout)
        self.step_heads(self._through_towers(crops, descriptors, gain), labels, in_view, progress)

    def step_heads(self, seen: Tensor, labels: Tensor, in_view: Tensor, progress: float) -> None:
        """Learn from the towers' outputs, with the relief after them."""
        plan, faces, (crop_width, descriptor_width) = self._plan, len(seen), self._network.tower_widths
        width = crop_width + descriptor_width
        sight = self._dropped(faces, seen.shape[-1], plan.dropout)
        sight[..., width:] = 1
        sight[: round(plan.blind_descriptor * faces), :, crop_width:] = 0
        sight[faces - round(plan.blind_crop * faces) :, :, :crop_width] = 0
        seen = seen * sight
        with torch.autocast(self.device.type, torch.bfloat16):
            outputs, embedding = self._network(seen[..., :width])
            loss = loss_of(self._network, outputs, torch.cat([embedding, seen[..., width:]], -1), labels, in_view)
        loss.backward()
        for optimiser in self._optimisers:
            pace = np.interp(progress, (0, WARM_UP, 1 - COOL_DOWN, 1), (0, 1, 1, 0))
            optimiser.param_groups[0]["lr"] = plan.learning_rate * float(pace)
            optimiser.step()
            optimiser.zero_grad()

    @torch.no_grad()
    def seen(self, crops: Tensor, descriptors: Tensor, faces: list[np.ndarray]) -> Tensor:
        """What `step_heads` takes, for each frame, augmented once. faces: the rows of each."""
        self._network.freeze_towers()
        seen = descriptors.new_empty(len(crops), sum(self._network.tower_widths) + DEPTH_PROFILE_SIZE)
        for rows in (face[start : start + CHUNK] for face in faces for start in range(0, len(face), CHUNK)):
            given = self._augmenter.without_intrinsics(descriptors[rows][None])
            photographed = self._augmenter.photographed(crops[rows][None])
            seen[rows] = self._through_towers(photographed, given, self._gain)[0].to(seen.dtype)
        return seen

    def _through_towers(self, crops: Tensor, descriptors: Tensor, gain: Tensor) -> Tensor:
        with torch.autocast(self.device.type, torch.bfloat16):
            towers = self._network.towers(crops, (descriptors[..., SEEN] - self._mean) * gain)
        return torch.cat([towers, descriptors[..., SEEN.stop :]], -1)

    def _dropped(self, faces: int, width: int, share: float) -> Tensor:
        """Dropout's factors. A face's frames share them, or they would drown the change between its frames."""
        return functional.dropout(torch.ones(faces, 1, width, device=self.device), share)

    def to_part(self) -> Part:
        """The arrays that `AppearanceNetwork` runs."""
        return self._scaling | self._network.to_part() | {"crop.view": np.array(CLOSE_UP)}


def _scaling(descriptors: np.ndarray) -> Part:
    some = descriptors[:: max(1, len(descriptors) // 10_000), SEEN].astype(np.float32)
    spread = some.std(0)
    # A unit of the mesh network that renders hardly move may move a lot on a real face. The points follow the units.
    spread[:INNER_SIZE] += 0.1 * np.median(spread[:INNER_SIZE])
    return {"descriptor.mean": some.mean(0), "descriptor.gain": 1 / (spread + 1e-4)}


def fit_appearance(samples: Samples, plan: Plan, seed: int, start: Part) -> Part:
    """First the whole network, then what follows the towers alone. That is twenty times as quick a frame."""
    torch.manual_seed(seed)
    rng, trainer = np.random.default_rng(seed), Trainer(samples.descriptor, plan, start)
    arrays = samples.crop, samples.descriptor, samples.labels, samples.in_view
    crops, descriptors, labels, in_view = (torch.from_numpy(array).to(trainer.device) for array in arrays)
    for rows, progress in _schedule(samples, plan, rng, "appearance"):
        trainer.step(Batch(crops[rows], descriptors[rows], labels[rows], in_view[rows]), progress)

    plan = plan.for_the_heads()
    trainer = Trainer(samples.descriptor, plan, trainer.to_part())
    seen = trainer.seen(crops, descriptors, samples.rows_by_face())
    for rows, progress in _schedule(samples, plan, rng, "comparison"):
        trainer.step_heads(seen[rows], labels[rows], in_view[rows], progress)
    return trainer.to_part()


def _schedule(samples: Samples, plan: Plan, rng: np.random.Generator, title: str) -> Iterator[tuple[np.ndarray, float]]:
    steps = max(10, round(plan.epochs * len(samples) / (plan.faces_per_batch * FRAMES_PER_FACE)))
    progress = tqdm((np.arange(steps) + 0.5) / steps, title, disable=None)
    return zip(batches(samples, plan.faces_per_batch, rng), progress, strict=False)

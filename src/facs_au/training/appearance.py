"""Train the appearance network with PyTorch, on a GPU if there is one."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils import fuse_conv_bn_eval, fuse_linear_bn_eval
from tqdm import tqdm

from facs_au.features.appearance import OUTPUT_SIZES
from facs_au.landmarks.topology import MESH_POINTS
from facs_au.model import Part
from facs_au.results import CROP_SIZE
from facs_au.training.augment import Augmenter, Batch
from facs_au.training.samples import Samples

FRAMES_PER_FACE = 8  # in a batch; the first is at rest
# Channels, kernel and stride.
CONVOLUTIONS = (24, 4, 2), (48, 3, 2), (48, 3, 1), (96, 3, 2), (96, 3, 1), (96, 3, 1), (128, 4, 2)


@dataclass(frozen=True)
class Plan:
    epochs: float
    convolutions: tuple[tuple[int, int, int], ...] = CONVOLUTIONS
    width: int = 384
    faces_per_batch: int = 128
    learning_rate: float = 4e-3
    weight_decay: float = 0.15
    # Each tower is sometimes blinded, so that neither leans on what only the other sees in renders.
    blind_crop: float = 0.1
    blind_descriptor: float = 0.4
    descriptor_dropout: float = 0.3
    dropout: float = 0.15
    mixup: float = 0.5
    signature_weight: float = 0.03
    huber: float = 3.0  # grades; the loss is linear past it
    present_weight: float = 0.25  # extra, on the labels above 0
    below_zero_weight: float = 0.1


class _Network(nn.Module):
    def __init__(self, plan: Plan, descriptor_size: int) -> None:
        super().__init__()
        layers: list[nn.Module] = []
        channels, side = 1, CROP_SIZE
        for out, kernel, stride in plan.convolutions:
            layers += [nn.Conv2d(channels, out, kernel, stride, bias=False), nn.BatchNorm2d(out), nn.ReLU()]
            channels, side = out, (side - kernel) // stride + 1

        def dense(before: int, after: int) -> list[nn.Module]:
            return [nn.Linear(before, after, bias=False), nn.BatchNorm1d(after), nn.ReLU()]

        self.crop = nn.Sequential(*layers, _ChannelsLastFlatten(), *dense(channels * side * side, plan.width))
        self.descriptor = nn.Sequential(*dense(descriptor_size, plan.width // 2))
        joined = plan.width + plan.width // 2
        self.head = nn.Sequential(
            *dense(joined, joined), *dense(joined, plan.width), nn.Linear(plan.width, sum(OUTPUT_SIZES))
        )
        self._plan = plan

    def forward(self, crops: Tensor, descriptors: Tensor, sight: Tensor) -> Tensor:
        """sight: (B, 2), 0 where the crop's tower or the descriptor's is blinded."""
        descriptors = functional.dropout(descriptors, self._plan.descriptor_dropout, self.training)
        towers = self.crop(crops) * sight[:, :1], self.descriptor(descriptors) * sight[:, 1:]
        return self.head(functional.dropout(torch.cat(towers, 1), self._plan.dropout, self.training))


class _ChannelsLastFlatten(nn.Module):
    def forward(self, maps: Tensor) -> Tensor:
        return maps.permute(0, 2, 3, 1).flatten(1)


def fit_appearance(samples: Samples, plan: Plan, seed: int) -> Part:
    """The arrays that `AppearanceNetwork` runs."""
    torch.manual_seed(seed)
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    crops, descriptors, labels, in_view = (
        torch.from_numpy(array).to(device)
        for array in (samples.crop, samples.descriptor, samples.labels, samples.in_view)
    )
    some = samples.descriptor[:: max(1, len(samples) // 10_000)].astype(np.float32)
    spread = some.std(0)
    # A unit of the mesh network that renders hardly move may move a lot on a real face. The points follow the units.
    spread[: -3 * MESH_POINTS] += 0.1 * np.median(spread[: -3 * MESH_POINTS])
    part = {"descriptor.mean": some.mean(0), "descriptor.gain": 1 / (spread + 1e-4)}
    mean, gain = (torch.from_numpy(array).to(device) for array in part.values())
    network = _Network(plan, len(mean)).to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]

    augmenter = Augmenter(device)
    steps = max(10, round(plan.epochs * len(samples) / (plan.faces_per_batch * FRAMES_PER_FACE)))
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=plan.weight_decay, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, plan.learning_rate, total_steps=steps, pct_start=0.15)
    batches = _batches(samples, plan.faces_per_batch, np.random.default_rng(seed))
    for _ in tqdm(range(steps), "appearance", disable=None):
        rows = torch.from_numpy(next(batches)).to(device, non_blocking=True)
        batch = Batch(
            augmenter.photographed(crops[rows]), (descriptors[rows] - mean) * gain, labels[rows], in_view[rows]
        )
        batch = augmenter.mixed(batch, plan.mixup)
        crop_only, sight = round(plan.blind_descriptor * len(rows)), torch.ones(*rows.shape, 2, device=device)
        sight[:crop_only, :, 1] = sight[len(rows) - round(plan.blind_crop * len(rows)) :, :, 0] = 0
        batch = Batch(*(each.flatten(0, 1) for each in augmenter.rearranged(batch, crop_only)))
        with torch.autocast(device.type, torch.bfloat16, enabled=device.type == "cuda"):
            outputs = network(batch.crops[:, None], batch.descriptors, sight.flatten(0, 1))
        optimiser.zero_grad()
        _loss(outputs.float(), batch.labels, batch.in_view, plan).backward()
        optimiser.step()
        schedule.step()
    return part | _exported(network)


def _batches(samples: Samples, faces: int, rng: np.random.Generator) -> Iterator[np.ndarray]:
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


def _loss(outputs: Tensor, labels: Tensor, in_view: Tensor, plan: Plan) -> Tensor:
    """The evidence must give the label twice: less the rest that it guesses, and less a real resting frame's."""
    evidence, at_rest, logits, signatures = outputs.split(list(OUTPUT_SIZES), 1)
    by_face = evidence.unflatten(0, (-1, FRAMES_PER_FACE))
    calibrated = (by_face - by_face[:, :1]).flatten(0, 1)
    coded, wanted = ~labels.isnan(), labels.nan_to_num()
    hiding = functional.binary_cross_entropy_with_logits(logits, in_view.nan_to_num(), reduction="none")
    loss = 0.3 * (hiding * ~in_view.isnan()).mean()
    for change in (evidence - at_rest, calibrated):
        # Below zero is no error in itself: an AU's opposite may take the evidence there.
        weight = torch.where(wanted > 0, 1 + plan.present_weight, torch.where(change < 0, plan.below_zero_weight, 1))
        error = functional.huber_loss(change, wanted, reduction="none", delta=plan.huber)
        loss = loss + (coded * weight * error).mean()

    unit = functional.normalize(signatures)
    face = torch.arange(len(unit), device=unit.device) // FRAMES_PER_FACE
    itself = torch.eye(len(unit), dtype=torch.bool, device=unit.device)
    likelihood = (unit @ unit.T / 0.15).masked_fill(itself, -1e4).log_softmax(1)
    same = (face[:, None] == face) & ~itself
    return loss - plan.signature_weight * (likelihood * same).sum() / same.sum()


def _exported(network: _Network) -> Part:
    """Each layer with its batch normalisation folded in, in the layout that `AppearanceNetwork` reads."""
    part = {}
    for name, tower in network.eval().cpu().named_children():
        modules = [*tower.children(), None]
        layers = [pair for pair in itertools.pairwise(modules) if isinstance(pair[0], nn.Conv2d | nn.Linear)]
        for index, (layer, norm) in enumerate(layers):
            if isinstance(layer, nn.Conv2d):
                layer = fuse_conv_bn_eval(layer, norm)  # type: ignore[arg-type]
                part[f"{name}.{index}.stride"] = np.array(layer.stride[0])
            elif norm:
                layer = fuse_linear_bn_eval(layer, norm)  # type: ignore[type-var, arg-type]
            state = layer.state_dict()  # type: ignore[union-attr]
            weight = np.moveaxis(state["weight"].numpy(), 1, -1)
            if weight.shape[-1] > 1:  # on the one grey channel, 8 bits are no faster
                scale = abs(weight).reshape(len(weight), -1).max(1) / 127 + 1e-12
                weight, part[f"{name}.{index}.scale"] = np.rint(weight.T / scale).T.astype(np.int8), scale
            part[f"{name}.{index}.weight"], part[f"{name}.{index}.bias"] = weight, state["bias"].numpy()
    return part

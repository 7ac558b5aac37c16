"""Make each batch new. Without this, the appearance network learns its renders by heart."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from facs_au.aus import CHANNELS, REGIONS
from facs_au.common.crops import CLOSE_UP, VIEW_SIZE
from facs_au.features.appearance import METERED, MIN_CONTRAST
from facs_au.features.reader import CHANNEL_REGIONS
from facs_au.landmarks.descriptor import MESH
from facs_au.training.lenses import NEARNESS_ERRORS, lens_errors

UNLIKE = (0.2, 1.2)  # radians: at 0 a face's frames would all be changed alike, at a right angle each on its own
CROPPED_SHARE = 0.08  # of the faces: the picture ends at about the chin, and its edge is smeared outwards
_MIRRORED = [CHANNELS.index(name.translate(str.maketrans("LR", "RL"))) for name in CHANNELS]
_MOUTH = REGIONS.index("mouth")
_ACROSS_THE_SEAM = [CHANNELS.index("9")]


class Batch(NamedTuple):
    """Faces by frames. What is done to one frame's labels is done to all of that face, so its rest still fits."""

    crops: Tensor  # (faces, frames, H, W)
    descriptors: Tensor
    labels: Tensor
    in_view: Tensor


class Augmenter:
    def __init__(self, device: torch.device) -> None:
        self._device = device
        self._across = (torch.arange(VIEW_SIZE, device=device) + 0.5) * (2 / VIEW_SIZE) - 1
        # The close-up's pixels in the whole crop, which runs from -1 to 1.
        self._x, self._y = (2 * edge - 1 + CLOSE_UP.side * (self._across + 1) for edge in (CLOSE_UP.left, CLOSE_UP.top))
        self._y = self._y[:, None]
        near = torch.ones(VIEW_SIZE, VIEW_SIZE, device=device).tril(1).triu(-1)
        self._blur = near / near.sum(1, keepdim=True)  # as products, which are quicker than pooling
        self._lens_errors = torch.tensor(lens_errors(), device=device)
        self._mirrored = torch.tensor(_MIRRORED, device=device)
        self._mouth_labels = torch.tensor(CHANNEL_REGIONS == _MOUTH, device=device)
        self._mouth_region = torch.arange(len(REGIONS), device=device) == _MOUTH
        self._lost = torch.zeros(len(CHANNELS), device=device)
        self._lost[_ACROSS_THE_SEAM] = torch.nan

    def photographed(self, crops: Tensor) -> Tensor:
        """What real cameras, skin and light do, and the renderer does not. Whole crops in, the network's input out."""
        shape, across, x, y = crops.shape[:2], self._across, self._x, self._y
        crops = crops.flatten(0, 1)[:, None].float()

        # A face's frames are more or less alike in all this, as they are in one recording.
        unlike = torch.empty(shape[0], 1, 1, 1, 1, device=self._device).uniform_(*UNLIKE)

        def normal(*size: int) -> Tensor:
            own, shared = (torch.randn(shape[0], n, *(size or (1, 1, 1)), device=self._device) for n in (shape[1], 1))
            return (unlike.sin() * own + unlike.cos() * shared).flatten(0, 1)

        def field(cells: int, channels: int = 1) -> Tensor:
            """Smooth noise; two products enlarge it several times faster than PyTorch's own resizing does."""
            knots = torch.linspace(-1, 1, cells, device=self._device)
            tents = (1 - (across[:, None] - knots).abs() * (cells - 1) / 2).relu()
            return tents @ normal(channels, cells, cells) @ tents.T

        shift = CLOSE_UP.side * (0.04 * field(2, 2) + 0.011 * field(5, 2))
        edges = torch.rand(shape[0], 1, 1, 2, device=self._device).repeat_interleave(shape[1], 0)
        edges = torch.where(edges[..., :1] < CROPPED_SHARE, 0.55 + 0.25 * edges[..., 1:], 1)
        grid = torch.stack([x + shift[:, 0], y + shift[:, 1]], 3).clamp(-edges, edges)
        crops = functional.grid_sample(crops, grid, padding_mode="border", align_corners=False)
        beside = x.abs() + 0.35 * (-y).relu() ** 2 + 0.08 * field(4) - 0.2 * normal().abs()
        crops = torch.lerp(crops, crops.roll(11, 0).transpose(2, 3), (10 * (beside - 0.62)).clamp(0, 1))
        detail = crops - self._blur @ crops @ self._blur.T
        crops = crops + (0.6 * normal()).clamp(min=-1) * detail
        crops = 255 * (crops.clamp(1, 255) / 255) ** torch.exp(0.3 * normal())
        crops = crops * torch.exp(
            0.15 * normal() * field(6) + 0.05 * normal() * field(16) + 0.02 * normal() * field(44)
        )
        return standardised(crops + 2 * normal() * torch.randn_like(crops)).unflatten(0, shape)[:, :, 0]

    def without_intrinsics(self, descriptors: Tensor) -> Tensor:
        """Half of the faces as if they had been tracked with a wrong focal length."""
        descriptors = descriptors.to(torch.float32, copy=True)
        errors = descriptors.new_empty(len(descriptors), 1, 1).uniform_(*NEARNESS_ERRORS)
        sights = torch.randint(len(self._lens_errors), descriptors.shape[:2], device=self._device)
        descriptors[..., MESH] += errors * (torch.rand_like(errors) < 0.5) * self._lens_errors[sights]
        return descriptors

    def mixed(self, batch: Batch, most: float) -> Batch:
        """Each face with up to this share of the next one laid over it."""
        share = most * torch.rand(len(batch.crops), 1, 1, device=self._device) ** 2
        shares = share[..., None], share, share, share
        return Batch(*(torch.lerp(part, part.roll(1, 0), each) for part, each in zip(batch, shares, strict=True)))

    def rearranged(self, batch: Batch, count: int) -> Batch:
        """Mirror half of the first `count` faces, and give two thirds of them the next one's lower face.

        Their descriptors no longer fit.
        """
        crops, descriptors, labels, in_view = batch
        half = slice(0, count, 2)
        crops[half], labels[half] = crops[half].flip(3), labels[half][..., self._mirrored]
        some = slice(0, 2 * count // 3)
        lower = (8 * (self._y - 0.02) + 0.5).clamp(0, 1)
        crops[some] = torch.lerp(crops[some], crops[some].roll(1, 0), lower)
        labels[some] = torch.where(self._mouth_labels, labels[some].roll(1, 0), labels[some]) + self._lost
        in_view[some] = torch.where(self._mouth_region, in_view[some].roll(1, 0), in_view[some])
        return Batch(crops, descriptors, labels, in_view)


def standardised(crops: Tensor) -> Tensor:
    """As `AppearanceNetwork` does it."""
    deviation, mean = torch.std_mean(crops[..., METERED[0], METERED[1]], (-2, -1), correction=0, keepdim=True)
    return (crops - mean) / (deviation + MIN_CONTRAST)

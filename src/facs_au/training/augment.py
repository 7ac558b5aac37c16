"""Make each batch new. Without this, the appearance network learns its frames by heart."""

import re
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from facs_au.aus import CHANNELS, REGIONS, au_of, region_of
from facs_au.common.crops import CLOSE_UP, VIEW_SIZE
from facs_au.features.encoder import EYE_SIZE, METERED, MIN_CONTRAST
from facs_au.landmarks.descriptor import MESH
from facs_au.training.lenses import NEARNESS_ERRORS, lens_errors

UNLIKE = (0.2, 1.2)  # radians: at 0 a face's frames would all be changed alike, at a right angle each on its own
# Of the faces: the picture ends at about the chin, and its edge is smeared outwards. Most everyday photographs are so,
# and it must not tell them from the other faces.
CROPPED_SHARE, NEAREST_EDGES = 0.35, (0.58, 0.48, 0.58, 0.68)  # left, top, right and bottom, in half crops
_OTHER_SIDE = {"L": "R", "R": "L", "left": "right", "right": "left"}
_MIRRORED = [CHANNELS.index(re.sub("L|R|left|right", lambda side: _OTHER_SIDE[side[0]], name)) for name in CHANNELS]
_MOUTH = REGIONS.index("mouth")
_ACROSS_THE_SEAM = [index for index, name in enumerate(CHANNELS) if au_of(name) in (6, 9)]


class Batch(NamedTuple):
    """Faces by frames. What is done to one frame's labels is done to all of that face, so its rest still fits."""

    faces: Tensor  # (faces, frames, H, W)
    eyes: Tensor
    grades: Tensor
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
        self._mouth_labels = torch.tensor([[region_of(name) == _MOUTH] for name in CHANNELS], device=device)
        self._mouth_region = torch.arange(len(REGIONS), device=device) == _MOUTH
        self._lost = torch.zeros(len(CHANNELS), 1, device=device)
        self._lost[_ACROSS_THE_SEAM] = torch.nan

    def photographed(self, crops: Tensor, eye_centres: Tensor) -> tuple[Tensor, Tensor]:
        """What cameras, skin and light do. Whole crops in; the network's faces and eyes out."""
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
        draws = torch.rand(shape[0], 1, 1, 5, device=self._device).repeat_interleave(shape[1], 0)
        edges = torch.where(draws[..., :1] < CROPPED_SHARE, crops.new_tensor(NEAREST_EDGES) + 0.22 * draws[..., 1:], 1)
        grid = torch.stack([x + shift[:, 0], y + shift[:, 1]], 3).clamp(-edges[..., :2], edges[..., 2:])
        crops = functional.grid_sample(crops, grid, padding_mode="border", align_corners=False)
        beside = x.abs() + 0.35 * (-y).relu() ** 2 + 0.08 * field(4) - 0.2 * normal().abs()
        crops = torch.lerp(crops, crops.roll(11, 0).transpose(2, 3), (10 * (beside - 0.62)).clamp(0, 1))
        detail = crops - self._blur @ crops @ self._blur.T
        crops = crops + (0.6 * normal()).clamp(min=-1) * detail
        crops = 255 * (crops.clamp(1, 255) / 255) ** torch.exp(0.3 * normal())
        crops = crops * torch.exp(
            0.15 * normal() * field(6) + 0.05 * normal() * field(16) + 0.02 * normal() * field(44)
        )
        faces = standardised(crops + 2 * normal() * torch.randn_like(crops))[:, 0]
        centres = eye_centres.flatten(0, 1)
        moved = functional.grid_sample(shift, centres[:, None] * (2 / VIEW_SIZE) - 1, align_corners=False)[:, :, 0].mT
        eyes = eye_patches(faces, centres - moved * (VIEW_SIZE / 2 / CLOSE_UP.side) + 0.7 * torch.randn_like(centres))
        return faces.unflatten(0, shape), eyes.unflatten(0, shape)

    def without_intrinsics(self, descriptors: Tensor) -> Tensor:
        """Half of the faces as if they had been tracked with a wrong focal length."""
        descriptors = descriptors.to(torch.float32, copy=True)
        errors = descriptors.new_empty(len(descriptors), 1, 1).uniform_(*NEARNESS_ERRORS)
        sights = torch.randint(len(self._lens_errors), descriptors.shape[:2], device=self._device)
        descriptors[..., MESH] += errors * (torch.rand_like(errors) < 0.5) * self._lens_errors[sights]
        return descriptors

    def rearranged(self, batch: Batch, count: int) -> Batch:
        """Mirror half of the first `count` faces, and give half of them the next one's lower face.

        Their descriptors no longer fit.
        """
        faces, eyes, grades, in_view = batch
        half = slice(0, count, 2)
        faces[half], eyes[half], grades[half] = faces[half].flip(3), eyes[half].flip(2), grades[half][:, :, _MIRRORED]
        some = slice(0, count // 2)
        lower = (8 * (self._y - 0.02) + 0.5).clamp(0, 1)
        faces[some] = torch.lerp(faces[some], faces[some].roll(1, 0), lower)
        grades[some] = torch.where(self._mouth_labels, grades[some].roll(1, 0), grades[some]) + self._lost
        in_view[some] = torch.where(self._mouth_region, in_view[some].roll(1, 0), in_view[some])
        return batch


def eye_patches(faces: Tensor, centres: Tensor) -> Tensor:
    """As `Encoder` cuts them: (n, H, W) and (n, 2, 2) to (n, 2, EYE_SIZE, EYE_SIZE)."""
    corners = (centres - (EYE_SIZE - 1) / 2).round().clamp(0, VIEW_SIZE - EYE_SIZE).long()
    steps = torch.arange(EYE_SIZE, device=faces.device)
    columns, rows = corners[..., :1] + torch.stack([steps, steps.flip(0)]), corners[..., 1:] + steps
    which = torch.arange(len(faces), device=faces.device).view(-1, 1, 1, 1)
    return faces[which, rows[..., None], columns[..., None, :]]


def standardised(crops: Tensor) -> Tensor:
    """As `Encoder` does it."""
    deviation, mean = torch.std_mean(crops[..., METERED[0], METERED[1]], (-2, -1), correction=0, keepdim=True)
    return (crops - mean) / (deviation + MIN_CONTRAST)

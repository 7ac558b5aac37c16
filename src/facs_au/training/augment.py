"""Make each batch new. Without this, the appearance network learns its frames by heart."""

import torch
from torch import Tensor
from torch.nn import functional

from facs_au.common.crops import CLOSE_UP, VIEW_SIZE
from facs_au.features.encoder import METERED, MIN_CONTRAST
from facs_au.landmarks.descriptor import MESH
from facs_au.training.lenses import NEARNESS_ERRORS, lens_errors
from facs_au.training.network import PATCH_SIZE, PATCHES

UNLIKE = (0.2, 1.2)  # radians: at 0 a face's frames would all be changed alike, at a right angle each on its own
# Of the faces: the picture ends at about the chin, and its edge is smeared outwards. Most everyday photographs are so,
# and it must not tell them from the other faces.
CROPPED_SHARE, NEAREST_EDGES = 0.35, (0.58, 0.48, 0.58, 0.68)  # left, top, right and bottom, in half crops
NOISES = 8
DEPTH_ERRORS = (0.4, 0.2)  # of the depth profile's heights: for a face, and for each frame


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

    def photographed(self, crops: Tensor, anchors: Tensor) -> Tensor:
        """What cameras, skin and light do. (faces, frames) whole crops and `Samples.anchors` in; patches out."""
        shape, across, x, y = crops.shape[:2], self._across, self._x, self._y
        crops = crops.flatten(0, 1)[:, None].float()

        # A face's frames are more or less alike in all this, as they are in one recording.
        unlike = torch.empty(shape[0], 1, 1, 1, 1, device=self._device).uniform_(*UNLIKE)

        def normal(*size: int) -> Tensor:
            own, shared = (torch.randn(shape[0], n, *(size or (1, 1, 1)), device=self._device) for n in (shape[1], 1))
            return (unlike.sin() * own + unlike.cos() * shared).flatten(0, 1)

        def enlarged(noise: Tensor) -> Tensor:
            """Two products do that several times faster than PyTorch's own resizing does."""
            knots = torch.linspace(-1, 1, noise.shape[-1], device=self._device)
            tents = (1 - (across[:, None] - knots).abs() * (len(knots) - 1) / 2).relu()
            return tents @ noise @ tents.T

        def field(cells: int, channels: int = 1) -> Tensor:
            return enlarged(normal(channels, cells, cells))

        shift = CLOSE_UP.side * (0.04 * field(2, 2) + 0.011 * field(5, 2))
        draws = torch.rand(shape[0], 1, 1, 5, device=self._device).repeat_interleave(shape[1], 0)
        edges = torch.where(draws[..., :1] < CROPPED_SHARE, crops.new_tensor(NEAREST_EDGES) + 0.22 * draws[..., 1:], 1)
        grid = torch.stack([x + shift[:, 0], y + shift[:, 1]], 3).clamp(-edges[..., :2], edges[..., 2:])
        crops = functional.grid_sample(crops, grid, padding_mode="border", align_corners=False)
        beside = x.abs() + 0.35 * (-y).relu() ** 2 + 0.08 * field(4) - 0.2 * normal().abs()
        crops = torch.lerp(crops, crops.roll(11, 0).transpose(2, 3), (10 * (beside - 0.62)).clamp(0, 1))
        detail = crops - self._blur @ crops @ self._blur.T
        crops = crops + (0.6 * normal()).clamp(min=-1) * detail
        shading = 0.15 * normal() * field(6) + 0.05 * normal() * field(16)
        crops = 255 * (torch.exp(0.3 * normal()) * (crops.clamp(1, 255) / 255).log() + shading).exp()
        # A few pictures of noise serve all frames: drawing one for each would take a tenth of this time.
        grain = torch.randn(NOISES, 1, VIEW_SIZE, VIEW_SIZE, device=self._device)
        mottle = enlarged(torch.randn(NOISES, 1, 44, 44, device=self._device))
        drawn = torch.randint(NOISES, (len(crops),), device=self._device)
        faces = standardised(crops * (1 + 0.02 * normal() * mottle[drawn]) + 2 * normal() * grain[drawn])[:, 0]
        anchors = anchors.flatten(0, 1)
        moved = functional.grid_sample(shift, anchors * (2 / VIEW_SIZE) - 1, align_corners=False).movedim(1, -1)
        anchors = anchors - moved * (VIEW_SIZE / 2 / CLOSE_UP.side) + 0.8 * torch.randn_like(anchors)
        return cut_patches(faces, anchors).unflatten(0, shape)

    def with_depth_errors(self, profiles: Tensor) -> Tensor:
        """(faces, frames) depth profiles. Real depth cameras bend a face each in their own way."""
        heights, weights = profiles.float().chunk(2, -1)
        errors = DEPTH_ERRORS[0] * torch.randn_like(heights[:, :1]) + DEPTH_ERRORS[1] * torch.randn_like(heights)
        return torch.cat([heights + errors * weights, weights], -1)

    def without_intrinsics(self, descriptors: Tensor) -> Tensor:
        """Half of the faces as if they had been tracked with a wrong focal length."""
        descriptors = descriptors.to(torch.float32, copy=True)
        errors = descriptors.new_empty(len(descriptors), 1, 1).uniform_(*NEARNESS_ERRORS)
        sights = torch.randint(len(self._lens_errors), descriptors.shape[:2], device=self._device)
        descriptors[..., MESH] += errors * (torch.rand_like(errors) < 0.5) * self._lens_errors[sights]
        return descriptors


def cut_patches(faces: Tensor, anchors: Tensor) -> Tensor:
    """As `Encoder` cuts them: (n, H, W) and (n, len(PATCHES), 2, 2) to (n, len(PATCHES), 2, PATCH_SIZE, PATCH_SIZE)."""
    offsets = anchors.new_tensor([[(x, y), (-x, y)] for x, y in (patch.offset for patch in PATCHES.values())])
    corners = (anchors + offsets - (PATCH_SIZE - 1) / 2).round().clamp(0, VIEW_SIZE - PATCH_SIZE).long()
    which = torch.arange(len(faces), device=faces.device).view(-1, 1, 1)
    patches = faces.unfold(1, PATCH_SIZE, 1).unfold(2, PATCH_SIZE, 1)[which, corners[..., 1], corners[..., 0]]
    patches[:, :, 1] = patches[:, :, 1].flip(-1)
    return patches


def standardised(crops: Tensor) -> Tensor:
    """As `Encoder` does it."""
    deviation, mean = torch.std_mean(crops[..., METERED[0], METERED[1]], (-2, -1), correction=0, keepdim=True)
    return (crops - mean) / (deviation + MIN_CONTRAST)

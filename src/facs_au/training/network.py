"""The appearance network in PyTorch, and the way from it to a model's arrays and back."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from facs_au.crops import VIEW_SIZE
from facs_au.features.appearance import OUTPUT_SIZES, layers_of, stored_layer
from facs_au.model import Part

TOWERS = "crop", "descriptor", "head"
# Channels, kernel and stride.
CONVOLUTIONS = (32, 5, 3), (64, 3, 2), (64, 3, 1), (96, 3, 1), (128, 3, 2), (160, 3, 1)
WIDTH = 384
EPSILON = 1e-5  # batch normalisation's


class Layer(nn.Module):
    """A convolution if it has a stride. Its weight is kept as a matrix, which is all that Muon takes."""

    def __init__(self, shape: tuple[int, ...], stride: int = 0, *, last: bool = False) -> None:
        super().__init__()
        self.shape, self.stride = shape, stride
        self.weight = nn.Linear(int(np.prod(shape[1:])), shape[0]).weight
        self.bias = nn.Parameter(torch.zeros(shape[0]))
        self.gain = None if last else nn.Parameter(torch.ones(shape[0]))
        self.mean, self.variance = nn.Buffer(torch.zeros(shape[0])), nn.Buffer(torch.ones(shape[0]))
        self._fresh_from_model = False

    def forward(self, values: Tensor) -> Tensor:
        if self.stride:
            values = functional.conv2d(values, self.weight.view(self.shape).permute(0, 3, 1, 2), stride=self.stride)
            values = values.contiguous(memory_format=torch.channels_last)  # one grey channel leaves the layout open
        else:
            values = functional.linear(values.movedim(1, -1).flatten(1), self.weight)
        if self.gain is None:
            return values.float() + self.bias
        if self._fresh_from_model:  # let the normalisation undo itself, so that training starts from what was stored
            self.variance[:], self.mean[:] = torch.var_mean(values.detach().float().transpose(0, 1).flatten(1), 1)
            self.bias.data += self.gain.data * self.mean
            self.gain.data *= (self.variance + EPSILON).sqrt()
            self._fresh_from_model = False
        return functional.batch_norm(values, self.mean, self.variance, self.gain, self.bias, self.training).relu_()

    @torch.no_grad()
    def load(self, part: Part, name: str) -> None:
        stored = part[f"{name}.weight"].reshape(self.weight.shape)
        weight = torch.tensor(stored * np.reshape(part.get(f"{name}.scale", 1), (-1, 1)))
        self.bias.copy_(torch.tensor(part[f"{name}.bias"]))
        if self.gain is not None:
            self.gain.copy_(weight.norm(dim=1) + 1e-12)
            weight, self._fresh_from_model = weight / self.gain[:, None], True
        self.weight.copy_(weight)

    @torch.no_grad()
    def stored(self, name: str) -> Part:
        """With the normalisation folded in."""
        gain = torch.ones_like(self.bias) if self.gain is None else self.gain / (self.variance + EPSILON).sqrt()
        weight, bias = (gain[:, None] * self.weight).view(self.shape), self.bias - gain * self.mean
        stride = {f"{name}.stride": np.array(self.stride)} if self.stride else {}
        return stored_layer(name, weight.cpu().numpy(), bias.cpu().numpy()) | stride


class Network(nn.Module):
    def __init__(self, crop: list[Layer], descriptor: list[Layer], head: list[Layer]) -> None:
        super().__init__()
        self.crop, self.descriptor, self.head = (nn.Sequential(*layers) for layers in (crop, descriptor, head))
        self.tower_widths = crop[-1].shape[0], descriptor[-1].shape[0]

    @classmethod
    def new(cls, descriptor_size: int) -> "Network":
        crop, channels, side = [], 1, VIEW_SIZE
        for out, kernel, stride in CONVOLUTIONS:
            crop.append(Layer((out, kernel, kernel, channels), stride))
            channels, side = out, (side - kernel) // stride + 1
        joined = WIDTH + WIDTH // 2
        return cls(
            [*crop, Layer((WIDTH, channels * side * side))],
            [Layer((WIDTH // 2, descriptor_size))],
            [Layer((joined, joined)), Layer((WIDTH, joined)), Layer((sum(OUTPUT_SIZES), WIDTH), last=True)],
        )

    @classmethod
    def from_part(cls, part: Part) -> "Network":
        def loaded(name: str) -> Layer:
            last = name == layers_of(part, "head")[-1]
            layer = Layer(part[f"{name}.weight"].shape, int(part.get(f"{name}.stride", 0)), last=last)
            layer.load(part, name)
            return layer

        return cls(*([loaded(name) for name in layers_of(part, tower)] for tower in TOWERS))

    def to_part(self) -> Part:
        layers = (layer.stored(name) for name, layer in self.named_modules() if isinstance(layer, Layer))
        return {name: array for layer in layers for name, array in layer.items()}

    def forward(self, crops: Tensor, descriptors: Tensor, sight: Tensor) -> Tensor:
        """sight: a factor on each output of the two towers, by which they are blinded or dropped out."""
        towers = torch.cat([self.crop(crops[..., None].permute(0, 3, 1, 2)), self.descriptor(descriptors)], 1)
        return self.head(towers * sight)

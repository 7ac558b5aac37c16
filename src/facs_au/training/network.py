"""The appearance network in PyTorch, and the way from it to a model's arrays and back."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from facs_au.aus import CHANNELS
from facs_au.common.crops import VIEW_SIZE
from facs_au.features.appearance import OUTPUT_SIZES
from facs_au.features.comparison import CONTEXT_SIZE, EMBEDDING_SIZE, context_and_change
from facs_au.features.layers import layers_of, stored_layer
from facs_au.model import Part

TOWERS = "crop", "descriptor", "head", "embedding", "comparison"
LINEAR_ENDS = TOWERS[2:]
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

    def freeze(self) -> None:
        self.requires_grad_(False).eval()
        self._fresh_from_model = False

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
    def __init__(self, *towers: list[Layer]) -> None:
        """In the order of `TOWERS`. The last two start anew if they are empty."""
        super().__init__()
        crop, descriptor, head, embedding, comparison = towers
        self.tower_widths = crop[-1].shape[0], descriptor[-1].shape[0]
        if not embedding:
            embedding = [Layer((EMBEDDING_SIZE, sum(self.tower_widths)), last=True)]
            hidden = [Layer((WIDTH, 2 * CONTEXT_SIZE)), Layer((EMBEDDING_SIZE, WIDTH))]
            comparison = [*hidden, Layer((len(CHANNELS), EMBEDDING_SIZE), last=True)]
        self.crop, self.descriptor, self.head, self.embedding, self.comparison = (
            nn.Sequential(*layers) for layers in (crop, descriptor, head, embedding, comparison)
        )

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
            [],
            [],
        )

    @classmethod
    def from_part(cls, part: Part) -> "Network":
        def loaded(name: str) -> Layer:
            last = any([name] == layers_of(part, tower)[-1:] for tower in LINEAR_ENDS)
            layer = Layer(part[f"{name}.weight"].shape, int(part.get(f"{name}.stride", 0)), last=last)
            layer.load(part, name)
            return layer

        return cls(*([loaded(name) for name in layers_of(part, tower)] for tower in TOWERS))

    def to_part(self) -> Part:
        layers = (layer.stored(name) for name, layer in self.named_modules() if isinstance(layer, Layer))
        return {name: array for layer in layers for name, array in layer.items()}

    def freeze_towers(self) -> None:
        for layer in (*self.crop, *self.descriptor):
            layer.freeze()

    def towers(self, crops: Tensor, descriptors: Tensor) -> Tensor:
        """Both towers' outputs, joined. This and what follows take (faces, frames, ...) tensors."""
        seen = self.crop(crops.flatten(0, 1)[..., None].permute(0, 3, 1, 2)), self.descriptor(descriptors.flatten(0, 1))
        return torch.cat(seen, 1).unflatten(0, crops.shape[:2])

    def forward(self, towers: Tensor) -> list[Tensor]:
        """The head's output and the embedding."""
        return [end(towers.flatten(0, 1)).unflatten(0, towers.shape[:2]) for end in (self.head, self.embedding)]

    def compared(self, looks: Tensor, at_rest: Tensor) -> Tensor:
        """As `Comparison` does it. `at_rest` may have one more axis in front."""
        cases = torch.cat(context_and_change(looks.expand_as(at_rest), at_rest), -1).flatten(0, -2)
        unchanged = functional.pad(cases[:, :CONTEXT_SIZE], (0, CONTEXT_SIZE))
        with_change, without = self.comparison(torch.cat([cases, unchanged])).chunk(2)
        return (with_change - without).unflatten(0, at_rest.shape[:-1])

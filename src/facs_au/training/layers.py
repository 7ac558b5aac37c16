"""A layer of the appearance network in PyTorch, and the way from it to a graph's weights and back."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from facs_au.common.graph import LayerWeights

EPSILON = 1e-5  # batch normalisation's


class Layer(nn.Module):
    """A convolution if it has a stride. Its weight is kept as a matrix, as the optimiser needs it.

    A hidden layer ends in batch normalisation and a ReLU; a `linear` one in neither.
    """

    def __init__(self, shape: tuple[int, ...], stride: int = 0, *, linear: bool = False, bias: bool = True) -> None:
        super().__init__()
        self.shape, self.stride = shape, stride
        self.weight = nn.Linear(int(np.prod(shape[1:])), shape[0]).weight
        self.bias = nn.Parameter(torch.zeros(shape[0]), requires_grad=bias)
        self.gain = None if linear else nn.Parameter(torch.ones(shape[0]))
        self.mean, self.variance = nn.Buffer(torch.zeros(shape[0])), nn.Buffer(torch.ones(shape[0]))
        self.just_loaded = False

    def forward(self, values: Tensor) -> Tensor:
        if self.stride:
            values = functional.conv2d(values, self.weight.view(self.shape).permute(0, 3, 1, 2), stride=self.stride)
            values = values.contiguous(memory_format=torch.channels_last)  # one grey channel leaves the layout open
        else:
            values = functional.linear(values.movedim(1, -1).flatten(1), self.weight)
        if self.gain is None:
            return values + self.bias
        if self.just_loaded and self.training:  # let the normalisation undo itself, to start from what was stored
            self.variance[:], self.mean[:] = torch.var_mean(values.detach().transpose(0, 1).flatten(1), 1)
            self.bias.data += self.gain.data * self.mean
            self.gain.data *= (self.variance + EPSILON).sqrt()
            self.just_loaded = False
        return functional.batch_norm(values, self.mean, self.variance, self.gain, self.bias, self.training).relu_()

    @torch.no_grad()
    def load(self, stored: LayerWeights) -> None:
        weight = torch.tensor(stored.floats().reshape(len(stored.weight), -1))
        self.bias.copy_(torch.tensor(stored.bias))
        if self.gain is not None:
            self.gain.copy_(weight.norm(dim=1) + 1e-12)
            weight, self.just_loaded = weight / self.gain[:, None], True
        self.weight.copy_(weight)

    @torch.no_grad()
    def stored(self) -> LayerWeights:
        """With the normalisation folded in, and in 8 bits."""
        gain = torch.ones_like(self.bias) if self.gain is None else self.gain / (self.variance + EPSILON).sqrt()
        weight, bias = (gain[:, None] * self.weight).view(self.shape), self.bias - gain * self.mean
        return LayerWeights(weight.cpu().numpy(), bias.cpu().numpy(), None, self.stride).quantised()


class Muon(torch.optim.Optimizer):
    """Momentum with orthogonalised steps (Jordan and others, 2024), for weight matrices.

    Adam leaves most directions of a wide layer unused, and the rare AUs and the sides with them. PyTorch's own Muon
    computes in bfloat16, which most processors only emulate.
    """

    def __init__(self, weights: list[Tensor], weight_decay: float) -> None:
        super().__init__(weights, {"lr": 0.0, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        (group,) = self.param_groups
        for weight in (weight for weight in group["params"] if weight.grad is not None):
            momentum = self.state[weight].setdefault("momentum", torch.zeros_like(weight)).lerp_(weight.grad, 0.1)
            step = _orthogonalised(weight.grad.lerp(momentum, 0.9))
            weight.mul_(1 - group["lr"] * group["weight_decay"])
            weight.add_(step, alpha=-0.2 * group["lr"] * max(weight.shape) ** 0.5)  # as large as Adam's steps


def _orthogonalised(matrix: Tensor) -> Tensor:
    """Whitened by the inverse root of its smaller Gram matrix, but for directions of next to no weight."""
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonalised(matrix.T).T
    values, axes = torch.linalg.eigh(matrix @ matrix.T)
    return (axes * (values.clamp(min=0) + 3e-5 * values[-1] + 1e-30).rsqrt()) @ axes.T @ matrix

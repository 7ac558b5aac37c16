"""Train PyTorch layers, and store them as `landmarks.tower.tower` runs them."""

from collections.abc import Callable

import numpy as np
import torch
from torch import nn

Arrays = dict[str, np.ndarray]


class Standardise(nn.Module):
    """Gives each input a mean of 0 and a deviation of 1. It is stored as part of the next layer."""

    def __init__(self, inputs: np.ndarray) -> None:
        super().__init__()
        self.deviation, self.mean = torch.std_mean(torch.tensor(inputs[::4], dtype=torch.float32), 0)
        self.deviation.clamp_(min=1e-4)

    def forward(self, values: torch.Tensor) -> torch.Tensor:
        return (values - self.mean).div_(self.deviation)


def optimise(
    network: nn.Module,
    loss: Callable[[torch.Tensor], torch.Tensor],
    rows: np.ndarray,
    *,
    epochs: int,
    batch: int,
    rate: float,
    decay: float,
) -> None:
    """loss: of a batch of these rows' numbers."""
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=decay, fused=True)
    batches = [some for _ in range(epochs) for some in torch.tensor(rows)[torch.randperm(len(rows))].split(batch)]
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, rate, len(batches), pct_start=0.1)
    for some in batches:
        optimiser.zero_grad()
        loss(some).backward()
        optimiser.step()
        schedule.step()


@torch.no_grad()
def stored(name: str, tower: nn.Sequential) -> Arrays:
    """Weights are halved in size. A dense layer after a convolution must read its channels last."""
    arrays, parts = {}, [None, *tower, None]
    places = [place for place, part in enumerate(parts) if isinstance(part, nn.Linear | nn.Conv2d)]
    for index, place in enumerate(places):
        before, part, after = parts[place - 1 : place + 2]
        assert isinstance(part, nn.Linear | nn.Conv2d) and part.bias is not None
        if isinstance(part, nn.Conv2d):
            assert isinstance(after, nn.BatchNorm2d)
            fused = nn.utils.fuse_conv_bn_eval(part.eval(), after.eval())
            weight, bias = fused.weight.permute(0, 2, 3, 1).half(), torch.as_tensor(fused.bias)
            arrays[f"{name}.{index}.stride"] = np.array(part.stride[0])
        elif isinstance(before, Standardise):
            weight = (part.weight / before.deviation).half()
            bias = part.bias - weight.float() @ before.mean
        else:
            weight, bias = part.weight.half(), part.bias
        arrays[f"{name}.{index}.weight"], arrays[f"{name}.{index}.bias"] = weight.numpy(), bias.detach().numpy()
    return arrays

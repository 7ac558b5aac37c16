"""The appearance network in PyTorch, and its export as the two graphs of a model.

It reads each half of the face by itself, the left one mirrored, with the same weights. The AUs come from what the
halves have in common, and the sides from how they differ, so a mirror image gives the mirrored answer.

The encoder gives each frame's appearance. Its first part is the features of a face whose neutral face is unknown. The
comparison adds what the neutral face tells: from one frame, thin lips and tightened ones look alike. It has no bias
terms and all its inputs are weighted by how well the neutral face is known, so without one it adds exactly nothing.
"""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from facs_au.aus import CHANNELS, EYES_CLOSED, LEFT, MIRRORED, REGIONS, RIGHT, STILL_AUS, region_of
from facs_au.common.crops import CLOSE_UP, evened
from facs_au.common.graph import LayerWeights, layers_in
from facs_au.common.tracing import traced
from facs_au.landmarks.depth_profile import DEPTH_PROFILE_SIZE
from facs_au.landmarks.descriptor import DEPTH_PROFILE, SEEN
from facs_au.model.manifest import EncoderInfo, Part, Patch
from facs_au.training.layers import Layer

PATCH_SIZE = 56
PATCHES = {
    "upper": Patch((36, 39), (42, 45), PATCH_SIZE, (2, 0)),  # from the forehead to the cheek, and past the nose's root
    "lower": Patch((48, 50, 52, 54), (48, 50, 52, 54), PATCH_SIZE, (-12, 5)),  # from the nostrils to the chin
}
LEAST_CONTRAST = 0.15  # of a patch, as a share of the whole face's
CONVOLUTIONS = (24, 4, 2), (48, 3, 2), (48, 3, 1), (96, 3, 2), (96, 3, 1)  # channels, kernel and stride
PATCH_WIDTH, DESCRIPTOR_WIDTH, SIDE_WIDTH, HEAD_WIDTHS, SIGNATURE_SIZE = 160, 192, 160, (448, 320), 32
HALF_WIDTH = len(PATCHES) * PATCH_WIDTH
TOWERS_WIDTH = 2 * HALF_WIDTH + DESCRIPTOR_WIDTH  # the right half, the left half, and the descriptor
# Each value of the appearance describes one region, as the regions rest apart. The last three are ones.
SHARED_RUNS, EMBEDDING_RUNS = (16, 24, 72), (40, 72, 144)
RUNS = (
    *((REGIONS[region_of(CHANNELS[channel])], 1) for channel in RIGHT),
    *(run for counts in (SHARED_RUNS, EMBEDDING_RUNS) for run in zip(REGIONS, counts, strict=True)),
    ("mouth", DEPTH_PROFILE_SIZE),
    *((region, 1) for region in REGIONS),
)
APPEARANCE_REGIONS = np.array([REGIONS.index(region) for region, count in RUNS for _ in range(count)])
FEATURES = len(RIGHT) + sum(SHARED_RUNS)
_LATERAL, _SHARED = slice(len(RIGHT)), slice(len(RIGHT), FEATURES)
COMPARED = slice(_SHARED.start, FEATURES + sum(EMBEDDING_RUNS))
_HEIGHTS = slice(COMPARED.stop, COMPARED.stop + DEPTH_PROFILE_SIZE // 2)
_WEIGHTS = slice(_HEIGHTS.stop, COMPARED.stop + DEPTH_PROFILE_SIZE)
_KNOWN, _OWN = slice(_WEIGHTS.stop, None), slice(sum(SHARED_RUNS))
_KNOWN_OF_VALUE = (APPEARANCE_REGIONS[COMPARED, None] == np.arange(len(REGIONS))).astype(np.float32)


class Encoded(NamedTuple):
    appearance: Tensor
    visibility: Tensor  # a logit per region
    signature: Tensor  # only trained, so that the towers keep the person's build in view for the comparison
    # Each half's own grades, whose differences are the lateral features. So every face teaches the sides, and not just
    # the few lopsided ones.
    halves: Tensor


def _tower() -> nn.Sequential:
    layers, channels, side = [], 1, PATCH_SIZE
    for out, kernel, stride in CONVOLUTIONS:
        layers.append(Layer((out, kernel, kernel, channels), stride))
        channels, side = out, (side - kernel) // stride + 1
    return nn.Sequential(*layers, Layer((PATCH_WIDTH, channels * side * side)))


class AppearanceNetwork(nn.Module):
    """Takes and gives (faces, frames, ...) tensors. start: a model's features, whose layers it goes on from."""

    def __init__(self, scaling: tuple[np.ndarray, np.ndarray], start: Part | None = None) -> None:
        """scaling: the descriptor's mean and gain, unless `start` has its own."""
        super().__init__()
        (first, second), compared = HEAD_WIDTHS, COMPARED.stop - COMPARED.start
        self.upper, self.lower = _tower(), _tower()
        self.descriptor = nn.Sequential(Layer((DESCRIPTOR_WIDTH, SEEN.stop)))
        self.side = Layer((SIDE_WIDTH, HALF_WIDTH))
        self.half_readout = Layer((len(RIGHT), SIDE_WIDTH), linear=True)
        self.head = nn.Sequential(Layer((first, TOWERS_WIDTH)), Layer((second, first)))
        self.features = Layer((_OWN.stop, second), linear=True)
        self.state = Layer((sum(EMBEDDING_RUNS), TOWERS_WIDTH + second), linear=True)
        self.visibility = Layer((len(REGIONS), second), linear=True)
        self.signature = Layer((SIGNATURE_SIZE, TOWERS_WIDTH), linear=True)
        widths = (320, 2 * compared + DEPTH_PROFILE_SIZE + len(REGIONS)), (192, 320), (_OWN.stop, 192 + 2 * _OWN.stop)
        compare = [Layer(shape, linear=True, bias=False) for shape in widths]
        compare[2].weight.data *= 0.1
        self.compare = nn.ModuleList(compare)
        # Grades, then logits of being active. They train the features, and the grades tell when a face rests. The
        # estimate itself is made from the features, by the RBF networks and the cascade.
        self.readout = Layer((len(CHANNELS) + len(STILL_AUS), FEATURES), linear=True)
        self.readout.weight.data[:, _LATERAL] = 0
        self.readout.weight.data[LEFT, range(len(LEFT))] = 1
        regions = np.array([region_of(name) for name in (*CHANNELS, *map(str, STILL_AUS))])
        self.own_region = nn.Buffer(torch.tensor(regions[:, None] == APPEARANCE_REGIONS[:FEATURES]))
        self.known_of_value = nn.Buffer(torch.tensor(_KNOWN_OF_VALUE))
        self.mirrored = nn.Buffer(torch.tensor([*MIRRORED, *range(len(CHANNELS), len(regions))]))
        self.mirror_signs = nn.Buffer(torch.where(torch.arange(FEATURES) < _LATERAL.stop, -1.0, 1.0))

        stored = layers_in(start["encoder"]) | layers_in(start["comparison"]) if start else {}
        if "descriptor.mean" in stored:
            scaling = stored["descriptor.mean"].weight, stored["descriptor.gain"].weight
        self.mean, self.gain = (nn.Buffer(torch.tensor(each, dtype=torch.float32)) for each in scaling)
        if "crop.0" in stored:  # a network that read the face as a whole: its convolutions suit any part of it
            convolutions = {f"{name}.{at}": f"crop.{at}" for name in PATCHES for at in range(len(CONVOLUTIONS))}
            names = convolutions | {name: name for name in ("descriptor.0", "compare.0", "compare.1", "compare.2")}
            if readout := stored.get("readout"):
                self.readout.weight.data[:, _SHARED] = torch.tensor(readout.weight)
                self.readout.bias.data[:] = torch.tensor(readout.bias)
            stored = {name: stored[source] for name, source in names.items() if source in stored}
        for name, layer in self.named_modules():
            if isinstance(layer, Layer) and name in stored and stored[name].weight.shape == layer.shape:
                layer.load(stored[name])

    def towers(self, patches: Tensor, scaled: Tensor) -> Tensor:
        """patches: (.., len(PATCHES), 2, H, W). scaled: the descriptors' image part, less `mean`, times `gain`."""
        deviation, mean = torch.std_mean(patches, (-2, -1), correction=0, keepdim=True)
        patches = ((patches - mean) / (deviation + LEAST_CONTRAST)).flatten(0, 1)
        upper, lower = (each.reshape(-1, PATCH_SIZE, PATCH_SIZE, 1).permute(0, 3, 1, 2) for each in patches.unbind(1))
        halves = torch.cat([self.upper(upper), self.lower(lower)], 1).view(len(patches), -1)
        return torch.cat([halves, self.descriptor(scaled.flatten(0, 1))], 1).unflatten(0, scaled.shape[:2])

    def forward(self, towers: Tensor, depth_profiles: Tensor) -> Encoded:
        right, left, described = towers.flatten(0, 1).split([HALF_WIDTH, HALF_WIDTH, DESCRIPTOR_WIDTH], 1)
        both = torch.cat([torch.minimum(right, left), torch.maximum(right, left), described], 1)
        sides = self.side(torch.stack([right, left], 1).flatten(0, 1))
        halves = self.half_readout(sides).unflatten(0, (-1, 2))
        lateral = halves[:, 1].relu() - halves[:, 0].relu()
        hidden, ones = self.head(both), both.new_ones(len(both), len(REGIONS))
        learned = lateral, self.features(hidden), self.state(torch.cat([both, hidden], 1))
        appearance = torch.cat([*learned, depth_profiles.flatten(0, 1), ones], 1)
        outputs = appearance, self.visibility(hidden), self.signature(both), halves
        return Encoded(*(each.unflatten(0, towers.shape[:2]) for each in outputs))

    def compared(self, now: Tensor, neutral: Tensor) -> Tensor:
        """The features against a neutral appearance, which is scaled per region by how well it is known."""
        shape, now, neutral = now.shape[:-1], now.flatten(0, -2), neutral.flatten(0, -2)
        context = now[:, COMPARED] * (neutral[:, _KNOWN] @ self.known_of_value.T)
        change = context - neutral[:, COMPARED]
        # A spot of the depth profile counts as far as both measured it.
        heights = now[:, _HEIGHTS] * neutral[:, _WEIGHTS] - neutral[:, _HEIGHTS] * now[:, _WEIGHTS]
        inputs = torch.cat([context, change, heights, now[:, _WEIGHTS] * neutral[:, _WEIGHTS], neutral[:, _KNOWN]], 1)
        hidden = self.compare[1](self.compare[0](inputs).relu()).relu()
        correction = self.compare[2](torch.cat([hidden, context[:, _OWN], change[:, _OWN]], 1))
        return torch.cat([now[:, _LATERAL] - neutral[:, _LATERAL], now[:, _SHARED] + correction], 1).unflatten(0, shape)

    def read(self, features: Tensor) -> tuple[Tensor, Tensor]:
        """Grades of `CHANNELS`, and logits of `STILL_AUS`."""
        outputs = nn.functional.linear(features, *self._readout())
        return outputs[..., : len(CHANNELS)], outputs[..., len(CHANNELS) :]

    def exported(self, identity: list[LayerWeights]) -> tuple[EncoderInfo, Part]:
        """identity: the layers that give the signature from the descriptor's scaled image part."""
        shapes = [(2, PATCH_SIZE, PATCH_SIZE, 1)] * len(PATCHES) + [(1, SEEN.stop + DEPTH_PROFILE_SIZE)]
        encoder, appearance = traced(partial(self._encoder, identity), *shapes), (1, len(APPEARANCE_REGIONS))
        outputs = "activity", "appearance", "visibility", "signatures"
        info = EncoderInfo((*PATCHES, "descriptor"), outputs, CHANNELS, (*CLOSE_UP,), RUNS, patches=PATCHES)
        return info, {"encoder": encoder, "comparison": traced(self._comparison, appearance, appearance)}

    def _encoder(self, identity: list[LayerWeights], upper: Any, lower: Any, descriptor: Any) -> tuple[Any, ...]:
        """As `towers` and `forward`, on a graph's symbols."""
        mean, gain = (descriptor.constant(self.get_buffer(n).numpy(), name=f"descriptor.{n}") for n in ("mean", "gain"))
        scaled, through = (descriptor[:, SEEN] - mean) * gain, self._through
        upper, lower = (evened(patches, LEAST_CONTRAST) for patches in (upper, lower))
        halves = np.concatenate([through("upper", upper), through("lower", lower)], 1)
        (right, left), grades = halves[:, None], np.maximum(through("half_readout", through("side", halves)), 0)
        both = np.concatenate([np.minimum(right, left), np.maximum(right, left), through("descriptor", scaled)], 1)
        hidden = through("head", both)
        features = np.concatenate([grades[1:] - grades[:1], through("features", hidden)], 1)
        state, ones = through("state", np.concatenate([both, hidden], 1)), np.ones((1, len(REGIONS)))
        appearance = np.concatenate([features, state, descriptor[:, DEPTH_PROFILE], ones], 1)
        signature = scaled
        for index, layer in enumerate(identity):
            signature = signature.layer(layer, f"identity.{index}", relu=index + 1 < len(identity))
        return self._grades(features, "readout"), appearance, through("visibility", hidden), signature

    def _comparison(self, now: Any, neutral: Any) -> tuple[Any, Any]:
        """As `compared`, on a graph's symbols."""
        context, through = now[:, COMPARED] * (neutral[:, _KNOWN] @ _KNOWN_OF_VALUE.T), self._through
        change = context - neutral[:, COMPARED]
        heights = now[:, _HEIGHTS] * neutral[:, _WEIGHTS] - neutral[:, _HEIGHTS] * now[:, _WEIGHTS]
        inputs = [context, change, heights, now[:, _WEIGHTS] * neutral[:, _WEIGHTS], neutral[:, _KNOWN]]
        hidden = np.maximum(through("compare.1", np.maximum(through("compare.0", np.concatenate(inputs, 1)), 0)), 0)
        correction = through("compare.2", np.concatenate([hidden, context[:, _OWN], change[:, _OWN]], 1))
        features = np.concatenate([now[:, _LATERAL] - neutral[:, _LATERAL], now[:, _SHARED] + correction], 1)
        grades = self._grades(features)
        # One more feature, by which the RBF networks can read the lids on another scale without a neutral face.
        lids, known = grades[:, [CHANNELS.index(str(EYES_CLOSED))]], neutral[:, _KNOWN][:, [REGIONS.index("eyes")]]
        return np.concatenate([features, lids * (1 - known)], 1), grades

    def _through(self, module: str, symbol: Any) -> Any:
        for name, layer in self.get_submodule(module).named_modules(prefix=module):
            if isinstance(layer, Layer):
                symbol = symbol.layer(layer.stored(), name, relu=layer.gain is not None)
        return symbol

    def _readout(self) -> tuple[Tensor, Tensor]:
        """Its weight and bias. A mirror image turns the lateral features round, and must exchange the sides."""
        weight, bias = self.readout.weight * self.own_region, self.readout.bias
        return (weight + weight[self.mirrored] * self.mirror_signs) / 2, (bias + bias[self.mirrored]) / 2

    @torch.no_grad()
    def _grades(self, features: Any, name: str | None = None) -> Any:
        weight, bias = (each.cpu().numpy() for each in self._readout())
        return np.maximum(features.layer(LayerWeights(weight, bias), name)[:, : len(CHANNELS)], 0)

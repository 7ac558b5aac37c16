"""The appearance network in PyTorch, and its export as the two graphs of a model.

The encoder gives each frame's appearance. Its first part is the features of a face whose neutral face is unknown. The
comparison adds what the neutral face tells: from one frame, thin lips and tightened ones look alike. It has no bias
terms and all its inputs are weighted by how well the neutral face is known, so without one it adds exactly nothing.
"""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from facs_au.aus import CHANNELS, MOVEMENTS, REGIONS, SIDED_AUS, STILL_AUS, region_of
from facs_au.common.crops import CLOSE_UP, VIEW_SIZE
from facs_au.features.encoder import EYE_SIZE
from facs_au.landmarks.depth_profile import DEPTH_PROFILE_SIZE
from facs_au.landmarks.descriptor import DEPTH_PROFILE, SEEN
from facs_au.model.graph import Graph, LayerWeights, Symbol, joined, layers_in
from facs_au.model.manifest import EncoderInfo, Part
from facs_au.training.layers import Layer

# Channels, kernel and stride.
FACE_CONVOLUTIONS = (24, 4, 2), (48, 3, 2), (48, 3, 1), (96, 3, 2), (96, 3, 1), (96, 3, 1), (128, 4, 2)
EYE_CONVOLUTIONS = (24, 4, 2), (32, 3, 1), (48, 3, 2), (64, 3, 1)
FACE_WIDTH, DESCRIPTOR_WIDTH, EYE_WIDTH, SIGNATURE_SIZE = 384, 192, 96, 32
TOWER_WIDTHS = FACE_WIDTH, DESCRIPTOR_WIDTH, 2 * EYE_WIDTH
# Each value of the appearance describes one region, as the regions rest apart. The last three are ones.
FEATURE_RUNS, EMBEDDING_RUNS = (16, 24, 72), (40, 72, 144)
RUNS = (
    *zip(REGIONS, FEATURE_RUNS, strict=True),
    *zip(REGIONS, EMBEDDING_RUNS, strict=True),
    ("mouth", DEPTH_PROFILE_SIZE),
    *((region, 1) for region in REGIONS),
)
# What the exported appearance has after these: see `BranchTrainer.lateral`.
LATERAL_RUNS = tuple((REGIONS[region_of(name)], 1) for name in (*map(str, SIDED_AUS), *MOVEMENTS))
APPEARANCE_REGIONS = np.array([REGIONS.index(region) for region, count in RUNS for _ in range(count)])
FEATURES, LEARNED = sum(FEATURE_RUNS), sum(FEATURE_RUNS) + sum(EMBEDDING_RUNS)
_HEIGHTS = slice(LEARNED, LEARNED + DEPTH_PROFILE_SIZE // 2)
_WEIGHTS = slice(_HEIGHTS.stop, LEARNED + DEPTH_PROFILE_SIZE)
_KNOWN, _LATERAL = slice(_WEIGHTS.stop, len(APPEARANCE_REGIONS)), slice(len(APPEARANCE_REGIONS), None)
_KNOWN_OF_VALUE = (APPEARANCE_REGIONS[:LEARNED, None] == np.arange(len(REGIONS))).astype(np.float32)


class Encoded(NamedTuple):
    appearance: Tensor
    visibility: Tensor  # a logit per region
    signature: Tensor  # only trained, so that the towers keep the person's build in view for the comparison


def _tower(convolutions: tuple[tuple[int, ...], ...], side: int, width: int) -> nn.Sequential:
    layers, channels = [], 1
    for out, kernel, stride in convolutions:
        layers.append(Layer((out, kernel, kernel, channels), stride))
        channels, side = out, (side - kernel) // stride + 1
    return nn.Sequential(*layers, Layer((width, channels * side * side)))


def _through(module: nn.Module, prefix: str, symbol: Symbol) -> Symbol:
    for name, layer in module.named_modules(prefix=prefix):
        if isinstance(layer, Layer):
            symbol = symbol.layer(layer.stored(), name, relu=layer.gain is not None)
    return symbol


class AppearanceNetwork(nn.Module):
    """Takes and gives (faces, frames, ...) tensors. start: the encoder graph whose layers it goes on from."""

    def __init__(self, scaling: tuple[np.ndarray, np.ndarray], start: np.ndarray | None = None) -> None:
        """scaling: the descriptor's mean and gain, unless `start` has its own."""
        super().__init__()
        stored, towers = {} if start is None else layers_in(start), sum(TOWER_WIDTHS)
        kept = [each for name, each in stored.items() if name.startswith("crop.") and each.stride]
        convolutions = tuple((*each.weight.shape[:2], each.stride) for each in kept) or FACE_CONVOLUTIONS
        self.crop = _tower(convolutions, VIEW_SIZE, FACE_WIDTH)
        self.descriptor = nn.Sequential(Layer((DESCRIPTOR_WIDTH, SEEN.stop)))
        self.eye = _tower(EYE_CONVOLUTIONS, EYE_SIZE, EYE_WIDTH)
        self.head = nn.Sequential(Layer((576, towers)), Layer((384, 576)))
        self.features = Layer((FEATURES, 384), linear=True)
        self.state = Layer((LEARNED - FEATURES, towers + 384), linear=True)
        self.visibility = Layer((len(REGIONS), 384), linear=True)
        self.signature = Layer((SIGNATURE_SIZE, FACE_WIDTH + DESCRIPTOR_WIDTH), linear=True)
        widths = (320, 2 * LEARNED + DEPTH_PROFILE_SIZE + len(REGIONS)), (192, 320), (FEATURES, 192 + 2 * FEATURES)
        compare = [Layer(shape, linear=True, bias=False) for shape in widths]
        compare[2].weight.data *= 0.1
        self.compare = nn.ModuleList(compare)
        # Grades, then logits of being active. They train the features, and the grades tell when a face rests. The
        # estimate itself is made from the features, by the RBF networks and the cascade.
        self.readout = Layer((len(CHANNELS) + len(STILL_AUS), FEATURES), linear=True)
        regions = np.array([region_of(name) for name in (*CHANNELS, *map(str, STILL_AUS))])
        self.own_region = nn.Buffer(torch.tensor(regions[:, None] == APPEARANCE_REGIONS[:FEATURES]))
        self.known_of_value = nn.Buffer(torch.tensor(_KNOWN_OF_VALUE))
        if "descriptor.mean" in stored:
            scaling = stored["descriptor.mean"].weight, stored["descriptor.gain"].weight
        self.mean, self.gain = (nn.Buffer(torch.tensor(each, dtype=torch.float32)) for each in scaling)
        for name, layer in self.named_modules():
            if isinstance(layer, Layer) and name in stored:
                layer.load(stored[name])

    def towers(self, faces: Tensor, eyes: Tensor, scaled: Tensor) -> Tensor:
        """faces: (.., H, W). eyes: (.., 2, h, w). scaled: the descriptors' image part, less `mean`, times `gain`."""
        face, eye = (images.reshape(-1, *images.shape[-2:], 1).permute(0, 3, 1, 2) for images in (faces, eyes))
        seen = self.crop(face), self.descriptor(scaled.flatten(0, 1)), self.eye(eye).view(len(face), -1)
        return torch.cat(seen, 1).unflatten(0, faces.shape[:2])

    def forward(self, towers: Tensor, depth_profiles: Tensor) -> Encoded:
        flat, depth_profiles = towers.flatten(0, 1), depth_profiles.flatten(0, 1)
        hidden, ones = self.head(flat), flat.new_ones(len(flat), len(REGIONS))
        learned = self.features(hidden), self.state(torch.cat([flat, hidden], 1))
        appearance = torch.cat([*learned, depth_profiles, ones], 1)
        outputs = appearance, self.visibility(hidden), self.signature(flat[:, : self.signature.shape[1]])
        return Encoded(*(each.unflatten(0, towers.shape[:2]) for each in outputs))

    def compared(self, now: Tensor, neutral: Tensor) -> Tensor:
        """The features against a neutral appearance, which is scaled per region by how well it is known."""
        shape, now, neutral = now.shape[:-1], now.flatten(0, -2), neutral.flatten(0, -2)
        context = now[:, :LEARNED] * (neutral[:, _KNOWN] @ self.known_of_value.T)
        change = context - neutral[:, :LEARNED]
        # A spot of the depth profile counts as far as both measured it.
        heights = now[:, _HEIGHTS] * neutral[:, _WEIGHTS] - neutral[:, _HEIGHTS] * now[:, _WEIGHTS]
        inputs = torch.cat([context, change, heights, now[:, _WEIGHTS] * neutral[:, _WEIGHTS], neutral[:, _KNOWN]], 1)
        hidden = self.compare[1](self.compare[0](inputs).relu()).relu()
        correction = self.compare[2](torch.cat([hidden, context[:, :FEATURES], change[:, :FEATURES]], 1))
        return (now[:, :FEATURES] + correction).unflatten(0, shape)

    def read(self, features: Tensor) -> tuple[Tensor, Tensor]:
        """Grades of `CHANNELS`, and logits of `STILL_AUS`."""
        outputs = features @ (self.readout.weight * self.own_region).T + self.readout.bias
        return outputs[..., : len(CHANNELS)], outputs[..., len(CHANNELS) :]

    def exported(self, identity: nn.Module, lateral: nn.Module) -> tuple[EncoderInfo, Part]:
        """With the two branches, which read the descriptor's scaled image part."""
        graph = Graph()
        face, eyes = graph.input(1, VIEW_SIZE, VIEW_SIZE, 1), graph.input(2, EYE_SIZE, EYE_SIZE, 1)
        descriptor = graph.input(1, SEEN.stop + DEPTH_PROFILE_SIZE)
        mean, gain = (graph.constant(getattr(self, name).numpy(), f"descriptor.{name}") for name in ("mean", "gain"))
        scaled = (descriptor[SEEN] - mean) * gain
        pair = self._through("eye", eyes).reshape(1, 2 * EYE_WIDTH)
        towers = joined(self._through("crop", face), self._through("descriptor", scaled), pair)
        hidden = self._through("head", towers)
        features, ones = self._through("features", hidden), graph.constant(np.ones((1, len(REGIONS)), np.float32))
        appearance = joined(features, self._through("state", joined(towers, hidden)), descriptor[DEPTH_PROFILE], ones)
        outputs = {
            "activity": self._grades(features, "readout"),
            "appearance": joined(appearance, _through(lateral, "lateral", scaled)),
            "visibility": self._through("visibility", hidden),
            "signatures": _through(identity, "identity", scaled),
        }
        info = EncoderInfo(("face", "eyes", "descriptor"), tuple(outputs), CHANNELS, (*CLOSE_UP,), RUNS + LATERAL_RUNS)
        return info, {"encoder": graph.finished(*outputs.values()), "comparison": self._comparison_graph()}

    def _comparison_graph(self) -> np.ndarray:
        """As `compared`."""
        graph = Graph()
        now, neutral = (graph.input(1, len(APPEARANCE_REGIONS) + len(LATERAL_RUNS)) for _ in range(2))
        context = now[:LEARNED] * neutral[_KNOWN].layer(LayerWeights(_KNOWN_OF_VALUE, np.zeros(LEARNED)))
        change = context - neutral[:LEARNED]
        heights = now[_HEIGHTS] * neutral[_WEIGHTS] - neutral[_HEIGHTS] * now[_WEIGHTS]
        inputs = joined(context, change, heights, now[_WEIGHTS] * neutral[_WEIGHTS], neutral[_KNOWN])
        hidden = self._through("compare.1", self._through("compare.0", inputs).relu()).relu()
        features = now[:FEATURES] + self._through("compare.2", joined(hidden, context[:FEATURES], change[:FEATURES]))
        return graph.finished(joined(features, now[_LATERAL] - neutral[_LATERAL]), self._grades(features))

    def _through(self, module: str, symbol: Symbol) -> Symbol:
        return _through(self.get_submodule(module), module, symbol)

    @torch.no_grad()
    def _grades(self, features: Symbol, name: str = "") -> Symbol:
        weights = LayerWeights((self.readout.weight * self.own_region).cpu().numpy(), self.readout.bias.cpu().numpy())
        return features.layer(weights, name)[: len(CHANNELS)].relu()

"""The appearance network: evidence for each AU from the crop and from what the mesh network saw.

A model stores it as plain arrays, `<tower>.<layer>.weight`, `.bias` and, for a convolution, `.stride`. A weight with
a `.scale` per output is in 8 bits, which runs three times as fast. The towers `crop` and `descriptor` feed `head`.
Every layer but the head's last ends in a ReLU; convolutions are unpadded. `crop.view` is the part of the crop that
the network reads; a model of format 1 has none, and reads the whole.
"""

import itertools
from typing import Any

import cv2
import numpy as np
from ai_edge_litert import schema_py_generated as schema

from facs_au.aus import CHANNELS, REGIONS
from facs_au.crops import VIEW_SIZE, WHOLE, View
from facs_au.model import Part
from facs_au.runtime import Network, pack

SIGNATURE_SIZE = 32
# The output: the evidence, the evidence expected of this person at rest, a logit per region that it is in view,
# and a signature that tells people apart.
OUTPUT_SIZES = (len(CHANNELS), len(CHANNELS), len(REGIONS), SIGNATURE_SIZE)
METERED = slice(VIEW_SIZE // 4, -VIEW_SIZE // 8), slice(VIEW_SIZE // 4, -VIEW_SIZE // 4)  # face, not background
MIN_CONTRAST = 4.0  # grey levels


class AppearanceNetwork:
    def __init__(self, part: Part) -> None:
        self._view = view_of(part)
        self._mean = part["descriptor.mean"].astype(np.float32)
        self._gain = part["descriptor.gain"].astype(np.float32)
        self._network = Network(_Graph(part).build(len(self._mean)))
        ends = np.cumsum(OUTPUT_SIZES)
        self._outputs = [slice(end - size, end) for end, size in zip(ends, OUTPUT_SIZES, strict=True)]

    def __call__(self, crop: np.ndarray, descriptor: np.ndarray) -> list[np.ndarray]:
        """The parts of `OUTPUT_SIZES`."""
        crop = self._view.of(crop)
        mean, deviation = (value.item() for value in cv2.meanStdDev(crop[METERED]))
        pixels = (crop.astype(np.float32) - mean) * (1 / (deviation + MIN_CONTRAST))
        (output,) = self._network(pixels[None, :, :, None], ((descriptor - self._mean) * self._gain)[None])
        return [output[0, part] for part in self._outputs]


def view_of(part: Part) -> View:
    return View(*map(float, part.get("crop.view", WHOLE)))


def layers_of(part: Part, tower: str) -> list[str]:
    layers = (f"{tower}.{index}" for index in itertools.count())
    return list(itertools.takewhile(lambda layer: f"{layer}.weight" in part, layers))


def stored_layer(layer: str, weight: np.ndarray, bias: np.ndarray) -> Part:
    if weight.shape[-1] == 1:  # on the one grey channel, 8 bits are no faster
        return {f"{layer}.weight": weight, f"{layer}.bias": bias}
    scale = abs(weight).reshape(len(weight), -1).max(1) / 127 + 1e-12
    whole = np.rint(weight.T / scale).T.astype(np.int8)
    return {f"{layer}.weight": whole, f"{layer}.scale": scale, f"{layer}.bias": bias}


class _Graph:
    """Writes the stored layers as a LiteRT graph."""

    def __init__(self, part: Part) -> None:
        self._part = part
        self._model, self._graph = schema.ModelT(), schema.SubGraphT()
        self._model.version, self._model.subgraphs = 3, [self._graph]
        self._model.buffers, self._model.operatorCodes = [schema.BufferT()], []
        self._graph.tensors, self._graph.operators = [], []

    def build(self, descriptor_size: int) -> bytes:
        crop, descriptor = self._tensor([1, VIEW_SIZE, VIEW_SIZE, 1]), self._tensor([1, descriptor_size])
        towers = [self._tower("crop", crop), self._tower("descriptor", descriptor)]
        options = schema.ConcatenationOptionsT()
        options.axis = 1
        width = sum(self._graph.tensors[tower].shape[1] for tower in towers)
        output = self._tower("head", self._operator("CONCATENATION", options, towers, [1, width]))
        self._graph.operators[-1].builtinOptions.fusedActivationFunction = schema.ActivationFunctionType.NONE
        self._graph.inputs, self._graph.outputs = [crop, descriptor], [output]
        return pack(self._model)

    def _tower(self, name: str, tensor: int) -> int:
        for layer in layers_of(self._part, name):
            weight = self._part[f"{layer}.weight"]  # (out, in), or (out, height, width, in)
            scale, bias = self._part.get(f"{layer}.scale"), self._part[f"{layer}.bias"]
            inputs = [tensor, self._constant(weight, scale), self._constant(bias)]
            if weight.ndim == 2:
                kind, options, shape = "FULLY_CONNECTED", schema.FullyConnectedOptionsT(), [1, len(weight)]
            else:
                kind, options = "CONV_2D", schema.Conv2DOptionsT()
                options.padding = schema.Padding.VALID
                options.strideH = options.strideW = int(self._part[f"{layer}.stride"])
                side = (self._graph.tensors[tensor].shape[1] - weight.shape[1]) // options.strideH + 1
                shape = [1, side, side, len(weight)]
            options.fusedActivationFunction = schema.ActivationFunctionType.RELU
            tensor = self._operator(kind, options, inputs, shape)
        return tensor

    def _tensor(self, shape: list[int], buffer: int = 0) -> int:
        tensor = schema.TensorT()
        tensor.shape, tensor.buffer = shape, buffer
        self._graph.tensors.append(tensor)
        return len(self._graph.tensors) - 1

    def _constant(self, values: np.ndarray, scale: np.ndarray | None = None) -> int:
        buffer = schema.BufferT()
        buffer.data = values.astype("<f4" if scale is None else "i1").ravel().view(np.uint8)
        self._model.buffers.append(buffer)
        index = self._tensor(list(values.shape), len(self._model.buffers) - 1)
        if scale is not None:
            tensor = self._graph.tensors[index]
            tensor.type, tensor.quantization = schema.TensorType.INT8, schema.QuantizationParametersT()
            tensor.quantization.scale, tensor.quantization.zeroPoint = scale.astype("<f4"), np.zeros(len(scale), "<i8")
        return index

    def _operator(self, kind: str, options: Any, inputs: list[int], shape: list[int]) -> int:
        code, operator = schema.OperatorCodeT(), schema.OperatorT()
        code.builtinCode = code.deprecatedBuiltinCode = getattr(schema.BuiltinOperator, kind)
        operator.opcodeIndex, operator.inputs = len(self._model.operatorCodes), inputs
        operator.outputs, operator.builtinOptions = [self._tensor(shape)], options
        operator.builtinOptionsType = getattr(schema.BuiltinOptions, type(options).__name__.removesuffix("T"))
        self._model.operatorCodes.append(code)
        self._graph.operators.append(operator)
        return operator.outputs[0]

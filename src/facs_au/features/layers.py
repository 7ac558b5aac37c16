"""A small network as a model stores it, and the way from there to a LiteRT graph.

The arrays are `<tower>.<layer>.weight`, `.bias` and, for a convolution, `.stride`. A weight with a `.scale` per output
is in 8 bits, which runs three times as fast. Convolutions are unpadded.
"""

import itertools
from typing import Any

import numpy as np
from ai_edge_litert import schema_py_generated as schema

from facs_au.common.runtime import Network, pack
from facs_au.model import Part


def layers_of(part: Part, tower: str) -> list[str]:
    layers = (f"{tower}.{index}" for index in itertools.count())
    return list(itertools.takewhile(lambda layer: f"{layer}.weight" in part, layers))


def stored_layer(layer: str, weight: np.ndarray, bias: np.ndarray) -> Part:
    if weight.shape[-1] == 1:  # on the one grey channel, 8 bits are no faster
        return {f"{layer}.weight": weight, f"{layer}.bias": bias}
    scale = abs(weight).reshape(len(weight), -1).max(1) / 127 + 1e-12
    whole = np.rint(weight.T / scale).T.astype(np.int8)
    return {f"{layer}.weight": whole, f"{layer}.scale": scale, f"{layer}.bias": bias}


class Graph:
    """Is written piece by piece. A tensor is known by its number."""

    def __init__(self, part: Part) -> None:
        self._part = part
        self._model, self._graph = schema.ModelT(), schema.SubGraphT()
        self._model.version, self._model.subgraphs = 3, [self._graph]
        self._model.buffers, self._model.operatorCodes = [schema.BufferT()], []
        self._graph.tensors, self._graph.operators = [], []

    def network(self, inputs: list[int], outputs: list[int]) -> Network:
        self._graph.inputs, self._graph.outputs = inputs, outputs
        return Network(pack(self._model))

    def joined(self, vectors: list[int]) -> int:
        options = schema.ConcatenationOptionsT()
        options.axis = 1
        width = sum(self._graph.tensors[vector].shape[1] for vector in vectors)
        return self._operator("CONCATENATION", options, vectors, [1, width])

    def tower(self, name: str, tensor: int, *, linear_end: bool = False) -> int:
        """Each layer ends in a ReLU, but for the last with `linear_end`."""
        layers, rows = layers_of(self._part, name), self._graph.tensors[tensor].shape[0]
        for layer in layers:
            weight = self._part[f"{layer}.weight"]  # (out, in), or (out, height, width, in)
            scale, bias = self._part.get(f"{layer}.scale"), self._part[f"{layer}.bias"]
            inputs = [tensor, self._constant(weight, scale), self._constant(bias)]
            if weight.ndim == 2:
                kind, options, shape = "FULLY_CONNECTED", schema.FullyConnectedOptionsT(), [rows, len(weight)]
            else:
                kind, options = "CONV_2D", schema.Conv2DOptionsT()
                options.padding = schema.Padding.VALID
                options.strideH = options.strideW = int(self._part[f"{layer}.stride"])
                side = (self._graph.tensors[tensor].shape[1] - weight.shape[1]) // options.strideH + 1
                shape = [rows, side, side, len(weight)]
            if not (linear_end and layer == layers[-1]):
                options.fusedActivationFunction = schema.ActivationFunctionType.RELU
            tensor = self._operator(kind, options, inputs, shape)
        return tensor

    def tensor(self, shape: list[int], buffer: int = 0) -> int:
        tensor = schema.TensorT()
        tensor.shape, tensor.buffer = shape, buffer
        self._graph.tensors.append(tensor)
        return len(self._graph.tensors) - 1

    def _constant(self, values: np.ndarray, scale: np.ndarray | None = None) -> int:
        buffer = schema.BufferT()
        buffer.data = values.astype("<f4" if scale is None else "i1").ravel().view(np.uint8)
        self._model.buffers.append(buffer)
        index = self.tensor(list(values.shape), len(self._model.buffers) - 1)
        if scale is not None:
            tensor = self._graph.tensors[index]
            tensor.type, tensor.quantization = schema.TensorType.INT8, schema.QuantizationParametersT()
            tensor.quantization.scale, tensor.quantization.zeroPoint = scale.astype("<f4"), np.zeros(len(scale), "<i8")
        return index

    def _operator(self, kind: str, options: Any, inputs: list[int], shape: list[int]) -> int:
        code, operator = schema.OperatorCodeT(), schema.OperatorT()
        code.builtinCode = code.deprecatedBuiltinCode = getattr(schema.BuiltinOperator, kind)
        operator.opcodeIndex, operator.inputs = len(self._model.operatorCodes), inputs
        operator.outputs, operator.builtinOptions = [self.tensor(shape)], options
        operator.builtinOptionsType = getattr(schema.BuiltinOptions, type(options).__name__.removesuffix("T"))
        self._model.operatorCodes.append(code)
        self._graph.operators.append(operator)
        return operator.outputs[0]

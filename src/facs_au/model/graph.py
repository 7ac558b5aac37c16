"""Write a LiteRT graph from layers and arithmetic, and read its layers back.

A model holds finished graphs, so running one needs none of this; training's export and the migrations do.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from ai_edge_litert import schema_py_generated as schema

from facs_au.common.runtime import pack


class LayerWeights(NamedTuple):
    """One layer. With a `scale` per output the weight is in 8 bits, and is read from memory sooner."""

    weight: np.ndarray  # (out, in), or (out, height, width, in) for an unpadded convolution
    bias: np.ndarray
    scale: np.ndarray | None = None
    stride: int = 0

    def quantised(self) -> "LayerWeights":
        if self.stride:  # in 8 bits, a convolution is slower on processors without an 8-bit dot product
            return self
        scale = abs(self.weight).reshape(len(self.weight), -1).max(1) / 127 + 1e-12
        return self._replace(weight=np.rint(self.weight.T / scale).T.astype(np.int8), scale=scale)

    def floats(self) -> np.ndarray:
        return self.weight if self.scale is None else (self.weight.T * self.scale).T


@dataclass(frozen=True)
class Symbol:
    """A tensor of a graph. Slices are along its last axis."""

    graph: "Graph"
    index: int
    shape: tuple[int, ...]

    def __add__(self, other: "Operand") -> "Symbol":
        return self._combined("ADD", other)

    def __sub__(self, other: "Operand") -> "Symbol":
        return self._combined("SUB", other)

    def __mul__(self, other: "Operand") -> "Symbol":
        return self._combined("MUL", other)

    def __truediv__(self, other: "Operand") -> "Symbol":
        return self._combined("DIV", other)

    def minimum(self, other: "Operand") -> "Symbol":
        return self._combined("MINIMUM", other)

    def maximum(self, other: "Operand") -> "Symbol":
        return self._combined("MAXIMUM", other)

    def __getitem__(self, columns: slice) -> "Symbol":
        start, stop, _ = columns.indices(self.shape[1])
        shape = self.shape[0], stop - start
        begin, size = (self.graph.constant(np.array(each, "<i4")) for each in ((0, start), shape))
        return self.graph.operator("SLICE", [self, begin, size], shape)

    def _combined(self, kind: str, other: "Operand") -> "Symbol":
        """Value by value. kind: the name of LiteRT's operator."""
        other = other if isinstance(other, Symbol) else self.graph.constant(np.array(other, "<f4", ndmin=1))
        return self.graph.operator(kind, [self, other], np.broadcast_shapes(self.shape, other.shape))

    def mean(self) -> "Symbol":
        """Of each row."""
        options, axis = schema.ReducerOptionsT(), self.graph.constant(np.array([1], "<i4"))
        options.keepDims = True
        return self.graph.operator("MEAN", [self, axis], (self.shape[0], 1), options)

    def sqrt(self) -> "Symbol":
        return self.graph.operator("SQRT", [self], self.shape)

    def relu(self) -> "Symbol":
        return self.graph.operator("RELU", [self], self.shape)

    def reshape(self, *shape: int) -> "Symbol":
        return self.graph.operator("RESHAPE", [self, self.graph.constant(np.array(shape, "<i4"))], shape)

    def layer(self, weights: LayerWeights, name: str = "", *, relu: bool = False) -> "Symbol":
        """A convolution if it has a stride. Under its name, `layers_in` finds it again."""
        weight, bias, scale, stride = weights
        stored = self.graph.constant(weight.astype("<f4" if scale is None else "i1"), name, scale)
        kind, options, shape = "FULLY_CONNECTED", schema.FullyConnectedOptionsT(), [self.shape[0], len(weight)]
        if stride:
            kind, options = "CONV_2D", schema.Conv2DOptionsT()
            options.padding, options.strideH, options.strideW = schema.Padding.VALID, stride, stride
            shape[1:1] = [(self.shape[1] - weight.shape[1]) // stride + 1] * 2
        options.fusedActivationFunction = schema.ActivationFunctionType.RELU if relu else 0
        return self.graph.operator(kind, [self, stored, self.graph.constant(bias.astype("<f4"))], tuple(shape), options)


Operand = Symbol | np.ndarray | float


def joined(*symbols: Symbol) -> Symbol:
    options = schema.ConcatenationOptionsT()
    options.axis = 1
    shape = symbols[0].shape[0], sum(symbol.shape[1] for symbol in symbols)
    return symbols[0].graph.operator("CONCATENATION", list(symbols), shape, options)


class Graph:
    def __init__(self) -> None:
        self._model, self._graph = schema.ModelT(), schema.SubGraphT()
        self._model.version, self._model.subgraphs = 3, [self._graph]
        self._model.buffers, self._model.operatorCodes = [schema.BufferT()], []
        self._graph.tensors, self._graph.operators, self._graph.inputs = [], [], []

    def input(self, *shape: int) -> Symbol:
        symbol = self._tensor(shape)
        self._graph.inputs.append(symbol.index)
        return symbol

    def finished(self, *outputs: Symbol) -> np.ndarray:
        """The bytes of a .tflite file."""
        self._graph.outputs = [symbol.index for symbol in outputs]
        return np.frombuffer(pack(self._model), np.uint8)

    def constant(self, values: np.ndarray, name: str = "", scale: np.ndarray | None = None) -> Symbol:
        symbol, tensor = self._tensor(values.shape), self._graph.tensors[-1]
        tensor.name, tensor.buffer = name, len(self._model.buffers)
        tensor.type = getattr(schema.TensorType, values.dtype.name.upper())
        self._model.buffers.append(schema.BufferT())
        self._model.buffers[-1].data = values.ravel().view(np.uint8)
        if scale is not None:
            tensor.quantization = schema.QuantizationParametersT()
            tensor.quantization.scale, tensor.quantization.zeroPoint = scale.astype("<f4"), np.zeros(len(scale), "<i8")
        return symbol

    def operator(self, kind: str, inputs: list[Symbol], shape: tuple[int, ...], options: Any = None) -> Symbol:
        code, operator, output = schema.OperatorCodeT(), schema.OperatorT(), self._tensor(shape)
        code.builtinCode = code.deprecatedBuiltinCode = getattr(schema.BuiltinOperator, kind)
        operator.opcodeIndex = len(self._model.operatorCodes)
        operator.inputs, operator.outputs = [symbol.index for symbol in inputs], [output.index]
        if kind in ("ADD", "SUB", "MUL", "DIV"):
            options = getattr(schema, f"{kind.title()}OptionsT")()
        if options:
            operator.builtinOptions = options
            operator.builtinOptionsType = getattr(schema.BuiltinOptions, type(options).__name__.removesuffix("T"))
        self._model.operatorCodes.append(code)
        self._graph.operators.append(operator)
        return output

    def _tensor(self, shape: tuple[int, ...]) -> Symbol:
        self._graph.tensors.append(schema.TensorT())
        self._graph.tensors[-1].shape = list(shape)
        return Symbol(self, len(self._graph.tensors) - 1, shape)


def layers_in(graph: np.ndarray) -> dict[str, LayerWeights]:
    """The layers that were given a name. A named constant of arithmetic counts as a layer's weight."""
    model = schema.ModelT.InitFromPackedBuf(graph.tobytes(), 0)
    tensors, layers = model.subgraphs[0].tensors, {}
    for operator in model.subgraphs[0].operators:
        if len(operator.inputs) > 1 and (stored := tensors[operator.inputs[1]]).name:
            scale = stored.quantization.scale if stored.quantization else None
            weight = model.buffers[stored.buffer].data.view("<f4" if scale is None else "i1").reshape(stored.shape)
            bias = model.buffers[tensors[operator.inputs[-1]].buffer].data.view("<f4")
            stride = getattr(operator.builtinOptions, "strideH", 0)
            layers[stored.name.decode()] = LayerWeights(weight, bias, scale, stride)
    return layers

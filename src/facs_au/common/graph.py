"""Write a LiteRT graph operator by operator, and read a network's layers back from one."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema


class LayerWeights(NamedTuple):
    """One layer. With a `scale` per output the weight is in 8 bits, and is read from memory sooner."""

    weight: np.ndarray  # (out, in), or (out, height, width, in) for an unpadded convolution
    bias: np.ndarray
    scale: np.ndarray | None = None
    stride: int = 0

    def quantised(self) -> "LayerWeights":
        if self.stride:  # in 8 bits, a convolution is slower on processors without an 8-bit dot product
            return self
        scale = abs(self.weight).max(1) / 127 + 1e-12
        return self._replace(weight=np.rint(self.weight.T / scale).T.astype(np.int8), scale=scale)

    def floats(self) -> np.ndarray:
        return self.weight if self.scale is None else (self.weight.T * self.scale).T


class Graph:
    """Tensors go by their numbers."""

    def __init__(self) -> None:
        self._model, self._graph = schema.ModelT(), schema.SubGraphT()
        self._model.version, self._model.subgraphs = 3, [self._graph]
        self._model.buffers, self._model.operatorCodes = [schema.BufferT()], []
        self._graph.tensors, self._graph.operators = [], []
        self._kinds: dict[int, int] = {}

    def tensor(self, shape: Sequence[int], kind: type = np.float32, scale: Any = None) -> int:
        """scale: what one step of an integer stands for, in all or per row."""
        tensor = schema.TensorT()
        tensor.shape, tensor.type = list(map(int, shape)), getattr(schema.TensorType, np.dtype(kind).name.upper())
        if scale is not None:
            steps = tensor.quantization = schema.QuantizationParametersT()
            steps.scale, steps.zeroPoint = np.array(scale, "<f4"), np.zeros(len(scale), "<i8")
        self._graph.tensors.append(tensor)
        return len(self._graph.tensors) - 1

    def constant(self, values: Any, kind: type = np.float32, name: str | None = None, scale: Any = None) -> int:
        values, buffer = np.asarray(values, kind), schema.BufferT()
        index, tensor = self.tensor(values.shape, kind, scale), self._graph.tensors[-1]
        buffer.data, tensor.name, tensor.buffer = values.ravel().view(np.uint8), name, len(self._model.buffers)
        self._model.buffers.append(buffer)
        return index

    def operator(self, kind: str | int, inputs: Sequence[int], output: int, options: Any = None) -> None:
        """kind: LiteRT's name or number for it."""
        number, operator = getattr(schema.BuiltinOperator, kind) if isinstance(kind, str) else kind, schema.OperatorT()
        if number not in self._kinds:
            code, self._kinds[number] = schema.OperatorCodeT(), len(self._kinds)
            code.builtinCode = code.deprecatedBuiltinCode = number
            self._model.operatorCodes.append(code)
        operator.opcodeIndex, operator.inputs, operator.outputs = self._kinds[number], list(inputs), [output]
        if options:
            operator.builtinOptions = options
            operator.builtinOptionsType = getattr(schema.BuiltinOptions, type(options).__name__.removesuffix("T"))
        self._graph.operators.append(operator)

    def packed(self, inputs: Sequence[int], outputs: Sequence[int]) -> bytes:
        """A .tflite file."""
        self._graph.inputs, self._graph.outputs = list(inputs), list(outputs)
        weights = sum(len(buffer.data) for buffer in self._model.buffers[1:])
        builder = flatbuffers.Builder(weights + (1 << 17))
        builder.Finish(self._model.Pack(builder), file_identifier=b"TFL3")
        return bytes(builder.Output())


def options_of(kind: str, **values: Any) -> Any:
    options = getattr(schema, f"{kind}OptionsT")()
    vars(options).update(values)
    return options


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

"""Cut a part out of a stored LiteRT graph, and rewrite it to give the same numbers sooner."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from ai_edge_litert import schema_py_generated as schema

from facs_au.common.runtime import pack

_KINDS = schema.BuiltinOperator


class Subgraph:
    """The operators that compute the named outputs from the named inputs."""

    def __init__(self, content: bytes, inputs: Sequence[str], outputs: Sequence[str]) -> None:
        self._source = schema.Model.GetRootAs(content)
        self._whole = self._source.Subgraphs(0)
        self._by_name = {self._whole.Tensors(t).Name().decode(): t for t in range(self._whole.TensorsLength())}
        self._makers = {op.Outputs(0): op for op in map(self._whole.Operators, range(self._whole.OperatorsLength()))}
        self._model, self._graph = schema.ModelT(), schema.SubGraphT()
        self._model.version, self._model.subgraphs = self._source.Version(), [self._graph]
        self._model.buffers, self._model.operatorCodes = [schema.BufferT()], []
        self._graph.tensors, self._graph.operators = [], []
        given = [self._by_name[name] for name in inputs]
        self._copies = {old: self._tensor(self._whole.Tensors(old).ShapeAsNumpy()) for old in given}
        self._graph.inputs = list(self._copies.values())
        self._graph.outputs = [self._copy(self._by_name[name]) for name in outputs]

    def packed(self) -> bytes:
        return pack(self._model)

    def take_bytes(self) -> None:
        """The input becomes uint8, which stands for 0 to 1."""
        (floats,) = self._graph.inputs
        self._graph.inputs = [self._tensor(self._graph.tensors[floats].shape, schema.TensorType.UINT8)]
        steps = self._graph.tensors[-1].quantization = schema.QuantizationParametersT()
        steps.scale, steps.zeroPoint = [1 / 255], [0]
        self._operator(_KINDS.DEQUANTIZE, self._graph.inputs, floats)
        self._graph.operators.insert(0, self._graph.operators.pop())

    def give_pooled(self, name: str, side: int) -> None:
        """One more output: this layer, averaged down to `side` cells a side."""
        layer, options = self._copy(self._by_name[name]), schema.Pool2DOptionsT()
        _, cells, _, channels = self._graph.tensors[layer].shape
        options.strideH = options.strideW = options.filterHeight = options.filterWidth = cells // side
        self._graph.outputs.append(self._tensor([1, side, side, channels]))
        self._operator(_KINDS.AVERAGE_POOL_2D, [layer], self._graph.outputs[-1], options)

    def _copy(self, old: int) -> int:
        """The number here of a tensor of the source, which brings all that it is computed from."""
        if old not in self._copies:
            self._copies[old] = self._compute(old)
        return self._copies[old]

    def _compute(self, old: int) -> int:
        if (values := self._stored(old)) is not None:
            return self._constant(values)
        maker, shape = self._makers[old], self._whole.Tensors(old).ShapeAsNumpy().tolist()
        kind, inputs = self._kind(maker), maker.InputsAsNumpy().tolist()
        options = schema.OperatorT.InitFromObj(maker).builtinOptions
        # The runtime's loops run along the last axis alone, which is as short as 16 channels. Slopes that are
        # repeated for a whole row, and zeros that are joined on in place of padding, take a third of the time.
        if kind == _KINDS.PRELU:
            inputs = [self._copy(inputs[0]), self._constant(np.tile(self._stored(inputs[1]), (1, shape[2], 1)))]
        elif kind == _KINDS.PAD:
            narrow = self._copy(inputs[0])
            zeros = np.zeros([*shape[:3], shape[3] - self._graph.tensors[narrow].shape[3]], "<f4")
            kind, options = _KINDS.CONCATENATION, schema.ConcatenationOptionsT()
            inputs, options.axis = [narrow, self._constant(zeros)], 3
        else:
            inputs = list(map(self._copy, inputs))
        return self._operator(kind, inputs, self._tensor(shape), options)

    def _stored(self, old: int) -> Any:
        """A constant's values, with half floats widened; None for a tensor that is computed."""
        if maker := self._makers.get(old):
            return self._stored(maker.Inputs(0)).astype("<f4") if self._kind(maker) == _KINDS.DEQUANTIZE else None
        tensor = self._whole.Tensors(old)
        kind = {schema.TensorType.FLOAT16: "<f2", schema.TensorType.FLOAT32: "<f4", schema.TensorType.INT32: "<i4"}
        values = self._source.Buffers(tensor.Buffer()).DataAsNumpy().view(kind[tensor.Type()])
        return values.reshape(tensor.ShapeAsNumpy())

    def _kind(self, operator: schema.Operator) -> int:
        return int(self._source.OperatorCodes(operator.OpcodeIndex()).DeprecatedBuiltinCode())

    def _tensor(self, shape: Sequence[int], kind: int = schema.TensorType.FLOAT32) -> int:
        tensor = schema.TensorT()
        tensor.shape, tensor.type = list(map(int, shape)), kind
        self._graph.tensors.append(tensor)
        return len(self._graph.tensors) - 1

    def _constant(self, values: np.ndarray) -> int:
        index, buffer = self._tensor(values.shape), schema.BufferT()
        buffer.data, self._graph.tensors[index].buffer = values.ravel().view(np.uint8), len(self._model.buffers)
        self._model.buffers.append(buffer)
        return index

    def _operator(self, kind: int, inputs: list[int], output: int, options: Any = None) -> int:
        codes, operator = self._model.operatorCodes, schema.OperatorT()
        if all(code.builtinCode != kind for code in codes):
            codes.append(schema.OperatorCodeT())
            codes[-1].builtinCode = codes[-1].deprecatedBuiltinCode = kind
        operator.opcodeIndex = [code.builtinCode for code in codes].index(kind)
        operator.inputs, operator.outputs, operator.builtinOptions = inputs, [output], options
        if options:
            operator.builtinOptionsType = getattr(schema.BuiltinOptions, type(options).__name__.removesuffix("T"))
        self._graph.operators.append(operator)
        return output

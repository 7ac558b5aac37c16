"""Use a part of a stored LiteRT graph in a traced function, rewritten to give the same numbers sooner."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from ai_edge_litert import schema_py_generated as schema

from facs_au.common.graph import options_of
from facs_au.common.tracing import Symbol

_KINDS = schema.BuiltinOperator


class StoredGraph:
    def __init__(self, content: bytes) -> None:
        self._source = schema.Model.GetRootAs(content)
        self._whole = self._source.Subgraphs(0)
        self._by_name = {self._whole.Tensors(t).Name().decode(): t for t in range(self._whole.TensorsLength())}
        self._makers = {op.Outputs(0): op for op in map(self._whole.Operators, range(self._whole.OperatorsLength()))}

    def __call__(self, inputs: Mapping[str, Any], outputs: Sequence[str]) -> list[Any]:
        """The named tensors, computed from symbols for the named inputs."""
        known = {self._by_name[name]: symbol for name, symbol in inputs.items()}
        return [self._computed(self._by_name[name], known) for name in outputs]

    def _computed(self, tensor: int, known: dict[int, Symbol]) -> Symbol:
        if tensor in known:
            return known[tensor]
        if (values := self._stored(tensor)) is not None:
            return next(iter(known.values())).constant(values, values.dtype.type)
        maker, shape = self._makers[tensor], tuple(self._whole.Tensors(tensor).ShapeAsNumpy().tolist())
        kind, (first, *others) = self._kind(maker), maker.InputsAsNumpy().tolist()
        source = self._computed(first, known)
        # The runtime's loops run along the last axis alone, which is as short as 16 channels. Slopes that are
        # repeated for a whole row, and zeros that are joined on in place of padding, take a third of the time.
        if kind == _KINDS.PRELU:
            result = source.operator(kind, [source, np.tile(self._stored(others[0]), (1, shape[2], 1))], shape)
        elif kind == _KINDS.PAD:
            zeros = np.zeros([*shape[:3], shape[3] - source.shape[3]])
            result = source.operator("CONCATENATION", [source, zeros], shape, options_of("Concatenation", axis=3))
        else:
            inputs = [source, *(self._computed(each, known) for each in others)]
            result = source.operator(kind, inputs, shape, schema.OperatorT.InitFromObj(maker).builtinOptions)
        return known.setdefault(tensor, result)

    def _stored(self, tensor: int) -> Any:
        """A constant's values, with half floats widened; None for a tensor that is computed."""
        if maker := self._makers.get(tensor):
            return self._stored(maker.Inputs(0)).astype("<f4") if self._kind(maker) == _KINDS.DEQUANTIZE else None
        stored = self._whole.Tensors(tensor)
        kind = {schema.TensorType.FLOAT16: "<f2", schema.TensorType.FLOAT32: "<f4", schema.TensorType.INT32: "<i4"}
        values = self._source.Buffers(stored.Buffer()).DataAsNumpy().view(kind[stored.Type()])
        return values.reshape(stored.ShapeAsNumpy())

    def _kind(self, operator: schema.Operator) -> int:
        return int(self._source.OperatorCodes(operator.OpcodeIndex()).DeprecatedBuiltinCode())


def pooled(layer: Symbol, side: int) -> Symbol:
    """A (1, n, n, channels) layer, averaged down to `side` cells a side."""
    step = layer.shape[1] // side
    options = options_of("Pool2D", strideH=step, strideW=step, filterHeight=step, filterWidth=step)
    return layer.operator("AVERAGE_POOL_2D", [layer], (1, side, side, layer.shape[3]), options)

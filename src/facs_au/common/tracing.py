"""Turn a function on NumPy arrays into a LiteRT graph, by calling it once with symbols.

On arrays as small as one face's, a NumPy call costs some microseconds whatever it does, and a graph's operator a
tenth of that. So the arithmetic is written once, for NumPy, which is how training and the tests run it, and each frame
runs its graph. A graph takes milliseconds to build, where Numba would take seconds.

A traced function computes in float32, on fixed shapes, and without NaN. It cannot branch on a value or assign to a part
of an array. What `Symbol` lacks raises a `TypeError` while tracing.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from ai_edge_litert import schema_py_generated as schema
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple
from numpy.lib.mixins import NDArrayOperatorsMixin

from facs_au.common.graph import Graph, LayerWeights, options_of
from facs_au.common.runtime import Network

Shape = tuple[int, ...]
_UNARY = {np.abs: "ABS", np.exp: "EXP", np.floor: "FLOOR", np.log: "LOG", np.sqrt: "SQRT", np.tanh: "TANH"}
_UNARY |= {np.negative: "NEG", np.square: "SQUARE"}
_ARITHMETIC = {np.add: "Add", np.subtract: "Sub", np.multiply: "Mul", np.divide: "Div"}
_EXTREMES = {np.maximum: "MAXIMUM", np.minimum: "MINIMUM"}


class Bytes(tuple[int, ...]):
    """The shape of an input of uint8, which stands for 0 to 1."""


def traced(function: Callable[..., Any], *shapes: Shape) -> np.ndarray:
    """The bytes of a .tflite file. The function takes arrays of these shapes, and gives one or several."""
    graph, inputs, symbols = Graph(), [], []
    for shape in shapes:
        is_bytes = isinstance(shape, Bytes)
        inputs.append(graph.tensor(shape, np.uint8, [1 / 255]) if is_bytes else graph.tensor(shape))
        symbol = Symbol(graph, inputs[-1], tuple(shape))
        symbols.append(symbol.operator("DEQUANTIZE", [symbol], symbol.shape) if is_bytes else symbol)
    results = function(*symbols)
    outputs = [each.index for each in ([results] if isinstance(results, Symbol) else results)]
    return np.frombuffer(graph.packed(inputs, outputs), np.uint8)


def compiled(function: Callable[..., Any], *shapes: Shape) -> Network:
    """The function, ready to run. It always gives a list."""
    return Network(traced(function, *shapes).tobytes())


class Symbol(NDArrayOperatorsMixin):
    """A tensor of a graph that is being written."""

    def __init__(self, graph: Graph, index: int, shape: Shape) -> None:
        self.graph, self.index, self.shape, self.ndim, self.size = graph, index, shape, len(shape), math.prod(shape)

    def __len__(self) -> int:
        return self.shape[0]

    def __bool__(self) -> bool:
        raise TypeError("a traced function cannot branch on a value")

    def operator(
        self, kind: str | int, inputs: Sequence[Any], shape: Shape, options: Any = None, of: type = np.float32
    ) -> "Symbol":
        """Inputs that are no symbols become constants of float32."""
        graph, output = self.graph, self.graph.tensor(shape, of)
        numbers = [each.index if isinstance(each, Symbol) else graph.constant(each) for each in inputs]
        graph.operator(kind, numbers, output, options)
        return Symbol(graph, output, tuple(shape))

    def constant(self, values: Any, kind: type = np.float32, name: str | None = None, scale: Any = None) -> "Symbol":
        """In the same graph. Under its name, `layers_in` finds it again."""
        return Symbol(self.graph, self.graph.constant(values, kind, name, scale), np.shape(values))

    def layer(self, weights: LayerWeights, name: str | None = None, *, relu: bool = False) -> "Symbol":
        """A convolution if it has a stride; else a dense layer on all axes but the first."""
        weight, bias, scale, stride = weights
        stored = self.constant(weight, np.float32 if scale is None else np.int8, name, scale)
        kind, options, shape = "FULLY_CONNECTED", options_of("FullyConnected"), [len(self), len(weight)]
        if stride:
            kind, options = "CONV_2D", options_of("Conv2D", strideH=stride, strideW=stride)
            options.padding = schema.Padding.VALID
            shape[1:1] = [(self.shape[axis] - weight.shape[axis]) // stride + 1 for axis in (1, 2)]
        options.fusedActivationFunction = schema.ActivationFunctionType.RELU if relu else 0
        return self.operator(kind, [self, stored, bias], tuple(shape), options)

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, out: Any = None) -> Any:
        if method != "__call__" or (out and not isinstance(out[0], Symbol)):
            return NotImplemented
        if ufunc is np.matmul:
            return self._product(*inputs)
        if ufunc is np.vecdot:
            return (inputs[0] * inputs[1]).sum(-1)
        shape = np.broadcast_shapes(*map(np.shape, inputs))
        if ufunc in _ARITHMETIC:
            return self.operator(_ARITHMETIC[ufunc].upper(), inputs, shape, options_of(_ARITHMETIC[ufunc]))
        kind = _UNARY.get(ufunc) or _EXTREMES.get(ufunc)
        return self.operator(kind, inputs, shape) if kind else NotImplemented

    def __array_function__(self, function: Any, _: object, arguments: Sequence[Any], named: dict[str, Any]) -> Any:
        if function is np.shape:
            return self.shape
        if function not in (np.concatenate, np.stack):
            return NotImplemented
        arrays, axis = arguments[0], named.get("axis", arguments[1] if arguments[1:] else 0)
        if function is np.stack:
            arrays = [each.reshape(np.expand_dims(np.empty(each.shape), axis).shape) for each in arrays]
        if axis is None:
            arrays, axis = [each.reshape(-1) for each in arrays], 0
        arrays = [each for each in arrays if each.size]
        shape = np.concatenate([np.empty(each.shape, bool) for each in arrays], axis).shape
        options = options_of("Concatenation", axis=normalize_axis_index(axis, len(shape)))
        return self.operator("CONCATENATION", arrays, shape, options) if arrays[1:] else arrays[0]

    def _product(self, left: Any, right: Any) -> "Symbol":
        shape = np.shape(np.zeros(left.shape, bool) @ np.zeros(right.shape, bool))
        if isinstance(left, np.ndarray) and left.ndim <= 2 and right.ndim == 1:
            left, right = right, left.T
        if isinstance(right, np.ndarray) and right.ndim <= 2:
            weight = right.reshape(len(right), -1).T
            return left.reshape(-1, len(right)).layer(LayerWeights(weight, np.zeros(len(weight)))).reshape(shape)
        left, right = left[None] if left.ndim == 1 else left, right[:, None] if right.ndim == 1 else right
        batch = np.broadcast_shapes(left.shape[:-2], right.shape[:-2])
        left, right = (each.reshape((1,) * (len(batch) + 2 - each.ndim) + each.shape) for each in (left, right))
        whole = (*batch, left.shape[-2], right.shape[-1])
        return self.operator("BATCH_MATMUL", [left, right], whole, options_of("BatchMatMul")).reshape(shape)

    def reshape(self, *sizes: Any) -> "Symbol":
        shape = np.empty(self.shape, bool).reshape(*sizes).shape
        return self if shape == self.shape else self.operator("RESHAPE", [self, self.constant(shape, np.int32)], shape)

    def __getitem__(self, key: Any) -> Any:
        return self._rearranged(lambda places: places[key])

    def swapaxes(self, first: int, second: int) -> Any:
        return self._rearranged(lambda places: places.swapaxes(first, second))

    @property
    def T(self) -> Any:
        return self._rearranged(np.transpose)

    def take(self, indices: Any, axis: int | None = None) -> Any:
        """Indices that are symbols must come from `astype`, and pick along the first axis."""
        if not isinstance(indices, Symbol):
            return self._rearranged(lambda places: places.take(indices, axis))
        return self.operator("GATHER", [self, indices], indices.shape + self.shape[1:], options_of("Gather"))

    def astype(self, kind: type) -> "Symbol":
        return self.operator("CAST", [self], self.shape, of=np.int32) if np.issubdtype(kind, np.integer) else self

    def _rearranged(self, arrange: Callable[[np.ndarray], Any]) -> Any:
        """NumPy itself says where each value comes from, and the cheapest operator that fetches them so is chosen."""
        places = np.asarray(arrange(np.arange(self.size).reshape(self.shape)))
        if not places.size:
            return np.empty(places.shape, np.float32)
        first, last = (np.array(np.unravel_index(places.flat[at], self.shape or (1,))) for at in (0, -1))
        block = np.arange(self.size).reshape(self.shape or (1,))[tuple(map(slice, first, last + 1))]
        if not np.array_equal(block.ravel(), places.ravel()):
            return self.reshape(-1).take(self.constant(places.ravel(), np.int32), 0).reshape(places.shape)
        if block.size == self.size:
            return self.reshape(places.shape)
        bounds = (self.constant(each, np.int32) for each in (first, block.shape))
        return self.operator("SLICE", [self, *bounds], block.shape).reshape(places.shape)

    def sum(self, axis: Any = None, *, keepdims: bool = False) -> "Symbol":
        return self._reduced("SUM", axis, keepdims)

    def mean(self, axis: Any = None, *, keepdims: bool = False) -> "Symbol":
        return self._reduced("MEAN", axis, keepdims)

    def max(self, axis: Any = None, *, keepdims: bool = False) -> "Symbol":
        return self._reduced("REDUCE_MAX", axis, keepdims)

    def min(self, axis: Any = None, *, keepdims: bool = False) -> "Symbol":
        return self._reduced("REDUCE_MIN", axis, keepdims)

    def _reduced(self, kind: str, axis: Any, keepdims: bool) -> "Symbol":
        axes = normalize_axis_tuple(range(self.ndim) if axis is None else axis, self.ndim)
        shape, options = np.zeros(self.shape, bool).any(axes, keepdims=keepdims).shape, options_of("Reducer")
        options.keepDims = keepdims
        return self.operator(kind, [self, self.constant(axes, np.int32)], shape, options)

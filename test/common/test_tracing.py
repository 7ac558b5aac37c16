import numpy as np
import pytest

from facs_au.common.graph import LayerWeights, layers_in
from facs_au.common.tracing import Bytes, compiled, traced

RNG = np.random.default_rng(0)
MATRIX, STACK = RNG.normal(size=(5, 3)), RNG.normal(size=(4, 5, 2))
FUNCTIONS = {
    "arithmetic": lambda a, b: (2 - a) * b / (1 + abs(b)) + -a,
    "in place": lambda a, b: a.__iadd__(b),
    "functions": lambda a, b: np.log(1 + np.exp(a)) + np.sqrt(np.square(b)) * np.tanh(a) + np.floor(3 * b),
    "extremes": lambda a, b: np.minimum(np.maximum(a, 0), b),
    "products with constants": lambda a, b: (a @ MATRIX, MATRIX.T @ b, a @ MATRIX[:, 0], a[:, None] @ STACK),
    "products of symbols": lambda a, b: (a @ b, a.T @ a, b @ b, MATRIX[:4].T @ a, np.vecdot(a, a)),
    "slices": lambda a, b: (a[1:3], a[:, 2], a[..., None, 1:], b[-1], a[::-1, ::2], a[[3, 0]], a.swapaxes(0, 1)),
    "take": lambda a, b: (a.take([[4, 0]], -1), a.take([7, 7]), a.take(np.minimum(abs(3 * b), 3).astype(int), 0)),
    "joining": lambda a, b: (np.concatenate([a, b[None], np.ones((1, 5))]), np.stack([b, 2 * b], axis=-1)),
    "joining flat": lambda a, b: np.concatenate([a, b[5:], b[0]], axis=None),
    "reductions": lambda a, b: (a.sum(0), a.mean(), a.max(-1, keepdims=True), a.min((0, 1)), b - b.sum()),
}


@pytest.mark.parametrize("function", FUNCTIONS.values(), ids=FUNCTIONS)
def test_a_graph_gives_what_numpy_gives(function):
    a, b = np.random.default_rng(1).normal(size=(4, 5)), np.random.default_rng(2).normal(size=5)
    given, wanted = compiled(function, a.shape, b.shape)(a, b), function(a, b)
    for ours, theirs in zip(given, wanted if isinstance(wanted, tuple) else [wanted], strict=True):
        assert ours.shape == np.shape(theirs)
        np.testing.assert_allclose(ours, theirs, atol=1e-5)


@pytest.mark.parametrize("function", [np.sin, np.sort, lambda a: a if a[0] else -a, lambda a: a > 0])
def test_what_a_graph_cannot_do_is_refused_while_tracing(function):
    with pytest.raises(TypeError):
        traced(function, (3,))


def test_bytes_stand_for_zero_to_one():
    (values,) = compiled(lambda image: 2 * image, Bytes((3,)))(np.uint8([0, 51, 255]))
    np.testing.assert_allclose(values, [0, 0.4, 2], atol=1e-6)


def test_a_named_layer_is_found_again_and_8_bits_change_it_little():
    weights, row = LayerWeights(MATRIX.T, np.arange(3.0)).quantised(), RNG.normal(size=(1, 5))
    stored = layers_in(traced(lambda values: values.layer(weights, "dense"), (1, 5)))["dense"]
    np.testing.assert_allclose(stored.floats(), MATRIX.T, atol=0.02)
    (given,) = compiled(lambda values: values.layer(weights, relu=True), (1, 5))(row)
    np.testing.assert_allclose(given, np.maximum(row @ MATRIX + stored.bias, 0), atol=0.05)

"""A few small layers, as the tracker's file stores them."""

import itertools
from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from facs_au.common.graph import LayerWeights
from facs_au.common.tracing import compiled


def answers(arrays: Mapping[str, np.ndarray], name: str, rows: np.ndarray) -> np.ndarray:
    """A tower's outputs for many rows, once."""
    return compiled(partial(tower, arrays, name), rows.shape)(rows)[0]


def tower(arrays: Mapping[str, np.ndarray], name: str, values: Any) -> Any:
    """A traced function's rows or pictures through the layers `<name>.<index>`, with a ReLU between them."""
    names = (f"{name}.{index}" for index in itertools.count())
    layers = list(itertools.takewhile(lambda layer: f"{layer}.bias" in arrays, names))
    for layer in layers:
        stride = int(arrays.get(f"{layer}.stride", 0))
        weights = LayerWeights(arrays[f"{layer}.weight"], arrays[f"{layer}.bias"], None, stride)
        values = values.layer(weights, relu=layer != layers[-1])
    return values

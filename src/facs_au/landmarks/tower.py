"""A few small layers on NumPy, which at this size is as quick as a call into the runtime."""

import itertools
from collections.abc import Mapping

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view


class Tower:
    """Layers `<name>.<index>.weight` and `.bias`, with a ReLU between them. Inputs are rows.

    A dense weight is (out, in). An unpadded convolution's is (out, height, width, in), and has a `.stride`; rows are
    then flattened pictures of the given `shape`: (height, width, channels).
    """

    def __init__(self, arrays: Mapping[str, np.ndarray], name: str, shape: tuple[int, ...] = ()) -> None:
        self._layers = []
        names = (f"{name}.{index}" for index in itertools.count())
        for layer in itertools.takewhile(lambda layer: f"{layer}.bias" in arrays, names):
            weight, windows = arrays[f"{layer}.weight"].astype(np.float32), None
            if weight.ndim == 4:
                stride, pixels = int(arrays[f"{layer}.stride"]), np.arange(shape[0] * shape[1]).reshape(shape[:2])
                windows = sliding_window_view(pixels, weight.shape[1:3])[::stride, ::stride]
                shape, windows = windows.shape[:2], windows.ravel()
            matrix = weight.reshape(len(weight), -1).T
            self._layers.append((windows, weight.shape[-1], matrix, arrays[f"{layer}.bias"]))

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        values, count = rows, len(rows)
        for index, (windows, channels, matrix, bias) in enumerate(self._layers):
            if index:
                np.maximum(values, 0, out=values)
            if windows is not None:
                values = values.reshape(count, -1, channels).take(windows, 1)
            values = values.reshape(-1, len(matrix)) @ matrix
            values += bias
        return values

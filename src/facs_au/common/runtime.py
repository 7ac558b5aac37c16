"""The inference runtime: LiteRT on the calling thread."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from ai_edge_litert.interpreter import Interpreter


class Network:
    """A graph that is ready to run. It computes in float32."""

    def __init__(self, graph: bytes) -> None:
        self._interpreter = Interpreter(model_content=graph, num_threads=1)
        with _without_banner():
            self._interpreter.allocate_tensors()
        self._inputs = [(tensor["index"], tensor["dtype"]) for tensor in self._interpreter.get_input_details()]
        outputs = self._interpreter.get_output_details()
        self._outputs = [tensor["index"] for tensor in outputs]
        self.output_shapes = [tuple(tensor["shape"].tolist()) for tensor in outputs]

    def __call__(self, *inputs: np.ndarray) -> list[np.ndarray]:
        for (index, kind), values in zip(self._inputs, inputs, strict=True):
            self._interpreter.set_tensor(index, np.asarray(values, kind))
        self._interpreter.invoke()
        return [self._interpreter.get_tensor(index) for index in self._outputs]


@contextmanager
def _without_banner() -> Iterator[None]:
    """LiteRT greets on the process's standard error, once, and has no switch for it."""
    sys.stderr.flush()
    saved = os.dup(2)
    try:
        with open(os.devnull, "wb") as sink:  # noqa: PTH123
            os.dup2(sink.fileno(), 2)
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)

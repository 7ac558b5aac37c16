"""Correct the evidence by holding a face beside the same face at rest.

From one frame, thin lips and tightened ones look alike, and the appearance network has to hedge. Subtracting its
evidence at rest does not undo that. The `comparison` tower sees both looks, and so can tell build from movement.
"""

from typing import Any

import numpy as np

from facs_au.aus import REGIONS
from facs_au.features.layers import Graph
from facs_au.landmarks.depth_profile import DEPTH_PROFILE_SIZE
from facs_au.model import Part

# A look is the appearance network's embedding, then the relief. Each value belongs to one region, as they rest apart.
EMBEDDING_SIZES = {"brows": 40, "eyes": 72, "mouth": 144}
EMBEDDING_SIZE = sum(EMBEDDING_SIZES.values())
LOOK_REGIONS = np.repeat(
    [REGIONS.index(name) for name in (*EMBEDDING_SIZES, "mouth")], [*EMBEDDING_SIZES.values(), DEPTH_PROFILE_SIZE]
)
CONTEXT_SIZE = EMBEDDING_SIZE + DEPTH_PROFILE_SIZE // 2


class Comparison:
    def __init__(self, part: Part) -> None:
        graph = Graph(part)
        cases = graph.tensor([2, 2 * CONTEXT_SIZE])
        self._network = graph.network([cases], [graph.tower("comparison", cases, linear_end=True)])

    def __call__(self, look: np.ndarray, at_rest: np.ndarray) -> np.ndarray:
        """Per channel, what to add. It is the tower's answer less that for no change, and so zero for equal looks."""
        cases = np.empty((2, 2 * CONTEXT_SIZE), np.float32)
        cases[:] = np.concatenate(context_and_change(look, at_rest))
        cases[1, CONTEXT_SIZE:] = 0
        ((changed, unchanged),) = self._network(cases)
        return changed - unchanged


def context_and_change(look: Any, at_rest: Any) -> list[Any]:
    """The context in two parts, then the change in two, from arrays or from training's tensors.

    A spot counts as far as both looks measured it."""
    (now, heights, weights), (rest, rest_heights, rest_weights) = (
        (each[..., :EMBEDDING_SIZE], each[..., EMBEDDING_SIZE:CONTEXT_SIZE], each[..., CONTEXT_SIZE:])
        for each in (look, at_rest)
    )
    return [now, weights * rest_weights, now - rest, heights * rest_weights - rest_heights * weights]

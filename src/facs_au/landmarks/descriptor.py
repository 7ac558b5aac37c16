"""The layout of `Landmarks.descriptor`: the mesh network's inner layers, the mesh in the head's frame, the relief."""

import numpy as np

from facs_au.common.topology import MESH_POINTS
from facs_au.landmarks.relief import RELIEF_SIZE

INNER_SIZE = 2688
MESH = slice(INNER_SIZE, INNER_SIZE + 3 * MESH_POINTS)
SEEN = slice(MESH.stop)  # all that comes from the image


def relief_of(descriptor: np.ndarray) -> np.ndarray:
    """Profiles of format 2, and bags of their time, end before it. They count as made without depth."""
    return descriptor[SEEN.stop :] if len(descriptor) > SEEN.stop else np.zeros(RELIEF_SIZE, np.float32)

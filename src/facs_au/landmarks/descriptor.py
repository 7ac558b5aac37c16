"""The layout of `Landmarks.descriptor`: the mesh's embedding, the mesh in the head's frame, the depth profile."""

import numpy as np

from facs_au.common.topology import MESH_POINTS
from facs_au.landmarks.depth_profile import DEPTH_PROFILE_SIZE

INNER_SIZE = 2688
MESH = slice(INNER_SIZE, INNER_SIZE + 3 * MESH_POINTS)
SEEN = slice(MESH.stop)  # all that comes from the image


def depth_profile_of(descriptor: np.ndarray) -> np.ndarray:
    """Profiles of format 2, and bags of their time, end before it. They count as made without depth."""
    return descriptor[SEEN.stop :] if len(descriptor) > SEEN.stop else np.zeros(DEPTH_PROFILE_SIZE, np.float32)

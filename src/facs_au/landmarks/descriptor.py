"""The parts of `Landmarks.descriptor`, which is flat so that a message can carry it."""

from typing import NamedTuple

import numpy as np

from facs_au.common.topology import MESH_POINTS

INNER_SIZE = 2688  # the mesh network's inner layers
MESH = slice(INNER_SIZE, INNER_SIZE + 3 * MESH_POINTS)  # the mesh in the head's frame
SEEN = slice(MESH.stop)  # all that comes from the image
DEPTH_PROFILE = slice(MESH.stop, None)


class DescriptorParts(NamedTuple):
    embedding: np.ndarray
    mesh: np.ndarray  # (478, 3)
    depth_profile: np.ndarray


def descriptor_parts(descriptor: np.ndarray) -> DescriptorParts:
    return DescriptorParts(descriptor[:INNER_SIZE], descriptor[MESH].reshape(-1, 3), descriptor[DEPTH_PROFILE])

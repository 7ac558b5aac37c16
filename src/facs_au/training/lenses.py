"""What a wrong focal length does to the mesh.

A photo or a video comes without intrinsics. If the face fills it, the tracker takes the face to be very near and
allows for a perspective that is not there. That lowers the brows by as much as a clear AU1 raises them.
"""

import numpy as np

from facs_au.common.rigid import rotation
from facs_au.frame import Camera, Frame
from facs_au.landmarks.geometry import HeadSolver

NEARNESS_ERRORS = (-1.0, 3.5)  # 1 / the assumed range in metres, less 1 / the true one


def lens_errors(count: int = 256) -> np.ndarray:
    """(count, 3 * MESH_POINTS) changes of the mesh per unit of that error, for heads that are turned and off centre."""
    solver, rng, changes = HeadSolver(), np.random.default_rng(0), []
    # At a pixel per metre, the focal length is the range.
    near, far = (Frame(np.zeros((1, 1), np.uint8), 0, None, Camera(focal, focal, 0, 0)) for focal in (1 / 4, 1))
    for _ in range(count):
        mesh = solver.average_m @ rotation(rng.normal(0, (0.2, 0.3, 0))).T + rng.normal(0, (0.03, 0.03, 0))
        changes.append((solver(mesh, near).shape() - solver(mesh, far).shape()) / (4 - 1))
    return np.array(changes, np.float32).reshape(count, -1)

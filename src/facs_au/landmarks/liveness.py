"""What only the whole frame can tell about a face: that its picture is an earlier one again, or that it is flat."""

from collections import deque
from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from facs_au.common.head import turn_of
from facs_au.common.topology import SKIN
from facs_au.frame import Camera, Frame
from facs_au.landmarks.depth import depth_at
from facs_au.results import Landmarks

REPEAT_WITHIN = 3  # frames; a stuck camera may go round its few buffers
REPEAT_SHARE = 0.9  # of the pixels under the mesh. A video codec goes on refining a few in a still picture
MIN_POINTS = 60
MAX_OFFSET_M = 0.08  # from the face's median range. Past it, a pixel shows the wall or a hand
FLAT_BELOW = 0.3  # of the mesh's depth; real Kinect faces have 0.7 to 1.2
MOST_TURN = 35  # degrees. Past it the far half of the mesh lies on the near half, and a head can seem flat
STANDARD_ERRORS = 2.0  # a far face drowns in the depth's noise, and is then not called flat


class Liveness:
    """Sets `repeated` and `flat` on one camera's faces."""

    def __init__(self) -> None:
        self._earlier: deque[list[tuple[np.ndarray, np.ndarray]]] = deque(maxlen=REPEAT_WITHIN)
        self._shape: tuple[int, ...] = ()
        self._flat: dict[int, bool] = {}

    def mark(
        self, frame: Frame, faces: list[Landmarks], meshes: Sequence[np.ndarray], *, anew: bool
    ) -> list[Landmarks]:
        """meshes: (478, 3) pixels for each face. anew: measure the flatness again, which seldom changes."""
        repeated, known = self._repeats(frame.image, meshes), self._flat
        self._flat = {face.id: known.get(face.id, False) for face in faces}
        for face, mesh in zip(faces, meshes, strict=True):
            if (anew or face.id not in known) and turn_of(face) < MOST_TURN:
                self._flat[face.id] = is_flat(frame, mesh)
        return [
            replace(face, repeated=repeated, flat=self._flat[face.id]) if repeated or self._flat[face.id] else face
            for face in faces
        ]

    def _repeats(self, image: np.ndarray, meshes: Sequence[np.ndarray]) -> bool:
        """A live sensor's noise changes most pixels in every frame, however still the faces are."""
        if image.shape != self._shape:
            self._earlier.clear()
            self._shape = image.shape
        repeated = any(
            faces and all(np.count_nonzero(_at(image, at) == seen) >= REPEAT_SHARE * seen.size for at, seen in faces)
            for faces in self._earlier
        )
        places = [mesh[None, ::2, :2].astype(np.float32) for mesh in meshes]
        self._earlier.append([(spots, _at(image, spots)) for spots in places])
        return repeated


def _at(image: np.ndarray, spots: np.ndarray) -> np.ndarray:
    return cv2.remap(image, spots, None, cv2.INTER_NEAREST, borderMode=cv2.BORDER_REPLICATE)


def is_flat(frame: Frame, mesh: np.ndarray) -> bool:
    """Whether depth shows a plane where the mesh (478, 3), in pixels, has a nose and cheeks: a poster or a screen."""
    if frame.depth is None:
        return False
    skin = mesh[SKIN]
    measured = depth_at(frame.depth, (skin[:, :2] + 0.5) * (frame.depth.shape[1] / frame.image.shape[1]) - 0.5)
    if np.count_nonzero(valid := measured > 0) < MIN_POINTS:
        return False
    range_m = np.median(measured[valid])
    if np.count_nonzero(valid := valid & (abs(measured - range_m) < MAX_OFFSET_M)) < MIN_POINTS:
        return False
    # A plane's inverse depth is linear in x and y, so the weight of z is the share of the mesh's depth that is real.
    focal = (frame.camera or Camera.nominal(frame.image.shape[1], frame.image.shape[0])).fx
    terms, heights = skin[valid], -focal * range_m / measured[valid]
    terms, heights = terms - terms.mean(0), heights - heights.mean()
    inverse = np.linalg.inv(terms.T @ terms + 1e-6 * np.eye(3))
    weights = inverse @ (heights @ terms)
    error = np.sqrt(inverse[2, 2] * np.square(heights - terms @ weights).mean())
    return bool(weights[2] + STANDARD_ERRORS * error < FLAT_BELOW)

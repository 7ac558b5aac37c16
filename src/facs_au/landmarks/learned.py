"""The tracker's own small networks, which mostly read what MediaPipe's mesh network has computed anyway.

The verifier says whether a fit is an upright human face, the gaze network where it looks, and the signature whether
two faces are one person. `python -m facs_au.training.tracking` trains them.
"""

import math
from collections.abc import Mapping
from pathlib import Path

import cv2
import numpy as np

from facs_au.common.files import read_archive
from facs_au.common.topology import LEFT_EYE, MESH_POINTS, RIGHT_EYE, RIGHT_IRIS
from facs_au.landmarks.attention import EYES_EMBEDDING, RoughMesh
from facs_au.landmarks.descriptor import MESH, SEEN
from facs_au.landmarks.tower import Tower

FILE = Path(__file__).parents[1] / "models" / "tracking" / "networks.npz"
KIND, FORMAT_VERSION = "tracking network", 1
THUMBNAIL_SIZE = 30
EYE_PATCH = (20, 32)  # rows and columns of the crop

_EYE_CORNERS = np.array([[36, 39], [42, 45]])  # of the 68 points
_EYE_POINTS = np.r_[RIGHT_EYE[:16], LEFT_EYE[:16], RIGHT_IRIS:MESH_POINTS]
_FOR_GAZE = np.r_[EYES_EMBEDDING, MESH.start + np.add.outer(3 * _EYE_POINTS, range(3)).ravel()]


class TrackingNetworks:
    def __init__(self, arrays: Mapping[str, np.ndarray] | None = None) -> None:
        """arrays: by default those of the bundled file."""
        arrays = arrays or read_archive(FILE, KIND, FORMAT_VERSION)[1]
        self._verifier, self._signature = Tower(arrays, "verifier"), Tower(arrays, "signature")
        self._eye, self._context = Tower(arrays, "eye", EYE_PATCH), Tower(arrays, "context")
        self._gaze = Tower(arrays, "gaze")

    def face_logit(self, mesh: RoughMesh) -> float:
        """That this is an upright human face, and not an animal's, a pattern, or a face fitted upside down."""
        return self._verifier(verifier_input(mesh)[None]).item()

    def gaze(self, patches: np.ndarray, context: np.ndarray) -> np.ndarray:
        """A unit vector in the head's frame, from `eye_patches` and `gaze_context`."""
        hidden = np.concatenate([self._eye(patches), self._context(context[None])], axis=None)
        gaze = self._gaze(np.maximum(hidden, 0)[None])[0]
        return gaze / math.hypot(*gaze.tolist())

    def distance(self, first: np.ndarray, second: np.ndarray) -> float:
        """Between two `signature_input`s, or means of several. One person's frames lie about 1 from their mean."""
        one, other = self._signature(np.stack([first, second]))
        return cv2.norm(one, other) / math.sqrt(len(one))


def verifier_input(mesh: RoughMesh) -> np.ndarray:
    return np.concatenate([mesh.texture, mesh.embedding])


def eye_patches(crop: np.ndarray, crop_from_image: np.ndarray, pixels: np.ndarray) -> np.ndarray:
    """(2, *EYE_PATCH) at one contrast, with the left eye mirrored to look like a right one. pixels: (68, 2)."""
    patches = np.empty((2, *EYE_PATCH), np.float32)
    corners = cv2.transform(pixels.take(_EYE_CORNERS, 0), crop_from_image).tolist()
    for side, ((x0, y0), (x1, y1)) in enumerate(corners):
        patch = cv2.getRectSubPix(crop, EYE_PATCH[::-1], ((x0 + x1) / 2, (y0 + y1) / 2), patchType=cv2.CV_32F)
        mean, deviation = cv2.meanStdDev(patch)
        patches[side] = ((patch - mean.item()) / (deviation.item() + 2))[:, :: 1 - 2 * side]
    return patches


def gaze_context(descriptor: np.ndarray, from_camera: np.ndarray) -> np.ndarray:
    """The eyes' embedding and points, and the line of sight. from_camera: in the head's frame, of any length."""
    direction = from_camera / math.hypot(*from_camera.tolist())
    return np.concatenate([descriptor.take(_FOR_GAZE), direction], dtype=np.float32)


def signature_input(descriptor: np.ndarray, small: np.ndarray) -> np.ndarray:
    """small: the crop's `thumbnail`."""
    return np.concatenate([descriptor[SEEN], small], dtype=np.float32)


def thumbnail(crop: np.ndarray) -> np.ndarray:
    """A unit vector of the crop's finer shading, which stays from frame to frame and differs between people."""
    small = cv2.resize(crop, (THUMBNAIL_SIZE, THUMBNAIL_SIZE), interpolation=cv2.INTER_AREA).astype(np.float32)
    detail = (small - cv2.blur(small, (5, 5))).ravel()
    return detail / (cv2.norm(detail) + 1e-6)

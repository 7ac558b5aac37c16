"""The tracker's own small networks, which mostly read what MediaPipe's mesh network has computed anyway.

The verifier says whether a fit is an upright human face, the gaze network where it looks, and the signature whether
two faces are one person. `python -m facs_au.training.tracking` trains them.
"""

import math
from collections.abc import Mapping
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from facs_au.common.crops import evened
from facs_au.common.files import read_archive
from facs_au.common.topology import LEFT_EYE, MESH_POINTS, RIGHT_EYE, RIGHT_IRIS
from facs_au.common.tracing import compiled
from facs_au.landmarks.attention import EYES_EMBEDDING, TEXTURE_SIZE, TRUNK_EMBEDDING, RoughMesh
from facs_au.landmarks.descriptor import MESH, SEEN
from facs_au.landmarks.tower import tower

FILE = Path(__file__).parents[1] / "models" / "tracking" / "networks.npz"
KIND, FORMAT_VERSION = "tracking network", 1
THUMBNAIL_SIZE = 30
EYE_PATCH = (20, 32)  # rows and columns of the crop
EYE_CONTRAST = 2.0  # the least, in grey levels

_EYE_CORNERS = np.array([[36, 39], [42, 45]])  # of the 68 points
_EYE_POINTS = np.r_[RIGHT_EYE[:16], LEFT_EYE[:16], RIGHT_IRIS:MESH_POINTS]
_FOR_GAZE = MESH.start + np.add.outer(3 * _EYE_POINTS, range(3)).ravel()


class TrackingNetworks:
    def __init__(self, arrays: Mapping[str, np.ndarray] | None = None) -> None:
        """arrays: by default those of the bundled file."""
        arrays = arrays or read_archive(FILE, KIND, FORMAT_VERSION)[1]
        self._verifier = compiled(partial(tower, arrays, "verifier"), (1, TEXTURE_SIZE + TRUNK_EMBEDDING))
        self._signature = compiled(partial(tower, arrays, "signature"), (2, SEEN.stop + THUMBNAIL_SIZE**2))
        self._gaze = compiled(partial(_gaze, arrays), (2, *EYE_PATCH), (SEEN.stop,), (3,))

    def face_logit(self, mesh: RoughMesh) -> float:
        """That this is an upright human face, and not an animal's, a pattern, or a face fitted upside down."""
        return float(self._verifier(mesh.layers[None])[0].item())

    def gaze(self, patches: np.ndarray, descriptor: np.ndarray, from_camera: np.ndarray) -> np.ndarray:
        """A unit vector in the head's frame. patches: `eye_patches`. from_camera: as in `gaze_context`."""
        return self._gaze(patches, descriptor[SEEN], from_camera)[0]

    def distance(self, first: np.ndarray, second: np.ndarray) -> float:
        """Between two `signature_input`s, or means of several. One person's frames lie about 1 from their mean."""
        ((one, other),) = self._signature(np.stack([first, second]))
        return cv2.norm(one, other) / math.sqrt(len(one))


def _gaze(arrays: Mapping[str, np.ndarray], patches: np.ndarray, *context: np.ndarray) -> np.ndarray:
    eyes = tower(arrays, "eye", evened(patches, EYE_CONTRAST)[..., None])
    hidden = np.concatenate([eyes, tower(arrays, "context", gaze_context(*context)[None])], axis=None)
    return _unit(tower(arrays, "gaze", np.maximum(hidden, 0)[None])[0])


def _unit(vector: np.ndarray) -> np.ndarray:
    return vector / np.sqrt(np.square(vector).sum())


def eye_patches(crop: np.ndarray, crop_from_image: np.ndarray, pixels: np.ndarray) -> np.ndarray:
    """(2, *EYE_PATCH), with the left eye mirrored to look like a right one. pixels: (68, 2)."""
    corners = cv2.transform(pixels.take(_EYE_CORNERS, 0), crop_from_image).tolist()
    middles = [((x0 + x1) / 2, (y0 + y1) / 2) for (x0, y0), (x1, y1) in corners]
    right, left = (cv2.getRectSubPix(crop, EYE_PATCH[::-1], middle, patchType=cv2.CV_32F) for middle in middles)
    return np.array([right, left[:, ::-1]])


def gaze_context(descriptor: np.ndarray, from_camera: np.ndarray) -> np.ndarray:
    """The eyes' embedding and points, and the line of sight. from_camera: in the head's frame, of any length."""
    return np.concatenate([descriptor[EYES_EMBEDDING], descriptor.take(_FOR_GAZE), _unit(from_camera)])


def signature_input(descriptor: np.ndarray, small: np.ndarray) -> np.ndarray:
    """small: the crop's `thumbnail`."""
    return np.concatenate([descriptor[SEEN], small], dtype=np.float32)


def thumbnail(crop: np.ndarray) -> np.ndarray:
    """A unit vector of the crop's finer shading, which stays from frame to frame and differs between people."""
    small = cv2.resize(crop, (THUMBNAIL_SIZE, THUMBNAIL_SIZE), interpolation=cv2.INTER_AREA).astype(np.float32)
    detail = (small - cv2.blur(small, (5, 5))).ravel()
    return detail / (cv2.norm(detail) + 1e-6)

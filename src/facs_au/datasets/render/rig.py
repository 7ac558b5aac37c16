"""The ICT-FaceKit head. Rigs are in centimetres: x to the person's left, y up, z out of the face."""

import zipfile
from enum import IntEnum
from functools import cached_property
from pathlib import Path

import numpy as np

from facs_au.datasets.render.raster import Coverage, ramp, rasterise
from facs_au.errors import InputError

TEXTURE_SIZE = 384
IDENTITY_MODES = 60
TO_HEAD_FRAME = np.array([0.01, -0.01, -0.01], np.float32)  # metres, y down, z away

LIPS, JAW = 25, 26  # the AUs that stand for parting the lips and for opening the jaw, however far
UPPER_LIDS, LOWER_LIDS = np.array([[37, 38], [43, 44]]), np.array([[41, 40], [47, 46]])  # right eye, left eye
UPPER_LIP, LOWER_LIP = [61, 62, 63], [67, 66, 65]


class Surface(IntEnum):
    FACE = 0
    HEAD = 1  # scalp, neck and shoulders
    CAVITY = 2  # inside of the cheeks, and eye sockets
    GUMS = 3
    TEETH = 4
    EYE = 5


_SURFACES = {
    "M_Face": Surface.FACE,
    "M_BackHead": Surface.HEAD,
    "M_GumsTongue": Surface.GUMS,
    "M_Teeth": Surface.TEETH,
    "M_ScleraLeft": Surface.EYE,
    "M_ScleraRight": Surface.EYE,
}


def read_rig(path: Path) -> dict[str, np.ndarray]:
    try:
        with np.load(path, allow_pickle=False) as archive:
            return dict(archive)
    except (OSError, EOFError, ValueError, zipfile.BadZipFile) as error:
        raise InputError(f"cannot read the rig {path}: {getattr(error, 'strerror', None) or error}") from error


class Rig:
    def __init__(self, path: Path) -> None:
        data = read_rig(path)
        kinds = np.array([_SURFACES.get(name, -1) for name in data["materials"]])[data["triangle_material"]]
        drawn = kinds >= 0
        used, triangles = np.unique(data["triangles"][drawn], return_inverse=True)
        self.triangles = triangles.reshape(-1, 3).astype(np.int32)
        self.neutral = data["neutral"][used]
        self.identity = np.ascontiguousarray(data["identity"][:IDENTITY_MODES, used])
        names = data["expression_names"].tolist()
        self.shapes = {name: shape[used] for name, shape in zip(names, data["expressions"], strict=True)}
        self.landmarks = np.searchsorted(used, data["landmarks68"])
        uv = data["uv"][data["triangles_uv"][drawn]]
        self.uv = ((uv * (1, -1) + (0, 1)) * TEXTURE_SIZE - 0.5).astype(np.float32)  # (T, 3, 2) texels
        self.surface = kinds[drawn].astype(np.int8)
        # The cavities share the scalp's material, and lie inside the head.
        x, y, z = self.neutral[self.triangles].mean(1).T
        self.surface[(self.surface == Surface.HEAD) & (abs(x) < 5.5) & (abs(y) < 8) & (z > -0.5)] = Surface.CAVITY
        self.skin = self.on(Surface.FACE, Surface.HEAD, Surface.CAVITY)
        left = self.neutral[:, 0] > 0
        self.eyeballs = self.on(Surface.EYE) & ~left, self.on(Surface.EYE) & left
        self.leftness = ramp(self.neutral[:, :1], -1.2, 1.2)

    def on(self, *surfaces: Surface) -> np.ndarray:
        """(V,) mask of these surfaces' vertices."""
        mask = np.zeros(len(self.neutral), bool)
        mask[self.triangles[np.isin(self.surface, surfaces)]] = True
        return mask

    def both(self, name: str) -> np.ndarray:
        """A shape, with its two sides added up if it has them."""
        return self.shapes[name] if name in self.shapes else self.shapes[f"{name}_L"] + self.shapes[f"{name}_R"]

    def warp(self, offsets: np.ndarray) -> np.ndarray:
        """Offsets (V, 3) made for the skin, with each eyeball moving as one."""
        offsets = offsets.astype(np.float32)
        for eyeball in self.eyeballs:
            offsets[eyeball] = offsets[eyeball].mean(0)
        return offsets

    @cached_property
    def _unwrapped(self) -> Coverage:
        corners = np.insert(self.uv[self.surface == Surface.FACE].reshape(-1, 2), 2, 0, axis=1)
        return rasterise(corners, np.arange(len(corners), dtype=np.int32).reshape(-1, 3), TEXTURE_SIZE, TEXTURE_SIZE)

    def to_texture(self, values: np.ndarray) -> np.ndarray:
        """Per-vertex values (V, k) -> per-texel values of the face."""
        return self._unwrapped.interpolate(self.triangles[self.surface == Surface.FACE], values)

    @cached_property
    def textured(self) -> np.ndarray:
        return self._unwrapped.triangle >= 0

    @cached_property
    def texels(self) -> np.ndarray:
        """(size, size, 3) where each texel lies on the average face."""
        return self.to_texture(self.neutral)


def lip_gap(landmarks: np.ndarray) -> float:
    """From the 68 points of a face, or its change from those of a shape."""
    return float((landmarks[UPPER_LIP, 1] - landmarks[LOWER_LIP, 1]).mean())


def lid_gaps(landmarks: np.ndarray) -> np.ndarray:
    """The same for the right and the left eye."""
    return (landmarks[UPPER_LIDS, 1] - landmarks[LOWER_LIDS, 1]).mean(1)

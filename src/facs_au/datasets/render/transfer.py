"""Carry shapes from the MakeHuman head, which has no landmark ids, over to the ICT head."""

from pathlib import Path

import numpy as np
from scipy.interpolate import RBFInterpolator
from scipy.spatial import KDTree

from facs_au.common.topology import OUTLINE
from facs_au.datasets.render.portraits import find_mesh
from facs_au.datasets.render.raster import rasterise, vertex_normals
from facs_au.datasets.render.rig import Rig, Surface, read_rig

PIXELS, PIXELS_PER_CM = 512, 16
JAW_OPEN = 0.25  # both heads are matched with the lips apart, so that neither lip is taken for the other
NEIGHBOURS = 8


class Transfer:
    """The face mesh, run on a plain render of each head, says which places correspond."""

    def __init__(self, rig: Rig, path: Path) -> None:
        self.source = source = read_rig(path)
        theirs = source["neutral"] + JAW_OPEN * source["expressions"][source["expression_names"] == "jawOpen"][0]
        ours = rig.neutral + JAW_OPEN * rig.shapes["jawOpen"]
        their_skin, our_skin = source["triangle_material"] == 0, rig.surface <= Surface.HEAD
        eyes = theirs[source["triangles"][np.isin(source["triangle_material"], (1, 2))]].mean((0, 1))
        theirs = theirs + (ours[rig.on(Surface.EYE)].mean(0) - eyes)

        their_marks, our_marks = _marks(theirs, source["triangles"], their_skin), _marks(ours, rig.triangles, our_skin)
        apart = np.linalg.norm(their_marks - our_marks, axis=1)
        matched = np.setdiff1d(np.flatnonzero(apart < 2), OUTLINE)
        offsets = RBFInterpolator(our_marks[matched], (their_marks - our_marks)[matched], kernel="linear", smoothing=1)
        candidates = np.unique(source["triangles"][their_skin])
        away, nearest = KDTree(theirs[candidates]).query(ours + offsets(ours), NEIGHBOURS)
        weights = np.exp(-(away**2 - away[:, :1] ** 2) / 0.35**2)
        self._nearest, self._weights = candidates[nearest], weights / weights.sum(1, keepdims=True) * rig.skin[:, None]

    def __call__(self, shape: np.ndarray) -> np.ndarray:
        return np.einsum("vn,vnk->vk", self._weights, shape[self._nearest]).astype(np.float32)


def _marks(vertices: np.ndarray, triangles: np.ndarray, is_skin: np.ndarray) -> np.ndarray:
    """(468, 3) places on the skin under the mesh's points; NaN for those that miss it."""
    triangles = triangles.astype(np.int32)
    cover = rasterise(vertices * (PIXELS_PER_CM, -PIXELS_PER_CM, -1) + PIXELS / 2, triangles, PIXELS, PIXELS)
    light = cover.interpolate(triangles, vertex_normals(vertices, triangles)) @ (0, 0.45, 0.9)
    skin = is_skin[cover.triangle] & (cover.triangle >= 0)
    image = (0.25 + 0.75 * abs(light))[..., None] * np.where(skin[..., None], (150, 175, 225), (50, 50, 60))
    columns, rows = np.rint(find_mesh(image.clip(0, 255).astype(np.uint8), "a rig's head")[:468, :2]).astype(int).T
    return np.where(skin[rows, columns, None], cover.interpolate(triangles, vertices)[rows, columns], np.nan)

"""Fit a depth image over the whole face: its distance, and a smooth correction of the mesh's shape."""

import cv2
import numpy as np

from facs_au.common.topology import SKIN

MIN_POINTS, MIN_SHARE = 25, 0.3  # of the skin that faces the camera
CUT_OFFS_M = (0.04, 0.02, 0.012)  # Tukey's biweight, narrowed as the fit settles
STIFFNESS = np.diag([0, 0.5, 0.5, 4, 8, 8, 8, 8])  # how many points' worth of evidence a term needs to move halfway
MAX_CORRECTION_M = 0.013  # RMS. Past it, what the camera measured is not shaped like this face: only its range counts


class DepthFit:
    def __init__(self, head_m: np.ndarray) -> None:
        """head_m: (478, 3) the average head."""
        x, y, z = ((head_m - head_m.mean(0)) / 0.04).T
        nose = np.exp(-np.square(head_m - head_m[4]).sum(1) / 0.02**2)
        terms = np.column_stack([x, y, z, x * x / 2, y * y / 2, x * y / 2, 2 * nose])
        self._terms = np.insert(terms - terms[SKIN].mean(0), 0, 1, axis=1).T.copy()
        self._covariance = np.cov(self._terms[:, SKIN], bias=True)
        self._outward = facing(head_m[SKIN])

    def __call__(self, measured: np.ndarray, towards_camera: np.ndarray) -> np.ndarray | None:
        """The factor (478,) that takes each point from a head at range 1 to its place; None if depth is no use.

        measured: (478,) the factor that each point's own pixel gives, or 0.
        towards_camera: unit vector in the head's frame.
        """
        seen = SKIN[self._outward @ towards_camera > 0.25]
        enough = max(MIN_POINTS, MIN_SHARE * len(seen))
        used = seen[measured.take(seen) > 0]
        if len(used) < enough:
            return None

        ranges, terms = measured.take(used), self._terms.take(used, 1)
        median = np.sort(ranges).item(len(ranges) // 2)
        misfit, noise = ranges - median, max(1.0, (median / 1.5) ** 2)
        stiffness = STIFFNESS * noise
        for cut_off in CUT_OFFS_M:
            weights = np.square(np.maximum(1 - np.square(misfit / (cut_off * noise)), 0))
            if np.count_nonzero(weights) < enough:
                return None
            weighted = terms * weights
            solution = cv2.solve(weighted @ terms.T + stiffness, weighted @ ranges[:, None])[1].ravel()
            misfit = ranges - solution @ terms
        is_like_a_face = solution @ self._covariance @ solution < MAX_CORRECTION_M**2
        return solution @ self._terms if is_like_a_face else np.full(len(measured), median)


def facing(points_m: np.ndarray) -> np.ndarray:
    """Near enough to the normals at points of the average head to tell its near side from its far one."""
    outward = points_m - (0, 0, 0.05)
    return outward / np.linalg.norm(outward, axis=1, keepdims=True)


def depth_at(depth: np.ndarray, pixels: np.ndarray) -> np.ndarray:
    """Metres at (n, 2) pixels; 0 where the image has none."""
    columns, rows = np.floor(pixels.T + 0.5).astype(np.intp)
    inside = (columns.view(np.uintp) < depth.shape[1]) & (rows.view(np.uintp) < depth.shape[0])  # below 0 wraps round
    measured = depth[rows * inside, columns * inside]
    if depth.dtype == np.uint16:
        return measured * inside * 0.001
    return np.where(inside & (measured > 0) & (measured < np.inf), measured, 0).astype(float)

"""Triangles to pixels."""

from typing import NamedTuple

import numba
import numpy as np


class Coverage(NamedTuple):
    triangle: np.ndarray  # (H, W), -1 where there is none
    weights: np.ndarray  # (H, W, 3) barycentric
    depth: np.ndarray  # (H, W), inf where there is none

    def interpolate(self, triangles: np.ndarray, values: np.ndarray) -> np.ndarray:
        """Per-vertex values (V, k) -> (H, W, k), zero where there is no triangle."""
        return np.einsum("hwc,hwck->hwk", self.weights, values[triangles[self.triangle]]).astype(np.float32)


def rasterise(points: np.ndarray, triangles: np.ndarray, height: int, width: int) -> Coverage:
    """points: (V, 3) x and y in pixels, whose centres are whole numbers, and depth; the nearest triangle wins."""
    return Coverage(*_rasterise(np.ascontiguousarray(points, np.float32), triangles, height, width))


@numba.njit(cache=True, fastmath={"contract", "arcp", "reassoc"})
def _rasterise(points: np.ndarray, triangles: np.ndarray, height: int, width: int) -> tuple[np.ndarray, ...]:
    nearest = np.full((height, width), -1, np.int32)
    weights = np.zeros((height, width, 3), np.float32)
    depth = np.full((height, width), np.inf, np.float32)
    for index in range(len(triangles)):
        a, b, c = triangles[index, 0], triangles[index, 1], triangles[index, 2]
        ax, ay, bx, by, cx, cy = points[a, 0], points[a, 1], points[b, 0], points[b, 1], points[c, 0], points[c, 1]
        left, right = max(int(np.ceil(min(ax, bx, cx))), 0), min(int(np.floor(max(ax, bx, cx))), width - 1)
        top, bottom = max(int(np.ceil(min(ay, by, cy))), 0), min(int(np.floor(max(ay, by, cy))), height - 1)
        area = (bx - ax) * (cy - ay) - (cx - ax) * (by - ay)
        if left > right or top > bottom or abs(area) < 1e-9:
            continue
        for y in range(top, bottom + 1):
            for x in range(left, right + 1):
                u = ((bx - x) * (cy - y) - (cx - x) * (by - y)) / area
                v = ((cx - x) * (ay - y) - (ax - x) * (cy - y)) / area
                w = 1 - u - v
                if min(u, v, w) < -1e-4:
                    continue
                z = u * points[a, 2] + v * points[b, 2] + w * points[c, 2]
                if z < depth[y, x]:
                    nearest[y, x], depth[y, x] = index, z
                    weights[y, x, 0], weights[y, x, 1], weights[y, x, 2] = u, v, w
    return nearest, weights, depth


@numba.njit(cache=True, fastmath=True)
def vertex_normals(vertices: np.ndarray, triangles: np.ndarray) -> np.ndarray:
    normals = np.zeros_like(vertices)
    for index in range(len(triangles)):
        a, b, c = triangles[index, 0], triangles[index, 1], triangles[index, 2]
        for axis in range(3):
            i, j = (axis + 1) % 3, (axis + 2) % 3
            part = (vertices[b, i] - vertices[a, i]) * (vertices[c, j] - vertices[a, j])
            part -= (vertices[b, j] - vertices[a, j]) * (vertices[c, i] - vertices[a, i])
            normals[a, axis] += part
            normals[b, axis] += part
            normals[c, axis] += part
    for index in range(len(normals)):
        length = np.sqrt(normals[index, 0] ** 2 + normals[index, 1] ** 2 + normals[index, 2] ** 2) + 1e-20
        for axis in range(3):
            normals[index, axis] /= length
    return normals


def in_view(points: np.ndarray, depth: np.ndarray, tolerance: float) -> np.ndarray:
    """Whether points (..., 3) lie no deeper than `tolerance` behind a depth map."""
    columns = np.rint(points[..., 0]).astype(np.int32).clip(0, depth.shape[1] - 1)
    rows = np.rint(points[..., 1]).astype(np.int32).clip(0, depth.shape[0] - 1)
    return points[..., 2] < depth[rows, columns] + tolerance


def ramp(values: np.ndarray, zero: float, one: float) -> np.ndarray:
    """A smooth step from 0 at `zero` to 1 at `one`."""
    share = np.clip((values - zero) / (one - zero), 0, 1)
    return (share * share * (3 - 2 * share)).astype(np.float32)

"""The colour of each pixel of a posed avatar."""

from dataclasses import dataclass

import numba
import numpy as np

from facs_au.datasets.render.avatar import Avatar, Posed
from facs_au.datasets.render.raster import Coverage, in_view, rasterise, vertex_normals
from facs_au.datasets.render.rig import TEXTURE_SIZE, Surface

SHADOW_PIXELS, SHADOW_PER_CM = 112, 4
IRIS_CM, IRIS_TRAVEL_CM = 0.59, 1.15
_FACE, _HEAD, _CAVITY, _GUMS, _TEETH, _EYE = map(int, Surface)
_LIP_LINES = np.array([[60, 61, 62, 63, 64], [60, 67, 66, 65, 64]])
_LID_LINES = np.array([[36, 37, 38, 39], [42, 43, 44, 45]])


@dataclass(frozen=True)
class Light:
    """A portrait already holds a studio's soft light; this one multiplies it."""

    direction: tuple[float, float, float] = (0.0, -0.3, -0.95)  # towards the lamp, in the camera's frame
    strength: float = 0.35  # the lamp's share; the rest is ambient
    gloss: float = 0.05
    mouth_reach_cm: float = 2.0  # how deep into the mouth the light gets
    infrared: bool = False
    contrast: float = 1.0  # of the skin's own markings; infrared goes deeper into it and washes them out


def shade(avatar: Avatar, posed: Posed, cover: Coverage, light: Light, lamp: np.ndarray, eye: np.ndarray) -> np.ndarray:
    """(H, W, 3) BGR from 0 to about 1. lamp, eye: unit vectors towards them, in the rig's frame."""
    rig, vertices = avatar.rig, posed.vertices
    normals = vertex_normals(vertices, rig.triangles)
    lit = _lit(vertices, rig.triangles[rig.surface == _FACE], lamp) if light.strength > 0.3 else np.float32(1)
    direct = np.maximum(normals @ lamp.astype(np.float32), 0) * lit
    brightness = 1 - light.strength + 1.15 * light.strength * direct ** np.float32(0.7)
    halfway = ((lamp + eye) / np.linalg.norm(lamp + eye)).astype(np.float32)
    shine = light.gloss * lit * np.maximum(normals @ halfway, 0.1) ** np.float32(24)
    marks = vertices[rig.landmarks]
    centres = np.array([vertices[eyeball, :2].mean(0) for eyeball in rig.eyeballs])
    irises = (centres + IRIS_TRAVEL_CM * np.sin(posed.gaze)).astype(np.float32)
    colours = avatar.colours.copy()
    if light.infrared:  # irises are pale in it, and eye whites no brighter than skin
        colours[2:4] = colours[0, 2] * np.array([[0.35 + 0.5 * colours[2, 2]], [0.8 * colours[3, 2] + 0.1]], np.float32)
    return _shade(
        *cover[:2],
        rig.triangles,
        rig.surface,
        rig.uv,
        np.column_stack([vertices, brightness, shine]).astype(np.float32),
        avatar.textures,
        avatar.furrows,
        posed.layer_weights,
        colours,
        irises,
        np.ascontiguousarray(marks[_LID_LINES, :2]),
        float(marks[[62, 66], 2].mean()),
        float(light.mouth_reach_cm),
        float(light.contrast),
        np.ascontiguousarray(marks[_LIP_LINES, :2]),
        np.zeros((1, 1, 3), np.float32) if avatar.teeth is None else avatar.teeth,
        posed.photographed_teeth,
    )


def _lit(vertices: np.ndarray, triangles: np.ndarray, lamp: np.ndarray) -> np.ndarray:
    """Whether the lamp reaches each vertex; interpolation between them softens the shadows."""
    across = np.cross(lamp, (0.01, 1, 0))
    across /= np.linalg.norm(across)
    axes = np.array([across * SHADOW_PER_CM, np.cross(lamp, across) * SHADOW_PER_CM, -lamp], np.float32)
    points = vertices @ axes.T + (SHADOW_PIXELS / 2 - axes @ np.array([0, 0, 7], np.float32))
    depth = rasterise(points, triangles, SHADOW_PIXELS, SHADOW_PIXELS).depth
    return 0.25 + 0.375 * (in_view(points, depth, 0.5).astype(np.float32) + in_view(points, depth, 1.2))


@numba.njit(cache=True, fastmath=True)
def _shade(
    nearest: np.ndarray,
    weights: np.ndarray,
    triangles: np.ndarray,
    surface: np.ndarray,
    uv: np.ndarray,
    per_vertex: np.ndarray,
    textures: np.ndarray,
    furrows: np.ndarray,
    layer_weights: np.ndarray,
    colours: np.ndarray,
    irises: np.ndarray,
    lids: np.ndarray,
    lips_z: float,
    mouth_reach: float,
    contrast: float,
    lips: np.ndarray,
    teeth: np.ndarray,
    photographed: float,
) -> np.ndarray:
    image = np.zeros((*nearest.shape, 3), np.float32)
    here, colour = np.empty(5, np.float32), np.empty(3, np.float32)
    for row in range(nearest.shape[0]):
        for column in range(nearest.shape[1]):
            index = nearest[row, column]
            if index < 0:
                continue
            a, b, c = weights[row, column, 0], weights[row, column, 1], weights[row, column, 2]
            for k in range(5):
                here[k] = a * per_vertex[triangles[index, 0], k] + b * per_vertex[triangles[index, 1], k]
                here[k] += c * per_vertex[triangles[index, 2], k]
            x, y, z, brightness, shine = here[0], here[1], here[2], here[3], here[4]
            kind = surface[index]
            if kind == _FACE:
                u = a * uv[index, 0, 0] + b * uv[index, 1, 0] + c * uv[index, 2, 0]
                v = a * uv[index, 0, 1] + b * uv[index, 1, 1] + c * uv[index, 2, 1]
                _skin(colour, u, v, min(max(0.5 + x / 2, 0), 1), textures, furrows, layer_weights)
                for k in range(3):  # what is very dark, such as hair and nostrils, stays so
                    colour[k] += (1 - contrast) * (colours[0, k] - colour[k]) * min(2 * colour[k] / colours[0, k], 1)
            elif kind == _EYE:
                side = int(x > 0)
                _eye(colour, x, y, irises[side], lids[side], colours)
            elif kind == _HEAD:
                hairy = min(max((y + 3 - 0.8 * z) / 3, 0), 1)
                for k in range(3):
                    colour[k] = 0.8 * colours[0, k] * (1 - hairy) + colours[1, k] * hairy
            else:
                dimming = np.exp(-max(lips_z - z - 1.2, 0) / mouth_reach)
                brightness = 0.6 + 0.4 * brightness  # wet and translucent
                for k in range(3):
                    flesh = colours[4, 2] * (0.75 if k == 2 else 0.4) * (1 if kind == _GUMS else 0.55)
                    colour[k] = dimming * (colours[4, k] if kind == _TEETH else flesh)
                if photographed > 0 and y < lids[0, 0, 1] - 3:
                    top, bottom = _height(lips[0], x), _height(lips[1], x)
                    down = min(max((top - y) / max(top - bottom, 0.6), 0), 0.999)
                    across = min(max((x - lips[0, 0, 0]) / (lips[0, 4, 0] - lips[0, 0, 0]), 0), 0.999)
                    for k in range(3):
                        seen = teeth[int(down * teeth.shape[0]), int(across * teeth.shape[1]), k]
                        colour[k] += photographed * (seen - colour[k])
                shine *= dimming
            for k in range(3):
                image[row, column, k] = colour[k] * brightness + shine
    return image


@numba.njit(cache=True, fastmath=True, inline="always")
def _skin(
    colour: np.ndarray, u: float, v: float, left: float, textures: np.ndarray, furrows: np.ndarray, layers: np.ndarray
) -> None:
    column, row = min(max(int(u), 0), TEXTURE_SIZE - 2), min(max(int(v), 0), TEXTURE_SIZE - 2)
    du, dv = u - column, v - row
    near_column, near_row = column + int(du > 0.5), row + int(dv > 0.5)
    relief = 1.0
    for k in range(furrows.shape[2]):
        relief += furrows[near_row, near_column, k] * (layers[0, 3 + k] + left * (layers[1, 3 + k] - layers[0, 3 + k]))
    for k in range(3):
        top = textures[row, column, 0, k] * (1 - du) + textures[row, column + 1, 0, k] * du
        bottom = textures[row + 1, column, 0, k] * (1 - du) + textures[row + 1, column + 1, 0, k] * du
        value = top + dv * (bottom - top)
        for layer in range(3):
            weight = layers[0, layer] + left * (layers[1, layer] - layers[0, layer])
            value += weight * textures[near_row, near_column, layer + 1, k]
        colour[k] = max(value * relief, 0)


@numba.njit(cache=True, fastmath=True, inline="always")
def _eye(colour: np.ndarray, x: float, y: float, iris: np.ndarray, lid: np.ndarray, colours: np.ndarray) -> None:
    radius = np.hypot(x - iris[0], y - iris[1]) / IRIS_CM
    in_iris = min(max((1.06 - radius) / 0.12, 0), 1)
    pattern = min(max((radius - 0.3) / 0.12, 0.15), 1) * min(1.0, 3.2 - 2.6 * radius)  # pupil, and a dark rim
    glint = 0.5 * np.exp(-((x - iris[0] - 0.1) ** 2 + (y - iris[1] - 0.1) ** 2) / 0.07**2)
    below_lid = _height(lid, x) - y
    shadow = min(max(0.45 + below_lid / 0.55, 0.3), 1) * (1 - 0.3 * ((x - (lid[0, 0] + lid[3, 0]) / 2) / 1.4) ** 2)
    for k in range(3):
        colour[k] = (colours[3, k] * (1 - in_iris) + colours[2, k] * in_iris * pattern + glint) * shadow


@numba.njit(cache=True, fastmath=True, inline="always")
def _height(line: np.ndarray, x: float) -> float:
    """Of a line through points (n, 2) that run left to right."""
    span = 0
    while span < len(line) - 2 and x > line[span + 1, 0]:
        span += 1
    along = (x - line[span, 0]) / max(line[span + 1, 0] - line[span, 0], 1e-3)
    return line[span, 1] + along * (line[span + 1, 1] - line[span, 1])

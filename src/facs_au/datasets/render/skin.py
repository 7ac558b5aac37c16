"""What is painted onto a portrait's texture: furrows that come with AUs, closed lids, beards and skin tone."""

import cv2
import numpy as np
from scipy.spatial import KDTree

from facs_au.datasets.render.raster import ramp
from facs_au.datasets.render.rig import LOWER_LIDS, TEXTURE_SIZE, Rig

CANVAS, CANVAS_PER_CM = 240, 10  # furrows are drawn on a front view of the average face
DARKEST_SKIN = np.array([0.19, 0.23, 0.34])  # BGR
Stroke = list[tuple[float, float]]  # centimetres, on the left half of the face

# Each furrow: the AUs that deepen it, its width in centimetres, and its strokes.
FURROWS: list[tuple[dict[int, float], float, list[Stroke]]] = [
    ({1: 1, 2: 0.3}, 0.09, [[(0, y + 0.1), (1.2, y + 0.1), (2.6, y - 0.1)] for y in (7.1, 7.9, 8.7, 9.4)]),
    ({2: 1, 1: 0.2}, 0.09, [[(1.8, y), (3.6, y + 0.25), (5.3, y - 0.4)] for y in (7.1, 7.9, 8.7)]),
    ({4: 1, 9: 0.4}, 0.11, [[(0.65, 4.8), (0.5, 5.7), (0.65, 6.8)], [(1.4, 6.2), (1.7, 6.8), (2.3, 7.1)]]),
    ({9: 1}, 0.08, [[(0, 4.2), (0.4, 4.2), (0.8, 4)], *([(0.3, y), (0.9, y - 0.3), (1.5, y - 1)] for y in (3.4, 2.7))]),
    (
        {6: 1, 7: 0.45},
        0.08,
        [
            *([(4.8, 3.3), (5.4, 3.3 + y / 2), (6, 3.2 + y)] for y in (-1, -0.3, 0.4)),
            [(2, 2.6), (3.2, 2.1), (4.7, 2.5)],
        ],
    ),
    ({10: 0.9, 9: 0.9, 11: 1.2}, 0.16, [[(1.6, 0.5), (2.4, -0.6), (3.0, -2.1)]]),
    ({12: 1, 6: 0.3, 20: 0.4}, 0.17, [[(1.9, 0), (3.0, -1.7), (3.4, -3.3), (3.2, -4.6)]]),
    ({14: 1.3, 20: 0.4, 12: 0.3}, 0.13, [[(2.8, -2.9), (3.0, -3.5), (2.8, -4.1)]]),
    ({15: 1, 17: 0.3}, 0.13, [[(2.4, -3.5), (2.8, -4.2), (3.0, -5.2)]]),
    ({17: 1, 24: 0.3}, 0.12, [[(0, -4.9), (0.9, -5), (1.8, -5.6)], *([(x, -6.1), (x, -6.4)] for x in (0.2, 0.7, 1.2))]),
    ({18: 1, 23: 0.8, 22: 0.4}, 0.05, [[(x, y), (1.25 * x, 2 * y + 3.4)] for x in (0.4, 1, 1.6) for y in (-2.7, -4)]),
]


# Not everyone's brow wrinkles, but the folds from the nose down are what tells their AUs apart.
SHALLOWEST = np.array([0.3 if by.keys() & {11, 14} else 0.15 if min(by) > 4 else 0 for by, *_ in FURROWS])


def smooth_noise(rng: np.random.Generator, cells: int, height: int = TEXTURE_SIZE, width: int = 0) -> np.ndarray:
    """About unit normal, changing over 1 / `cells` of the picture."""
    noise = rng.standard_normal((cells, cells), np.float32)
    return cv2.resize(noise, (width or height, height), interpolation=cv2.INTER_CUBIC)


class Painter:
    def __init__(self, rig: Rig) -> None:
        self._x, self._y, z = x, y, _ = rig.texels.transpose(2, 0, 1)
        self._front = ramp(z, 3, 6)
        self._on_canvas = np.dstack([x, -y]) * np.float32(CANVAS_PER_CM) + np.float32(CANVAS / 2)
        self.lower_face = ramp(y, 2.6, 1.2)
        self.cheeks = self.spot(4, 0.3, 1.2, 1) + self.spot(0, 2.5, 0.6, 1)
        self.hair = ramp(y, 11, 12)
        self.lips = ramp(np.hypot(x / 2.6, (y + 3.4) / 1.05), 1.1, 0.8) * ramp(z, 8, 9)
        self._inner_lips = self.lips * ramp(z + 0.25 * x**2, 11.2, 10.8)
        self.around_eyes = np.minimum(1.5 * self.spot(4, 2.6, 2.6, 1.3), 1)
        moved = rig.to_texture(-rig.both("eyeBlink")[:, 1:2])[..., 0]
        self._lids = ramp(moved, 0.08, 0.35)
        # Shut, the lids meet along the lower one's edge, and the lashes lie over it.
        edges = [
            rig.neutral[rig.landmarks[[a, *lid, b]]] for a, lid, b in zip((36, 45), LOWER_LIDS, (39, 42), strict=True)
        ]
        edges[1][1:3] = edges[1][2:0:-1].copy()
        seam = np.vstack([np.linspace(edge[:-1], edge[1:], 12).reshape(-1, 3) for edge in edges])
        shut = rig.to_texture(rig.neutral + rig.both("eyeBlink"))
        self._from_seam = KDTree(seam[:, :2] - (0, 0.05)).query(shut[..., :2])[0] + 9 * (1 - self._front)

    def spot(self, x: float, y: float, width: float, height: float) -> np.ndarray:
        return self._front * np.exp(-(((abs(self._x) - x) / width) ** 2) - ((self._y - y) / height) ** 2)

    @staticmethod
    def colour(texture: np.ndarray, where: np.ndarray) -> np.ndarray:
        return np.tensordot(where, texture, 2) / where.sum()

    def furrows(self, rng: np.random.Generator) -> np.ndarray:
        """(size, size, len(FURROWS)): the change in brightness at full depth."""
        layers = []
        for _, width, strokes in FURROWS:
            canvas = np.zeros((CANVAS, CANVAS), np.uint8)
            for stroke in strokes:
                shared = np.array(stroke) + rng.normal(0, 0.14, 2)
                for side in (1, -1):
                    line = (shared + rng.normal(0, 0.07, shared.shape)) * (side, -1) * CANVAS_PER_CM + CANVAS / 2
                    cv2.polylines(canvas, [(16 * line).astype(np.int32)], False, (rng.uniform(110, 255),), 1, 16, 4)
            sigma = width * CANVAS_PER_CM * rng.uniform(0.8, 1.5)
            lines = canvas * (1 + 0.3 * smooth_noise(rng, 24, CANVAS)) * np.float32(sigma * 2 / 255)
            ridge = np.roll(cv2.GaussianBlur(lines, (0, 0), 2.2 * sigma), rng.integers(-1, 4), axis=0)
            relief = 0.75 * ridge - cv2.GaussianBlur(lines, (0, 0), sigma)
            layers.append(cv2.remap(relief, self._on_canvas, None, cv2.INTER_LINEAR) * self._front)
        return np.dstack(layers)

    def with_inner_lips(self, texture: np.ndarray) -> np.ndarray:
        """A photo of shut lips shows only the dark line between them, which must not line them when they part."""
        return _blend(texture, 0.9 * self.colour(texture, self.lips), 0.85 * self._inner_lips)

    def shut_eyes(self, texture: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        lid = self.colour(texture, self.cheeks) * rng.uniform(0.62, 1.0)
        # Real lashes can make a band as dark and as tall as a narrow open eye.
        darkness, reach_cm = min(rng.uniform(0.55, 1.15), 0.97), rng.uniform(0.16, 0.5)
        lashes = darkness * ramp(self._from_seam, reach_cm, 0.4 * reach_cm)
        return _blend(texture, lid, rng.uniform(0.6, 1) * self._lids) * (1 - lashes[..., None])

    def crossing(
        self, upper: np.ndarray, lower: np.ndarray, relatives: list[np.ndarray], rng: np.random.Generator
    ) -> np.ndarray:
        """(size, size, 1) factors that trade some of a face's markings for a relative's, or for their opposite.

        Averaging would make all faces alike. This keeps them as far from the average as they were, and gives lips
        and brows that no portrait has.
        """

        def markings(texture: np.ndarray) -> np.ndarray:
            grey = cv2.cvtColor(texture, cv2.COLOR_BGR2GRAY)[..., None]
            return np.log(grey / self.colour(grey, self.cheeks) + np.float32(0.1))

        usual = markings(sum(relatives[1:], relatives[0]))
        usual = (usual + usual[:, ::-1]) / 2
        own = markings(upper) + self.lower_face[..., None] * (markings(lower) - markings(upper)) - usual
        other = markings(relatives[rng.integers(len(relatives))])[:, :: rng.choice([1, -1])] - usual
        wave = smooth_noise(rng, 6)
        angle = np.clip(rng.uniform(-0.5, 0.9) + 0.25 * (wave + wave[:, ::-1]), -0.6, 1.3)[..., None]
        return np.exp((np.cos(angle) - 1) * own + np.sin(angle) * other).clip(0.3, 1.6)

    def disguise(self, texture: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """(size, size, 3) factors that make another person of a texture: tone, blotches, brows, make-up, beard."""
        shade = np.exp(0.04 * smooth_noise(rng, 12) + rng.uniform(0, 0.035) * smooth_noise(rng, 110))
        shade *= 1 - rng.uniform(-0.12, 0.25) * self.spot(3.2, 3.4, 1.8, 1.3)
        shade *= 1 - rng.uniform(-0.15, 0.3) * self.lips * (rng.random() < 0.4)
        shade *= 1 - rng.uniform(0, 0.55) * self.spot(3.3, rng.normal(5.7, 0.15), 2.1, 0.45) * (rng.random() < 0.3)
        if rng.random() < 0.2:
            moustache = self.spot(1, -2.1, 1.7, rng.uniform(0.4, 0.7))
            jaw = ramp(self._y - 0.06 * self._x**2, -3.4, -5) * ramp(self._y, -11, -8.5)
            beard = jaw * ramp(abs(self._x), rng.choice([3.5, 12]), 2) * (rng.random() < 0.8)
            growth = np.minimum(1.4 * moustache + beard, 1) * (1 - self.lips) * rng.uniform(0.25, 0.8)
            shade *= 1 - (growth * (1 + 0.25 * smooth_noise(rng, 190))).clip(0, 0.92)
        darkest = np.minimum(DARKEST_SKIN / self.colour(texture, self.cheeks), 1)
        tone = darkest ** (rng.uniform(0.2, 1) if rng.random() < 0.3 else rng.normal(0, 0.06))
        return (shade[..., None] * tone).astype(np.float32)


def _blend(texture: np.ndarray, colour: np.ndarray, share: np.ndarray) -> np.ndarray:
    return texture + share[..., None] * (colour - texture)

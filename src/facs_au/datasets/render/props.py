"""Things in front of the face and behind it: glasses, masks, hands, hair and the room."""

from collections.abc import Callable

import cv2
import numpy as np

from facs_au.datasets.render.skin import smooth_noise

PROPS = ("glasses", "sunglasses", "mask", "hand", "hand_on_mouth", "fringe", "hair", "bar")
Projection = Callable[[np.ndarray], np.ndarray]  # (n, 3) in the rig's frame -> (n, 3) pixels and metres of depth


class PropPainter:
    """Paints props over a rendered head, in place, and notes where they hide it."""

    def __init__(self, image: np.ndarray, depth: np.ndarray, project: Projection, marks: np.ndarray) -> None:
        self._image, self._depth, self._project, self._marks = image, depth, project, marks
        self.hidden = np.zeros(depth.shape, np.float32)
        ends = project(marks[27] + np.array([(0, 0, 0), (0, 1, 0)]))
        self._per_cm = float(np.hypot(*(ends[1] - ends[0])[:2]))

    def add(self, prop: str, colours: np.ndarray, rng: np.random.Generator) -> None:
        skin, hair = colours[:2]
        if prop in ("glasses", "sunglasses"):
            self._glasses(rng, dark=prop == "sunglasses")
        elif prop == "mask":
            self._mask(rng)
        elif prop in ("hand", "hand_on_mouth"):
            aim = self._marks[62 if prop == "hand_on_mouth" else rng.choice([62, 62, 8, 3, 13, 30, 27, 41, 46])]
            self._hand(aim + np.r_[rng.normal(0, 0.3 if prop == "hand_on_mouth" else 1.6, 2), 0], skin, rng)
        elif prop == "fringe":
            length, sweep = rng.uniform(4.2, 7.5), rng.normal(0, 1.5)
            for x in rng.normal(rng.normal(0, 2), 3, rng.integers(4, 22)).clip(-6.5, 6.5):
                strand = [
                    (x - sweep, 12, 7),
                    (x, 9, 10.5 - x * x / 14),
                    (x + sweep / 2, rng.normal(length, 0.5), 11 - x * x / 14),
                ]
                self._paint(
                    np.array(strand), hair * rng.uniform(0.6, 1.3), width_cm=rng.uniform(0.1, 0.9), opacity=0.85
                )
        elif prop == "hair":
            self._hair(hair * rng.uniform(0.3, 1), rng)
        elif prop == "bar":  # a microphone, a cup, the steering wheel
            ends = self._marks[rng.choice([57, 8, 30, 48, 54])] + rng.normal(0, 2, 3) * (1, 1, 0) + (0, 0, 4)
            line = np.array([ends, ends + np.r_[rng.normal(0, 12), -12, 0]])
            self._paint(line, rng.uniform(0, 1) * rng.uniform(0.6, 1, 3), width_cm=rng.uniform(0.5, 7))
        else:
            raise ValueError(f"no prop {prop!r}; there are {', '.join(PROPS)}")
        if prop in ("mask", "hand", "hand_on_mouth", "bar"):  # folds, knuckles, print
            grain = sum(
                rng.uniform(0, 0.5) / cells**0.6 * smooth_noise(rng, cells, *self.hidden.shape) for cells in (8, 24, 70)
            )
            self._image[..., :3] *= (1 + grain * self.hidden)[..., None]

    def _hair(self, colour: np.ndarray, rng: np.random.Generator) -> None:
        """Around the head and behind it, of any length."""
        head, depth, hidden = self._image.copy(), self._depth.copy(), self.hidden.copy()
        width, length = rng.uniform(7.8, 10), rng.uniform(-14, 3)
        half = [(width - 1, length, 0), (width, 4, 0), (width - 1, 11, 2), (4, 15, 3), (width - 2, 3, -8)]
        self._paint(np.r_[half, np.multiply(half, (-1, 1, 1))], colour)
        self._image[...] = head + (1 - head[..., 3:]) * self._image
        self._depth[...], self.hidden[...] = np.where(np.isfinite(depth), depth, self._depth), hidden

    def _glasses(self, rng: np.random.Generator, *, dark: bool) -> None:
        size = rng.uniform((2.3, 1.3), (2.9, 2.2)) + 0.3 * dark
        around = np.linspace(0, 2 * np.pi, 25)
        circle = np.c_[np.cos(around), np.sin(around)]
        outline = np.sign(circle) * abs(circle) ** rng.uniform(0.45, 1) * size - (0, rng.uniform(0, 0.6))
        frame, width = rng.uniform(0, 0.8) ** 2 * rng.uniform(0.6, 1, 3), rng.uniform(0.08, 0.45)
        tint = rng.uniform(0, 0.2) if dark else rng.uniform(0.3, 1)
        opacity, z = (rng.uniform(0.9, 1) if dark else rng.uniform(0, 0.2)), self._marks[27, 2] + 0.6
        inner = []
        for side, eye in ((-1, slice(36, 42)), (1, slice(42, 48))):
            centre = self._marks[eye][[0, 3], :2].mean(0) + np.array([0.2 * side, 0])
            lens = np.c_[centre + outline, z - 0.15 * side * outline[:, 0]]
            self._paint(lens, np.full(3, tint), opacity=opacity, hides=dark)
            if rng.random() < 0.4:
                glare = lens[:-1].mean(0) + (lens - lens[:-1].mean(0)) * rng.uniform(0.1, 0.35) + rng.normal(0, 0.6, 3)
                self._paint(glare, np.ones(3), opacity=rng.uniform(0.1, 0.6), hides=False)
            self._paint(lens, frame, width_cm=width, hides=False)
            inner.append(lens[(side * lens[:, 0]).argmin()] + (0, 0.4, 0))
        self._paint(np.array(inner), frame, width_cm=width, hides=False)

    def _mask(self, rng: np.random.Generator) -> None:
        marks = self._marks
        cloth = np.vstack([marks[2:15] * 1.03, marks[[29, 30, 57]] + (0, rng.uniform(0, 0.8), 0.6)])
        colour = rng.choice([0.1, 0.5, 0.9]) * rng.uniform(0.7, 1, 3)
        self._paint(cloth, colour)
        for y in rng.uniform(-6, 0, rng.integers(0, 5)):
            pleat = np.array([(-4, y + 0.5, 9), (0, y, 12.5), (4, y + 0.5, 9)])
            self._paint(pleat, 0.7 * colour, width_cm=0.25, opacity=0.6)

    def _hand(self, aim: np.ndarray, skin: np.ndarray, rng: np.random.Generator) -> None:
        angle, spread = rng.uniform(-0.3, np.pi + 0.3), 0.2 * rng.random() ** 2
        along, across = np.array([np.cos(angle), np.sin(angle), 0]), np.array([-np.sin(angle), np.cos(angle), 0])
        base, colour = np.r_[aim[:2], self._marks[30, 2] + 0.5] - 4.5 * along, skin * rng.uniform(0.7, 1.25)
        self._paint(np.array([base - 2 * along, base - 9 * along]), colour, width_cm=7.5)
        edge, girth = rng.uniform(0.3, 0.85), rng.uniform(0.85, 1.1)
        for finger, length in enumerate((7, 8.5, 9, 8)):
            root, bend = base + 1.75 * girth * (finger - 1.5) * across, rng.normal(0, 0.3) * across
            reach = length * rng.uniform(0.8, 1.1) * (along + spread * (finger - 1.5) * across)
            line = np.array([root - 3 * along * rng.random(), root + reach / 2 + bend, root + reach])
            for width, brightness in ((2.0, edge), (1.6, 0.6 + 0.35 * edge), (0.9, 1.0)):
                self._paint(line, colour * brightness, width_cm=width * girth)

    def _paint(
        self, points: np.ndarray, colour: np.ndarray, *, width_cm: float = 0, opacity: float = 1, hides: bool = True
    ) -> None:
        """A line of some width through the points, or else their convex hull."""
        projected = self._project(points)
        corners = np.rint(projected[:, :2]).astype(np.int32)
        thickness = max(1, round(width_cm * self._per_cm))
        start = (corners.min(0) - thickness - 2).clip(0)
        end = np.minimum(corners.max(0) + thickness + 2, self._depth.shape[::-1])
        if (end <= start).any():
            return
        window = slice(start[1], end[1]), slice(start[0], end[0])
        canvas = np.zeros(self._depth[window].shape, np.uint8)
        if width_cm:
            cv2.polylines(canvas, [corners - start], False, (255,), thickness, cv2.LINE_AA)
        else:
            cv2.fillConvexPoly(canvas, cv2.convexHull(corners - start), (255,), cv2.LINE_AA)
        share = cv2.blur(canvas, (2, 2)) * np.float32(opacity / 255)
        self._image[window] += share[..., None] * (np.array([*colour, 1], np.float32) - self._image[window])
        if hides:
            self.hidden[window] = np.maximum(self.hidden[window], share)
            self._depth[window][share > 0.5] = projected[:, 2].mean()


def backdrop(rng: np.random.Generator, height: int, width: int) -> np.ndarray:
    """A blurred room of boxes, BGR from 0 to 1."""
    room = np.full((64, 64, 3), rng.uniform(0.05, 0.95) * rng.uniform(0.75, 1, 3), np.float32)
    for _ in range(rng.integers(0, 12)):
        x, y, w, h = rng.integers(0, 64, 4)
        room[y : y + h, x : x + w] = rng.uniform(0, 1) * rng.uniform(0.6, 1, 3)
    return cv2.resize(room * (1 + 0.1 * smooth_noise(rng, 6, 64))[..., None], (width, height))

"""Each AU's movement of the head, as several artists would shape it. Weight 1 stands for grade E."""

from pathlib import Path

import numpy as np

from facs_au.datasets.render.raster import ramp
from facs_au.datasets.render.rig import Rig, Surface, lip_gap
from facs_au.datasets.render.transfer import Transfer

Sculpt = dict[int, np.ndarray]  # AU -> (V, 3) offsets of both sides

# Per AU, the ARKit shapes that make it up.
ARKIT = {
    1: {"browInnerUp": 1.35},
    2: {"browOuterUp": 1.1},
    4: {"browDown": 1.1},
    5: {"eyeWide": 1.2},
    6: {"cheekSquint": 1.0},
    7: {"eyeSquint": 1.5},
    9: {"noseSneer": 0.9},
    10: {"mouthUpperUp": 0.9},
    12: {"mouthSmile": 1.0},
    14: {"mouthDimple": 1.15},
    15: {"mouthFrown": 1.2},
    16: {"mouthLowerDown": 1.7},
    17: {"mouthShrugLower": 0.95, "mouthShrugUpper": 0.5},
    18: {"mouthPucker": 1.15},
    20: {"mouthStretch": 1.0},
    22: {"mouthFunnel": 0.9},
    24: {"mouthPress": 1.6},
    28: {"mouthRollLower": 0.8, "mouthRollUpper": 0.8},
}
LID_AUS = (5, 7)
SCULPTED_AUS = (*ARKIT, 11, 23)
FACSHUMAN = {**{au: str(au) for au in SCULPTED_AUS}, 22: "22_25_up_down"}


def ict_sculpt(rig: Rig) -> Sculpt:
    """The rig's own shapes. It has none for AU11 and AU23."""
    own = {au: sum(weight * rig.both(name) for name, weight in mix.items()) for au, mix in ARKIT.items()}
    return {**own, 6: 0.7 * rig.both("cheekRaiser") + 0.4 * rig.both("cheekSquint")}


def makehuman_sculpt(rig: Rig, head: Path) -> Sculpt:
    """MakeHuman's shapes. Its lids do not fit the ICT eyeballs, and are left out."""
    transfer = Transfer(rig, head)
    shapes = dict(zip(transfer.source["expression_names"], transfer.source["expressions"], strict=True))

    def both(name: str) -> np.ndarray:
        return shapes[name] if name in shapes else shapes[f"{name}Left"] + shapes[f"{name}Right"]

    mixes = {au: mix for au, mix in ARKIT.items() if au not in LID_AUS}
    return {au: transfer(np.sum([w * both(name) for name, w in mix.items()], axis=0)) for au, mix in mixes.items()}


def facshuman_sculpt(rig: Rig, head: Path, aus: dict[str, np.ndarray]) -> Sculpt:
    """FACSHuman's shapes of the MakeHuman head. For tests only: no model may learn from them."""
    transfer = Transfer(rig, head)
    shapes = dict(zip(aus["expression_names"], aus["expressions"], strict=True))
    return {au: transfer(shapes[name]) for au, name in FACSHUMAN.items()}


class _Clay:
    """Smooth pulls on the skin, mirrored to both sides. With `rng`, each differs a little from what was asked."""

    def __init__(self, rig: Rig, rng: np.random.Generator | None = None) -> None:
        self._rng = rng
        self.x, self.y, self.z = rig.neutral.T
        self.outward = np.tanh(self.x / 0.7)
        self.front = rig.skin * ramp(self.z, 4, 7.5)
        drop = -rig.shapes["jawOpen"][:, 1] / -rig.shapes["jawOpen"][rig.landmarks[66], 1]
        self.lower = ramp(drop, 0.2, 0.75)  # tells the lower lip from the upper, which touches it
        self.off_lids = 1 - ramp(np.linalg.norm(rig.both("eyeBlink"), axis=1), 0.05, 0.6)

    def spot(self, x: float, y: float, width: float, height: float) -> np.ndarray:
        if self._rng:
            x, y = (x, y) + self._rng.normal(0, 0.12, 2) * (width, height)
            width, height = (width, height) * self._rng.lognormal(0, 0.15, 2)
        return self.front * np.exp(-(((abs(self.x) - x) / width) ** 2) - ((self.y - y) / height) ** 2)

    def pull(self, where: np.ndarray, out: np.ndarray | float, up: np.ndarray | float, forth: float) -> np.ndarray:
        parts = [where * self.outward * out, where * up, where * forth]
        return (np.stack(parts, axis=1) * (self._rng.lognormal(0, 0.22, 3) if self._rng else 1)).astype(np.float32)


def muscle_sculpt(rig: Rig, rng: np.random.Generator | None = None) -> Sculpt:
    """Our own shapes, from where each muscle pulls; with `rng`, one face's variant of them."""
    clay = _Clay(rig, rng)
    spot, pull, upper, lower = clay.spot, clay.pull, 1 - clay.lower, clay.lower
    brow = clay.off_lids * ramp(clay.y, 3.2, 5.2)
    lips, to_seam = spot(0, -3.4, 2.6, 1.5), (-3.35 - clay.y).clip(-1, 1)
    pout = rng.random() ** 2 if rng else 0  # the lower lip turns outwards
    below_eyes = ramp(clay.y, 3.9, 3.0)
    return {
        1: pull(spot(1.3, 6.2, 2.3, 2.8) * brow, -0.1, 0.85, 0),
        2: pull(spot(4.2, 6.2, 2.5, 2.8) * brow, 0.05, 0.9, -0.1),
        4: pull(spot(1.9, 5.8, 2.6, 2.0) * brow, -0.5, -0.5, 0.15),
        6: pull(spot(4.2, 1.6, 2.2, 2.0) * below_eyes, 0, 0.55, 0.25),
        7: (1.3 * rig.both("eyeSquint") + 0.15 * rig.both("eyeBlink")) * rig.skin[:, None],
        9: pull(spot(1.4, -0.3, 1.5, 2.4) * upper * below_eyes, 0, 0.6, 0) + pull(spot(0.5, 5, 1.6, 1.2), 0, -0.35, 0),
        10: pull(spot(1.2, -2.3, 1.7, 1.8) * upper, 0.08, 0.65, 0.1),
        11: pull(spot(2.3, -1.5, 1.2, 1.6) * upper, 0.5, 0.6, -0.2) + pull(spot(3.3, 0, 1.2, 1.2), 0, 0.15, 0.4),
        12: pull(spot(2.8, -3.2, 2.1, 2.2), 0.85, 0.85, -0.7) + pull(spot(4, -0.2, 1.8, 1.8), 0.1, 0.3, 0.35),
        14: pull(spot(2.7, -3.5, 1.3, 1.3), 0.6, 0.1, -0.95),
        15: pull(spot(2.6, -3.9, 1.4, 1.8), 0.12, -0.7, -0.1),
        16: pull(spot(0.6, -4.3, 1.9, 1.5) * lower, 0.2, -0.8, 0.15),
        17: pull(spot(0, -5.3, 2.2, 2.3), 0, 0.65, 0.45) + pull(lips * lower, 0, -0.25 * pout, 0.7 * pout),
        18: pull(spot(0, -3.4, 3.3, 1.9), -0.42 * abs(clay.x), -0.1 * to_seam, 0.3) + pull(lips, 0, 0, 0.5),
        20: pull(spot(2.8, -4.1, 2.1, 2.1), 0.95, -0.35, -0.5) + pull(lips, 0, 0.2 * to_seam, -0.1),
        22: pull(spot(0, -3.4, 3.3, 1.9), -0.22 * abs(clay.x), 0, 0.2) + pull(lips, 0, 0.3 - 0.7 * lower, 0.6),
        23: pull(lips, -0.36 * abs(clay.x), 0.68 * to_seam, 0.05),
        24: pull(lips, 0.05 * abs(clay.x), 0.8 * to_seam, -0.2),
        28: pull(spot(0, -3.4, 2.8, 2.3), 0, 1.1 * to_seam, 0) + pull(lips, 0, 0, -1.1),
    }


def random_relief(rig: Rig, rng: np.random.Generator) -> np.ndarray:
    """Builds that the rig's identities rarely reach: deep-set or flat eyes, high or low brows, full or thin lips."""
    clay = _Clay(rig)
    brows = clay.spot(3, 5.9, 3, 1.5) * clay.off_lids * ramp(clay.y, 3.8, 5.2)
    relief = clay.pull(brows, 0, rng.normal(0, 0.08), rng.normal(0, 0.3))
    relief += clay.pull(clay.spot(0, 2.5, 1.2, 2.5), 0, 0, rng.normal(0, 0.3))
    relief += clay.pull(clay.spot(4.5, 0, 2, 2), rng.normal(0, 0.15), 0, rng.normal(0, 0.25))
    relief += clay.pull(clay.spot(0, -6.5, 2.5, 1.5), 0, 0, max(rng.normal(0, 0.25), -0.15))  # or the gums show
    lips = clay.spot(0, -3.4, 2.2, 1.4)
    return relief + clay.pull(lips, 0, rng.normal(0, 0.1) * (clay.y + 3.35).clip(-1, 1), rng.normal(0.05, 0.15))


def lips_apart(rig: Rig) -> np.ndarray:
    """Parts the lips by one centimetre, with the jaw shut."""
    clay = _Clay(rig)
    shape = clay.pull(clay.spot(0, -3.4, 2.0, 1.7), 0, 0.3 - clay.lower, 0)
    return shape / lip_gap(shape[rig.landmarks])


def lower_lip(rig: Rig) -> np.ndarray:
    """(V, 1): 1 on the lower lip and the jaw, 0 on the upper lip."""
    return _Clay(rig).lower[:, None]


def tongue_up(rig: Rig) -> np.ndarray:
    x, y, z = rig.neutral.T
    tongue = rig.on(Surface.GUMS) * ramp(abs(x), 2.2, 1.0) * ramp(z, 9.8, 9.0) * ramp(y, -4.8, -3.8)
    return tongue[:, None] * ramp(-rig.shapes["jawOpen"][:, 1:2], 0.1, 0.6) * np.array([0, 0.9, 0.4], np.float32)

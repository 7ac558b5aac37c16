"""A person to render: a head, its textures, and its own way of making each AU."""

from dataclasses import dataclass, field

import numpy as np

from facs_au.aus import CHANNELS, EYES_CLOSED, MAX_INTENSITY, SIDED_AUS
from facs_au.datasets.render import sculpts
from facs_au.datasets.render.rig import JAW, Rig, lid_gaps, lip_gap
from facs_au.datasets.render.skin import FURROWS

LIP_GAP_CM = (0.04, 0.15, 0.35, 0.8, 1.4, 2.2)  # AU25 from 0 to E
JAW_DROP_AT_E, MOUTH_STRETCH = 0.5, (0.5, 1.05)  # weights of the rig's jawOpen: AU26 at E; AU27 at 0 and E
LIP_SUCK = 28
MOTIONS = ("jaw", "jaw_sideways", "mouth_sideways", "jaw_forward", "cheek_puff", "tongue")  # fields of `Expression`


@dataclass
class Expression:
    """Weights from 0 to 1, where 1 is grade E. AU 25, 26 and 27 follow from `jaw` and `lips_cm`."""

    weights: dict[int, float] = field(default_factory=dict)  # AU43 is the share of the eye's opening that is shut
    sides: dict[int, tuple[float, float]] = field(default_factory=dict)  # factors for the right and the left
    jaw: float = 0.0
    lips_cm: float = 0.0  # parting on top of what the other shapes give
    seal: float = 0.0  # the share of the lips' gap that is closed again
    own_smile: float = 0.0  # how much of the smile in the person's portrait
    gaze: tuple[float, float] = (0.0, 0.0)  # radians in the head, to the person's left and up
    tongue: float = 0.0
    jaw_sideways: float = 0.0  # to the left
    mouth_sideways: float = 0.0
    jaw_forward: float = 0.0
    cheek_puff: float = 0.0
    rolled_lips: tuple[float, float] = (1.0, 1.0)  # factors of AU28 for the upper and the lower lip
    drift: dict[int, float] = field(default_factory=dict)  # traces of AUs or their opposites, which no label shows
    lids_cm: float = 0.0  # opening on top of what the gaze gives, which no label shows either


@dataclass(frozen=True)
class Posed:
    vertices: np.ndarray
    labels: np.ndarray  # (len(CHANNELS),)
    layer_weights: np.ndarray  # (2, 3 + len(FURROWS)) for the right and the left: smile, squint, shut lids, furrows
    gaze: tuple[float, float]
    photographed_teeth: float  # their share; the rest is the rig's, which follow a dropping jaw


@dataclass(frozen=True)
class Avatar:
    rig: Rig
    traits: dict[str, str]
    rest: np.ndarray  # (V, 3)
    shapes: sculpts.Sculpt
    motions: dict[str, np.ndarray]  # what is no AU of its own: jaw, lids, lips, tongue
    smile_weights: dict[int, float]
    textures: np.ndarray  # (size, size, 4, 3): at rest, and what a smile, its squint and shut lids add
    teeth: np.ndarray | None  # as photographed
    lower_lid_rise: float  # of AU7's shape, as the eyes shut: the lids can meet low, or in a straight line
    furrows: np.ndarray
    furrow_depths: np.ndarray  # (2, len(FURROWS)) at rest and per unit of weight
    colours: np.ndarray  # (5, 3) BGR: skin, hair, iris, eye white, teeth

    def pose(self, expression: Expression) -> Posed:
        rig, marks = self.rig, self.rig.landmarks
        sides = {au: w * np.array(expression.sides.get(au, (1, 1))) for au, w in expression.weights.items() if w}
        closure = sides.pop(EYES_CLOSED, np.zeros(2))
        vertices = self.rest.copy()

        def move(shape: np.ndarray, right: float, left: float | None = None) -> None:
            if left is not None and left != right:
                vertices[:] += shape * (right + (left - right) * rig.leftness).astype(np.float32)
            elif right:
                vertices[:] += shape * np.float32(right)

        for au, (right, left) in sides.items():
            shape = self.shapes[au]
            if au == LIP_SUCK:
                shape = shape * np.interp(self.motions["lower_lip"], (0, 1), expression.rolled_lips).astype(np.float32)
            move(shape, right, left)
        for au, weight in expression.drift.items():
            move(self.shapes[au], weight)
        move(self.motions["smile"], expression.own_smile)
        for name in MOTIONS:
            move(self.motions[name], getattr(expression, name))
        move(self.motions["look_up" if expression.gaze[1] > 0 else "look_down"], abs(expression.gaze[1]))
        move(self.motions["blink"], *(expression.lids_cm / lid_gaps(self.motions["blink"][marks])))
        # Lips and lids may meet, but not pass through each other.
        gap = lip_gap(vertices[marks] - self.rest[marks])
        wanted = max(gap + expression.lips_cm, 0) * (1 - expression.seal)
        move(self.motions["lips"], max(wanted - gap, -1.0))
        gap = lip_gap(vertices[marks] - self.rest[marks])
        opening = lid_gaps(vertices[marks])
        still_open = np.maximum(opening, 0.3 * lid_gaps(self.rest[marks])) * (1 - closure) - 0.03 * closure
        # Raised further than that, the lower lids would turn inside out.
        move(self.shapes[7], *(closure * np.maximum(self.lower_lid_rise - sides.get(7, 0) - sides.get(6, 0), 0)))
        move(
            self.motions["blink"], *((still_open - lid_gaps(vertices[marks])) / lid_gaps(self.motions["blink"][marks]))
        )
        move(self.motions["eyeballs_back"], *np.interp(still_open, (0.1, 1.1), (1, 0)))

        own = {au: expression.own_smile * weight for au, weight in self.smile_weights.items()}
        jaw = expression.jaw + own.pop(JAW)
        furrowing = np.array(
            [sum(share * sides.get(au, np.zeros(2)) for au, share in by.items()) for by, *_ in FURROWS]
        )
        sides = {au: sides.get(au, np.zeros(2)) + own.get(au, 0) for au in (*self.shapes, *own)}
        smile = np.minimum(sides[12] / self.smile_weights[12], 1.15)
        squint = np.minimum(np.maximum(sides[6], expression.own_smile), 1) * (1 - closure)
        layers = np.c_[smile, squint, closure**1.5, self.furrow_depths[0] + self.furrow_depths[1] * furrowing.T]
        teeth = 0.0 if self.teeth is None else float(np.interp(jaw - 0.15 * sides[12].max(), (0.1, 0.22), (1, 0)))
        jaw *= 1 - teeth * min(smile.max(), 1)  # a photographed grin has its teeth together, which is no AU26
        labels = _labels(expression, sides, closure, gap, jaw)
        return Posed(vertices, labels, layers.astype(np.float32), expression.gaze, teeth)


def _labels(
    expression: Expression, sides: dict[int, np.ndarray], closure: np.ndarray, gap_cm: float, jaw: float
) -> np.ndarray:
    weights = {str(au): weight.max() for au, weight in sides.items()}
    weights |= {
        "25": np.interp(gap_cm, LIP_GAP_CM, np.linspace(0, 1, 6)),
        "26": jaw / JAW_DROP_AT_E,
        "27": np.interp(jaw, MOUTH_STRETCH, (0, 1)),
        str(EYES_CLOSED): closure.mean(),
        "cheek_puff": expression.cheek_puff,
        "jaw_forward": expression.jaw_forward,
        "jaw_left": expression.jaw_sideways,
        "jaw_right": -expression.jaw_sideways,
        "mouth_left": expression.mouth_sideways,
        "mouth_right": -expression.mouth_sideways,
        "upper_lip_roll": sides[LIP_SUCK].max() * expression.rolled_lips[0],
        "lower_lip_roll": sides[LIP_SUCK].max() * expression.rolled_lips[1],
    }
    for au in SIDED_AUS:
        weights[f"R{au}"], weights[f"L{au}"] = closure if au == EYES_CLOSED else sides[au]
    return MAX_INTENSITY * np.array([weights[channel] for channel in CHANNELS], np.float32).clip(0, 1)

"""A person to render: a head, its textures, and its own way of making each AU."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from facs_au.aus import CHANNELS, EYES_CLOSED, MAX_INTENSITY, SIDED_AUS
from facs_au.datasets.render import sculpts
from facs_au.datasets.render.portraits import Portrait, fit_portraits
from facs_au.datasets.render.raster import ramp
from facs_au.datasets.render.rig import JAW, LIPS, Rig, Surface, lid_gaps, lip_gap, read_rig
from facs_au.datasets.render.skin import FURROWS, SHALLOWEST, Painter

LIP_GAP_CM = (0.04, 0.15, 0.35, 0.8, 1.4, 2.2)  # AU25 from 0 to E
JAW_DROP_AT_E, MOUTH_STRETCH = 0.5, (0.5, 1.05)  # weights of the rig's jawOpen: AU26 at E; AU27 at 0 and E
RESTING_SPREAD = {
    1: 0.06,
    2: 0.07,
    4: 0.06,
    10: 0.07,
    12: 0.04,
    14: 0.06,
    15: 0.12,
    17: 0.12,
    18: 0.09,
    20: 0.07,
    24: 0.12,
}
LIDS_TIGHT_AT_E = 0.5  # the least share of the eye's opening that AU7 takes
FAINTEST_SMILE = 0.18  # everyone was asked to smile, so a portrait's AU12 weighs this where the fit finds nothing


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
    jaw_sideways: float = 0.0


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
    furrows: np.ndarray
    furrow_depths: np.ndarray  # (2, len(FURROWS)) at rest and per unit of weight
    colours: np.ndarray  # (5, 3) BGR: skin, hair, iris, eye white, teeth

    def pose(self, expression: Expression) -> Posed:
        rig, marks = self.rig, self.rig.landmarks
        sides = {au: w * np.array(expression.sides.get(au, (1, 1))) for au, w in expression.weights.items() if w}
        closure = sides.pop(EYES_CLOSED, np.zeros(2))
        vertices = self.rest.copy()

        def move(shape: np.ndarray, right: float, left: float | None = None) -> None:
            if right or left:
                even = left is None or left == right
                vertices[:] += shape * np.float32(right if even else right + (left - right) * rig.leftness)  # type: ignore[operator]

        for au, (right, left) in sides.items():
            move(self.shapes[au], right, left)
        move(self.motions["smile"], expression.own_smile)
        move(self.motions["jaw"], expression.jaw)
        move(self.motions["jaw_sideways"], expression.jaw_sideways)
        move(self.motions["tongue"], expression.tongue)
        move(self.motions["look_up" if expression.gaze[1] > 0 else "look_down"], abs(expression.gaze[1]))
        # Lips and lids may meet, but not pass through each other.
        gap = lip_gap(vertices[marks] - self.rest[marks])
        wanted = max(gap + expression.lips_cm, 0) * (1 - expression.seal)
        move(self.motions["lips"], max(wanted - gap, -1.0))
        gap = lip_gap(vertices[marks] - self.rest[marks])
        opening = lid_gaps(vertices[marks])
        still_open = np.maximum(opening, 0.38 * lid_gaps(self.rest[marks])) * (1 - closure) - 0.03 * closure
        move(self.motions["blink"], *((still_open - opening) / lid_gaps(self.motions["blink"][marks])))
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
        return Posed(vertices, _labels(sides, closure, gap, jaw), layers.astype(np.float32), expression.gaze, teeth)


def _labels(sides: dict[int, np.ndarray], closure: np.ndarray, gap_cm: float, jaw: float) -> np.ndarray:
    weights = {str(au): weight.max() for au, weight in sides.items()}
    weights |= {
        "25": np.interp(gap_cm, LIP_GAP_CM, np.linspace(0, 1, 6)),
        "26": jaw / JAW_DROP_AT_E,
        "27": np.interp(jaw, MOUTH_STRETCH, (0, 1)),
        str(EYES_CLOSED): closure.mean(),
    }
    for au in SIDED_AUS:
        weights[f"R{au}"], weights[f"L{au}"] = closure if au == EYES_CLOSED else sides[au]
    return MAX_INTENSITY * np.float32([weights[channel] for channel in CHANNELS]).clip(0, 1)


class Studio:
    """Makes avatars from a folder of rigs and a folder of portraits.

    unseen_rig: move the faces with FACSHuman's shapes, which are for tests only, instead of the training ones.
    """

    def __init__(self, rigs: Path, portraits: Path, *, unseen_rig: bool = False) -> None:
        self.rig = rig = Rig(rigs / "ict_facekit.npz")
        ict, head = sculpts.ict_sculpt(rig), rigs / "makehuman_head.npz"
        if unseen_rig:
            self._sculpts = [sculpts.facshuman_sculpt(rig, head, read_rig(rigs / "facshuman_aus.npz"))]
        else:
            self._sculpts = [ict, sculpts.makehuman_sculpt(rig, head), sculpts.muscle_sculpt(rig)]
        self._painter = Painter(rig)
        self._motions = {
            "jaw": rig.shapes["jawOpen"],
            "jaw_sideways": rig.shapes["jawLeft"],
            "lips": sculpts.lips_apart(rig),
            "tongue": sculpts.tongue_up(rig),
            "blink": rig.both("eyeBlink") * rig.skin[:, None],
            "look_up": 1.3 * rig.both("eyeLookUp") * rig.skin[:, None],
            "look_down": 1.3 * rig.both("eyeLookDown") * rig.skin[:, None],
            # The lids close in a straight line, which would cut through the eyeballs.
            "eyeballs_back": np.float32(~rig.skin & rig.on(Surface.EYE))[:, None] * np.float32([0, 0, -0.5]),  # type: ignore[arg-type]
        }
        self.portraits = fit_portraits(rig, portraits, {**ict, JAW: self._motions["jaw"], LIPS: self._motions["lips"]})

    def likeness(self, portraits: list[Portrait], rng: np.random.Generator) -> Avatar:
        """One person as photographed, or the average of several."""
        shares = np.full(len(portraits), 1 / len(portraits))
        rest = self.rig.neutral + _mix(portraits, "offsets", shares)
        return self._avatar(portraits, shares, shares, rest, self._shapes(rng), np.ones(3, np.float32), rng)

    def stranger(self, portraits: list[Portrait], rng: np.random.Generator) -> Avatar:
        """A new person: the upper and lower face mixed from these, on a head of its own, in another tone."""
        rig, shapes = self.rig, self._shapes(rng)
        upper, lower, build = rng.dirichlet(np.full(len(portraits), 0.12), 3)
        lower = upper if rng.random() < 0.4 else lower
        kinship = rng.uniform(0.2, 1)
        own = rng.normal(0, np.sqrt(rng.uniform(1.05, 1.8) - kinship**2), len(rig.identity)).astype(np.float32)
        rest = (
            rig.neutral + np.float32(kinship) * _mix(portraits, "offsets", build) + np.tensordot(own, rig.identity, 1)
        )
        rest += sculpts.random_relief(rig, rng)
        # Some faces rest a little like an AU, or like its opposite.
        for au, spread in RESTING_SPREAD.items():
            rest += np.float32(rng.normal(0, spread)) * shapes[au]
        rest[rig.on(Surface.TEETH, Surface.GUMS), 1] += rng.normal(-0.05, 0.1)
        rest[rig.on(Surface.TEETH, Surface.GUMS), 0] *= rng.uniform(0.95, 1.15)
        marks, blink, lips = rest[rig.landmarks], self._motions["blink"], self._motions["lips"]
        opening = np.clip(lid_gaps(marks).mean() * rng.uniform(0.65, 1.15), 0.42, 1.1)
        rest += blink * np.float32((opening - lid_gaps(marks).mean()) / lid_gaps(blink[rig.landmarks]).mean())
        rest += lips * np.float32(lip_gap(rig.neutral[rig.landmarks] - marks) - rng.uniform(0, 0.05))
        disguise = self._painter.disguise(_mix(portraits, "texture", upper), rng)
        return self._avatar(portraits, upper, lower, rest, shapes, disguise, rng)

    def _shapes(self, rng: np.random.Generator) -> sculpts.Sculpt:
        """A blend of the sculpts per AU, stronger here and weaker there, so that no one artist's hand is learned."""
        waves = np.sin(self.rig.neutral @ rng.normal(0, 0.3, (3, 8)) + rng.uniform(0, 7, 8)).astype(np.float32)
        shapes = {}
        for au in self._sculpts[0]:
            versions = [sculpt[au] for sculpt in self._sculpts if au in sculpt]
            shares = rng.dirichlet([0.7, 0.4, 0.4][: len(versions)]).astype(np.float32)
            unevenness = waves @ rng.normal(0, 0.03 if au in sculpts.LID_AUS else 0.07, (8, 3)).astype(np.float32)
            blend = np.tensordot(shares, versions, 1) * (1 + unevenness)
            # A grade means about the same amount of movement, whoever's sculpt prevails.
            usual = np.mean([np.linalg.norm(version[self.rig.landmarks]) for version in versions])
            shapes[au] = blend * np.float32(np.clip(usual / np.linalg.norm(blend[self.rig.landmarks]), 0.7, 1.4))
        return shapes

    def _avatar(
        self,
        portraits: list[Portrait],
        upper: np.ndarray,
        lower: np.ndarray,
        rest: np.ndarray,
        shapes: sculpts.Sculpt,
        disguise: np.ndarray,
        rng: np.random.Generator,
    ) -> Avatar:
        paint, marks = self._painter, self.rig.landmarks
        narrowing = LIDS_TIGHT_AT_E * lid_gaps(rest[marks]).mean() + lid_gaps(shapes[7][marks]).mean()
        blink = self._motions["blink"]
        shapes = {**shapes, 7: shapes[7] - blink * np.float32(max(narrowing, 0) / lid_gaps(blink[marks]).mean())}
        skin = paint.colour(_mix(portraits, "texture", upper), paint.cheeks)

        def mixed(name: str) -> np.ndarray:
            top, bottom = (_mix(portraits, name, shares) for shares in (upper, lower))
            top, bottom = (half * (skin / paint.colour(half, paint.cheeks)) for half in (top, bottom))
            return paint.with_inner_lips(top + paint.lower_face[..., None] * (bottom - top)) * disguise

        texture = mixed("texture")
        smile = (mixed("smile_texture") - texture) * ramp(self.rig.texels[..., 2:], 4, 7)
        smile *= ramp(self.rig.texels[..., 1:2], -8.5, -6.5)
        lower_face, around_eyes = paint.lower_face[..., None], paint.around_eyes[..., None]
        layers = [texture, smile * lower_face, smile * (1 - lower_face) * around_eyes]
        layers.append(paint.shut_eyes(texture, rng) - texture)

        age = rng.uniform(0, 0.3) * (rng.random() < 0.4)
        depths = np.array([age * rng.random(len(FURROWS)) ** 2, rng.uniform(SHALLOWEST, 0.6)])
        smile_weights = {
            au: float(lower @ [portrait.smile_weights[au] for portrait in portraits])
            for au in portraits[0].smile_weights
        }
        smile_weights[12] = FAINTEST_SMILE + (1 - FAINTEST_SMILE) * smile_weights[12]
        skin = paint.colour(texture, paint.cheeks)
        white = (0.35 + 0.55 * skin.max()) * rng.uniform(0.75, 1.1)
        iris, hair = (
            _mix(portraits, "iris", upper) * rng.uniform(0.7, 1.3),
            paint.colour(texture, paint.hair) * rng.uniform(0.3, 0.9),
        )
        teeth = white * rng.uniform(0.9, 1.3) * np.array([rng.uniform(0.8, 0.97), 0.95, 1])
        smiling = [portrait for portrait in portraits if portrait.teeth is not None]
        lender = smiling[rng.integers(len(smiling))] if smiling and rng.random() < 0.7 else None
        if np.ptp(upper) == 0 and len(portraits) > 1:  # an average face has nobody's teeth
            lender = None
        return Avatar(
            rig=self.rig,
            traits=portraits[int(upper.argmax())].traits,
            rest=rest.astype(np.float32),
            shapes=shapes,
            motions={**self._motions, "smile": _mix(portraits, "smile_offsets", lower)},
            smile_weights=smile_weights,
            textures=np.stack(layers, axis=2, dtype=np.float32),
            teeth=lender
            and np.float32(lender.teeth * np.sqrt(skin.sum() / paint.colour(lender.texture, paint.cheeks).sum())),  # type: ignore[arg-type]
            furrows=paint.furrows(rng),
            furrow_depths=depths,
            colours=np.float32([skin, hair, iris, white * np.array([0.9, 0.93, 1]), teeth]),  # type: ignore[arg-type]
        )


def _mix(portraits: list[Portrait], name: str, shares: np.ndarray) -> np.ndarray:
    parts = [(np.float32(share), getattr(one, name)) for one, share in zip(portraits, shares, strict=True)]
    return np.asarray(sum(share * values for share, values in parts if share > 1e-3))

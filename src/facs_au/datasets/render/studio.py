"""Make avatars from rigs and portraits."""

from pathlib import Path

import numpy as np

from facs_au.datasets.render import sculpts
from facs_au.datasets.render.avatar import Avatar
from facs_au.datasets.render.portraits import Portrait, PortraitFitter
from facs_au.datasets.render.raster import ramp
from facs_au.datasets.render.rig import JAW, LIPS, Rig, Surface, lid_gaps, lip_gap, read_rig
from facs_au.datasets.render.skin import FURROWS, SHALLOWEST, Painter

RESTING_SPREAD = {
    1: 0.06,
    2: 0.07,
    4: 0.06,
    10: 0.07,
    12: 0.07,
    14: 0.08,
    15: 0.12,
    17: 0.12,
    18: 0.09,
    20: 0.07,
    24: 0.12,
}
CROSSED_SHARE = 0.75  # of the strangers
MUSCLE_VARIANTS = 24
LIDS_TIGHT_AT_E = 0.5  # the least share of the eye's opening that AU7 takes


class Studio:
    """Makes avatars from a folder of rigs and a folder of portraits.

    unseen_rig: move the faces with FACSHuman's shapes, which are for tests only, instead of the training ones.
    """

    def __init__(self, rigs: Path, portraits: Path, *, unseen_rig: bool = False) -> None:
        self.rig = rig = Rig(rigs / "ict_facekit.npz")
        ict, head = sculpts.ict_sculpt(rig), rigs / "makehuman_head.npz"
        if unseen_rig:
            self._artists = [[sculpts.facshuman_sculpt(rig, head, read_rig(rigs / "facshuman_aus.npz"))]]
        else:
            variants = [sculpts.muscle_sculpt(rig, np.random.default_rng(seed)) for seed in range(MUSCLE_VARIANTS)]
            self._artists = [[ict], [sculpts.makehuman_sculpt(rig, head)], variants]
        self._painter = Painter(rig)
        self._motions = {
            "jaw": rig.shapes["jawOpen"],
            "jaw_sideways": rig.shapes["jawLeft"],
            "mouth_sideways": (rig.shapes["mouthLeft"] - rig.shapes["mouthRight"]) / 2,
            "jaw_forward": rig.shapes["jawForward"],
            "cheek_puff": rig.both("cheekPuff"),
            "lower_lip": sculpts.lower_lip(rig),
            "lips": sculpts.lips_apart(rig),
            "tongue": sculpts.tongue_up(rig),
            "blink": rig.both("eyeBlink") * rig.skin[:, None],
            "look_up": 1.3 * rig.both("eyeLookUp") * rig.skin[:, None],
            "look_down": 1.3 * rig.both("eyeLookDown") * rig.skin[:, None],
            # The lids close in a straight line, which would cut through the eyeballs.
            "eyeballs_back": rig.on(Surface.EYE)[:, None] * np.array([0, 0, -0.5], np.float32),
        }
        self.fitter = PortraitFitter(rig, portraits, {**ict, JAW: self._motions["jaw"], LIPS: self._motions["lips"]})
        self.portraits = self.fitter.portraits

    def likeness(self, portraits: list[Portrait], rng: np.random.Generator) -> Avatar:
        """One person as photographed, or the average of several."""
        shares = np.full(len(portraits), 1 / len(portraits))
        rest = self.rig.neutral + _mix(portraits, "offsets", shares)
        return self._avatar(portraits, shares, shares, rest, self._shapes(rng), np.ones(3, np.float32), rng)

    def stranger(self, portraits: list[Portrait], rng: np.random.Generator) -> Avatar:
        """A new person: the upper and lower face mixed from these, on a head of its own, in another tone."""
        rig, shapes = self.rig, self._shapes(rng)
        upper, lower, build = rng.dirichlet(np.full(len(portraits), 0.4 / len(portraits)), 3)
        lower = upper if rng.random() < 0.4 else lower
        kinship = rng.uniform(0.2, 1)
        unlike = rng.normal(0, np.sqrt(rng.uniform(1.05, 1.8) - kinship**2), len(rig.identity)).astype(np.float32)
        rest = (
            rig.neutral
            + np.float32(kinship) * _mix(portraits, "offsets", build)
            + np.tensordot(unlike, rig.identity, 1)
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
        top, bottom = (_mix(portraits, "texture", shares) for shares in (upper, lower))
        disguise = self._painter.disguise(top, rng)
        if rng.random() < CROSSED_SHARE:
            disguise *= self._painter.crossing(top, bottom, [portrait.texture for portrait in portraits], rng)
        return self._avatar(portraits, upper, lower, rest, shapes, disguise, rng)

    def _shapes(self, rng: np.random.Generator) -> sculpts.Sculpt:
        """A blend of the sculpts per AU, stronger here and weaker there, so that no one artist's hand is learned."""
        waves = np.sin(self.rig.neutral @ rng.normal(0, 0.3, (3, 8)) + rng.uniform(0, 7, 8)).astype(np.float32)
        shapes = {}
        for au in sculpts.SCULPTED_AUS:
            versions = [own[rng.integers(len(own))][au] for own in self._artists if au in own[0]]
            shares = rng.dirichlet([0.6, 0.4, 0.45][: len(versions)]).astype(np.float32)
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
        skin = paint.colour(texture, paint.cheeks)
        white = (0.35 + 0.55 * skin.max()) * rng.uniform(0.75, 1.1)
        iris = _mix(portraits, "iris", upper) * rng.uniform(0.7, 1.3)
        hair = paint.colour(texture, paint.hair) * rng.uniform(0.3, 0.9)
        teeth = white * rng.uniform(0.9, 1.3) * np.array([rng.uniform(0.8, 0.97), 0.95, 1])
        grins = [(one.teeth, one.texture) for one in portraits if one.teeth is not None]
        photographed = None
        if grins and rng.random() < 0.7:
            grin, around = grins[rng.integers(len(grins))]
            if np.ptp(upper) or len(portraits) == 1:  # an average face has nobody's teeth
                photographed = grin * np.float32(np.sqrt(skin.sum() / paint.colour(around, paint.cheeks).sum()))
        return Avatar(
            rig=self.rig,
            traits=portraits[int(upper.argmax())].traits,
            rest=rest.astype(np.float32),
            shapes=shapes,
            motions={**self._motions, "smile": _mix(portraits, "smile_offsets", lower)},
            smile_weights=smile_weights,
            textures=np.stack(layers, axis=2, dtype=np.float32),
            teeth=photographed,
            lower_lid_rise=rng.spawn(1)[0].uniform(0, 1.7),
            furrows=paint.furrows(rng),
            furrow_depths=depths,
            colours=np.array([skin, hair, iris, white * np.array([0.9, 0.93, 1]), teeth], np.float32),
        )


def _mix(portraits: list[Portrait], name: str, shares: np.ndarray) -> np.ndarray:
    parts = [(np.float32(share), getattr(one, name)) for one, share in zip(portraits, shares, strict=True)]
    return np.asarray(sum(share * values for share, values in parts if share > 1e-3))

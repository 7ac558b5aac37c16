"""Random expressions and scenes: single frames, and sequences that move between them."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from facs_au.aus import EYES_CLOSED, SIDED_AUS
from facs_au.common.rigid import angles_of, rotation
from facs_au.datasets.render.avatar import LIP_SUCK, MOTIONS, Expression
from facs_au.datasets.render.rig import JAW
from facs_au.datasets.render.scene import KINECT, Scene
from facs_au.datasets.render.shading import Light
from facs_au.frame import Camera

# AUs that often come together; any one of a group may be left out.
UPPER = [
    (1,),
    (2,),
    (4,),
    (5,),
    (6,),
    (7,),
    (43,),
    (43,),
    (1, 2),
    (1, 2, 5),
    (1, 4),
    (4, 7),
    (4, 5),
    (6, 7),
    (1, 2, 4, 5),
]
LOWER = [
    *((au,) for au in (9, 10, 11, 12, 14, 15, 16, 17, 18, 20, 22, 23, 24, 28, JAW, JAW)),
    *((au,) for au in (11, 14, 18, 18, 22, 23, 24, 28, 28)),  # again, as they are in few groups
    *((12, JAW), (15, 17), (17, 24), (17, 23), (10, 16), (16, 20), (22, JAW), (14, 17), (9, 10), (11, 15), (20, JAW)),
    *((12, 17), (12, 24), (12, 16, JAW), (14, 24), (15, 20), (9, 17), (10, 17)),
    *((20,), (20,), (16, 20), (15, 16, 20), (15, 17), (15,), (9,), (9, 10, 16), (24,), (17, 18)),
]
EMOTIONS = [
    *((6, 12), (6, 7, 12, JAW), (6, 10, 12), (1, 2, 5, JAW), (1, 2, 5, JAW), (1, 2, 4, 5, 20, JAW), (1, 4, 15, 17)),
    *((4, 5, 7, 23), (4, 7, 17, 24), (4, 7, 10, 16), (4, 6, 7, 9, 10), (4, 6, 7, 43), (4, 43, JAW)),
    *((4, 6, 7, 9, 43), (6, 7, 43), (4, 6, 7, 9, 10, 20, 43), (4, 6, 7, 17, 24, 43), (4, 7, 9), (4, 15, 17)),
]
# How often one AU brings another along, as they do on real faces.
COMPANIONS = {
    (12, 6): 0.5, (6, 7): 0.55, (4, 7): 0.45, (1, 2): 0.3, (2, 1): 0.5, (2, 5): 0.25, (5, 2): 0.25, (9, 4): 0.3,
    (9, 7): 0.4, (9, 6): 0.25, (15, 17): 0.4, (12, 10): 0.2, (12, 14): 0.1, (24, 17): 0.25, (23, 24): 0.2,
}  # fmt: skip
SEALING = {17, 23, 24, 28}  # these press the lips together
RESTING_SHARE = 0.12
LOPSIDED_SHARE = 0.3  # of the expressions; most of their AUs are then stronger on one and the same side
MOVEMENT_SHARE = 0.12  # of the expressions are of the cheeks, or of the jaw or mouth to one side
DROOPING_SHARE = 0.05  # are lids at any height, and little else
# Of the expressions, these are made with one half of the face: winks, a cocked or lowered brow, a sneer, a smirk.
ONE_SIDED_SHARE = 0.07
ONE_SIDED = [(43,), (43, 7), (43, 6, 7), (43, 4, 6, 7, 12), (2,), (2,), (4,), (4,), (4, 7)]
ONE_SIDED += [(9, 10), (10,), (14,), (20,)]
LOOKING_DOWN_SHARE = 0.1
DRIFTING, DRIFT = (1, 2, 4, 7, 12, 14, 15, 17, 18, 20, 23, 24), (0.02, 0.06)
LEADING_EYES_SHARE = 0.3
PROP_SHARES = {"hair": 0.6, "glasses": 0.2, "fringe": 0.1, "sunglasses": 0.025, "mask": 0.02, "hand": 0.07, "bar": 0.02}


def resting(rng: np.random.Generator) -> Expression:
    spread = rng.choice([0.4, 1.0])
    return Expression(
        gaze=(np.clip(rng.normal(0, 0.28 * spread), -0.6, 0.6), np.clip(rng.normal(-0.03, 0.2 * spread), -0.45, 0.35))
    )


def drifted(expression: Expression, scene: Scene, restless: float, rng: np.random.Generator) -> Expression:
    """No real face comes back to quite the same rest. Eyes often lead the head, and real lids follow them farther
    than the rig's do. restless: from 0 to 1, for this person."""
    across, up = expression.gaze
    if rng.random() < LEADING_EYES_SHARE and 5 not in expression.weights:
        up = np.clip(-scene.angles[0] * rng.uniform(0.3, 1.3), -0.45, 0.35)
    if rng.random() < LOOKING_DOWN_SHARE and not expression.weights.keys() & {5, EYES_CLOSED}:
        up = rng.uniform(-0.7, -0.35)
    drift = rng.normal(0, np.interp(restless, (0, 1), DRIFT), len(DRIFTING))
    lids_cm = up * rng.uniform(0, 0.6 if up > 0 else 0.5) + rng.normal(0, 0.06 * restless)
    return replace(expression, gaze=(across, up), drift=dict(zip(DRIFTING, drift, strict=True)), lids_cm=lids_cm)


def random_expression(rng: np.random.Generator) -> Expression:
    expression, kind = resting(rng), rng.random()

    def pick(groups: list[tuple[int, ...]] | list[tuple[int]]) -> tuple[int, ...]:
        return groups[rng.integers(len(groups))]

    if kind < RESTING_SHARE:
        return expression
    upper = pick(UPPER) if rng.random() < 0.55 else ()
    one_sided = 0 < 1 - MOVEMENT_SHARE - DROOPING_SHARE - kind < ONE_SIDED_SHARE
    if kind > 1 - MOVEMENT_SHARE:
        name = str(rng.choice(["cheek_puff", "jaw_forward", *2 * ["jaw_sideways", "mouth_sideways"]]))
        setattr(expression, name, rng.uniform(0.3, 1.3) * (rng.choice([-1, 1]) if "sideways" in name else 1))
        expression.seal = float(name == "cheek_puff" or rng.random() < 0.4)
        groups = [upper, (JAW,) if not expression.seal and rng.random() < 0.25 else ()]
    elif kind > 1 - MOVEMENT_SHARE - DROOPING_SHARE:
        expression.weights[EYES_CLOSED] = rng.uniform(0.1, 0.75)
        groups = [((), (), (1, 2), (4,), (JAW,))[rng.integers(5)]]
    elif one_sided:
        groups = [pick(ONE_SIDED)]
    elif kind < 0.19:
        expression.own_smile = rng.uniform(0.3, 1.15)
        expression.seal = float(rng.random() < 0.15)
        groups = [upper if rng.random() < 0.5 else (), (JAW,) if rng.random() < 0.15 else ()]
    elif kind < 0.22:
        groups = [upper if rng.random() < 0.5 else (), (12,)]
        expression.lips_cm, expression.weights[JAW] = rng.uniform(0, 0.45), rng.uniform(0, 0.4)
    elif kind < 0.35:
        groups = [pick(EMOTIONS)]
    elif kind < 0.37:
        groups = [pick(UPPER)]
    else:
        groups = [upper, pick(LOWER)]
    for group in groups:
        level = rng.uniform(0.4 if one_sided else 0.12, 1.1)
        for au in group:
            if len(group) < 3 or rng.random() < 0.85:
                expression.weights[au] = min(level * (rng.uniform(0.6, 1.3) if len(group) > 1 else 1), 1.15)
    return _made_natural(expression, rng, one_sided=one_sided)


def _made_natural(expression: Expression, rng: np.random.Generator, *, one_sided: bool) -> Expression:
    weights = expression.weights
    for (leader, follower), chance in COMPANIONS.items():
        if leader in weights and follower not in weights and rng.random() < chance:
            weights[follower] = weights[leader] * rng.uniform(0.3, 0.9)
    if expression.own_smile and 7 not in weights and rng.random() < 0.4:
        weights[7] = expression.own_smile * rng.uniform(0.1, 0.4)
    expression.jaw = weights.pop(JAW, 0) ** 1.4 * (0.55 if 12 in weights or expression.own_smile else 1.05)
    expression.tongue = rng.random() ** 2
    if LIP_SUCK in weights and rng.random() < 0.5:
        expression.rolled_lips = tuple(rng.permutation([1, rng.uniform(-0.3, 0.5)]).clip(0))
    if EYES_CLOSED in weights:
        weights[EYES_CLOSED] = min(1.5 * weights[EYES_CLOSED], 1)
        if 7 in weights and 6 in weights:  # squeezed shut
            weights[EYES_CLOSED] = min(2 * weights[EYES_CLOSED], 1)
        elif 7 in weights:  # which nobody can see on eyes that are shut lightly
            weights[7] *= 1 - weights[EYES_CLOSED]
    if 5 in weights:
        expression.gaze = expression.gaze[0], expression.gaze[1] / 2
    lopsided, weaker_side = rng.random() < LOPSIDED_SHARE, rng.permutation(2)
    for au in weights:
        if au in SIDED_AUS and (one_sided or (lopsided and rng.random() < 0.8)):
            expression.sides[au] = tuple(np.where(weaker_side, max(rng.uniform(-0.4, 0.6), 0), 1))
        elif au != EYES_CLOSED and rng.random() < 0.3:
            expression.sides[au] = tuple(rng.permutation([1, rng.uniform(0.75, 1)]))
    if SEALING & weights.keys():
        expression.seal = 1.0
    elif 20 in weights and rng.random() < 0.4:  # a grimace, which bares the teeth
        expression.lips_cm = rng.uniform(0.2, 0.8)
    elif not expression.lips_cm:
        often_shut = weights.keys() & {12, 14, 15, 18, 9, 11, 20} and expression.jaw < 0.15
        if (often_shut and rng.random() < 0.55) or (0 < expression.jaw < 0.25 and rng.random() < 0.1):
            expression.seal = 1.0
        elif rng.random() < 0.2:
            expression.lips_cm = rng.uniform(0.1, 0.35)
    return expression


def random_light(rng: np.random.Generator, *, infrared: bool) -> Light:
    if infrared:  # the lamp sits beside the lens
        direction = (rng.normal(0, 0.08), rng.normal(0, 0.08), -1.0)
        strength, gloss, reach, contrast = rng.uniform((0.35, 0, 2, 0.45), (0.9, 0.25, 12, 1))
        return Light(direction, strength, gloss, reach, infrared=True, contrast=contrast)
    direction = (rng.normal(0, 0.65), rng.normal(-0.4, 0.5), -rng.uniform(0.4, 1))
    return Light(
        direction,
        rng.uniform(0.05, 0.8),
        rng.uniform(0, 0.4) ** 2,
        rng.uniform(1, 3.5),
        contrast=rng.uniform(0.7, 1.25),
    )


def random_turn(rng: np.random.Generator, spread: float) -> np.ndarray:
    """Radians from facing the camera."""
    return np.radians((rng.normal(0, spread, 3) * (15, 24, 9)).clip((-45, -88, -35), (45, 88, 35)))


def random_scene(rng: np.random.Generator, *, plain: bool = False) -> Scene:
    """The part of some camera's picture that holds the head. plain: nothing hides it, and it turns 45° at most."""
    distance, infrared = np.exp(rng.uniform(np.log(0.35), np.log(1.6))), rng.random() < 0.27
    eye_distance = rng.uniform(18, 36) if infrared else np.exp(rng.uniform(np.log(22), np.log(62)))  # pixels
    focal, side = eye_distance * distance / 0.063, round(4 * eye_distance)
    off_axis = rng.normal(0, 0.12, 2)
    centre = side / 2 - focal * off_axis + (0, 0.25 * eye_distance)
    turn = random_turn(rng, rng.choice([0.3, 1.0, 1.8], p=[0.27, 0.53, 0.2]))
    if plain:
        turn /= max(1, np.hypot(*turn[:2]) / np.radians(45))
    facing = rotation(np.array([-np.arctan(off_axis[1]), np.arctan(off_axis[0]), 0]))
    return Scene(
        position_m=(*(distance * off_axis), distance),
        angles=tuple(angles_of(facing @ rotation(turn))),
        camera=Camera(focal, focal, *centre),
        size=(side, side),
        light=random_light(rng, infrared=infrared),
        props=tuple(
            prop for prop, share in PROP_SHARES.items() if rng.random() < share and (prop == "hair" or not plain)
        ),
        setting=int(rng.integers(1 << 31)),
        exposure=np.exp(rng.normal(-0.1, 0.25)).clip(0.3, 1.3),
        dapple=0.3 * rng.random() ** 3,
        blur_pixels=0.3 + rng.random() ** 2 * eye_distance / 45,
        noise=6 * rng.random() ** 2,
        with_depth=distance > 0.5 and rng.random() < 0.6,
    )


def facing_the_camera(expression: Expression, scene: Scene) -> Expression:
    """With the eyes turned to the lens, as far as they go."""
    x, y, _ = -np.array(scene.position_m) @ rotation(np.array(scene.angles)) / np.linalg.norm(scene.position_m)
    return replace(expression, gaze=(np.arcsin(x).clip(-0.6, 0.6), np.arcsin(-y).clip(-0.45, 0.4)))


def kinect_scene(rng: np.random.Generator) -> Scene:
    """The head's part of a Kinect v1's VGA colour picture, from 0.6 to 1 m, in ordinary light."""
    distance = rng.uniform(0.6, 1.0)
    side = round(4 * 0.063 * KINECT.fx / distance)
    camera, light = replace(KINECT, cx=side / 2, cy=0.56 * side), random_light(rng, infrared=False)
    props = ("hair",) * (rng.random() < PROP_SHARES["hair"])
    return Scene((0, 0, distance), (0, 0, 0), camera, (side, side), light, props, int(rng.integers(1 << 31)))


def blend(first: Expression, second: Expression, share: float) -> Expression:
    """Between two expressions, eased at both ends."""
    share = share * share * (3 - 2 * share)

    def between(a: float | tuple[float, float], b: float | tuple[float, float]) -> np.ndarray:
        return np.add(a, share * np.subtract(b, a))

    mixed = Expression(gaze=tuple(between(first.gaze, second.gaze)))
    mixed.rolled_lips = tuple(between(first.rolled_lips, second.rolled_lips))
    for name in (*MOTIONS, "lips_cm", "seal", "own_smile"):
        setattr(mixed, name, float(between(getattr(first, name), getattr(second, name))))
    for au in sorted(first.weights.keys() | second.weights.keys()):
        ends = [tuple(each.weights.get(au, 0) * np.array(each.sides.get(au, (1, 1)))) for each in (first, second)]
        mixed.weights[au], mixed.sides[au] = 1, tuple(between(*ends))
    return mixed


def with_eyes_shut(expression: Expression, closure: float) -> Expression:
    """Both eyes shut by at least this share."""
    sides = expression.weights.get(EYES_CLOSED, 0) * np.array(expression.sides.get(EYES_CLOSED, (1, 1)))
    return replace(
        expression,
        weights={**expression.weights, EYES_CLOSED: 1},
        sides={**expression.sides, EYES_CLOSED: tuple(np.maximum(sides, closure))},
    )


def random_sequence(rng: np.random.Generator, frames: int, fps: float) -> Iterator[tuple[Expression, Scene]]:
    """Someone before a Kinect who rests, makes faces, blinks and looks about."""
    distance = rng.uniform(0.6, 1.0)
    scene = Scene(light=random_light(rng, infrared=rng.random() < 0.2), setting=int(rng.integers(1 << 31)))
    seconds = frames / fps
    # Each expression is reached, held, and left for rest again.
    times, poses = [0.0, 1.0], [resting(rng)] * 2
    while times[-1] <= seconds:
        for pose in (random_expression(rng), resting(rng)):
            times += (times[-1] + np.cumsum([rng.uniform(0.2, 0.5), rng.uniform(0.3, 1.0)])).tolist()
            poses += [pose, pose]
    blinks = np.cumsum(rng.uniform(1.5, 4, int(seconds) + 1))
    rates, phases, reach = rng.uniform(0.3, 1.2, 6), rng.uniform(0, 7, 6), np.r_[0.18, 0.35, 0.1, 0.06, 0.03, 0.04]
    for time in np.arange(frames) / fps:
        index, share = divmod(np.interp(time, times, np.arange(len(times))), 1)
        expression = blend(poses[int(index)], poses[int(index) + 1], share)
        closure = np.clip(1.3 - abs(time - blinks).min() / 0.1, 0, 1)
        sway = reach * np.sin(rates * time + phases)
        moved = replace(scene, angles=tuple(sway[:3]), position_m=tuple(sway[3:] + np.r_[0, 0, distance]))
        yield with_eyes_shut(expression, closure), moved

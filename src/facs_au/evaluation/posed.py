"""Rendered stand-ins for a posed data set such as CK+: one person per portrait, with exact landmarks and labels."""

from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from facs_au.common.imaging import to_rgb
from facs_au.common.parallel import run_all
from facs_au.datasets.labelled import Example
from facs_au.datasets.render import acting
from facs_au.datasets.render.avatar import Avatar, Expression
from facs_au.datasets.render.scene import Scene, render
from facs_au.datasets.render.studio import Studio
from facs_au.evaluation.boxed import Frames
from facs_au.frame import Camera

APEX_WEIGHTS = (0.7, 1.0)  # of an expression's strongest movement, where 1 is grade E
TURN_SPREAD = 0.2  # standard deviations of 3 degrees in pitch and 5 in yaw
SIDE_PX, FOCAL_PX = 224, 700.0  # 63 pixels between the eyes


def posed_frames(rigs: Path, portraits: Path, per_person: int, *, varied: bool, seed: int, jobs: int | None) -> Frames:
    """Frontal faces at the apex of an expression in a studio's light; if `varied`, any that `synth --plain` makes."""
    studio = Studio(rigs, portraits)

    def shoot(index: int) -> list[tuple[int, np.ndarray, np.ndarray, np.ndarray]]:
        rng = np.random.default_rng([seed, index])
        avatar = studio.likeness([studio.portraits[index]], rng)
        examples = (_example(avatar, rng, varied=varied) for _ in range(per_person))
        return [(index, _grey(frame.image), truth.pixels, labels) for frame, labels, _, truth in examples if truth]

    shots: list[list] = run_all(shoot, range(len(studio.portraits)), "rendering", jobs)
    person, images, points, labels = zip(*(shot for sitting in shots for shot in sitting), strict=True)
    return Frames(np.array(person), list(images), np.array(points), np.array(labels))


def _example(avatar: Avatar, rng: np.random.Generator, *, varied: bool) -> Example:
    if varied:
        expression, scene = acting.random_expression(rng), acting.random_scene(rng, plain=True)
    else:
        expression = _apex(rng)
        scene = Scene(
            angles=tuple(acting.random_turn(rng, TURN_SPREAD)),
            camera=Camera(FOCAL_PX, FOCAL_PX, SIDE_PX / 2, SIDE_PX / 2),
            size=(SIDE_PX, SIDE_PX),
            setting=int(rng.integers(1 << 31)),
        )
    return render(avatar, expression, replace(scene, with_depth=False), rng)


def _apex(rng: np.random.Generator) -> Expression:
    """A random expression, taken to its peak with the eyes on the camera."""
    strongest = 0.0
    while not strongest:
        expression = acting.random_expression(rng)
        strongest = max(expression.jaw, expression.own_smile, *expression.weights.values())
    gain = max(rng.uniform(*APEX_WEIGHTS) / strongest, 1)
    weights = {au: gain * weight for au, weight in expression.weights.items()}
    jaw, own_smile = gain * expression.jaw, gain * expression.own_smile
    return replace(expression, weights=weights, jaw=jaw, own_smile=own_smile, gaze=(0, 0))


def _grey(image: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(to_rgb(image, False, metered=image), cv2.COLOR_RGB2GRAY)

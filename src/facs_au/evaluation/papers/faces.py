"""The faces that the experiments run on, tracked in a labelled set or rendered, and their folds."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import cv2
import numpy as np
from sklearn.model_selection import GroupKFold

from facs_au.aus import STILL_AUS
from facs_au.common.head import head_shape
from facs_au.common.imaging import to_rgb
from facs_au.common.parallel import run_all
from facs_au.datasets.render import acting
from facs_au.datasets.render.avatar import Avatar, Expression
from facs_au.datasets.render.scene import Scene, render
from facs_au.datasets.render.studio import Studio
from facs_au.errors import InputError
from facs_au.features.distances import variation_rates
from facs_au.frame import Camera
from facs_au.training.samples import AT_REST_BELOW, CALIBRATION_TURN, Samples

FOLDS = 5
APEX_WEIGHTS = (0.7, 1.0)  # of an expression's strongest movement, where 1 is grade E
TURN_SPREAD = 0.2  # standard deviations of 3 degrees in pitch and 5 in yaw
SIDE_PX, FOCAL_PX = 224, 700.0  # 63 pixels between the eyes
Fold = tuple[np.ndarray, np.ndarray]  # rows to train on, and to test on


class FaceImages(NamedTuple):
    """For the CJCRF paper."""

    person: np.ndarray  # (n,)
    images: list[np.ndarray]  # uint8 grey
    points: np.ndarray  # (n, 68, 2) the true landmarks
    labels: np.ndarray  # (n, len(CHANNELS))


class FaceDistances(NamedTuple):
    """For the intensity paper."""

    person: np.ndarray
    features: np.ndarray  # (n, 2278) against the person's neutral face
    grades: np.ndarray  # (n, len(STILL_AUS)); NaN where not known
    at_rest: np.ndarray


def folds_by_person(person: np.ndarray, which: str = "") -> list[Fold]:
    """which: says who was counted, if not everybody was."""
    if (people := len(np.unique(person))) < FOLDS:
        raise InputError(f"{FOLDS} folds need as many people, and there are {people}{which}")
    return list(GroupKFold(FOLDS).split(person, groups=person))


def tracked_distances(samples: Samples) -> FaceDistances:
    """Each face's first frontal frame at rest is its neutral face, and no sample. A face without one is left out."""
    shapes = np.array([head_shape(samples.landmarks(row)) for row in range(len(samples))], np.float32)
    usable, rows, features = samples.at_rest & (samples.turn < CALIBRATION_TURN), [], []
    for own in samples.rows_by_face():
        for neutral in own[usable[own]][:1]:
            if len(others := own[own != neutral]):
                rows += others.tolist()
                features += list(variation_rates(shapes[others], shapes[neutral]))
    grades = samples.grades[rows, : len(STILL_AUS)]
    return FaceDistances(samples.person[rows], np.array(features), grades, samples.at_rest[rows])


def exact_distances(studio: Studio, per_person: int, seed: int, jobs: int | None) -> FaceDistances:
    """From the rig's own landmarks, in the expressions of `facs-au synth`."""

    def pose(avatar: Avatar, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        posed, marks = avatar.pose(acting.random_expression(rng)), studio.rig.landmarks
        shape_m, rest_m = (vertices[marks].astype(float) / 100 for vertices in (posed.vertices, avatar.rest))
        return variation_rates(shape_m, rest_m).astype(np.float32), posed.labels

    person, features, labels = map(np.array, _for_each_portrait(pose, studio, per_person, seed, jobs))
    return FaceDistances(person, features, labels[:, : len(STILL_AUS)], labels.max(axis=1) < AT_REST_BELOW)


def posed_images(studio: Studio, per_person: int, seed: int, jobs: int | None, *, varied: bool) -> FaceImages:
    """As in CK+, frontal faces at an expression's apex in even light; if `varied`, any that `synth --plain` makes."""

    def shoot(avatar: Avatar, rng: np.random.Generator) -> tuple[Any, ...]:
        expression = acting.random_expression(rng) if varied else _apex(rng)
        scene = acting.random_scene(rng, plain=True) if varied else _frontal(rng)
        frame, labels, _, truth = render(avatar, expression, replace(scene, with_depth=False), rng)
        grey = cv2.cvtColor(to_rgb(frame.image, False, metered=frame.image), cv2.COLOR_RGB2GRAY)
        return grey, truth and truth.pixels, labels

    person, images, points, labels = _for_each_portrait(shoot, studio, per_person, seed, jobs)
    return FaceImages(np.array(person), list(images), np.array(points), np.array(labels))


def _for_each_portrait(make: Callable[..., tuple], studio: Studio, count: int, seed: int, jobs: int | None) -> list:
    """One person per portrait, `count` times. Returns the people's numbers, then each of `make`'s values."""

    def sitting(person: int) -> list[tuple]:
        rng = np.random.default_rng([seed, person])
        avatar = studio.likeness([studio.portraits[person]], rng)
        return [(person, *make(avatar, rng)) for _ in range(count)]

    rows = [row for own in run_all(sitting, range(len(studio.portraits)), "rendering", jobs) for row in own]
    return list(zip(*rows, strict=True))


def _frontal(rng: np.random.Generator) -> Scene:
    angles, camera = tuple(acting.random_turn(rng, TURN_SPREAD)), Camera(FOCAL_PX, FOCAL_PX, SIDE_PX / 2, SIDE_PX / 2)
    return Scene(angles=angles, camera=camera, size=(SIDE_PX, SIDE_PX), setting=int(rng.integers(1 << 31)))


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

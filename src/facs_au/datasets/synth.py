"""Render a labelled set: seeded, in parallel, and resumed where it was stopped."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np

from facs_au.common.parallel import run_all
from facs_au.datasets.render import acting
from facs_au.datasets.render.avatar import Avatar
from facs_au.datasets.render.photographs import rephotographed
from facs_au.datasets.render.scene import render
from facs_au.datasets.render.studio import Studio
from facs_au.datasets.rendered import Person, read_person, write_person
from facs_au.errors import InputError

FAMILY_SIZE = 10  # portraits that are mixed with each other, and so must stay on one side of a split
RESTING_FRAMES = 2  # each person's stills begin with these, near frontal and unhidden, to calibrate on
TEXTURED_SHARE = 0.65
FPS = 30.0
SEATED_SHARE = 0.55  # of the people keep one camera and light, as users do after they calibrate
EYE_CONTACT_SHARE = 0.3
KINECT_TURN_SPREAD = 0.7  # 10° in pitch and 17° in yaw


@dataclass(frozen=True)
class Recipe:
    frames: int  # per person
    seed: int
    as_photographed: bool = False  # each person is one portrait, instead of a new mix of several
    sequences: bool = False
    plain: bool = False  # see `acting.random_scene`
    unseen_rig: bool = False
    kinect: bool = False  # see `acting.kinect_scene`
    photographs: bool = False  # the portraits themselves, instead of renders


def synthesise(
    rigs: Path,
    portraits: Path,
    output: Path,
    people: int,
    recipe: Recipe,
    credit: str,
    jobs: int | None = None,
    textures: Sequence[Path] = (),
) -> None:
    """textures: neutral photographs, which most new people then take their face from."""
    folders = [output / f"{index:05}" for index in range(people)]
    done = {folder: person for folder in folders if (person := read_person(folder))}
    if any(person.recipe != repr(recipe) for person in done.values()):
        raise InputError(f"{output} holds people who were rendered with other options; choose another folder")
    if len(done) == people:
        return
    studio = Studio(rigs, portraits, unseen_rig=recipe.unseen_rig)
    unmixed = recipe.as_photographed or recipe.photographs
    count = len(studio.portraits) if unmixed else math.ceil(len(studio.portraits) / FAMILY_SIZE)

    def make(index: int) -> None:
        rng = np.random.default_rng([recipe.seed, index])
        family = studio.portraits[index % count :: count]
        if textures and not unmixed and rng.random() < TEXTURED_SHARE:
            donor = family[rng.integers(len(family))]
            fits = (studio.fitter.photograph(textures[each], donor) for each in rng.permutation(len(textures)))
            family = [next(filter(None, fits), donor)]
        avatar = studio.likeness(family, rng) if unmixed else studio.stranger(family, rng)
        if recipe.photographs:
            examples = rephotographed(portraits, family[0], recipe.frames, rng)
        else:
            shots = list(acting.random_sequence(rng, recipe.frames, FPS) if recipe.sequences else _stills(recipe, rng))
            examples = (render(avatar, *shot, rng, frame / FPS) for frame, shot in enumerate(shots))
        name = "+".join(portrait.name for portrait in family)
        person = Person(name, not recipe.sequences, credit, _traits(avatar), repr(recipe))
        write_person(folders[index], person, examples, rng)

    run_all(make, [index for index, folder in enumerate(folders) if folder not in done], "rendering", jobs)


def _stills(recipe: Recipe, rng: np.random.Generator) -> Iterator[tuple[acting.Expression, acting.Scene]]:
    seat = acting.kinect_scene(rng) if recipe.kinect else None
    if not (recipe.kinect or recipe.plain) and rng.random() < SEATED_SHARE:
        seat = acting.random_scene(rng, plain=True)
        seat = replace(seat, props=seat.props + ("glasses",) * (rng.random() < acting.PROP_SHARES["glasses"]))
    restless = None if recipe.as_photographed else rng.random()
    for frame in range(recipe.frames):
        resting = frame < RESTING_FRAMES
        scene = seat or acting.random_scene(rng, plain=recipe.plain or resting)
        if resting or seat:
            spread = 0.3 if resting else KINECT_TURN_SPREAD if recipe.kinect else 1.0
            scene = replace(scene, angles=tuple(acting.random_turn(rng, spread)))
        expression = acting.Expression() if resting else acting.random_expression(rng)
        if rng.random() < EYE_CONTACT_SHARE:
            expression = acting.facing_the_camera(expression, scene)
        yield expression if restless is None else acting.drifted(expression, scene, restless, rng), scene


def _traits(avatar: Avatar) -> dict[str, str]:
    """The main portrait's gender and ethnicity, and the skin's lightness (CIE L*, 0 to 100)."""
    lightness = cv2.cvtColor(avatar.colours[None, :1].clip(0, 1), cv2.COLOR_BGR2Lab)[0, 0, 0]
    known = {"gender": avatar.traits.get("face_gender"), "ethnicity": avatar.traits.get("face_eth")}
    return {"skin_lightness": f"{lightness:.0f}", **{name: value for name, value in known.items() if value}}

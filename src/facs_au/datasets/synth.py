"""Render a labelled set: seeded, in parallel, and resumed where it was stopped."""

import math
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np

from facs_au.datasets.render import acting
from facs_au.datasets.render.avatar import Avatar, Studio
from facs_au.datasets.render.scene import render
from facs_au.datasets.rendered import Person, read_person, write_person
from facs_au.errors import InputError
from facs_au.parallel import run_all

FAMILY_SIZE = 4  # portraits that are mixed with each other, and so must stay on one side of a split
RESTING_FRAMES = 2  # each person's stills begin with these, near frontal and unhidden, to calibrate on
FPS = 30.0


@dataclass(frozen=True)
class Recipe:
    frames: int  # per person
    seed: int
    as_photographed: bool = False  # each person is one portrait, instead of a new mix of several
    sequences: bool = False
    plain: bool = False  # see `acting.random_scene`
    unseen_rig: bool = False


def synthesise(
    rigs: Path, portraits: Path, output: Path, people: int, recipe: Recipe, credit: str, jobs: int | None = None
) -> None:
    folders = [output / f"{index:05}" for index in range(people)]
    done = {folder: person for folder in folders if (person := read_person(folder))}
    if any(person.recipe != repr(recipe) for person in done.values()):
        raise InputError(f"{output} holds people who were rendered with other options; choose another folder")
    if len(done) == people:
        return
    studio = Studio(rigs, portraits, unseen_rig=recipe.unseen_rig)
    count = len(studio.portraits) if recipe.as_photographed else math.ceil(len(studio.portraits) / FAMILY_SIZE)

    def make(index: int) -> None:
        rng = np.random.default_rng([recipe.seed, index])
        family = studio.portraits[index % count :: count]
        avatar = studio.likeness(family, rng) if recipe.as_photographed else studio.stranger(family, rng)
        if recipe.sequences:
            shots = list(acting.random_sequence(rng, recipe.frames, FPS))
        else:
            shots = [_still(rng, resting=frame < RESTING_FRAMES, plain=recipe.plain) for frame in range(recipe.frames)]
        examples = (render(avatar, *shot, rng, frame / FPS) for frame, shot in enumerate(shots))
        name = "+".join(portrait.name for portrait in family)
        person = Person(name, not recipe.sequences, credit, _traits(avatar), repr(recipe))
        write_person(folders[index], person, examples, rng)

    run_all(make, [index for index, folder in enumerate(folders) if folder not in done], "rendering", jobs)


def _still(rng: np.random.Generator, *, resting: bool, plain: bool) -> tuple[acting.Expression, acting.Scene]:
    if not resting:
        return acting.random_expression(rng), acting.random_scene(rng, plain=plain)
    scene = acting.random_scene(rng, plain=True)
    return replace(acting.resting(rng), gaze=(0, 0)), replace(scene, angles=tuple(acting.random_turn(rng, 0.3)))


def _traits(avatar: Avatar) -> dict[str, str]:
    """The main portrait's gender and ethnicity, and the skin's lightness (CIE L*, 0 to 100)."""
    lightness = cv2.cvtColor(avatar.colours[None, :1].clip(0, 1), cv2.COLOR_BGR2Lab)[0, 0, 0]
    known = {"gender": avatar.traits.get("face_gender"), "ethnicity": avatar.traits.get("face_eth")}
    return {"skin_lightness": f"{lightness:.0f}", **{name: value for name, value in known.items() if value}}

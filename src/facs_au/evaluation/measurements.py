"""The intensity paper's features, from tracked faces or from the rig's exact landmarks."""

from pathlib import Path

import numpy as np

from facs_au.aus import STILL_AUS
from facs_au.common.head import head_shape
from facs_au.common.parallel import run_all
from facs_au.datasets.render import acting
from facs_au.datasets.render.studio import Studio
from facs_au.evaluation.intensity_paper import Measurements
from facs_au.features.distances import variation_rates
from facs_au.training.features import CALIBRATION_TURN
from facs_au.training.samples import AT_REST_BELOW, Samples


def tracked(samples: Samples) -> Measurements:
    """Each face's first frontal frame at rest is its neutral face, and no sample. A face without one is left out."""
    shapes = np.array([head_shape(samples.landmarks(row)) for row in range(len(samples))], np.float32)
    usable, rows, features = samples.at_rest & (samples.turn < CALIBRATION_TURN), [], []
    for own in samples.rows_by_face():
        for neutral in own[usable[own]][:1]:
            if len(others := own[own != neutral]):
                rows += others.tolist()
                features += list(variation_rates(shapes[others], shapes[neutral]))
    grades = samples.grades[rows, : len(STILL_AUS)]
    return Measurements(np.array(features), grades, samples.person[rows], samples.at_rest[rows])


def exact(rigs: Path, portraits: Path, per_person: int, *, seed: int, jobs: int | None) -> Measurements:
    """One person per portrait, each with shapes of their own, in the expressions of `facs-au synth`."""
    studio = Studio(rigs, portraits)

    def pose(index: int) -> tuple[np.ndarray, np.ndarray]:
        rng = np.random.default_rng([seed, index])
        avatar, marks = studio.likeness([studio.portraits[index]], rng), studio.rig.landmarks
        posed = (avatar.pose(acting.random_expression(rng)) for _ in range(per_person))
        shapes_cm, labels = zip(*((each.vertices[marks], each.labels) for each in posed), strict=True)
        rates = variation_rates(np.array(shapes_cm, float) / 100, avatar.rest[marks].astype(float) / 100)
        return rates.astype(np.float32), np.array(labels)

    people = range(len(studio.portraits))
    features, labels = map(np.concatenate, zip(*run_all(pose, people, "posing", jobs), strict=True))
    at_rest = labels.max(axis=1) < AT_REST_BELOW
    return Measurements(features, labels[:, : len(STILL_AUS)], np.repeat(people, per_person), at_rest)

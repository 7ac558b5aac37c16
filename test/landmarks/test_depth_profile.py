from dataclasses import replace

import numpy as np
import pytest

from facs_au import Analyzer
from facs_au.datasets.render.avatar import Expression
from facs_au.datasets.render.scene import Scene, render
from facs_au.landmarks.depth_profile import UNIT_M
from facs_au.landmarks.descriptor import descriptor_parts

LIPS = [0, 1]


@pytest.fixture(scope="module")
def measure():
    tracker = Analyzer(stills=True).tracker

    def profile(frame, **changes):
        return descriptor_parts(tracker.process(replace(frame, **changes))[0].descriptor).depth_profile.reshape(2, -1)

    return profile


@pytest.mark.parametrize("yaw", [0, 0.4])
def test_puckered_lips_stand_out_and_sucked_ones_sink_in(avatars, measure, yaw):
    def lips_mm(weights):
        scene, rng = Scene(angles=(0, yaw, 0)), np.random.default_rng(0)
        frames = [render(avatar, Expression(weights, seal=1), scene, rng).frame for avatar in avatars]
        return 1000 * UNIT_M * np.mean([measure(frame)[0, LIPS] for frame in frames])

    assert lips_mm({28: 1}) + 1 < lips_mm({}) < lips_mm({18: 1}) - 1


def test_without_depth_no_spot_counts(clip, measure):
    assert measure(clip[0])[1].min() > 0.8
    assert not measure(clip[0], depth=None).any()


@pytest.mark.parametrize("millimetres", [0, 480])
def test_a_hole_or_a_hand_at_the_lips_is_not_taken_for_them(clip, measure, millimetres):
    mouth = Analyzer().tracker.process(clip[0])[0].pixels[48:68] * (clip[0].depth.shape[1] / clip[0].image.shape[1])
    (left, top), (right, bottom) = mouth.min(0).astype(int), mouth.max(0).astype(int)
    depth = clip[0].depth.copy()
    depth[top - 1 : bottom + 3, left : right + 1] = millimetres
    heights, weights = measure(clip[0], depth=depth)
    assert weights[LIPS].max() < 0.15 < 0.8 < weights.max()
    assert abs(heights[LIPS]).max() < 0.3

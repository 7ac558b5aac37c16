from dataclasses import replace

import numpy as np
import pytest

from facs_au.datasets.render.avatar import Expression
from facs_au.datasets.render.scene import Scene, render
from facs_au.landmarks.tracker import Tracker
from facs_au.settings import load_settings


def follow(frames):
    tracker = Tracker(load_settings().landmarks)
    return [tracker.process(replace(frame, stamp=index / 30))[0] for index, frame in enumerate(frames)]


def test_a_picture_that_comes_again_is_repeated_and_one_with_faint_noise_is_not(clip):
    rng, still = np.random.default_rng(0), clip[0]
    noisy = [np.uint8(np.clip(still.image + rng.normal(0.5, 0.5, still.image.shape), 0, 255)) for _ in range(3)]
    first, second, third = (replace(still, image=image) for image in noisy)
    faces = follow([first, second, third, third, second, still])
    assert [face.repeated for face in faces] == [False, False, False, True, True, False]


@pytest.mark.parametrize("slope_mm", [0, 0.8])
def test_a_face_on_a_plane_is_flat_at_any_slant(clip, slope_mm):
    rng, real = np.random.default_rng(0), clip[0]
    height, width = real.depth.shape
    plane = 700 + slope_mm * (np.arange(width) - width / 2) + rng.normal(0, 3, (height, width))
    assert [face.flat for face in follow([replace(real, depth=np.uint16(plane))] * 2)] == [True, True]


def test_a_head_is_not_flat_and_neither_is_a_face_without_depth(clip):
    assert not any(face.flat for face in follow(clip[::20]) + follow([replace(clip[0], depth=None)]))


@pytest.mark.parametrize("yaw", [-0.95, 0.95])
def test_a_head_that_turns_far_does_not_become_flat(avatars, yaw):
    rng = np.random.default_rng(0)
    for avatar in avatars[2:]:
        turns = [render(avatar, Expression(), Scene(angles=(0, at, 0)), rng).frame for at in np.linspace(0, yaw, 7)]
        assert not any(face.flat for face in follow(turns + turns[-1:] * 20))


@pytest.mark.filterwarnings("error")
def test_holes_in_depth_that_is_next_to_nothing_are_still_holes(clip):
    depth = np.random.default_rng(0).choice(np.uint16([0, 1]), clip[0].depth.shape)
    assert not follow([replace(clip[0], depth=depth)])[0].depth_used

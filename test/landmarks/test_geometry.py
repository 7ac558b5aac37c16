from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from facs_au import Camera, Frame
from facs_au.common.rigid import angles_of, fit_similarity, rotation
from facs_au.datasets.render.acting import random_turn
from facs_au.datasets.render.avatar import Expression
from facs_au.datasets.render.scene import Scene, render
from facs_au.landmarks.geometry import UnitRange
from facs_au.landmarks.tracker import Tracker
from facs_au.settings import load_settings

angles = st.tuples(st.floats(-3, 3), st.floats(-1.5, 1.5), st.floats(-3, 3)).map(np.array)


@pytest.fixture(scope="module")
def find():
    tracker = Tracker(load_settings().landmarks, stills=True)
    return lambda frame, **changes: tracker.process(replace(frame, **changes))[0]


@given(angles)
def test_rotations_are_rx_ry_rz_and_can_be_taken_apart(turn):
    x, y, z = (cv2.Rodrigues(axis)[0] for axis in np.diag(turn))
    np.testing.assert_allclose(rotation(turn), x @ y @ z, atol=1e-9)
    np.testing.assert_allclose(angles_of(rotation(turn)), turn, atol=1e-9)


@given(angles, st.floats(0.1, 10))
def test_a_similarity_is_recovered(turn, scale):
    points = np.random.default_rng(0).normal(size=(20, 3))
    found = fit_similarity(points, scale * points @ rotation(turn).T + (1, 2, 3))
    np.testing.assert_allclose(
        np.concatenate(found, axis=None), np.r_[scale, rotation(turn).ravel(), 1, 2, 3], atol=1e-9
    )


def test_distortion_is_taken_out():
    points = np.random.default_rng(0).normal((0.3, 0.2, 1), (0.04, 0.04, 0), (478, 3))
    camera = Camera(500, 510, 320, 240, (-0.2, 0.05, 0.001, 0.002, 0))
    matrix = np.array([[500.0, 0, 320], [0, 510, 240], [0, 0, 1]])
    pixels = cv2.projectPoints(points, np.zeros(3), np.zeros(3), matrix, np.array(camera.distortion))[0][:, 0]
    unit, _ = UnitRange()(np.insert(pixels, 2, 0, axis=1), camera)
    np.testing.assert_allclose(unit / unit[:, 2:], points, atol=1e-4)


def test_position_is_within_5_mm_and_pose_within_3_degrees_on_rendered_kinect_frames(avatars, find):
    rng, errors = np.random.default_rng(0), []
    for avatar in avatars * 8:
        scene = Scene(tuple(rng.uniform((-0.15, -0.08, 0.6), (0.15, 0.08, 1.1))), tuple(random_turn(rng, 0.7)))
        frame, _, _, truth = render(avatar, Expression(), scene, rng)
        face = find(frame)
        turn = np.linalg.norm(cv2.Rodrigues(rotation(truth.angles).T @ rotation(face.angles))[0])
        errors.append((1e3 * np.linalg.norm(face.position_m - truth.position_m), np.degrees(turn)))
    assert (np.mean(errors, axis=0) < (5, 3)).all()


@pytest.mark.parametrize("gaze", [(0.4, 0), (0, 0.3)])
def test_gaze_follows_the_eyes_both_ways(avatars, find, gaze):
    rng, shares = np.random.default_rng(0), []
    for avatar in avatars:
        one, other = (render(avatar, Expression(gaze=np.multiply(gaze, sign)), Scene(), rng) for sign in (1, -1))
        moved, truly = find(one.frame).gaze - find(other.frame).gaze, one.truth.gaze - other.truth.gaze
        shares.append(moved @ truly / (truly @ truly))
    assert 0.8 < np.mean(shares) < 1.25


def test_real_people_who_look_into_the_lens_are_seen_to(portraits, find):
    faces = [find(Frame(cv2.imread(str(path)), 0)) for path in sorted(portraits.glob("*.jpg"))]
    cosines = [-face.gaze @ face.position_m / np.linalg.norm(face.position_m) for face in faces]
    assert np.degrees(np.arccos(cosines)).mean() < 4


def test_the_points_project_onto_their_pixels(clip, find):
    face, camera = find(clip[50]), clip[50].camera
    projected = face.points_m[:, :2] / face.points_m[:, 2:] * (camera.fx, camera.fy) + (camera.cx, camera.cy)
    np.testing.assert_allclose(projected, face.pixels, atol=0.3)


def test_depth_in_metres_with_nan_holes_equals_millimetres(clip, find):
    metres = np.where(clip[0].depth, clip[0].depth / 1000, np.nan).astype(np.float32)
    assert find(clip[0]).depth_used
    np.testing.assert_allclose(find(clip[0], depth=metres).points_m, find(clip[0]).points_m, atol=1e-5)


def test_holes_wild_values_and_a_hand_in_the_depth_move_the_head_little(clip, find):
    rng, depth = np.random.default_rng(0), clip[0].depth.copy()
    depth[rng.random(depth.shape) < 0.25] = 0
    depth[rng.random(depth.shape) < 0.1] = 4000
    depth[135:, :] = 400
    face = find(clip[0], depth=depth)
    assert face.depth_used
    assert np.linalg.norm(face.position_m - find(clip[0]).position_m) < 0.004


@pytest.mark.parametrize("millimetres", [0, 50, 3000])
def test_depth_that_cannot_be_the_face_is_left_out_and_flagged(clip, find, millimetres):
    face = find(clip[0], depth=np.full_like(clip[0].depth, millimetres))
    assert not face.depth_used
    np.testing.assert_array_equal(face.points_m, find(clip[0], depth=None).points_m)
    assert face.position_m[2] == pytest.approx(0.55, abs=0.05)

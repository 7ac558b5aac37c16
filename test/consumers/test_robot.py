import math
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from consumers.puppets import frames, fully_sided, puppet
from hypothesis import given
from hypothesis import strategies as st
from msgspec import structs
from pytest import approx

from facs_au.aus import AUS
from facs_au.consumers.blendshapes import SHAPE_NAMES, blendshapes
from facs_au.consumers.face_range import FaceRange
from facs_au.consumers.joint_map import INPUTS, Joint, JointMap, load_joint_map, mirrored, read_inputs
from facs_au.consumers.robot import RobotFace
from facs_au.consumers.signals import face_axes, gaze_axes
from facs_au.errors import SettingsError
from facs_au.settings import load_settings

MAP, SETTINGS = load_joint_map(), load_settings().robot
SMILING = puppet(aus={12: 4, 26: 5}, yaw=20)


def play(*scenes, mirror=False):
    robot = RobotFace(structs.replace(MAP, mirror=mirror), SETTINGS)
    return [robot.process(*frame) for frame in frames(*scenes)]


def moved(face):
    return {name: value for name, value in blendshapes(*face).weights.items() if value > 1e-6}


def test_blendshapes_have_the_persons_sides():
    assert moved(puppet(aus={12: 1, 24: 2, 25: 5, 26: 5, 1: 9}, left={12: 4, 43: 1}, eyes=15)) == approx(
        {
            **{"mouthSmileLeft": 0.8, "mouthSmileRight": 0.2, "mouthPressLeft": 0.4, "mouthPressRight": 0.4},
            **{"jawOpen": 0.5, "browInnerUp": 1, "eyeBlinkLeft": 0.2, "eyeLookOutLeft": 0.5, "eyeLookInRight": 0.5},
        }
    )


def test_the_shapes_are_arkits_but_the_tongue(shared):
    with np.load(shared / "rigs" / "makehuman_head.npz") as rig:
        assert sorted([*SHAPE_NAMES, "tongueOut"]) == sorted(rig["expression_names"])


def test_a_clear_face_gives_all_51_shapes():
    assert blendshapes(*fully_sided()).weights == approx(dict.fromkeys(SHAPE_NAMES, 0)) and len(SHAPE_NAMES) == 51


@pytest.mark.parametrize(
    ("face", "shapes"),
    [
        ({"left": {43: 5, 6: 4, 7: 3}}, {"eyeBlinkLeft": 1, "cheekSquintLeft": 0.8, "eyeSquintLeft": 0.6}),
        ({"left": {4: 4}}, {"browDownLeft": 0.8}),
        ({"left": {24: 4}}, {"mouthPressLeft": 0.8}),
        ({"aus": {23: 3}}, {"mouthPressLeft": 0.6, "mouthPressRight": 0.6}),
        ({"movements": {"mouth_right": 4, "jaw_left": 1}}, {"mouthRight": 0.8, "jawLeft": 0.2}),
        ({"aus": {28: 4}, "movements": {"lower_lip_roll": 4}}, {"mouthRollLower": 0.8}),
        ({"aus": {17: 4}}, {"mouthShrugLower": 0.8, "mouthShrugUpper": 0.4}),
        ({"aus": {17: 4, 25: 3}}, {"mouthShrugLower": 0.8}),
        ({"aus": {26: 4}}, {"jawOpen": 0.4, "mouthClose": 0.35}),
        ({"aus": {26: 4, 25: 4}}, {"jawOpen": 0.4}),
    ],
)
def test_a_movement_gives_its_shapes_and_no_others(face, shapes):
    assert moved(fully_sided(**face)) == approx(shapes)


def test_a_model_without_movements_gives_what_it_can():
    weights = blendshapes(*puppet(aus={28: 4})).weights
    assert (weights["mouthRollUpper"], weights["mouthRollLower"]) == approx((0.8, 0.8))
    assert len(weights) == 45 and "cheekPuff" not in weights


def test_in_a_wink_the_open_eye_still_looks():
    weights = blendshapes(*fully_sided(left={43: 5}, eyes=15)).weights
    assert weights["eyeLookInRight"] == approx(0.5) and "eyeLookOutLeft" not in weights


def test_in_a_mirror_every_input_is_that_of_the_mirror_image():
    track, face = fully_sided(aus={12: 1}, left={12: 4, 4: 2}, movements={"jaw_left": 3}, yaw=20, roll=5, eyes=10)
    other, same = fully_sided(movements={"jaw_right": 3}, yaw=-20, roll=-5, eyes=-10)
    image = replace(face, left=face.right, right=face.left, movements=same.movements)
    seen, expected = read_inputs(track, face, FaceRange(), 0), read_inputs(other, image, FaceRange(), 0)
    assert seen.keys() == set(INPUTS)
    assert {name: mirrored(name)[1] * seen[mirrored(name)[0]] for name in INPUTS} == approx(expected, abs=1e-6)


def test_shapes_movements_and_expressions_drive_joints():
    inputs = {"mouthPucker": 0.4, "cheek_puff": 0.6, "expression_happiness": 1, "gaze_yaw_left": math.radians(10)}
    joints = {name: Joint({name: 1}, (-1, 1), 99, 0) for name in inputs}
    track, face = fully_sided(aus={18: 2, 12: 4, 6: 4, 25: 2}, movements={"cheek_puff": 3}, eyes=10)
    assert RobotFace(JointMap(False, joints)).process(0, [track], [face]) == approx(inputs, abs=0.02)


def test_a_blendshape_that_cannot_be_seen_is_left_out():
    weights = blendshapes(*puppet(hidden=(5, 6, 7, 43))).weights
    assert "jawOpen" in weights and not [name for name in weights if name.startswith("eye")]


def test_the_frames_follow_the_ros_conventions():
    track, _ = puppet()
    np.testing.assert_allclose(face_axes(track).T, [[0, 0, -1], [1, 0, 0], [0, -1, 0]])
    track, _ = puppet(yaw=30, roll=10, eyes=10)
    assert gaze_axes(track)[:, 2] == approx(track.gaze) and gaze_axes(track)[1, 1] > 0.9
    assert [np.linalg.det(axes(track)) for axes in (face_axes, gaze_axes)] == approx([1, 1])


@pytest.mark.parametrize(
    ("mirror", "sign", "side", "other"), [(False, 1, "left", "right"), (True, -1, "right", "left")]
)
def test_the_robot_copies_or_mirrors(mirror, sign, side, other):
    joints = play((1, puppet(left={12: 2.5, 43: 1}, yaw=20, pitch=10, roll=5, eyes=10)), mirror=mirror)[-1]
    angles = np.degrees([joints[name] for name in ("neck_yaw", "neck_pitch", "neck_roll", "eyes_yaw")])
    assert angles == approx([20 * sign, 10, 5 * sign, 10 * sign], abs=1e-3)
    assert (joints[f"{side}_lip_corner"], joints[f"{side}_lid"]) == approx((0.4, 0.3))
    assert joints[f"{other}_lip_corner"] == joints[f"{other}_lid"] == 0


def test_a_lost_face_is_held_for_a_moment_and_then_eased_back_to_rest():
    yaws = np.array([joints["neck_yaw"] for joints in play((1, SMILING), (4,))])[29:]
    assert yaws[:15] == approx(math.radians(20))
    assert (np.diff(yaws) <= 0).all() and -np.diff(yaws).min() < 0.1 * yaws[0]
    assert yaws[-1] == approx(0, abs=1e-3)


def test_a_dead_camera_eases_it_back_too_and_frames_return_without_a_leap():
    robot = RobotFace(MAP, SETTINGS)
    assert abs([robot.process(*frame) for frame in frames((1, SMILING))][-1]["neck_yaw"]) > 0.3
    rest = [robot.wait(0.05) for _ in range(80)][-1]
    assert list(rest.values()) == approx([joint.rest for joint in MAP.joints.values()], abs=1e-3)
    assert robot.process(*next(frames((1, SMILING), start=5))) == rest


def test_a_hidden_mouth_rests_while_the_head_goes_on():
    joints = play((1, SMILING), (4, puppet(yaw=20, hidden=(12, 15, 25, 26, 27))))[-1]
    assert (joints["jaw"], joints["neck_yaw"]) == approx((0, math.radians(20)), abs=1e-3)


def test_the_robot_stays_with_its_person_until_they_have_gone():
    other = puppet(1, yaw=-20)
    yaws = [joints["neck_yaw"] for joints in play((1, SMILING), (1, other, SMILING), (0.2, other), (1, other, SMILING))]
    assert min(yaws) > 0
    assert play((1, SMILING), (2, other))[-1]["neck_yaw"] < 0


ANYTHING = st.floats(width=32)


@given(st.lists(st.tuples(st.floats(-1, 2), st.sampled_from(AUS), ANYTHING, st.floats(-180, 180)), max_size=30))
def test_commands_keep_their_limits_and_speeds_and_are_never_nan(steps):
    robot, stamp = RobotFace(MAP, SETTINGS), 0.0
    before = robot.process(stamp, [], [])
    for seconds, au, value, yaw in steps:
        track, face = puppet(aus={au: value}, yaw=yaw, pitch=yaw / 3)
        track = replace(track, gaze=track.gaze * np.nan) if math.isnan(value) else track
        after = robot.process(stamp := stamp + seconds, [track], [face])
        for name, joint in MAP.joints.items():
            assert joint.limits[0] <= after[name] <= joint.limits[1]
            assert abs(after[name] - before[name]) <= joint.max_speed * (max(seconds, 0) + 1e-6)
        before = after


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (("AU12", "AU13"), "joint lip: there is no input 'AU13'"),
        (("AU12", "mouthpucker"), "no input 'mouthpucker'; there are mouthPucker"),
        (("[0, 1]", "[1, 0]"), "joint lip: limits"),
        (("rest: 0", "rest: 2"), "joint lip: limits"),
        (("0.5", ".nan"), "joint lip: every number must be finite"),
        (("max_speed: 2", "max_speed: 0"), "joint lip: .*max_speed"),
        (("gains", "gain"), "joint lip: .*unknown field `gain`"),
        (("mirror: true", ""), "missing required field `mirror`"),
        (("}}", "}"), "not valid YAML"),
    ],
)
def test_a_bad_map_is_refused_with_the_joint_and_the_cause(tmp_path, change, message):
    good = "mirror: true\njoints: {lip: {gains: {AU12: 0.5}, rest: 0, limits: [0, 1], max_speed: 2}}"
    (path := tmp_path / "map.yaml").write_text(good)
    assert RobotFace(load_joint_map(path)).names == ("lip",)
    path.write_text(good.replace(*change))
    with pytest.raises(SettingsError, match=message):
        load_joint_map(path)


def test_the_example_map_drives_every_joint_of_the_example_head_within_its_limits():
    urdf = ElementTree.parse(Path(__file__).parents[2] / "urdf" / "head.urdf")
    free = [joint for joint in urdf.iterfind("joint[limit]") if joint.find("mimic") is None]
    limits = {
        joint.get("name"): tuple(float(joint.find("limit").get(key)) for key in ("lower", "upper", "velocity"))
        for joint in free
    }
    assert limits == {name: (*joint.limits, joint.max_speed) for name, joint in MAP.joints.items()}

import numpy as np
import pytest
from consumers.puppets import frames, fully_sided
from pytest import approx

from facs_au import FacsAuError
from facs_au.consumers.blendshapes import blendshapes
from facs_au.consumers.face_range import POSES, RELAX, FaceRange, RangeRecording
from facs_au.consumers.joint_map import EXAMPLE, load_joint_map
from facs_au.consumers.robot import RobotFace

REST = fully_sided(aus={4: 0.4})
SMILE = fully_sided(aus={12: 2.5, 4: 0.4}, left={12: 1.5})
FROWN = fully_sided(aus={4: 2, 15: 1.5})
GAPE = fully_sided(aus={25: 4, 26: 4, 4: 0.4})


def recorded(*scenes):
    recording = RangeRecording()
    for stamp, _, faces in frames(*scenes):
        recording.add(stamp, faces)
    return recording


def joints(face, face_range=None):
    robot = RobotFace(face_range=face_range)
    return [robot.process(*frame) for frame in frames((0.5, face))][-1]


def test_a_persons_fullest_faces_give_the_full_travel_and_their_rest_gives_none(tmp_path):
    recorded((1, SMILE), (1, REST), (1, FROWN), (1, GAPE)).result().save(tmp_path / "me.yaml")
    own, limits = FaceRange.load(tmp_path / "me.yaml"), load_joint_map().joints
    for face, joint, end in [
        (SMILE, "left_lip_corner", 1),
        (SMILE, "right_lip_corner", 1),
        (FROWN, "left_lip_corner", 0),
        (FROWN, "left_brow_lift", 0),
        (FROWN, "right_brow_tilt", 0),
        (GAPE, "jaw", 1),
    ]:
        assert joints(face, own)[joint] == approx(limits[joint].limits[end]) != joints(face)[joint]
    assert list(joints(REST, own).values()) == approx([0] * len(limits), abs=1e-4)
    assert blendshapes(*fully_sided(aus={12: 1.125}), own).weights["mouthSmileRight"] == approx(0.5)
    assert own.summary().startswith("full travel for: smile, frown, pout, open mouth; not seen: raised brows")


def test_a_twitch_noise_a_hidden_mouth_and_a_bystander_stretch_nothing():
    twitch, faint, hidden = fully_sided(aus={12: 5, 9: 5}), fully_sided(aus={18: 0.8}), fully_sided(hidden=(12,))
    bystander = fully_sided(id=1, aus={12: 5})
    spans = recorded((1, REST), (0.1, twitch), (1, faint), (1, hidden), (1, bystander, SMILE)).result().spans
    assert spans.keys() == {"AU12", "AU12_left", "AU12_right"} and spans["AU12"] == approx((0, 0.45))


def test_what_cannot_be_seen_stays_unknown():
    assert np.isnan(FaceRange({"AU12": (0, 0.5)}).stretched({"AU12": np.nan})["AU12"])


def test_the_prompts_wait_for_the_person_and_ask_for_every_pose():
    recording, said = RangeRecording(), []
    for stamp, _, faces in frames((60,), (45, REST), fps=5):
        recording.add(stamp, faces)
        said.append(recording.prompt)
    asked = list(dict.fromkeys(said))
    assert set(said[:300]) == {"look at the camera"} and asked[1] == RELAX and asked[-1] is None
    assert [prompt.split(": ", 1)[1] for prompt in asked[2:-1]] == [pose.prompt for pose in POSES]


@pytest.mark.parametrize(("scene", "message"), [((2,), "no face"), ((2, REST), "hardly moved")])
def test_no_movement_is_no_range(scene, message):
    with pytest.raises(FacsAuError, match=message):
        recorded(scene).result()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("version: 1", "version: 2", "format 2"),
        ("AU12", "AU13", "no AU or movement 'AU13'"),
        ("0.500", "0.1", "AU12 must be"),
        ("0.500", ".nan", "AU12 must be"),
        ("face range", "map", "not a face range"),
    ],
)
def test_a_bad_file_is_refused(tmp_path, old, new, message):
    FaceRange({"AU12": (0.1, 0.5)}).save(path := tmp_path / "me.yaml")
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(FacsAuError, match=message):
        FaceRange.load(path)


def test_a_joint_map_is_not_replaced(tmp_path):
    (path := tmp_path / "head.yaml").write_text(EXAMPLE.read_text())
    with pytest.raises(FacsAuError, match="not replaced"):
        FaceRange({"AU12": (0.1, 0.5)}).save(path)
    assert path.read_text() == EXAMPLE.read_text()

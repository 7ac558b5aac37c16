from contextlib import closing
from dataclasses import fields, replace

import numpy as np
import pytest
from ros_rig import Listener, eventually, node
from scipy.spatial.transform import Rotation

from facs_au import Analyzer, msg
from facs_au.frame import ImageHeader
from facs_au.live.streams import ACTIVATION, FEATURES, INTENSITY, LANDMARKS, STREAMS, Moment
from facs_au.results import Activations, Calibration

pytestmark = pytest.mark.usefixtures("ros")


@pytest.fixture(scope="module")
def moment(demo_frames):
    [face] = Analyzer().process_frame(demo_frames[0])
    probability, confidence = np.float32([0.25, 0.75, np.nan]), np.float32([1, 0.5, 0])
    pixels = face.activations.pixels
    moment = Moment(ImageHeader(0, ""), 0.0, demo_frames[0])
    moment[LANDMARKS] = [face.track, replace(face.track, id=7, flat=True, angles=np.float32([0.3, -0.7, 1.1]))]
    moment[FEATURES] = [face.features]
    moment[INTENSITY] = [face.intensities]
    moment[ACTIVATION] = [
        Activations(3, (1, 12, 45), probability, probability > 0.5, confidence, pixels, Calibration.FIXED)
    ]
    return moment


def sent(moment, stream):
    topic = f"crossing/{stream.topic}"
    with Listener(topic, stream.kind) as heard, closing(node().publisher(topic, stream.kind)) as publisher:
        eventually(lambda: publisher.connections and heard.link.connections, "the subscriber")
        publisher.publish(moment.message(stream))
        return eventually(lambda: heard, "the message")[0]


@pytest.mark.parametrize("stream", STREAMS, ids=lambda stream: stream.topic)
def test_every_field_of_a_result_crosses_the_wire_unchanged(moment, stream):
    for before, face in zip(moment[stream], sent(moment, stream).faces, strict=True):
        after = stream.unpack(face)
        for field in (each for each in fields(before) if each.name != "movements"):  # they have a topic of their own
            np.testing.assert_array_equal(
                getattr(after, field.name), getattr(before, field.name), field.name, strict=True
            )


def test_a_subscriber_gets_numbers_by_au(moment):
    [face] = sent(moment, ACTIVATION).faces
    assert dict(zip(face.au, face.active, strict=True)) == {1: False, 12: True, 45: False}
    assert face.calibration == msg.Calibration.FIXED


def test_the_quaternion_is_the_rotation_of_the_angles(moment):
    message = sent(moment, LANDMARKS)
    turn = message.faces[1].pose.orientation
    expected = Rotation.from_euler("XYZ", message.faces[1].angles).as_matrix()
    np.testing.assert_allclose(Rotation.from_quat([turn.x, turn.y, turn.z, turn.w]).as_matrix(), expected, atol=1e-6)
    assert (message.image_height, message.image_width) == moment.frame.image.shape[:2]


def test_the_calibration_constants_are_those_of_the_stages():
    constants = {state.name: getattr(msg.Calibration, state.name) for state in Calibration}
    assert constants == {state.name: state.value for state in Calibration}

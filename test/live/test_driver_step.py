import math
import time

import pytest
from consumers.puppets import frames, puppet
from live.fake_ros import FakeNode, FakeRos

from facs_au.consumers.drowsiness import Level
from facs_au.errors import SettingsError
from facs_au.frame import ImageHeader
from facs_au.live.driver_messages import DRIVER_STATE
from facs_au.live.node import LAUNCH_VARIABLE
from facs_au.live.options import Options
from facs_au.live.steps.driver import DriverStep
from facs_au.live.streams import INTENSITY, LANDMARKS, Moment

OPEN, SHUT, LAP = puppet(), puppet(shut=1), puppet(pitch=-20, eyes_up=-20)


def play(ros, *scenes, start=0.0, before=lambda: None, **options):
    """The last state of a newly started node."""
    node = FakeNode(ros, "driver_monitor")
    step = DriverStep(Options(**options), node)
    for stamp, tracks, intensities in frames(*scenes, fps=10, start=start):
        before()
        moment = Moment(ImageHeader(round(stamp * 1e9), "camera"), stamp)
        moment[LANDMARKS], moment[INTENSITY] = tracks, intensities
        step.process(moment)
    node.stop()
    return moment[DRIVER_STATE][0]


def test_each_frame_has_its_attention():
    ros = FakeRos()
    heard, events = ros.listen("driver_attention"), ros.listen("driver_events")
    play(ros, (4, OPEN), (4, LAP), video="drive.mp4")
    assert [message.zone for message in heard] == ["road"] * 40 + ["lap"] * 40
    assert (heard[-1].off_road_s, heard[-1].off_road_share) == pytest.approx((4, 0.5), abs=0.06)
    assert (heard[-1].header.frame_id, heard[-1].face_id, math.isnan(heard[-1].speed_mps)) == ("camera", 0, True)
    assert [(event.kind, event.reason) for event in events] == [("distraction", "lap")]


@pytest.mark.parametrize(
    ("message", "warned"),
    [
        ({"data": 0.5}, False),
        ({"data": 20}, True),
        ({"linear": {"x": 0.0, "y": 9.0}}, True),
        ({"twist": {"twist": {"linear": {"x": -1.0, "y": 0.0}}}}, False),
        ({"data": "0"}, True),
    ],
)
def test_distraction_is_not_raised_under_the_least_speed(message, warned):
    ros = FakeRos()
    speed = FakeNode(ros, "car").publisher("odom", "")
    state = play(ros, (3, OPEN), (4, LAP), vehicle_speed="/odom", before=lambda: speed.publish(message))
    assert ("distraction" in state.ongoing) == warned
    assert any("/odom carries no speed" in line for line in ros.logged) == (message == {"data": "0"})


def test_a_speed_topic_that_falls_silent_mutes_nothing(monkeypatch):
    ros, clock = FakeRos(), [time.monotonic()]
    speed, messages = FakeNode(ros, "car").publisher("vehicle_speed", ""), [{"data": 0.0}]
    monkeypatch.setattr(time, "monotonic", lambda: clock[0])

    def next_frame():
        clock[0] += 0.1
        while messages:
            speed.publish(messages.pop())

    assert play(ros, (3, OPEN), (4, LAP), before=next_frame, video="drive.mp4").ongoing == ("distraction",)
    assert "no speed on /vehicle_speed; the vehicle counts as moving" in ros.logged


def test_a_speed_that_is_no_topic_is_refused():
    with pytest.raises(SettingsError, match="vehicle_speed is a topic"):
        Options(vehicle_speed="12.5")


def test_the_record_outlasts_the_node_but_not_the_launch(monkeypatch):
    ros = FakeRos()
    monkeypatch.setenv(LAUNCH_VARIABLE, "first")
    play(ros, (2, OPEN), (1.2, SHUT))
    assert play(ros, (2, OPEN), start=9).level is Level.DROWSY
    monkeypatch.setenv(LAUNCH_VARIABLE, "second")
    assert play(ros, (2, OPEN), start=20).level is Level.ALERT

"""Gaze zones, time off the road, the vehicle's speed, and warnings that go unanswered."""

import math

import pytest
from consumers.puppets import Drive, blinking, changed, puppet
from pytest import approx

from facs_au.errors import SettingsError

OPEN, ASIDE, HIDDEN = puppet(), puppet(yaw=40), {"hidden": (43,)}
LOOKS = {
    "road": (8, -5),
    "driver_mirror": (45, -5),
    "rear_mirror": (-32, 12),
    "passenger_mirror": (-56, -5),
    "instruments": (0, -20),
    "centre_console": (-30, -25),
    "lap": (0, -45),
    "passenger": (-75, 0),
    "other": (0, 40),
}


def looking(yaw, pitch, camera=0):
    return puppet(yaw=camera + 0.6 * yaw, pitch=0.6 * pitch, eyes=0.4 * yaw, eyes_up=0.4 * pitch)


@pytest.mark.parametrize("camera", [0, 20])
@pytest.mark.parametrize("zone", LOOKS)
def test_zones_lie_around_the_road_wherever_the_camera_is(zone, camera):
    attention = Drive((3, looking(0, 0, camera)), (1, looking(*LOOKS[zone], camera)), fps=10).states[-1].attention
    assert (attention.zone, attention.measured_by) == (zone, "gaze")
    assert (attention.yaw_degrees, attention.pitch_degrees) == approx(LOOKS[zone], abs=3)


def test_zones_can_be_mirrored_moved_and_added():
    def zone(look, **attention):
        return Drive((2, OPEN), (0.5, looking(*look)), settings=changed(attention=attention)).states[-1].attention.zone

    assert zone((30, -25), right_hand_drive=True) == "centre_console"
    assert zone((0, -45), zones={"lap": {"pitch": [-90, -60]}}) == "other"
    assert zone((-30, -25), zones={"phone": {"yaw": [-35, -25], "pitch": [-30, -20]}}) == "phone"


@pytest.mark.parametrize(
    "zones", [{"lap": {"yaw": [5, -5]}}, {"phone": {"yaw": [0, 5]}}, {"road": {"yaw": [0, 1], "pitch": [0, 1]}}]
)
def test_zones_that_make_no_sense_are_refused(zones):
    with pytest.raises(SettingsError, match=r"driver\.attention"):
        changed(attention={"zones": zones})


def test_time_off_the_road_and_its_share_of_the_last_30_s():
    drive = Drive((4, OPEN), (2, ASIDE), *blinking(28), (1, ASIDE), (0.2, puppet(yaw=40, shut=1)), (0.8, ASIDE), fps=10)
    assert (drive.at(3).attention.off_road_s, drive.at(3).attention.off_road_share) == (0, 0)
    assert (drive.at(5.9).attention.off_road_s, drive.at(5.9).attention.off_road_share) == approx((2, 1 / 3), abs=0.06)
    assert (drive.states[-1].attention.off_road_s, drive.states[-1].attention.off_road_share) == approx(
        (2, 2 / 30), rel=0.05
    )


@pytest.mark.parametrize("faces", [(), (puppet(shut=1),)])
def test_the_zone_of_a_driver_who_is_gone_or_asleep_is_unknown(faces):
    attention = Drive((3, OPEN), (1, *faces)).states[-1].attention
    assert attention.zone == "" and math.isnan(attention.off_road_s)


@pytest.mark.parametrize(
    "look", [{"pitch": -15, "eyes_up": -25, "shut": 0.4}, {"eyes_up": -35, "shut": 0.35}, {"pitch": -35}]
)
def test_a_long_look_at_the_lap_is_a_distraction_with_that_reason(look):
    drive = Drive((3, OPEN), (5, puppet(**look)), (1, OPEN))
    assert [(row.kind, row.reason) for row in drive.rows] == [("distraction", "lap")]
    assert drive.states[-1].level.name == "ALERT"


@pytest.mark.parametrize("look", [{"eyes_up": -35, "shut": 0.4}, {"eyes_up": 35}, {"eyes": 40}])
def test_eyes_that_are_held_far_away_are_awake_and_get_longer_to_come_back(look):
    drive = Drive((3, OPEN), (14, puppet(**look)), fps=10)
    assert drive.alarms == [("distraction", approx(6, abs=0.6)), ("unresponsive", approx(16, abs=0.6))]


@pytest.mark.parametrize(
    "away",
    [{"pitch": -40}, {"yaw": 40}, {"pitch": -40, **HIDDEN}, {"roll": 45, **HIDDEN}, {"at": (0, 0.2, 0.7), **HIDDEN}],
)
def test_a_head_that_is_not_back_3_s_after_the_warning_is_unresponsive(away):
    drive = Drive((3, OPEN), (30, puppet(**away)), *blinking(5), fps=10)
    alarms = [alarm for alarm in drive.alarms if alarm[0] != "degraded"]
    late = 1.0 if "roll" in away or "at" in away else 0  # the eyes' last look is trusted for that long
    assert alarms == [("distraction", approx(6 + late, abs=0.15)), ("unresponsive", approx(9 + late, abs=0.15))]
    assert drive.levels(10.2, 33) == {"asleep" if "hidden" in away else "unknown"}
    assert drive.states[-1].level.name == "ALERT"


def test_a_head_that_hangs_from_the_first_frame_is_not_taken_to_face_the_road():
    assert Drive((8, puppet(pitch=-40)), fps=10).kinds == ["distraction", "unresponsive"]


def test_a_head_that_sinks_out_of_view_is_unresponsive_and_one_that_turns_away_has_left():
    assert Drive((3, OPEN), (0.3, puppet(pitch=-35)), (30,), fps=10).levels(9.2) == {"asleep"}
    assert Drive((3, OPEN), (0.3, puppet(yaw=55)), (30,), fps=10).kinds == ["distraction", "degraded"]


def test_behind_sunglasses_the_head_goes_on_raising_alarms():
    shades = puppet(**HIDDEN)
    drive = Drive((3, shades), *[(2.2, puppet(yaw=40, **HIDDEN)), (1, shades)] * 5, fps=10)
    assert (drive.kinds, drive.levels()) == (["distraction", "degraded"], {"unknown"})
    assert [(drive.at(time).attention.zone, drive.at(time).attention.measured_by) for time in (2, 4)] == [
        ("road", "head"),
        ("driver_mirror", "head"),
    ]


@pytest.mark.parametrize(
    ("speed", "warned"), [(0, False), (-2, False), (3, True), (-3, True), (None, True), (math.nan, True)]
)
def test_a_vehicle_that_stands_raises_no_distraction_but_still_a_sleep(speed, warned):
    drive = Drive((3, OPEN), (8, ASIDE), (1, OPEN), (3, puppet(shut=1)), speed=speed, fps=10)
    assert drive.kinds == ["distraction", "unresponsive"] * warned + ["sleep"]
    assert drive.at(10).attention.off_road_s == approx(7, abs=0.11)


def test_a_knocked_camera_heals_while_the_driver_is_awake():
    assert Drive(*blinking(12), *blinking(80, yaw=35), fps=10).states[-1].level.name == "ALERT"


def test_a_warning_for_many_short_looks_is_no_sooner_unresponsive_than_one_for_a_long_look():
    assert Drive((3, OPEN), *[(2.4, ASIDE), (1, OPEN)] * 4, (5, ASIDE), (1, OPEN), fps=10).kinds == ["distraction"]

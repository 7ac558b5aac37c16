import math
from itertools import pairwise

import numpy as np
import pytest
from consumers.puppets import Drive, altered, blinking, changed, frames, puppet
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from facs_au.consumers.driver import DriverMonitor
from facs_au.consumers.drowsiness import Level
from facs_au.errors import InputError, SettingsError
from facs_au.settings import load_settings

OPEN, SHUT, SUNGLASSES = puppet(), puppet(shut=0.95), puppet(hidden=(5, 6, 7, 43, 45))
GAPE = puppet(aus={26: 5, 27: 3})
DEFAULTS = load_settings().driver


@pytest.mark.parametrize("fps", [15, 30])
@pytest.mark.parametrize(
    ("seconds", "kind"),
    [(0.2, "blink"), (0.8, "blink"), (1, "microsleep"), (2.8, "microsleep"), (3, "sleep"), (6, "unresponsive")],
)
def test_a_closure_is_one_row_under_its_gravest_kind(fps, seconds, kind):
    drive = Drive((2, OPEN), (seconds, SHUT), (1, OPEN), fps=fps)
    assert drive.kinds == [kind]
    assert (drive.rows[0].start, drive.rows[0].duration) == approx((2 - 0.5 / fps, seconds), abs=1e-5)


def test_alarms_go_out_while_the_eyes_are_still_shut():
    drive = Drive((2, OPEN), (8, SHUT))
    assert drive.alarms == [
        (kind, approx(time, abs=0.04)) for kind, time in [("microsleep", 3), ("sleep", 5), ("unresponsive", 8)]
    ]
    assert drive.levels(3) == {"asleep"}
    assert drive.at(4).reasons == ("eyes shut for 2.0 s",)
    assert drive.kinds == ["unresponsive"]  # though the recording ends first


def test_eyes_that_are_shut_from_the_first_frame_are_never_alert():
    drive = Drive((4, SHUT))
    assert drive.kinds == ["sleep"]
    assert drive.levels() == {"unknown", "asleep"}


def test_a_stray_frame_a_lost_face_or_a_new_id_does_not_cut_a_sleep_in_two():
    drive = Drive((2, OPEN), (0.8, SHUT), (1 / 30, OPEN), (0.8, SHUT), (0.7,), (0.9, puppet(7, shut=1)), (1, puppet(7)))
    assert drive.kinds == ["sleep"]
    assert drive.rows[0].duration == approx(3.23, abs=0.01)


def test_a_blink_that_the_frames_catch_half_way_counts_once():
    half = puppet(shut=0.45)
    assert Drive((2, OPEN), (1 / 15, half), (1, OPEN), fps=15).kinds == ["blink"]
    assert Drive((2, OPEN), (0.1, half), (0.1, SHUT), (0.1, half), (1, OPEN)).kinds == ["blink"]


@pytest.mark.parametrize("face", [puppet(shut=0.4), puppet(left={43: 5}), puppet(shut=0.3, pitch=-12, aus={7: 4})])
def test_low_lids_a_wink_and_a_narrow_look_down_are_not_sleep(face):
    drive = Drive((3, OPEN), (14, face), (1, OPEN))
    assert drive.kinds == []
    assert drive.levels(1.1) == {"alert"}
    assert drive.states[-1].perclos == 0


def test_each_eye_has_its_own_closure():
    state = Drive((1, puppet(shut=0.2, left={43: 4}))).states[-1]
    assert (state.closure_left, state.closure_right) == approx((0.8, 0.2))


def test_perclos_leaves_out_blinks_and_what_was_not_seen():
    blinks = [(1.8, OPEN), (0.2, SHUT)] * 15
    drive = Drive((5, OPEN), (7, SHUT), (8, OPEN), (15,), *blinks, (9, OPEN), (3, SHUT), (3, OPEN))
    assert math.isnan(drive.at(9).perclos)
    state = drive.states[-1]  # the first closure has left the window
    assert (state.perclos, state.valid_share) == approx((3 / 45, 0.75), abs=0.002)
    assert (state.blinks_per_minute, state.blink_duration_s) == approx((20, 0.2), rel=0.01)


@pytest.mark.parametrize(
    ("scenes", "level", "reason"),
    [
        ([(3, GAPE), (5, OPEN)] * 2, Level.TIRED, "2 yawns in 300 s"),
        ([(0.47, SHUT), (3, OPEN)] * 5, Level.TIRED, "slow blinks of 0.47 s"),
        ([(0.7, SHUT), (3, OPEN)] * 3, Level.TIRED, "PERCLOS 10%"),
        ([(0.9, SHUT), (1, OPEN)] * 4, Level.DROWSY, "PERCLOS 20%"),
        ([(1.2, SHUT), (70, OPEN)], Level.DROWSY, "1 long closure in 300 s"),
    ],
)
def test_a_level_comes_with_its_reason(scenes, level, reason):
    state = Drive((10, OPEN), *scenes).states[-1]
    assert (state.level, state.reasons) == (level, (reason,))


def test_signs_of_drowsiness_pass():
    drive = Drive((2, OPEN), (1.5, SHUT), *blinking(62), settings=changed(drowsiness={"memory_s": 20}), fps=15)
    assert (drive.at(20).level, drive.states[-1].level) == (Level.DROWSY, Level.ALERT)


def test_a_yawn_is_told_from_talk_and_laughter():
    talk = [(0.4, GAPE), (0.1, puppet(aus={26: 1}))] * 10
    drive = Drive((2, OPEN), *talk, (5, puppet(aus={26: 5, 27: 2, 12: 4})), (1, OPEN), (4, GAPE), (1, OPEN))
    assert [(row.kind.value, round(row.start), round(row.duration)) for row in drive.rows] == [("yawn", 13, 4)]


@pytest.mark.parametrize(
    ("away", "reason"),
    [({"yaw": 40}, "head"), ({"pitch": 30}, "head"), ({"pitch": -30}, "lap"), ({"eyes": 25}, "gaze")],
)
def test_a_long_look_away_is_a_distraction(away, reason):
    drive = Drive((3, OPEN), (2, puppet(**away)), (3, OPEN), (5, puppet(**away)), (1, OPEN))
    assert drive.alarms == [("distraction", approx(11, abs=0.04))]
    assert [(row.reason, round(row.duration, 1)) for row in drive.rows] == [(reason, 5)]


def test_a_gaze_that_jitters_is_given_more_room_than_a_steady_one():
    def jittering(degrees, seconds):
        return [(1 / 30, puppet(eyes=degrees + jump)) for jump in (-4, 4)] * (15 * seconds)

    assert Drive((20, OPEN), (4, puppet(eyes=20))).kinds == ["distraction"]
    assert Drive(*jittering(0, 20), *jittering(20, 4)).kinds == []
    assert Drive(*jittering(0, 20), *jittering(38, 4)).kinds == ["distraction"]


def test_short_looks_away_add_up():
    often, seldom = (Drive((3, OPEN), *[(2.2, puppet(yaw=40)), (pause, OPEN)] * 5) for pause in (1, 7))
    assert often.alarms == [("distraction", approx(17, abs=0.1))]
    assert seldom.kinds == []


def test_the_road_is_where_the_driver_mostly_looks_and_not_where_the_camera_is():
    assert Drive((30, puppet(yaw=35))).kinds == []
    assert Drive((30, puppet(yaw=35)), (4, OPEN)).kinds == ["distraction"]
    assert Drive((4, puppet(yaw=35)), (30, OPEN)).kinds == []
    assert Drive((4, puppet(yaw=50)), (30, OPEN)).kinds == ["distraction"]
    assert Drive((30, OPEN), (50, puppet(yaw=35)), fps=15).rows[0].duration == approx(50, abs=0.1)
    assert Drive((4, puppet(yaw=35)), settings=changed(attention={"road_degrees": [0, 0]})).kinds == ["distraction"]


def test_a_head_that_turns_out_of_view_is_still_distracted():
    assert Drive((3, OPEN), (0.3, puppet(yaw=55)), (4,), (1, OPEN)).kinds == ["distraction", "degraded"]


def test_a_sleepers_sinking_head_is_no_distraction():
    assert Drive((3, OPEN), (5, puppet(shut=1, pitch=-35)), (1, OPEN)).kinds == ["sleep"]


@pytest.mark.parametrize(("faces", "reason"), [((), "no driver in view"), ((SUNGLASSES,), "eyes not visible")])
def test_what_cannot_be_seen_is_unknown_at_once_and_degraded_soon(faces, reason):
    drive = Drive((3, OPEN), (4, *faces), (2, OPEN))
    assert (drive.levels(2, 3), drive.levels(3, 7), drive.levels(8)) == ({"alert"}, {"unknown"}, {"alert"})
    assert drive.alarms == [("degraded", approx(4, abs=0.04))]
    assert [(row.reason, round(row.duration, 1)) for row in drive.rows] == [(reason, 4)]
    assert math.isnan(drive.at(5).closure_left) and math.isnan(drive.at(5).closed_s)


def test_a_slow_camera_is_degraded_and_still_catches_a_sleep():
    drive = Drive((5, OPEN), (4, SHUT), (12, OPEN), fps=5)
    assert drive.levels() == {"unknown", "asleep"}
    assert drive.alarms[0] == ("degraded", approx(1.2, abs=0.21))
    assert drive.kinds == ["sleep", "degraded"]
    assert math.isnan(drive.states[-1].blinks_per_minute)
    assert Drive((5, OPEN), fps=10).kinds == []


def test_a_gap_in_a_recording_is_degraded():
    monitor = DriverMonitor()
    states = [monitor.process(*frame) for start in (0, 5) for frame in frames((2, OPEN), start=start)]
    rows = [event for state in states for event in state.events if not event.ongoing]
    assert [(row.kind.value, row.reason) for row in rows] == [("degraded", "no frames")]
    assert (rows[0].start, rows[0].duration) == approx((2, 3), abs=0.1)


@pytest.mark.parametrize("seconds_before", [0, 2])
def test_a_dead_camera_is_announced_once_and_ends_when_frames_return(seconds_before):
    monitor = DriverMonitor()
    for frame in frames((seconds_before, OPEN), start=100 - seconds_before):
        monitor.process(*frame)
    dead = [monitor.silence(seconds, since=100) for seconds in (0.5, 1, 1.5, 2)]
    assert {state.level for state in dead} == {Level.UNKNOWN}
    assert [len(state.events) for state in dead] == [0, 1, 0, 0]
    after = [monitor.process(*frame) for frame in frames((2, OPEN), start=102)]
    (event,) = (event for state in after for event in state.events)
    assert (event.ongoing, event.start, event.duration) == (False, approx(100, abs=0.1), approx(2, abs=0.1))
    assert after[-1].level is Level.ALERT


@pytest.mark.parametrize(
    "change", [{"sleep_s": 0.5}, {"shut": 0.1}, {"shut": math.nan}, {"microsleep_s": -1}, {"microsleep": 1}]
)
def test_thresholds_that_make_no_sense_are_refused(change):
    with pytest.raises(SettingsError, match=r"driver\.eyes"):
        changed(eyes=change)


def test_thresholds_take_effect():
    assert Drive((2, OPEN), (0.7, SHUT), settings=changed(eyes={"microsleep_s": 0.6})).kinds == ["microsleep"]


SCENES = st.tuples(
    st.floats(0.03, 3),
    st.sampled_from(
        [(), *((face,) for face in (OPEN, SHUT, SUNGLASSES, GAPE, puppet(yaw=40), puppet(shut=0.9, aus={12: 4})))]
        + [
            (face, puppet(1, shut=shut, at=(0.3, 0, z)))
            for face in (OPEN, SHUT)
            for shut, z in ((0, 0.5), (1, 0.5), (0, 1))
        ]
    ),
)


@given(st.lists(SCENES, min_size=1, max_size=12), st.sampled_from([5, 15, 30]))
def test_every_alarm_ends_in_one_row_whatever_the_epoch(scenes, fps):
    scenes = [(seconds, *faces) for seconds, faces in scenes]
    drive, later = (Drive(*scenes, fps=fps, start=start, settings=DEFAULTS) for start in (0, 1.8e9))
    assert (drive.kinds, drive.alarms) == (later.kinds, later.alarms)
    announced = {event.start for state in drive.states for event in state.events if event.ongoing}
    assert announced <= {row.start for row in drive.rows}
    closures = sorted((row.start, row.duration) for row in drive.rows if row.kind in ("blink", "microsleep", "sleep"))
    assert all(start + duration < after for (start, duration), (after, _) in pairwise(closures))
    for state in drive.states:
        assert 0 <= state.valid_share <= 1 and not state.perclos > 1
        assert bool(state.reasons) == (state.level is not Level.ALERT)
        assert not (state.level is Level.ALERT and math.isnan(state.closure_left))
        assert not (state.level is Level.ALERT and state.closed_s > 0.5 + 1 / fps)


@pytest.mark.parametrize("depth", [0.75, 0.9])
def test_slow_lids_are_timed_at_80_percent_of_what_they_read_when_they_meet(depth):
    closing = [(1 / 30, puppet(shut=depth * step / 12)) for step in range(1, 12)]
    (row,) = Drive((2, OPEN), *closing, (2, puppet(shut=depth)), *reversed(closing), (1, OPEN)).rows
    assert (row.start, row.duration) == approx((2 + 8.5 / 30, 2 + 4 / 30), abs=1e-5)


def test_lids_that_stay_half_way_down_are_neither_alert_nor_asleep():
    drive = Drive((3, OPEN), (8, puppet(shut=0.52)), (2, OPEN))
    assert (drive.kinds, drive.levels(3.6, 11), drive.levels(12.1)) == ([], {"unknown"}, {"alert"})


def test_a_blink_does_not_turn_half_shut_lids_into_a_sleep():
    low = puppet(shut=0.52)
    assert Drive((3, OPEN), (1, low), (0.2, SHUT), (4, low), (2, OPEN)).kinds == ["blink"]
    assert Drive((3, OPEN), (0.7, SHUT), (3, low), (2, OPEN)).warnings != []


def test_lids_that_come_together_are_not_alert_even_if_they_read_as_open():
    def eyes(opening):
        face, outline = puppet(), np.array([(0, 0), (1, -1), (2, -1), (3, 0), (2, 1), (1, 1)]) * (0.01, 0.015 * opening)
        points = face[0].points_m.copy()
        points[36:48, :2] += np.tile(outline, (2, 1))
        return altered(face, points_m=points)

    drive = Drive((3, eyes(0.25)), (12, eyes(0.08)), (2, eyes(0.25)))
    assert (drive.levels(2, 3), drive.levels(4, 15), drive.levels(16.5)) == ({"alert"}, {"unknown"}, {"alert"})
    assert Drive((6, eyes(0.08))).levels(2) == Drive((3, eyes(0.35)), (3, eyes(0.18))).levels(2) == {"alert"}


@pytest.mark.parametrize(("lids", "perclos"), [(0.65, 0), (0.78, 0), (0.8, 0.25)])
def test_perclos_counts_from_80_percent(lids, perclos):
    state = Drive((10, OPEN), (5, puppet(shut=lids)), (5, OPEN), fps=10).states[-1]
    assert state.perclos == approx(perclos, abs=0.01)


@pytest.mark.parametrize(("blinks", "perclos"), [(0.85, 0.25), (1, 0)])
def test_that_80_percent_is_of_what_the_drivers_own_blinks_read(blinks, perclos):
    blinking = [(2.3, OPEN), (0.2, puppet(shut=blinks))] * 3
    drive = Drive(*blinking, (2.5, OPEN), (5, puppet(shut=0.72)), (5, OPEN), fps=10)
    assert drive.states[-1].perclos == approx(perclos, abs=0.01)


@pytest.mark.parametrize(("gap", "pitch", "perclos"), [(5, 0, 0), (3, 0, 0.25), (5, -14, 0.25)])
def test_lids_that_read_as_shut_but_stay_apart_raise_the_alarm_and_add_no_perclos(gap, pitch, perclos):
    def lids(gap, **others):
        face = puppet(**others)
        pixels = face[0].pixels.copy()
        pixels[[41, 40, 47, 46]] = pixels[[37, 38, 43, 44]] + (0, gap)
        return altered(face, pixels=pixels)

    blinks = [(2.8, lids(8)), (0.2, lids(2.5, shut=1))] * 3
    drive = Drive(*blinks, (1, lids(8)), (5, lids(gap, shut=1, pitch=pitch)), (5, lids(8)), fps=10)
    assert (drive.warnings, drive.states[-1].perclos) == (["sleep"], approx(perclos, abs=0.01))


def test_a_closure_that_may_have_lasted_a_second_is_a_microsleep():
    assert [Drive((2, OPEN), (count / 15, SHUT), (1, OPEN), fps=15).kinds for count in (13, 14)] == [
        ["blink"],
        ["microsleep"],
    ]


@pytest.mark.parametrize("unseen", [(), (puppet(pitch=-50, hidden=(43,)),), (puppet(roll=50, hidden=(43,)),)])
def test_shut_eyes_that_slump_out_of_view_are_unresponsive_until_they_are_seen_open(unseen):
    drive = Drive((2, OPEN), (0.7, SHUT), (30, *unseen), (2, puppet(4)), fps=10)
    assert ("unresponsive", approx(8, abs=0.11)) in drive.alarms
    assert drive.levels(3, 32.7) == {"asleep"}
    assert [(row.kind, round(row.duration)) for row in drive.rows if row.kind != "degraded"] == [("unresponsive", 31)]
    assert drive.states[-1].level is Level.DROWSY


def test_a_blink_or_sunglasses_that_go_on_do_not_become_a_sleep():
    assert Drive((3, OPEN), (0.2, SHUT), (9,), fps=10).kinds == ["blink", "degraded"]
    assert Drive((3, OPEN), (0.7, SHUT), (9, SUNGLASSES), fps=10).kinds == ["blink", "degraded"]


def test_two_blinks_with_nothing_seen_between_them_are_no_sleep():
    assert Drive((3, OPEN), (0.1, SHUT), (8, SUNGLASSES), (0.1, SHUT), (2, OPEN)).warnings == ["degraded"]


def test_a_gap_in_the_frames_does_not_end_a_collapse():
    monitor = DriverMonitor()
    states = [monitor.process(*frame) for frame in (*frames((2, OPEN), (2, SHUT)), *frames((2,), start=7))]
    assert states[-1].level is Level.ASLEEP


LAUGH, WEEP = {6: 3.5, 12: 3.5, 25: 3}, {1: 2, 4: 3, 7: 3, 15: 2, 17: 2}


def heaving(aus, shut, seconds):
    return [(0.2, puppet(shut=shut, aus=aus | {26: jaw})) for jaw in (0, 2.5)] * round(2.5 * seconds)


@pytest.mark.parametrize("aus", [LAUGH, WEEP])
def test_laughing_and_weeping_are_not_sleep(aus):
    for scenes in ([(7, puppet(shut=0.7, aus=aus))], heaving(aus, 0.95, 7)):
        drive = Drive((3, OPEN), *scenes, (0.3, puppet(shut=0.7)), (3, OPEN), fps=15)
        assert (drive.kinds, drive.levels(3.7, 10), drive.states[-1].perclos) == ([], {"unknown"}, 0)


def test_a_laugh_whose_jaw_is_at_the_end_of_its_scale_is_no_sleep():
    wide, wider = ({12: 3.4, 25: 4, 26: 4.3}, {12: 4.2, 16: 1.4, 25: 4.7, 26: 5, 27: 0.6})
    scenes = [(0.2, puppet(shut=0.95, aus=aus)) for aus in (wide, wider)] * 12
    assert Drive((3, OPEN), *scenes, (2, OPEN), fps=15).warnings == []


def test_a_face_that_crumples_and_holds_still_is_weeping_but_one_that_always_reads_so_excuses_nothing():
    crumpled = puppet(shut=0.95, aus=WEEP)
    drive = Drive((3, OPEN), (5, crumpled), (2, OPEN))
    assert (drive.warnings, drive.levels(3.7, 8)) == ([], {"unknown"})
    assert Drive((3, OPEN), (15, crumpled)).warnings != []
    assert Drive((3, puppet(aus=WEEP)), (5, crumpled), (2, OPEN)).warnings == ["sleep"]


def test_an_expression_hides_no_sleep():
    def first_alarm(*scenes):
        return Drive((3, OPEN), *scenes, fps=15).alarms[0]

    assert first_alarm((5, puppet(shut=0.95, aus={4: 3, 6: 3, 7: 4, 9: 2}))) == ("microsleep", approx(4, abs=0.1))
    assert first_alarm((5, puppet(shut=0.95, aus=LAUGH))) == ("microsleep", approx(4.7, abs=0.2))
    assert first_alarm(*heaving(LAUGH, 0.95, 2), (3, SHUT)) == ("microsleep", approx(6, abs=0.1))
    assert first_alarm(*heaving(WEEP, 0.95, 12)) == ("unresponsive", approx(13, abs=0.1))
    assert Drive((3, OPEN), (1.5, SHUT), *heaving(WEEP, 0.95, 2), (1, OPEN)).kinds == ["sleep"]


def test_weeping_goes_on_behind_a_hand_and_a_mask_excuses_nothing():
    covered = puppet(shut=0.95, hidden=(10, 12, 15, 17, 20, 25, 26))
    assert Drive((3, OPEN), *heaving(WEEP, 0.95, 2), (4, covered), (2, OPEN)).warnings == []
    assert Drive((3, OPEN), *heaving(WEEP, 0.95, 2), (12, covered)).warnings == ["unresponsive"]
    assert Drive((3, OPEN), (4, covered), (2, OPEN)).warnings == ["sleep"]


def test_eyes_that_have_only_been_seen_looking_down_are_not_alert():
    lowered = puppet(eyes_up=-26)
    assert Drive((4, lowered)).levels() == {"unknown"}
    assert Drive((3, OPEN), (1.5, lowered)).levels(2) == {"alert"}


def test_a_smiling_driver_still_blinks():
    smiling = puppet(aus=LAUGH)
    assert Drive((2, smiling), (0.2, puppet(shut=1, aus=LAUGH)), (1, smiling)).kinds == ["blink"]


def test_lids_that_follow_rolling_eyes_do_not_blink():
    roll = [(0, 20, 0), (20, 0, 0), (10, -20, 0.35), (-10, -20, 0.35), (-20, 0, 0)]
    scenes = [(0.2, puppet(eyes=yaw, eyes_up=pitch, shut=shut)) for yaw, pitch, shut in roll]
    assert Drive((3, OPEN), *scenes * 2, (1, OPEN)).kinds == []


def test_a_frozen_picture_is_degraded_and_still_raises_a_sleep():
    drive = Drive((3, OPEN), (4, altered(OPEN, repeated=True)), (3, OPEN))
    assert [(row.kind, row.reason) for row in drive.rows] == [("degraded", "the picture is frozen")]
    assert (drive.levels(3.3, 7), drive.levels(8.5)) == ({"unknown"}, {"alert"})
    assert Drive((3, OPEN), (4, altered(SHUT, repeated=True))).kinds == ["sleep", "degraded"]


def test_key_frames_do_not_thaw_a_picture_and_doubled_frames_do_not_freeze_one():
    again = altered(OPEN, repeated=True)
    assert Drive((3, OPEN), *[(11 / 30, again), (1 / 30, OPEN)] * 10).levels(3.4) == {"unknown"}
    assert Drive(*[(1 / 30, OPEN), (2 / 30, again)] * 40).levels(1.1) == {"alert"}


def test_a_glimpse_of_eyes_behind_sunglasses_is_not_alert():
    assert Drive((2, OPEN), *[(0.7, SUNGLASSES), (0.6, OPEN)] * 5).levels(2) == {"unknown"}


def stepped(seconds, before, after):
    monitor = DriverMonitor()
    length = sum(scene[0] for scene in before)
    return [
        monitor.process(*frame)
        for frame in (*frames(*before, start=1e4), *frames(*after, start=1e4 + length + seconds))
    ]


@pytest.mark.parametrize("seconds", [-1e4, -3600, -2, 3600, 1e9])
def test_the_record_outlasts_a_step_of_the_clock(seconds):
    state = stepped(seconds, [(10, OPEN), (2, SHUT), (1, OPEN)], [(2, puppet(1))])[-1]
    assert (state.level, state.face_id, state.perclos) == (Level.DROWSY, 1, approx(2 / 15, abs=0.01))


def test_a_sleep_goes_on_across_a_step_back_and_later_events_are_on_the_new_clock():
    states = stepped(-100, [(2, OPEN), (2, SHUT)], [(2, SHUT), (1, OPEN), (0.2, SHUT), (1, OPEN)])
    events = [(event.kind.value, round(event.start, 1)) for state in states for event in state.events]
    assert events == [("microsleep", 10_002), ("sleep", 10_002), ("sleep", 10_002), ("blink", 9907)]


def test_a_late_frame_is_unknown_and_one_stray_stamp_is_no_gap():
    monitor, shots = DriverMonitor(), list(frames((4, OPEN), start=1e9))
    for frame in shots[:60]:
        monitor.process(*frame)
    assert monitor.process(*shots[58]).level is Level.UNKNOWN
    states = [monitor.process(0, *shots[60][1:]), *(monitor.process(*frame) for frame in shots[61:])]
    assert {(state.level, state.events) for state in states} == {(Level.ALERT, ())}


def successor(before, after):
    monitor = DriverMonitor()
    for frame in frames(*before, start=500):
        monitor.process(*frame)
    monitor = DriverMonitor(record=monitor.record())
    return [monitor.process(*frame) for frame in frames(*after)]


def test_a_new_monitor_goes_on_from_the_record():
    passenger = puppet(1, at=(0.5, 0, 0.9))
    states = successor(
        [(10, OPEN), (2, SHUT), (1, OPEN)], [(0.5, passenger), (1.5, OPEN, passenger), (4, puppet(yaw=35))]
    )
    assert {state.face_id for state in states} == {None, 0}
    assert (states[59].level, states[59].perclos) == (Level.DROWSY, approx(2 / 14.5, abs=0.01))
    assert states[-1].ongoing == ("distraction",)
    assert successor([(2, OPEN), (2, SHUT)], [(2, OPEN)])[-1].level is Level.DROWSY
    assert successor([(2, OPEN), (2, SHUT), (1,)], [(2,)])[-1].level is Level.ASLEEP


def test_a_damaged_record_is_refused():
    with pytest.raises(InputError, match="record is damaged"):
        DriverMonitor(record=DriverMonitor().record()[:-9])


def nod(shut=0.0, sinking_s=1.0, rising_s=0.2, eyes_up=0, hidden=()):
    shares = [*np.linspace(0, 1, round(15 * sinking_s)), *np.linspace(1, 0, round(15 * rising_s))]
    faces = [puppet(pitch=-20 * share, shut=shut * share, eyes_up=eyes_up * share, hidden=hidden) for share in shares]
    return [*((1 / 15, face) for face in faces), (3, puppet(hidden=hidden))]


@pytest.mark.parametrize(
    ("scenes", "count", "level"),
    [
        (nod(shut=0.55), 1, Level.ALERT),
        (nod(shut=0.55), 2, Level.TIRED),
        (nod(shut=0.8, sinking_s=0.6, rising_s=0.6, eyes_up=-20), 2, Level.TIRED),
        (nod(), 4, Level.DROWSY),
        (nod(sinking_s=0.7, rising_s=0.7, eyes_up=-15), 3, Level.ALERT),  # a look at the instruments
        (nod(sinking_s=0.2), 4, Level.ALERT),  # a yes
    ],
)
def test_nods_count_towards_drowsiness(scenes, count, level):
    state = Drive((3, OPEN), *scenes * count, fps=15).states[-1]
    assert state.level is level
    assert (f"{count} nods in 300 s" in state.reasons) == (level is not Level.ALERT)


def test_behind_sunglasses_a_nod_is_told_from_a_look_down_by_its_jerk():
    for scenes, counted in ((nod(hidden=(43,)), True), (nod(sinking_s=0.7, rising_s=0.7, hidden=(43,)), False)):
        state = Drive((3, SUNGLASSES), *scenes * 2, fps=15).states[-1]
        assert ("2 nods in 300 s" in state.reasons) == counted


def test_lids_that_cannot_be_read_steadily_are_not_alert_and_do_not_end_a_sleep():
    flicker = [(0.2, puppet(shut=0.4)), (0.2, puppet(shut=0.2))] * 10
    assert Drive((3, OPEN), *flicker, fps=10).levels(4.5) == {"unknown"}
    assert Drive((3, OPEN), *[(0.7, SHUT), (0.4, puppet(shut=0.4))] * 4, (1, OPEN), fps=10).kinds == ["sleep"]

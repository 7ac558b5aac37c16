"""Who the driver is."""

import pytest
from consumers.puppets import Drive, Poster, altered, blinking, changed, puppet

OPEN, SHUT = puppet(), puppet(shut=0.95)
PASSENGER_SEAT, BEHIND, NEARER = (-0.6, 0, 0.6), (0.4, 0, 1.0), (-0.3, 0, 0.45)


def test_a_passenger_is_not_followed_however_large_and_whatever_becomes_of_the_driver():
    sleeper, returned = (puppet(id, shut=1, at=PASSENGER_SEAT) for id in (1, 2))
    drive = Drive((2, OPEN), (4, sleeper, OPEN), (3, sleeper), (3, returned), (2, returned, puppet(3)))
    assert drive.kinds == ["degraded"]
    assert [drive.at(seconds).face_id for seconds in (5, 8, 11, 13)] == [0, None, None, 3]


def test_a_passenger_who_leans_over_does_not_become_the_driver():
    leaning = puppet(1, at=(-0.2, 0, 0.7))
    assert Drive((2, OPEN, leaning), (2, leaning)).levels(2) == {"unknown"}


def test_the_driver_may_be_found_just_after_a_passenger_or_be_named_by_seat():
    behind = puppet(1, shut=1, at=(0.4, 0, 1.5))
    assert Drive((0.5, behind), (3, OPEN, behind)).states[-1].face_id == 0
    assert Drive((0.2, behind), (5,), (3, OPEN)).states[-1].face_id == 0
    seated = changed(seat={"position_m": [0, 0, 0.7]})
    nearer = puppet(1, shut=1, at=PASSENGER_SEAT)
    assert Drive((3, nearer), (3, nearer, OPEN), settings=seated).kinds == ["degraded"]


def beside(scenes, other):
    return [(*scene, other) for scene in scenes]


def test_a_picture_is_never_alert():
    poster = Drive((12, Poster(OPEN)), fps=10)
    assert (poster.levels(), [row.reason for row in poster.rows]) == ({"unknown"}, ["no sign of life"])
    flat = Drive(*[(seconds, altered(face, flat=True)) for seconds, face in blinking(8)], fps=10)
    assert (flat.levels(), flat.rows[-1].reason) == ({"unknown"}, "the face is flat")


def test_a_picture_that_shakes_gives_itself_away_by_never_blinking():
    drive = Drive((62, OPEN), fps=10)
    assert (drive.levels(20.1), drive.kinds) == ({"unknown"}, ["degraded"])
    assert Drive(*blinking(62), fps=10).levels(1.1) == {"alert"}


@pytest.mark.parametrize("alone_s", [2, 24])
@pytest.mark.parametrize("awake_s", [0, 0.5, 4])
@pytest.mark.parametrize("first", ["poster", "shaken poster", "passenger"])
def test_a_driver_who_comes_later_and_larger_is_caught_asleep(first, alone_s, awake_s):
    other = puppet(1, at=BEHIND)
    other = Poster(other) if first == "poster" else other
    alone = blinking(alone_s, 1, at=BEHIND) if first == "passenger" else [(alone_s, other)]
    drive = Drive(*alone, (awake_s, OPEN, other), (4, SHUT, other), fps=10)
    (sleep,) = (row for row in drive.rows if row.kind == "sleep")
    assert (sleep.face_id, sleep.duration) == (0, pytest.approx(4, abs=0.11))
    assert "alert" not in drive.levels(alone_s + awake_s + 0.7)


def test_the_passenger_who_came_first_may_then_sleep():
    drive = Drive(
        (2, puppet(1, at=BEHIND)), *beside(blinking(5), puppet(1, at=BEHIND)), (4, OPEN, puppet(1, shut=1, at=BEHIND))
    )
    assert (drive.warnings, drive.levels(5), drive.states[-1].face_id) == ([], {"alert"}, 0)


@pytest.mark.parametrize("kind", [Poster, lambda face: altered(face, flat=True), tuple])
def test_a_larger_poster_gives_way_to_the_live_driver(kind):
    poster = kind(puppet(1, at=NEARER))
    scenes = [(2, poster), *((seconds, poster, face) for seconds, face in [*blinking(22), (4, SHUT)])]
    assert "sleep" in Drive(*scenes, fps=10).kinds


def test_a_poster_with_shut_eyes_does_not_take_a_live_drivers_seat():
    for poster in (Poster(puppet(1, shut=1, at=NEARER)), altered(puppet(1, shut=1, at=NEARER), flat=True)):
        drive = Drive(*blinking(4), *beside(blinking(8), poster), fps=10)
        assert (drive.warnings, {state.face_id for state in drive.states}) == ([], {0})


def test_a_driver_stays_under_watch_when_a_passenger_sits_nearer():
    scenes = [*blinking(4), *beside(blinking(12, 1, at=NEARER), OPEN), (4, puppet(1, at=NEARER), SHUT)]
    assert [(row.kind, row.face_id) for row in Drive(*scenes, fps=10).rows if row.kind != "blink"] == [("sleep", 0)]


def test_a_sleeper_who_is_as_near_as_the_driver_withholds_alert_unless_the_seat_is_set():
    scenes = [*blinking(4), *beside(blinking(4), puppet(1, shut=1, at=(0.35, 0, 0.6)))]
    doubtful, sure = (Drive(*scenes, settings=each) for each in (None, changed(seat={"position_m": [0, 0, 0.7]})))
    assert (doubtful.warnings, doubtful.levels(4.6), sure.levels(1.1)) == ([], {"unknown"}, {"alert"})


@pytest.mark.parametrize("other", [Poster(puppet(1, at=(0, 0, 0.9))), puppet(1, at=NEARER)])
def test_no_other_face_ends_the_alarm_for_a_collapsed_driver(other):
    assert Drive((4, OPEN), (2, SHUT), (15, other), fps=10).levels(5.1) == {"asleep"}


def test_a_driver_in_sunglasses_takes_the_seat_from_a_passenger_who_came_first():
    drive = Drive(*blinking(4, 1, at=BEHIND), *beside(blinking(8, 1, at=BEHIND), puppet(hidden=(43,))), fps=10)
    assert (drive.states[-1].face_id, drive.levels(8.2)) == (0, {"unknown"})

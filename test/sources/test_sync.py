import pytest
from hypothesis import given
from hypothesis import strategies as st

from facs_au.sources.sync import Synchronizer

PERIOD = 1 / 30


def play(sync, script, period=PERIOD):
    """Feed "i3 d3 ..." (image and depth of frame 3). Per step, the (image, depth) frames that came out."""
    steps = []
    for word in script.split():
        add, frame = sync.add_image if word[0] == "i" else sync.add_depth, float(word[1:])
        steps.append([(matched.image, matched.depth) for matched in add(frame * period, frame)])
    return steps


def pairs(steps):
    return [pair for step in steps for pair in step]


@pytest.fixture
def sync():
    return Synchronizer(info=False)


@given(st.floats(-0.45, 0.45), st.lists(st.floats(-2.5, 2.5), min_size=20, max_size=20))
def test_the_order_of_arrival_does_not_change_the_pairs(offset, lags):
    arrivals = sorted(frame + lag for frame, lag in enumerate(lags))
    events = [(frame, f"i{frame}") for frame in range(20)]
    events += [(arrival, f"d{frame + offset}") for frame, arrival in enumerate(arrivals)]
    sync = Synchronizer(info=False)
    found = pairs(play(sync, " ".join(word for _, word in sorted(events))))
    found += [(matched.image, matched.depth) for matched in sync.flush()]
    assert found == [(frame, frame + offset) for frame in range(20)]


def test_an_image_leaves_the_moment_its_depth_is_there(sync):
    assert play(sync, "i0 d0 d1 i1 d1.7 i2 i3 d3.2") == [[], [(0, 0)], [], [(1, 1)], [], [(2, 1.7)], [], [(3, 3.2)]]


def test_depth_that_follows_its_image_is_awaited_at_five_frames_a_second(sync):
    assert pairs(play(sync, "i0 d0 i1 d1 i2 d2", period=0.2)) == [(0, 0), (1, 1), (2, 2)]


def test_images_pass_at_once_while_depth_is_away_and_take_it_up_again(sync):
    steps = play(sync, "d0 i0 d1 i1 i2 i3 i4 i5 i6 i7 i8 d9 i9 i10 d10")
    assert steps[9:11] == [[(7, None)], [(8, None)]]
    assert pairs(steps) == [(0, 0), (1, 1), (2, 1), *((frame, None) for frame in range(3, 9)), (9, 9), (10, 10)]


def test_depth_that_never_comes_is_awaited_only_at_the_start(sync):
    steps = play(sync, " ".join(f"i{frame}" for frame in range(8)))
    assert steps[0] == [] and steps[-1] == [(7, None)] and len(pairs(steps)) == 8


def test_depth_that_lags_too_far_is_not_awaited(sync):
    steps = play(sync, " ".join(f"d{frame - 10} i{frame}" for frame in range(5)))
    assert steps[1::2] == [[(frame, None)] for frame in range(5)]


def test_without_a_depth_topic_nothing_is_held():
    assert play(Synchronizer(depth=False, info=False), "i0 i1") == [[(0, None)], [(1, None)]]


def test_a_jump_back_loses_no_image_and_forgets_the_old_depth(sync):
    steps = play(sync, "d8 i8 d9.2 i9 d0 i0 d1 i1 i2 d2 i9 d9.3")
    assert pairs(steps) == [(8, 8), (9, 9.2), (0, 0), (1, 1), (2, 2), (9, 9.3)]
    assert sync.late == 0


def test_one_late_message_is_dropped_and_resets_nothing(sync):
    steps = play(sync, "d100 i100 d101 i101 d102 i3 i102 d4 i103 d103")
    assert pairs(steps) == [(frame, frame) for frame in range(100, 104)]
    assert sync.late == 1


def test_the_first_image_waits_for_camera_info_and_later_ones_take_the_latest():
    sync = Synchronizer(depth=False)
    assert sync.add_image(0.0, "image") == [] and sync.waiting
    assert [matched.info for matched in sync.add_info("first")] == ["first"]
    sync.add_info("second")
    assert [matched.info for matched in sync.add_image(PERIOD, "image")] == ["second"]


def test_camera_info_that_never_comes_is_awaited_once():
    sync = Synchronizer(depth=False)
    sync.add_image(0.0, "image")
    assert len(sync.flush()) == 1 and len(sync.add_image(PERIOD, "image")) == 1


def test_images_with_one_stamp_do_not_pile_up(sync):
    assert len(pairs(play(sync, "i0 " * 100))) >= 60

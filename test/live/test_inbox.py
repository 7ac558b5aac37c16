import time

from facs_au.live import inbox
from facs_au.live.inbox import Inbox, Join


def filled(count, **options):
    box = Inbox(**options)
    for item in range(1, count + 1):
        box.put(item)
    return box


def test_a_short_burst_comes_out_whole_and_in_order(monkeypatch):
    monkeypatch.setattr(inbox, "MAX_LAG_S", 60)
    box = filled(5)
    assert (list(iter(box.take, None)), box.dropped) == ([1, 2, 3, 4, 5], 0)


def test_the_newest_wins_once_work_has_waited():
    box = filled(100)
    time.sleep(2 * inbox.MAX_LAG_S)
    assert (list(iter(box.take, None)), box.dropped) == ([100], 99)


def test_a_lossless_inbox_drops_nothing():
    box = filled(100, lossless=True)
    time.sleep(2 * inbox.MAX_LAG_S)
    assert list(iter(box.take, None)) == list(range(1, 101))


def joined(arrivals, **options):
    """arrivals: words such as "a1", for topic a and stamp 1. What follows the stamp tells messages apart."""
    join = Join(2, **options)
    rows = (join.add("ab".index(word[0]), int(word[1]), word) for word in arrivals.split())
    return [" ".join(row) for row in rows if row]


def test_topics_join_in_any_order_of_arrival_and_over_gaps():
    assert joined("a1 a2 b1 a3 b3 b4 a4") == ["a1 b1", "a3 b3", "a4 b4"]


def test_a_looping_bag_never_joins_with_the_round_before():
    assert joined("a1 a2 a3 a1x b1x a2x b2x") == ["a1x b1x", "a2x b2x"]


def test_a_recording_may_repeat_a_stamp():
    assert joined("a1 a1x b1 b1x", lossless=True) == ["a1 b1", "a1x b1x"]

import threading

import pytest
from sources.recordings import BAG_FORMATS, flat, raw, write_bag

from facs_au import Frame
from facs_au.errors import InputError
from facs_au.sources import Source, open_source


def test_reading_ahead_keeps_the_order_and_raises_in_the_errors_place():
    def readings():
        assert threading.current_thread() is not threading.main_thread()
        yield from (Frame(flat(0), stamp) for stamp in range(9))
        raise InputError("cut off")

    frames = []
    with pytest.raises(InputError, match="cut off"):
        frames.extend(Source(readings()).read_ahead())
    assert [frame.stamp for frame in frames] == list(range(9))


def test_stopping_early_reads_little_more_and_leaves_no_thread():
    stamps, threads = iter(range(1000)), threading.active_count()
    with Source(Frame(flat(0), stamp) for stamp in stamps).read_ahead() as source:
        next(source.readings)
    assert next(stamps) < 5 and threading.active_count() == threads


@pytest.mark.parametrize("form", BAG_FORMATS)
def test_a_bag_can_be_read_from_another_thread_than_opened_it(tmp_path, form):
    bag = write_bag(tmp_path, form, [("/image_raw", index, raw(flat(index), "bgr8")) for index in range(5)])
    assert [frame.image[0, 0, 0] for frame in open_source(bag).read_ahead()] == list(range(5))

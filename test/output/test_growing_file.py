import os

import pytest

from facs_au.errors import InputError
from facs_au.output.growing_file import GrowingFile


@pytest.fixture
def earlier(tmp_path):
    path = tmp_path / "out.csv"
    path.write_text("earlier\n")
    path.chmod(0o640)
    return path


def write(path, text):
    with GrowingFile(path) as file:
        file.write(text)
        file.complete()


def test_a_new_file_is_readable_while_it_grows(tmp_path):
    with GrowingFile(tmp_path / "out.csv") as file:
        file.write("one\n")
        assert (tmp_path / "out.csv").read_text() == "one\n"


def test_a_complete_file_takes_the_earlier_ones_place_and_permissions(earlier):
    write(earlier, "new\n")
    assert earlier.read_text() == "new\n" and earlier.stat().st_mode & 0o777 == 0o640
    assert list(earlier.parent.iterdir()) == [earlier]


def test_an_incomplete_file_stays_beside_the_earlier_one(earlier):
    with GrowingFile(earlier) as file:
        file.write("part\n")
    assert earlier.read_text() == "earlier\n" and file.written_to.read_text() == "part\n"
    assert file.written_to.match("out.partial-*.csv")


def test_nothing_written_leaves_nothing(earlier):
    with GrowingFile(earlier), GrowingFile(earlier.with_name("new.csv")):
        pass
    assert list(earlier.parent.iterdir()) == [earlier]


def test_a_link_stays_a_link(earlier):
    link = earlier.with_name("link.csv")
    link.symlink_to(earlier)
    write(link, "new\n")
    assert link.is_symlink() and earlier.read_text() == "new\n"


def test_a_named_pipe_is_written_to_and_not_replaced(tmp_path):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)) as reader:
        write(pipe, "row\n")
        assert reader.read() == "row\n" and pipe.is_fifo()


def test_a_descriptor_that_leads_to_a_file_is_appended_to(earlier):
    with earlier.open("a") as held:
        write(type(earlier)(f"/dev/fd/{held.fileno()}"), "more\n")
    assert earlier.read_text() == "earlier\nmore\n"


def test_a_folder_or_a_missing_folder_is_refused(tmp_path):
    for path in (tmp_path, tmp_path / "missing" / "out.csv"):
        with pytest.raises(InputError, match="cannot write"):
            GrowingFile(path)

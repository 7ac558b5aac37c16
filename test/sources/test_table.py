"""Properties of the label readers, which all stand on `facs_au.sources.table`."""

import contextlib
import csv
import io

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from facs_au.aus import AUS, MAX_INTENSITY
from facs_au.datasets.labels.codes import facs_codes
from facs_au.datasets.labels.csv_file import read_csv
from facs_au.errors import InputError
from facs_au.sources.table import SEPARATORS

STAMPS = 1_700_000_000 + np.arange(8) / 2
TABLES = [
    "frame,AU1,AU12_c\n1,0,1\n2,B,0",
    "time,AU12,person\n0,1.5,a\n0:01,2,b",
    "stamp,AU12,AU1\n1700000000,0,1\n1700000001,2,3",
    "start,end,AU12\n0,1,2\n1,2,3",
    "onset,offset,AU,intensity\n0,1,AU12,B\n0.5,2,12D+6,",
    "first frame,last frame,AU12\n0,2,1\n3,4,5",
    "frame,face_id,success,AU01_r\n1,0,1,2\n1,1,1,3",
]
AWKWARD = ["", "-1", "0", "6", "1e308", "-1e308", "1e-320", "inf", "²", "٣", "1_0", '"', "\0", "99:59:59", "9" * 5000]
cells = st.sampled_from(AWKWARD) | st.text(max_size=4)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("labels") / "labels.csv"


@given(
    st.dictionaries(st.tuples(st.integers(0, 7), st.sampled_from(AUS)), st.integers(0, 20), min_size=1, max_size=12),
    st.sampled_from(SEPARATORS),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from(["utf-8", "utf-8-sig"]),
    st.sampled_from(".,"),
    st.booleans(),
)
def test_labels_come_back_as_they_were_written(path, quarters, separator, newline, encoding, point, by_time):
    expected = np.full((len(STAMPS), len(AUS)), np.nan)
    for (frame, au), value in quarters.items():
        expected[frame, AUS.index(au)] = value / 4
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator=newline)
    writer.writerow(["time" if by_time else "frame", *(f"AU{au}" for au in AUS)])
    for frame, row in enumerate(expected):
        numbers = frame / 2 if by_time else frame + 1, *row
        writer.writerow(["" if np.isnan(each) else f"{each:g}".replace(".", point) for each in numbers])
    path.write_bytes(text.getvalue().encode(encoding))
    np.testing.assert_array_equal(read_csv(path).align(STAMPS).coding.intensity, expected)


@settings(max_examples=150)
@given(
    st.sampled_from(TABLES), st.lists(st.tuples(st.integers(0, 2), st.integers(0, 3), cells), min_size=1, max_size=2)
)
@example(TABLES[1], [(1, 0, "9" * 400 + ":00")])
def test_any_cells_give_labels_in_range_or_our_error(path, table, changes):
    rows = [line.split(",") for line in table.splitlines()]
    for row, column, cell in changes:
        rows[row][column % len(rows[row])] = cell
    path.write_bytes("\n".join(map(",".join, rows)).encode())
    with contextlib.suppress(InputError):
        coding = read_csv(path).align(STAMPS).coding
        assert not ((coding.graded < 0) | (coding.graded > MAX_INTENSITY)).any()
        assert (np.isnan(coding.presence) | np.isin(coding.presence, (0, 1))).all()


@given(st.dictionaries(st.sampled_from(AUS), st.integers(1, 5), min_size=1), st.sampled_from(["+", " + "]))
def test_facs_codes_come_back_as_they_were_written(grades, joint):
    assert facs_codes(joint.join(f"{au}{'ABCDE'[grade - 1]}" for au, grade in grades.items())) == grades

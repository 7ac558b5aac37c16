import numpy as np
import pytest
from numpy.testing import assert_array_equal
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from facs_au.aus import AUS
from facs_au.datasets.labels import read_labels
from facs_au.datasets.labels.codes import UNGRADED
from facs_au.datasets.labels.csv_file import read_csv
from facs_au.errors import InputError

START = 1_700_000_000
STAMPS = START + np.arange(4) / 2
NAN = np.nan


@pytest.fixture
def aligned(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "labels.csv").write_bytes(text.encode(encoding))
        return read_csv(tmp_path / "labels.csv").align(STAMPS)

    return read


def of(values, au):
    return values[:, AUS.index(au)]


@pytest.mark.parametrize(
    "text",
    [
        "frame,AU1,AU12\n1,0,2\n2,1.5,\n4,5,0\n",
        "\ufeffFrame No.;au01;AU 12 (lip corner puller)\r\n1;0;B\r\n2;1,5;n/a\r\n4;e;0\r\n;;\r\n",
        'Coding of AU1, AU12\n\n"by: someone"\nframe, AU01_r, AU12_r, notes\n4, 5, 0\n1, 0, 2, "a, b"\n2, "1,5", ,\n',
        "frame\tAU1\tAU12\r0\t0\t2\r1\t1.5\t\r3\t5\t0\r",
        "Time (s);AU1;AU12\n0;0;2\n0,51;1,5;\n1,499;5;0\n",
        "time_ms,AU1,AU12\n0,0,2\n400,4,4\n500,1.5,\n1500,5,0\n",
        f"timestamp,AU1,AU12\n{START},0,2\n{START}.5,1.5,\n{START + 1}.5,5,0\n",
        "start,end,AU1,AU12\n00:00,0:00:00.5,0,2\n0.5,1,1.5,\n1.5,9,5,0\n",
        "start;end;AU1;AU12\n0;0,5;0;2\n0,5;1;1,5;\n1,5;1.200,5;5;0\n",
        "first frame,last frame,AU1,AU12\n1,1,0,2\n2,2,1.5,\n4,4,5,0\n",
        "frame,face_id,success,AU01_r,AU12_r\n1,0,1,0,2\n1,1,1,3,3\n2,0,1,1.5,\n3,0,0,0,0\n4,0,1,5,0\n",
    ],
)
def test_every_way_of_saving_gives_the_same_labels(aligned, text):
    coding = aligned(text).coding
    assert_array_equal(of(coding.intensity, 1), [0, 1.5, NAN, 5])
    assert_array_equal(of(coding.intensity, 12), [2, NAN, NAN, 0])
    assert np.isnan(of(coding.intensity, 4)).all()


def test_text_in_another_encoding_keeps_people_apart(aligned):
    assert len(set(aligned("frame,person,AU1\n1,José,0\n2,Josè,2\n", "cp1252").person[:2])) == 2


@pytest.mark.parametrize("second", ["", "ANN"])
def test_a_name_that_is_given_once_or_in_two_cases_is_one_person(aligned, second):
    assert set(aligned(f"frame,person,AU1\n1,Ann,0\n2,{second},2\n").person) == {"Ann"}


def test_a_list_of_events_makes_its_aus_absent_elsewhere(aligned):
    coding = aligned("onset,offset,AU,intensity\n0,1,AU12,B\n0.5,1,12D+6,\n").coding
    assert_array_equal(of(coding.intensity, 12), [2, 4, 0, 0])
    assert_array_equal(of(coding.intensity, 6), [0, UNGRADED, 0, 0])
    assert_array_equal(of(coding.graded, 6), [0, NAN, 0, 0])
    assert_array_equal(of(coding.active(3), 6), [0, 1, 0, 0])
    assert np.isnan(of(coding.intensity, 4)).all()


@pytest.mark.parametrize("code", ["12.0", "12.00", '"12,0"', "AU12.0", "12.0+6.0", "1.200000000000000000e+01"])
def test_a_code_that_was_saved_as_a_float_is_its_au(aligned, code):
    coding = aligned(f",onset,offset,AU,intensity\n0,0.0,1.0,{code},3.0\n1,1.0,2.0,,\n").coding
    assert_array_equal(of(coding.intensity, 12), [3, 3, 0, 0])


def for_recording(folder, title, names, recording="day2/Zoë.mp4"):
    """Events of AU12 whose grade is the row's number, then one of AU6 in the last recording."""
    lines = [f"{name};{row / 2};{row / 2 + 0.5};12;{row + 1}" for row, name in enumerate(names)]
    text = "\n".join([f"{title};onset;offset;AU;intensity", *lines, f"{names[-1]};0;9;6;5"])
    (folder / "labels.csv").write_text(text, "utf-8")
    return read_labels(folder / "labels.csv", folder / recording).align(STAMPS).coding


@pytest.mark.parametrize(
    ("title", "names", "grades"),
    [
        ("video", ["Zoë.mp4", "other.mp4", "Zoë.mp4", "other.mp4"], [1, 0, 3, 0]),
        ("File name", ["other", "ZOE\u0308", "Zoë2"], [0, 2, 0, 0]),
        ("Recording", ["Zoë.avi", "", "other.avi", ""], [1, 2, 0, 0]),
        ("path", ["C:\\day1\\Zoë.mp4", "C:\\day2\\Zoë.mp4", "Zoë.mp4"], [0, 2, 0, 0]),
        ("clip_id", ["Zoë.bag", "Zoë.mp4", "Zoë.2"], [0, 2, 0, 0]),
        ("session", ["Zoë", "Bo"], [1, 0, 0, 0]),
    ],
)
def test_of_a_file_for_several_recordings_only_this_ones_rows_count(tmp_path, caplog, title, names, grades):
    coding = for_recording(tmp_path, title, names)
    assert "passing over the rows of" in caplog.text
    assert_array_equal(of(coding.intensity, 12), grades)
    assert_array_equal(of(coding.intensity, 6), [0, 0, 0, 0])


@pytest.mark.parametrize(
    ("title", "names"), [("file", ["1.png", "2.png"]), ("source", ["A", "B"]), ("video", ["7"] * 2)]
)
def test_a_column_that_tells_no_recordings_apart_drops_no_row(tmp_path, title, names):
    assert_array_equal(of(for_recording(tmp_path, title, names).intensity, 12), [1, 2, 0, 0])


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        (["other.mp4"], "no row for Zoë.mp4: its column video names other.mp4"),
        (["1", "2"], "names 1, 2"),
        (["a/Zoë.mp4", "b/Zoë.mp4"], "several recordings that could be"),
    ],
)
def test_labels_of_other_recordings_are_refused(tmp_path, names, cause):
    with pytest.raises(InputError, match=cause):
        for_recording(tmp_path, "video", names)


def test_presence_is_no_intensity_and_wins_over_it(aligned):
    coding = aligned("frame,AU12_r,AU12_c,AU6_c\n1,3,0,1\n2,3,,0\n").coding
    assert_array_equal(of(coding.active(1), 12), [0, 1, NAN, NAN])
    assert np.isnan(of(coding.intensity, 6)).all()


def test_labels_past_the_end_are_counted_and_unknown_aus_are_named(aligned, caplog):
    assert aligned("frame,AU12,AU34,AU12_L\n4,2,1,1\n5,2,1,1\n6,2,1,1\n").unplaced == 2
    assert "AU34, AU12_L" in caplog.text


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "has no header"),
        ("AU1,AU12\n1,2\n", "has no header"),
        ("frame,AU1\n1,\n", "codes none"),
        ("frame,AU1\n1,0\n2,9\n", "line 3, column AU1: '9' is not an intensity"),
        ("frame,AU1_c\n1,2\n", "is not 0 or 1"),
        ("frame,AU1\n1,1,5\n", "line 2, has more cells"),
        ('frame,AU1\n1,"2\n2,3\n', "is not CSV"),
        ("frame;AU1\n1.000;2\n", "'1.000' is not a whole number"),
        ('time,AU1\n"1,500",2\n', "decimal comma or a thousands separator"),
        ("frame,AU1,au01\n1,2,2\n", "two columns for AU1"),
        ("frame,AU1\n1,2\n1,3\n", "line 3, codes a frame again"),
        ("start,end,AU1\n2,1,3\n", "ends before it starts"),
        ("time,AU1\n500,3\n", "seconds run from 500 to 500, and the recording's from 0 to 1.5"),
        ("x" * (1 << 21), "longer than the limit"),
    ],
    ids=lambda value: value[:20],
)
def test_what_is_wrong_or_ambiguous_is_refused_with_its_place(aligned, text, cause):
    with pytest.raises(InputError, match=cause):
        aligned(text)


FACES = "std_msgs/Header header\nfacs_au/AUIntensity[] faces"
FACE = "uint16[] au\nfloat32[] intensity"
HRI = "std_msgs/Header header\nfloat32[] intensity\nfloat32[] confidence"


def _ours(types, header, grade):
    face = types["facs_au/msg/AUIntensity"](np.uint16([12, 34]), np.float32([grade, 1]))
    return types["facs_au/msg/AUIntensityArray"](header, [face])


def _hri(types, header, grade):
    measured = np.float32(np.arange(99) == 12)
    return types["hri_msgs/msg/FacialActionUnits"](header, measured * grade / 5, measured)


def _joints(types, header, grade):
    return types["sensor_msgs/msg/JointState"](header, ["neck", "AU12"], np.r_[9.0, grade], np.zeros(0), np.zeros(0))


def label_bag(folder, make, ros1, grades=(0, 5)):
    store = get_typestore(Stores.ROS1_NOETIC if ros1 else Stores.ROS2_HUMBLE)
    definitions = {"facs_au/msg/AUIntensity": FACE, "facs_au/msg/AUIntensityArray": FACES}
    for name, text in {**definitions, "hri_msgs/msg/FacialActionUnits": HRI}.items():
        store.register(get_types_from_msg(text, name))
    path, connection = folder / ("a.bag" if ros1 else "a"), None
    with rosbag1.Writer(path) if ros1 else rosbag2.Writer(path, version=9) as writer:
        for second, grade in enumerate(grades):
            time = store.types["builtin_interfaces/msg/Time"](START + second, 0)
            message = make(store.types, store.types["std_msgs/msg/Header"](*[0] * ros1, time, ""), grade)
            connection = connection or writer.add_connection("/coded", message.__msgtype__, typestore=store)
            data = (store.serialize_ros1 if ros1 else store.serialize_cdr)(message, message.__msgtype__)
            writer.write(connection, (START + 60 + second) * 10**9, data)
    return path


@pytest.mark.parametrize("ros1", [True, False])
@pytest.mark.parametrize("make", [_ours, _hri, _joints])
def test_a_topic_codes_the_frames_with_its_stamps(tmp_path, make, ros1):
    coding = read_labels("/coded", label_bag(tmp_path, make, ros1)).align(STAMPS).coding
    assert_array_equal(of(coding.intensity, 12), [0, NAN, 5, NAN])
    assert np.isnan(of(coding.intensity, 1)).all()


def test_a_missing_topic_or_a_value_out_of_range_is_refused(tmp_path):
    bag = label_bag(tmp_path, _joints, True, grades=(1, 7))
    with pytest.raises(InputError, match="its label topics: /coded"):
        read_labels("/labels", bag)
    with pytest.raises(InputError, match="message 2, has a value that is out of range"):
        read_labels("coded", bag)

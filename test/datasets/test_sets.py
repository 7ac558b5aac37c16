"""Each loader, on rendered faces in its set's layout."""

import numpy as np
import pytest
from labelled_sets import (
    SCRIPT,
    column,
    film,
    scripted,
    stand_ins,
    write,
    write_bosphorus,
    write_ckplus,
    write_disfa,
    write_gemep,
    write_manifest,
    write_semaine,
)
from numpy.testing import assert_array_equal
from sources.recordings import cut, flat, raw, save, write_bag

from facs_au.datasets.labels.codes import UNGRADED
from facs_au.datasets.sets import load_set
from facs_au.errors import InputError
from facs_au.training.samples import track_all


@pytest.fixture
def people(clip):
    return stand_ins(clip)


def examples_of(path):
    recordings = load_set(path)
    assert len({recording.family for recording in recordings}) == 2
    return list(recordings[0].read())


def presence(au):
    return np.where(scripted(au) > 0, UNGRADED, 0)


def assert_same_pictures(examples, originals):
    """Each decoded frame is nearer to its own original than to any of another expression."""
    for example, grades in zip(examples, SCRIPT, strict=False):
        gaps = [np.square(example.frame.image - each.frame.image.astype(float)).mean() for each in originals]
        assert SCRIPT[np.argmin(gaps)] == grades


def test_ckplus_has_a_neutral_first_frame_and_a_coded_peak(people, tmp_path):
    examples = examples_of(write_ckplus(tmp_path, people))
    peaks, firsts = examples[::2], examples[1::2]
    coded = [number for number, grades in enumerate(SCRIPT) if grades]
    assert_array_equal(column(peaks, 12), scripted(12)[coded])
    assert_array_equal(column(peaks, 2), presence(2)[coded])
    assert_array_equal(peaks[0].frame.image, people[0][coded[0]].frame.image)
    np.testing.assert_allclose(peaks[0].truth.pixels, people[0][coded[0]].truth.pixels, atol=1e-3)
    assert len(firsts) == len(coded) and all(np.nanmax(first.labels) == 0 for first in firsts)
    assert_array_equal(firsts[0].frame.image, people[0][0].frame.image)


def test_tracking_on_two_workers_gives_what_one_process_gives(people, tmp_path):
    recordings = load_set(write_disfa(tmp_path / "films", people)) + load_set(write_manifest(tmp_path / "own", people))
    alone, together = track_all(recordings, tmp_path / "1", 1), track_all(recordings, tmp_path / "2", 2)
    np.testing.assert_equal(vars(together), vars(alone))
    next((tmp_path / "2").iterdir()).unlink()
    np.testing.assert_equal(vars(track_all(recordings, tmp_path / "2", 2)), vars(alone))


def test_a_bosphorus_scan_gives_the_face_its_true_size(people, tmp_path):
    root = write_bosphorus(tmp_path / "scans", people)
    examples = examples_of(root)
    assert sorted(column(examples, 2)) == sorted(scripted(2))
    scanned, truth = (
        track_all(load_set(path), tmp_path / "cache", 1) for path in (root, write_manifest(tmp_path / "own", people))
    )
    assert scanned.depth_used.all()
    widths = [
        np.median(np.linalg.norm(each.points_m[:, 36] - each.points_m[:, 45], axis=1)) for each in (scanned, truth)
    ]
    assert widths[0] == pytest.approx(widths[1], rel=0.04)


@pytest.mark.parametrize("header", ["", "FACS codes\n", "photo -> codes\n----\n\n"])
def test_bosphorus_codes_take_any_letter_before_an_au_and_need_no_header(tmp_path, header):
    letters = "GHIVWXYLRTB"
    for number in range(len(letters)):
        save(tmp_path / "BosphorusDB" / "bs000" / f"bs000_LFAU_10_{number}.png", flat(0))
    lines = [f"bs000_LFAU_10_{number}  ->  4B+{letter}10C+63" for number, letter in enumerate(letters)]
    write(tmp_path / "facscodes" / "facscodes.lst", header + "\r\n".join(lines))
    examples = list(load_set(tmp_path)[0].read())
    assert_array_equal([column(examples, au) for au in (4, 10, 12)], np.outer([2, 3, 0], np.ones(len(letters))))


def test_disfa_grades_twelve_aus_in_every_frame(people, tmp_path):
    root = write_disfa(tmp_path, people)
    (root / "Videos_LeftCamera").rename(root / "video_leftcamera")
    examples = examples_of(root)
    assert_array_equal(column(examples, 12), scripted(12))
    assert np.isnan(column(examples, 7)).all()
    assert_same_pictures(examples, people[0])
    assert load_set(root)[0].active_from == 2


def test_semaine_has_presence_within_its_coded_range(people, tmp_path, caplog):
    examples = examples_of(write_semaine(tmp_path, people))
    assert_array_equal(column(examples, 12), presence(12)[:-1])
    assert_array_equal(column(examples, 2), presence(2)[:-1])
    assert_array_equal(column(examples, 43), np.zeros(len(SCRIPT) - 1))
    assert np.isnan(column(examples, 1)).all()
    assert "may leak" in caplog.text


def test_gemep_leaves_the_mouth_uncoded_in_speech_and_can_name_its_people(people, tmp_path):
    examples = examples_of(write_gemep(tmp_path, people))
    assert_array_equal(column(examples, 12), [*presence(12)[:-1], np.nan])
    assert_array_equal(column(examples, 4), presence(4))
    write(tmp_path / "people.csv", "Recording;Person\ntrain_001;A\ntrain_002;a\n")
    assert len({recording.family for recording in load_set(tmp_path)}) == 1


def test_a_manifest_mixes_images_videos_and_bags(people, tmp_path):
    write_manifest(tmp_path, people)
    film(tmp_path / "takes" / "one.avi", people[0])
    write(tmp_path / "one.csv", "frame,AU12\n3,B\n4,D\n")
    write_bag(tmp_path, "mcap", [("/rgb", n / 10, raw(each.frame.image, "bgr8")) for n, each in enumerate(people[1])])
    write(tmp_path / "two.csv", "start,end,AU4\n0.8,0.9,4\n")
    text = "Pilot\n\nFile;Subject;Labels;au12\n0\\3.png;Zoë;;D\ntakes/one.avi;ZOË;one.csv;\nrecording;Bo;two.csv;\n"
    video, bag, stills = load_set(write(tmp_path / "mixed.csv", text))
    assert video.person == stills.person != bag.person
    assert_array_equal(column(video.read(), 12), [2, 4])
    assert_array_equal(column(stills.read(), 12), [4])
    assert np.isnan(column(stills.read(), 4)).all()
    (example,) = bag.read()
    assert_array_equal(example.frame.image, people[1][8].frame.image)


def test_a_manifests_dash_is_an_empty_cell(tmp_path):
    bag = write_bag(tmp_path, "ros1", [("/rgb", 0, raw(np.zeros((8, 8, 3), np.uint8), "bgr8"))])
    with pytest.raises(InputError, match="/au_labels is neither a file nor a topic"):
        load_set(write(tmp_path / "manifest.csv", f"path,person,labels\n{bag.name},Ann,-\n"))


def test_a_revision_follows_the_labels_and_the_files(people, tmp_path):
    root = write_disfa(tmp_path, people)
    first = [recording.revision for recording in load_set(root)]
    assert [recording.revision for recording in load_set(root)] == first
    write(root / "ActionUnit_Labels" / "SN001" / "SN001_au9.txt", "1,1\n")
    film(root / "Videos_LeftCamera" / "LeftVideoSN002_comp.avi", people[1][:5])
    assert not {recording.revision for recording in load_set(root)} & set(first)


@pytest.mark.parametrize(
    ("writer", "pattern", "damage", "cause"),
    [
        (write_bosphorus, "**/*.bnt", lambda path: cut(path, 0.5), "is cut off"),
        (write_bosphorus, "**/*.lst", lambda path: write(path, "\n\nbs000_N_N_0 -> smile"), "line 3: 'smile'"),
        (write_ckplus, "**/*_facs.txt", lambda path: write(path, "12 x"), "not a table of numbers"),
        (write_disfa, "**/*_au12.txt", lambda path: write(path, "1,9"), "not from 0 to 5"),
        (write_semaine, "**/*.eaf", lambda path: cut(path, 0.5), "not an ELAN file"),
        (write_gemep, "**/*.avi", lambda path: path.unlink(), r"should hold one \*.avi"),
        (write_manifest, "0/3.png", lambda path: path.unlink(), "line 5: cannot read"),
    ],
)
def test_a_damaged_file_is_named(people, tmp_path, writer, pattern, damage, cause):
    writer(tmp_path, people[:1])
    damage(path := sorted(tmp_path.glob(pattern))[0])
    with pytest.raises(InputError, match=cause) as refusal:
        [list(recording.read()) for recording in load_set(tmp_path)]
    assert str(path.parent) in str(refusal.value)


def test_a_folder_of_no_known_layout_is_refused(tmp_path):
    with pytest.raises(InputError, match="none of cohn-kanade-images, BosphorusDB"):
        load_set(tmp_path)

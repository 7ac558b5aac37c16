import cv2
import numpy as np
import pytest

from facs_au.aus import CHANNELS, STILL_AUS
from facs_au.datasets.real import neutral_photographs, read_photo_labels
from facs_au.datasets.sets import load_set
from facs_au.errors import InputError
from facs_au.training.activation import active_labels
from facs_au.training.samples import track_all

ROWS = {
    "rest": "open,seen,,,",
    "grin": "open,seen,25,12,6",
    "down": "down,seen,,,",
    "shut": "shut,seen,,,",
    "shades": "hidden,seen,25,,",
}


@pytest.fixture(scope="module")
def labels(clip, tmp_path_factory):
    folder = tmp_path_factory.mktemp("real") / "wild" / "train"
    folder.mkdir(parents=True)
    image = clip[0].image[..., ::-1] if clip[0].rgb else clip[0].image
    for name in ROWS:
        cv2.imwrite(str(folder / f"{name}.jpg"), image)
    lines = [f"{name}.jpg,30-39,Female,White,{row}" for name, row in ROWS.items()]
    folder.with_suffix(".csv").write_text("\n".join(["file,age,gender,race,eyes,mouth,clear,strong,unsure", *lines]))
    return folder.with_suffix(".csv")


@pytest.fixture(scope="module")
def samples(labels, tmp_path_factory):
    return track_all(load_set(labels.parents[1]), tmp_path_factory.mktemp("cache"), jobs=1)


def first(samples, name):
    return samples[np.flatnonzero(samples.face == f"{name}.jpg")[:1]]


def states(sample, *aus):
    return active_labels(sample.labels, sample.tolerance)[0, [STILL_AUS.index(au) for au in aus]]


def test_a_label_is_a_range_and_what_is_unsure_or_unlabelled_settles_nothing(samples):
    grin = first(samples, "grin")
    assert grin.grade_ranges[0, CHANNELS.index("12")].tolist() == [3.5, 5]
    np.testing.assert_array_equal(states(grin, 12, 25, 4, 6, 11, 16), [1, 1, 0, np.nan, np.nan, np.nan])
    assert first(samples, "rest").at_rest.all() and not grin.at_rest.any()


def test_lowered_lids_are_no_closure_and_hidden_eyes_have_no_label(samples):
    assert [states(first(samples, name), 43)[0] for name in ("down", "shut")] == [0, 1]
    shades = first(samples, "shades")
    np.testing.assert_array_equal(states(shades, 4, 43, 25), [np.nan, np.nan, 1])
    np.testing.assert_array_equal(shades.in_view[0], [np.nan, 0, 1])


def test_retakes_are_seeded_and_some_are_infrared(labels):
    once, again = ([example.frame.image for each in load_set(labels) for example in each.read()] for _ in range(2))
    assert all(np.array_equal(*pair) for pair in zip(once, again, strict=True))
    assert {image.dtype.name for image in once} == {"uint8", "uint16"}


def test_no_photograph_that_is_held_out_lends_its_face_to_the_renderer(pytestconfig):
    path = pytestconfig.rootpath / "data" / "wild" / "train.csv"
    held_out = {photo.file for photo in read_photo_labels(path) if photo.held_out}
    lent = {each.name for each in neutral_photographs(path.parent, path)}
    assert len(held_out) > 900 and len(lent) > 500 and not held_out & lent


def test_other_labels_are_refused_with_the_cause(tmp_path):
    (tmp_path / "train.csv").write_text("file,clear,strong,unsure\na.jpg,12,,\n")
    with pytest.raises(InputError, match=r"is not laid out as .*gender"):
        load_set(tmp_path / "train.csv")

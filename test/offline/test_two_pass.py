import tempfile

import cv2
import pytest
from sources.recordings import cut, write_video

from facs_au import FacsAuError, to_dataframe
from facs_au.cli import main
from facs_au.landmarks.finder import FaceFinder
from facs_au.offline import two_pass


@pytest.fixture
def take(clip, tmp_path):
    """A smile from the first frame, which then fades to rest; and one damaged image."""
    (folder := tmp_path / "take").mkdir()
    for number, frame in enumerate([*clip[54:24:-2], *clip[24:8:-1]]):
        cv2.imwrite(str(folder / f"{number}.bmp"), frame.image)
    (folder / "20.bmp").write_text("damaged")
    return folder


@pytest.fixture
def tracked(monkeypatch):
    stamps, process = [], FaceFinder.process
    monkeypatch.setattr(FaceFinder, "process", lambda self, frame: stamps.append(frame.stamp) or process(self, frame))
    return stamps


def test_the_neutral_face_is_known_from_the_first_frame_and_each_frame_is_tracked_once(take, tracked, monkeypatch):
    (scratch := take.with_name("scratch")).mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    twice = to_dataframe(take, two_pass=True)
    assert len(tracked) == 30 and not list(scratch.iterdir())
    once = to_dataframe(take)
    assert once["calibration"][0] == "guessed" and set(twice["calibration"].dropna()) == {"learned"}
    assert twice["AU12_r"][0] > 2 and twice["AU12_r"][30] < 0.5
    assert twice.loc[:, :"Z_67"].equals(once.loc[:, :"Z_67"]) and twice["readable"].equals(once["readable"])


def test_a_recording_too_long_to_set_aside_or_one_to_be_drawn_gives_the_same_rows(take, tracked, monkeypatch):
    output, faces = take.with_suffix(".csv"), take.with_name("faces")

    def rows(*options):
        assert main(["run", str(take), "--two-pass", "-o", str(output), *options]) == 0
        return output.read_text()

    expected = rows()
    assert rows("--aligned", str(faces)) == expected
    assert cv2.imread(str(faces / "frame000001_face0.png")).std() > 10
    monkeypatch.setattr(two_pass, "SPOOL_BYTES", 100_000)
    assert rows() == expected and len(tracked) == 5 * 30


def test_a_cut_off_recording_keeps_its_rows(clip, tmp_path):
    video = cut(write_video(tmp_path / "clip.mkv", [frame.image[::2, ::2].copy() for frame in clip[:20]]), 0.7)
    for name, options in (("once.csv", ()), ("twice.csv", ("--two-pass",))):
        assert main(["run", str(video), "-o", str(tmp_path / name), *options]) == 3
    assert (tmp_path / "once.csv").read_text().count("\n") == (tmp_path / "twice.csv").read_text().count("\n") > 1


def test_stills_are_refused(take):
    with pytest.raises(FacsAuError, match="--stills"):
        to_dataframe(take, two_pass=True, stills=True)

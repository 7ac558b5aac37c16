import csv
import resource
import signal
import subprocess
import sys
from pathlib import Path

import cv2
import pytest
from sources.recordings import EPOCH, cut, flat, info, noise, raw, save, write_bag, write_video

from facs_au import Analyzer, Camera
from facs_au.aus import AUS
from facs_au.output.table import COLUMNS
from facs_au.sources.presets import load_preset

RUN = (sys.executable, "-m", "facs_au.cli", "run")
EARLIER = "an earlier result\n"


@pytest.fixture
def video(tmp_path):
    return write_video(tmp_path / "clip.mkv", [noise((48, 64, 3), seed=seed) for seed in range(40)])


@pytest.fixture
def output(tmp_path):
    (tmp_path / "out.csv").write_text(EARLIER)
    return tmp_path / "out.csv"


def whole_rows(text):
    header, *rows = csv.reader(text.splitlines())
    assert text.endswith("\n") and tuple(header) == COLUMNS and all(len(row) == len(header) for row in rows)
    assert [int(row[0]) for row in rows] == list(range(1, len(rows) + 1))
    return len(rows)


def partial(output):
    (path,) = output.parent.glob("out.partial-*.csv")
    assert output.read_text() == EARLIER
    return path


def images(folder):
    for path in sorted(folder.iterdir()):
        depth = folder.with_name("depth") / f"{path.stem}.png"
        yield cv2.imread(str(path)), cv2.imread(str(depth), cv2.IMREAD_UNCHANGED)


def test_the_csv_holds_what_the_python_api_gives(table, rgbd):
    analyzer, camera = Analyzer(), Camera(520, 520, 319.5, 239.5)
    for index, (row, (image, depth)) in enumerate(zip(table(*rgbd), images(rgbd[0]), strict=True)):
        (face,) = analyzer.process(image, index / 30, depth, camera)
        assert (row["success"], row["depth_used"]) == ("1", "1")
        assert float(row["Z_30"]) == pytest.approx(1000 * face.landmarks[30, 2], abs=0.01)
        found = {au: float(row[f"AU{au:02}_r"] or "nan") for au in AUS}
        assert found == pytest.approx(face.intensity, abs=1e-4, nan_ok=True)


def test_a_bag_gives_the_rows_of_the_same_images_in_a_folder(table, rgbd, tmp_path):
    topics, entries = load_preset().usual, []
    for index, (image, depth) in enumerate(images(rgbd[0])):
        messages = raw(image[..., ::-1], "rgb8"), raw(depth, "16UC1"), info(520, width=640, height=480)
        entries += [(topic, index / 32, message) for topic, message in zip(topics, messages, strict=True)]
    from_bag, from_folder = table(write_bag(tmp_path, "ros1", entries)), table(*rgbd, "--fps", 32)
    assert [float(row.pop("stamp")) - EPOCH for row in from_bag] == [float(row.pop("stamp")) for row in from_folder]
    assert from_bag == from_folder


def test_a_neutral_image_of_the_folder_brings_its_depth_and_one_from_elsewhere_does_not(table, rgbd, monkeypatch):
    given, calibrate = [], Analyzer.calibrate
    monkeypatch.setattr(Analyzer, "calibrate", lambda self, frame: given.append(frame) or calibrate(self, frame))
    Path("050.jpg").write_bytes(Path("rgb/050.jpg").read_bytes())
    for neutral in ("rgb/050.jpg", "050.jpg"):
        assert {row["calibration"] for row in table(*rgbd, "--neutral", neutral)} == {"fixed"}
    assert [(frame.depth is not None, frame.camera.fx) for frame in given] == [(True, 520), (False, 520)]


def test_stills_do_not_depend_on_each_other(table, rgbd):
    last, (alone,) = table("rgb", "--stills")[-1], table("rgb/055.jpg", "--stills")
    assert [name for name in COLUMNS if last[name] != alone[name] and name != "face_id"] == [
        "frame",
        "timestamp",
        "stamp",
    ]


def test_a_complete_run_replaces_the_earlier_output(command, video, output):
    done = command("run", video, "-o", output)
    assert done.status == 0 and done.err == [f"facs-au: {output}: a face in 0 of 40 frames"]
    assert whole_rows(output.read_text()) == 40 and set(output.parent.iterdir()) == {video, output}


def test_damaged_images_keep_their_rows_and_take_few_lines(command, tmp_path):
    for index in range(20):
        cut(save(tmp_path / "images" / f"{index}.png", noise((48, 64))), 1 if index == 5 else 0.5)
    done = command("run", "images", "-o", "-")
    assert done.status == 0 and whole_rows(done.out) == 20
    assert len(done.err) == 4 and "0.png: the image is cut off" in done.err[0] and "19 unreadable" in done.err[-1]
    assert all(f" {index}.png" in done.err[-1] for index in range(20) if index != 5)
    assert [row["readable"] for row in csv.DictReader(done.out.splitlines())] == ["0"] * 5 + ["1"] + ["0"] * 14


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("missing.mp4", "No such file"),
        ("empty.mp4", "is empty"),
        ("text.png", "not in a known format"),
        ("text.yaml", "not a video"),
        ("nothing", "no images"),
        ("99999999999", "camera 99999999999"),
        ("clip.mkv --depth nothing", "--depth goes with"),
        ("clip.mkv --camera azure", "go with a bag"),
        ("clip.mkv --intrinsics 1,2,3", "four numbers"),
        ("clip.mkv --intrinsics nan,2,3,4", "finite"),
        ("clip.mkv --fps 0", "above 0"),
        ("clip.mkv --settings text.yaml", "max_faces"),
        ("clip.mkv --model text.yaml", "text.yaml"),
        ("clip.mkv --neutral missing.npz", "missing.npz"),
        ("clip.mkv --neutral wall.png", "wall.png: no face"),
        ("out.csv", "overwrite the input"),
    ],
)
def test_a_failed_run_says_why_in_one_line_and_changes_no_file(command, video, output, arguments, cause):
    Path("nothing").mkdir()
    Path("empty.mp4").touch()
    save(Path("wall.png"), flat(128))
    for name in ("text.png", "text.yaml"):
        Path(name).write_text("landmarks: {max_faces: 0}\n")
    before = set(output.parent.iterdir())
    done = command("run", *arguments.split(), "-o", output)
    assert done.status in (1, 2) and len(done.err) == 1 and cause in done.err[0]
    assert output.read_text() == EARLIER and set(output.parent.iterdir()) == before


def test_an_image_of_the_input_folder_is_not_overwritten(command, tmp_path):
    image = save(tmp_path / "images" / "1.png", flat(0))
    assert "overwrite the input" in command("run", "images", "-o", image).err[0]


def test_a_cut_off_video_keeps_its_rows_and_is_reported_incomplete(command, video, output):
    cut(video, 0.5)
    beside, new = command("run", video, "-o", output), command("run", video, "-o", "new.csv")
    assert beside.status == new.status == 3 and "cut off" in new.err[0]
    assert partial(output).name in beside.err[0] and partial(output).read_text() == Path("new.csv").read_text()
    assert 15 <= whole_rows(partial(output).read_text()) <= 21


def test_a_full_disk_leaves_whole_rows(video, output):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, 10_000))

    done = subprocess.run([*RUN, video, "-o", output], capture_output=True, text=True, preexec_fn=limit_files)
    assert done.returncode == 3 and done.stderr.count("\n") == 1
    assert f"the first {whole_rows(partial(output).read_text())} frames" in done.stderr


@pytest.mark.parametrize(("how", "status"), [(signal.SIGTERM, 130), (signal.SIGHUP, 130), ("close", 141)])
def test_a_run_into_a_pipe_ends_tidily(tmp_path, how, status):
    # More rows than a pipe holds, so that the run cannot end before it is stopped.
    video = write_video(tmp_path / "long.mkv", [flat(0)] * 1000)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*RUN, video, "-o", "/dev/stdout"], **pipes) as process:
        text = "".join(process.stdout.readline() for _ in range(3))
        if how == "close":
            process.stdout.close()
        else:
            process.send_signal(how)
            assert whole_rows(text + process.stdout.read()) < 1000
        assert process.wait() == status and "Traceback" not in process.stderr.read()


@pytest.mark.parametrize("live", [False, True])
def test_ctrl_c_cuts_a_recording_short_and_completes_a_camera(command, video, output, monkeypatch, live):
    seen, device = [], cv2.VideoCapture(str(video))

    def process_tracks(_, stamp, tracks):
        seen.append(stamp)
        if len(seen) == 4:
            raise KeyboardInterrupt
        return []

    monkeypatch.setattr(Analyzer, "process_tracks", process_tracks)
    monkeypatch.setattr(cv2, "VideoCapture", {0: device}.get)
    assert command("run", 0 if live else video, "-o", output).status == (0 if live else 130)
    assert whole_rows((output if live else partial(output)).read_text()) == 3

"""`facs-au run --events`, `--video` and `--plot`."""

import csv
from pathlib import Path

import av
import cv2
import numpy as np
import pytest

from facs_au import Analyzer
from facs_au.consumers.drowsiness import Level
from facs_au.consumers.signals import EYES
from facs_au.output.overlay import LEVELS
from facs_au.sources import open_source

OPEN, SHUT, GAPING = "26.png", "29.png", "24.png"  # of the frontal pose
FPS = 10
DEMO_BAG = Path(__file__).parents[2] / "demo" / "demo.bag"


@pytest.fixture
def splice(shared, tmp_path):
    """Real Kinect infrared and depth frames, each held for some seconds while it sways, as the arguments of `run`."""

    def make(take, *scenes):
        names = [name for name, seconds in scenes for _ in range(round(seconds * FPS))]
        for part in ("ir", "depth"):
            (tmp_path / part).mkdir()
            for index, name in enumerate(names):
                image = cv2.imread(str(shared / "real" / "kinect" / take / part / name), cv2.IMREAD_UNCHANGED)
                cv2.imwrite(str(tmp_path / part / f"{index}.png"), np.roll(image, abs(index % 8 - 4), axis=1))
        return "ir", "--depth", "depth", "--intrinsics", "365,365,256,212", "--fps", FPS, "-o", "out.csv"

    return make


def events():
    rows = csv.DictReader(Path("events.csv").read_text().splitlines())
    assert rows.fieldnames == ["face_id", "kind", "start", "duration", "reason"]
    return [(row["kind"], pytest.approx((float(row["start"]), float(row["duration"])), abs=0.11)) for row in rows]


def test_real_kinect_frames_give_the_right_events(command, splice):
    scenes = [(OPEN, 1), (SHUT, 0.2), (OPEN, 0.8), (SHUT, 1.5), (OPEN, 0.5), (GAPING, 2.5), (OPEN, 0.5), (SHUT, 3.2)]
    assert command("run", *splice("take02", *scenes), "--events", "events.csv").status == 0
    assert events() == [("blink", (1, 0.2)), ("microsleep", (2, 1.5)), ("yawn", (4, 2.5)), ("sleep", (7, 3.2))]


def test_a_real_driver_who_sleeps_from_the_first_frame_is_caught_and_shown(command, splice):
    extras = "--events", "events.csv", "--video", "out.mp4", "--plot", "out.png"
    assert command("run", *splice("take04", (SHUT, 2)), *extras).status == 0
    assert events() == [("microsleep", (0, 1.9))]
    with av.open("out.mp4") as video:
        banners = [(picture.time, picture.to_ndarray(format="bgr24")[-3, 600]) for picture in video.decode(video=0)]
    assert [time for time, _ in banners] == pytest.approx([index / FPS for index in range(20)])
    assert banners[0][1] == pytest.approx(LEVELS[Level.UNKNOWN], abs=8)
    assert banners[-1][1] == pytest.approx(LEVELS[Level.ASLEEP], abs=8)
    assert cv2.imread("out.png").shape[1] > 1000


def test_a_real_clip_raises_no_alarm(command, shared):
    clip = shared / "real" / "videos" / "single_face.mp4"
    assert command("run", clip, "-o", "out.csv", "--events", "events.csv").status == 0
    assert {kind for kind, _ in events()} <= {"blink"}


def test_a_recording_without_a_face_is_one_degraded_row(command):
    Path("dark").mkdir()
    for index in range(21):
        cv2.imwrite(f"dark/{index}.png", np.zeros((48, 64), np.uint8))
    command("run", "dark", "--fps", FPS, "-o", "out.csv", "--events", "events.csv")
    assert Path("events.csv").read_text().splitlines()[1:] == [",degraded,0.000,2.000,no driver in view"]


def test_sunglasses_are_degraded_and_not_asleep(command):
    frame = next(iter(open_source(DEMO_BAG)))
    points, image = Analyzer().process_frame(frame)[0].track.pixels, frame.image.copy()
    radius = round(0.22 * np.linalg.norm(points[45] - points[36]))
    for eye in EYES:
        cv2.circle(image, points[eye].mean(0).round().astype(int).tolist(), radius, (12, 10, 10), cv2.FILLED)
    Path("shades").mkdir()
    for index in range(21):
        cv2.imwrite(f"shades/{index}.jpg", image)
    command("run", "shades", "--fps", FPS, "-o", "out.csv", "--events", "events.csv")
    assert Path("events.csv").read_text().splitlines()[1:] == ["0,degraded,0.000,2.000,eyes not visible"]


def test_a_run_that_stops_early_keeps_what_it_has_beside_an_earlier_result(command, tmp_path):
    Path("cut.bag").write_bytes(DEMO_BAG.read_bytes()[:400_000])
    Path("out.mp4").write_text("earlier")
    assert command("run", "cut.bag", "-o", "out.csv", "--video", "out.mp4").status == 3
    assert Path("out.mp4").read_text() == "earlier"
    (partial,) = tmp_path.glob("out.partial-*.mp4")
    with av.open(partial) as video:
        assert len(list(video.decode(video=0))) == len(Path("out.csv").read_text().splitlines()) - 1 > 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--events", "out.csv"), "a file of their own"),
        (("--events", "events.csv", "--stills"), "--stills"),
        (("--video", "out.gif"), "must end in one of .mp4"),
        (("--plot", "rgb/050.jpg"), "would overwrite the input"),
        (("--events", "events.csv", "--video", "missing/out.mp4"), "cannot write missing/out.mp4"),
    ],
)
def test_a_bad_output_is_refused_before_any_file_is_left(command, rgbd, tmp_path, options, message):
    done = command("run", *rgbd, "-o", "out.csv", *options)
    assert done.status == 1 and len(done.err) == 1 and message in done.err[0]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["depth", "rgb"]

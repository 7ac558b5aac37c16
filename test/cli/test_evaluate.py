import json
import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from labelled_sets import SCRIPT, scripted, stand_ins, write
from sources.recordings import flat, raw, write_bag, write_video

AUS = (1, 4, 12)
HOLD = 3  # frames per expression
LABELS = "frame,AU1,AU4,AU12\n" + "".join(
    f"{frame},{','.join(str(grades.get(au, 0)) for au in AUS)}\n"
    for frame, grades in enumerate((grades for grades in SCRIPT for _ in range(HOLD)), 1)
)


def bag(folder, examples, form="ros1", blank=()):
    images = [example.frame.image * (n not in blank) for n, example in enumerate(examples) for _ in range(HOLD)]
    folder.mkdir()
    return write_bag(folder, form, [("/rgb", n / 10, raw(image, "bgr8")) for n, image in enumerate(images)])


@pytest.fixture
def evaluate(command):
    def run(*arguments):
        done = command("evaluate", *arguments, "-o", "report")
        assert done.status == 0, done.err
        return json.loads(Path("report.json").read_text(), parse_constant=pytest.fail)

    return run


@pytest.fixture
def labels(tmp_path):
    return write(tmp_path / "labels.csv", LABELS)


def test_every_kind_of_bag_gives_the_figures_of_runs_csv(clip, evaluate, table, labels, tmp_path):
    bags = [bag(tmp_path / form, stand_ins(clip)[0], form) for form in ("ros1", "sqlite3", "mcap")]
    reports = [evaluate(each, "--labels", labels) for each in bags]
    assert reports[0]["tools"] == reports[1]["tools"] == reports[2]["tools"]
    ours, truth = np.array([float(row["AU12_r"]) for row in table(bags[0])]), scripted(12).repeat(HOLD)
    aus = reports[0]["tools"]["facs_au"]["aus"]
    assert set(aus) == {"AU01", "AU04", "AU12"}
    assert aus["AU12"]["mse"] == {
        "value": pytest.approx(np.square(ours - truth).mean(), abs=1e-3),
        "low": None,
        "high": None,
    }
    assert aus["AU12"]["correlation"]["value"] > 0.6
    assert np.sum(aus["AU12"]["confusion"], axis=1).tolist() == np.bincount(truth.astype(int)).tolist()
    assert 0 < reports[0]["latency_ms"]["median"] <= reports[0]["latency_ms"]["max"]


def test_a_lost_face_counts_against_us_even_where_nothing_is_active(clip, evaluate, labels, tmp_path):
    whole, holed = (
        evaluate(bag(tmp_path / name, stand_ins(clip)[0], blank=blank), "--labels", labels)["tools"]["facs_au"]
        for name, blank in (("whole", ()), ("holed", (4, 7)))
    )
    assert (whole["frames_without_face"], holed["frames_without_face"]) == (0, 2 * HOLD)
    assert holed["aus"]["AU12"]["frames"] == whole["aus"]["AU12"]["frames"]
    assert holed["aus"]["AU12"]["auc"]["value"] <= 1 - 2 / (scripted(12) == 0).sum()
    assert holed["mean"]["f1"]["value"] < whole["mean"]["f1"]["value"]


def test_inputs_of_one_person_are_resampled_together(clip, evaluate, labels, tmp_path):
    bags = [bag(tmp_path / str(n), stand_ins(clip)[n]) for n in range(2)]
    two, one = (evaluate(*bags, "--labels", labels, labels, *more) for more in ((), ("--people", "Zoë", "ZOE\u0308")))
    assert (two["people"], one["people"]) == (2, 1)
    mean = two["tools"]["facs_au"]["mean"]["mse"]
    assert mean["low"] < mean["value"] < mean["high"]
    assert one["tools"]["facs_au"]["mean"]["mse"] == {"value": pytest.approx(mean["value"]), "low": None, "high": None}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("--labels", "missing.csv"), "cannot read missing.csv"),
        ((), "/au_labels is neither a file nor a topic"),
        (("--labels", "labels.csv", "labels.csv"), "--labels takes one value per input"),
        (("--labels", "labels.csv", "-o", "nowhere/report"), "there is no folder nowhere"),
    ],
)
def test_a_mistake_gets_one_line_and_no_report(command, labels, tmp_path, arguments, cause):
    recording = write_bag(tmp_path, "ros1", [("/rgb", 0, raw(np.zeros((8, 8, 3), np.uint8), "bgr8"))])
    done = command("evaluate", recording, *arguments)
    assert done.status == 1 and len(done.err) == 1 and cause in done.err[0]
    assert not list(tmp_path.glob("*.json"))


def test_an_input_whose_name_is_not_utf8_gets_its_report_once_it_has_labels(command, evaluate, labels):
    video = write_video(Path("clip.mkv"), [flat(0)])
    assert "name a CSV of its labels" in command("evaluate", video).err[0]
    report = evaluate(video.rename(os.fsdecode(b"Zo\xeb.mkv")), "--labels", labels)
    assert report["recordings"][0]["name"] == r"Zo\xeb.mkv"


def test_one_file_of_labels_serves_several_inputs_only_if_it_names_them(command, evaluate, labels):
    videos = [write_video(Path(name), [flat(0)] * 3) for name in ("a.mkv", "b.mkv")]
    both = write(Path("both.csv"), "video,frame,AU12\na.mkv,1,2\nb.mkv,1,0\nb.mkv,2,3\n")
    assert [each["labelled_frames"] for each in evaluate(*videos, "--labels", both)["recordings"]] == [1, 2]
    assert "one value per input" in command("evaluate", *videos, "--labels", labels).err[0]


@pytest.fixture
def page():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (browser := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("needs Chromium on PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=browser).new_page()


MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture
def compared(clip, evaluate, labels, tmp_path):
    """Our figures and OpenFace's."""
    bags = [bag(tmp_path / f"<i>{n}", stand_ins(clip)[n], blank=[4]) for n in range(2)]
    # It is right about AU12, lacks the other AUs, and loses the face in the last frame.
    rows = [f"{n}, {n < 36:d}, {grade}, {grade > 0:d}\n" for n, grade in enumerate(scripted(12).repeat(HOLD), 1)]
    other = write(tmp_path / "openface.csv", "frame, success, AU12_r, AU12_c\n" + "".join(rows))
    report = evaluate(*bags, "--labels", labels, labels, "--compare", other, other, "--people", MARKUP, "Zoë")
    return report["tools"]["facs_au"], report["tools"]["OpenFace"]


def test_openface_is_scored_by_the_same_rules_and_means_are_over_shared_aus(compared):
    ours, theirs = compared
    assert theirs["frames_without_face"] == 2
    assert theirs["aus"]["AU12"]["mse"]["value"] == pytest.approx(1 / 36)
    assert ours["mean"]["mse"] == ours["aus"]["AU12"]["mse"]


def test_the_report_stands_alone_in_a_browser_with_openface_beside_us(page, compared, tmp_path):
    ours, theirs = compared
    requests, faults = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: faults.append(message.text))
    page.goto((tmp_path / "report.html").as_uri())
    assert (requests, faults) == ([page.url], [])
    shown = page.locator("#AU12 [data-metric=icc]").all_inner_texts()
    assert [text.split()[0] for text in shown] == [
        f"{tool['aus']['AU12']['icc']['value']:.3f}" for tool in (ours, theirs)
    ]
    assert "no face in 6 labelled frames" in page.locator(".warning").first.inner_text()
    assert MARKUP in page.locator("#recordings").inner_text() and not page.locator("img, summary i").count()

    second = page.locator("details.recording").nth(1)
    line = second.get_by_role("img", name="AU12 over time", include_hidden=True).locator(".tool1")
    assert not line.is_visible()
    second.locator("summary").click()
    assert line.is_visible() and line.bounding_box()["width"] > 500 and line.bounding_box()["height"] > 10
    page.set_viewport_size({"width": 400, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= 400

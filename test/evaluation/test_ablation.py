import shutil

import numpy as np
import pytest
from activation.cartoons import cartoons

from facs_au.activation.descriptor import Layout
from facs_au.cli import main
from facs_au.evaluation.ablation import ablation, table
from facs_au.evaluation.boxed import Frames
from facs_au.evaluation.posed import posed_frames
from facs_au.training import shape_prior
from facs_au.training.cascade import Design

TINY = Layout(cells=2, cell_px=8.0, orientations=4, rooted=True)


@pytest.fixture(autouse=True)
def short_training(monkeypatch):
    monkeypatch.setattr(shape_prior, "UPDATES", 200)


def frames_of(samples, labels):
    return Frames(samples.person, list(samples.crop), samples.true_crop_points, labels)


def test_each_row_differs_by_its_constraint_alone():
    samples = cartoons(120, 0, max_yaw_deg=10).samples
    samples.labels[::7, 0] = 3  # some wrong labels, so that no row is perfect
    rows = ablation(frames_of(samples, samples.labels), Design(TINY, 0.5, 0.5, stages=2), jobs=1)
    plain, landmarks, aus, both, svm = rows
    assert plain.landmark_error == aus.landmark_error == svm.landmark_error != landmarks.landmark_error
    assert plain[2:] != aus[2:]
    assert landmarks[2:] != both[2:]
    assert all(row.landmark_error < 0.07 and row.auc > 0.8 for row in rows)
    assert table(rows).splitlines()[4].split()[:2] == ["both", f"{100 * both.landmark_error:.2f}"]


def test_labels_that_only_name_the_person_cannot_be_learned():
    samples = cartoons(90, 0).samples
    per_person = 5.0 * (np.random.default_rng(0).random((15, samples.labels.shape[1])) < 0.5)
    frames = frames_of(samples[samples.person], per_person[samples.person])
    assert max(row.auc for row in ablation(frames, Design(TINY, logistic=False, stages=1), jobs=1)) < 0.65


@pytest.fixture
def one_portrait(shared, tmp_path):
    first = min((shared / "real/portraits/train").glob("*_neutral.jpg"))
    for path in first.parent.glob(first.name.replace("neutral", "*")):
        shutil.copy(path, tmp_path)
    return tmp_path


def test_posed_frames_are_fully_coded_peaks(shared, one_portrait):
    frames = posed_frames(shared / "rigs", one_portrait, 10, varied=False, seed=0, jobs=1)
    strongest = frames.labels.max(axis=1)
    assert strongest.min() >= 1  # not 3: lids that are 70% shut are a low grade of AU43
    assert np.median(strongest) >= 3.5
    assert all(0 < points.min() < points.max() < len(image) for image, points in zip(*frames[1:3], strict=True))


def test_command_refuses_too_few_people(shared, one_portrait, capsys):
    arguments = ["--rigs", str(shared / "rigs"), "--portraits", str(one_portrait), "--frames", "2", "--varied"]
    assert main(["ablation", *arguments]) == 1
    assert "5 folds need as many people, and there are 1" in capsys.readouterr().err

import shutil

import numpy as np
import pytest
from activation.cartoons import cartoons

from facs_au.activation.descriptor import Layout
from facs_au.cli import main
from facs_au.datasets.render.studio import Studio
from facs_au.evaluation.papers.cjcrf import Experiment
from facs_au.evaluation.papers.faces import FaceImages, posed_images
from facs_au.training import shape_prior
from facs_au.training.cascade import Design

TINY = Layout(cells=2, cell_px=8.0, orientations=4, rooted=True)


@pytest.fixture(autouse=True)
def short_training(monkeypatch):
    monkeypatch.setattr(shape_prior, "UPDATES", 200)


def ablation(samples, labels, design):
    """By row: the landmark error, then F1 and AUC on the paper's AUs and on all, in per cent."""
    faces = FaceImages(samples.person, list(samples.crop), samples.true_crop_points, labels)
    return {name: [*map(float, cells)] for name, *cells in Experiment(faces, design, jobs=1).ablation()[1:-1]}


def test_each_row_differs_by_its_constraint_alone():
    samples = cartoons(120, 0, max_yaw_deg=10).samples
    samples.labels[::7, 0] = 3  # some wrong labels, so that no row is perfect
    rows = ablation(samples, samples.labels, Design(TINY, 0.5, 0.5, stages=2))
    assert list(rows) == ["no constraint", "landmark constraint", "AU constraint", "both", "SVM on SIFT"]
    plain, landmarks, aus, both, svm = rows.values()
    assert plain[0] == aus[0] == svm[0] != landmarks[0]
    assert plain[1:] != aus[1:]
    assert landmarks[1:] != both[1:]
    assert all(error < 7 and auc > 80 for error, _, auc, *_ in rows.values())


def test_labels_that_only_name_the_person_cannot_be_learned():
    samples = cartoons(90, 0).samples
    per_person = 5.0 * (np.random.default_rng(0).random((15, samples.labels.shape[1])) < 0.5)
    rows = ablation(samples[samples.person], per_person[samples.person], Design(TINY, logistic=False, stages=1))
    assert max(auc for _, _, auc, *_ in rows.values()) < 65


@pytest.fixture
def one_portrait(shared, tmp_path):
    first = min((shared / "real/portraits/train").glob("*_neutral.jpg"))
    for path in first.parent.glob(first.name.replace("neutral", "*")):
        shutil.copy(path, tmp_path)
    return tmp_path


def test_posed_frames_are_fully_coded_peaks(shared, one_portrait):
    frames = posed_images(Studio(shared / "rigs", one_portrait), 10, seed=0, jobs=1, varied=False)
    strongest = frames.labels.max(axis=1)
    assert strongest.min() >= 1  # not 3: lids that are 70% shut are a low grade of AU43
    assert np.median(strongest) >= 3.5
    assert all(0 < points.min() < points.max() < len(image) for image, points in zip(*frames[1:3], strict=True))


@pytest.mark.parametrize("command", [["paper", "ablation"], ["ablation"]])
def test_command_refuses_too_few_people(shared, one_portrait, capsys, command):
    arguments = ["--rigs", str(shared / "rigs"), "--portraits", str(one_portrait), "--frames", "2", "--varied"]
    assert main([*command, *arguments]) == 1
    assert "5 folds need as many people, and there are 1" in capsys.readouterr().err

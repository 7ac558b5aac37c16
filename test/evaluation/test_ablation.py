from dataclasses import replace

import numpy as np
import pytest
from activation.cartoons import cartoons

from facs_au.activation.descriptor import Layout
from facs_au.errors import InputError
from facs_au.evaluation.ablation import ablation, peak_frames, table
from facs_au.training import shape_prior

TINY = Layout(cells=2, cell_px=8.0, orientations=4, rooted=True)


@pytest.fixture(autouse=True)
def short_training(monkeypatch):
    monkeypatch.setattr(shape_prior, "UPDATES", 200)


def test_each_row_differs_by_its_constraint_alone():
    samples = cartoons(120, 0, max_yaw_deg=10).samples
    samples.labels[::15, 0] = 3  # some wrong labels, so that no row is perfect
    rows = ablation(samples, multiplier=0.5, layout=TINY)
    plain, landmarks, aus, both, svm = rows
    assert plain.landmark_error == aus.landmark_error == svm.landmark_error != landmarks.landmark_error
    assert (plain.f1, plain.auc) != (aus.f1, aus.auc)
    assert (landmarks.f1, landmarks.auc) != (both.f1, both.auc)
    assert all(row.landmark_error < 0.07 and row.auc > 0.8 for row in rows)
    assert table(rows).splitlines()[4].split()[:2] == ["both", f"{100 * both.landmark_error:.2f}"]


def test_labels_that_only_name_the_person_cannot_be_learned():
    samples = cartoons(90, 0).samples
    per_person = 5.0 * (np.random.default_rng(0).random((15, samples.labels.shape[1])) < 0.5)
    same_picture = replace(samples[samples.person], labels=per_person[samples.person])
    assert max(row.auc for row in ablation(same_picture, multiplier=None, layout=TINY)) < 0.65


def test_peak_frames_are_frontal_strong_and_fully_coded():
    labels = np.full((4, 32), np.nan)
    labels[:, :2] = [[3, 0], [3, 0], [2.5, 2], [5, np.nan]]
    samples = replace(cartoons(4, 0).samples, labels=labels, turn=np.array([10, 30, 0, 0]))
    assert peak_frames(samples).tolist() == [True, False, False, False]


def test_too_few_people_are_refused():
    with pytest.raises(InputError, match="the chosen frames show 4"):
        ablation(cartoons(4, 0).samples, multiplier=0.5)

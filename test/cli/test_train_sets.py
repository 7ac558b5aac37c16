"""`facs-au train` and `facs-au paper` on labelled sets."""

import re

import numpy as np
import pytest
from labelled_sets import scripted, sitters, write_ckplus, write_disfa, write_gemep, write_manifest
from msgspec.structs import astuple

from facs_au import Analyzer
from facs_au.model import Model
from facs_au.training import samples


@pytest.fixture
def people(shared):
    return sitters(shared)


@pytest.fixture
def train(command):
    def run(*arguments):
        done = command("train", *arguments, "-o", "model.npz", "--jobs", 1)
        assert done.status == 0, done.err
        return Model.load("model.npz")

    return run


def faces(model, examples):
    analyzer = Analyzer(model, stills=True)
    analyzer.calibrate(examples[0].frame)
    return [analyzer.process_frame(example.frame)[0] for example in examples]


def test_a_set_with_no_grades_gives_a_model_of_its_aus_that_sees_a_stranger_smile(train, people, tmp_path, caplog):
    model = train(write_gemep(tmp_path / "fera", people[:4]), "--geometry")
    assert astuple(model.info)[:3] == (("1", "2", "4", "12"), "mediapipe", "GEMEP-FERA")
    assert "no grades for AU 1, 2, 4, 12" in caplog.text
    smiling = np.array([face.probability[12] for face in faces(model, people[4])])
    assert smiling[scripted(12) >= 3].min() > max(0.5, smiling[scripted(12) == 0].max())


def test_a_few_people_on_top_of_the_default_help_and_nothing_is_forgotten(train, people, tmp_path):
    def coder(au, grade):
        """This lab codes AU12 alone, and more sternly."""
        return grade / 4 if au == 12 else None

    base, model = Model.load(), train(write_manifest(tmp_path / "lab", people[:4], coder), "--base", "default")
    assert model.info.channels == base.info.channels and model.info.data.endswith("lab/manifest.csv")
    assert all(np.array_equal(array, model.parts["features"][name]) for name, array in base.parts["features"].items())
    before, after = (faces(each, people[4]) for each in (base, model))
    errors = [np.square([face.intensity[12] for face in each] - scripted(12) / 4).mean() for each in (before, after)]
    assert errors[1] < errors[0] / 2
    for au in (1, 4, 25, 43):
        np.testing.assert_allclose(*([face.intensity[au] for face in each] for each in (before, after)), atol=1e-3)


def test_presence_alone_changes_probabilities_only_where_held_out_people_gain(command, people, tmp_path):
    def trained_on(base):
        done = command("train", data, "--base", base, "-o", "model.npz", "--jobs", 1)
        (line,) = (line for line in done.out.splitlines() if line.startswith("AU12 "))
        return line.split(), *(faces(each, people[4]) for each in (base, "model.npz"))

    data, default = write_gemep(tmp_path / "fera", people[:3]), Model.load()
    (_, measure, *_, verdict), before, after = trained_on("default")
    assert (measure, verdict) == ("F1", "dropped")
    assert [face.probability[12] for face in after] == [face.probability[12] for face in before]

    # This base reads every face's AU12 as at least 0.7, and calls it active.
    weights, bank = default.part("activation")["calibration"].copy(), default.part("intensity")
    weights[0] += 4
    raised = {"intensity": bank | {"limits": bank["limits"].clip(0.7)}}
    eager = raised | {"activation": default.part("activation") | {"calibration": weights}}
    Model(default.info, default.parts | eager).save(tmp_path / "eager.npz")
    (*_, old, new, verdict), before, after = trained_on(tmp_path / "eager.npz")
    assert verdict == "kept" and float(new) > float(old)
    assert [face.intensity[12] for face in after] == pytest.approx([face.intensity[12] for face in before], abs=1e-3)
    assert [face.probability[12] for face in after] != [face.probability[12] for face in before]


def test_a_stopped_training_goes_on_with_the_recordings_that_it_lacks(command, train, people, tmp_path, monkeypatch):
    root, tracked, track = write_disfa(tmp_path / "disfa", people[:3]), [], samples._track

    def stopping_once(recording):
        tracked.append(recording.person)
        if len(tracked) == 3:
            raise KeyboardInterrupt
        return track(recording)

    monkeypatch.setattr(samples, "_track", stopping_once)
    assert command("train", root, "--base", "default", "-o", "model.npz", "--jobs", 1).status == 130
    assert not (tmp_path / "model.npz").exists()
    train(root, "--base", "default")
    assert [person[-1] for person in tracked] == ["1", "2", "3", "3"]


def test_the_model_for_foreign_landmarks_is_no_base_for_images(command, people, tmp_path):
    done = command("train", write_disfa(tmp_path / "disfa", people[:1]), "--base", "openface", "-o", "model.npz")
    assert done.status == 1 and "the model is for openface landmarks" in done.err[0]


def test_a_model_for_foreign_landmarks_needs_no_image(train, table, people, shared, tmp_path):
    assert train(write_manifest(tmp_path / "lab", people), "--openface").info.landmark_source == "openface"
    rows = table(shared / "real" / "other" / "openface_1x_sample.csv", "--model", "model.npz")
    assert all(row["AU12_r"] and row["AU12_c"] and not row["AU25_r"] for row in rows)


def figures(text, name):
    return [
        [float(word) for word in re.findall(r"-?\d+\.?\d*", line[len(name) :])]
        for line in text.splitlines()
        if line.startswith(name)
    ]


def test_the_intensity_paper_prints_both_splits_with_every_baseline(command, people, tmp_path):
    done = command("paper", "intensity", write_manifest(tmp_path / "lab", people), "--aus", 12, 9, "--jobs", 1)
    assert done.status == 0, done.err
    assert re.search(r"by person +\| +random", done.out) and "AU09" not in done.out
    (count, *errors), (_, *correlations), (_, *iterations) = figures(done.out, "AU12")
    assert count == 5 * (5 + 3)  # per person, five smiles, and the frames at rest that are not the neutral face
    assert (len(errors), len(correlations), len(iterations)) == (10, 10, 4)
    assert correlations[0] > 0.8 and errors[0] != errors[5]


def test_the_cascade_is_scored_leaving_one_out_and_across_sets(command, people, tmp_path):
    ck, disfa = write_ckplus(tmp_path / "ck", people[:3]), write_disfa(tmp_path / "disfa", people[3:])
    for protocol in (("--leave-one-out",), ("--test", disfa)):
        done = command("paper", "cjcrf", ck, *protocol, "--sets", 8, "--compact", "--cache", "cache", "--jobs", 1)
        assert done.status == 0, done.err
        ((error, _, auc, *aus),) = figures(done.out, "8 AUs")
        assert aus == [1, 2, 4, 12] and error < 15 and auc > 55
    assert "is in both" in command("paper", "cjcrf", ck, "--test", ck, "--cache", "cache").err[0]
    assert "5 folds need as many people" in command("paper", "cjcrf", ck, "--cache", "cache").err[0]

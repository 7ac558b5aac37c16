import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from activation.cartoons import COLUMNS, cartoons
from hypothesis import given
from hypothesis import strategies as st

from facs_au.activation.shapes import LANDMARKS
from facs_au.activation.stage import ActivationDetector, decide
from facs_au.aus import AUS, BLINK, CHANNELS, EYES_CLOSED, STILL_AUS
from facs_au.errors import ModelError
from facs_au.evaluation.metrics import landmark_error, weighted_auc
from facs_au.model import Model, ModelInfo
from facs_au.results import Calibration, Features, Intensities
from facs_au.settings import load_settings
from facs_au.training.activation import active_labels, fit_activation
from facs_au.training.features import Measured

SETTINGS = load_settings().activation
UNCODED = 26


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    data = cartoons(900, 0)
    data.samples.labels[:, CHANNELS.index(str(UNCODED))] = data.samples.labels[::20, COLUMNS[0]] = np.nan
    path = tmp_path_factory.mktemp("activation") / "model.npz"
    measured, first = Measured(data.features, data.neutral_shapes, *np.zeros((5, 900))), data.samples.person < 9
    part, _ = fit_activation(data.samples, measured, data.intensity[:, : len(STILL_AUS)], first, ~first, seed=0)
    thresholds = dict.fromkeys(STILL_AUS, 0.5) | {24: 0.15}
    Model(ModelInfo(CHANNELS, "test", "cartoons", thresholds=thresholds), {"activation": part}).save(path)
    return Model.load(path)


@pytest.fixture(scope="module")
def faces():
    return cartoons(200, 1)


def detect(detector, faces, row, intensity=None, face_id=0):
    """One cartoon through the stage. `intensity` maps AUs to values, and defaults to the cartoon's own."""
    intensity = intensity or dict(zip(STILL_AUS, faces.intensity[row], strict=False))
    values, none = np.float32(list(intensity.values())), np.zeros(0, np.float32)
    features = Features(face_id, faces.features[row], faces.neutral_shapes[row], np.ones(3), Calibration.FIXED)
    seen = np.float32(~np.isnan(values))
    intensities = Intensities(face_id, tuple(intensity), values, seen, (), none, none, Calibration.FIXED)
    return detector.process(0.0, [replace(faces.samples.landmarks(row), id=face_id)], [features], [intensities])[0]


@pytest.fixture
def stills(model):
    return ActivationDetector(model, SETTINGS, stills=True)


def test_improves_on_the_tracker_and_on_the_intensity(stills, faces):
    results = [detect(stills, faces, row) for row in range(200)]
    truth, labels = faces.samples.true_pixels[:, LANDMARKS], active_labels(faces.samples.labels)[:, COLUMNS]
    refined = landmark_error(np.array([result.pixels for result in results]), truth)
    assert refined < 0.5 * landmark_error(faces.samples.pixels[:, LANDMARKS], truth)
    probability = np.array([result.probability for result in results])[:, COLUMNS]
    assert weighted_auc(labels, faces.intensity[:, COLUMNS]) < 0.98 < weighted_auc(labels, probability)
    tenths = np.minimum(10 * probability, 9).astype(int).ravel()
    assert abs(np.bincount(tenths, (probability - labels).ravel())).sum() / tenths.size < 0.05  # calibration error


@given(st.booleans(), st.floats(0, 5))
def test_state_never_contradicts_intensity(likely, intensity):
    for value in (intensity, 0.499, 1.996):
        (active,) = decide(np.array([likely]), np.float32([value]))
        assert round(value, 2) >= 0.5 if active else round(value, 2) < 2


@pytest.mark.parametrize(
    ("changes", "au", "threshold"),
    [({}, UNCODED, 0.5), ({}, 24, 0.15), ({"threshold": 0.8}, 24, 0.24), ({"rare_share": 0.6}, 24, 0.3)],
)
def test_an_au_turns_active_at_its_models_threshold_as_the_settings_scale_it(model, faces, changes, au, threshold):
    weights = np.zeros_like(model.part("activation")["calibration"])
    weights[0], weights[2] = -5, 3  # the constant and the intensity
    model = Model(model.info, {"activation": model.part("activation") | {"calibration": weights}})
    detector = ActivationDetector(model, load_settings({"activation": changes}).activation, stills=True)
    results = [detect(detector, faces, 0, {au: grade}) for grade in np.linspace(0.5, 1.9, 60)]
    assert [each.active[0] for each in results] == [each.probability[0] >= threshold for each in results]
    assert not results[0].active[0] and results[-1].active[0]


def test_intensity_overrules_the_picture(stills, faces):
    smiles = faces.samples.labels[:, CHANNELS.index("12")]
    assert not detect(stills, faces, smiles.argmax(), {12: 0.4}).active[0]
    assert detect(stills, faces, smiles.argmax(), {12: 0.6}).active[0]
    assert not detect(stills, faces, smiles.argmin(), {12: 0.6}).active[0]
    assert detect(stills, faces, smiles.argmin(), {12: 2}).active[0]


def test_hysteresis_is_per_face_and_absent_from_stills(model, stills, faces):
    grades = np.linspace(0.5, 1.9, 100)
    probability = np.array([detect(stills, faces, 0, {UNCODED: grade}).probability[0] for grade in grades])
    between = grades[np.abs(probability - (SETTINGS.threshold - SETTINGS.hysteresis / 2)).argmin()]
    steps = [(0, between), (0, 1.9), (1, between), (0, between), (0, 0.6), (0, between)]

    def states(detector):
        return [detect(detector, faces, 0, {UNCODED: grade}, face_id).active[0] for face_id, grade in steps]

    assert states(ActivationDetector(model, SETTINGS)) == [False, True, False, True, False, False]
    assert states(stills) == [False, True, False, False, False, False]


def test_one_frame_is_a_blink_and_a_long_closure_is_not(model, faces):
    closure = faces.samples.labels[:, CHANNELS.index("43")]
    detector, shut, wide = ActivationDetector(model, SETTINGS), closure.argmax(), closure.argmin()
    frames = [(wide, 0, 0), (shut, 1.5, 1.5), (wide, 0, 0), (shut, 4, 0)]
    results = [detect(detector, faces, row, {EYES_CLOSED: closed, BLINK: blink}) for row, closed, blink in frames]
    assert [result.active.tolist() for result in results] == [[0, 0], [1, 1], [0, 0], [1, 0]]
    assert results[1].probability[1] == results[1].probability[0]
    assert results[3].probability[1] == 0


def test_a_subset_of_aus_gets_the_same_answers(model, faces):
    detector, everything = ActivationDetector(model, SETTINGS), dict.fromkeys(AUS, 1.2)
    whole = detect(detector, faces, 3, everything)
    some = detect(detector, faces, 3, {12: 1.2, BLINK: 1.2})
    assert some.aus == (12, BLINK)
    assert some.probability == pytest.approx(whole.probability[[AUS.index(12), AUS.index(BLINK)]])


def test_hidden_aus_are_unknown_and_leave_the_others_alone(stills, faces):
    result = detect(stills, faces, 3, {1: np.nan, 12: 3, BLINK: np.nan})
    assert np.isnan(result.probability).tolist() == [True, False, True]
    assert result.active.tolist() == [False, True, False]
    assert result.confidence.tolist() == [0, 1, 0]
    assert result.probability.dtype == result.pixels.dtype == np.float32


def test_damaged_part_is_refused(model):
    part = model.part("activation")
    for key, array in part.items():
        missing = {other: value for other, value in part.items() if other != key}
        for damaged in (missing, {**part, key: array[1:]}, {**part, key: array * np.nan}):
            with pytest.raises(ModelError, match="activation part is damaged"):
                ActivationDetector(Model(model.info, {"activation": damaged}), SETTINGS)


def test_needs_no_training_library():
    code = "import sys, facs_au.activation.stage; sys.exit(bool({'sklearn', 'scipy', 'numba'} & set(sys.modules)))"
    subprocess.run([sys.executable, "-c", code], check=True)

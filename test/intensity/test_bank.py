import subprocess
import sys

import numpy as np
import pytest

from facs_au.errors import ModelError
from facs_au.intensity.bank import RBFBank
from facs_au.intensity.rbf import RBFRegressor
from facs_au.model import Model, ModelInfo

NAMES = ("1", "12", "L12")
X = np.random.default_rng(0).normal(size=(600, 12)).astype(np.float32)


@pytest.fixture(scope="module")
def networks():
    """Of different ranks and sizes, so that the bank has to pad them."""
    options = [{"metric_rank": 3, "max_neurons": 8}, {"max_neurons": 25}, {"metric_rank": None, "max_neurons": 15}]
    return [RBFRegressor(0.1, **chosen).fit(X, np.clip(2 * X[:, i], 0, 5)) for i, chosen in enumerate(options)]


@pytest.fixture(scope="module")
def bank(networks):
    return RBFBank.stack(NAMES, [each.network_ for each in networks], np.eye(5), 1e-6)


@pytest.mark.parametrize("scale", [1, 10])
def test_equals_the_estimators(bank, networks, scale):
    expected = np.column_stack([network.predict(scale * X) for network in networks])
    np.testing.assert_allclose(bank.predict(scale * X), expected, atol=1e-4)
    np.testing.assert_allclose(bank.predict(scale * X[7]), expected[7], atol=1e-4)


def test_no_frames_or_no_networks_give_empty_results(bank):
    assert bank.predict(X[:0]).shape == (0, 3)
    assert bank.select([]).predict(X[0]).shape == (0,)


def test_selection_follows_the_order_asked_for(bank):
    np.testing.assert_allclose(bank.select(["L12", "1"]).predict(X), bank.predict(X)[:, [2, 0]], atol=1e-5)
    with pytest.raises(ModelError, match="no network for AU 99"):
        bank.select(["99"])


def test_survives_the_model_file(bank, tmp_path):
    Model(ModelInfo(NAMES, "test", "noise"), {"intensity": bank.to_part()}).save(tmp_path / "model.npz")
    loaded = RBFBank.from_part(Model.load(tmp_path / "model.npz").part("intensity"))
    assert loaded.names == NAMES
    np.testing.assert_array_equal(loaded.predict(X), bank.predict(X))


def test_damaged_part_is_refused(bank):
    part = bank.to_part()
    for key, array in part.items():
        with pytest.raises(ModelError, match=key):
            RBFBank.from_part({other: value for other, value in part.items() if other != key})
        with pytest.raises(ModelError, match="damaged"):
            RBFBank.from_part({**part, key: array[0 if key == "basis" else slice(1, None)]})
    with pytest.raises(ModelError, match="damaged"):
        RBFBank.from_part({**part, "bias": part["bias"] * np.nan})


def test_features_of_another_model_are_refused(bank):
    with pytest.raises(ModelError, match="take 12 features, not 11"):
        bank.predict(X[0, 1:])


def test_needs_no_training_library():
    code = "import sys, facs_au.intensity.bank; sys.exit(bool({'sklearn', 'scipy', 'numba'} & set(sys.modules)))"
    subprocess.run([sys.executable, "-c", code], check=True)

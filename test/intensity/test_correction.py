import numpy as np
import pytest

from facs_au.intensity.correction import corrected
from facs_au.intensity.rbf import RBFRegressor


def faces(rng, count, strongest):
    """Features in which the first direction is the AU, and its grades."""
    grades = rng.uniform(0, strongest, count) * (rng.random(count) < 0.6)
    return np.c_[grades, rng.normal(size=(count, 5))], grades


@pytest.fixture(scope="module")
def network():
    x, grades = faces(np.random.default_rng(0), 1500, 5)
    return RBFRegressor().fit(seen(x), grades).network_


def seen(x):
    return np.c_[np.sqrt(1 + x[:, :1]), x[:, 1:]]


def test_a_labs_way_of_grading_is_learned_and_grades_that_it_lacks_are_kept(network):
    rng = np.random.default_rng(1)
    (x, grades), (new_x, new_grades) = faces(rng, 200, 2), faces(rng, 200, 2)
    better = corrected(network, seen(x), 0.5 * grades, np.arange(200) % 4, rng)
    before, after = (np.square(each.predict(seen(new_x)) - 0.5 * new_grades).mean() for each in (network, better))
    assert after < before / 4
    strong = np.c_[np.full(100, 4.5), rng.normal(size=(100, 5))]
    assert better.predict(seen(strong)).mean() == pytest.approx(4.5, abs=0.3)


def test_labels_that_differ_only_by_noise_change_nothing(network):
    rng = np.random.default_rng(2)
    x, grades = faces(rng, 80, 5)
    same = corrected(network, seen(x), (grades + rng.normal(0, 0.5, 80) * (grades > 0)).clip(0, 5), np.zeros(80), rng)
    np.testing.assert_allclose(same.predict(seen(x)), network.predict(seen(x)), atol=0.15)

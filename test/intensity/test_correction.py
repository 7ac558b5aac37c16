import numpy as np
import pytest

from facs_au.intensity.rbf import RBFRegressor
from facs_au.training.intensity import as_outputs
from facs_au.training.rbf.correction import corrected, squared_errors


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


def folds(count):
    return [np.arange(count) % 4 == fold for fold in range(4)]


def test_a_labs_way_of_grading_is_learned_and_grades_that_it_lacks_are_kept(network):
    rng = np.random.default_rng(1)
    (x, grades), (new_x, new_grades) = faces(rng, 200, 2), faces(rng, 200, 2)
    better, _ = corrected(network, seen(x), as_outputs(np.c_[grades, grades] / 2, 1e-6), folds(200), rng)
    before, after = (np.square(each.predict(seen(new_x)) - 0.5 * new_grades).mean() for each in (network, better))
    assert after < before / 4
    strong = np.c_[np.full(100, 4.5), rng.normal(size=(100, 5))]
    assert better.predict(seen(strong)).mean() == pytest.approx(4.5, abs=0.3)


def test_labels_that_differ_only_by_noise_gain_nothing_on_held_out_faces(network):
    rng = np.random.default_rng(2)
    x, grades = faces(rng, 80, 5)
    ranges = np.tile((grades + rng.normal(0, 0.5, 80) * (grades > 0)).clip(0, 5)[:, None], 2)
    _, held_out = corrected(network, seen(x), as_outputs(ranges, 1e-6), folds(80), rng)
    before, after = (squared_errors(each, ranges).mean() for each in (network.predict(seen(x)), held_out))
    assert after > 0.95 * before


def test_people_who_always_show_an_au_do_not_make_other_peoples_rest_show_it(network):
    rng = np.random.default_rng(3)
    x, grades = faces(rng, 200, 2)
    changed, _ = corrected(network, seen(x), np.c_[grades, grades] + 2, folds(200), rng)
    assert changed.predict(seen(np.c_[np.zeros(100), rng.normal(size=(100, 5))])).mean() < 0.3

import numpy as np
import pytest
from sklearn.linear_model import RidgeCV
from sklearn.utils.estimator_checks import parametrize_with_checks

from facs_au.intensity.rbf import RBFRegressor
from facs_au.training.rbf.growth import GrowingLeastSquares, next_step

NOISE = 0.05
MOVES = np.random.default_rng(1).normal(size=(6, 60)) / 8


def features(grades, rng):
    """Six AUs that saturate, and of which the second damps the first."""
    amounts = 4 * np.tanh(grades / 4)
    amounts[:, 0] *= 1 - grades[:, 1] / 10
    return amounts @ MOVES + rng.normal(scale=NOISE, size=(len(grades), MOVES.shape[1]))


def faces(count, seed):
    rng = np.random.default_rng(seed)
    grades = rng.uniform(0.5, 5, (count, 6)) * (rng.random((count, 6)) < 0.25)
    return features(grades, rng), grades, np.arange(count) % 20


@pytest.fixture(scope="module")
def fitted():
    x, grades, people = faces(2000, 0)
    return RBFRegressor(2 * NOISE**2).fit(x, grades[:, 0], people)


@parametrize_with_checks([RBFRegressor(max_neurons=10), RBFRegressor(1e-3, metric_rank=None, max_neurons=30)])
def test_is_a_scikit_learn_estimator(estimator, check):
    check(estimator)


def test_updated_solution_equals_lstsq_at_every_size():
    rng = np.random.default_rng(0)
    design, target = rng.random((80, 30)), rng.normal(size=80)
    solver = GrowingLeastSquares(design, target, np.zeros(30))
    for _ in range(30):
        others = [column for column in range(30) if column not in solver.chosen]
        best = min(others, key=lambda column: np.linalg.lstsq(design[:, [*solver.chosen, column]], target)[1][0])
        assert solver.best_column() == best
        solver.add(best)
        assert solver.weights() == pytest.approx(np.linalg.lstsq(design[:, solver.chosen], target)[0])
    assert solver.best_column() is None


def test_step_grows_on_a_concave_curve_and_resets_on_a_convex_one():
    concave, convex = list(1 - np.linspace(0, 1, 10) ** 2), list(np.exp(-np.arange(10.0)))
    assert next_step(3, concave) == 4
    assert next_step(3, convex) == 1
    assert next_step(1, concave[:9]) == 1


def test_dynamic_step_reaches_a_size_in_fewer_iterations():
    x, grades, people = faces(1500, 0)
    single, dynamic = (
        RBFRegressor(2 * NOISE**2, metric_rank=None, max_neurons=120, dynamic_step=on).fit(x, grades[:, 0], people)
        for on in (False, True)
    )
    assert single.size_curve_.tolist() == list(range(1, 121))
    assert dynamic.size_curve_[-1] == 120
    assert len(dynamic.error_curve_) == dynamic.n_iter_ < single.n_iter_


def test_components_below_the_noise_floor_are_cut(fitted):
    assert fitted.n_components_ == len(MOVES)


def test_beats_ridge_regression(fitted):
    x, grades, _ = faces(2000, 0)
    new_x, new_grades, _ = faces(1000, 5)
    ridge = np.clip(RidgeCV().fit(x, grades[:, 0]).predict(new_x), 0, 5)
    assert np.mean((fitted.predict(new_x) - new_grades[:, 0]) ** 2) < 0.3 * np.mean((ridge - new_grades[:, 0]) ** 2)


def test_is_quiet_at_rest(fitted):
    assert fitted.predict(features(np.zeros((500, 6)), np.random.default_rng(2))).mean() < 0.05


@pytest.mark.parametrize("factor", [1.5, 3, 30])
def test_expression_beyond_the_training_data_stays_strong(fitted, factor):
    assert fitted.predict(factor * 3.4 * MOVES[:1])[0] > 4


def test_growth_stops_on_people_it_has_not_seen():
    rng = np.random.default_rng(0)
    people = np.arange(1200) % 40
    x = rng.normal(size=(40, 30))[people] + rng.normal(scale=0.01, size=(1200, 30))
    y = rng.normal(size=40)[people]  # can be memorised per person, and not learned
    network = RBFRegressor(metric_rank=None)
    assert network.fit(x, y).error_curve_.min() < 0.01
    assert network.fit(x, y, people).error_curve_.min() > 0.1


def test_au_that_never_occurs_reads_zero():
    x, _, people = faces(100, 0)
    assert not RBFRegressor(1e-3).fit(x, np.zeros(100), people).predict(x).any()

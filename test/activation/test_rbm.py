import itertools

import numpy as np
import pytest

from facs_au.activation.rbm import RBM
from facs_au.training.shape_prior import fit_prior

AUS = np.array(list(itertools.product((0.0, 1.0), repeat=3)))
HIDDEN = np.array(list(itertools.product((0.0, 1.0), repeat=4)))


def tiny(coupling):
    rng = np.random.default_rng(0)
    return RBM(rng.normal(size=(2, 4)), coupling * rng.normal(size=(3, 4)), *(rng.normal(size=n) for n in (2, 3, 4)))


def weight(rbm, a, x, h):
    """exp(-E), written from the paper's equation 4."""
    energy = ((x - rbm.shape_bias) ** 2).sum(-1) / 2 - rbm.au_bias @ a - rbm.hidden_bias @ h
    return np.exp(-(energy - x @ rbm.shape_weights @ h - a @ rbm.au_weights @ h))


@pytest.mark.parametrize("a", AUS)
def test_hidden_given_visible_equals_enumeration(a):
    rbm, x = tiny(1), np.array([0.7, -1.1])
    exact = np.average(HIDDEN, axis=0, weights=[weight(rbm, a, x, h) for h in HIDDEN])
    assert rbm.hidden_given(x, a) == pytest.approx(exact)


@pytest.mark.parametrize("h", HIDDEN[::3])
def test_visible_given_hidden_equals_enumeration(h):
    rbm = tiny(1)
    grid = np.mgrid[-12:12:0.25, -12:12:0.25].reshape(2, -1).T
    weights = np.array([weight(rbm, a, grid, h) for a in AUS])
    assert rbm.aus_given(h) == pytest.approx(np.average(AUS, axis=0, weights=weights.sum(1)))
    assert rbm.shape_given(h) == pytest.approx(np.average(grid, axis=0, weights=weights.sum(0)))


@pytest.mark.parametrize(("coupling", "tolerance"), [(0.3, 0.005), (1.0, 0.1)])
def test_mean_field_is_near_the_enumerated_aus_given_shape(coupling, tolerance):
    rbm = tiny(coupling)
    for x in np.random.default_rng(1).normal(scale=2, size=(20, 2)):
        exact = np.average(AUS, axis=0, weights=[sum(weight(rbm, a, x, h) for h in HIDDEN) for a in AUS])
        assert rbm.aus_given_shape(x, np.full(3, 0.5), 2) == pytest.approx(exact, abs=tolerance)


def test_prior_learns_which_shape_goes_with_which_au():
    rng = np.random.default_rng(0)
    moves = rng.normal(scale=0.01, size=(3, 56))
    active = (rng.random((600, 3)) < 0.3).astype(np.float32)
    deviations = (active @ moves + rng.normal(scale=0.002, size=(600, 56))).astype(np.float32)
    coded = np.where(rng.random(active.shape) < 0.05, np.nan, active)
    prior = fit_prior(deviations[:400], coded[:400], rng)
    assert ((prior.probability(deviations[400:], prior.frequency) > 0.5) == active[400:]).mean() > 0.95
    assert np.corrcoef(prior.expected_shape(np.array([0, 0.9, 0])), moves[1])[0, 1] > 0.8
    assert not prior.expected_shape(np.zeros(3)).any()

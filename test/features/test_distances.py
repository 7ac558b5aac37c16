from types import SimpleNamespace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import pdist

from facs_au.common.head import head_shape
from facs_au.common.rigid import rotation
from facs_au.features.distances import MIN_NEUTRAL_DISTANCE_M, variation_rates

NEUTRAL, MOVED = np.random.default_rng(0).normal(0, 0.04, (2, 68, 3))


def test_rates_are_the_papers_formula():
    rates, before = variation_rates(MOVED, NEUTRAL), pdist(NEUTRAL)
    apart = before > MIN_NEUTRAL_DISTANCE_M
    assert rates.shape == (2278,)
    np.testing.assert_allclose(rates[apart], (pdist(MOVED) / before - 1)[apart], atol=1e-9)


def test_points_that_touch_at_rest_give_a_bounded_rate():
    shut, parted = NEUTRAL.copy(), NEUTRAL.copy()
    shut[67], parted[67] = NEUTRAL[66], NEUTRAL[66] + (0, MIN_NEUTRAL_DISTANCE_M, 0)
    assert abs(variation_rates(parted, shut)[-1] - 1) < 1e-6


@given(st.tuples(*[st.floats(-1.5, 1.5)] * 3), st.floats(0.5, 2))
def test_the_shape_is_the_same_wherever_the_head_is_and_whatever_its_size(angles, size):
    placed = SimpleNamespace(points_m=size * MOVED @ rotation(angles).T + (0.1, 0.2, 1), angles=angles)
    np.testing.assert_allclose(
        head_shape(placed), head_shape(SimpleNamespace(points_m=MOVED, angles=(0, 0, 0))), atol=1e-9
    )

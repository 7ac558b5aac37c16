import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from facs_au.intensity.sides import sided_aus, sides

grades, leans = st.floats(0, 5), st.floats(-6, 6)


@given(grades, leans)
def test_an_au_is_its_stronger_side_and_the_lean_says_which(grade, lean):
    (left,), (right,) = sides([12], np.array([grade]), np.array([lean]))
    assert max(left, right) == grade and min(left, right) >= 0
    assert left - right == pytest.approx(np.clip(lean, -grade, grade))


@given(st.floats(0, 2.5), leans)
def test_eye_closure_is_the_mean_of_its_sides(grade, lean):
    (left,), (right,) = sides([43], np.array([grade]), np.array([lean]))
    assert (left + right) / 2 == pytest.approx(grade) and min(left, right) >= -1e-9
    assert left - right == pytest.approx(np.clip(lean, -2 * grade, 2 * grade))


def test_a_model_has_sides_by_a_lean_or_by_a_network_for_each():
    assert sided_aus(["2", "L2", "R2", "4", "L4", "12", "lean12", "lean14"]) == (2, 12)

import math

import pytest
from consumers.puppets import puppet
from hypothesis import given
from hypothesis import strategies as st

from facs_au.aus import ACTION_UNITS, AUS
from facs_au.consumers.expression import expression


def of(aus=(), level=3, hidden=""):
    covered = [unit.number for unit in ACTION_UNITS if unit.region in hidden]
    return expression(puppet(aus=dict.fromkeys(aus, level), hidden=covered)[1])


@pytest.mark.parametrize("level", [2, 5])
@pytest.mark.parametrize(
    ("name", "variants"),
    [
        ("neutral", [(), (25,), (25, 26), (43, 45), (18,)]),
        ("happiness", [(12,), (6, 12), (6, 7, 10, 12, 25, 26), (1, 2, 12, 25)]),
        ("sadness", [(1, 4, 15), (1, 4, 15, 17), (15, 17), (1, 4)]),
        ("surprise", [(1, 2, 5, 25, 26), (1, 2, 25, 26, 27), (1, 2, 5)]),
        ("fear", [(1, 2, 4, 5, 20, 25, 26), (1, 4, 5, 25), (5, 20, 25)]),
        ("anger", [(4, 5, 7, 23), (4, 7, 17, 24), (4, 7), (4, 24)]),
        ("disgust", [(9, 10), (9, 15, 16, 25), (4, 6, 7, 9, 10, 25), (4, 7, 9, 17)]),
    ],
)
def test_the_textbook_prototypes_and_their_variants_get_their_names(name, variants, level):
    assert [of(aus, level).name for aus in variants] == [name] * len(variants)


def test_traces_of_every_au_are_neutral():
    assert of(AUS, 0.4).name == "neutral"


def test_a_hidden_mouth_or_brow_is_unknown_and_a_smile_shows_under_hidden_eyes():
    for region in ("mouth", "brows"):
        result = of((1, 2, 12), hidden=region)
        assert result.name == "" and all(map(math.isnan, result.scores.values()))
    assert of((12, 25), hidden="eyes").name == "happiness"


@given(st.dictionaries(st.sampled_from(AUS), st.floats(0, 5)))
def test_the_scores_add_up_to_one_and_the_highest_gives_the_name(aus):
    result = expression(puppet(aus=aus)[1])
    assert sum(result.scores.values()) == pytest.approx(1)
    assert result.scores[result.name] == max(result.scores.values())

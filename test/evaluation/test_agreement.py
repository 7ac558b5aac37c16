import numpy as np
import pytest
from sklearn import metrics

from facs_au.evaluation import agreement, timeline

RNG = np.random.default_rng(1)
PERSON = RNG.integers(6, size=300)
LABELS = RNG.integers(6, size=300).astype(float)
ANSWERS = np.round(0.7 * LABELS + RNG.normal(size=300) + 0.3 * PERSON, 1).clip(0, 5)  # with ties


def icc_by_anova(ratings):
    targets, raters = ratings.shape
    between = raters * ratings.mean(1).var(ddof=1)
    residuals = ratings - ratings.mean(1, keepdims=True) - ratings.mean(0) + ratings.mean()
    error = np.square(residuals).sum() / ((targets - 1) * (raters - 1))
    return (between - error) / (between + (raters - 1) * error)


@pytest.mark.parametrize("resample", [0, 1, 2])
def test_each_resample_equals_the_libraries_on_those_peoples_frames(resample):
    draws = agreement.resample(6)
    figures = agreement.intensity_figures(LABELS, ANSWERS, PERSON, draws)
    figures |= agreement.detection_figures(LABELS >= 2, ANSWERS >= 2, ANSWERS, PERSON, draws)
    labels, answers = (values.repeat(draws[resample].astype(int)[PERSON]) for values in (LABELS, ANSWERS))
    assert {name: values[resample] for name, values in figures.items()} == pytest.approx(
        {
            "mse": metrics.mean_squared_error(labels, answers),
            "mae": metrics.mean_absolute_error(labels, answers),
            "correlation": np.corrcoef(labels, answers)[0, 1],
            "icc": icc_by_anova(np.c_[labels, answers]),
            "f1": metrics.f1_score(labels >= 2, answers >= 2),
            "auc": metrics.roc_auc_score(labels >= 2, answers),
        }
    )


def mse(repeats, person):
    arrays = (np.tile(values, repeats) for values in (LABELS, ANSWERS, person))
    return agreement.estimate(agreement.intensity_figures(*arrays, agreement.resample(person.max() + 1))["mse"])


def test_more_frames_of_the_same_people_do_not_narrow_an_interval():
    once = mse(1, PERSON)
    assert once.low < once.value < once.high
    assert mse(10, PERSON) == pytest.approx(once)


def test_one_person_has_no_interval():
    assert mse(1, 0 * PERSON) == pytest.approx((mse(1, PERSON).value, np.nan, np.nan), nan_ok=True)


def test_flat_labels_define_no_correlation_and_flat_answers_earn_none():
    flat, draws = np.ones(300), agreement.resample(1)
    assert np.isnan(agreement.intensity_figures(flat, ANSWERS, 0 * PERSON, draws)["correlation"][0])
    assert agreement.intensity_figures(LABELS, flat, 0 * PERSON, draws)["correlation"][0] == pytest.approx(0, abs=1e-6)


def test_the_confusion_has_the_labels_in_rows():
    counts = agreement.confusion(np.array([0, 2, 2, 5]), np.array([0.49, 2.5, 3.4, 4.6]))
    assert (counts[0, 0], counts[2, 3], counts[5, 5], counts.sum()) == (1, 2, 1, 4)


def test_an_hours_timeline_is_short_and_keeps_a_one_frame_peak_and_a_gap():
    values = np.zeros(108_000)
    values[54_001], values[81_000:97_200] = 5, np.nan
    assert timeline.outline(np.arange(len(values)) / 30, values) == "M0 100V100H500V0V100H750M900 100V100H1000"

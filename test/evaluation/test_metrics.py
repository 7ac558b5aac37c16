import numpy as np
import pytest

from facs_au.activation.shapes import LANDMARKS
from facs_au.evaluation.metrics import landmark_error, weighted_auc, weighted_f1

# An AU that occurs three times, one that occurs once and has an uncoded frame, and one that never occurs.
LABELS = np.array([[1, 1, 0], [1, 0, 0], [1, 0, 0], [0, np.nan, 0]])
SCORES = np.array([[0.9, 0.6, 0.9], [0.8, 0.7, 0.1], [0.7, 0.1, 0.1], [0.1, 0.9, 0.1]])


def test_aus_count_by_their_occurrences_and_uncoded_frames_do_not_count():
    assert weighted_f1(LABELS, SCORES > 0.5) == pytest.approx((3 * 1 + 2 / 3) / 4)
    assert weighted_auc(LABELS, SCORES) == pytest.approx((3 * 1 + 1 / 2) / 4)
    assert np.isnan(weighted_auc(LABELS[:, 2:], SCORES[:, 2:]))


def test_landmark_error_is_over_the_distance_between_eye_centres():
    points = np.zeros((1, 68, 2))
    points[0, [36, 39, 42, 45], 0] = -35, -15, 15, 35
    assert landmark_error((points + np.array([3, 4]))[:, LANDMARKS], points[:, LANDMARKS]) == pytest.approx(5 / 50)

import cv2
import numpy as np
import pytest

from facs_au.activation.descriptor import COMPACT, SIFT, Describer

POINTS = np.array([x + 1j * y for x in (30, 47, 61, 80) for y in (33, 56, 78)], np.complex64)


@pytest.fixture(scope="module")
def texture():
    noise = cv2.GaussianBlur(np.random.default_rng(0).normal(size=(112, 112)), (0, 0), 3)
    return cv2.normalize(noise, None, 0, 255, cv2.NORM_MINMAX, cv2.CV_8U)


def describe(layout, image, points=POINTS):
    describer = Describer(layout)
    return describer.describe(describer.pool(image), points.view(np.float32))


def cosines(first, second):
    return (first @ second.T) / np.outer(np.linalg.norm(first, axis=1), np.linalg.norm(second, axis=1))


def test_sift_layout_agrees_with_opencv(texture):
    keypoints = [cv2.KeyPoint(float(p.real), float(p.imag), SIFT.cell_px / 1.5, 0) for p in POINTS]
    likeness = cosines(describe(SIFT, texture), cv2.SIFT_create().compute(texture, keypoints)[1])
    assert likeness.diagonal().min() > 0.97
    assert likeness[~np.eye(len(POINTS), dtype=bool)].max() < 0.9


@pytest.mark.parametrize("layout", [SIFT, COMPACT])
def test_follows_the_image_and_not_its_exposure(layout, texture):
    changed = np.roll(texture // 2 + 60, (3, 5), axis=(0, 1))
    assert cosines(describe(layout, texture), describe(layout, changed, POINTS + (5 + 3j))).diagonal().min() > 0.98


@pytest.mark.parametrize("layout", [SIFT, COMPACT])
def test_flat_patches_and_points_outside_the_crop_give_zeros(layout, texture):
    assert not describe(layout, np.full_like(texture, 90)).any()
    assert not describe(layout, texture, POINTS + 500).any()

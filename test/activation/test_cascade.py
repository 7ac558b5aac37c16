import cv2
import numpy as np
import pytest
from activation.cartoons import COLUMNS, cartoons
from scipy.optimize import minimize

from facs_au.activation.cascade import relax, relax_probability
from facs_au.activation.descriptor import Layout
from facs_au.activation.from_box import in_boxes
from facs_au.activation.shapes import LANDMARKS, Placement, as_coordinates, as_shapes, normalised, posed_neutral
from facs_au.common.imaging import Box
from facs_au.evaluation.metrics import landmark_error, weighted_f1
from facs_au.training.activation import active_labels
from facs_au.training.cascade import Design, describe_all, fit_box_cascade
from facs_au.training.faces import Faces
from facs_au.training.ridge import CrossRidge

SMALL = Layout(cells=2, cell_px=7.0, orientations=8, rooted=True)
BOX = Box(56, 56, 90, 0)


def numerical_minimum(proposal, constraint, multiplier, bounds=None):
    def cost(value):
        return ((value - proposal) ** 2).sum() + multiplier * ((value - constraint) ** 2).sum()

    return minimize(cost, np.zeros(len(proposal)), bounds=bounds, tol=1e-12).x


@pytest.mark.parametrize("multiplier", [0, 0.5, 4])
def test_closed_forms_equal_a_numerical_optimiser(multiplier):
    rng = np.random.default_rng(0)
    proposal, constraint = rng.normal(0.5, 2, 24), rng.random(24)
    free = numerical_minimum(proposal, constraint, multiplier)
    bounded = numerical_minimum(proposal, constraint, multiplier, [(0, 1)] * 24)
    assert np.abs(free - bounded).max() > 0.1
    assert relax(proposal, constraint, multiplier) == pytest.approx(free, abs=1e-5)
    assert relax_probability(proposal, constraint, multiplier) == pytest.approx(bounded, abs=1e-5)


def test_deviation_ignores_shift_turn_and_scale():
    reference, shape = as_shapes(cartoons(2, 0).samples.true_crop_points[:, LANDMARKS])
    reference, shape, moved = map(as_coordinates, (normalised(reference), shape, shape * (1.2 + 0.5j) + (30 - 9j)))
    placement = Placement(reference, moved)
    assert placement.deviation(moved) == pytest.approx(Placement(reference, shape).deviation(shape), abs=1e-5)
    assert placement.place(placement.deviation(moved)) == pytest.approx(moved, abs=1e-3)


def test_neutral_face_turns_with_the_head():
    samples, _, neutral_shapes, _ = cartoons(40, 0, max_yaw_deg=45)
    for row in np.flatnonzero(samples.at_rest):
        points = samples.true_crop_points[row]
        reference, turn = posed_neutral(neutral_shapes[row], points)
        assert reference == pytest.approx(as_coordinates(normalised(as_shapes(points[LANDMARKS]))), abs=1e-4)
        assert turn == pytest.approx(np.sin(samples.angles[row, 1]) ** 2, abs=0.01)


def test_mirrored_copy_keeps_the_landmarks_on_the_drawing_and_on_their_sides():
    samples = cartoons(5, 0).samples
    shapes = as_shapes(samples.true_crop_points[:, LANDMARKS])
    faces = Faces(samples.person, samples.crop, shapes, shapes, normalised(shapes), samples.labels, np.empty((5, 0)))
    both = faces.augmented(1, 0.05, np.random.default_rng(0))
    assert np.array_equal(both.starts[:5], shapes)
    assert 0.5 < np.abs(both.starts[5:] - both.shapes[5:]).mean() < 5
    assert both.references == pytest.approx(normalised(both.shapes), abs=1e-6)
    assert np.abs(both.references - both.references.mean(axis=0)).max() < 0.1
    columns, rows = np.rint([both.shapes.real, both.shapes.imag]).astype(int)
    assert both.crops[np.arange(10)[:, None], rows, columns].max() < 155  # the paper is 170, give or take 3


@pytest.fixture(scope="module", params=[True, False], ids=["logistic", "additive"])
def from_box(request):
    samples = cartoons(200, 0, max_yaw_deg=20).samples
    crops, shapes = in_boxes(samples.crop, [BOX] * 200, samples.true_crop_points[:, LANDMARKS])
    design = Design(SMALL, 0.5, 0.5, logistic=request.param)
    return fit_box_cascade(samples.person, crops, shapes, active_labels(samples.labels), design)


def test_finds_landmarks_and_aus_from_a_box_in_a_larger_image(from_box):
    samples = cartoons(60, 1, max_yaw_deg=20).samples
    to_image = np.float32([[3, 0, 100], [0, 3, 40]])
    images = (cv2.warpAffine(crop, to_image, (640, 480), borderValue=170) for crop in samples.crop)
    points, probability = map(np.array, zip(*(from_box(image, Box(274, 203, 280, 0)) for image in images), strict=True))
    assert landmark_error(points, cv2.transform(samples.true_crop_points[:, LANDMARKS], to_image)) < 0.035
    assert weighted_f1(active_labels(samples.labels), probability >= 0.5) > 0.9


def test_each_constraint_can_be_switched_off(from_box):
    crop, start = cartoons(1, 2).samples.crop[0], from_box.mean_face
    plain, landmarks, aus = (
        from_box.cascade.constrained(landmarks=on[0], aus=on[1])(crop, start, normalised(start))
        for on in ((False, False), (True, False), (False, True))
    )
    assert np.abs(landmarks[0] - plain[0]).max() > 0.1
    assert (aus[0] == plain[0]).all()
    assert np.abs(aus[1] - plain[1]).max() > 0.01


def test_training_outputs_come_from_regressors_that_did_not_see_the_person():
    samples = cartoons(150, 0).samples
    shapes, rng = as_shapes(samples.true_crop_points[:, LANDMARKS]), np.random.default_rng(0)
    arbitrary = (rng.random((150, len(COLUMNS))) < 0.5).astype(np.float32)
    descriptors = describe_all(SMALL, samples.crop, as_coordinates(shapes))
    regressor, held_out = CrossRidge(descriptors, samples.person).fit(arbitrary)
    assert ((np.array(list(map(regressor, descriptors))) > 0.5) == arbitrary).mean() > 0.75
    assert ((held_out > 0.5) == arbitrary).mean() < 0.6

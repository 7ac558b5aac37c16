import numpy as np
import pytest

from facs_au.aus import CHANNELS
from facs_au.common.rigid import rotation
from facs_au.datasets.render.avatar import Expression
from facs_au.datasets.render.raster import rasterise
from facs_au.datasets.render.rig import TO_HEAD_FRAME, lid_gaps, lip_gap
from facs_au.datasets.render.scene import Scene, render


def labels(avatar, expression):
    return dict(zip(CHANNELS, avatar.pose(expression).labels.tolist(), strict=True))


def test_the_nearest_triangle_wins_and_values_are_interpolated():
    points = np.array([(0, 0, 5), (8, 0, 5), (0, 8, 5), (0, 0, 1), (4, 0, 3), (0, 4, 1)], float)
    triangles = np.array([(3, 4, 5), (0, 1, 2)], np.int32)
    cover = rasterise(points, triangles, 9, 9)
    assert (cover.triangle[1, 2], cover.triangle[3, 3], cover.triangle[8, 8]) == (0, 1, -1)
    np.testing.assert_allclose(cover.interpolate(triangles, points)[1, 2], (2, 1, cover.depth[1, 2]))
    assert cover.depth[1, 2] == 2


def test_rest_has_no_label_and_a_weight_is_a_fifth_of_a_grade(avatars):
    assert not any(labels(avatars[0], Expression()).values())
    shown = labels(avatars[0], Expression({4: 0.4, 12: 0.6}, sides={12: (0.5, 1)}, seal=1))
    expected = {"4": 2, "L4": 2, "R4": 2, "12": 3, "L12": 3, "R12": 1.5}
    assert {name: round(grade, 4) for name, grade in shown.items() if grade} == expected


@pytest.mark.parametrize("others", [{}, {5: 1}, {6: 1, 7: 0.5}])
def test_shut_eyes_are_shut_whatever_else_the_lids_do(avatars, others):
    for avatar in avatars:
        marks = avatar.pose(Expression({43: 1, **others})).vertices[avatar.rig.landmarks]
        np.testing.assert_allclose(lid_gaps(marks), -0.03, atol=0.01)


def test_the_mouths_labels_follow_the_lips_and_the_jaw(avatars):
    grades = [[labels(avatars[0], Expression(jaw=jaw))[au] for au in ("25", "26", "27")] for jaw in (0.1, 0.4, 1.05)]
    assert grades[0][0] < grades[1][0] < 5
    assert (grades[1][1:], grades[2]) == ([4, 0], [5, 5, 5])
    sealed = avatars[0].pose(Expression(jaw=0.2, seal=1))
    assert lip_gap((sealed.vertices - avatars[0].rest)[avatars[0].rig.landmarks]) == pytest.approx(0, abs=1e-4)


def test_depth_and_landmarks_agree_with_the_pose(avatars):
    avatar, scene = avatars[0], Scene((0.1, -0.05, 0.8), (0.1, -0.2, 0.1))
    frame, _, _, truth = render(avatar, Expression(), scene, np.random.default_rng(0))
    marks = avatar.rest[avatar.rig.landmarks] * TO_HEAD_FRAME
    points = (marks - marks.mean(0)) @ rotation(scene.angles).T + scene.position_m
    np.testing.assert_allclose(truth.pixels, points[:, :2] / points[:, 2:] * 525 + (319.5, 239.5), atol=0.5)
    columns, rows = np.rint(truth.pixels[17:31]).astype(int).T
    assert np.median(abs(frame.depth[rows, columns] - 1000 * points[17:31, 2])) < 2.5


def test_hidden_aus_have_no_label(avatars):
    example = render(avatars[0], Expression({1: 1, 12: 1}), Scene(props=("mask",)), np.random.default_rng(0))
    assert example.in_view.tolist() == [1, 1, 0]
    assert example.labels[CHANNELS.index("1")] == 5
    assert np.isnan(example.labels[CHANNELS.index("12")])

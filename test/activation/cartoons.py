"""Line drawings of faces with three AUs, exact landmarks, and a tracker that is a little off."""

from typing import NamedTuple

import cv2
import numpy as np

from facs_au.aus import CHANNELS, REGIONS
from facs_au.common.head import HEAD_FILE
from facs_au.common.rigid import rotation
from facs_au.common.topology import to_68
from facs_au.features.distances import variation_rates
from facs_au.training.samples import Samples

MOVES_M = {  # at grade E
    1: {(19, 20, 21, 22, 23, 24): (0, -0.010, 0)},
    12: {(48, 60): (-0.008, -0.008, 0), (54, 64): (0.008, -0.008, 0)},
    43: {(37, 38, 43, 44): (0, 0.007, 0)},
}
COLUMNS = [CHANNELS.index(str(au)) for au in MOVES_M]
OPEN_LINES = [range(17), range(17, 22), range(22, 27), range(27, 31), range(31, 36)]
LOOPS = [range(36, 42), range(42, 48), range(48, 60), range(60, 68)]
PIXELS_PER_M = 600
CROP_FROM_IMAGE = np.float32([[0.4, 0.1, -60], [-0.1, 0.4, -10]])


class Cartoons(NamedTuple):
    samples: Samples
    features: np.ndarray
    neutral_shapes: np.ndarray
    intensity: np.ndarray  # the labels, with noise


def cartoons(count, seed, max_yaw_deg=40):
    rng = np.random.default_rng(seed)
    person = np.arange(count) % 15
    neutral = (to_68(np.load(HEAD_FILE)) + rng.normal(scale=0.0007, size=(15, 68, 3)))[person]
    labels = np.zeros((count, len(CHANNELS)), np.float32)
    labels[:, COLUMNS] = rng.uniform(2, 5, (count, 3)) * (rng.random((count, 3)) < 0.35)
    shapes = neutral.copy()
    for column, moves in zip(COLUMNS, MOVES_M.values(), strict=True):
        for points, move in moves.items():
            shapes[:, points] += labels[:, column, None, None] / 5 * move
    angles = np.radians(rng.uniform(-1, 1, (count, 3)) * (5, max_yaw_deg, 3))
    posed = shapes @ np.array([rotation(each).T for each in angles])
    truth = posed[..., :2] * PIXELS_PER_M + 54
    tracked = truth + rng.normal(scale=1.0, size=truth.shape) + rng.normal(scale=1.0, size=(count, 1, 2))
    to_image = cv2.invertAffineTransform(CROP_FROM_IMAGE)
    true_pixels, pixels = (cv2.transform(points.astype(np.float32), to_image) for points in (truth, tracked))
    samples = Samples(
        person=person,
        face=person,
        group=np.full(count, ""),
        labels=labels,
        tolerance=np.zeros_like(labels),
        true_gaze=np.zeros((count, 3)),
        in_view=np.ones((count, len(REGIONS))),
        true_pixels=true_pixels,
        turn=np.degrees(np.abs(angles[:, 1])),
        id=np.zeros(count, int),
        confidence=np.ones(count),
        points_m=posed,
        pixels=pixels,
        position_m=np.zeros((count, 3)),
        angles=angles,
        gaze=np.zeros((count, 3)),
        depth_used=np.zeros(count, bool),
        crop=np.array([draw(points, rng) for points in truth]),
        crop_from_image=np.tile(CROP_FROM_IMAGE, (count, 1, 1)),
        descriptor=np.zeros((count, 0)),
    )
    features = variation_rates(shapes + rng.normal(scale=0.002, size=shapes.shape), neutral)
    intensity = (0.6 * labels + rng.normal(scale=0.7, size=labels.shape)).clip(0, 5)
    return Cartoons(samples, *(array.astype(np.float32) for array in (features, neutral, intensity)))


def draw(points, rng):
    image = rng.normal(170, 3, (112, 112)).astype(np.uint8)
    for lines, closed in ((OPEN_LINES, False), (LOOPS, True)):
        cv2.polylines(image, [np.int32(16 * points[line]) for line in lines], closed, 40, 1, cv2.LINE_AA, shift=4)
    return image

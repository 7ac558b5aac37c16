"""The paper's form, which needs no tracker: from a face box, the mean face and probabilities of 0.5."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from facs_au.activation.cascade import Cascade
from facs_au.activation.shapes import as_points, as_shapes, mapped, normalised
from facs_au.common.crops import VIEW_SIZE
from facs_au.common.imaging import Box, warp

MARGIN = 1.25  # the crop's side over the box's, so that descriptors at the face's edge have room


def cut_box(grey: np.ndarray, box: Box) -> tuple[np.ndarray, np.ndarray]:
    """The crop round a face box, and the (2, 3) map from its pixels to the image's."""
    to_image = box._replace(size=MARGIN * box.size).to_image(VIEW_SIZE)
    shrink = MARGIN * box.size / VIEW_SIZE
    if shrink > 2:  # skipping that many pixels would turn skin and hair into false gradients
        grey = cv2.blur(grey, (int(shrink) | 1,) * 2)
    return warp(grey, to_image, VIEW_SIZE), to_image


def in_boxes(images: Sequence[np.ndarray], boxes: Sequence[Box], points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each box's crop, and the (n, 28, 2) image points as shapes in it."""
    crops, to_images = zip(*map(cut_box, images, boxes), strict=True)
    return np.array(crops), as_shapes(np.array(list(map(mapped, points, map(cv2.invertAffineTransform, to_images)))))


class BoxCascade(NamedTuple):
    cascade: Cascade
    mean_face: np.ndarray  # a shape in the crop

    def __call__(self, grey: np.ndarray, box: Box) -> tuple[np.ndarray, np.ndarray]:
        """The (28, 2) landmarks in a uint8 grey image, and the AUs' probabilities."""
        crop, to_image = cut_box(grey, box)
        shape, probability = self.cascade(crop, self.mean_face, normalised(self.mean_face))
        return mapped(as_points(shape), to_image), probability

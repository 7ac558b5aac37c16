"""The appearance network: evidence for each AU from the crop and from what the mesh network saw.

The towers `crop` and `descriptor` feed `head`, and from format 3 on `embedding`, which is for the `Comparison`.
`crop.view` is the part of the crop that the network reads; a model of format 1 has none, and reads the whole.
"""

import cv2
import numpy as np

from facs_au.aus import CHANNELS, REGIONS
from facs_au.common.crops import VIEW_SIZE, WHOLE, View
from facs_au.features.layers import Graph, layers_of
from facs_au.landmarks.descriptor import SEEN
from facs_au.model import Part

SIGNATURE_SIZE = 32
# The head's output: the evidence, the evidence expected of this person at rest, a logit per region that it is in view,
# and a signature that tells people apart.
OUTPUT_SIZES = (len(CHANNELS), len(CHANNELS), len(REGIONS), SIGNATURE_SIZE)
METERED = slice(VIEW_SIZE // 4, -VIEW_SIZE // 8), slice(VIEW_SIZE // 4, -VIEW_SIZE // 4)  # face, not background
MIN_CONTRAST = 4.0  # grey levels


class AppearanceNetwork:
    def __init__(self, part: Part) -> None:
        self._view = View(*map(float, part.get("crop.view", WHOLE)))
        self._mean = part["descriptor.mean"].astype(np.float32)
        self._gain = part["descriptor.gain"].astype(np.float32)
        graph = Graph(part)
        crop, descriptor = graph.tensor([1, VIEW_SIZE, VIEW_SIZE, 1]), graph.tensor([1, len(self._mean)])
        towers = graph.joined([graph.tower("crop", crop), graph.tower("descriptor", descriptor)])
        ends = [graph.tower(name, towers, linear_end=True) for name in ("head", "embedding") if layers_of(part, name)]
        self._network = graph.network([crop, descriptor], ends)
        stops = np.cumsum(OUTPUT_SIZES)
        self._outputs = [*map(slice, stops - OUTPUT_SIZES, stops), slice(stops[-1], None)]

    def __call__(self, crop: np.ndarray, descriptor: np.ndarray) -> list[np.ndarray]:
        """The parts of `OUTPUT_SIZES`, then the embedding, which may be empty."""
        crop = self._view.of(crop)
        mean, deviation = (value.item() for value in cv2.meanStdDev(crop[METERED]))
        pixels = (crop.astype(np.float32) - mean) * (1 / (deviation + MIN_CONTRAST))
        seen = (descriptor[SEEN] - self._mean) * self._gain
        output = np.concatenate(self._network(pixels[None, :, :, None], seen[None]), axis=None)
        return [output[part] for part in self._outputs]

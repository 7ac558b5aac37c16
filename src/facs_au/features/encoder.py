"""What one frame says about a face, before its neutral face is known: a model's `encoder` graph.

Inputs, of which the manifest names those that the graph takes:
    face        (1, 112, 112, 1) the crop's `crop_view`, standardised
    a patch     (2, size, size, 1) cut from `face`: on the person's right, and mirrored on the left
    descriptor  (1, n) `Landmarks.descriptor`
    shape       (1, 204) the 68 points in the head's frame
Outputs, of which only the first is required:
    activity            rough intensities that need no neutral face
    appearance          what the `comparison` graph holds against the neutral face's
    neutral_appearance  what to hold it against while that is unknown; zeros if there is no such output
    visibility          per region, the logit that it is in view
    signatures          rows that are each alike for one person
"""

from collections.abc import Iterable

import cv2
import numpy as np

from facs_au.aus import REGIONS
from facs_au.common.crops import VIEW_SIZE, CropView
from facs_au.common.head import head_shape, turn_of
from facs_au.common.logits import sigmoid
from facs_au.common.runtime import Network
from facs_au.errors import ModelError
from facs_au.model.manifest import EncoderInfo, Part, Patch
from facs_au.neutral.observation import FaceState, Observation
from facs_au.results import Landmarks

METERED = slice(VIEW_SIZE // 4, -VIEW_SIZE // 8), slice(VIEW_SIZE // 4, -VIEW_SIZE // 4)  # face, not background
MIN_CONTRAST = 4.0  # grey levels
FULL_CONFIDENCE_DEGREES, LEAST_CONFIDENCE_DEGREES, LEAST_CONFIDENCE = 30, 60, 0.05  # of turn from the line of sight
_NOTHING = np.empty(0, np.float32)


class Encoder:
    """The part's `displacement` is how each channel of the activity moves the shape."""

    def __init__(self, info: EncoderInfo, part: Part) -> None:
        self._info, self._view = info, CropView(*info.crop_view)
        self._network = Network(part["encoder"].tobytes())
        self._anchors = anchor_weights(info.patches.values())
        self._displacement = part["displacement"].astype(float).reshape(len(info.channels), 68 * 3)

    def __call__(self, face: Landmarks) -> Observation:
        info, shape, turn = self._info, head_shape(face), turn_of(face)
        inputs = {"shape": shape.astype(np.float32).reshape(1, -1)} if "shape" in info.inputs else self._images(face)
        outputs = dict(zip(info.outputs, self._network(*(inputs[name] for name in info.inputs)), strict=True))
        activity, appearance = outputs["activity"][0], outputs.get("appearance", _NOTHING).ravel()
        guess = outputs["neutral_appearance"][0] if "neutral_appearance" in outputs else np.zeros_like(appearance)

        turned = (turn - FULL_CONFIDENCE_DEGREES) / (LEAST_CONFIDENCE_DEGREES - FULL_CONFIDENCE_DEGREES)
        sureness = face.confidence * (1 - (1 - LEAST_CONFIDENCE) * min(max(turned, 0), 1))
        in_view = sigmoid(outputs["visibility"][0]) if "visibility" in outputs else np.ones(len(REGIONS))
        signature = None
        if (rows := outputs.get("signatures")) is not None:
            signature = (rows / np.sqrt(len(rows) * np.vecdot(rows, rows) + 1e-18)[:, None]).ravel()
        neutral = FaceState(shape - (activity @ self._displacement).reshape(68, 3), guess)
        confidence = sureness * in_view * (in_view >= info.hidden_below)
        return Observation(FaceState(shape, appearance), neutral, activity, in_view, confidence, signature, turn)

    def _images(self, face: Landmarks) -> dict[str, np.ndarray]:
        if not face.descriptor.size:
            raise ModelError("this model needs images, and these landmarks come without; use the model `openface`")
        view = self._view.of(face.crop)
        mean, deviation = (value.item() for value in cv2.meanStdDev(view[METERED]))
        pixels = (view.astype(np.float32) - mean) * (1 / (deviation + MIN_CONTRAST))
        inputs = {"face": pixels[None, :, :, None], "descriptor": face.descriptor[None]}
        anchors = to_view(self._anchors @ face.pixels, face.crop_from_image, len(face.crop), self._view).tolist()
        for (name, patch), (right, left) in zip(self._info.patches.items(), anchors, strict=True):
            halves = pixels[_window(patch, *right, 1)], pixels[_window(patch, *left, -1)][:, ::-1]
            inputs[name] = np.array(halves)[..., None]
        return inputs


def _window(patch: Patch, x: float, y: float, inwards: int) -> tuple[slice, slice]:
    centre, most = (y + patch.offset[1], x + inwards * patch.offset[0]), VIEW_SIZE - patch.size
    top, left = (min(max(round(each - (patch.size - 1) / 2), 0), most) for each in centre)
    return slice(top, top + patch.size), slice(left, left + patch.size)


def anchor_weights(patches: Iterable[Patch]) -> np.ndarray:
    """(patches, 2, 68): times the points, it gives the means that place each patch on the right and on the left."""
    sides = [side for patch in patches for side in (patch.right, patch.left)]
    return np.array([np.bincount(side, minlength=68) / len(side) for side in sides], np.float32).reshape(-1, 2, 68)


def to_view(pixels: np.ndarray, crop_from_image: np.ndarray, crop_size: int, view: CropView) -> np.ndarray:
    """(..., n, 2) image pixels as the view's."""
    in_crop = pixels @ crop_from_image[..., :2].swapaxes(-1, -2) + crop_from_image[..., None, :, 2]
    return (in_crop / crop_size - (view.left, view.top)) * (VIEW_SIZE / view.side)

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

import cv2
import numpy as np

from facs_au.aus import REGIONS
from facs_au.common.crops import VIEW_SIZE, CropView
from facs_au.common.head import turn_of, unposed
from facs_au.common.logits import sigmoid
from facs_au.common.rigid import rotation
from facs_au.common.runtime import Network
from facs_au.common.tracing import compiled
from facs_au.errors import ModelError
from facs_au.model.manifest import EncoderInfo, Part, Patch
from facs_au.neutral.observation import FaceState, Observation
from facs_au.results import Landmarks

METERED = slice(VIEW_SIZE // 4, -VIEW_SIZE // 8), slice(VIEW_SIZE // 4, -VIEW_SIZE // 4)  # face, not background
MIN_CONTRAST = 4.0  # grey levels
FULL_CONFIDENCE_DEGREES, LEAST_CONFIDENCE_DEGREES, LEAST_CONFIDENCE = 30, 60, 0.05  # of turn from the line of sight
_NOTHING, _ALL_IN_VIEW = np.empty(0, np.float32), np.ones(len(REGIONS), np.float32)


class Encoder:
    """The part's `displacement` is how each channel of the activity moves the shape."""

    def __init__(self, info: EncoderInfo, part: Part) -> None:
        self._info, self._view = info, CropView(*info.crop_view)
        self._network = Network(part["encoder"].tobytes())
        self._displacement = part["displacement"].reshape(len(info.channels), 68 * 3)
        shapes = dict(zip(info.outputs, self._network.output_shapes, strict=True))
        self._place = compiled(self._placed, (68, 3), (3, 3), (68, 2), (2, 3))
        self._raw = [name for name in ("activity", "visibility", "signatures") if name in shapes]
        self._finish = compiled(self._finished, (68, 3), *map(shapes.__getitem__, self._raw))
        self._hidden_below = np.array(info.hidden_below)

    def __call__(self, face: Landmarks) -> Observation:
        info, turn, from_image = self._info, turn_of(face), face.crop_from_image / max(len(face.crop), 1)
        shape, *anchors = self._place(face.points_m, rotation(face.angles), face.pixels, from_image)
        inputs = {"shape": shape.reshape(1, -1)} if "shape" in info.inputs else self._images(face, anchors)
        outputs = dict(zip(info.outputs, self._network(*[inputs[name] for name in info.inputs]), strict=True))
        appearance = outputs.get("appearance", _NOTHING).ravel()
        guess = outputs["neutral_appearance"][0] if "neutral_appearance" in outputs else np.zeros_like(appearance)
        finished = dict(zip(self._raw, self._finish(shape, *[outputs[name] for name in self._raw]), strict=True))

        turned = (turn - FULL_CONFIDENCE_DEGREES) / (LEAST_CONFIDENCE_DEGREES - FULL_CONFIDENCE_DEGREES)
        sureness = face.confidence * (1 - (1 - LEAST_CONFIDENCE) * min(max(turned, 0), 1))
        in_view = finished.get("visibility", _ALL_IN_VIEW)
        confidence = sureness * in_view * (in_view >= self._hidden_below)
        states = FaceState(shape, appearance), FaceState(finished["activity"], guess)
        return Observation(*states, outputs["activity"][0], in_view, confidence, finished.get("signatures"), turn)

    def _placed(
        self, points_m: np.ndarray, turn: np.ndarray, pixels: np.ndarray, from_image: np.ndarray
    ) -> list[np.ndarray]:
        """The shape, then each patch's anchors."""
        patches = self._info.patches.values()
        return [unposed(points_m, turn), *(anchors_of(patch, pixels, from_image, self._view) for patch in patches)]

    def _finished(self, shape: np.ndarray, *outputs: np.ndarray) -> list[np.ndarray]:
        """From the activity, the shape without it. From the visibility, probabilities. The signatures as one."""
        steps = {
            "activity": lambda activity: shape - (activity @ self._displacement).reshape(68, 3),
            "visibility": lambda logits: sigmoid(logits[0]),
            "signatures": lambda rows: (rows / np.sqrt(len(rows) * np.vecdot(rows, rows) + 1e-18)[:, None]).reshape(-1),
        }
        return [steps[name](output) for name, output in zip(self._raw, outputs, strict=True)]

    def _images(self, face: Landmarks, anchors: list[np.ndarray]) -> dict[str, np.ndarray]:
        if not face.descriptor.size:
            raise ModelError("this model needs images, and these landmarks come without; use the model `openface`")
        view = self._view.of(face.crop)
        mean, deviation = (value.item() for value in cv2.meanStdDev(view[METERED]))
        gain = 1 / (deviation + MIN_CONTRAST)
        pixels: np.ndarray = cv2.addWeighted(view, gain, view, 0, -mean * gain, dtype=cv2.CV_32F)[..., None]
        inputs = {"face": pixels[None], "descriptor": face.descriptor[None]}
        for (name, patch), places in zip(self._info.patches.items(), anchors, strict=True):
            right, left = places.tolist()
            inputs[name] = np.array([pixels[_window(patch, right, 1)], pixels[_window(patch, left, -1)][:, ::-1]])
        return inputs


def _window(patch: Patch, anchor: list[float], inwards: int) -> tuple[slice, slice]:
    centre, most = (anchor[1] + patch.offset[1], anchor[0] + inwards * patch.offset[0]), VIEW_SIZE - patch.size
    top, left = (min(max(round(each - (patch.size - 1) / 2), 0), most) for each in centre)
    return slice(top, top + patch.size), slice(left, left + patch.size)


def anchors_of(patch: Patch, pixels: np.ndarray, from_image: np.ndarray, view: CropView) -> np.ndarray:
    """(..., 2, 2): where the patch is placed in the view on the right and on the left, from (..., 68, 2) image pixels.

    from_image: (..., 2, 3), to shares of the crop's side.
    """
    means = np.stack([pixels.take(side, -2).mean(-2) for side in (patch.right, patch.left)], axis=-2)
    in_crop = means @ from_image[..., :2].swapaxes(-1, -2) + from_image[..., None, :, 2]
    return (in_crop - np.array([view.left, view.top])) * (VIEW_SIZE / view.side)

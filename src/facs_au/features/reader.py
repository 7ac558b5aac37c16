"""What one frame says about a face, before its neutral face is known."""

import math
from typing import NamedTuple

import numpy as np

from facs_au.aus import ACTION_UNITS, CHANNEL_AUS, CHANNELS, REGIONS, SIDED_AUS
from facs_au.common.head import head_shape, turn_of
from facs_au.common.logits import sigmoid
from facs_au.common.topology import MESH_POINTS
from facs_au.errors import ModelError
from facs_au.features.appearance import AppearanceNetwork
from facs_au.features.comparison import LOOK_REGIONS, Comparison
from facs_au.features.distances import variation_rates
from facs_au.features.layers import layers_of
from facs_au.landmarks.descriptor import MESH, depth_profile_of
from facs_au.model import Part
from facs_au.results import Landmarks

SHAPE_SIZE = 68 * 3
_EVIDENCE, _LOOK = slice(SHAPE_SIZE, SHAPE_SIZE + len(CHANNELS)), slice(SHAPE_SIZE + len(CHANNELS), None)
HIDDEN_BELOW = 0.1  # the probability of being in view under which a region counts as not measured
TURN_DEGREES, TURN_CONFIDENCE = (30, 60), (1.0, 0.05)  # by the angle between the face and the line of sight

_REGION_OF_AU = {unit.number: REGIONS.index(unit.region) for unit in ACTION_UNITS}
CHANNEL_REGIONS = np.array([_REGION_OF_AU[au] for au in CHANNEL_AUS])
LEFT_CHANNELS, RIGHT_CHANNELS = (np.array([CHANNELS.index(f"{side}{au}") for au in SIDED_AUS]) for side in "LR")
POINT_REGIONS = np.full(68, REGIONS.index("mouth"))
POINT_REGIONS[17:27], POINT_REGIONS[36:48] = REGIONS.index("brows"), REGIONS.index("eyes")


class Reading(NamedTuple):
    state: np.ndarray  # the flat shape, then as far as the model has them, the evidence and the look
    rest_guess: np.ndarray  # the state that this person is expected to have at rest
    activity: np.ndarray  # (len(CHANNELS),) rough intensities that need no neutral face
    confidence: np.ndarray  # (len(REGIONS),)
    signature: np.ndarray | None  # unit vector, alike for one person
    turn: float  # degrees from facing the camera


class Reader:
    """The part holds `displacement`, how each channel moves the shape, and the appearance network. Two affine maps
    from the mesh may add to that: `build` gives a second signature from format 2 on, and `sides` what a network of
    format 1 or 2 misses of left less right. A geometry-only model has `activity` instead, a map from the shape."""

    def __init__(self, part: Part) -> None:
        try:
            self._displacement = part["displacement"].astype(float).reshape(len(CHANNELS), SHAPE_SIZE)
            self._network = None if "activity" in part else AppearanceNetwork(part)
            self._comparison = Comparison(part) if layers_of(part, "comparison") else None
            self._activity = part.get("activity", np.empty(0))
            self._sides = part["sides"].reshape(-1, len(SIDED_AUS)) if "sides" in part else None
            self._build = part.get("build", np.empty((3 * MESH_POINTS + 1, 0), np.float32))
        except (KeyError, IndexError, RuntimeError, ValueError) as error:
            raise ModelError(f"the model's features part is damaged ({error!r}); train or install it again") from error
        self.state_regions = np.r_[
            POINT_REGIONS.repeat(3), CHANNEL_REGIONS if self._network else [], LOOK_REGIONS if self._comparison else []
        ].astype(int)

    def __call__(self, face: Landmarks) -> Reading:
        shape, turn = head_shape(face).ravel(), turn_of(face)
        confidence = np.full(len(REGIONS), face.confidence * np.interp(turn, TURN_DEGREES, TURN_CONFIDENCE))
        if self._network is None:
            activity = np.maximum(shape @ self._activity[:-1] + self._activity[-1], 0)
            return Reading(shape, shape - activity @ self._displacement, activity, confidence, None, turn)

        if not face.descriptor.size:
            raise ModelError("this model needs images, and these landmarks come without; use the model `openface`")
        evidence, at_rest, logits, signature, embedding = self._network(face.crop, face.descriptor)
        look = [embedding, depth_profile_of(face.descriptor)] if self._comparison else []
        activity = np.maximum(evidence - at_rest, 0)
        mesh = face.descriptor[MESH]
        if self._sides is not None:  # within as much as there is to share
            most = activity[LEFT_CHANNELS] + activity[RIGHT_CHANNELS]
            lean = (mesh @ self._sides[:-1] + self._sides[-1]).clip(-most, most) / 2
            evidence[LEFT_CHANNELS] += lean
            evidence[RIGHT_CHANNELS] -= lean
        in_view = sigmoid(logits)
        return Reading(
            np.concatenate([shape, evidence, *look]),
            np.concatenate([shape - activity @ self._displacement, at_rest, *look]),  # an unknown rest is no contrast
            activity,
            confidence * in_view * (in_view >= HIDDEN_BELOW),
            _unit(np.concatenate([_unit(signature), _unit(mesh @ self._build[:-1] + self._build[-1])])),
            turn,
        )

    def features(self, state: np.ndarray, neutral: np.ndarray) -> np.ndarray:
        """The distances' variation rates, then the change in appearance."""
        change = state[_EVIDENCE] - neutral[_EVIDENCE]
        if self._comparison:
            change += self._comparison(state[_LOOK], neutral[_LOOK])
        return np.concatenate([variation_rates(shapes_of(state), shapes_of(neutral)), change], dtype=np.float32)


def _unit(vector: np.ndarray) -> np.ndarray:
    return vector / (math.sqrt(vector @ vector) + 1e-9)


def shapes_of(states: np.ndarray) -> np.ndarray:
    """(..., n) -> (..., 68, 3)."""
    return states[..., :SHAPE_SIZE].reshape(*states.shape[:-1], 68, 3)

"""What a model makes of one frame of a face."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from facs_au.aus import REGIONS, region_of
from facs_au.model.manifest import EncoderInfo

POINT_REGIONS = np.full(68, REGIONS.index("mouth"))
POINT_REGIONS[17:27], POINT_REGIONS[36:48] = REGIONS.index("brows"), REGIONS.index("eyes")


class FaceState(NamedTuple):
    """What changes with the expression. A neutral face is such a state, at rest."""

    shape: np.ndarray  # (68, 3) metres in the head's frame, scaled to an average head
    appearance: np.ndarray  # (n,) the network's embedding; empty if the model has none


class Observation(NamedTuple):
    state: FaceState
    neutral_guess: FaceState  # stands in while the person has not been seen at rest
    activity: np.ndarray  # rough intensities that need no neutral face, for `EncoderInfo.channels`
    in_view: np.ndarray  # (len(REGIONS),) probabilities
    confidence: np.ndarray  # (len(REGIONS),)
    signature: np.ndarray | None  # unit vector, alike for one person
    turn: float  # degrees from facing the camera


def median_state(states: Sequence[FaceState]) -> FaceState:
    return FaceState(*(np.median(part, axis=0) for part in zip(*states, strict=True)))


def blend(first: FaceState, second: FaceState, shares: FaceState) -> FaceState:
    """shares: of the second, from `RegionMap.spread`."""
    return FaceState(*[one + share * (other - one) for one, other, share in zip(first, second, shares, strict=True)])


class RegionMap:
    """The region of the face that each of a model's values describes, as an index into `REGIONS`."""

    def __init__(self, info: EncoderInfo) -> None:
        self.channels = np.array([region_of(name) for name in info.channels])
        self.appearance = np.array([REGIONS.index(name) for name, count in info.regions for _ in range(count)], int)
        self.rest_limits = np.array(info.rest_limits)
        self._members = (np.arange(len(REGIONS))[:, None] == self.channels).astype(float)

    def peaks(self, values: np.ndarray) -> np.ndarray:
        """Per region, the largest of the channels' values, and at least 0."""
        return (self._members * values).max(1)

    def unrest(self, activity: np.ndarray) -> np.ndarray:
        """Per region, the size of the activity in units of the limits for rest."""
        return np.sqrt(self._members @ np.square(activity / self.rest_limits))

    def spread(self, shares: np.ndarray) -> FaceState:
        """A number for each region, as one for each of a state's values."""
        shares = shares.astype(np.float32)
        return FaceState(shares[POINT_REGIONS, None], shares[self.appearance])

"""What the stages hand to each other, per face. Arrays are float32, so that ROS messages carry them unchanged.

Points are in the camera's optical frame: x right, y down, z away. Left and right are the person's.
"""

from dataclasses import MISSING, dataclass, field, fields
from enum import IntEnum

import numpy as np

CROP_SIZE = 150
DISTANCE_COUNT = 68 * 67 // 2


class Calibration(IntEnum):
    """Where the neutral face comes from."""

    GUESSED = 0  # predicted from the frames so far; the person has not been seen at rest for long
    LEARNED = 1  # from frames of the person at rest, and still improving
    CAPTURING = 2  # an explicit capture is running
    FIXED = 3  # captured, loaded or frozen


@dataclass(frozen=True)
class Landmarks:
    id: int
    confidence: float  # 0 to 1: that this is a face, and followed correctly
    points_m: np.ndarray  # (68, 3)
    pixels: np.ndarray  # (68, 2)
    position_m: np.ndarray  # (3,) the mean of the 68 points' places on the head at rest
    angles: np.ndarray  # (3,) radians, R = Rx Ry Rz; zero when the face looks along -z
    gaze: np.ndarray  # (3,) unit vector; (0, 0, -1) is towards the camera's plane
    depth_used: bool  # if not, metres assume a face of average size
    crop: np.ndarray  # square, uint8 grey, upright and centred on the face; the tracker's are CROP_SIZE a side
    crop_from_image: np.ndarray  # (2, 3) affine map from image pixels to crop pixels
    descriptor: np.ndarray  # (n,) what the mesh network and the depth camera saw; input to the appearance network
    repeated: bool = False  # in a stream: the face's pixels are those of one of the last few frames, as when frozen
    flat: bool = False  # in a stream: depth shows a plane, such as a poster or a screen


# What a file keeps of a single face: the fields that do not depend on a stream.
STORED_FIELDS = tuple(each.name for each in fields(Landmarks) if each.default is MISSING)


@dataclass(frozen=True)
class Features:
    id: int
    vector: np.ndarray  # 2278 distance variation rates, then the model's appearance features, if any
    neutral_shape: np.ndarray  # (68, 3) the neutral face in the head's frame, scaled to an average head, metres
    region_confidence: np.ndarray  # (len(REGIONS),) 0 to 1; 0 when the region is hidden
    calibration: Calibration

    @property
    def distance_rates(self) -> np.ndarray:
        return self.vector[:DISTANCE_COUNT]

    @property
    def learned(self) -> np.ndarray:
        """The appearance network's features."""
        return self.vector[DISTANCE_COUNT:]


@dataclass(frozen=True)
class Intensities:
    """An AU that cannot be seen has confidence 0 and intensity NaN."""

    id: int
    aus: tuple[int, ...]
    intensity: np.ndarray  # (len(aus),) 0 to 5
    confidence: np.ndarray  # (len(aus),) 0 to 1
    sided_aus: tuple[int, ...]
    left: np.ndarray  # (len(sided_aus),) 0 to 5
    right: np.ndarray
    calibration: Calibration
    movements: dict[str, float] = field(default_factory=dict)  # those of `aus.MOVEMENTS` that the model has; 0 to 5


@dataclass(frozen=True)
class Activations:
    """An AU that cannot be seen has confidence 0 and probability NaN, and is not active."""

    id: int
    aus: tuple[int, ...]
    probability: np.ndarray  # (len(aus),)
    active: np.ndarray  # (len(aus),) bool
    confidence: np.ndarray  # (len(aus),)
    pixels: np.ndarray  # (28, 2) the cascade's refined landmarks, in the image
    calibration: Calibration

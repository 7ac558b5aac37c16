"""What a model says of itself."""

import msgspec
import numpy as np

OWN_LANDMARKS, OPENFACE = "mediapipe", "openface"  # the second also names the bundled model for them
Part = dict[str, np.ndarray]  # one stage's arrays


class Patch(msgspec.Struct, frozen=True):
    """A square of each half of the face, in pixels of the encoder's view."""

    right: tuple[int, ...]  # of the 68 points; their mean places the square on the person's right
    left: tuple[int, ...]
    size: int
    offset: tuple[int, int] = (0, 0)  # of its centre from that mean: inwards and down


class EncoderInfo(msgspec.Struct, frozen=True):
    """The graph that reads one frame. `features/encoder.py` defines the names of its inputs and outputs."""

    inputs: tuple[str, ...] = ()
    outputs: tuple[str, ...] = ()
    channels: tuple[str, ...] = ()  # of its `activity`
    crop_view: tuple[float, float, float] = (0, 0, 1)  # left, top and side of its `face`, as shares of the crop
    regions: tuple[tuple[str, int], ...] = ()  # runs of its `appearance`, and the region that each describes
    rest_limits: tuple[float, ...] = ()  # per channel, the activity that a resting face stays under
    hidden_below: float | tuple[float, ...] = 0.1  # all regions or each: the least probability of being in view
    same_person: tuple[float, float] = (0.82, 0.5)  # the least cosine of one person's signatures: calm, and not
    patches: dict[str, Patch] = {}  # the inputs that are cut from its `face`


class ModelInfo(msgspec.Struct, frozen=True):
    channels: tuple[str, ...]  # its networks: "12" is an AU, "lean12" its left less its right, a word a movement
    landmark_source: str
    data: str  # what it was trained on, with credit
    encoder: EncoderInfo = EncoderInfo()
    thresholds: dict[int, float] = {}  # the cascade's AUs, in order, and the probability from which each is active
    unmeasured: tuple[int, ...] = ()  # AUs that its landmarks do not show, which are always unknown
    recipe: dict[str, str | float] = {}  # how it was trained, and from which model

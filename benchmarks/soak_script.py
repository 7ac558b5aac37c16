"""For soak.py: a round of camera messages in which faces come and go and faults occur, and how a round is weighed."""

import time
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np

from facs_au.frame import Frame
from facs_au.sources import open_source

RATE_HZ = 30
SCENE_FRAMES = 30
SCENES = (
    *("one face", "truncated", "two faces", "late", "no depth", "wrong step", "nobody"),
    *("empty depth", "unknown encoding", "crossing", "unregistered", "NaN intrinsics", "too near", "burst"),
)
SPOILT_FRAMES = 5  # at the start of a scene whose fault costs the frame
ROUND_FRAMES = len(SCENES) * SCENE_FRAMES
LEAST_ROUNDS = 3  # one to warm up, and two to compare
REFERENCE_EVERY = 10  # frames
Fields = dict[str, Any]


class Shot(NamedTuple):
    """The fields of a Kinect's three messages."""

    stamp: float
    colour: Fields
    depth: Fields | None
    info: Fields
    hurried: bool  # it follows the one before at once


class Round(NamedTuple):
    frames: int  # that gave a result
    faces: int
    cpu_ms: float  # per frame
    reference_ms: float
    resident_mb: float


class Script:
    """Every round has the same pictures, so that rounds can be compared."""

    def __init__(self, recording: Path) -> None:
        frames = list(islice(open_source(recording), 0, 180, 3))
        self._frames = frames + frames[-2:0:-1]
        self._clock = time.time()

    def round(self, *, jump_back: bool) -> Iterator[Shot]:
        self._clock -= 1000 * jump_back
        frames = cycle(self._frames)
        for scene in SCENES:
            for index, frame in enumerate(islice(frames, SCENE_FRAMES)):
                self._clock += 1 / RATE_HZ
                yield _shot(scene, index, frame, self._clock)


def plan(frames: int) -> tuple[list[bool], int]:
    """For each round whether time jumps back before it, and how many of them are warm-up.

    A jump empties every window and would hide slow growth, so the later half has none.
    """
    rounds = max(-(-frames // ROUND_FRAMES), LEAST_ROUNDS)
    return [index < rounds / 2 for index in range(rounds)], max(rounds // 5, 1)


def _shot(scene: str, index: int, frame: Frame, stamp: float) -> Shot:
    image, depth, camera = frame.image, frame.depth, frame.camera
    if scene in ("two faces", "crossing"):
        apart = 0.25 if scene == "two faces" else 0.25 - 0.5 * index / SCENE_FRAMES
        image, depth = _twice(image, apart), _twice(depth, apart)
    elif scene == "nobody":
        image = np.full_like(image, 90)
    elif scene == "empty depth":
        depth = np.zeros_like(depth)
    elif scene == "unregistered":
        depth = np.roll(depth, depth.shape[1] // 4, axis=1)
    elif scene == "too near":
        depth = depth // 8
    colour = _image(image, "rgb8" if frame.rgb else "bgr8")
    fault = scene if index < SPOILT_FRAMES else ""
    if fault == "truncated":
        colour["data"] = colour["data"][:1000]
    elif fault == "wrong step":
        colour["step"] //= 2
    elif fault == "unknown encoding":
        colour["encoding"] = "rgb565"
    fx = np.nan if fault == "NaN intrinsics" else camera.fx
    info = {
        "width": colour["width"],
        "height": colour["height"],
        "K": [fx, 0, camera.cx, 0, camera.fy, camera.cy, 0, 0, 1],
        "P": [fx, 0, camera.cx, 0, 0, camera.fy, camera.cy, 0, 0, 0, 1, 0],
    }
    stamp -= 2 * (scene == "late" and index == SCENE_FRAMES // 2)
    return Shot(stamp, colour, None if scene == "no depth" else _image(depth, "16UC1"), info, scene == "burst")


def _twice(pixels: np.ndarray, apart: float) -> np.ndarray:
    """The picture's middle half and its mirror image, each `apart` widths from the centre; the second is in front."""
    width = pixels.shape[1]
    middle, both = pixels[:, width // 4 : width // 4 + width // 2], np.zeros_like(pixels)
    for part, side in ((middle, -1), (middle[:, ::-1], 1)):
        left = round(width * (0.25 + side * apart))
        both[:, left : left + part.shape[1]] = part
    return both


def _image(pixels: np.ndarray, encoding: str) -> Fields:
    height, width = pixels.shape[:2]
    return {"height": height, "width": width, "encoding": encoding, "step": pixels[0].nbytes, "data": pixels.tobytes()}


_PICTURE = np.random.default_rng(0).random((256, 256), np.float32)


def reference_ms() -> float:
    """The CPU time of a fixed piece of work of the pipeline's kinds, which other load slows as it slows a frame."""
    start = time.thread_time()
    cv2.GaussianBlur(_PICTURE, (9, 9), 0)
    for rows in np.split(_PICTURE, 16):
        rows[:, :64] @ _PICTURE[:64]
    sum(index * index for index in range(5000))
    return 1000 * (time.thread_time() - start)

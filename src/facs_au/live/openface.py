"""Input from OpenFace: the topic of its ROS node, or a CSV that it is still writing."""

import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from facs_au.errors import InputError
from facs_au.frame import ImageHeader
from facs_au.live.inbox import Inbox
from facs_au.live.messages import vector
from facs_au.live.node import ANY_TYPE, Node
from facs_au.live.options import Options
from facs_au.live.player import FRAME_ID
from facs_au.live.streams import Moment
from facs_au.live.wire import header_of, nanoseconds
from facs_au.results import Landmarks
from facs_au.sources.foreign import fitted_pose, foreign_face, landmarks_only
from facs_au.sources.openface import Following, open_openface

DEFAULT_TOPIC = "openface2/faces"
SILENT_S = 1.0
RETRY_S = 1.0


def openface_input(node: Node, options: Options) -> Iterator[Moment]:
    name, heard = options.openface or DEFAULT_TOPIC, time.monotonic()

    def watch() -> None:
        if time.monotonic() - heard > SILENT_S:
            hint = "; a finished CSV is played with video:=" if options.follows_csv else ""
            node.warn(f"nothing new from OpenFace in {name}{hint}")

    node.every(SILENT_S / 2, watch)
    for moment in _from_csv(Path(name), node) if options.follows_csv else _from_topic(name, node):
        heard = time.monotonic()
        yield moment


def _from_topic(topic: str, node: Node) -> Iterator[Moment]:
    inbox: Inbox[Any] = Inbox()
    node.subscribe(topic, ANY_TYPE, inbox.put)
    node.report(lambda: {"dropped": inbox.dropped, "openface": topic})
    while node.running:
        if (message := inbox.take()) is None:
            continue
        try:
            faces, header = _read(message)
        except AttributeError as error:
            node.warn(f"{topic} carries {node.topics().get(node.resolve(topic))}, not OpenFace's faces ({error})")
            continue
        yield _moment(header._replace(stamp_ns=header.stamp_ns or node.now_ns()), faces)


def _read(message: Any) -> tuple[list[Landmarks], ImageHeader]:
    """The wrappers send a list of faces or a single one, and put the header on the list or on each face."""
    faces = getattr(message, "faces", [message])
    headers = (header_of(each) for each in (message, *faces) if hasattr(each, "header"))
    return list(filter(None, map(_face, faces))), next(headers, ImageHeader(0, ""))


def _moment(header: ImageHeader, faces: Iterable[Landmarks]) -> Moment:
    return Moment(header, header.stamp_ns / 1e9, landmarks_only(faces, header.stamp_ns / 1e9))


def _face(face: Any) -> Landmarks | None:
    points, pixels = (np.array([(p.x, p.y, p.z) for p in each]) for each in (face.landmarks_3d, face.landmarks_2d))
    if not points.shape == pixels.shape == (68, 3) or not np.isfinite(points).all() or not points.any():
        return None
    return foreign_face(points, pixels[:, :2], *fitted_pose(points), gaze=_gaze(face), confidence=1.0)


def _gaze(face: Any) -> np.ndarray:
    """From OpenFace's two angles, or else from a vector for each eye. Zeros where the wrapper has measured none."""
    if (angle := getattr(face, "gaze_angle", None)) and (angle.x or angle.y):
        gaze = np.array((np.tan(angle.x), np.tan(angle.y), -1))
    else:
        eyes = (getattr(face, name, None) for name in ("left_gaze", "right_gaze"))
        gaze = sum((vector(eye) for eye in eyes if hasattr(eye, "z")), np.zeros(3))
    return gaze if np.isfinite(gaze).all() else np.zeros(3)


def _from_csv(path: Path, node: Node) -> Iterator[Moment]:
    """Rows that were there before the node are past. When OpenFace starts the file anew, so does this."""
    node.report(lambda: {"dropped": 0, "openface": path})
    skip_old = path.is_file()
    while node.running:
        node.wait_until(lambda: path.is_file() and path.stat().st_size)
        try:
            origin = None
            for frame in open_openface(path, Following(lambda: not node.running, skip_old)):
                origin = origin or node.now_ns() / 1e9 - frame.stamp
                yield _moment(ImageHeader(nanoseconds(origin + frame.stamp), FRAME_ID), frame.faces or ())
            skip_old = False
        except InputError as error:
            if node.running:
                node.warn(str(error))
                time.sleep(RETRY_S)
            skip_old = True

"""Input from OpenFace: the topic of its ROS node, or a CSV that it is still writing."""

import time
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

import genpy.dynamic
import numpy as np
import rospy
from std_msgs.msg import Header

from facs_au.errors import InputError
from facs_au.results import Landmarks
from facs_au.ros.health import Health
from facs_au.ros.inbox import Inbox
from facs_au.ros.options import Options
from facs_au.ros.player import FRAME_ID
from facs_au.ros.plumbing import every, subscribe, wait_until
from facs_au.ros.streams import Moment
from facs_au.sources.foreign import fitted_pose, foreign_face, landmarks_only
from facs_au.sources.openface import Following, open_openface

DEFAULT_TOPIC = "openface2/faces"
SILENT_S = 1.0
RETRY_S = 1.0


def openface_input(options: Options, health: Health) -> Iterator[Moment]:
    name, heard = options.openface or DEFAULT_TOPIC, time.monotonic()

    def watch() -> None:
        if time.monotonic() - heard > SILENT_S:
            hint = "; a finished CSV is played with video:=" if options.follows_csv else ""
            health.warn(f"nothing new from OpenFace in {name}{hint}")

    every(SILENT_S / 2, watch)
    for moment in _from_csv(Path(name), health) if options.follows_csv else _from_topic(name, health):
        heard = time.monotonic()
        yield moment


def _from_topic(topic: str, health: Health) -> Iterator[Moment]:
    """The message's definition comes with the connection, so its package need not be installed here."""
    inbox: Inbox[Any] = Inbox()
    subscribe(topic, rospy.AnyMsg, inbox.put)
    health.report(lambda: {"dropped": inbox.dropped, "openface": topic})
    while not rospy.is_shutdown():
        if (raw := inbox.take()) is None:
            continue
        kind, definition = (raw._connection_header[key] for key in ("type", "message_definition"))
        try:
            message = _message_class(kind, definition)().deserialize(raw._buff)
            faces, stamp = list(filter(None, map(_face, message.faces))), message.header.stamp
        except (AttributeError, genpy.MessageException) as error:
            health.warn(f"{topic} carries {kind}, which is not OpenFace's faces ({error})")
            continue
        header = Header(stamp=stamp or rospy.Time.now(), frame_id=message.header.frame_id)
        yield Moment(header, header.stamp.to_sec(), landmarks_only(faces, header.stamp.to_sec()))


@lru_cache(4)
def _message_class(kind: str, definition: str) -> Any:
    return genpy.dynamic.generate_dynamic(kind, definition)[kind]


def _face(face: Any) -> Landmarks | None:
    points, pixels = (np.array([(p.x, p.y, p.z) for p in each]) for each in (face.landmarks_3d, face.landmarks_2d))
    if not points.shape == pixels.shape == (68, 3) or not np.isfinite(points).all() or not points.any():
        return None
    return foreign_face(points, pixels[:, :2], *fitted_pose(points), gaze=np.zeros(3), confidence=1.0)


def _from_csv(path: Path, health: Health) -> Iterator[Moment]:
    """Rows that were there before the node are past. When OpenFace starts the file anew, so does this."""
    health.report(lambda: {"dropped": 0, "openface": path})
    skip_old = path.is_file()
    while not rospy.is_shutdown():
        wait_until(lambda: path.is_file() and path.stat().st_size)
        try:
            origin = None
            for frame in open_openface(path, Following(rospy.is_shutdown, skip_old)):
                origin = origin or rospy.get_time() - frame.stamp
                header = Header(stamp=rospy.Time.from_sec(max(origin + frame.stamp, 0)), frame_id=FRAME_ID)
                yield Moment(header, header.stamp.to_sec(), landmarks_only(frame.faces or (), header.stamp.to_sec()))
            skip_old = False
        except InputError as error:
            if not rospy.is_shutdown():
                health.warn(str(error))
                time.sleep(RETRY_S)
            skip_old = True

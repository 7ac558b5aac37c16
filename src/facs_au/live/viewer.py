"""The overlay topic in a window."""

import time
from collections import deque
from contextlib import closing
from typing import Any

import numpy as np

from facs_au.errors import FacsAuError, InputError
from facs_au.live.node import Node
from facs_au.output.window import Window

OVERLAY_TOPIC = "face_overlay"
REDRAW_S = 0.01


def view(node: Node) -> None:
    try:
        window = Window(node.resolve(OVERLAY_TOPIC), "view:=true")
    except InputError as error:
        raise FacsAuError(f"{error}; the overlay is on the topic {OVERLAY_TOPIC} all the same") from error
    newest = deque[Any](maxlen=1)
    node.subscribe(OVERLAY_TOPIC, "sensor_msgs/Image", newest.append)
    with closing(window):
        while node.running and window.show(_pixels(newest.pop()) if newest else None):
            time.sleep(REDRAW_S)


def _pixels(message: Any) -> np.ndarray:
    return np.frombuffer(message.data, np.uint8).reshape(message.height, message.width, 3)

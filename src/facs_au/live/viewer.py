"""A window for the overlay. It is Tk's, since our OpenCV has no windows and ROS's own viewers differ by system."""

from collections import deque
from typing import Any

import cv2
import numpy as np

from facs_au.errors import FacsAuError
from facs_au.live.node import Node

OVERLAY_TOPIC = "face_overlay"
REDRAW_MS = 20


def view(node: Node) -> None:
    try:
        import tkinter
    except ImportError as error:
        raise _lacking("the package python3-tk") from error
    try:
        window = tkinter.Tk()
    except tkinter.TclError as error:
        raise _lacking(f"a display ({error})") from error
    window.title(node.resolve(OVERLAY_TOPIC))
    picture, newest = tkinter.PhotoImage(), deque[Any](maxlen=1)
    label = tkinter.Label(window, text="waiting for images", borderwidth=0)
    label.pack()

    def redraw() -> None:
        if newest:
            message = newest.pop()
            pixels = np.frombuffer(message.data, np.uint8).reshape(message.height, message.width, 3)
            picture.configure(data=cv2.imencode(".ppm", pixels)[1].tobytes())
            label.configure(image=picture)
        window.after(REDRAW_MS, redraw if node.running else window.quit)

    node.subscribe(OVERLAY_TOPIC, "sensor_msgs/Image", newest.append)
    redraw()
    window.mainloop()


def _lacking(need: str) -> FacsAuError:
    return FacsAuError(f"view:=true needs {need}; the overlay is on the topic {OVERLAY_TOPIC} all the same")

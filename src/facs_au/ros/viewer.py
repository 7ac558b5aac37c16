"""A window for the overlay. It is Tk's, since our OpenCV has no windows and ROS's own viewers differ by system."""

from collections import deque
from typing import Any

import cv2
import numpy as np
import rospy
from sensor_msgs.msg import Image

from facs_au.ros.plumbing import subscribe

OVERLAY_TOPIC = "face_overlay"
REDRAW_MS = 20


def main() -> int:
    rospy.init_node("face_view")
    try:
        import tkinter
    except ImportError:
        return _give_up("the package python3-tk")
    try:
        window = tkinter.Tk()
    except tkinter.TclError as error:
        return _give_up(f"a display ({error})")
    window.title(rospy.resolve_name(OVERLAY_TOPIC))
    picture, newest = tkinter.PhotoImage(), deque[Any](maxlen=1)
    label = tkinter.Label(window, text="waiting for images", borderwidth=0)
    label.pack()

    def redraw() -> None:
        if newest:
            message = newest.pop()
            pixels = np.frombuffer(message.data, np.uint8).reshape(message.height, message.width, 3)
            picture.configure(data=cv2.imencode(".ppm", pixels)[1].tobytes())
            label.configure(image=picture)
        window.after(REDRAW_MS, window.quit if rospy.is_shutdown() else redraw)

    subscribe(OVERLAY_TOPIC, Image, newest.append)
    redraw()
    window.mainloop()
    return 0


def _give_up(need: str) -> int:
    rospy.logerr(f"view:=true needs {need}; the overlay is on the topic {OVERLAY_TOPIC} all the same")
    return 1

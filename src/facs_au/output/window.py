"""A window for pictures. It is Tk's, since our OpenCV has no windows and ROS's own viewers differ by system."""

import cv2
import numpy as np

from facs_au.errors import InputError


class Window:
    """Used from one thread. The user closes it with its button, Escape or Q. option: what asked for it."""

    def __init__(self, title: str, option: str) -> None:
        try:
            import tkinter
        except ImportError as error:
            raise InputError(f"{option} needs Python's tkinter, which Debian and Ubuntu call python3-tk") from error
        try:
            self._root = tkinter.Tk()
        except tkinter.TclError as error:
            raise InputError(f"{option} needs a display ({error})") from error
        self._root.title(title)
        self._root.resizable(False, False)
        self._picture = tkinter.PhotoImage(master=self._root)
        self._label = tkinter.Label(self._root, text="waiting for images", borderwidth=0)
        self._label.pack()
        self._wanted = True
        self._root.protocol("WM_DELETE_WINDOW", self._dismiss)
        for key in ("<Escape>", "q"):
            self._root.bind(key, self._dismiss)

    def show(self, image: np.ndarray | None = None) -> bool:
        """Put up a BGR image, or keep the last one, and answer the user. False once they have closed the window."""
        if image is not None:
            self._picture.configure(data=cv2.imencode(".ppm", image)[1].tobytes())
            self._label.configure(image=self._picture)
        self._root.update()
        return self._wanted

    def close(self) -> None:
        self._root.destroy()

    def _dismiss(self, *_: object) -> None:
        self._wanted = False

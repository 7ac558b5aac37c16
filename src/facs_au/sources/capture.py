"""A camera that the operating system knows by number, such as a webcam."""

import time

import cv2

from facs_au.errors import InputError
from facs_au.frame import Camera, Frame
from facs_au.sources.source import Readings, Source


def open_camera(number: int, camera: Camera | None) -> Source:
    device = cv2.VideoCapture(number) if number < 100 else None  # OpenCV reads the hundreds as a choice of driver
    if device is None or not device.isOpened():
        raise InputError(f"there is no file {number}, and camera {number} is missing or in use")
    device.set(cv2.CAP_PROP_BUFFERSIZE, 2)  # a longer queue would only make frames older
    epoch = time.time() - time.monotonic()  # the wall clock can be set back

    def readings() -> Readings:
        while True:
            grabbed, image = device.read()
            if not grabbed:
                raise InputError(f"camera {number} stopped sending images")
            yield Frame(image, epoch + time.monotonic(), camera=camera)

    return Source(readings(), live=True, release=device.release)

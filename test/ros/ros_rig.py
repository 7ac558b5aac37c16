"""A stand-in for a camera driver, and a subscriber, to put around the real launch of either ROS version.

Stamps are nanoseconds, and the messages to send are dicts of their fields.
"""

import csv
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from functools import cache
from io import StringIO
from types import SimpleNamespace

import numpy as np
import psutil
from launching import launch

from facs_au.aus import AUS
from facs_au.frame import ImageHeader
from facs_au.live.node import LOSSLESS_QUEUE
from facs_au.live.streams import ACTIVATION, INTENSITY, LANDMARKS
from facs_au.ros.version import adapter
from facs_au.sources.decode import stamp_ns_of as stamp

PATIENCE_S = 60  # never reached by a test that passes, however busy the machine is
SECOND, PERIOD = 10**9, 33_333_333
IMAGE = "sensor_msgs/Image"
KINECT = (
    "/camera/rgb/image_rect_color",
    "/camera/depth_registered/sw_registered/image_rect_raw",
    "/camera/rgb/camera_info",
)
CSV_ROUNDING = 0.0051


@cache
def node():
    return adapter().connect("tests")


def eventually(look, what):
    deadline = time.monotonic() + PATIENCE_S
    while not (found := look()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.005)
    return found


def seconds(time_field):
    return stamp(SimpleNamespace(header=SimpleNamespace(stamp=time_field))) / SECOND


class Listener(list):
    """The messages of a topic, as any subscriber gets them."""

    def __init__(self, topic, kind):
        self.link = node().subscribe(topic, kind, self.append, LOSSLESS_QUEUE)

    __hash__, __eq__ = object.__hash__, object.__eq__  # rospy compares callbacks

    def find(self, wanted, start=0):
        return next((message for message in reversed(self[start:]) if stamp(message) == wanted), None)

    @property
    def stamps(self):
        return list(map(stamp, self))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.link.close()


class Pipeline:
    """A launch, and what it publishes from the start."""

    def __init__(self, file="pipeline.launch", **arguments):
        self._open = ExitStack()
        self.landmarks = self._open.enter_context(Listener(LANDMARKS.topic, LANDMARKS.kind))
        self.intensity = self._open.enter_context(Listener(INTENSITY.topic, INTENSITY.kind))
        self.activation = self._open.enter_context(Listener(ACTIVATION.topic, ACTIVATION.kind))
        self.diagnostics = self._open.enter_context(Listener("/diagnostics", "diagnostic_msgs/DiagnosticArray"))
        self.process = self._open.enter_context(launch(file, **arguments))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._open.close()
        print(self.process.output)  # pytest shows it on a failure

    def finish(self):
        return self.process.popen.wait(3 * PATIENCE_S)

    def wait(self, look, what):
        found = eventually(lambda: look() or not self.process.running, what)
        assert self.process.running, f"the launch ended before {what}"
        return found

    def wait_for(self, driver):
        """Until images would go in, and results would reach us."""
        listeners = (self.landmarks, self.intensity, self.activation)
        self.wait(lambda: driver.connected and all(each.link.connections for each in listeners), "ROS")

    def answer(self, wanted):
        """The landmarks and intensities of one image, once it is through the whole pipeline."""
        listeners = (self.landmarks, self.intensity, self.activation)
        return [self.wait(lambda each=each: each.find(wanted), "an answer") for each in listeners][:2]

    def logged(self, text):
        """The lines of the launch's output that have `text`, once there is one."""
        return self.wait(lambda: [line for line in self.process.output.splitlines() if text in line], repr(text))

    def status(self, name, start=None):
        """A node's latest entry on /diagnostics from `start` or from now on, with level and message as values."""
        start = len(self.diagnostics) if start is None else start

        def look():
            statuses = (status for array in reversed(self.diagnostics[start:]) for status in array.status)
            return next((status for status in statuses if status.name == f"facs_au: {name}"), None)

        status = self.wait(look, f"the diagnostics of {name}")
        level = ord(status.level) if isinstance(status.level, bytes) else status.level
        return {"level": level, "message": status.message, **{pair.key: pair.value for pair in status.values}}

    def child(self, script):
        """The process that runs a script of nodes/."""
        children = psutil.Process(self.process.popen.pid).children()
        return next(each for each in children if any(word.endswith(f"/{script}.py") for word in each.cmdline()))


@contextmanager
def stalled(process):
    process.suspend()
    try:
        yield
    finally:
        process.resume()


def image_message(pixels, encoding, padding=0):
    rows = np.pad(np.ascontiguousarray(pixels).reshape(len(pixels), -1).view(np.uint8), ((0, 0), (0, padding)))
    height, width = pixels.shape[:2]
    return {"height": height, "width": width, "encoding": encoding, "step": rows.shape[1], "data": rows.tobytes()}


def info_message(camera, image):
    fx, fy, cx, cy = camera.fx, camera.fy, camera.cx, camera.cy
    return {
        "height": image.shape[0],
        "width": image.shape[1],
        "distortion_model": "rational_polynomial" if len(camera.distortion) == 8 else "plumb_bob",
        "d": camera.distortion or (0,) * 5,
        "k": [fx, 0, cx, 0, fy, cy, 0, 0, 1],
        "p": [fx, 0, cx, 0, 0, fy, cy, 0, 0, 0, 1, 0],
    }


def kinect_messages(frame):
    """Colour, depth and camera_info."""
    colour = image_message(frame.image, "rgb8" if frame.rgb else "bgr8")
    depth = image_message(frame.depth, "16UC1" if frame.depth.dtype == np.uint16 else "32FC1")
    return colour, depth, info_message(frame.camera, frame.image)


class Driver:
    """Publishes on a camera's three topics, of which depth may be None. Its clock moves on by a frame at each call."""

    FRAME_ID = "a_camera_optical_frame"

    def __init__(self, topics=KINECT, depth_lead_s=0.0):
        self.clock = node().now_ns()
        self._depth_lead = round(depth_lead_s * SECOND)
        self._publishers = [
            topic and node().publisher(topic, "sensor_msgs/CompressedImage" if "/compressed" in topic else kind, 1000)
            for topic, kind in zip(topics, (IMAGE, IMAGE, "sensor_msgs/CameraInfo"), strict=True)
        ]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for publisher in filter(None, self._publishers):
            publisher.close()

    @property
    def connected(self):
        return all(publisher.connections for publisher in filter(None, self._publishers))

    @property
    def subscribed(self):
        return any(publisher.connections for publisher in filter(None, self._publishers))

    def send(self, colour, depth, info, at=None):
        self.clock += PERIOD
        at = self.clock if at is None else at
        for publisher, message in reversed(list(zip(self._publishers, (colour, depth, info), strict=True))):
            if message is not None:
                header = ImageHeader(at - self._depth_lead if message is depth else at, self.FRAME_ID)
                publisher.publish({**message, "header": header})
        return at

    def play(self, pipeline, shots):
        """Send each image once the one before has come through, so that a busy machine drops none."""
        return [pipeline.answer(self.send(*messages)) for messages in shots]

    def play_until(self, pipeline, messages, look, what):
        """Send one image at the camera's rate until `look` finds something."""

        def send_and_look():
            self.send(*messages)
            time.sleep(PERIOD / SECOND)
            return look()

        return pipeline.wait(send_and_look, what)


def command(*arguments, check=True):
    """Run `facs-au`."""
    words = [sys.executable, "-m", "facs_au.cli", *map(str, arguments)]
    done = subprocess.run(words, capture_output=True, text=True, timeout=3 * PATIENCE_S)
    assert not (check and done.returncode), done.stderr
    return done


def run_rows(*arguments):
    """The rows of `facs-au run`, as a list for each frame; it is empty if the frame has no face."""
    frames = {}
    for row in csv.DictReader(StringIO(command("run", *arguments, "-o", "-").stdout), skipinitialspace=True):
        frames.setdefault(row["frame"], []).extend([row] * int(row["success"]))
    return list(frames.values())


def assert_equals_rows(pipeline, frames):
    """That /au_intensity and /au_activation said what the CSV says, of faces that do something."""
    for messages in (pipeline.intensity, pipeline.activation):
        assert [len(message.faces) for message in messages] == [len(rows) for rows in frames]
    faces = [face for message in pipeline.intensity for face in message.faces]
    rows = [row for rows in frames for row in rows]
    assert {tuple(face.au) for face in faces} == {AUS}
    assert [face.id for face in faces] == [int(row["face_id"]) for row in rows]
    expected = np.array([[float(row[f"AU{au:02}_r"] or "nan") for au in AUS] for row in rows])
    np.testing.assert_allclose([face.intensity for face in faces], expected, atol=CSV_ROUNDING)
    assert np.ma.masked_invalid(expected).std(axis=0).max() > 4 * CSV_ROUNDING
    active = [face.active for message in pipeline.activation for face in message.faces]
    np.testing.assert_array_equal(active, [[float(row[f"AU{au:02}_c"] or 0) for au in AUS] for row in rows])

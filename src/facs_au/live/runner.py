"""Runs a node: an input, one or more steps, and a topic for each step's results."""

import logging
import signal
import time
from collections.abc import Callable, Iterable, Sequence
from typing import Any, ClassVar, Protocol

from facs_au.common.notices import log
from facs_au.errors import FacsAuError
from facs_au.frame import ImageHeader
from facs_au.live.camera import CameraInput
from facs_au.live.node import LIVE_QUEUE, LOSSLESS_QUEUE, Node
from facs_au.live.openface import openface_input
from facs_au.live.options import Options
from facs_au.live.player import Player
from facs_au.live.streams import LANDMARKS, Moment, Stream
from facs_au.live.upstream import Upstream
from facs_au.model import OPENFACE

DIAGNOSTICS_S = 1.0
CONNECT_S = 5.0  # a subscriber that was killed stays announced


class Step(Protocol):
    """Work that is done for each image."""

    gives: ClassVar[tuple[Stream[Any], ...]]

    @property
    def needs(self) -> tuple[Stream[Any], ...]:
        """Empty for the step that takes the image itself."""

    def __init__(self, options: Options, node: Node) -> None: ...

    def process(self, moment: Moment) -> None:
        """Read `needs` from the moment, and put `gives` into it."""


class _Output:
    def __init__(self, node: Node, stream: Stream[Any], *, lossless: bool) -> None:
        self._node, self._stream, self._must_connect = node, stream, lossless
        self._publisher = node.publisher(stream.topic, stream.kind, LOSSLESS_QUEUE if lossless else LIVE_QUEUE)

    def send(self, moment: Moment) -> None:
        publisher = self._publisher
        if self._must_connect:
            self._must_connect = False
            self._node.wait_until(lambda: publisher.connections >= publisher.announced, CONNECT_S)
        if publisher.connections:
            publisher.publish(moment.message(self._stream))


class _Warnings(logging.Handler):
    def __init__(self, node: Node) -> None:
        super().__init__(logging.WARNING)
        self._node = node

    def emit(self, record: logging.LogRecord) -> None:
        self._node.warn(record.getMessage())


def live_through(node: Node, work: Callable[[Node], object]) -> int:
    """A node's whole life. Returns the process's exit status."""
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, node.stop)
    log.addHandler(_Warnings(node))
    try:
        work(node)
    except FacsAuError as error:
        node.log("fatal", str(error))
        return 1
    finally:
        node.stop()
        for finish in node.finishers:
            finish()
        node.close()
    return 0


def run_steps(node: Node, kinds: Sequence[type[Step]]) -> None:
    """Run these steps in order on each image, until the node stops or the recording ends."""
    options = Options.of(node)
    lossless = bool(options.recording)
    publish_diagnostics(node)
    given = [stream for kind in kinds for stream in kind.gives]
    # Before the networks load, so that a silent camera is reported early.
    images = _images(options, node, given) if LANDMARKS in given else ()
    steps = [kind(options, node) for kind in kinds]
    needed = [stream for stream in dict.fromkeys(s for step in steps for s in step.needs) if stream not in given]

    # A node advertises once it is loaded and its inputs are advertised. So when the last topic of the pipeline
    # exists, the whole of it stands, and the first node can begin on the images.
    moments = Upstream(node, needed, lossless=lossless) if needed else images
    outputs = {stream: _Output(node, stream, lossless=lossless) for stream in given}
    for moment in moments:
        for step in steps:
            step.process(moment)
            for stream in step.gives:
                outputs[stream].send(moment)
        node.health.count(time.monotonic() - moment.started, None if lossless else node.now_ns() / 1e9 - moment.stamp)


def publish_diagnostics(node: Node) -> None:
    publisher = node.publisher("/diagnostics", "diagnostic_msgs/DiagnosticArray", 1)

    def publish() -> None:
        publisher.publish({"header": ImageHeader(node.now_ns(), ""), "status": [node.health.status(node.name)]})

    node.every(DIAGNOSTICS_S, publish)


def _images(options: Options, node: Node, given: Sequence[Stream[Any]]) -> Iterable[Moment]:
    last = "" if options.last_topic in (stream.topic for stream in given) else options.last_topic
    if options.recording:
        return Player(node, options, last)
    if options.landmarks == OPENFACE:
        return openface_input(node, options)
    return CameraInput(node, options, last)

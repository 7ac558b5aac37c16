"""A node: an input, one or more steps, and a topic for each step's results."""

import sys
from collections.abc import Iterable, Sequence
from typing import Any, ClassVar, Protocol

import rospy

from facs_au.errors import FacsAuError
from facs_au.model import OPENFACE
from facs_au.ros.health import Health
from facs_au.ros.options import Options
from facs_au.ros.plumbing import publish, subscriber_count, wait_until
from facs_au.ros.streams import LANDMARKS, STREAMS, Moment, Stream
from facs_au.ros.upstream import Upstream

LIVE_QUEUE = 10  # messages kept for a subscriber that is slow to read
LOSSLESS_QUEUE = 1000
CONNECT_S = 5.0  # the master goes on listing a subscriber that was killed


class Step(Protocol):
    """Work that is done for each image."""

    gives: ClassVar[tuple[Stream[Any], ...]]

    @property
    def needs(self) -> tuple[Stream[Any], ...]:
        """None for the step that takes the image itself."""

    def __init__(self, options: Options, health: Health) -> None: ...

    def process(self, moment: Moment) -> None:
        """Read `needs` from the moment, and put `gives` into it."""


class _Output:
    def __init__(self, stream: Stream[Any], *, lossless: bool) -> None:
        self._stream = stream
        self._must_connect = lossless
        queue_size = LOSSLESS_QUEUE if lossless else LIVE_QUEUE
        self._publisher = rospy.Publisher(stream.topic, stream.message_type, tcp_nodelay=True, queue_size=queue_size)

    def send(self, moment: Moment) -> None:
        publisher = self._publisher
        if self._must_connect:
            self._must_connect = False
            wait_until(lambda: publisher.get_num_connections() >= subscriber_count(publisher.resolved_name), CONNECT_S)
        if publisher.get_num_connections():
            publish(publisher, moment.message(self._stream))


def run(name: str, *kinds: type[Step]) -> None:
    """Be the node that runs these steps in order, until ROS shuts down or the recording ends."""
    rospy.init_node(name)
    try:
        _serve(Options.from_parameters(), kinds)
    except FacsAuError as error:
        rospy.logfatal(str(error))
        sys.exit(1)


def _serve(options: Options, kinds: Sequence[type[Step]]) -> None:
    lossless = bool(options.recording)
    health = Health(live=not lossless)
    given = [stream for kind in kinds for stream in kind.gives]
    # Before the networks load, so that a silent camera is reported early.
    images = _images(options, health, given) if LANDMARKS in given else ()
    steps = [kind(options, health) for kind in kinds]
    needed = [stream for stream in dict.fromkeys(s for step in steps for s in step.needs) if stream not in given]

    # A node advertises once it is loaded and its inputs are advertised. So when the last topic of the pipeline
    # exists, the whole of it stands, and the first node can begin on the images.
    upstream = Upstream(needed, health, lossless=lossless) if needed else None
    if upstream is not None:
        upstream.wait_for_publishers()
    outputs = {stream: _Output(stream, lossless=lossless) for stream in given}
    for moment in upstream or images:
        for step in steps:
            step.process(moment)
            for stream in step.gives:
                outputs[stream].send(moment)
        health.count(moment)


def _images(options: Options, health: Health, given: Sequence[Stream[Any]]) -> Iterable[Moment]:
    # Imported here, so that the other nodes do without the image decoders.
    from facs_au.ros.camera import CameraInput
    from facs_au.ros.consumer_messages import CONSUMERS
    from facs_au.ros.openface import openface_input
    from facs_au.ros.player import Player

    if options.landmarks == OPENFACE and not options.recording:
        return openface_input(options, health)
    topic = rospy.get_param("~last_topic", "")
    last = next((stream for stream in (*STREAMS, *CONSUMERS) if stream.topic == topic and stream not in given), None)
    return Player(options, health, last) if options.recording else CameraInput(options.camera_topics(), health, last)

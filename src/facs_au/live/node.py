"""A node's view of ROS, which each ROS version fills in.

A message type is a name such as "sensor_msgs/Image". A message to send is a dict of its fields, as `wire` describes.
One that was received is ROS's own object, to be read by its fields. All waiting is on the wall clock.
"""

import math
import os
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from io import BytesIO
from typing import Any, Protocol, TypeVar

import msgspec
import numpy as np

from facs_au.live.health import Health
from facs_au.live.wire import Fields

Value = TypeVar("Value")

NAMESPACE = "facs_au"  # of the parameters that the nodes of a launch share
LAUNCH_VARIABLE = "FACS_AU_LAUNCH"  # a name that the launch file makes up anew on each start
ANY_TYPE = "*"  # subscribe to whatever the topic carries
LIVE_QUEUE, LOSSLESS_QUEUE = 10, 1000  # messages kept for a subscriber that is slow to read
POLL_S = 0.05


class Link(Protocol):
    """One end of a topic."""

    @property
    def connections(self) -> int: ...

    def close(self) -> None: ...


class Publisher(Link, Protocol):
    @property
    def announced(self) -> int:
        """How many subscribers have asked for the topic, connected yet or not."""

    def publish(self, fields: Fields) -> None: ...


class Node(ABC):
    """Callbacks run on other threads than the steps do."""

    LOSS_ADVICE = ""  # what to set if large messages do not arrive
    RESEND_S = 0.0  # how late a publisher's last message may come, if it has to be sent again

    def __init__(self, name: str, namespace: str) -> None:
        self.name, self.namespace = name, namespace  # as in /left/au_features and /left/
        self.running = True
        self.health = Health(lambda text: self.log("warning", text))
        self.warn, self.report = self.health.warn, self.health.report
        self.finishers: list[Callable[[], None]] = []  # run at shutdown, while the topics are still open

    @abstractmethod
    def publisher(self, topic: str, kind: str, queue: int = LIVE_QUEUE, *, latch: bool = False) -> Publisher: ...

    @abstractmethod
    def subscribe(self, topic: str, kind: str, callback: Callable[[Any], None], queue: int = LIVE_QUEUE) -> Link:
        """The callback must be quick. `queue` messages at least are kept for it."""

    @abstractmethod
    def sequence_number(self, message: Any) -> int:
        """Of the message that a callback has in hand, as its publisher counts them."""

    @abstractmethod
    def serve(self, service: str, kind: str, answer: Callable[[Any], Fields]) -> None:
        """`answer` may take its time, and other requests are answered meanwhile."""

    @abstractmethod
    def topics(self) -> dict[str, str]:
        """The type of each topic that has a publisher."""

    @abstractmethod
    def resolve(self, topic: str) -> str:
        """The full name, after remapping."""

    @abstractmethod
    def parameters(self, descriptions: Mapping[str, str]) -> dict[str, Any]:
        """Those of these parameters that are set: the launch's, with the node's own on top. /Names are global."""

    @abstractmethod
    def now_ns(self) -> int:
        """ROS's time, which may be simulated."""

    @abstractmethod
    def log(self, level: str, text: str) -> None:
        """level: info, warning or fatal."""

    @abstractmethod
    def store(self, key: str, data: bytes) -> None:
        """Leave data in the memory of a process that outlives this one. It never reaches the disk."""

    @abstractmethod
    def fetch(self, key: str) -> bytes | None: ...

    @abstractmethod
    def close(self) -> None: ...

    def stop(self, *_: object) -> None:
        """End every wait and loop, from any thread or a signal handler."""
        self.running = False

    def keep(self, name: str, value: object) -> None:
        """For this node's successor, should it be killed and respawn: numbers, arrays, containers, dataclasses."""
        if launch := os.environ.get(LAUNCH_VARIABLE):
            self.store(f"{launch}/{name}", msgspec.msgpack.encode(value, enc_hook=_pack_array))

    def recall(self, name: str, kind: type[Value]) -> Value | None:
        """What a node of this launch has kept under that name."""
        launch = os.environ.get(LAUNCH_VARIABLE)
        data = self.fetch(f"{launch}/{name}") if launch else None
        return msgspec.msgpack.decode(data, type=kind, dec_hook=_unpack_array) if data else None

    def every(self, period_s: float, action: Callable[[], None]) -> None:
        """Run `action` on a thread of its own, again and again, until the node stops."""

        def repeat() -> None:
            time.sleep(period_s)
            while self.running:
                try:
                    action()
                except Exception:
                    if self.running:  # or else ROS has been closed under it
                        raise
                time.sleep(period_s)

        threading.Thread(target=repeat, daemon=True).start()

    def wait_until(self, condition: Callable[[], object], limit_s: float = math.inf) -> None:
        """Poll for something that ROS sends no word of. For start-up only."""
        deadline = time.monotonic() + limit_s
        while self.running and time.monotonic() < deadline and not condition():
            time.sleep(POLL_S)


def _pack_array(value: np.ndarray | np.generic) -> object:
    if isinstance(value, np.generic):
        return value.item()
    np.save(file := BytesIO(), value, allow_pickle=False)
    return file.getvalue()


def _unpack_array(_: type, data: bytes) -> np.ndarray:
    return np.load(BytesIO(data))

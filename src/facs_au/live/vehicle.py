"""The vehicle's speed, from whichever of the usual messages its topic carries."""

import math
import time
from typing import Any

from facs_au.live.node import ANY_TYPE, Node

DEFAULT_TOPIC = "vehicle_speed"
STALE_AFTER_S = 2.0


class VehicleSpeed:
    def __init__(self, node: Node, topic: str) -> None:
        self._node, self._topic = node, topic or DEFAULT_TOPIC
        self._named, self._latest = bool(topic), (math.nan, time.monotonic())
        node.subscribe(self._topic, ANY_TYPE, self._receive, 1)

    def read(self) -> float:
        """Metres a second. NaN once the topic falls silent, so that a last 0 cannot mute the warnings for good."""
        speed, came = self._latest
        if time.monotonic() - came <= STALE_AFTER_S:
            return speed
        if self._named or not math.isnan(speed):
            self._node.warn(f"no speed on {self._node.resolve(self._topic)}; the vehicle counts as moving")
        return math.nan

    def _receive(self, message: Any) -> None:
        while hasattr(message, "twist"):
            message = message.twist
        if hasattr(message, "linear"):
            self._latest = math.hypot(message.linear.x, message.linear.y), time.monotonic()
        elif type(getattr(message, "data", None)) in (int, float):
            self._latest = float(message.data), time.monotonic()
        else:
            kinds = "a number of std_msgs, a Twist, a TwistStamped or an Odometry"
            self._node.warn(f"{self._node.resolve(self._topic)} carries no speed; it must be {kinds}")

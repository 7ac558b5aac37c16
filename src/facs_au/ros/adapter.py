"""`live.node.Node` on rospy."""

import os
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import lru_cache
from http.client import HTTPException
from typing import Any

import genpy.dynamic
import rosgraph
import rospy
from rospy.impl import registration
from rospy.numpy_msg import numpy_msg

from facs_au.errors import FacsAuError
from facs_au.live.node import ANY_TYPE, LAUNCH_VARIABLE, LIVE_QUEUE, NAMESPACE, Node
from facs_au.live.wire import Builder, Fields, ros_class

# With rospy's 64 kB, one image takes dozens of reads, and a subscriber falls behind whatever its queue size.
BUFFER_BYTES = 1 << 24
FINISH_S, MASTER_WATCH_S, RESTORE_S = 2.0, 1.0, 5.0
_LOGS = {"info": rospy.loginfo, "warning": rospy.logwarn, "fatal": rospy.logfatal}


def _describe(kind: str) -> tuple[Any, dict[str, str]]:
    message_class = ros_class(kind)
    return message_class, dict(zip(message_class.__slots__, message_class._slot_types, strict=True))


_TIMES = {"time": lambda ns: rospy.Time(0, ns), "duration": lambda ns: rospy.Duration(0, ns)}
maker = Builder(_describe, {**_TIMES, "uint8[]": bytes, "byte": int}).maker


def call(service: str, kind: str, request: Fields) -> Any:
    """The reply, or None if there is no such service."""
    if not rosgraph.is_master_online():
        raise FacsAuError(f"no ROS master answers at {rosgraph.get_master_uri()}; start the pipeline first")
    with suppress(rospy.ServiceException, rospy.exceptions.TransportException):
        return rospy.ServiceProxy(service, ros_class(kind, "srv"))(**request)


class _Link:
    def __init__(self, end: Any) -> None:
        self._end, self.close = end, end.unregister

    @property
    def connections(self) -> int:
        return self._end.get_num_connections()


class _Publisher(_Link):
    @property
    def announced(self) -> int:
        return len(dict(_master().getSystemState()[1]).get(self._end.resolved_name, ()))

    def publish(self, fields: Fields) -> None:
        try:
            self._end.publish(maker(self._end.type)(fields))
        except rospy.ROSException:
            if not rospy.core.is_shutdown_requested():
                raise


class Ros1Node(Node):
    def __init__(self, name: str) -> None:
        rospy.init_node(name, disable_signals=True)
        super().__init__(rospy.get_name(), rospy.get_namespace())
        self._finished = threading.Event()
        rospy.on_shutdown(self._finish)
        self._on_master: dict[str, Any] = {}  # the parameters that a new master would lack
        rospy.set_param("~registered", True)
        self.every(MASTER_WATCH_S, self._follow_master)

    def publisher(self, topic: str, kind: str, queue: int = LIVE_QUEUE, *, latch: bool = False) -> _Publisher:
        if topic == "/clock":
            self.finishers.append(_end_simulated_time)
        return _Publisher(rospy.Publisher(topic, ros_class(kind), tcp_nodelay=True, latch=latch, queue_size=queue))

    def subscribe(self, topic: str, kind: str, callback: Callable[[Any], None], queue: int = LIVE_QUEUE) -> _Link:
        """Without a queue size rospy drops nothing, and drops in our own queue can be counted."""
        reader = (rospy.AnyMsg, lambda raw: callback(_read(raw))) if kind == ANY_TYPE else None
        message_class, receive = reader or (numpy_msg(ros_class(kind)), callback)
        return _Link(rospy.Subscriber(topic, message_class, receive, buff_size=BUFFER_BYTES, tcp_nodelay=True))

    def sequence_number(self, message: Any) -> int:
        return message.header.seq

    def serve(self, service: str, kind: str, answer: Callable[[Any], Fields]) -> None:
        rospy.Service(service, ros_class(kind, "srv"), answer)

    def topics(self) -> dict[str, str]:
        with suppress(OSError):
            return dict(_master().getPublishedTopics(""))
        return {}

    def resolve(self, topic: str) -> str:
        return rospy.resolve_name(topic)

    def parameters(self, descriptions: Mapping[str, str]) -> dict[str, Any]:
        if LAUNCH_VARIABLE in os.environ:
            self.wait_until(lambda: rospy.has_param(NAMESPACE), RESTORE_S)
            if not rospy.has_param(NAMESPACE):
                raise FacsAuError("the master was restarted and has lost the launch's options; start the launch again")
        values = {}
        for name in descriptions:
            for place in [name] if name.startswith("/") else [f"{NAMESPACE}/{name}", f"~{name}"]:
                if (value := self._get(place)) is not None:
                    values[name] = value
        return values

    def now_ns(self) -> int:
        return rospy.Time.now().to_nsec()

    def log(self, level: str, text: str) -> None:
        _LOGS[level](text)

    def store(self, key: str, data: bytes) -> None:
        """On the master. The next launch overwrites all of `NAMESPACE`."""
        self._on_master[f"{NAMESPACE}/{key}"] = data
        with suppress(OSError):
            rospy.set_param(f"{NAMESPACE}/{key}", data)

    def fetch(self, key: str) -> bytes | None:
        return getattr(self._get(f"{NAMESPACE}/{key}"), "data", None)  # XML-RPC wraps bytes

    def close(self) -> None:
        self.stop()
        self._finished.set()
        rospy.signal_shutdown("the node is done")

    def _get(self, name: str) -> Any:
        if (value := rospy.get_param(name, None)) is not None:
            self._on_master[name] = value
        return value

    def _follow_master(self) -> None:
        """A restarted master knows nothing of us, and rospy would never tell it."""
        with suppress(OSError, HTTPException):
            if _master().hasParam("~registered") or not self.running:
                return
            for name, value in list(self._on_master.items()):
                if not rospy.has_param(name):
                    rospy.set_param(name, value)
            topics, services = registration.get_topic_manager(), registration.get_service_manager()
            ends = {"pub": topics.get_publications(), "sub": topics.get_subscriptions(), "srv": services.get_services()}
            for role, pairs in ends.items():
                for name, kind in pairs:
                    registration.get_registration_listeners().notify_added(name, kind, role)
            rospy.set_param("~registered", True)
            self.log("warning", "the master was restarted, and this node has registered with it again")

    def _finish(self) -> None:
        """Holds a shutdown from outside, as by `rosnode kill`, until the steps have sent their last messages."""
        self.stop()
        self._finished.wait(FINISH_S)


connect = Ros1Node


def _master() -> Any:
    return rosgraph.Master(rospy.get_name())


def _end_simulated_time() -> None:
    """Or later nodes on the same master would wait for a clock that has stopped."""
    with suppress(KeyError, OSError):
        rospy.delete_param("/use_sim_time")


def _read(raw: Any) -> Any:
    """The message's definition comes with the connection, so its package need not be installed here."""
    kind, definition = (raw._connection_header[key] for key in ("type", "message_definition"))
    return _generated(kind, definition)().deserialize(raw._buff)


@lru_cache(4)
def _generated(kind: str, definition: str) -> Any:
    return genpy.dynamic.generate_dynamic(kind, definition)[kind]

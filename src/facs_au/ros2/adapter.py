"""`live.node.Node` on rclpy."""

import json
import os
import threading
import traceback
from array import array
from base64 import b64decode, b64encode
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np
import rclpy
from builtin_interfaces.msg import Duration, Time
from rcl_interfaces.msg import ParameterDescriptor
from rcl_interfaces.srv import GetParameters, SetParameters
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.exceptions import InvalidHandle
from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

from facs_au.live.node import ANY_TYPE, LAUNCH_VARIABLE, LIVE_QUEUE, NAMESPACE, POLL_S, Node
from facs_au.live.wire import Builder, Fields, ros_class
from facs_au.settings import CONFIG

DISCOVERY_S, LAUNCH_S, CALL_S = 5.0, 30.0, 90.0
OPTIONS_VARIABLE = "FACS_AU_OPTIONS"  # what check_options has printed


def _short(type_name: str) -> str:
    return type_name.replace("/msg/", "/")


_SPECIAL: dict[str, Callable[[Any], Any]] = {
    "builtin_interfaces/Time": lambda ns: Time(sec=ns // 10**9, nanosec=ns % 10**9),
    "builtin_interfaces/Duration": lambda ns: Duration(sec=ns // 10**9, nanosec=ns % 10**9),
    "uint8[]": lambda data: array("B", data),  # rclpy would go through bytes one by one
    "float[]": lambda values: array("f", np.asarray(values, np.float32).tobytes()),
    "octet": lambda value: bytes([value]),
}
maker = Builder(lambda kind: (ros_class(kind), ros_class(kind).get_fields_and_field_types()), _SPECIAL).maker


def call(service: str, kind: str, request: Fields) -> Any:
    """The reply, or None if there is no such service."""
    node = Ros2Node(f"_facs_au_client_{os.getpid()}", arguments=[])
    try:
        client = node.inner.create_client(ros_class(kind, "srv"), service)
        return node.ask(client, CALL_S, **request) if client.wait_for_service(2 * DISCOVERY_S) else None
    finally:
        node.close()


class _Outlet:
    def __init__(self, node: Any, topic: str, kind: str, qos: QoSProfile) -> None:
        self._node, self._make, self._end = node, maker(kind), node.create_publisher(ros_class(kind), topic, qos)

    @property
    def connections(self) -> int:
        return self._end.get_subscription_count()

    @property
    def announced(self) -> int:
        return self._node.count_subscribers(self._end.topic_name)

    def publish(self, fields: Fields) -> None:
        with suppress(InvalidHandle):  # closed meanwhile
            self._end.publish(self._make(fields))

    def close(self) -> None:
        self._node.destroy_publisher(self._end)


class _Inlet:
    """Subscribes once a publisher is known, and again if a new one needs another QoS.

    A reliable subscriber gets nothing from a best-effort driver, and a best-effort one loses large images that a
    reliable driver would have sent again.
    """

    def __init__(self, node: "Ros2Node", topic: str, kind: str, callback: Callable[[Any], None], queue: int) -> None:
        self._node, self._topic, self._kind, self._callback, self._queue = node, topic, kind, callback, queue
        self._end: Any = None

    @property
    def connections(self) -> int:
        with self._node.lock:
            return self._end.get_publisher_count() if self._end else 0

    def follow(self) -> None:
        found = self._node.inner.get_publishers_info_by_topic(self._topic)
        found = [each for each in found if self._kind in (ANY_TYPE, _short(each.topic_type))]
        if not found and (self._end or not self._kind.startswith("facs_au/")):  # our own topics are reliable
            return
        kind, qos = _short(found[0].topic_type) if found else self._kind, QoSProfile(depth=self._queue)
        if any(each.qos_profile.reliability == ReliabilityPolicy.BEST_EFFORT for each in found):
            qos.reliability = ReliabilityPolicy.BEST_EFFORT
        latched = all(each.qos_profile.durability == DurabilityPolicy.TRANSIENT_LOCAL for each in found)
        if latched and kind == "sensor_msgs/CameraInfo":  # an old image would be of no use
            qos.durability = DurabilityPolicy.TRANSIENT_LOCAL
        if not self._end or self._end.qos_profile != qos:
            self._node.inner.destroy_subscription(self._end)
            self._end = self._node.inner.create_subscription(ros_class(kind), self._topic, self._receive, qos)

    def _receive(self, message: Any, info: Mapping[str, Any]) -> None:
        self._node.sequence = info["publication_sequence_number"] or 0
        self._callback(message)

    def close(self) -> None:
        with self._node.lock:
            self._node.inlets.discard(self)
            self._node.inner.destroy_subscription(self._end)
            self._end = None


class Ros2Node(Node):
    RESEND_S = 3.5  # Fast DDS asks for receipts every 3 s
    LOSS_ADVICE = (
        f"start the driver with FASTRTPS_DEFAULT_PROFILES_FILE={CONFIG.resolve() / 'fastdds.xml'}; "
        "for Cyclone DDS or over a network, run sysctl -w net.core.rmem_max=67108864 net.core.rmem_default=67108864"
    )

    def __init__(self, name: str, arguments: list[str] | None = None) -> None:
        context = rclpy.Context()
        rclpy.init(args=arguments, context=context, signal_handler_options=rclpy.SignalHandlerOptions.NO)
        self.inner = rclpy.create_node(name, context=context, namespace=os.environ.get("ROS_NAMESPACE"))
        super().__init__(self.inner.get_fully_qualified_name(), self.inner.get_namespace().rstrip("/") + "/")
        self.lock, self.inlets, self.sequence = threading.RLock(), set[_Inlet](), 0
        self._executor = SingleThreadedExecutor(context=context)
        self._executor.add_node(self.inner)
        self._spinner = threading.Thread(target=self._spin, daemon=True)
        self._spinner.start()
        self.every(2 * POLL_S, self._follow_publishers)

    def publisher(self, topic: str, kind: str, queue: int = LIVE_QUEUE, *, latch: bool = False) -> _Outlet:
        durability = DurabilityPolicy.TRANSIENT_LOCAL if latch else DurabilityPolicy.VOLATILE
        return _Outlet(self.inner, topic, kind, QoSProfile(depth=queue, durability=durability))

    def subscribe(self, topic: str, kind: str, callback: Callable[[Any], None], queue: int = LIVE_QUEUE) -> _Inlet:
        with self.lock:
            self.inlets.add(inlet := _Inlet(self, topic, kind, callback, queue))
            inlet.follow()
        return inlet

    def sequence_number(self, message: Any) -> int:
        return self.sequence

    def serve(self, service: str, kind: str, answer: Callable[[Any], Fields]) -> None:
        async def respond(request: Any, response: Any) -> Any:
            def work() -> None:
                fields.set_result(answer(request))
                self._executor.wake()

            fields = rclpy.Future(executor=self._executor)
            threading.Thread(target=work, daemon=True).start()
            return type(response)(**await fields)

        self.inner.create_service(ros_class(kind, "srv"), service, respond, callback_group=ReentrantCallbackGroup())

    def ask(self, client: Any, limit_s: float, **request: Any) -> Any:
        """The reply, or None if the service goes away or takes too long."""
        reply = client.call_async(client.srv_type.Request(**request))
        self.wait_until(lambda: reply.done() or not client.service_is_ready(), limit_s)
        client.remove_pending_request(reply)
        return reply.result()

    def topics(self) -> dict[str, str]:
        known = self.inner.get_topic_names_and_types()
        return {topic: _short(kinds[0]) for topic, kinds in known if self.inner.count_publishers(topic)}

    def resolve(self, topic: str) -> str:
        return self.inner.resolve_topic_name(topic)

    def parameters(self, descriptions: Mapping[str, str]) -> dict[str, Any]:
        for name, text in descriptions.items():
            if not self.inner.has_parameter(name):
                descriptor = ParameterDescriptor(description=text, read_only=True, dynamic_typing=True)
                self.inner.declare_parameter(name, self._launch_options.get(name, ""), descriptor)
        values = {name: self.inner.get_parameter(name).value for name in descriptions}
        return {name: value for name, value in values.items() if value != ""}

    def now_ns(self) -> int:
        return self.inner.get_clock().now().nanoseconds

    def log(self, level: str, text: str) -> None:
        # A new logger each time, since one ties a severity to each line that calls it.
        getattr(rclpy.logging.get_logger(self.inner.get_logger().name), level)(text)

    def store(self, key: str, data: bytes) -> None:
        parameter = rclpy.Parameter(key, value=b64encode(data).decode()).to_parameter_msg()
        self._keeper[1].call_async(SetParameters.Request(parameters=[parameter]))

    def fetch(self, key: str) -> bytes | None:
        return b64decode(self._kept(key)) or None

    def close(self) -> None:
        self.stop()
        for publisher in list(self.inner.publishers):
            publisher.wait_for_all_acked(rclpy.duration.Duration(seconds=0.2))
        self._executor.shutdown()
        self._spinner.join()
        with self.lock:
            self.inner.destroy_node()
            self.inner.context.try_shutdown()

    @cached_property
    def _keeper(self) -> list[Any]:
        """Clients of nodes/keeper.py."""
        services = {"get_parameters": GetParameters, "set_parameters": SetParameters}
        clients = [self.inner.create_client(kind, f"{NAMESPACE}/{name}") for name, kind in services.items()]
        limit_s = LAUNCH_S if LAUNCH_VARIABLE in os.environ else DISCOVERY_S
        self.wait_until(lambda: all(client.service_is_ready() for client in clients), limit_s)
        return clients

    def _kept(self, name: str) -> str:
        """A reply is lost if it comes before its way back is discovered, so this asks again."""
        while self._keeper[0].service_is_ready() and self.running:
            if reply := self.ask(self._keeper[0], DISCOVERY_S, names=[name]):
                return reply.values[0].string_value
        return ""

    @cached_property
    def _launch_options(self) -> dict[str, Any]:
        return json.loads(os.environ.get(OPTIONS_VARIABLE) or self._kept("options") or "{}")

    def _follow_publishers(self) -> None:
        with self.lock:
            for inlet in self.inlets:
                inlet.follow()

    def _spin(self) -> None:
        while self.running:
            try:
                self._executor.spin_once()
            except InvalidHandle:  # of a topic that was closed meanwhile
                pass
            except Exception:  # a callback's, which must not end all the others
                traceback.print_exc()


connect = Ros2Node

"""rospy's calls, with the options that low latency needs, and on the wall clock."""

import math
import threading
import time
from collections.abc import Callable
from typing import Any

import rosgraph
import rospy

# With rospy's 64 kB, one image takes dozens of reads, and a subscriber falls behind whatever its queue size.
BUFFER_BYTES = 1 << 24
POLL_S = 0.05


def subscribe(topic: str, message_type: Any, callback: Callable[[Any], None]) -> Any:
    """No queue size: the callback only queues, and drops in our own queue can be counted."""
    return rospy.Subscriber(topic, message_type, callback, buff_size=BUFFER_BYTES, tcp_nodelay=True)


def publish(publisher: Any, message: Any) -> None:
    """Publish, unless a shutdown has just closed the topic."""
    try:
        publisher.publish(message)
    except rospy.ROSException:
        if not rospy.core.is_shutdown_requested():
            raise


def every(period_s: float, action: Callable[[], None]) -> None:
    """Run `action` on a thread of its own, again and again, until the node shuts down."""
    stop = threading.Event()
    rospy.on_shutdown(stop.set)

    def repeat() -> None:
        while not stop.wait(period_s):
            action()

    threading.Thread(target=repeat, daemon=True).start()


def wait_until(condition: Callable[[], object], limit_s: float = math.inf) -> None:
    """Poll for something that ROS sends no word of. For start-up only."""
    deadline = time.monotonic() + limit_s
    while not rospy.is_shutdown() and time.monotonic() < deadline and not condition():
        time.sleep(POLL_S)


def published_topics() -> dict[str, str]:
    """The type of each topic that has a publisher; none if the master does not answer."""
    try:
        return dict(rosgraph.Master(rospy.get_name()).getPublishedTopics(""))
    except OSError:
        return {}


def subscriber_count(topic: str) -> int:
    """How many nodes have asked the master for a topic, connected yet or not."""
    return len(dict(rosgraph.Master(rospy.get_name()).getSystemState()[1]).get(topic, ()))

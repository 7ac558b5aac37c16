"""For live.py: subscribes to the topics that it is given, and at Ctrl-C prints each message's stamp and age in ns.

It is a user's plain subscriber, with nothing of our adapters.
"""

import json
import sys
import time
from contextlib import suppress

from launching import VERSION
from sensor_msgs.msg import Image

from facs_au.msg import AUActivationArray, AUIntensityArray
from facs_au.sources.decode import stamp_ns_of

TYPES = {"/au_intensity": AUIntensityArray, "/au_activation": AUActivationArray}
heard: dict[str, list[tuple[int, int]]] = {topic: [] for topic in sys.argv[1:]}


def noting(topic: str):
    return lambda message: heard[topic].append((stamp := stamp_ns_of(message), time.time_ns() - stamp))


if VERSION == 1:
    import rospy

    rospy.init_node("listener", anonymous=True)
    for topic in heard:
        rospy.Subscriber(topic, TYPES.get(topic, Image), noting(topic), buff_size=1 << 24, tcp_nodelay=True)
    rospy.spin()
else:
    import rclpy

    rclpy.init()
    node = rclpy.create_node("listener")
    for topic in heard:
        node.create_subscription(TYPES.get(topic, Image), topic, noting(topic), 16)
    with suppress(KeyboardInterrupt, rclpy.executors.ExternalShutdownException):
        rclpy.spin(node)
print(json.dumps(heard))

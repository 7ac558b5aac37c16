"""For live.py: subscribes to the topics that it is given, and at Ctrl-C prints each message's stamp and age in ns."""

import json
import sys
import time

import rospy
from sensor_msgs.msg import Image

from facs_au.msg import AUActivationArray, AUIntensityArray
from facs_au.ros.adapter import BUFFER_BYTES

TYPES = {"/au_intensity": AUIntensityArray, "/au_activation": AUActivationArray}


def listen(topic: str) -> list[tuple[int, int]]:
    heard = []

    def note(message) -> None:
        stamp = message.header.stamp.to_nsec()
        heard.append((stamp, time.time_ns() - stamp))

    rospy.Subscriber(topic, TYPES.get(topic, Image), note, buff_size=BUFFER_BYTES, tcp_nodelay=True)
    return heard


if __name__ == "__main__":
    rospy.init_node("listener", anonymous=True)
    by_topic = {topic: listen(topic) for topic in sys.argv[1:]}
    rospy.spin()
    print(json.dumps(by_topic))

"""Usage: rclpy_driver.py BAG RELIABILITY FRAMES

A camera driver in plain rclpy, with nothing of our adapter. It sends each image once the one before has come through.
"""

import sys
from array import array
from itertools import islice

import rclpy
from builtin_interfaces.msg import Time
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header

from facs_au.msg import AUActivationArray
from facs_au.sources import open_source
from facs_au.sources.presets import load_preset


def image(header, pixels, encoding):
    size = {"height": len(pixels), "width": pixels.shape[1], "step": pixels[0].nbytes}
    return Image(header=header, encoding=encoding, data=array("B", pixels.tobytes()), **size)


rclpy.init()
node, answers = rclpy.create_node("driver"), []
qos = QoSProfile(depth=5, reliability=ReliabilityPolicy[sys.argv[2]])
kinds = Image, Image, CameraInfo
publishers = [node.create_publisher(*pair, qos) for pair in zip(kinds, load_preset("kinect1").usual, strict=True)]
receipts = node.create_subscription(AUActivationArray, "au_activation", answers.append, 10)
while not (receipts.get_publisher_count() and all(each.get_subscription_count() for each in publishers)):
    rclpy.spin_once(node, timeout_sec=0.1)
for _ in range(10):  # until the other ends have matched too, since best effort sends nothing twice
    rclpy.spin_once(node, timeout_sec=0.1)
for count, frame in enumerate(islice(open_source(sys.argv[1]), int(sys.argv[3]))):
    seconds, nanoseconds = divmod(frame.header.stamp_ns, 10**9)
    header, camera = Header(stamp=Time(sec=seconds, nanosec=nanoseconds), frame_id="optical"), frame.camera
    info = CameraInfo(header=header, k=[camera.fx, 0.0, camera.cx, 0.0, camera.fy, camera.cy, 0.0, 0.0, 1.0])
    messages = image(header, frame.image, "rgb8" if frame.rgb else "bgr8"), image(header, frame.depth, "16UC1"), info
    for publisher, message in reversed(list(zip(publishers, messages, strict=True))):
        publisher.publish(message)
    while len(answers) <= count:
        rclpy.spin_once(node)

"""Plays demo/demo.bag through the real nodes, on a master of their own, and shows what /au_intensity says."""

import sys
from pathlib import Path

import rospy
from launching import launch, private_master
from rospy.numpy_msg import numpy_msg

from facs_au.live.messages import unpack_intensities
from facs_au.live.steps.monitor import Monitor
from facs_au.msg import AUIntensityArray
from facs_au.sources import open_source

BAG = Path(__file__).resolve().parents[1] / "demo" / "demo.bag"


def main() -> int:
    monitor, face_counts = Monitor(), []

    def show(message):
        face_counts.append(len(message.faces))
        monitor.show(message.header.stamp.to_sec(), [unpack_intensities(face) for face in message.faces])

    print("roslaunch facs_au pipeline.launch bag:=demo/demo.bag", flush=True)
    with private_master():
        rospy.init_node("demo", disable_signals=True)
        rospy.Subscriber("au_intensity", numpy_msg(AUIntensityArray), show)
        try:
            with launch("pipeline.launch", bag=BAG) as pipeline:
                pipeline.popen.wait()
        finally:
            rospy.signal_shutdown("the demo is over")
        output = pipeline.output
    if any(face_counts):
        with open_source(BAG) as source:
            print(f"{len(face_counts)} of {source.count} frames came out on /au_intensity.")
            if len(face_counts) == source.count:
                return 0
    print(output, "The demo failed; the launch's output stands above.", sep="\n", file=sys.stderr)
    return 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(130)

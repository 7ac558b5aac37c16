"""Plays demo/demo.bag through the real nodes, on a ROS of their own, and shows what /au_intensity says."""

import sys
from contextlib import closing
from pathlib import Path

from launching import launch, launch_command, private_ros

from facs_au.live.node import LOSSLESS_QUEUE
from facs_au.live.steps.monitor import Monitor
from facs_au.live.streams import INTENSITY
from facs_au.ros.version import adapter
from facs_au.sources import open_source
from facs_au.sources.decode import stamp_of

BAG = Path(__file__).resolve().parents[1] / "demo" / "demo.bag"


def main() -> int:
    monitor, face_counts = Monitor(), []

    def show(message):
        face_counts.append(len(message.faces))
        monitor.show(stamp_of(message), INTENSITY.results(message))

    program, *_, file = launch_command("pipeline.launch")
    command = {"roslaunch": "roslaunch facs_au", "ros2": "ros2 launch facs_au"}.get(program, "scripts/ros2/launch.py")
    print(f"{command} {file} bag:=demo/demo.bag", flush=True)
    with private_ros(), closing(adapter().connect("demo")) as node:
        node.subscribe(INTENSITY.topic, INTENSITY.kind, show, LOSSLESS_QUEUE)
        with launch("pipeline.launch", bag=BAG) as pipeline:
            pipeline.popen.wait()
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

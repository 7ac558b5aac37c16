"""1280x960 RGB-D at 30 Hz through the real launch, beside a bare subscriber to the same images.

    source .catkin/devel/setup.bash && .venv/bin/python benchmarks/live.py    # ROS 1
    scripts/ros2/isolated.sh .venv/bin/python benchmarks/live.py              # ROS 2

The subscriber and each form of the pipeline take turns, since together they would compete for the cores.
"""

import argparse
import json
import os
import statistics
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

import cv2
from launching import VERSION, Process, launch, private_ros

from facs_au.frame import ImageHeader
from facs_au.live.node import Node
from facs_au.live.wire import image_fields
from facs_au.ros.version import adapter
from facs_au.settings import CONFIG
from facs_au.sources import open_source
from facs_au.sources.presets import load_preset

HERE = Path(__file__).resolve().parent
TOPICS = load_preset("kinect1").usual
OUTPUTS = ("/au_intensity", "/au_activation")
SIZE, DEPTH_SIZE, RATE_HZ = (1280, 960), (640, 480), 30
KEPT_FRAMES = 90
PROFILES = "FASTRTPS_DEFAULT_PROFILES_FILE"
WARM_UP_S, IDLE_S, START_S = 3, 4, 60


class Figures(NamedTuple):
    dropped: int
    latencies_ms: dict[str, list[float]]
    cpu_ms: float  # per frame
    idle_cpu: float  # share of a core
    resident_mb: float  # summed over the nodes, so that the libraries which they share count once each
    proportional_mb: float  # shared pages divided among their users


class Kinect:
    """Publishes a recording forwards and backwards, stamped with the time of sending."""

    def __init__(self, node: Node, recording: Path) -> None:
        self.node = node
        shots = [self._messages(frame) for frame in islice(open_source(recording), KEPT_FRAMES)]
        self._shots = cycle(shots + shots[-2:0:-1])
        kinds = zip((TOPICS.camera_info, TOPICS.depth, TOPICS.rgb), ("CameraInfo", "Image", "Image"), strict=True)
        queue = 2 if VERSION == 1 else 10  # as the drivers have it
        self._publishers = [node.publisher(topic, f"sensor_msgs/{kind}", queue) for topic, kind in kinds]

    @staticmethod
    def _messages(frame) -> tuple:
        scale, camera = SIZE[0] / frame.image.shape[1], frame.camera
        fx, fy, cx, cy = (scale * value for value in (camera.fx, camera.fy, camera.cx, camera.cy))
        colour = cv2.resize(frame.image, SIZE)
        depth = cv2.resize(frame.depth, DEPTH_SIZE, interpolation=cv2.INTER_NEAREST)
        info = {"width": SIZE[0], "height": SIZE[1], "k": [fx, 0, cx, 0, fy, cy, 0, 0, 1]}
        return info, image_fields(None, depth, "16UC1"), image_fields(None, colour, "rgb8" if frame.rgb else "bgr8")

    def wait_for_subscriber(self) -> None:
        self.node.wait_until(lambda: self._publishers[-1].connections, START_S)

    def play(self, seconds: float) -> Iterator[int]:
        """Yields each frame's stamp in nanoseconds."""
        start = time.monotonic()
        for index, messages in enumerate(islice(self._shots, round(seconds * RATE_HZ))):
            time.sleep(max(start + index / RATE_HZ - time.monotonic(), 0))
            header = ImageHeader(time.time_ns(), "camera")
            for publisher, message in zip(self._publishers, messages, strict=True):
                publisher.publish({**message, "header": header})
            yield header.stamp_ns


def cpu_seconds(pids: list[int]) -> float:
    fields = (Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split() for pid in pids)
    return sum(int(each[11]) + int(each[12]) for each in fields) / os.sysconf("SC_CLK_TCK")


def megabytes(pids: list[int], kind: str) -> float:
    lines = (line for pid in pids for line in Path(f"/proc/{pid}/smaps_rollup").read_text().splitlines())
    return sum(int(line.split()[1]) for line in lines if line.startswith(f"{kind}:")) / 1024


def children(pid: int) -> list[int]:
    stats = (path.read_text() for path in Path("/proc").glob("[0-9]*/stat") if path.exists())
    return [int(stat.split()[0]) for stat in stats if int(stat.rpartition(")")[2].split()[1]) == pid]


def measure(camera: Kinect, seconds: float, **arguments: object) -> Figures:
    """Of the launch with these arguments, or with none of the bare subscriber."""
    with ExitStack() as running:
        if arguments:
            pipeline = running.enter_context(launch("pipeline.launch", **arguments))
            topics = list(OUTPUTS)
            camera.node.wait_until(lambda: all(topic in camera.node.topics() for topic in topics), START_S)
        else:
            topics = [TOPICS.rgb, TOPICS.depth]
        listener = running.enter_context(Process(sys.executable, str(HERE / "live_listener.py"), *topics))
        camera.wait_for_subscriber()
        pids = children(pipeline.popen.pid) if arguments else [listener.popen.pid]

        list(camera.play(WARM_UP_S))
        before = cpu_seconds(pids)
        stamps = list(camera.play(seconds))
        time.sleep(0.2)
        busy = cpu_seconds(pids)
        memory = megabytes(pids, "Rss"), megabytes(pids, "Pss")
        time.sleep(IDLE_S)
        idle = (cpu_seconds(pids) - busy) / IDLE_S
    heard = {topic: dict(pairs) for topic, pairs in json.loads(listener.output.splitlines()[-1]).items()}
    timed = topics if arguments else [TOPICS.rgb]
    latencies = {topic: [heard[topic][stamp] / 1e6 for stamp in stamps if stamp in heard[topic]] for topic in timed}
    dropped = len(stamps) - min(map(len, latencies.values()))
    return Figures(dropped, latencies, 1000 * (busy - before) / len(stamps), idle, *memory)


def report(name: str, figures: Figures, bare: Figures) -> None:
    bare_ms = statistics.median(bare.latencies_ms[TOPICS.rgb])
    rows = [("frames dropped", str(figures.dropped), "")]
    for topic, latencies in figures.latencies_ms.items():
        median, worst = statistics.median(latencies), statistics.quantiles(latencies, n=100)[-1]
        what = f"stamp to {topic if topic in OUTPUTS else 'callback'}, median (99%)"
        rows.append((what, f"{median:.1f} ({worst:.1f}) ms", f"{median / bare_ms:.2f}"))
    rows += [
        ("CPU per frame", f"{figures.cpu_ms:.1f} ms", f"{figures.cpu_ms / bare.cpu_ms:.2f}"),
        ("CPU when idle", f"{figures.idle_cpu:.1%} of a core", ""),
        ("memory, RSS (PSS)", f"{figures.resident_mb:.0f} ({figures.proportional_mb:.0f}) MB", ""),
    ]
    for row in rows:
        print(f"| {name} | {' | '.join(row)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seconds", type=float, default=20, help="of images for each turn")
    parser.add_argument("--bag", type=Path, default=HERE.parent / "demo" / "demo.bag", help="a 4:3 RGB-D recording")
    parser.add_argument("--untuned", action="store_true", help="ROS 2: the camera goes without config/fastdds.xml")
    args = parser.parse_args()
    print(f"ROS {VERSION}\n")
    print("| Who | Measure | Value | Times the bare subscriber's |\n|---|---|---|---|")
    with private_ros():
        if not args.untuned:
            os.environ[PROFILES] = str(CONFIG / "fastdds.xml")
        with closing(adapter().connect("kinect")) as node:
            os.environ.pop(PROFILES, None)
            camera = Kinect(node, args.bag)
            bare = measure(camera, args.seconds)
            report("bare subscriber", bare, bare)
            report("a node per stage", measure(camera, args.seconds, single_process=False), bare)
            report("single process", measure(camera, args.seconds, single_process=True), bare)


if __name__ == "__main__":
    main()

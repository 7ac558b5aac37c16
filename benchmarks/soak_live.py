"""For soak.py: the script's rounds at a camera's pace through the real launch."""

import sys
import time
from collections.abc import Sequence
from itertools import islice
from statistics import fmean

import psutil
import rospy
from launching import START_S, Process, launch, private_ros
from sensor_msgs.msg import CameraInfo, Image
from soak_script import RATE_HZ, REFERENCE_EVERY, SCENE_FRAMES, Round, Script, Shot, reference_ms

from facs_au.msg import AUActivationArray
from facs_au.sources.presets import load_preset

SILENCE_S = 1.5  # after each round; long enough for the first node to notice


class Rig:
    """A camera before the launch, and a count of what leaves its last node."""

    def __init__(self, script: Script, pipeline: Process) -> None:
        self._script, self._pipeline = script, pipeline
        topics = load_preset("kinect1").usual
        kinds = (topics.camera_info, CameraInfo), (topics.depth, Image), (topics.rgb, Image)
        self._publishers = [(rospy.Publisher(topic, kind, queue_size=SCENE_FRAMES), kind) for topic, kind in kinds]
        self._frames = self._faces = 0
        self._latest = rospy.Time()
        self._due = 0.0
        rospy.Subscriber("/au_activation", AUActivationArray, self._hear)

    def nodes(self) -> dict[str, psutil.Process]:
        children = psutil.Process(self._pipeline.popen.pid).children()
        names = ((word, child) for child in children for word in child.cmdline() if word.startswith("__name:="))
        return {word.partition(":=")[2]: child for word, child in names}

    def wait_for_output(self) -> float:
        """Seconds until an image that is sent from now on has come through."""
        start, first = time.monotonic(), None
        while self._pipeline.running and time.monotonic() - start < START_S:
            for shot in islice(self._script.round(jump_back=False), SCENE_FRAMES):
                stamp = self._send(shot)
                first = first or stamp
                if self._latest >= first:
                    return time.monotonic() - start
        sys.exit(f"no output for {START_S:.0f} s\n{self._pipeline.output}")

    def kill_each_node(self) -> dict[str, float]:
        """Seconds from each one's death until output is back."""
        seconds = {}
        for name, node in self.nodes().items():
            node.kill()
            seconds[name] = self.wait_for_output()
        return seconds

    def play_round(self, jump_back: bool) -> Round:
        nodes, references = list(self.nodes().values()), []
        self._frames = self._faces = 0
        before = _cpu_seconds(nodes)
        for index, shot in enumerate(self._script.round(jump_back=jump_back)):
            self._send(shot)
            if index % REFERENCE_EVERY == 0:
                references.append(reference_ms())
        time.sleep(SILENCE_S)
        if not self._frames or not all(node.is_running() for node in nodes):
            sys.exit(f"a node crashed or fell silent\n{self._pipeline.output}")
        cpu_ms = 1000 * (_cpu_seconds(nodes) - before) / self._frames
        resident_mb = sum(node.memory_info().rss for node in nodes) / 2**20
        return Round(self._frames, self._faces, cpu_ms, fmean(references), resident_mb)

    def _send(self, shot: Shot) -> rospy.Time:
        now = time.monotonic()
        self._due = now if shot.hurried else max(self._due + 1 / RATE_HZ, now)
        time.sleep(self._due - now)
        stamp = rospy.Time.from_sec(shot.stamp)
        for (publisher, kind), fields in zip(self._publishers, (shot.info, shot.depth, shot.colour), strict=True):
            if fields:
                message = kind(**fields)
                message.header.stamp, message.header.frame_id = stamp, "camera"
                publisher.publish(message)
        return stamp

    def _hear(self, message: AUActivationArray) -> None:
        self._frames += 1
        self._faces += len(message.faces)
        self._latest = message.header.stamp


def _cpu_seconds(nodes: Sequence[psutil.Process]) -> float:
    return sum(sum(node.cpu_times()[:2]) for node in nodes)


def live_rounds(script: Script, jumps: Sequence[bool]) -> list[Round]:
    """The nodes are killed before the rounds and not between them, where a new process would hide a leak."""
    with private_ros():
        rospy.init_node("soak", disable_signals=True)
        try:
            with launch("pipeline.launch") as pipeline:
                rig = Rig(script, pipeline)
                rig.wait_for_output()
                back = ", ".join(f"{name} {seconds:.1f} s" for name, seconds in rig.kill_each_node().items())
                print(f"Output is back after a kill of: {back}", flush=True)
                rounds = [rig.play_round(jump_back) for jump_back in jumps]
                if "Traceback" in pipeline.output:
                    sys.exit(pipeline.output)
                return rounds
        finally:
            rospy.signal_shutdown("done")

"""A node's warnings and its entry on /diagnostics. All on the wall clock, which runs when a bag's clock stops."""

import re
import statistics
import threading
import time
from collections.abc import Callable, Mapping

import rospy
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue

from facs_au.ros.plumbing import every, publish
from facs_au.ros.streams import Moment

PERIOD_S = 1.0
SHOWN_S = 2.0  # on /diagnostics, after a warning's last occurrence
REPEAT_S = 30.0  # in the log


class Health:
    """live: stamps are on ROS's clock, so that their age is a latency."""

    def __init__(self, *, live: bool) -> None:
        self._live = live
        self._lock = threading.Lock()
        self._reporters: list[Callable[[], Mapping[str, object]]] = []
        self._warnings: dict[str, tuple[str, float]] = {}
        self._logged: dict[str, float] = {}
        self._frames = 0
        self._durations: list[float] = []
        self._latencies: list[float] = []
        self._since = time.monotonic()
        self._publisher = rospy.Publisher("/diagnostics", DiagnosticArray, queue_size=1)
        every(PERIOD_S, self._publish)

    def report(self, values: Callable[[], Mapping[str, object]]) -> None:
        """Add what `values` returns to every status. It is called from another thread."""
        self._reporters.append(values)

    def warn(self, text: str) -> None:
        """Show a problem for as long as it recurs. Texts that differ only in their numbers are one."""
        cause, now = re.sub(r"\d+", "", text), time.monotonic()
        with self._lock:
            self._warnings[cause] = text, now
            if cause in self._logged:
                return
            self._logged[cause] = now
        rospy.logwarn(text)

    def count(self, moment: Moment) -> None:
        """Note that the node is done with an image."""
        with self._lock:
            self._frames += 1
            self._durations.append(time.monotonic() - moment.started)
            if self._live:
                self._latencies.append(rospy.get_time() - moment.stamp)

    def _publish(self) -> None:
        now = time.monotonic()
        with self._lock:
            durations, latencies, self._durations, self._latencies = self._durations, self._latencies, [], []
            self._warnings = {cause: entry for cause, entry in self._warnings.items() if now - entry[1] < SHOWN_S}
            self._logged = {cause: when for cause, when in self._logged.items() if now - when < REPEAT_S}
            warnings = [text for text, _ in self._warnings.values()]
        values: dict[str, object] = {
            "frames": self._frames,
            "rate_hz": f"{len(durations) / (now - self._since):.1f}",
            "processing_ms": _median_ms(durations),
            "latency_ms": _median_ms(latencies),
        }
        self._since = now
        for reporter in self._reporters:
            values.update(reporter())
        if not durations:
            level, summary = DiagnosticStatus.ERROR, "no frames"
        else:
            level, summary = DiagnosticStatus.WARN if warnings else DiagnosticStatus.OK, "running"
        status = DiagnosticStatus(
            level=level,
            name=f"facs_au: {rospy.get_name().lstrip('/')}",
            message="; ".join(warnings) or summary,
            hardware_id="none",
            values=[KeyValue(key, str(value)) for key, value in values.items()],
        )
        array = DiagnosticArray(status=[status])
        array.header.stamp = rospy.Time.now()
        publish(self._publisher, array)


def _median_ms(seconds: list[float]) -> str:
    return f"{1000 * statistics.median(seconds):.1f}" if seconds else ""

"""A node's warnings and its entry on /diagnostics. All on the wall clock, which runs when a bag's clock stops."""

import re
import statistics
import threading
import time
from collections.abc import Callable, Mapping

from facs_au.live.wire import Fields

OK, WARN, ERROR = range(3)  # DiagnosticStatus's levels
SHOWN_S = 2.0  # on /diagnostics, after a warning's last occurrence
REPEAT_S = 30.0  # in the log


class Health:
    def __init__(self, log: Callable[[str], None]) -> None:
        self._log = log
        self._lock = threading.Lock()
        self._reporters: list[Callable[[], Mapping[str, object]]] = []
        self._warnings: dict[str, tuple[str, float]] = {}
        self._logged: dict[str, float] = {}
        self._frames = 0
        self._durations: list[float] = []
        self._latencies: list[float] = []
        self._since = time.monotonic()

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
        self._log(text)

    def count(self, duration_s: float, latency_s: float | None) -> None:
        """Note that the node is done with an image."""
        with self._lock:
            self._frames += 1
            self._durations.append(duration_s)
            if latency_s is not None:
                self._latencies.append(latency_s)

    def status(self, node_name: str) -> Fields:
        """A DiagnosticStatus for the time since the last one."""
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
        level, summary = (WARN if warnings else OK, "running") if durations else (ERROR, "no frames")
        return {
            "level": level,
            "name": f"facs_au: {node_name.lstrip('/')}",
            "message": "; ".join(warnings) or summary,
            "hardware_id": "none",
            "values": [{"key": key, "value": value} for key, value in values.items()],
        }


def _median_ms(seconds: list[float]) -> str:
    return f"{1000 * statistics.median(seconds):.1f}" if seconds else ""

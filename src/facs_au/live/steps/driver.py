"""Landmarks and intensities in, the driver's state and events out."""

import time
from collections.abc import Iterable

from facs_au.consumers.driver import DriverMonitor, DriverState
from facs_au.consumers.episodes import Event, Kind
from facs_au.frame import ImageHeader
from facs_au.live.driver_messages import DRIVER_STATE, pack_event
from facs_au.live.node import LOSSLESS_QUEUE, Node
from facs_au.live.options import Options
from facs_au.live.silence import Silence
from facs_au.live.steps.consumer import consumer_needs
from facs_au.live.streams import INTENSITY, LANDMARKS, Moment

SILENT_S, REPEAT_S = 0.5, 0.1
SENDING_S = 0.2  # ROS drops what is still queued when it shuts down


class DriverStep:
    gives = (DRIVER_STATE,)

    def __init__(self, options: Options, node: Node) -> None:
        self.needs = consumer_needs(options)
        self._monitor, self._node = DriverMonitor(options.load_settings().driver), node
        self._events = node.publisher("driver_events", "facs_au/DriverEvent", LOSSLESS_QUEUE)
        self._silence = Silence(node)
        if not options.recording:
            self._states = node.publisher(DRIVER_STATE.topic, DRIVER_STATE.kind)
            self._silence.watch(SILENT_S, REPEAT_S, self._without_frames)
        node.finishers.append(self._finish)

    def process(self, moment: Moment) -> None:
        with self._silence.broken_by(moment.header):
            state = self._monitor.process(moment.stamp, moment[LANDMARKS], moment[INTENSITY])
            self._report(moment.header, state)
        moment[DRIVER_STATE] = [state]

    def _without_frames(self, header: ImageHeader, seconds: float) -> None:
        state = self._monitor.silence(seconds, self._silence.header.stamp_ns / 1e9)
        self._report(header, state)
        self._states.publish(DRIVER_STATE.message(header, [state]))

    def _report(self, header: ImageHeader, state: DriverState) -> None:
        self._send(header, state.events)
        if Kind.DEGRADED in state.ongoing:
            self._node.warn(f"the driver monitor is degraded: {state.reasons[0]}")

    def _finish(self) -> None:
        with self._silence.lock:
            self._send(self._silence.header, self._monitor.finish())
            time.sleep(SENDING_S)

    def _send(self, header: ImageHeader, events: Iterable[Event]) -> None:
        for event in events:
            self._events.publish(pack_event(header, event))

"""Landmarks and intensities in, the driver's state, attention and events out."""

import time
from collections.abc import Iterable

from facs_au.consumers.driver import DriverMonitor, DriverState
from facs_au.consumers.episodes import Event, Kind
from facs_au.frame import ImageHeader
from facs_au.live.driver_messages import DRIVER_STATE, pack_attention, pack_event
from facs_au.live.node import LIVE_QUEUE, LOSSLESS_QUEUE, Node
from facs_au.live.options import Options
from facs_au.live.silence import Silence
from facs_au.live.steps.consumer import consumer_needs
from facs_au.live.streams import INTENSITY, LANDMARKS, Moment
from facs_au.live.vehicle import VehicleSpeed

SILENT_S, REPEAT_S = 0.5, 0.1
RECORD, KEEP_EVERY_S = "driver_record", 1.0
SENDING_S = 0.2  # ROS drops what is still queued when it shuts down


class DriverStep:
    gives = (DRIVER_STATE,)

    def __init__(self, options: Options, node: Node) -> None:
        self.needs = consumer_needs(options)
        self._monitor, self._node = DriverMonitor(options.load_settings().driver, node.recall(RECORD, bytes)), node
        self._speed, self._kept_at = VehicleSpeed(node, options.vehicle_speed), time.monotonic()
        queue = LOSSLESS_QUEUE if options.recording else LIVE_QUEUE
        self._attention = node.publisher("driver_attention", "facs_au/DriverAttention", queue)
        self._events = node.publisher("driver_events", "facs_au/DriverEvent", LOSSLESS_QUEUE)
        self._silence = Silence(node)
        if not options.recording:
            self._states = node.publisher(DRIVER_STATE.topic, DRIVER_STATE.kind)
            self._silence.watch(SILENT_S, REPEAT_S, self._without_frames)
        node.finishers.append(self._finish)

    def process(self, moment: Moment) -> None:
        with self._silence.broken_by(moment.header):
            state = self._monitor.process(moment.stamp, moment[LANDMARKS], moment[INTENSITY], self._speed.read())
            self._report(moment.header, state)
            if time.monotonic() - self._kept_at >= KEEP_EVERY_S or any(each.ongoing for each in state.events):
                self._node.keep(RECORD, self._monitor.record())
                self._kept_at = time.monotonic()
        moment[DRIVER_STATE] = [state]

    def _without_frames(self, header: ImageHeader, seconds: float) -> None:
        state = self._monitor.silence(seconds, self._silence.header.stamp_ns / 1e9)
        self._report(header, state)
        self._states.publish(DRIVER_STATE.message(header, [state]))

    def _report(self, header: ImageHeader, state: DriverState) -> None:
        self._send(header, state.events)
        self._attention.publish(pack_attention(header, state))
        if Kind.DEGRADED in state.ongoing:
            self._node.warn(f"the driver monitor is degraded: {state.reasons[0]}")

    def _finish(self) -> None:
        with self._silence.lock:
            self._send(self._silence.header, self._monitor.finish())
            time.sleep(SENDING_S)

    def _send(self, header: ImageHeader, events: Iterable[Event]) -> None:
        for event in events:
            self._events.publish(pack_event(header, event))

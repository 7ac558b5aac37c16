"""Landmarks and intensities in, the driver's state and events out."""

import time
from collections.abc import Iterable
from typing import Any

import rospy

from facs_au.consumers.driver import DriverMonitor, DriverState
from facs_au.consumers.episodes import Event, Kind
from facs_au.msg import DriverEvent
from facs_au.ros.consumer_messages import DRIVER_STATE, pack_event
from facs_au.ros.health import Health
from facs_au.ros.node import LIVE_QUEUE, LOSSLESS_QUEUE
from facs_au.ros.options import Options
from facs_au.ros.plumbing import publish
from facs_au.ros.silence import Silence
from facs_au.ros.steps.consumer import consumer_needs
from facs_au.ros.streams import INTENSITY, LANDMARKS, Moment

SILENT_S, REPEAT_S = 0.5, 0.1
SENDING_S = 0.2  # rospy drops what is still queued when it shuts down


class DriverStep:
    gives = (DRIVER_STATE,)

    def __init__(self, options: Options, health: Health) -> None:
        self.needs = consumer_needs(options)
        self._monitor, self._health = DriverMonitor(options.load_settings().driver), health
        self._events = rospy.Publisher("driver_events", DriverEvent, tcp_nodelay=True, queue_size=LOSSLESS_QUEUE)
        self._silence = Silence()
        if not options.recording:
            self._states = rospy.Publisher(DRIVER_STATE.topic, DRIVER_STATE.message_type, queue_size=LIVE_QUEUE)
            self._silence.watch(SILENT_S, REPEAT_S, self._without_frames)
        rospy.on_shutdown(self._finish)

    def process(self, moment: Moment) -> None:
        with self._silence.broken_by(moment.header):
            state = self._monitor.process(moment.stamp, moment[LANDMARKS], moment[INTENSITY])
            self._report(moment.header, state)
        moment[DRIVER_STATE] = [state]

    def _without_frames(self, header: Any, seconds: float) -> None:
        state = self._monitor.silence(seconds, self._silence.header.stamp.to_sec())
        self._report(header, state)
        publish(self._states, DRIVER_STATE.message(header, [state]))

    def _report(self, header: Any, state: DriverState) -> None:
        self._send(header, state.events)
        if Kind.DEGRADED in state.ongoing:
            self._health.warn(f"the driver monitor is degraded: {state.reasons[0]}")

    def _finish(self) -> None:
        with self._silence.lock:
            self._send(self._silence.header, self._monitor.finish())
            time.sleep(SENDING_S)

    def _send(self, header: Any, events: Iterable[Event]) -> None:
        for event in events:
            publish(self._events, pack_event(header, event))

"""The overlay topic. It is drawn in the node that has the images, on a thread of its own, while someone subscribes."""

import threading
from functools import partial
from typing import Any

import rospy
from sensor_msgs.msg import Image

from facs_au.consumers.driver import NO_FRAMES
from facs_au.output.overlay import HEIGHT, WIDTH, draw_overlay
from facs_au.ros.consumer_messages import DRIVER_STATE
from facs_au.ros.health import Health
from facs_au.ros.inbox import Inbox, Join
from facs_au.ros.options import Options
from facs_au.ros.plumbing import publish, subscribe
from facs_au.ros.streams import INTENSITY, LANDMARKS, Moment, Stream
from facs_au.ros.viewer import OVERLAY_TOPIC

_IMAGE, _AUS, _DRIVER = range(3)
_TOPICS: dict[int, Stream[Any]] = {_AUS: INTENSITY, _DRIVER: DRIVER_STATE}


class _Join(Join):
    KEPT = 16  # each row holds a camera's image


class OverlayStep:
    needs = (LANDMARKS,)
    gives = ()

    def __init__(self, options: Options, health: Health) -> None:
        self._publisher = rospy.Publisher(OVERLAY_TOPIC, Image, queue_size=2)
        self._subscribers: list[Any] = []
        self._inbox: Inbox[tuple[Any, ...]] = Inbox()
        self._joins = {False: _Join(2), True: _Join(3)}  # by whether a driver monitor runs

    def process(self, moment: Moment) -> None:
        watched = self._publisher.get_num_connections()
        if watched and not self._subscribers:
            self._subscribers = [
                subscribe(stream.topic, stream.message_type, partial(self._receive, index))
                for index, stream in _TOPICS.items()
            ]
            threading.Thread(target=self._draw, args=(self._subscribers,), daemon=True).start()
        if watched:
            self._receive(_IMAGE, moment)
        else:
            while self._subscribers:
                self._subscribers.pop().unregister()

    def _receive(self, index: int, item: Any) -> None:
        if index == _DRIVER and NO_FRAMES in item.reasons:  # or the last picture would go on saying "alert"
            self._inbox.put((item.header, None, [], [], DRIVER_STATE.unpack(item)))
            return
        with_driver = index == _DRIVER or any(each.get_num_connections() for each in self._subscribers[1:])
        if row := self._joins[with_driver].add(index, item.header.stamp.to_nsec(), item):
            moment, intensity, *state = row
            tracks, faces = moment[LANDMARKS], [INTENSITY.unpack(face) for face in intensity.faces]
            if [track.id for track in tracks] == [face.id for face in faces]:
                self._inbox.put((moment.header, moment.frame, tracks, faces, *map(DRIVER_STATE.unpack, state)))

    def _draw(self, subscribers: list[Any]) -> None:
        while subscribers and not rospy.is_shutdown():
            if job := self._inbox.take():
                header, *parts = job
                data = draw_overlay(*parts).tobytes()
                publish(self._publisher, Image(header, HEIGHT, WIDTH, "bgr8", False, 3 * WIDTH, data))

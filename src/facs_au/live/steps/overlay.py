"""The overlay topic. It is drawn in the node that has the images, on a thread of its own, while someone subscribes."""

import threading
from functools import partial
from typing import Any

from facs_au.consumers.driver import NO_FRAMES
from facs_au.live.driver_messages import DRIVER_STATE
from facs_au.live.inbox import Inbox, Join
from facs_au.live.node import Link, Node
from facs_au.live.options import Options
from facs_au.live.streams import INTENSITY, LANDMARKS, Moment, Stream
from facs_au.live.viewer import OVERLAY_TOPIC
from facs_au.live.wire import header_of, image_fields
from facs_au.output.overlay import draw_overlay

_IMAGE, _AUS, _DRIVER = range(3)
_TOPICS: dict[int, Stream[Any]] = {_AUS: INTENSITY, _DRIVER: DRIVER_STATE}


class _Join(Join):
    KEPT = 16  # each row holds a camera's image


class OverlayStep:
    needs = (LANDMARKS,)
    gives = ()

    def __init__(self, options: Options, node: Node) -> None:
        self._publisher = node.publisher(OVERLAY_TOPIC, "sensor_msgs/Image", 2)
        self._node, self._draw_overlay = node, partial(draw_overlay, expressions=options.expression)
        self._subscribers: list[Link] = []
        self._inbox: Inbox[tuple[Any, ...]] = Inbox()
        self._joins = {False: _Join(2), True: _Join(3)}  # by whether a driver monitor runs

    def process(self, moment: Moment) -> None:
        watched = self._publisher.connections
        if watched and not self._subscribers:
            self._subscribers = [
                self._node.subscribe(stream.topic, stream.kind, partial(self._receive, index))
                for index, stream in _TOPICS.items()
            ]
            threading.Thread(target=self._draw, args=(self._subscribers,), daemon=True).start()
        if watched:
            self._receive(_IMAGE, moment)
        else:
            while self._subscribers:
                self._subscribers.pop().close()

    def _receive(self, index: int, item: Any) -> None:
        header = item.header if index == _IMAGE else header_of(item)
        if index == _DRIVER and NO_FRAMES in item.reasons:  # or the last picture would go on saying "alert"
            self._inbox.put((header, None, [], [], DRIVER_STATE.unpack(item)))
            return
        with_driver = index == _DRIVER or any(each.connections for each in self._subscribers[1:])
        if row := self._joins[with_driver].add(index, header.stamp_ns, item):
            moment, intensity, *state = row
            tracks, faces = moment[LANDMARKS], INTENSITY.results(intensity)
            if [track.id for track in tracks] == [face.id for face in faces]:
                self._inbox.put((moment.header, moment.frame, tracks, faces, *map(DRIVER_STATE.unpack, state)))

    def _draw(self, subscribers: list[Link]) -> None:
        while subscribers and self._node.running:
            if job := self._inbox.take():
                header, *parts = job
                self._publisher.publish(image_fields(header, self._draw_overlay(*parts), "bgr8"))

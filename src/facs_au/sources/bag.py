"""A bag's camera topics as frames, paired and decoded exactly as the live node does it."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import repeat
from pathlib import Path

import numpy as np

from facs_au.errors import InputError
from facs_au.frame import Camera, ImageHeader
from facs_au.sources.bag_file import BagFile
from facs_au.sources.decode import decode_frame, is_rectified, stamp_ns_of, stamp_of
from facs_au.sources.presets import Topics
from facs_au.sources.realsense import DEFAULT_DEPTH_UNIT_M, depth_unit_topics, split_depth_unit
from facs_au.sources.registration import without_unregistered_depth
from facs_au.sources.source import Readings, Source, Unreadable, log
from facs_au.sources.sync import Matched, Synchronizer
from facs_au.sources.topics import OFF, choose_topics

_IMAGE_TYPES = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage")
_INFO_TYPE = "sensor_msgs/msg/CameraInfo"


def open_bag(path: Path, camera: Camera | None, preset: str | None, named: Topics) -> Source:
    bag = BagFile(path)

    @cache
    def frame_id_of(topic: str) -> str:
        for record in bag.records([topic]):
            with suppress(InputError):
                return bag.message(split_depth_unit(record)[0]).header.frame_id
        return ""

    images = [topic for topic, kind in bag.types.items() if kind in _IMAGE_TYPES]
    infos = [topic for topic, kind in bag.types.items() if kind == _INFO_TYPE]
    try:
        named = named._replace(camera_info=OFF) if camera else named
        topics = choose_topics(images, infos, frame_id_of, preset=preset, named=named)
    except InputError as error:
        bag.close()
        raise InputError(f"{path}: {error}") from error
    readings = _readings(bag, topics, camera, trust_depth=bool(named.depth))
    return Source(readings, bag.counts.get(str(topics.rgb)), release=bag.close)


def _readings(bag: BagFile, topics: Topics, camera: Camera | None, *, trust_depth: bool) -> Readings:
    rectified = is_rectified(str(topics.rgb))
    for matched, depth_unit_m in _matches(bag, topics):
        if not trust_depth:
            matched = without_unregistered_depth(matched, str(topics.rgb), str(topics.depth), log.warning)
        try:
            frame = decode_frame(matched, rectified=rectified, warn=log.warning)
        except InputError as error:
            yield Unreadable(matched.stamp, f"{topics.rgb}: {error}")
        else:
            header = ImageHeader(
                stamp_ns_of(matched.image) or round(matched.stamp * 1e9), matched.image.header.frame_id
            )
            if frame.depth is not None and not math.isclose(depth_unit_m, DEFAULT_DEPTH_UNIT_M, rel_tol=1e-4):
                frame = replace(frame, depth=frame.depth * np.float32(depth_unit_m))
            yield replace(frame, camera=camera or frame.camera, header=header)


def _matches(bag: BagFile, topics: Topics) -> Iterator[tuple[Matched, float]]:
    """Each with the metres per step of its depth, which only a RealSense SDK's bag sets."""
    sync, unit_m = Synchronizer(depth=bool(topics.depth), info=bool(topics.camera_info)), DEFAULT_DEPTH_UNIT_M
    try:
        for record in bag.records([*filter(None, topics), *depth_unit_topics(topics.depth or "")]):
            record, own_unit_m = split_depth_unit(record)
            try:
                message = bag.message(record)
            except InputError as error:
                log.warning("skipped a message: %s", error)
                continue
            if record.topic not in topics:
                with suppress(ValueError):  # the SDK's ROS 2 bags hold options as text
                    unit_m = float(message.data) or unit_m
                continue
            stamp = stamp_of(message) or record.time_ns / 1e9  # some publishers leave the header empty
            if record.topic == topics.rgb:
                ready = sync.add_image(stamp, message)
            elif record.topic == topics.depth:
                ready, unit_m = sync.add_depth(stamp, message), own_unit_m or unit_m
            else:
                ready = sync.add_info(message)
            yield from zip(ready, repeat(unit_m))
    except InputError:
        yield from zip(sync.flush(), repeat(unit_m))
        raise
    yield from zip(sync.flush(), repeat(unit_m))
    if sync.late:
        log.warning("left out %d images that were recorded after a newer one", sync.late)

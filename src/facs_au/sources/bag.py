"""A bag's camera topics as frames, paired and decoded exactly as the live node does it."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

from facs_au.errors import InputError
from facs_au.frame import Camera, ImageHeader
from facs_au.sources.bag_file import BagFile
from facs_au.sources.decode import decode_frame, is_rectified, stamp_ns_of, stamp_of
from facs_au.sources.presets import Topics
from facs_au.sources.source import Readings, Source, Unreadable, log
from facs_au.sources.sync import Matched, Synchronizer
from facs_au.sources.topics import OFF, choose_topics

_IMAGE_TYPES = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage")
_INFO_TYPE = "sensor_msgs/msg/CameraInfo"


def open_bag(path: Path, camera: Camera | None, preset: str | None, named: Topics) -> Source:
    bag = BagFile(path)

    @cache
    def frame_of(topic: str) -> str:
        return bag.message(next(bag.records([topic]))).header.frame_id.lstrip("/")

    images = [topic for topic, kind in bag.types.items() if kind in _IMAGE_TYPES]
    infos = [topic for topic, kind in bag.types.items() if kind == _INFO_TYPE]
    try:
        named = named._replace(camera_info=OFF) if camera else named
        topics = choose_topics(images, infos, frame_of, preset=preset, named=named)
    except InputError as error:
        bag.close()
        raise InputError(f"{path}: {error}") from error
    return Source(_readings(bag, topics, camera), bag.counts.get(str(topics.rgb)), release=bag.close)


def _readings(bag: BagFile, topics: Topics, camera: Camera | None) -> Readings:
    rectified = is_rectified(str(topics.rgb))
    for matched in _matches(bag, topics):
        try:
            frame = decode_frame(matched, rectified=rectified, warn=log.warning)
        except InputError as error:
            yield Unreadable(matched.stamp, f"{topics.rgb}: {error}")
        else:
            header = ImageHeader(
                stamp_ns_of(matched.image) or round(matched.stamp * 1e9), matched.image.header.frame_id
            )
            yield replace(frame, camera=camera or frame.camera, header=header)


def _matches(bag: BagFile, topics: Topics) -> Iterator[Matched]:
    sync = Synchronizer(depth=bool(topics.depth), info=bool(topics.camera_info))
    try:
        for record in bag.records([topic for topic in topics if topic]):
            try:
                message = bag.message(record)
            except InputError as error:
                log.warning("skipped a message: %s", error)
                continue
            stamp = stamp_of(message) or record.time_ns / 1e9  # some publishers leave the header empty
            if record.topic == topics.rgb:
                yield from sync.add_image(stamp, message)
            elif record.topic == topics.depth:
                yield from sync.add_depth(stamp, message)
            else:
                yield from sync.add_info(message)
    except InputError:
        yield from sync.flush()
        raise
    yield from sync.flush()
    if sync.late:
        log.warning("left out %d images that were recorded after a newer one", sync.late)

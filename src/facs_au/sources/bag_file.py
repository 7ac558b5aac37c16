"""The messages of a ROS 1 or ROS 2 bag, whole or unfinished, read without ROS."""

from collections.abc import Collection, Iterator
from contextlib import ExitStack
from itertools import chain, islice
from pathlib import Path
from typing import Any

from natsort import natsorted
from rosbags import rosbag1, rosbag2
from rosbags.serde import SerdeError
from rosbags.typesys import Stores, TypesysError, get_types_from_msg, get_typestore

from facs_au.errors import InputError
from facs_au.sources.chunks import check_chunks
from facs_au.sources.kinds import ROS1_SUFFIXES, storage_files
from facs_au.sources.unfinished import Record, has_known_start, scan

_SURVEYED = 5000  # messages of an unfinished bag in which its topics are looked for


class BagFile:
    """types: each topic's message type. counts: each topic's number of messages, if the bag has an index."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._is_ros1 = path.is_file() and path.name.endswith(ROS1_SUFFIXES)
        # sensor_msgs' images have had one layout in each ROS, so a bag's own definitions need not be parsed.
        self._store = get_typestore(Stores.ROS1_NOETIC if self._is_ros1 else Stores.ROS2_HUMBLE)
        self._open = ExitStack()
        self._readers: list[Any] = []
        self._unfinished: list[Path] = []
        self.types: dict[str, str] = {}
        self.counts: dict[str, int] = {}
        try:
            self._open_parts()
        except InputError:
            self.close()
            raise

    def _open_parts(self) -> None:
        # A ROS 2 recorder writes metadata.yaml last, so an unfinished bag has only its storage files.
        parts = natsorted(storage_files(self.path), key=str) if self.path.is_dir() else [self.path]
        if (self.path / "metadata.yaml").is_file() and self._open_indexed(self.path) is None:
            parts = []
        for part in parts:
            if error := self._open_indexed(part):
                if not has_known_start(part):
                    raise InputError(f"{part} is not a bag, or is damaged or cut off: {error}")
                self._unfinished.append(part)
        for connection in chain.from_iterable(reader.connections for reader in self._readers):
            if connection.msgcount:
                self.types[connection.topic] = connection.msgtype
                self.counts[connection.topic] = self.counts.get(connection.topic, 0) + connection.msgcount
        for part in self._unfinished:
            self.types.update((record.topic, record.type) for record in islice(scan(part), _SURVEYED))
            self.counts.clear()
        if not self.types:
            raise InputError(
                f"{self.path} " + ("is cut off before its first message" if self._unfinished else "is empty")
            )

    def _open_indexed(self, path: Path) -> str | None:
        """Returns why it failed, if it did."""
        try:
            reader = rosbag1.Reader(path) if self._is_ros1 else rosbag2.Reader(path)
            self._readers.append(self._open.enter_context(reader))
        except Exception as error:  # rosbags lets the errors of its parsers and codecs through as they are
            return _one_line(error)
        check_chunks(reader, path)
        return None

    def records(self, topics: Collection[str]) -> Iterator[Record]:
        """These topics' messages, still serialised, in the order of recording. Raises where a bag breaks off."""
        try:
            for reader in self._readers:
                wanted = [connection for connection in reader.connections if connection.topic in topics]
                for connection, time_ns, data in reader.messages(wanted) if wanted else ():
                    yield Record(connection.topic, connection.msgtype, time_ns, data)
        except Exception as error:  # as above
            raise InputError(f"{self.path} is damaged part-way: {_one_line(error)}") from error
        for part in self._unfinished:
            yield from (record for record in scan(part) if record.topic in topics)
        if self._unfinished:
            raise InputError(f"{self._unfinished[0]} is cut off: it ends without its index")

    def learn_type(self, topic: str) -> None:
        """Take the definition of a topic's messages from the bag, for a type that is not one of ROS's own."""
        kind = self.types[topic]
        texts = (each.msgdef.data for reader in self._readers for each in reader.connections if each.topic == topic)
        try:
            if kind not in self._store.types:
                types = get_types_from_msg(next(filter(None, texts)), kind)
                self._store.register({name: each for name, each in types.items() if name not in self._store.types})
        except (StopIteration, TypesysError) as error:
            raise InputError(f"{self.path} holds no usable definition of {kind}, the type of {topic}") from error

    def message(self, record: Record) -> Any:
        deserialize = self._store.deserialize_ros1 if self._is_ros1 else self._store.deserialize_cdr
        try:
            return deserialize(record.data, record.type)
        except SerdeError as error:
            raise InputError(f"a message on {record.topic} is cut off or damaged") from error

    def close(self) -> None:
        self._open.close()


def _one_line(error: Exception) -> str:
    return " ".join(str(error).split()) or type(error).__name__

"""The messages of a ROS 1 or ROS 2 bag, whole or unfinished, read without ROS."""

from collections.abc import Collection, Iterator
from contextlib import ExitStack, suppress
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import msgspec
from natsort import natsorted
from rosbags import rosbag1, rosbag2
from rosbags.serde import SerdeError
from rosbags.typesys import Stores, TypesysError, get_types_from_msg, get_typestore

from facs_au.errors import InputError
from facs_au.sources.kinds import ROS1_SUFFIXES, storage_files
from facs_au.sources.unfinished import Record, has_known_start, scan
from facs_au.sources.unpacking import ZSTD_MAGIC, unpack, unpack_file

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
        self._lack = ""  # why the bag is not whole
        self.types: dict[str, str] = {}
        self.counts: dict[str, int] = {}
        try:
            for part in _parts(path):
                self._open_part(part)
            self._survey()
        except InputError as error:
            self.close()
            raise InputError(f"{path}: {error}") from error

    def _open_part(self, part: Path) -> None:
        """rosbags could open a ROS 2 folder whole, but would unpack its files and messages with no limit."""
        if not part.is_file():
            self._lack = f"{part.name} is missing"
            return
        if part.suffix == ".zstd":
            packed, part = part, Path(self._open.enter_context(TemporaryDirectory()), part.stem)
            unpack_file(packed, part)
        try:
            reader = rosbag1.Reader(part) if self._is_ros1 else rosbag2.Reader(part)
            self._readers.append(self._open.enter_context(reader))
        except InputError:
            raise
        except Exception as error:  # rosbags lets the errors of its parsers and codecs through as they are
            if has_known_start(part):
                self._unfinished.append(part)
            elif not self._readers:  # after whole files, this is one that the recorder had only just made
                raise InputError(f"it is not a bag, or is damaged or cut off: {_one_line(error)}") from error
            self._lack = f"{part.name} lacks its end"

    def _survey(self) -> None:
        for connection in chain.from_iterable(reader.connections for reader in self._readers):
            if connection.msgcount:
                self.types[connection.topic] = connection.msgtype
                self.counts[connection.topic] = self.counts.get(connection.topic, 0) + connection.msgcount
        for part in self._unfinished:
            self.types.update((record.topic, record.type) for record in islice(scan(part), _SURVEYED))
            self.counts.clear()
        if not self.types:
            raise InputError("it is cut off, and no message can be read" if self._lack else "it is empty")

    def records(self, topics: Collection[str]) -> Iterator[Record]:
        """These topics' messages, still serialised, in the order of recording. Raises where a bag breaks off."""
        try:
            for record in self._stored(topics):
                # No CDR message begins as zstd does, and an unfinished bag has no metadata to say which it holds.
                packed = not self._is_ros1 and record.data[:4] == ZSTD_MAGIC
                yield record._replace(data=unpack("zstd", record.data)) if packed else record
        except InputError as error:
            raise InputError(f"{self.path}: {error}") from error
        except Exception as error:  # as above
            raise InputError(f"{self.path} is damaged part-way: {_one_line(error)}") from error
        if self._lack:
            raise InputError(f"{self.path} is cut off: {self._lack}")

    def _stored(self, topics: Collection[str]) -> Iterator[Record]:
        for reader in self._readers:
            wanted = [connection for connection in reader.connections if connection.topic in topics]
            for connection, time_ns, data in reader.messages(wanted) if wanted else ():
                yield Record(connection.topic, connection.msgtype, time_ns, data)
        for part in self._unfinished:
            yield from (record for record in scan(part) if record.topic in topics)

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


def _parts(path: Path) -> list[Path]:
    """A bag's files in order. A ROS 2 recorder writes metadata.yaml last, so an unfinished bag has no such list."""
    if not path.is_dir():
        return [path]
    with suppress(OSError, LookupError, TypeError, msgspec.DecodeError):
        metadata = msgspec.yaml.decode((path / "metadata.yaml").read_bytes())["rosbag2_bagfile_information"]
        listed = [path / Path(name).name for name in metadata["relative_file_paths"]]
        if any(map(Path.is_file, listed)):
            return listed
    # A file that was being packed stands beside its .zstd.
    files = storage_files(path)
    return natsorted((file for file in files if file.with_suffix("") not in files), key=str)


def _one_line(error: Exception) -> str:
    return " ".join(str(error).split()) or type(error).__name__

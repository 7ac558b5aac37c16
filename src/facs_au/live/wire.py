"""Makes ROS messages from plain values, by the types that their definitions give.

A message is a dict of those fields that are not zero. A header is an `ImageHeader`, a time or duration is an int of
nanoseconds, a uint8[] is bytes, and any other array of numbers is a sequence or a NumPy array of any shape.
"""

import re
from collections.abc import Callable, Mapping
from functools import cache
from importlib import import_module
from typing import Any

import numpy as np

from facs_au.frame import ImageHeader
from facs_au.sources.decode import stamp_ns_of

Fields = Mapping[str, Any]
_IDL_NAMES = {"float": "float32", "double": "float64", "boolean": "bool"}
_NUMBERS = {"bool", "float32", "float64", *(f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64))}


class Builder:
    """describe: a message type's class, and the type of each field as in "float32[3]" or "sequence<float>".
    special: makes the values of those field types in which the ROS versions differ.
    """

    def __init__(
        self, describe: Callable[[str], tuple[Any, Mapping[str, str]]], special: Mapping[str, Callable[[Any], Any]]
    ) -> None:
        self._describe, self._special = describe, special
        self.maker = cache(self._maker)

    def _maker(self, kind: str) -> Callable[[Any], Any]:
        """Every number becomes Python's own int, float or bool: ROS 2 aborts the process on any other."""
        kind = re.sub(r"^sequence<([^,>]+).*", r"\1[]", kind)
        item, bracket, _ = kind.partition("[")
        item = _IDL_NAMES.get(item, item)
        if kind in self._special:
            return self._special[kind]
        if item in _NUMBERS:
            return lambda value: np.asarray(value, item).reshape(-1 if bracket else ()).tolist()
        if bracket:
            return lambda values: list(map(self.maker(item), values))
        if kind == "string":
            return str
        message_class, types = self._describe(kind)
        makers = {name.lower(): (name, self.maker(each)) for name, each in types.items()}  # ROS 1 has K, and ROS 2 k

        def make(fields: Fields | ImageHeader) -> Any:
            if isinstance(fields, ImageHeader):
                fields = {"stamp": fields.stamp_ns, "frame_id": fields.frame_id}
            return message_class(**{makers[name][0]: makers[name][1](value) for name, value in fields.items()})

        return make


def ros_class(kind: str, module: str = "msg") -> Any:
    """The generated class of a message or service type. Both ROS versions keep it in the same place."""
    package, name = kind.split("/")
    return getattr(import_module(f"{package}.{module}"), name)


def header_of(message: Any) -> ImageHeader:
    return ImageHeader(stamp_ns_of(message), message.header.frame_id)


def nanoseconds(seconds: float) -> int:
    """ROS has no time before 0."""
    whole, part = divmod(max(seconds, 0.0), 1)
    return int(whole) * 10**9 + round(part * 1e9)


def xyz(vector: Any) -> Fields:
    """A Point or Vector3, or of four numbers a Quaternion."""
    return dict(zip("xyzw", vector, strict=False))


def image_fields(header: ImageHeader, pixels: np.ndarray, encoding: str) -> Fields:
    size = {"height": len(pixels), "width": pixels.shape[1], "step": pixels[0].nbytes}
    return {"header": header, "encoding": encoding, "data": pixels.tobytes(), **size}

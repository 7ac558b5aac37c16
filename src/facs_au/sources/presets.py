"""The camera drivers' topics, from config/cameras.yaml."""

from collections.abc import Collection, Iterable
from functools import cache
from typing import NamedTuple

import msgspec

from facs_au.errors import SettingsError
from facs_au.settings import CONFIG

DEFAULT_PRESET = "kinect1"
TRANSPORTS = ("", "/compressedDepth", "/compressed")


class Topics(NamedTuple):
    """One camera's topics; None where there is none."""

    rgb: str | None = None
    depth: str | None = None
    camera_info: str | None = None


class Preset(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The names under which a driver may publish each stream, best first."""

    rgb: tuple[str, ...]
    depth: tuple[str, ...]
    camera_info: tuple[str, ...]

    @property
    def usual(self) -> Topics:
        """The topics of the driver with its default settings."""
        return Topics(*(names[0] if names else None for names in (self.rgb, self.depth, self.camera_info)))


def first_present(names: Iterable[str], topics: Collection[str]) -> str | None:
    """The first of `names` that is among `topics`, raw or else compressed."""
    return next((name + suffix for name in names for suffix in TRANSPORTS if name + suffix in topics), None)


@cache
def presets() -> dict[str, Preset]:
    path = CONFIG / "cameras.yaml"
    try:
        return msgspec.yaml.decode(path.read_bytes(), type=dict[str, Preset])
    except msgspec.DecodeError as error:
        raise SettingsError(f"{path}: {' '.join(str(error).split())}") from error


def load_preset(name: str = DEFAULT_PRESET) -> Preset:
    if name not in presets():
        raise SettingsError(f"there is no camera preset {name!r}; choose from {', '.join(presets())}")
    return presets()[name]

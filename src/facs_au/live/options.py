"""What a launch's arguments choose. Every node reads it from its parameters."""

import re
from array import array
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec

from facs_au.errors import SettingsError
from facs_au.live.node import Node
from facs_au.model import OPENFACE, OWN_LANDMARKS, Model
from facs_au.settings import Settings, load_settings
from facs_au.sources.presets import DEFAULT_PRESET, Preset, load_preset
from facs_au.sources.topics import OFF, info_beside

TOPIC_NAME = re.compile(r"(?!.*//)([~/A-Za-z][\w/]*)?", re.ASCII)
Arguments = TypeVar("Arguments")


def parse_arguments(values: Mapping[str, Any], kind: type[Arguments]) -> Arguments:
    """A launch's arguments as a struct. An empty one is not given."""
    try:
        return msgspec.convert({key: value for key, value in values.items() if value != ""}, kind, strict=False)
    except msgspec.ValidationError as error:
        raise SettingsError(str(error).replace("`$.", "`")) from error


def _named(topic: str, otherwise: tuple[str, ...]) -> tuple[str, ...]:
    if not TOPIC_NAME.fullmatch(topic):
        raise SettingsError(f"{topic!r} is not a valid topic name")
    return () if topic == OFF else (topic,) if topic else otherwise


def _as_text(value: Any) -> str:
    """As a launch argument, whichever type ROS has read into a parameter such as `aus:=[6,12]` or `video:=0`."""
    return ",".join(map(str, value)) if isinstance(value, list | array) else str(value)


def _about(text: str, **limits: Any) -> msgspec.Meta:
    return msgspec.Meta(description=text, **limits)


class Options(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The launch arguments of the same names. Empty means not given."""

    camera: Annotated[str, _about("a preset of config/cameras.yaml")] = ""
    rgb: Annotated[str, _about("the colour or infrared topic, in place of the preset's")] = ""
    depth: Annotated[str, _about("the depth topic, registered to rgb, or none")] = ""
    camera_info: Annotated[str, _about("the camera_info topic of rgb, or none")] = ""
    bag: Annotated[str, _about("a ROS 1 or ROS 2 bag to play in place of a camera")] = ""
    video: Annotated[str, _about("a video or a folder of images to play, or a webcam's number")] = ""
    speed: Annotated[float, _about("of playing; 0 is as fast as the nodes can work", ge=0)] = 1.0
    done: Annotated[str, _about("an empty file to make once the whole recording is through")] = ""
    model: Annotated[str, _about("a model file, or a bundled model's name")] = ""
    settings: Annotated[str, _about("a YAML file with changes to config/default.yaml")] = ""
    neutral: Annotated[str, _about("a neutral profile from facs-au calibrate")] = ""
    aus: Annotated[str | int | tuple[int, ...], _about("the AUs to estimate, as in 6,12")] = ""
    landmarks: Annotated[str, _about("mediapipe, or openface to take OpenFace's in place of images")] = OWN_LANDMARKS
    openface: Annotated[str, _about("OpenFace's topic, or the CSV that it is writing")] = ""
    hri: Annotated[bool, _about("publish the ROS4HRI topics too")] = False
    expression: Annotated[bool, _about("publish the prototypical expression that the AUs form")] = False
    last_topic: Annotated[str, _about("the pipeline's last topic, which paces a recording")] = ""
    map: Annotated[str, _about("the robot face's YAML map from AUs to joints")] = ""
    range: Annotated[str, _about("how far the person's face moves, from facs-au calibrate --range")] = ""
    vehicle_speed: Annotated[str, _about("the driver monitor's topic of the speed in m/s")] = ""

    def __post_init__(self) -> None:
        if self.landmarks not in (OWN_LANDMARKS, OPENFACE):
            raise SettingsError(f"landmarks is {OWN_LANDMARKS} or {OPENFACE}, not {self.landmarks!r}")
        if self.openface and (self.landmarks != OPENFACE or self.recording):
            raise SettingsError(f"openface goes with landmarks:={OPENFACE}, and not with bag or video")
        if not TOPIC_NAME.fullmatch(self.vehicle_speed):
            raise SettingsError(f"vehicle_speed is a topic, not {self.vehicle_speed!r}")
        if self.hri and self.landmarks == OPENFACE:
            raise SettingsError(f"hri needs the camera's images, and landmarks:={OPENFACE} reads none")

    @classmethod
    def parse(cls, values: Mapping[str, Any]) -> "Options":
        return parse_arguments(values, cls)

    @classmethod
    def of(cls, node: Node) -> "Options":
        texts = {field.name: field.type.__metadata__[0].description for field in msgspec.structs.fields(cls)}
        return cls.parse({name: _as_text(value) for name, value in node.parameters(texts).items()})

    @property
    def recording(self) -> str:
        """The file to play, if any."""
        return self.bag or self.video

    @property
    def follows_csv(self) -> bool:
        """Whether `openface` names a file, which need not exist yet, and not a topic."""
        return self.openface.lower().endswith(".csv")

    def chosen_aus(self) -> tuple[int, ...] | None:
        """From a number, a list, or text such as "12", "6,12" or "[AU06, AU12]"; None for all."""
        if not isinstance(self.aus, str):
            return ((self.aus,) if isinstance(self.aus, int) else self.aus) or None
        words = [word.removeprefix("au") for word in re.findall(r"[^\s,\[\]]+", self.aus.lower())]
        if not all(word.isdecimal() for word in words):
            raise SettingsError(f"aus takes AU numbers such as 6,12 and not {self.aus!r}")
        return tuple(map(int, words)) or None

    def camera_topics(self) -> Preset:
        """The preset's topics, with those that the options name in their place."""
        preset = load_preset(self.camera or DEFAULT_PRESET)
        if self.rgb == OFF:
            raise SettingsError(f"depth and camera_info can be {OFF}, but not rgb")
        infos = preset.camera_info
        if self.rgb and not self.rgb.startswith(preset.rgb):
            infos = (info_beside(self.rgb),)
        return Preset(_named(self.rgb, preset.rgb), _named(self.depth, preset.depth), _named(self.camera_info, infos))

    def load_model(self) -> Model:
        return Model.load(self.model or (OPENFACE if self.landmarks == OPENFACE else None))

    def load_settings(self) -> Settings:
        return load_settings(self.settings or None)

    def with_absolute_paths(self) -> "Options":
        """For nodes, whose working directory is not the user's. What is no file, as a bundled model's name, stays."""
        names = "bag", "video", "model", "settings", "neutral", "map", "range"
        paths = {name: getattr(self, name) for name in names}
        found = {name: Path(text).expanduser() for name, text in paths.items() if text}
        absolute = {name: str(path.absolute()) for name, path in found.items() if path.exists()}
        for name in ["done"] * bool(self.done) + ["openface"] * self.follows_csv:  # which need not exist yet
            absolute[name] = str(Path(getattr(self, name)).expanduser().absolute())
        return msgspec.structs.replace(self, **absolute)

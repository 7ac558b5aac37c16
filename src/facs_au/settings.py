"""The settings' types and ranges. Their defaults and meanings stand in config/default.yaml alone."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec
import yaml

from facs_au.errors import SettingsError

CONFIG = Path(__file__).with_name("config")

Share = Annotated[float, msgspec.Meta(ge=0, le=1)]
Seconds = Annotated[float, msgspec.Meta(ge=0, le=86_400)]
Period = Annotated[float, msgspec.Meta(gt=0, le=86_400)]
Threshold = Annotated[float, msgspec.Meta(gt=0, le=1)]
Degrees = Annotated[float, msgspec.Meta(ge=-90, le=90)]
Metres = Annotated[float, msgspec.Meta(ge=-10, le=10)]
Checked = TypeVar("Checked")


class Section(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A group of settings."""


class LandmarkSettings(Section, frozen=True):
    max_faces: Annotated[int, msgspec.Meta(ge=1, le=1000)] | None
    min_detection_score: Share
    min_confidence: Share
    search_interval_s: Seconds
    keep_id_s: Seconds | None


class NeutralSettings(Section, frozen=True):
    adapt: bool
    memory_s: Annotated[float, msgspec.Meta(ge=1, le=86_400)]


class IntensitySettings(Section, frozen=True):
    smoothing_s: Annotated[float, msgspec.Meta(ge=0, le=2)]
    max_blink_s: Seconds


class ActivationSettings(Section, frozen=True):
    threshold: Share
    hysteresis: Share
    rare_share: Share | None
    landmark_constraint: bool
    au_constraint: bool


class SeatSettings(Section, frozen=True):
    position_m: tuple[Metres, Metres, Metres] | None
    radius_m: Annotated[float, msgspec.Meta(gt=0, le=10)]


class LifeSettings(Section, frozen=True):
    move_within_s: Period
    blink_within_s: Period


class EyeSettings(Section, frozen=True):
    blink: Threshold
    open: Threshold
    shut: Threshold
    reopened: Threshold
    perclos_from: Threshold
    max_laugh_s: Seconds
    max_blink_s: Period
    microsleep_s: Period
    sleep_s: Period
    unresponsive_s: Period
    window_s: Annotated[float, msgspec.Meta(ge=15, le=3600)]

    def __post_init__(self) -> None:
        if not self.blink <= self.reopened <= self.shut:
            raise ValueError("blink, reopened and shut must rise in that order")
        if not self.max_blink_s <= self.microsleep_s <= self.sleep_s <= self.unresponsive_s:
            raise ValueError("max_blink_s, microsleep_s, sleep_s and unresponsive_s must rise in that order")


class YawnSettings(Section, frozen=True):
    jaw: Threshold
    least_s: Period
    max_smile: Threshold


class ZoneSettings(Section, frozen=True):
    yaw: tuple[float, float]
    pitch: tuple[float, float]

    def __post_init__(self) -> None:
        if not all(-180 <= low <= high <= 180 for low, high in (self.yaw, self.pitch)):
            raise ValueError("yaw and pitch are each [from, to] in rising order, within 180 degrees")


class AttentionSettings(Section, frozen=True):
    road_degrees: tuple[Degrees, Degrees] | None
    head_degrees: Annotated[float, msgspec.Meta(gt=0, le=180)]
    gaze_degrees: Annotated[float, msgspec.Meta(gt=0, le=180)]
    glance_s: Period
    glances_s: Period
    glances_within_s: Period
    return_s: Period
    eyes_return_s: Period
    min_speed_mps: Annotated[float, msgspec.Meta(ge=0, le=100)]
    right_hand_drive: bool
    zones: dict[str, ZoneSettings]

    def __post_init__(self) -> None:
        if self.zones.keys() & {"", "road", "other"}:
            raise ValueError("a zone cannot be named road or other; road_degrees and gaze_degrees set the road")


class DrowsinessSettings(Section, frozen=True):
    memory_s: Period
    tired_perclos: Threshold
    drowsy_perclos: Threshold
    tired_yawns: Annotated[int, msgspec.Meta(ge=1)]
    tired_blink_s: Period
    nod_degrees: Annotated[float, msgspec.Meta(gt=0, le=180)]
    tired_nods: Annotated[int, msgspec.Meta(ge=1)]
    drowsy_nods: Annotated[int, msgspec.Meta(ge=1)]

    def __post_init__(self) -> None:
        if self.tired_perclos > self.drowsy_perclos:
            raise ValueError("tired_perclos must not be above drowsy_perclos")


class DriverSettings(Section, frozen=True):
    min_confidence: Share
    min_fps: Annotated[float, msgspec.Meta(ge=0, le=1000)]
    degraded_after_s: Period
    seat: SeatSettings
    life: LifeSettings
    eyes: EyeSettings
    yawn: YawnSettings
    attention: AttentionSettings
    drowsiness: DrowsinessSettings


class RobotSettings(Section, frozen=True):
    min_confidence: Share
    hold_s: Seconds
    ease_s: Period


class Settings(Section, frozen=True):
    landmarks: LandmarkSettings
    neutral: NeutralSettings
    intensity: IntensitySettings
    activation: ActivationSettings
    driver: DriverSettings
    robot: RobotSettings


def load_settings(changes: str | Path | Mapping[str, Any] | None = None) -> Settings:
    """The defaults, with the changes that a YAML file or a nested mapping names."""
    origin = "settings"
    if isinstance(changes, str | Path):
        origin, changes = str(changes), read_yaml(Path(changes))
    return checked(_merge(read_yaml(CONFIG / "default.yaml"), changes), Settings, origin)


def checked(values: Any, kind: type[Checked], origin: str) -> Checked:
    """What YAML gave, as `kind`. An error names the origin and the key."""
    try:
        return msgspec.convert(values, kind, strict=False)
    except msgspec.ValidationError as error:
        raise SettingsError(f"{origin}: {str(error).replace('`$.', '`')}") from error


class _NoRepeatedKeys(yaml.SafeLoader):
    """PyYAML would keep the last of two entries with one key, and drop the first without a word."""

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node, lines = super().compose_mapping_node(anchor), dict[str, int]()
        for key in (key for key, _ in node.value if isinstance(key, yaml.ScalarNode) and key.value != "<<"):
            line = key.start_mark.line + 1
            if key.value in lines:
                raise yaml.YAMLError(f"the key `{key.value}` is repeated, in lines {lines[key.value]} and {line}")
            lines[key.value] = line
        return node


def read_yaml(path: Path) -> Any:
    try:
        return yaml.load(path.read_bytes(), _NoRepeatedKeys)
    except OSError as error:
        raise SettingsError(f"cannot read the settings {path}: {error.strerror}") from error
    except yaml.YAMLError as error:
        raise SettingsError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from error


def _merge(defaults: Any, changes: Any) -> Any:
    if not isinstance(defaults, Mapping):
        return changes
    if changes is None:  # an empty file, or a section whose lines are all commented out
        return defaults
    if not isinstance(changes, Mapping):
        return changes
    return {**defaults, **{key: _merge(defaults.get(key), value) for key, value in changes.items()}}

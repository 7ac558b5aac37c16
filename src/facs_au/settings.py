"""The settings' types and ranges. Their defaults and meanings stand in config/default.yaml alone."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import msgspec
import yaml

from facs_au.errors import SettingsError

CONFIG = Path(__file__).with_name("config")

Share = Annotated[float, msgspec.Meta(ge=0, le=1)]
Seconds = Annotated[float, msgspec.Meta(ge=0, le=86_400)]


class Section(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A group of settings."""


class LandmarkSettings(Section, frozen=True):
    max_faces: Annotated[int, msgspec.Meta(ge=1, le=32)]
    min_detection_score: Share
    min_confidence: Share
    search_interval_s: Seconds
    keep_id_s: Seconds


class NeutralSettings(Section, frozen=True):
    adapt: bool
    memory_s: Annotated[float, msgspec.Meta(ge=1, le=86_400)]


class IntensitySettings(Section, frozen=True):
    smoothing_s: Annotated[float, msgspec.Meta(ge=0, le=2)]
    max_blink_s: Seconds


class ActivationSettings(Section, frozen=True):
    threshold: Share
    hysteresis: Share
    landmark_constraint: bool
    au_constraint: bool


class Settings(Section, frozen=True):
    landmarks: LandmarkSettings
    neutral: NeutralSettings
    intensity: IntensitySettings
    activation: ActivationSettings


def load_settings(changes: str | Path | Mapping[str, Any] | None = None) -> Settings:
    """The defaults, with the changes that a YAML file or a nested mapping names."""
    origin = "settings"
    if isinstance(changes, str | Path):
        origin, changes = str(changes), _read(Path(changes))
    try:
        return msgspec.convert(_merge(_read(CONFIG / "default.yaml"), changes), Settings, strict=False)
    except msgspec.ValidationError as error:
        raise SettingsError(f"{origin}: {str(error).replace('`$.', '`')}") from error


def _read(path: Path) -> Any:
    try:
        return yaml.safe_load(path.read_bytes())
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

"""The model file: what each stage learned, and a manifest of what that is."""

from dataclasses import dataclass
from pathlib import Path

import msgspec

from facs_au.common.files import read_archive, write_archive
from facs_au.errors import ModelError
from facs_au.model.manifest import OPENFACE, OWN_LANDMARKS, ModelInfo, Part
from facs_au.model.migrations import migrated_model

__all__ = ["BUNDLED", "OPENFACE", "OWN_LANDMARKS", "Model", "ModelInfo", "Part", "model_path"]
FORMAT_VERSION = 5
BUNDLED = Path(__file__).parents[1] / "models"
BUNDLED_NAMES = ("default", "geometry", OPENFACE)


def model_path(source: str | Path | None) -> Path:
    """The file that `Model.load` opens."""
    name = source or "default"
    return BUNDLED / f"{name}.npz" if str(name) in BUNDLED_NAMES else Path(name)


@dataclass(frozen=True)
class Model:
    info: ModelInfo
    parts: dict[str, Part]  # by stage: "features", "intensity", "activation"

    @classmethod
    def load(cls, source: str | Path | None = None) -> "Model":
        """Open a model file of any released format, or a bundled model by name. None is "default"."""
        path = model_path(source)
        header, arrays = read_archive(path, "model", FORMAT_VERSION)
        parts: dict[str, Part] = {}
        for key, array in arrays.items():
            stage, _, name = key.partition(".")
            parts.setdefault(stage, {})[name] = array
        try:
            info = msgspec.convert(header, ModelInfo, str_keys=True)
            info, parts = migrated_model(header["version"], info, parts)
        except (IndexError, KeyError, TypeError, ValueError) as error:
            raise ModelError(f"the model {path} is damaged: {error}") from error
        return cls(info, parts)

    def save(self, path: Path) -> None:
        arrays = {f"{stage}.{name}": array for stage, part in self.parts.items() for name, array in part.items()}
        write_archive(path, "model", FORMAT_VERSION, msgspec.to_builtins(self.info), arrays)

    def part(self, stage: str) -> Part:
        if stage not in self.parts:
            raise ModelError(f"the model has no {stage} part; train it again with `facs-au train`")
        return self.parts[stage]

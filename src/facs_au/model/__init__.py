"""The model file: what each stage learned, and what it was learned from."""

from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np

from facs_au.common.files import read_archive, write_archive
from facs_au.errors import ModelError

FORMAT_VERSION = 3
BUNDLED = Path(__file__).parents[1] / "models"
OWN_LANDMARKS, OPENFACE = "mediapipe", "openface"  # the second also names the bundled model for them
Part = dict[str, np.ndarray]


def model_path(source: str | Path | None) -> Path:
    """The file that `Model.load` opens."""
    bundled = {path.stem: path for path in BUNDLED.glob("*.npz")}
    return bundled.get(str(source or "default")) or Path(source or BUNDLED / "default.npz")


class ModelInfo(msgspec.Struct, frozen=True):
    channels: tuple[str, ...]  # of `aus.CHANNELS`
    landmark_source: str
    data: str  # what it was trained on, with credit


@dataclass(frozen=True)
class Model:
    info: ModelInfo
    parts: dict[str, Part]  # by stage: "features", "intensity", "activation"

    @classmethod
    def load(cls, source: str | Path | None = None) -> "Model":
        """Open a model file, or a bundled model by name: "default" (also for None) or "geometry"."""
        path = model_path(source)
        header, arrays = read_archive(path, "model", FORMAT_VERSION)
        try:
            info = msgspec.convert(header, ModelInfo)
        except msgspec.ValidationError as error:
            raise ModelError(f"the model {path} is damaged: {error}") from error
        parts: dict[str, Part] = {}
        for key, array in arrays.items():
            stage, _, name = key.partition(".")
            parts.setdefault(stage, {})[name] = array
        return cls(info, parts)

    def save(self, path: Path) -> None:
        arrays = {f"{stage}.{name}": array for stage, part in self.parts.items() for name, array in part.items()}
        write_archive(path, "model", FORMAT_VERSION, msgspec.to_builtins(self.info), arrays)

    def part(self, stage: str) -> Part:
        if stage not in self.parts:
            raise ModelError(f"the model has no {stage} part; train it again with `facs-au train`")
        return self.parts[stage]

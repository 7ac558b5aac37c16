"""A person's neutral face, as it is saved."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from facs_au.common.crops import VIEW_SIZE
from facs_au.common.files import read_archive, write_archive
from facs_au.errors import ModelError
from facs_au.model.migrations import whole_descriptor
from facs_au.results import STORED_FIELDS, Landmarks

KIND, FORMAT_VERSION = "neutral profile", 3
MAX_SAMPLES = 16


@dataclass(frozen=True, eq=False)
class NeutralProfile:
    """A few frames at rest, small grey crops included, rather than one model's numbers: so it suits every model."""

    samples: tuple[Landmarks, ...]
    frames: int  # how many it was chosen from
    settled: bool  # whether the recording was long enough by the entropy test

    def save(self, path: str | Path) -> None:
        arrays = {name: np.array([getattr(sample, name) for sample in self.samples]) for name in STORED_FIELDS}
        header = {"frames": self.frames, "settled": self.settled}
        write_archive(Path(path), KIND, FORMAT_VERSION, header, arrays, private=True)

    @classmethod
    def load(cls, path: str | Path) -> "NeutralProfile":
        header, arrays = read_archive(Path(path), KIND, FORMAT_VERSION)
        try:
            arrays["descriptor"] = np.array([whole_descriptor(each) for each in arrays["descriptor"]])
            rows = zip(*(arrays[name] for name in STORED_FIELDS), strict=True)
            samples = tuple(Landmarks(*values) for values in rows)
            first = samples[0]
            side = max(len(first.crop), VIEW_SIZE)
            if (first.points_m.shape, first.crop.shape) != ((68, 3), (side, side)):
                raise ValueError("arrays of the wrong shape")
            if not all(np.isfinite(array).all() for array in arrays.values()):
                raise ValueError("numbers that are not finite")
            return cls(samples[:MAX_SAMPLES], int(header["frames"]), bool(header["settled"]))
        except (IndexError, KeyError, TypeError, ValueError) as error:
            raise ModelError(f"the {KIND} {path} is damaged ({error}); calibrate again") from error

"""Labelled sets on disk, each recognised by its layout."""

from collections.abc import Callable, Sequence
from pathlib import Path

from facs_au.datasets.labelled import Recording
from facs_au.datasets.real import holds_photo_labels
from facs_au.datasets.real_sets import load_photographs, load_real
from facs_au.datasets.rendered import load_rendered
from facs_au.datasets.sets import bosphorus, ckplus, disfa, gemep, manifest, semaine
from facs_au.datasets.sets.folders import matching
from facs_au.errors import InputError

# What marks a folder as each kind of set.
_LAYOUTS: dict[str, Callable[[Path], list[Recording]]] = {
    "cohn-kanade-images": ckplus.load,
    "BosphorusDB": bosphorus.load,
    "ActionUnit_Labels": disfa.load,
    "SEMAINE-Sessions": semaine.load,
    "train_001": gemep.load,
    "wild": load_real,
    "manifest.csv": lambda folder: manifest.load(matching(folder, "manifest.csv")[0]),
}


def load_sets(paths: Sequence[Path]) -> list[Recording]:
    if len({path.resolve() for path in paths}) < len(paths):
        raise InputError("a data set is given twice")
    return [recording for path in paths for recording in load_set(path)]


def load_set(path: Path) -> list[Recording]:
    """A manifest, what `facs-au synth` wrote, or the folder of CK+, Bosphorus, DISFA, SEMAINE or GEMEP-FERA."""
    if not path.is_dir():
        return load_photographs(path) if holds_photo_labels(path) else manifest.load(path)
    if any(path.glob("*/person.json")):
        return load_rendered(path)
    for mark, load in _LAYOUTS.items():
        if matching(path, mark):
            if recordings := load(path):
                return recordings
            raise InputError(f"{path} holds {mark}, but no images or videos with their labels")
    raise InputError(f"{path} holds no rendered people (see `facs-au synth`), and none of {', '.join(_LAYOUTS)}")

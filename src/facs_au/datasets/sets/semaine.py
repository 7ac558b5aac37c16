"""SEMAINE as FERA 2015 has it: videos with the spans in which six AUs are present."""

from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from facs_au.aus import AUS
from facs_au.datasets.labelled import Recording
from facs_au.datasets.labels import Coding, Labels
from facs_au.datasets.labels.codes import au_column
from facs_au.datasets.labels.timing import Axis
from facs_au.datasets.sets.folders import matching, only, people_of, read_bytes, read_numbers
from facs_au.datasets.sets.recordings import from_sequence
from facs_au.errors import InputError
from facs_au.sources.table import column_name

NAME = "SEMAINE"
CODED = (2, 12, 17, 25, 28, 45)  # a file has tiers for many more, which nobody filled in
FRAME_MS = 20
MAX_FRAMES = 1_000_000


def load(root: Path) -> list[Recording]:
    folders = [folder for folder in matching(root, "SEMAINE-Sessions/rec*/") if matching(folder, "*.eaf")]
    people = people_of(root, [folder.name for folder in folders])
    return [
        from_sequence(NAME, person, only(folder, "*.avi"), _labels(folder))
        for folder, person in zip(folders, people, strict=True)
    ]


def _labels(folder: Path) -> Labels:
    name, path = f"{folder.name}.txt", only(folder, "*.eaf")
    range_file = only(folder if matching(folder, name) else folder.parent, name)
    edges = read_numbers(range_file).ravel()
    if len(edges) != 2 or not 0 <= edges[0] <= edges[1] <= MAX_FRAMES:
        raise InputError(f"{range_file} should hold the first and the last coded frame")
    frames = np.arange(max(edges[0], 1), edges[1] + 1)
    coding, times_ms = Coding.blank(len(frames)), (frames - 1) * FRAME_MS
    for au, spans in _tiers(path).items():
        present = coding.presence[:, AUS.index(au)]
        present[:] = 0
        for start, end in spans:
            present[(start <= times_ms) & (times_ms < end)] = 1
    return Labels(str(path), Axis.FRAME, frames, coding)


def _tiers(path: Path) -> dict[int, list[tuple[int, int]]]:
    """Each AU's spans in milliseconds, from an ELAN file. An AU's own tier comes before that of its intensity."""
    tiers = {}
    try:
        document = ElementTree.fromstring(read_bytes(path))
        slots = {slot.get("TIME_SLOT_ID"): slot.get("TIME_VALUE", "") for slot in document.iter("TIME_SLOT")}
        for tier in document.iter("TIER"):
            name = column_name(tier.get("TIER_ID", ""))
            if (named := au_column(name)) and named.au in CODED and named.au not in tiers and "_int" not in name:
                tiers[named.au] = [
                    (int(slots[span.get("TIME_SLOT_REF1")]), int(slots[span.get("TIME_SLOT_REF2")]))
                    for span in tier.iter("ALIGNABLE_ANNOTATION")
                ]
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise InputError(f"{path} is damaged, or is not an ELAN file ({error})") from error
    if not tiers:
        raise InputError(f"{path} has no tier that is named for an AU, such as AU12")
    return tiers

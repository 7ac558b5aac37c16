"""A first pass over a recording, which finds each person's neutral face for the second."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing

import numpy as np

from facs_au.analyzer import Analyzer
from facs_au.errors import InputError
from facs_au.frame import Frame
from facs_au.neutral.survey import NeutralSurvey
from facs_au.offline.spool import FaceSpool, Place
from facs_au.results import Landmarks
from facs_au.sources.source import Reading, Unreadable

Tracked = tuple[Reading, list[Landmarks]]

SPOOL_BYTES = 1 << 30  # a quarter of an hour of one face
SURVEY_STRIDE = 4  # the frames between a track's surveyed ones add little but time
_NO_IMAGE = np.zeros((1, 1), np.uint8)


def after_survey(
    analyzer: Analyzer, first: Iterable[Tracked], again: Callable[[], Iterable[Tracked]], *, with_images: bool
) -> Iterator[Tracked]:
    """The frames of `first`, once all have been surveyed and the analyzer has each face's neutral face.

    The tracks are set aside, so that the tracker runs once, and come back with stand-ins for their images. Only if
    the images are needed or the tracks are too many, `again` reads and tracks the recording anew.
    """
    survey, seen = NeutralSurvey(analyzer.model.info.encoder), Counter[int]()
    kept: list[tuple[float, Place] | Unreadable] | None = None if with_images else []
    cut_off = None
    with closing(FaceSpool(SPOOL_BYTES)) as spool:
        try:
            for number, (reading, tracks) in enumerate(first):
                for face in tracks:
                    if seen[face.id] % SURVEY_STRIDE == 0:
                        survey.add(number, face.id, analyzer.features.observe(face))
                    seen[face.id] += 1
                if kept is None:
                    continue
                if isinstance(reading, Unreadable):
                    kept.append(reading)
                elif place := spool.put(tracks):
                    kept.append((reading.stamp, place))
                else:
                    kept = None
                    spool.close()
        except InputError as error:  # what comes before a cut is measured all the same
            cut_off = error
        analyzer.features.neutral.adopt(survey)
        for each in kept or ():
            yield (each, []) if isinstance(each, Unreadable) else (Frame(_NO_IMAGE, each[0]), spool.get(each[1]))
    if kept is None:
        yield from again()
    elif cut_off:
        raise cut_off

"""What the mesh settles on, right and wrong: the verifier's training data."""

import math
import zlib
from collections.abc import Iterator, Sequence
from enum import IntEnum
from functools import cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from facs_au.common.files import read_archive, revision, write_archive
from facs_au.common.imaging import Box, cut_out
from facs_au.common.parallel import run_all
from facs_au.datasets.labelled import Example, Recording
from facs_au.datasets.retakes import retaken
from facs_au.frame import Frame
from facs_au.landmarks import weights
from facs_au.landmarks.attention import INPUT_SIZE
from facs_au.landmarks.detector import Detector
from facs_au.landmarks.mesh import NO_FACE_LOGIT, MeshFitter, TrunkFit
from facs_au.landmarks.views import QUICK_SIZE, views
from facs_au.training.tracking.distractors import Distractor

CACHE_KIND, CACHE_VERSION, BATCH = "cache of mesh fits", 1, 100
EVERY_NTH_FRAME = 3
SURROUNDINGS = 1.5  # a place is retaken from a picture this much larger than its box
EYES_PX = 50  # between the pupils, in that picture
RETAKES_OF_ANIMALS, RETAKES_OF_THINGS, BLURRED_TRIES = 60, 8, 14
ROLLED_SHARE, PART_SHARE = 0.45, 0.2  # of the faces, which are also fitted at a wrong roll; in a part of them


class Subject(IntEnum):
    FACE = 0
    WRONG_ROLL = 1
    PART_OF_A_FACE = 2
    ANIMAL = 3
    THING = 4
    BLUR = 5


class FitSamples(NamedTuple):
    kind: np.ndarray  # (N,) of `Subject`
    source: np.ndarray  # (N,) the name of the person or the picture
    logit: np.ndarray  # (N,) the mesh network's own
    features: np.ndarray  # (N, F) float16


Fits = Iterator[tuple[Subject, TrunkFit]]


@cache
def _networks() -> tuple[Detector, MeshFitter]:
    folder = weights.fetch()
    return Detector(folder / weights.DETECTOR.name), MeshFitter(folder / weights.MESH.name)


def collect(sources: Sequence[Recording | Distractor], cache_folder: Path, jobs: int | None) -> FitSamples:
    """Sources are fitted in batches, each of which is kept, so that a run that was cut short goes on."""

    def batch(start: int) -> dict[str, np.ndarray]:
        some = sources[start : start + BATCH]
        key = revision([], CACHE_VERSION, [(each.name, getattr(each, "revision", "")) for each in some])
        if not (path := cache_folder / f"fits-{key[:32]}.npz").is_file():
            rows = [
                (kind.value, each.name, fit.rough.logit, fit.rough.layers.astype(np.float16))
                for each in some
                for kind, fit in fits_of(each)
            ]
            arrays = dict(zip(FitSamples._fields, map(np.array, zip(*rows, strict=True)), strict=False))
            write_archive(path, CACHE_KIND, CACHE_VERSION, {}, arrays, compress=False)
        return read_archive(path, CACHE_KIND, CACHE_VERSION)[1]

    batches = list(filter(None, run_all(batch, range(0, len(sources), BATCH), "fitting", jobs)))
    return FitSamples(*(np.concatenate([each[name] for each in batches]) for name in FitSamples._fields))


def fits_of(source: Recording | Distractor) -> Fits:
    """Those that the mesh network does not turn down itself."""
    rng = np.random.default_rng(zlib.crc32(source.name.encode()))
    if isinstance(source, Distractor):
        fits = _without_a_person(source, rng)
    else:
        fits = (fit for example in islice(source.read(), 0, None, EVERY_NTH_FRAME) for fit in _of_a_face(example, rng))
    return ((kind, placement) for kind, placement in fits if placement.rough.logit > NO_FACE_LOGIT)


def _of_a_face(example: Example, rng: np.random.Generator) -> Fits:
    fitter, frame, box = _networks()[1], example.frame, _box_of(example)
    face = box and fitter.place(frame, box, rough=True)
    if not (box and face and face.rough.logit > 0 and _same_fit(face.box, box)):
        return
    yield Subject.FACE, face
    frame, box = _retaken(_surroundings(frame, face.box), rng)
    if _same_fit((again := fitter.place(frame, _jittered(box, rng))).box, box):
        yield Subject.FACE, again
    if rng.random() < ROLLED_SHARE:
        roll = rng.normal(math.pi, 0.35) if rng.random() < 0.7 else rng.uniform(1.2, math.tau - 1.2)
        rolled = fitter.place(frame, _jittered(box._replace(angle=roll), rng), rough=True)
        if math.cos(rolled.box.angle) < 0.35:
            yield Subject.WRONG_ROLL, rolled
    if rng.random() < PART_SHARE:
        x, y = rng.uniform(-0.4, 0.4, 2) * box.size
        part = Box(box.x + x, box.y + y, rng.uniform(0.2, 0.45) * box.size, rng.uniform(0, math.tau))
        if (fit := fitter.place(frame, part, rough=True)).box.size < 0.5 * box.size:
            yield Subject.PART_OF_A_FACE, fit


def _box_of(example: Example) -> Box | None:
    if example.truth:
        pixels = example.truth.pixels
        size, (x, y) = np.ptp(pixels, axis=0).max(), (pixels.min(0) + pixels.max(0)) / 2
        return Box(x, y - 0.1 * size, 1.85 * size, np.arctan2(*(pixels[45] - pixels[36])[::-1]))
    (whole,) = views(example.frame.image.shape[0], example.frame.image.shape[1], size=QUICK_SIZE)
    return next((box for box, _ in _networks()[0](example.frame, whole, 0.3) if abs(box.angle) < 1), None)


def _without_a_person(picture: Distractor, rng: np.random.Generator) -> Fits:
    (detector, fitter), frame, (height, width) = _networks(), Frame(picture.image, 0), picture.image.shape[:2]
    zooms = (1, 0.5, 1.8) if picture.is_animal else (1,)
    hits = [hit for zoom in zooms for view in views(height, width, zoom) for hit in detector(frame, view, 0.12)]
    places: list[Box] = []
    for box, _ in sorted(hits, key=lambda hit: -hit.score):
        if box.size > 30 and len(places) < 2 and not any(box.overlaps(place, 0.25) for place in places):
            places.append(box)
    for place in places:
        around = _surroundings(frame, place)
        for attempt in range(RETAKES_OF_ANIMALS if picture.is_animal else RETAKES_OF_THINGS):
            again, box = _retaken(around, rng)
            box = box._replace(angle=math.pi / 2 * rng.integers(4) * (attempt % 3 == 2))
            fit = fitter.place(again, _jittered(_jittered(box, rng), rng), rough=True)
            yield Subject.ANIMAL if picture.is_animal else Subject.THING, fit
    small = cv2.resize(picture.image, None, fx=160 / width, fy=160 / width, interpolation=cv2.INTER_AREA)
    for _ in range(BLURRED_TRIES):
        blurred = Frame(cv2.GaussianBlur(small, (0, 0), rng.uniform(0.8, 5)), 0)
        x, y = rng.uniform(0.2, 0.8, 2) * small.shape[1::-1]
        box = Box(x, y, rng.uniform(25, 110), rng.uniform(0, math.tau))
        yield Subject.BLUR, (fit := fitter.place(blurred, box, rough=True))
        if fit.rough.logit > NO_FACE_LOGIT:  # a track that is followed drifts towards what looks most like a face
            around = _surroundings(blurred, fit.box)
            yield from ((Subject.BLUR, fitter.place(*_retaken(around, rng), rough=True)) for _ in range(3))


def _surroundings(frame: Frame, box: Box) -> np.ndarray:
    rgb = cut_out(frame, box._replace(size=SURROUNDINGS * box.size), round(SURROUNDINGS * INPUT_SIZE))
    return cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR)


def _retaken(picture: np.ndarray, rng: np.random.Generator) -> tuple[Frame, Box]:
    """Faces and everything else are spoiled alike, so that neither colour nor sharpness tells them apart."""
    if rng.random() < 0.4:
        small = cv2.resize(picture, (int(rng.integers(40, 130)),) * 2, interpolation=cv2.INTER_AREA)
        packed = cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(30, 95))])[1]
        picture = cv2.resize(np.asarray(cv2.imdecode(packed, cv2.IMREAD_COLOR)), picture.shape[:2])
    if rng.random() < 0.15:  # by movement
        picture = cv2.blur(picture, (int(rng.integers(1, 18)), int(rng.integers(1, 8))))
    if rng.random() < 0.3:  # by coloured light
        picture = cv2.transform(picture, rng.normal(0, 0.08, (3, 3)) + np.diag(rng.lognormal(-0.1, 0.2, 3)))
    frame = retaken(picture, EYES_PX, rng, mirrored=rng.random() < 0.5, infrared=rng.random() < 0.2)
    height, width = frame.image.shape[:2]
    return frame, Box(width / 2, height / 2, (width + height) / 2 / SURROUNDINGS, 0)


def _jittered(box: Box, rng: np.random.Generator) -> Box:
    x, y, size, angle = rng.normal(0, (0.025, 0.025, 0.05, 0.08))
    return Box(box.x + x * box.size, box.y + y * box.size, box.size * math.exp(size), box.angle + angle)


def _same_fit(found: Box, true: Box) -> bool:
    is_in_place = found.overlaps(true, 0.2) and 0.65 < found.size / true.size < 1.5
    return is_in_place and math.cos(found.angle - true.angle) > 0.8

"""Labelled frames as the real tracker sees them, so that training learns its errors."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace
from functools import cache
from pathlib import Path

import numpy as np

from facs_au.aus import CHANNELS, EYES_CLOSED, MAX_INTENSITY, REGIONS
from facs_au.common.crops import CLOSE_UP, WHOLE, whole_from_image
from facs_au.common.files import read_archive, write_archive
from facs_au.common.head import HEAD_FILE, turn_of
from facs_au.common.imaging import Box
from facs_au.common.parallel import run_all
from facs_au.datasets.labelled import Example, Recording, is_held_out
from facs_au.datasets.real_sets import CLOSURE
from facs_au.errors import InputError
from facs_au.features.encoder import anchors_of
from facs_au.landmarks.tracker import Tracker
from facs_au.model.manifest import Patch
from facs_au.results import STORED_FIELDS, Landmarks
from facs_au.settings import load_settings
from facs_au.sources.source import log

CACHE_KIND, CACHE_VERSION = "landmark cache", 7  # raise it whenever the tracker's output changes
MAX_TRACKING_ERROR = 0.12  # of the face's size; past it, the mesh has settled on something else
AT_REST_BELOW = 0.3  # every coded AU
ACTIVE_FROM = 1.0  # grade A
CALIBRATION_TURN = 30  # degrees; people calibrate facing the camera
USUAL_GRADE = 3.0  # C


@dataclass(frozen=True)
class Samples:
    """Arrays over N frames: every field of `Landmarks`, and these."""

    person: np.ndarray  # (N,) the group that a split keeps together: `Recording.family`
    face: np.ndarray  # (N,) frames of one face share a neutral face: `Recording.person`
    group: np.ndarray  # (N,) the person's gender, where the set tells it
    labels: np.ndarray  # (N, len(CHANNELS)) 0 to 5, or `UNGRADED`; NaN where not coded or hidden
    tolerance: np.ndarray  # (N, len(CHANNELS)) how far the true grade may lie from the label, either way
    in_view: np.ndarray  # (N, len(REGIONS)) 0 to 1; NaN where not known
    true_pixels: np.ndarray  # (N, 68, 2); the tracked ones where the truth is not known
    true_gaze: np.ndarray  # (N, 3); NaN where not known
    turn: np.ndarray  # (N,) degrees from facing the camera, as tracked
    id: np.ndarray
    confidence: np.ndarray
    points_m: np.ndarray
    pixels: np.ndarray
    position_m: np.ndarray
    angles: np.ndarray
    gaze: np.ndarray
    depth_used: np.ndarray
    crop: np.ndarray
    crop_from_image: np.ndarray
    descriptor: np.ndarray

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, rows: np.ndarray | slice) -> "Samples":
        return Samples(*(getattr(self, field.name)[rows] for field in fields(self)))

    def landmarks(self, row: int) -> Landmarks:
        values = {name: getattr(self, name)[row] for name in STORED_FIELDS}
        return Landmarks(**values | {"descriptor": values["descriptor"].astype(np.float32)})

    @property
    def views(self) -> np.ndarray:
        """(N, VIEW_SIZE, VIEW_SIZE) the whole crops, as the cascade reads them."""
        return np.array([WHOLE.of(crop) for crop in self.crop])

    @property
    def crop_points(self) -> np.ndarray:
        """(N, 68, 2) the tracked points in `views`."""
        return self._in_crop(self.pixels)

    def anchors(self, patches: Iterable[Patch]) -> np.ndarray:
        """(N, patches, 2, 2) where each patch is placed on the right and on the left, in the crops' `CLOSE_UP`."""
        from_image = self.crop_from_image / self.crop.shape[1]
        return np.stack([anchors_of(each, self.pixels, from_image, CLOSE_UP) for each in patches], 1, dtype=np.float32)

    @property
    def true_crop_points(self) -> np.ndarray:
        return self._in_crop(self.true_pixels)

    @property
    def at_rest(self) -> np.ndarray:
        """(N,) frames that could serve as a neutral face."""
        coded = ~np.isnan(self.labels).all(1)
        return coded & ~(self.labels >= AT_REST_BELOW).any(1) & ~(self.in_view < 1).any(1)

    @property
    def rendered(self) -> np.ndarray:
        return np.isfinite(self.true_gaze[:, 0])

    @property
    def looks_down(self) -> np.ndarray:
        """(N,) frames whose lids are labelled as lowered, but not shut."""
        low, high = np.isclose(self.grade_ranges[:, CHANNELS.index(str(EYES_CLOSED))], CLOSURE["down"]).T
        return low & high

    @property
    def held_out(self) -> np.ndarray:
        """(N,) frames of the people that the network does not learn from."""
        faces, face_of = np.unique(self.face, return_inverse=True)
        return np.array([is_held_out(face) for face in faces])[face_of]

    @property
    def grades(self) -> np.ndarray:
        """The labels, with NaN for an AU that is present but not graded."""
        return np.where(np.isinf(self.labels), np.nan, self.labels)

    @property
    def grade_ranges(self) -> np.ndarray:
        """(N, len(CHANNELS), 2) the lowest and the highest grade that each label allows."""
        ranges = np.stack([self.labels - self.tolerance, self.labels + self.tolerance], axis=-1).round(4)
        return np.where(np.isinf(ranges), np.array([ACTIVE_FROM, MAX_INTENSITY], np.float32), ranges)

    def roughly_graded(self) -> "Samples":
        """With `USUAL_GRADE` for an AU that is present but not graded."""
        return replace(self, labels=np.where(np.isinf(self.labels), USUAL_GRADE, self.labels))

    def rows_by_face(self) -> list[np.ndarray]:
        order = np.argsort(self.face, kind="stable")
        return np.split(order, np.unique(self.face[order], return_index=True)[1][1:])

    def _in_crop(self, pixels: np.ndarray) -> np.ndarray:
        from_image = whole_from_image(self.crop_from_image, self.crop.shape[1])
        return pixels @ from_image[:, :, :2].transpose(0, 2, 1) + from_image[:, None, :, 2]


def track_all(recordings: Sequence[Recording], cache_folder: Path, jobs: int | None = None) -> Samples:
    """The frames in which a face was found. Each recording is tracked once, and then read from the cache."""
    tracker = HEAD_FILE.read_bytes() + str(CACHE_VERSION).encode()
    keys = [hashlib.sha256(tracker + recording.revision.encode()).hexdigest()[:32] for recording in recordings]
    paths = [cache_folder / f"{key}.npz" for key in keys]
    try:
        cache_folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make the cache {cache_folder}: {error.strerror}") from error
    missing = {index: (recordings[index], path) for index, path in enumerate(paths) if not path.is_file()}
    fresh = dict(zip(missing, run_all(_track_into, list(missing.values()), "tracking", jobs), strict=True))
    results = [
        fresh[index] if index in fresh else read_archive(path, CACHE_KIND, CACHE_VERSION)[1]
        for index, path in enumerate(paths)
    ]
    found = [(recording, arrays) for recording, arrays in zip(recordings, results, strict=True) if arrays]
    if not found:
        raise InputError("no face was found in any labelled frame")
    if faceless := [recording.name for recording, arrays in zip(recordings, results, strict=True) if not arrays]:
        log.warning("no labelled face was found in %d of the recordings, such as %s", len(faceless), faceless[0])
    counts = [len(arrays["labels"]) for _, arrays in found]
    return Samples(
        person=np.repeat([recording.family for recording, _ in found], counts),
        face=np.repeat([recording.person for recording, _ in found], counts),
        group=np.repeat([recording.traits.get("gender", "") for recording, _ in found], counts),
        **{name: np.concatenate([arrays.pop(name) for _, arrays in found]) for name in list(found[0][1])},
    )


def _track_into(task: tuple[Recording, Path]) -> dict[str, np.ndarray]:
    recording, path = task
    arrays = _track(recording)
    write_archive(path, CACHE_KIND, CACHE_VERSION, {}, arrays, compress=False, private=True)
    return arrays


@cache
def _stills_tracker() -> Tracker:
    return Tracker(load_settings().landmarks, stills=True)


def _track(recording: Recording) -> dict[str, np.ndarray]:
    tracker = _stills_tracker() if recording.stills else Tracker(load_settings().landmarks)
    rows = []
    for example in recording.read():
        if face := find_labelled_face(tracker, example, stills=recording.stills):
            row = {name: getattr(face, name) for name in STORED_FIELDS}
            row["descriptor"] = face.descriptor.astype(np.float16)
            row["labels"], row["turn"] = example.labels.astype(np.float32), np.float32(turn_of(face))
            row["tolerance"] = np.zeros(len(CHANNELS), np.float32)
            if example.labels.ndim == 2:
                low, high = row["labels"]
                row["labels"], row["tolerance"] = (low + high) / 2, np.nan_to_num((high - low) / 2)
            row["true_gaze"] = np.full(3, example.truth.gaze if example.truth else np.nan, np.float32)
            row["in_view"] = np.full(len(REGIONS), np.nan if example.in_view is None else example.in_view, np.float32)
            row["true_pixels"] = (example.truth.pixels if example.truth else face.pixels).astype(np.float32)
            rows.append(row)
    return {name: np.array([row[name] for row in rows]) for name in rows[0]} if rows else {}


def find_labelled_face(tracker: Tracker, example: Example, *, stills: bool) -> Landmarks | None:
    """In a still with known landmarks the search starts near the face, as it would in the middle of a video."""
    if example.truth is None or not stills:
        return next(iter(tracker.process(example.frame)), None)
    pixels = example.truth.pixels
    size, (x, y) = np.ptp(pixels, axis=0).max(), (pixels.min(0) + pixels.max(0)) / 2
    face = tracker.measure(
        example.frame, Box(x, y - 0.1 * size, 1.85 * size, np.arctan2(*(pixels[45] - pixels[36])[::-1]))
    )
    return face if face and np.hypot(*(face.pixels - pixels)[17:].T).mean() < MAX_TRACKING_ERROR * size else None

"""The Bosphorus set: coded photos, each with a 3D scan that becomes its depth image."""

import re
import struct
from collections import defaultdict
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from facs_au.datasets.labelled import Recording
from facs_au.datasets.labels.codes import facs_codes
from facs_au.datasets.sets.folders import matching, only, read_bytes, read_lines
from facs_au.datasets.sets.recordings import from_stills, fully_coded
from facs_au.errors import InputError
from facs_au.frame import Camera, Frame
from facs_au.sources.images import read_frame

NAME = "Bosphorus"
RANGE_MM = 1500.0  # a scan does not say where the camera stood; any range gives the face its true size
MIN_POINTS = 100
_STEM = re.compile(r"bs\d+_", re.IGNORECASE)
_PREFIX = re.compile(r"\b[a-z](?=\d)", re.IGNORECASE)  # any one letter, for a side or an asymmetry: L12B, W10C
_START, _COUNT = struct.Struct("<HHdH"), struct.Struct("<I")


def load(root: Path) -> list[Recording]:
    codes, stills = _read_codes(only(root, "**/facscodes.lst")), defaultdict(list)
    scans = {path.stem.lower(): path for path in matching(root, "BosphorusDB/*/*.bnt")}
    for image in matching(root, "BosphorusDB/*/*.png"):
        stem = image.stem.lower()
        if stem in codes or "_n_n_" in stem:
            still = fully_coded(image, codes.get(stem, {}))
            if stem in scans:
                still = still._replace(files=(image, scans[stem]), read=partial(_read_with_scan, image, scans[stem]))
            stills[image.parent.name.lower()].append(still)
    return [from_stills(NAME, person, each) for person, each in stills.items()]


def _read_codes(path: Path) -> dict[str, dict[int, float]]:
    codes = {}
    for number, line in enumerate(read_lines(path), 1):
        stem, arrow, text = (part.strip() for part in line.partition("->"))
        if not _STEM.match(stem):  # some copies have a header
            continue
        if not arrow:
            raise InputError(f"{path}, line {number}, has no -> between the photo and its codes")
        try:
            if text:
                codes[stem.lower()] = facs_codes(_PREFIX.sub("", text))
        except ValueError as error:
            raise InputError(f"{path}, line {number}: {text[:40]!r} {error}") from error
    return codes


def _read_with_scan(image: Path, scan: Path) -> Frame:
    frame = read_frame(image, 0.0, None, None)
    height, width = frame.image.shape[:2]
    x, y, z, u, v = read_scan(scan)
    if np.cov(y, v)[0, 1] > 0:  # y points up, so these image rows count from the bottom
        v = 1 - v
    focal = RANGE_MM * width * u.std() / x.std()
    # About a point to a pixel, so that the depth image has no more holes than the scan.
    scale = min(np.sqrt(len(z) / (np.ptp(u) * width * np.ptp(v) * height)), 1)
    depth = np.zeros((int(np.ceil(height * scale)), int(np.ceil(width * scale))), np.float32)
    rows, columns = (v * height * depth.shape[1] / width).astype(int), (u * depth.shape[1]).astype(int)
    depth[rows.clip(0, len(depth) - 1), columns.clip(0, depth.shape[1] - 1)] = (RANGE_MM + z.mean() - z) / 1000
    return replace(frame, depth=depth, camera=Camera(focal, focal, (width - 1) / 2, (height - 1) / 2))


def read_scan(path: Path) -> np.ndarray:
    """(5, n): x, y and z in millimetres with z out of the face, and u and v from 0 to 1, of the face's points."""
    data = read_bytes(path)
    try:
        rows, columns, background, name_length = _START.unpack_from(data)
        start = _START.size + name_length
        (count,) = _COUNT.unpack_from(data, start)
        values = np.frombuffer(data, "<f8", count, start + _COUNT.size).reshape(5, rows * columns)
    except (struct.error, ValueError) as error:
        raise InputError(f"{path} is cut off, or is not a Bosphorus scan") from error
    values = values[:, (values[2] > background) & np.isfinite(values).all(axis=0)]
    if values.shape[1] < MIN_POINTS or not np.ptp(values[[0, 3, 4]], axis=1).all():
        raise InputError(f"{path} holds no face")
    return values

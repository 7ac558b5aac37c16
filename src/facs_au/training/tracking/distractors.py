"""Pictures without a person, from Debian's packages: animals, things and places."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from facs_au.errors import InputError

PACKAGES = "gcompris-qt-data tuxpaint-stamps-default opencv-doc python3-skimage mate-backgrounds"
CREDIT = f"as pictures without a person, Debian 12's {PACKAGES.replace(' ', ', ')} (GPL, Creative Commons, BSD, Apache)"
LONGEST_SIDE, PATTERNS = 800, 300

_QT, _STAMPS = "usr/share/gcompris-qt/rcc", "usr/share/tuxpaint/stamps"
_OPENCV, _SKIMAGE = "usr/share/doc/opencv-doc/examples/data", "usr/lib/python3/dist-packages/skimage/data"
_ANIMALS = {
    _QT: "erase.rcc explore_*_animals.rcc",
    _STAMPS: "animals/mammals/**/*.png animals/marsupials/*.png animals/birds/*.png",
    _OPENCV: "baboon.jpg chicky_512.png squirrel_cls.jpg",
    _SKIMAGE: "chelsea.png",
}
_THINGS = {
    _QT: "categorization.rcc",
    _STAMPS: "clothes/**/*.png food/**/*.png household/**/*.png town/roadsigns/*.png vehicles/**/*.png",
    _OPENCV: "aloeL.jpg b[lou]*.* fruits.jpg home.jpg imageText*.png leuvenA.jpg rubberwhale1.png stuff.jpg sudoku.png",
    _SKIMAGE: "brick.png clock_motion.png coffee.png gra[sv]*.png moon.png motorcycle_left.png page.png text.png",
    "usr/share/backgrounds/mate": "nature/*.jpg",
}
_CARVED_FACES = f"{_QT}/categorization.rcc:117"  # Mount Rushmore. A mannequin is to count as a face


class Distractor(NamedTuple):
    name: str
    image: np.ndarray  # uint8 BGR
    is_animal: bool


def load_distractors(root: Path) -> list[Distractor]:
    """root: a folder into which `dpkg -x` has unpacked the `PACKAGES`."""
    pictures = []
    for patterns_in in (_ANIMALS, _THINGS):
        for folder, patterns in patterns_in.items():
            paths = sorted(path for pattern in patterns.split() for path in (root / folder).glob(pattern))
            if not paths:
                raise InputError(f"{root / folder} holds no pictures; unpack these packages into {root}: {PACKAGES}")
            pictures += [
                Distractor(f"{path.relative_to(root)}:{index}", image, patterns_in is _ANIMALS)
                for path in paths
                for index, image in enumerate(_pictures_in(path))
            ]
    return [picture for picture in pictures if picture.name != _CARVED_FACES]


def generated_patterns() -> list[Distractor]:
    """Soft blobs in warm colours, some of them symmetric, like a room far out of focus."""
    rng, patterns = np.random.default_rng(0), []
    for index in range(PATTERNS):
        shades = rng.random((*rng.integers(5, 28, 2), 3))
        shades = shades[..., :1] + rng.choice([0, 0.15, 0.5]) * (shades - 0.5)
        shades = np.hstack([shades, shades[:, ::-1]])[:, :: rng.integers(1, 3)] if index % 3 == 0 else shades
        colour = np.sort(rng.uniform(90, 255, 3)) * rng.uniform(0.5, 1.2)
        image = cv2.resize(shades * colour + rng.uniform(0, 60), (320, 240), interpolation=cv2.INTER_CUBIC)
        patterns.append(Distractor(f"pattern {index}", image.clip(0, 255).astype(np.uint8), is_animal=False))
    return patterns


def _pictures_in(path: Path) -> Iterator[np.ndarray]:
    """A Qt resource file holds its WebP pictures as they are, one after another."""
    content = path.read_bytes()
    starts = [found.start() for found in re.finditer(rb"RIFF....WEBP", content, re.DOTALL)] or [0]
    for start in starts:
        image = cv2.imdecode(np.frombuffer(content, np.uint8, offset=start), cv2.IMREAD_UNCHANGED)
        if image is None or image.dtype != np.uint8 or min(image.shape[:2]) < 100:
            continue
        image = cv2.cvtColor(image, cv2.COLOR_GRAY2BGR) if image.ndim == 2 else image
        if image.shape[2] == 4:
            opacity = image[..., 3:] / 255
            image = (opacity * image[..., :3] + (1 - opacity) * 128).astype(np.uint8)
        scale = min(LONGEST_SIDE / max(image.shape), 1)
        yield cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)

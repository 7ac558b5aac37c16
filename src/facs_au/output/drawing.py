"""The colours and lettering that the overlay and the plot share. Colours are BGR."""

import cv2
import numpy as np

from facs_au.aus import ACTION_UNITS

Colour = tuple[int, int, int]

FONT = cv2.FONT_HERSHEY_SIMPLEX
BACKGROUND, TROUGH, FAINT, INK = (34, 29, 26), (62, 54, 50), (184, 176, 172), (240, 238, 236)
_OF_REGION = {"brows": (90, 190, 250), "eyes": (245, 190, 90), "mouth": (140, 215, 120)}
AU_COLOURS = {unit.number: _OF_REGION[unit.region] for unit in ACTION_UNITS}
AU_LABELS = {unit.number: f"AU{unit.number:02} {unit.name}" for unit in ACTION_UNITS}


def canvas(width: int, height: int) -> np.ndarray:
    image = np.empty((height, width, 3), np.uint8)
    fill(image, 0, 0, width, height, BACKGROUND)
    return image


def fill(image: np.ndarray, x: int, y: int, width: int, height: int, colour: Colour) -> None:
    if width > 0 and height > 0:
        cv2.rectangle(image, (x, y, width, height), colour, cv2.FILLED)


def write(image: np.ndarray, text: str, x: int, baseline: int, colour: Colour = INK, scale: float = 0.45) -> None:
    cv2.putText(image, text, (x, baseline), FONT, scale, colour, 1, cv2.LINE_AA)

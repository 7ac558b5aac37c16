"""A picture of what the pipeline sees: landmarks, pose, gaze, a bar per AU, and the driver's state."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from facs_au.aus import AUS
from facs_au.common.imaging import to_rgb
from facs_au.consumers.driver import DriverState
from facs_au.consumers.drowsiness import Level
from facs_au.consumers.expression import expression
from facs_au.consumers.signals import EYES, NOSE_TIP, face_axes, visible_gazes, weight
from facs_au.frame import Frame
from facs_au.output.drawing import (
    AU_COLOURS,
    AU_LABELS,
    BACKGROUND,
    FAINT,
    FONT,
    INK,
    TROUGH,
    Colour,
    canvas,
    fill,
    write,
)
from facs_au.results import Intensities, Landmarks

WIDTH, HEIGHT = 960, 480  # whatever the camera's size, so that a video's never changes
PICTURE_WIDTH = 640
ROW, BAR, BANNER = 18, 90, 48
SUBPIXEL_BITS, LABEL_SCALE = 4, 0.55
OUTLINES = [np.r_[0:17], np.r_[17:22], np.r_[22:27], np.r_[27:31], np.r_[31:36]]  # jaw, brows and nose
OUTLINES += [np.r_[ring, ring[0]] for ring in (*EYES, np.r_[48:60], np.r_[60:68])]
MESH, OTHERS, GAZE = (190, 255, 190), FAINT, (80, 230, 255)
AXES = ((70, 70, 255), (70, 220, 70), (255, 140, 60))  # x, y and z of the face's TF frame, in RViz's colours
LEVELS = {
    Level.UNKNOWN: (95, 90, 88),
    Level.ALERT: (60, 115, 40),
    Level.TIRED: (20, 125, 160),
    Level.DROWSY: (15, 90, 195),
    Level.ASLEEP: (35, 30, 200),
}


def draw_overlay(
    frame: Frame | None,
    tracks: Sequence[Landmarks],
    intensities: Sequence[Intensities],
    driver: DriverState | None = None,
    *,
    expressions: bool = False,
) -> np.ndarray:
    """(HEIGHT, WIDTH, 3) BGR. The bars are the driver's if there is a state, and else the largest face's.

    expressions: name each face's expression beside its id.
    """
    image = canvas(WIDTH, HEIGHT)
    chosen = next((face for face in intensities if driver is None or face.id == driver.face_id), None)
    if frame is not None and frame.faces is None:  # another program's landmarks come without an image
        picture, zoom = _fitted(frame)
        for track, face in zip(tracks, intensities, strict=True):
            points, colour = (track.pixels + 0.5) * zoom - 0.5, MESH if face is chosen else OTHERS
            _draw_face(picture, points, track, face, colour)
            _draw_label(picture, points, f"face {track.id} {expression(face).name if expressions else ''}", colour)
        height, width = picture.shape[:2]
        top, left = (HEIGHT - height) // 2, (PICTURE_WIDTH - width) // 2
        image[top : top + height, left : left + width] = picture
    _draw_bars(image, chosen)
    if driver is not None:
        _draw_driver(image, driver)
    return image


def _fitted(frame: Frame) -> tuple[np.ndarray, float]:
    height, width = frame.image.shape[:2]
    zoom = min(PICTURE_WIDTH / width, HEIGHT / height)
    size = max(round(width * zoom), 1), max(round(height * zoom), 1)
    small = cv2.resize(frame.image, size, interpolation=cv2.INTER_AREA if zoom <= 0.5 else cv2.INTER_LINEAR)
    return cv2.cvtColor(to_rgb(small, frame.rgb, metered=small[::4, ::4]), cv2.COLOR_RGB2BGR), zoom


def _draw_face(picture: np.ndarray, points: np.ndarray, track: Landmarks, face: Intensities, colour: Colour) -> None:
    def line(corners: np.ndarray, ink: Colour, thickness: int = 1) -> None:
        fixed = np.rint(corners * (1 << SUBPIXEL_BITS)).astype(np.int32)
        cv2.polylines(picture, [fixed], False, ink, thickness, cv2.LINE_AA, SUBPIXEL_BITS)

    def ray(start: np.ndarray, direction: np.ndarray, ink: Colour, thickness: int) -> None:
        # What points at the camera has no length in its picture, wherever in it the face is.
        across = direction[:2] - direction[2] * track.position_m[:2] / max(track.position_m[2], 1e-3)
        line(np.array([start, start + 0.3 * np.ptp(points, axis=0).max() * across]), ink, thickness)

    for outline in OUTLINES:
        line(points[outline], colour)
    for axis, ink in zip(face_axes(track).T, AXES, strict=True):
        ray(points[NOSE_TIP], axis, ink, 2)
    for side, gaze in visible_gazes(track, face).items():
        ray(points[EYES[side == "left"]].mean(0), gaze, GAZE, 1)


def _draw_label(picture: np.ndarray, points: np.ndarray, text: str, colour: Colour) -> None:
    """Under the face, on a dark ground and within the picture, so that it can be read whatever is filmed."""
    (width, height), _ = cv2.getTextSize(text.strip(), FONT, LABEL_SCALE, 1)
    left = max(min(round(points[:, 0].min()), picture.shape[1] - width - 8), 0)
    top = min(round(points[:, 1].max()) + 6, picture.shape[0] - height - 10)
    fill(picture, left, top, width + 8, height + 10, BACKGROUND)
    write(picture, text, left + 4, top + height + 3, colour, LABEL_SCALE)


def _draw_bars(image: np.ndarray, face: Intensities | None) -> None:
    left, bars = PICTURE_WIDTH + 10, WIDTH - BAR - 36
    write(image, f"face {face.id}, neutral face {face.calibration.name.lower()}" if face else "no face", left, 16)
    for row, au in enumerate(AUS):
        baseline, share = 2 * ROW + 2 + row * ROW, weight(face, au) if face else math.nan
        write(image, AU_LABELS[au], left, baseline, INK if share >= 0.2 else FAINT)
        if not math.isnan(share):
            fill(image, bars, baseline - 10, BAR, 11, TROUGH)
            fill(image, bars, baseline - 10, round(BAR * share), 11, AU_COLOURS[au])
            write(image, f"{5 * share:.1f}", bars + BAR + 6, baseline, INK if share >= 0.2 else FAINT)
        elif face and au in face.aus:
            write(image, "hidden", bars, baseline, FAINT)


def _draw_driver(image: np.ndarray, state: DriverState) -> None:
    def shown(value: float, form: str) -> str:
        return "?" if math.isnan(value) else format(value, form)

    banner = image[HEIGHT - BANNER :, :PICTURE_WIDTH]
    fill(banner, 0, 0, PICTURE_WIDTH, BANNER, LEVELS[state.level])
    write(banner, state.level.name, 10, 20, scale=0.6)
    write(banner, ", ".join([*(kind.value for kind in state.ongoing), *state.reasons]), 10, 40)
    eyes = f"shut L {shown(state.closure_left, '.0%')} R {shown(state.closure_right, '.0%')}"
    rates = f"PERCLOS {shown(state.perclos, '.0%')}   {shown(state.blinks_per_minute, '.0f')} blinks/min"
    write(banner, f"{eyes}   {rates}", 200, 19)

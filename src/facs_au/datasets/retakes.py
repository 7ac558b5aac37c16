"""A real picture as other cameras might have taken it. The tracker then errs anew on each copy."""

import cv2
import numpy as np

from facs_au.frame import Camera, Frame

INFRARED_EYES_PX, COLOUR_EYES_PX = (15, 30), (24, 75)  # between the pupils
TILT_DEGREES = 7


def retaken(photo: np.ndarray, eyes_px: float, rng: np.random.Generator, *, mirrored: bool, infrared: bool) -> Frame:
    """photo: uint8 BGR, with about `eyes_px` between the pupils."""
    wanted_px = np.exp(rng.uniform(*np.log(INFRARED_EYES_PX if infrared else COLOUR_EYES_PX)))
    scale = min(wanted_px / eyes_px, 1)
    stretch = rng.lognormal(0, 0.04)
    photo = cv2.resize(photo, None, fx=scale * stretch, fy=scale / stretch, interpolation=cv2.INTER_AREA)
    height, width = photo.shape[:2]
    tilt = cv2.getRotationMatrix2D((width / 2, height / 2), rng.normal(0, TILT_DEGREES), 1)
    photo = cv2.warpAffine(photo, tilt, (width, height), flags=cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    photo = cv2.flip(photo, 1) if mirrored else photo
    if infrared:
        return Frame(_as_infrared(photo / np.float32(255), rng), 0)
    curves = np.linspace(0, 1, 256)[:, None, None] ** rng.lognormal(0, 0.25) * rng.lognormal(0, 0.06, 3)
    photo = cv2.LUT(photo, (255 * rng.lognormal(-0.05, 0.15) * curves).clip(0, 255).astype(np.uint8))
    return Frame(cv2.cvtColor(photo, cv2.COLOR_BGR2GRAY) if rng.random() < 0.15 else photo, 0)


def _as_infrared(light: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Skin and lips are pale and flat in infrared, and the lamp is at the lens, so shadows go."""
    red = cv2.GaussianBlur(light[..., 2], (0, 0), rng.uniform(0.3, 0.8)) + 0.02
    shading = cv2.blur(cv2.blur(red, (len(red) // 6,) * 2), (len(red) // 6,) * 2)
    flat = red / shading ** rng.uniform(0.2, 0.8)
    flat = np.tanh(flat / np.median(flat) * rng.uniform(0.6, 1.6)) ** rng.uniform(1, 1.8)
    return (9000 * (flat + rng.normal(0, 0.012 * rng.random(), flat.shape)).clip(0)).astype(np.uint16)


def retaken_kinect(infrared: np.ndarray, depth: np.ndarray, rng: np.random.Generator, *, mirrored: bool) -> Frame:
    """A Kinect v2's frame, at another focal length, tilt and exposure."""
    height, width = infrared.shape
    zoom, centre = rng.lognormal(0, 0.13), ((width - 1) / 2, (height - 1) / 2)
    move = cv2.getRotationMatrix2D(centre, rng.normal(0, TILT_DEGREES), zoom)
    infrared, depth = (cv2.flip(each, 1) if mirrored else each for each in (infrared, depth))
    light = cv2.warpAffine(infrared / np.float32(infrared.max()), move, (width, height), flags=cv2.INTER_CUBIC)
    image = (9000 * light.clip(0) ** rng.lognormal(0, 0.25)).astype(np.uint16)
    depth = cv2.warpAffine(depth, move, (width, height), flags=cv2.INTER_NEAREST)
    return Frame(image, 0, depth, Camera(365 * zoom, 365 * zoom, *centre))

"""The stages' results as the fields of messages, and back, with nothing lost."""

import math
from typing import Any

import numpy as np

from facs_au.live.wire import Fields, xyz
from facs_au.model.migrations import whole_descriptor
from facs_au.results import Activations, Calibration, Features, Intensities, Landmarks


def floats(values: Any, *shape: int) -> np.ndarray:
    """A message's array, whichever container its ROS version uses."""
    return np.asarray(values, np.float32).reshape(shape or -1)


def vector(point: Any) -> np.ndarray:
    return floats((point.x, point.y, point.z))


def named(result: object, *names: str) -> Fields:
    """The fields that a result and its message have in common."""
    return {name: getattr(result, name) for name in names}


def pack_pose(position_m: np.ndarray, angles: np.ndarray) -> Fields:
    """angles: of R = Rx Ry Rz."""
    (cx, sx), (cy, sy), (cz, sz) = ((math.cos(angle / 2), math.sin(angle / 2)) for angle in angles.tolist())
    axis = sx * cy * cz + cx * sy * sz, cx * sy * cz - sx * cy * sz, cx * cy * sz + sx * sy * cz
    return {"position": xyz(position_m), "orientation": xyz((*axis, cx * cy * cz - sx * sy * sz))}


def pack_landmarks(face: Landmarks) -> Fields:
    return {
        **named(face, "id", "confidence", "pixels", "depth_used", "angles", "crop_from_image"),
        "points": face.points_m,
        "pose": pack_pose(face.position_m, face.angles),
        "gaze": xyz(face.gaze),
        "crop_size": len(face.crop),
        "crop": face.crop.tobytes(),
        "descriptor": np.append(face.descriptor, (face.repeated, face.flat)),  # the message has no field for them
    }


def unpack_landmarks(face: Any) -> Landmarks:
    descriptor = whole_descriptor(floats(face.descriptor), flags=2)
    return Landmarks(
        **named(face, "id", "confidence", "depth_used"),
        points_m=floats(face.points, -1, 3),
        pixels=floats(face.pixels, -1, 2),
        position_m=vector(face.pose.position),
        angles=floats(face.angles),
        gaze=vector(face.gaze),
        crop=np.frombuffer(face.crop, np.uint8).reshape(face.crop_size, face.crop_size),
        crop_from_image=floats(face.crop_from_image, 2, 3),
        descriptor=descriptor[:-2],
        repeated=bool(descriptor[-2]),
        flat=bool(descriptor[-1]),
    )


def pack_features(face: Features) -> Fields:
    return named(face, "id", "calibration", "vector", "neutral_shape", "region_confidence")


def unpack_features(face: Any) -> Features:
    return Features(
        id=face.id,
        vector=floats(face.vector),
        neutral_shape=floats(face.neutral_shape, -1, 3),
        region_confidence=floats(face.region_confidence),
        calibration=Calibration(face.calibration),
    )


def pack_intensities(face: Intensities) -> Fields:
    same = named(face, "id", "calibration", "intensity", "confidence", "left", "right")
    return {**same, "au": face.aus, "sided_au": face.sided_aus}


def unpack_intensities(face: Any) -> Intensities:
    return Intensities(
        id=face.id,
        aus=tuple(map(int, face.au)),
        intensity=floats(face.intensity),
        confidence=floats(face.confidence),
        sided_aus=tuple(map(int, face.sided_au)),
        left=floats(face.left),
        right=floats(face.right),
        calibration=Calibration(face.calibration),
    )


def pack_activations(face: Activations) -> Fields:
    return {**named(face, "id", "calibration", "probability", "active", "confidence", "pixels"), "au": face.aus}


def unpack_activations(face: Any) -> Activations:
    return Activations(
        id=face.id,
        aus=tuple(map(int, face.au)),
        probability=floats(face.probability),
        active=np.asarray(face.active, np.bool_),
        confidence=floats(face.confidence),
        pixels=floats(face.pixels, -1, 2),
        calibration=Calibration(face.calibration),
    )

"""The stages' results as messages, and back, with nothing lost.

Messages that are read here must have been received through `numpy_msg`, which gives arrays in place of tuples.
"""

import math
from typing import Any

import numpy as np
from geometry_msgs.msg import Point, Pose, Quaternion, Vector3

import facs_au.msg as msg
from facs_au.results import Activations, Calibration, Features, Intensities, Landmarks


class _Field(np.ndarray):
    """An array that genpy can write in one piece: it calls `tostring`, which NumPy no longer has."""

    tostring = np.ndarray.tobytes


def _flat(values: Any, dtype: type = np.float32) -> np.ndarray:
    return np.asarray(values, dtype).reshape(-1).view(_Field)


def _vector(message: Any) -> np.ndarray:
    return np.array((message.x, message.y, message.z), np.float32)


def _quaternion(angles: np.ndarray) -> Quaternion:
    """Of R = Rx Ry Rz."""
    (cx, sx), (cy, sy), (cz, sz) = ((math.cos(angle / 2), math.sin(angle / 2)) for angle in angles.tolist())
    return Quaternion(
        x=sx * cy * cz + cx * sy * sz,
        y=cx * sy * cz - sx * cy * sz,
        z=cx * cy * sz + sx * sy * cz,
        w=cx * cy * cz - sx * sy * sz,
    )


def pack_pose(position_m: np.ndarray, angles: np.ndarray) -> Pose:
    return Pose(Point(*position_m.tolist()), _quaternion(angles))


def pack_landmarks(face: Landmarks) -> Any:
    return msg.FaceLandmarks(
        id=face.id,
        confidence=face.confidence,
        points=_flat(face.points_m),
        pixels=_flat(face.pixels),
        depth_used=bool(face.depth_used),
        pose=pack_pose(face.position_m, face.angles),
        angles=_flat(face.angles),
        gaze=Vector3(*face.gaze.tolist()),
        crop_size=len(face.crop),
        crop=face.crop.tobytes(),
        crop_from_image=_flat(face.crop_from_image),
        descriptor=_flat(np.append(face.descriptor, (face.repeated, face.flat))),  # the message has no field for them
    )


def unpack_landmarks(face: Any) -> Landmarks:
    return Landmarks(
        id=face.id,
        confidence=face.confidence,
        points_m=face.points.reshape(-1, 3),
        pixels=face.pixels.reshape(-1, 2),
        position_m=_vector(face.pose.position),
        angles=face.angles,
        gaze=_vector(face.gaze),
        depth_used=face.depth_used,
        crop=np.frombuffer(face.crop, np.uint8).reshape(face.crop_size, face.crop_size),
        crop_from_image=face.crop_from_image.reshape(2, 3),
        descriptor=face.descriptor[:-2],
        repeated=bool(face.descriptor[-2:-1].any()),
        flat=bool(face.descriptor[-1:].any()),
    )


def pack_features(face: Features) -> Any:
    return msg.AUFeatures(
        id=face.id,
        calibration=face.calibration,
        vector=_flat(face.vector),
        neutral_shape=_flat(face.neutral_shape),
        region_confidence=_flat(face.region_confidence),
    )


def unpack_features(face: Any) -> Features:
    return Features(
        id=face.id,
        vector=face.vector,
        neutral_shape=face.neutral_shape.reshape(-1, 3),
        region_confidence=face.region_confidence,
        calibration=Calibration(face.calibration),
    )


def pack_intensities(face: Intensities) -> Any:
    return msg.AUIntensity(
        id=face.id,
        calibration=face.calibration,
        au=_flat(face.aus, np.uint16),
        intensity=_flat(face.intensity),
        confidence=_flat(face.confidence),
        sided_au=_flat(face.sided_aus, np.uint16),
        left=_flat(face.left),
        right=_flat(face.right),
    )


def unpack_intensities(face: Any) -> Intensities:
    return Intensities(
        id=face.id,
        aus=tuple(face.au.tolist()),
        intensity=face.intensity,
        confidence=face.confidence,
        sided_aus=tuple(face.sided_au.tolist()),
        left=face.left,
        right=face.right,
        calibration=Calibration(face.calibration),
    )


def pack_activations(face: Activations) -> Any:
    return msg.AUActivation(
        id=face.id,
        calibration=face.calibration,
        au=_flat(face.aus, np.uint16),
        probability=_flat(face.probability),
        active=_flat(face.active, np.bool_),
        confidence=_flat(face.confidence),
        pixels=_flat(face.pixels),
    )


def unpack_activations(face: Any) -> Activations:
    return Activations(
        id=face.id,
        aus=tuple(face.au.tolist()),
        probability=face.probability,
        active=np.asarray(face.active, np.bool_),  # genpy makes a list of every bool[]
        confidence=face.confidence,
        pixels=face.pixels.reshape(-1, 2),
        calibration=Calibration(face.calibration),
    )

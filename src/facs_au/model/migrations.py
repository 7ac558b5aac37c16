"""Bring models and tracked faces of earlier formats up to date. The numbers here are theirs, and never change."""

from functools import partial
from typing import Any

import numpy as np
from msgspec.structs import replace

from facs_au.common.graph import LayerWeights
from facs_au.common.tracing import traced
from facs_au.model.manifest import OPENFACE, EncoderInfo, ModelInfo, Part, Patch

_AUS = (1, 2, 4, 5, 6, 7, 9, 10, 11, 12, 14, 15, 16, 17, 18, 20, 22, 23, 24, 25, 26, 27, 28, 43)
_CHANNELS = (*map(str, _AUS), *(f"{side}{au}" for au in (2, 12, 14, 43) for side in "LR"))
_EVIDENCE_REGIONS = (
    *(("brows", 3), ("eyes", 3), ("mouth", 17), ("eyes", 1)),
    *(("brows", 2), ("mouth", 4), ("eyes", 2)),
)
_EMBEDDING_REGIONS = ("brows", 40), ("eyes", 72), ("mouth", 144 + 24)
_RARE = (9, 11, 14, 15, 16, 17, 18, 20, 22, 23, 24, 28)
_THRESHOLDS = {au: 0.15 if au in _RARE else 0.5 for au in _AUS}
_REST_LIMITS = tuple(3.5 if int(name.lstrip("LR")) in _RARE else 1.4 for name in _CHANNELS)
_DISTANCES, _MESH_FROM, _IMAGE_VALUES, _DEPTH_VALUES = 2278, 2688, 4122, 24


def whole_descriptor(descriptor: np.ndarray, flags: int = 0) -> np.ndarray:
    """Earlier profiles and bags lack the depth profile, or a message's flags after it. What is missing is zero."""
    whole = flags + (_IMAGE_VALUES + _DEPTH_VALUES) * (len(descriptor) >= _IMAGE_VALUES)
    return np.pad(descriptor, (0, whole - len(descriptor))) if len(descriptor) < whole else descriptor


def migrated_model(version: int, info: ModelInfo, parts: dict[str, Part]) -> tuple[ModelInfo, dict[str, Part]]:
    if version < 4:
        info, parts = _with_graphs(info, parts)
    if version < 5 and "eyes" in info.encoder.inputs:  # its one patch went without saying
        info = replace(info, encoder=replace(info.encoder, patches={"eyes": Patch((36, 39), (42, 45), 32)}))
    if version < 5 and "layout" in parts.get("activation", {}):  # the cascade read its crop at full size
        parts["activation"]["layout"] = np.append(parts["activation"]["layout"], 1)
    return info, parts


def _with_graphs(info: ModelInfo, parts: dict[str, Part]) -> tuple[ModelInfo, dict[str, Part]]:
    encoder, features = _geometry(parts["features"]) if "activity" in parts["features"] else _network(parts["features"])
    features["displacement"] = parts["features"]["displacement"]

    # Each RBF network projected the distances itself; now they go through a shared basis.
    projection = parts["intensity"]["projection"]
    count, rank, width = projection.shape
    own_rows = np.eye(count * rank, dtype=np.float32).reshape(count, rank, -1)
    intensity = parts["intensity"] | {
        "softness": np.array([1e-6]),  # their outputs were clipped at 0
        "basis": projection[..., :_DISTANCES].reshape(-1, _DISTANCES),
        "projection": np.concatenate([own_rows, projection[..., _DISTANCES:]], axis=2),
    }
    # The cascade read no learned features.
    activation = {
        name: np.pad(array, [(0, 0), (0, 0), (0, width - _DISTANCES)]) if name.endswith(".weights") else array
        for name, array in parts["activation"].items()
    }
    if "calibration" in activation:  # nor did its logit count
        activation["calibration"] = np.pad(activation["calibration"], [(0, 1), (0, 0)])
    unmeasured = (43,) if info.landmark_source == OPENFACE else ()
    encoder = replace(encoder, rest_limits=_REST_LIMITS)
    info = replace(info, encoder=encoder, thresholds=_THRESHOLDS, unmeasured=unmeasured)
    return info, {"features": features, "intensity": intensity, "activation": activation}


def _affine(rows: np.ndarray) -> LayerWeights:
    return LayerWeights(rows[:-1].T, rows[-1])


def _geometry(part: Part) -> tuple[EncoderInfo, Part]:
    encoder = traced(lambda shape: shape.layer(_affine(part["activity"]), relu=True), (1, 204))
    return EncoderInfo(("shape",), ("activity",), _CHANNELS), {"encoder": encoder}


def _tower(part: Part, tower: str, symbol: Any, *, linear_end: bool = False) -> Any:
    names = [f"{tower}.{index}" for index in range(len(part)) if f"{tower}.{index}.weight" in part]
    for name in names:
        stride = int(part.get(f"{name}.stride", 0))
        weights = LayerWeights(part[f"{name}.weight"], part[f"{name}.bias"], part.get(f"{name}.scale"), stride)
        symbol = symbol.layer(weights, name, relu=not (linear_end and name == names[-1]))
    return symbol


def _network(part: Part) -> tuple[EncoderInfo, Part]:
    regions = _EVIDENCE_REGIONS + _EMBEDDING_REGIONS * ("comparison.0.weight" in part)
    outputs = "activity", "appearance", "neutral_appearance", "visibility", "signatures"
    left_edge, top, side = part.get("crop.view", np.array([0, 0, 1])).tolist()
    info = EncoderInfo(("face", "descriptor"), outputs, _CHANNELS, (left_edge, top, side), regions)
    encoder = traced(partial(_encoder, part), (1, 112, 112, 1), (1, _IMAGE_VALUES + _DEPTH_VALUES))
    appearance = 1, sum(count for _, count in regions)
    return info, {"encoder": encoder, "comparison": traced(partial(_comparison, part), appearance, appearance)}


def _encoder(part: Part, face: Any, descriptor: Any) -> tuple[Any, ...]:
    mesh = descriptor[:, _MESH_FROM:_IMAGE_VALUES]
    mean, gain = (descriptor.constant(part[name], name=name) for name in ("descriptor.mean", "descriptor.gain"))
    scaled = (descriptor[:, :_IMAGE_VALUES] - mean) * gain
    towers = np.concatenate([_tower(part, "crop", face), _tower(part, "descriptor", scaled)], 1)
    head = _tower(part, "head", towers, linear_end=True)
    evidence, at_rest, visibility, signatures = head[:, :32], head[:, 32:64], head[:, 64:67], head[:, 67:]
    activity = np.maximum(evidence - at_rest, 0)
    if "sides" in part:  # formats 1 and 2 took the difference between the sides from the mesh
        left, right = np.eye(32)[24::2], np.eye(32)[25::2]
        most = activity @ (left + right).T
        evidence += np.maximum(np.minimum(mesh.layer(_affine(part["sides"])), most), -most) @ ((left - right) / 2)
    if "build" in part and part["build"].size:
        signatures = np.concatenate([signatures, mesh.layer(_affine(part["build"]))])
    if "comparison.0.weight" in part:
        rest = _tower(part, "embedding", towers, linear_end=True), descriptor[:, _IMAGE_VALUES:]
        evidence, at_rest = (np.concatenate([each, *rest], 1) for each in (evidence, at_rest))
    return activity, evidence, at_rest, visibility, signatures


def _comparison(part: Part, now: Any, rest: Any) -> tuple[Any, Any]:
    change, now, rest = now[:, :32] - rest[:, :32], now[0], rest[0]
    if "comparison.0.weight" in part:
        (heights, weights), (rest_heights, rest_weights) = ((each[288:300], each[300:]) for each in (now, rest))
        context = np.concatenate([now[32:288], weights * rest_weights])
        moved = np.concatenate([now[32:288] - rest[32:288], heights * rest_weights - rest_heights * weights])
        cases = np.concatenate([context, moved, context, np.zeros(268)]).reshape(2, 536)
        answers = _tower(part, "comparison", cases, linear_end=True)
        change += answers[:1] - answers[1:]
    return change, np.maximum(change, 0)

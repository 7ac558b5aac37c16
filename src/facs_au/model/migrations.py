"""Bring models and tracked faces of earlier formats up to date. The numbers here are theirs, and never change."""

import numpy as np
from msgspec.structs import replace

from facs_au.model.graph import Graph, LayerWeights, Symbol, joined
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
        return _with_graphs(info, parts)
    if version == 4 and "eyes" in info.encoder.inputs:  # its one patch went without saying
        info = replace(info, encoder=replace(info.encoder, patches={"eyes": Patch((36, 39), (42, 45), 32)}))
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
    graph = Graph()
    activity = graph.input(1, 204).layer(_affine(part["activity"]), relu=True)
    return EncoderInfo(("shape",), ("activity",), _CHANNELS), {"encoder": graph.finished(activity)}


def _tower(part: Part, tower: str, symbol: Symbol, *, linear_end: bool = False) -> Symbol:
    names = [f"{tower}.{index}" for index in range(len(part)) if f"{tower}.{index}.weight" in part]
    for name in names:
        stride = int(part.get(f"{name}.stride", 0))
        weights = LayerWeights(part[f"{name}.weight"], part[f"{name}.bias"], part.get(f"{name}.scale"), stride)
        symbol = symbol.layer(weights, name, relu=not (linear_end and name == names[-1]))
    return symbol


def _network(part: Part) -> tuple[EncoderInfo, Part]:
    graph = Graph()
    face, descriptor = graph.input(1, 112, 112, 1), graph.input(1, _IMAGE_VALUES + _DEPTH_VALUES)
    mesh = descriptor[_MESH_FROM:_IMAGE_VALUES]
    mean, gain = (graph.constant(part[name].astype("<f4"), name) for name in ("descriptor.mean", "descriptor.gain"))
    scaled = (descriptor[:_IMAGE_VALUES] - mean) * gain
    towers = joined(_tower(part, "crop", face), _tower(part, "descriptor", scaled))
    head = _tower(part, "head", towers, linear_end=True)
    evidence, at_rest, visibility, signature = head[:32], head[32:64], head[64:67], head[67:]
    activity = (evidence - at_rest).relu()
    if "sides" in part:  # formats 1 and 2 took the difference between the sides from the mesh
        left, right = np.eye(32)[24::2], np.eye(32)[25::2]
        most = activity.layer(LayerWeights(left + right, np.zeros(4)))
        lean = mesh.layer(_affine(part["sides"])).minimum(most).maximum(most * -1)
        evidence += lean.layer(LayerWeights((left - right).T / 2, np.zeros(32)))
    signatures = signature.reshape(1, 32)
    if "build" in part and part["build"].size:
        signatures = joined(signature, mesh.layer(_affine(part["build"]))).reshape(2, 32)
    regions: tuple[tuple[str, int], ...] = _EVIDENCE_REGIONS
    if "comparison.0.weight" in part:
        rest = _tower(part, "embedding", towers, linear_end=True), descriptor[_IMAGE_VALUES:]
        evidence, at_rest, regions = joined(evidence, *rest), joined(at_rest, *rest), regions + _EMBEDDING_REGIONS
    outputs = "activity", "appearance", "neutral_appearance", "visibility", "signatures"
    left_edge, top, side = part.get("crop.view", np.array([0, 0, 1])).tolist()
    info = EncoderInfo(("face", "descriptor"), outputs, _CHANNELS, (left_edge, top, side), regions)
    encoder = graph.finished(activity, evidence, at_rest, visibility, signatures)
    return info, {"encoder": encoder, "comparison": _comparison(part, evidence.shape[1])}


def _comparison(part: Part, width: int) -> np.ndarray:
    graph = Graph()
    now, rest = graph.input(1, width), graph.input(1, width)
    change = now[:32] - rest[:32]
    if "comparison.0.weight" in part:
        (heights, weights), (rest_heights, rest_weights) = ((each[288:300], each[300:]) for each in (now, rest))
        context = joined(now[32:288], weights * rest_weights)
        moved = joined(now[32:288] - rest[32:288], heights * rest_weights - rest_heights * weights)
        cases = joined(context, moved, context, moved * np.zeros(268)).reshape(2, 536)
        answers = _tower(part, "comparison", cases, linear_end=True).reshape(1, 64)
        change += answers[:32] - answers[32:]
    return graph.finished(change, change.relu())

"""MediaPipe's attention mesh, cut in two at the custom operators that stock runtimes refuse.

The trunk gives a rough mesh and a feature map. The custom operators cut a turned box around the lips and each eye
out of that map, and carry the points that the branches find in the boxes back; here NumPy does both.
"""

from functools import cache
from pathlib import Path

import numpy as np
from ai_edge_litert import schema_py_generated as schema

from facs_au.common.runtime import Network, pack
from facs_au.common.topology import LEFT_EYE, LEFT_IRIS, LIPS, MESH_POINTS, RIGHT_EYE, RIGHT_IRIS

INPUT_SIZE = 192
MAP_SIZE, BOX_SIZE, BOX_MARGIN = 48, 16, 1.5

# Each half also gives its last wide layers, as the embedding. They learned from real faces, so they carry over from
# rendered to real ones better than pixels do.
_TRUNK = (("input_1",), ("output_mesh", "conv_faceflag", "p_re_lu_3", "p_re_lu_17"))
_BRANCHES = (
    ("transform_tensor_bilinear_v2", "transform_tensor_bilinear_v2_1", "transform_tensor_bilinear_v2_2"),
    (
        *("conv_lips", "conv_left_eye", "conv_left_iris", "conv_right_eye", "conv_right_iris"),
        *("p_re_lu_30", "p_re_lu_43", "p_re_lu_63"),
    ),
)
_BOX_POINTS = np.array([np.resize(points, len(LIPS)) for points in (LIPS, RIGHT_EYE, LEFT_EYE)])
_BOX_FROM, _BOX_TO = [61, 33, 362], [291, 133, 263]  # the corners that give each box its direction
_REFINED = np.r_[LIPS, RIGHT_EYE, RIGHT_IRIS : RIGHT_IRIS + 5, LEFT_EYE, LEFT_IRIS : LEFT_IRIS + 5]
_BOX_OF_REFINED = np.repeat([0, 1, 2], [len(LIPS), len(RIGHT_EYE) + 5, len(LEFT_EYE) + 5])
_GRID = np.insert(np.mgrid[:BOX_SIZE, :BOX_SIZE].reshape(2, -1)[::-1].T + 0.5, 2, 1, axis=1).astype(np.float32)
_NEIGHBOURS = np.array([0, 1, MAP_SIZE, MAP_SIZE + 1])


class AttentionMesh:
    def __init__(self, path: Path) -> None:
        self._trunk, self._branches = map(Network, _halves(path))

    def __call__(self, rgb: np.ndarray) -> tuple[np.ndarray, float, np.ndarray]:
        """(192, 192, 3) float32 from 0 to 1 -> (478, 3) points in its pixels, face logit, flat embedding."""
        rough, logit, feature_map, trunk_embedding = self._trunk(rgb[None])
        points = np.zeros((MESH_POINTS, 3), np.float32)
        points[:RIGHT_IRIS] = rough.reshape(-1, 3)
        boxes = _boxes(points[:, :2] * (MAP_SIZE / INPUT_SIZE))
        outputs = self._branches(*_cut(feature_map[0], boxes))
        found = np.concatenate(outputs[:5], axis=None).reshape(-1, 1, 2)
        back = boxes[_BOX_OF_REFINED]  # the branches answer in the input's pixels, not the map's
        points[_REFINED, :2] = (found @ back[:, :2])[:, 0] + back[:, 2] * (INPUT_SIZE / MAP_SIZE)
        points[RIGHT_IRIS:LEFT_IRIS, 2] = points[RIGHT_EYE[:16], 2].sum() / 16
        points[LEFT_IRIS:, 2] = points[LEFT_EYE[:16], 2].sum() / 16
        return points, logit.item(), np.concatenate([trunk_embedding, *outputs[5:]], axis=None)


def _boxes(points: np.ndarray) -> np.ndarray:
    """(3, 3, 2): for each box, the map's offsets for one of its pixels in x and in y, and its corner."""
    along = points[_BOX_TO] - points[_BOX_FROM]
    along /= np.hypot(along[:, :1], along[:, 1:]) + 1e-9
    axes = np.stack([along, along[:, ::-1] * np.array([-1, 1], np.float32)], axis=1)
    turned = axes @ points[_BOX_POINTS].transpose(0, 2, 1)
    low, high = turned.min(2), turned.max(2)
    size = (high - low) * BOX_MARGIN
    return np.concatenate([axes * (size[..., None] / BOX_SIZE), (low + high - size)[:, None] / 2 @ axes], axis=1)


def _cut(feature_map: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    """Bilinear samples (3, 1, 16, 16, channels), zero outside the map."""
    at = (_GRID @ boxes).reshape(-1, 2).T - 0.5  # pixels' centres lie at halves, in the box and in the map
    corner = at.astype(np.int32).clip(0, MAP_SIZE - 2)
    inside = (at >= 0) & (at <= MAP_SIZE - 1)
    after = (at - corner.astype(np.float32)) * inside
    (left, top), (right, bottom) = inside - after, after
    weights = np.stack([left * top, right * top, left * bottom, right * bottom], axis=1)
    pixels = feature_map.reshape(MAP_SIZE**2, -1).take((corner[1] * MAP_SIZE + corner[0])[:, None] + _NEIGHBOURS, 0)
    return (weights[:, None] @ pixels).reshape(3, 1, BOX_SIZE, BOX_SIZE, -1)


@cache
def _halves(path: Path) -> tuple[bytes, bytes]:
    content = path.read_bytes()
    return _between(content, *_TRUNK), _between(content, *_BRANCHES)


def _between(content: bytes, inputs: tuple[str, ...], outputs: tuple[str, ...]) -> bytes:
    """The part of a graph that computes the named tensors from the named ones."""
    source = schema.Model.GetRootAs(content)
    whole = source.Subgraphs(0)
    by_name = {whole.Tensors(index).Name().decode(): index for index in range(whole.TensorsLength())}
    given, wanted = [by_name[name] for name in inputs], [by_name[name] for name in outputs]
    needed = set(wanted)
    operators: list[schema.OperatorT] = []
    for index in reversed(range(whole.OperatorsLength())):
        result = whole.Operators(index).Outputs(0)
        if result in needed and result not in given:
            operators.insert(0, schema.OperatorT.InitFromObj(whole.Operators(index)))
            needed.update(operators[0].inputs.tolist())

    # Tensors, buffers and operator codes are numbered afresh, so that nothing of the other half stays behind.
    kept = {old: new for new, old in enumerate(sorted(needed))}
    codes = sorted({operator.opcodeIndex for operator in operators})
    graph, model = schema.SubGraphT(), schema.ModelT()
    graph.tensors = [schema.TensorT.InitFromObj(whole.Tensors(old)) for old in kept]
    graph.inputs, graph.outputs, graph.operators = [kept[t] for t in given], [kept[t] for t in wanted], operators
    model.version, model.subgraphs, model.buffers = source.Version(), [graph], [schema.BufferT()]
    model.operatorCodes = [schema.OperatorCodeT.InitFromObj(source.OperatorCodes(code)) for code in codes]
    for operator in operators:
        operator.opcodeIndex = codes.index(operator.opcodeIndex)
        operator.inputs, operator.outputs = [kept[t] for t in operator.inputs], [kept[t] for t in operator.outputs]
    for tensor in graph.tensors:
        stored, tensor.buffer, tensor.quantization = source.Buffers(tensor.buffer), 0, None
        if stored.DataLength():
            tensor.buffer = len(model.buffers)
            model.buffers.append(schema.BufferT.InitFromObj(stored))
    return pack(model)

"""The cascade and its calibration as the arrays of a model's `activation` part."""

import numpy as np

from facs_au.activation.calibration import EVIDENCE
from facs_au.activation.cascade import Cascade, Regressor, Stage
from facs_au.activation.descriptor import Layout
from facs_au.activation.prior import Prior
from facs_au.activation.rbm import RBM
from facs_au.activation.shapes import POINTS
from facs_au.common.crops import VIEW_SIZE
from facs_au.errors import ModelError
from facs_au.model import Part

_PRIOR_ARRAYS = Prior._fields[:-1]
_REGRESSORS = ("shape", "aus")


def to_part(cascade: Cascade, calibration: np.ndarray) -> Part:
    part = {
        "layout": np.array(cascade.layout, np.float32),
        "multipliers": np.array(
            [(stage.shape_multiplier, stage.au_multiplier) for stage in cascade.stages], np.float32
        ),
        "carry": np.array([stage.carry for stage in cascade.stages]),
        "calibration": calibration,
        **{name: getattr(cascade.prior, name) for name in _PRIOR_ARRAYS},
        **{f"rbm.{name}": array for name, array in cascade.prior.rbm._asdict().items()},
    }
    for name in _REGRESSORS:
        regressors = [getattr(stage, name) for stage in cascade.stages]
        part[f"{name}.weights"] = np.array([regressor.weights for regressor in regressors], np.float16)
        part[f"{name}.bias"] = np.array([regressor.bias for regressor in regressors])
    return part


def from_part(part: Part, aus: int) -> tuple[Cascade, np.ndarray]:
    """The inverse of `to_part`, for a cascade over this many AUs."""
    try:
        arrays = {name: array.astype(np.float32) for name, array in part.items()}
        cells, cell_px, orientations, rooted, shrink = arrays["layout"].tolist()
        layout = Layout(int(cells), cell_px, int(orientations), bool(rooted), int(shrink))
        _check(arrays, layout, aus)
    except (KeyError, OverflowError, TypeError, ValueError) as error:
        raise ModelError(f"the model's activation part is damaged ({error}); train it again") from error
    rbm = RBM(*(arrays[f"rbm.{name}"] for name in RBM._fields))
    prior = Prior._make([*(arrays[name] for name in _PRIOR_ARRAYS), rbm])
    to_shape, to_aus = (map(Regressor, arrays[f"{name}.weights"], arrays[f"{name}.bias"]) for name in _REGRESSORS)
    stages = map(Stage, to_shape, to_aus, arrays["carry"], *arrays["multipliers"].T.tolist())
    return Cascade(layout, prior, list(stages)), arrays["calibration"]


def _check(arrays: Part, layout: Layout, aus: int) -> None:
    if layout.cells < 1 or not 2 <= layout.cell_px <= VIEW_SIZE or layout.orientations not in (4, 8):
        raise ValueError("layout")
    if layout.shrink not in (1, 2):
        raise ValueError("layout")
    stages, hidden = len(arrays["multipliers"]), len(arrays["rbm.hidden_bias"])
    values, inputs = 2 * POINTS, max(POINTS * layout.size, arrays["aus.weights"].shape[-1])
    shapes = {
        "multipliers": (stages, 2),
        "calibration": (len(EVIDENCE), aus),
        "carry": (stages, aus),
        "mean": (values,),
        "whitening": (values, values),
        "au_shapes": (aus, values),
        "frequency": (aus,),
        "rbm.shape_weights": (values, hidden),
        "rbm.au_weights": (aus, hidden),
        "rbm.shape_bias": (values,),
        "rbm.au_bias": (aus,),
        "rbm.hidden_bias": (hidden,),
        "shape.weights": (stages, values, inputs),
        "shape.bias": (stages, values),
        "aus.weights": (stages, aus, inputs),
        "aus.bias": (stages, aus),
    }
    for name, shape in shapes.items():
        if arrays[name].shape != shape or not np.isfinite(arrays[name]).all():
            raise ValueError(name)

"""All AUs' networks stacked, so that a frame takes a few large products instead of many small ones."""

from collections.abc import Sequence

import numpy as np

from facs_au.aus import MAX_INTENSITY
from facs_au.common.runtime import Network
from facs_au.common.tracing import compiled
from facs_au.errors import ModelError
from facs_au.intensity.network import RBFNetwork, contain, finish_gaussians, half_square
from facs_au.intensity.sides import LEANS, sides
from facs_au.model import Part

BATCH = 256  # frames at a time: every neuron's response to each is held at once


class RBFBank:
    """Named networks, with each of `RBFNetwork`'s arrays stacked along a new first axis.

    basis: (m, n). The first n features, which are the distances, reach the networks as these m components.
    softness: of the softplus through which outputs become grades. It keeps absent AUs in order, where a clip ties them.
    """

    def __init__(self, names: Sequence[str], stacked: RBFNetwork, basis: np.ndarray, softness: float) -> None:
        self.names, self.basis, self.softness = tuple(names), basis.astype(np.float32), softness
        self._stacked = stacked = RBFNetwork(*(np.ascontiguousarray(array, np.float32) for array in stacked))
        self._reach = stacked.reach.transpose(1, 0, 2)[:, :, None].copy()
        self._centres = stacked.centres.transpose(0, 2, 1).copy()
        self._centre_terms = half_square(stacked.centres)[:, None]

    @property
    def n_features(self) -> int:
        return self._stacked.projection.shape[2] + self.basis.shape[1] - len(self.basis)

    @classmethod
    def stack(
        cls, names: Sequence[str], networks: Sequence[RBFNetwork], basis: np.ndarray, softness: float
    ) -> "RBFBank":
        """Zeros pad the smaller networks, and change no output."""
        return cls(names, RBFNetwork(*map(_stack_padded, zip(*networks, strict=True))), basis, softness)

    def networks(self) -> list[RBFNetwork]:
        """In the order of `names`, with their padding."""
        return [RBFNetwork(*arrays) for arrays in zip(*self._stacked, strict=True)]

    @classmethod
    def from_part(cls, part: Part) -> "RBFBank":
        missing = [key for key in ("names", "basis", "softness", *RBFNetwork._fields) if key not in part]
        if missing:
            raise ModelError(f"the model's RBF networks lack {', '.join(missing)}")
        names, stacked = part["names"], RBFNetwork(*(part[key] for key in RBFNetwork._fields))
        basis, softness = part["basis"], part["softness"]
        if not (_consistent(names, stacked) and basis.ndim == 2 and softness.shape == (1,) and softness[0] > 0):
            raise ModelError("the model's RBF networks are damaged: their arrays do not fit together")
        return cls(names.tolist(), stacked, basis, softness.item())

    def to_part(self) -> Part:
        own = {"names": np.array(self.names), "basis": self.basis, "softness": np.array([self.softness])}
        return own | self._stacked._asdict()

    def select(self, names: Sequence[str]) -> "RBFBank":
        """A bank of these networks alone, in this order."""
        unknown = [name for name in names if name not in self.names]
        if unknown:
            raise ModelError(f"the model has no network for AU {', '.join(unknown)}")
        rows = [self.names.index(name) for name in names]
        return RBFBank(names, RBFNetwork(*(array[rows] for array in self._stacked)), self.basis, self.softness)

    def predict(self, x: np.ndarray) -> np.ndarray:
        """(d,) or (n, d) features to (len(names),) or (n, len(names)) grades."""
        x = np.asarray(x, np.float32)
        if x.shape[-1] != self.n_features:
            raise ModelError(f"the RBF networks take {self.n_features} features, not {x.shape[-1]}")
        if x.ndim == 1:
            return self._predict(x[None])[0]
        if len(x) <= BATCH:
            return self._predict(x)
        return np.concatenate([self._predict(x[start : start + BATCH]) for start in range(0, len(x), BATCH)])

    def compiled(self, channels: Sequence[str]) -> Network:
        """`predict` for one face and these channels. One may stand twice, and a side may come from its AU's lean."""
        leaning = [au for au, lean in LEANS.items() if lean in self.names and f"L{au}" in channels]
        wholes, leans = [str(au) for au in leaning], [LEANS[au] for au in leaning]
        derived = [f"{side}{au}" for side in "LR" for au in leaning]
        bank = self.select([name for name in dict.fromkeys([*channels, *wholes, *leans]) if name not in derived])

        def predict(x: np.ndarray) -> np.ndarray:
            outputs, places = bank._outputs(x[None])[0], (*bank.names, *derived).index
            grades = as_grades(outputs, self.softness)
            if leaning:
                both = sides(leaning, grades.take(list(map(places, wholes))), outputs.take(list(map(places, leans))))
                grades = np.concatenate([grades, *both])
            return grades.take(list(map(places, channels)))

        return compiled(predict, (self.n_features,))

    def _predict(self, x: np.ndarray) -> np.ndarray:
        return as_grades(self._outputs(x), self.softness)

    def _outputs(self, x: np.ndarray) -> np.ndarray:
        nets, x = self._stacked, components(x, self.basis)
        projected = (x @ nets.projection.reshape(-1, x.shape[1]).T).reshape(len(x), *nets.offset.shape) - nets.offset
        points = contain(projected.swapaxes(0, 1), self._reach)  # (networks, n, k)
        exponent = points @ self._centres
        exponent -= self._centre_terms
        output = finish_gaussians(exponent, points) @ nets.weights[..., None] + points @ nets.slope[..., None]
        return np.minimum(np.maximum(output[..., 0].T + nets.bias, nets.limits[:, 0]), nets.limits[:, 1])


def as_grades(outputs: np.ndarray, softness: float) -> np.ndarray:
    softplus = np.maximum(outputs, 0) + softness * np.log(1 + np.exp(abs(outputs) * (-1 / softness)))
    return np.minimum(softplus, MAX_INTENSITY)


def components(features: np.ndarray, basis: np.ndarray) -> np.ndarray:
    """(n, d) features as the networks take them."""
    return np.concatenate([features[:, : basis.shape[1]] @ basis.T, features[:, basis.shape[1] :]], axis=1)


def _stack_padded(arrays: Sequence[np.ndarray]) -> np.ndarray:
    stack = np.zeros((len(arrays), *map(max, zip(*(array.shape for array in arrays), strict=True))), np.float32)
    for row, array in enumerate(arrays):
        stack[row, ...][tuple(slice(size) for size in array.shape)] = array
    return stack


def _consistent(names: np.ndarray, stacked: RBFNetwork) -> bool:
    if names.dtype.kind != "U" or stacked.projection.ndim != 3 or stacked.weights.ndim != 2:
        return False
    count, k, d = stacked.projection.shape
    m = stacked.weights.shape[1]
    shapes = ((k, d), (k,), (2, k), (m, k), (m,), (k,), (), (2,))
    return names.shape == (count,) and all(
        array.shape == (count, *shape) and array.dtype.kind == "f" and np.isfinite(array).all()
        for array, shape in zip(stacked, shapes, strict=True)
    )

"""The cascade's training faces, and more of them by mirroring and by perturbing where the cascade starts."""

from typing import NamedTuple

import numpy as np

from facs_au.activation.shapes import as_shapes, eye_distance, mirrored
from facs_au.common.crops import VIEW_SIZE


class Faces(NamedTuple):
    person: np.ndarray  # (n,)
    crops: np.ndarray  # (n, VIEW_SIZE, VIEW_SIZE) uint8
    shapes: np.ndarray  # (n, 28) the true ones
    starts: np.ndarray  # (n, 28)
    references: np.ndarray  # (n, 28) normalised
    active: np.ndarray  # (n, AUs) 0, 1, or NaN for not coded
    learned: np.ndarray  # (n, k) the appearance network's features; k may be 0

    def augmented(self, copies: int, spread: float, rng: np.random.Generator) -> "Faces":
        """These faces, followed by copies with perturbed starts, of which every other one is a mirror image."""
        kinds = (self._mirrored(), self)
        more = (kinds[copy % 2]._perturbed(spread, rng) for copy in range(copies))
        return Faces(*map(np.concatenate, zip(self, *more, strict=True)))

    def _mirrored(self) -> "Faces":
        return self._replace(
            crops=self.crops[:, :, ::-1],
            shapes=mirrored(self.shapes) + (VIEW_SIZE - 1),
            starts=mirrored(self.starts) + (VIEW_SIZE - 1),
            references=mirrored(self.references),
        )

    def _perturbed(self, spread: float, rng: np.random.Generator) -> "Faces":
        """Scaled, turned and shifted. `spread` is a share of the size, radians, and a share of the eye distance."""
        factor, shift = spread * as_shapes(rng.normal(size=(2, len(self.starts), 1, 2)))
        centred = self.starts - self.starts.mean(axis=1, keepdims=True)
        starts = self.starts + factor * centred + shift * eye_distance(self.starts)[:, None]
        return self._replace(starts=starts.astype(np.complex64))

"""A released network of another build, whose appearance a new network first learns to imitate.

Labels say little about a frame, as most AUs are absent from it. The teacher's embedding says much, so the new network
gets in a few hundred steps to where labels alone would take thousands.
"""

import numpy as np
import torch
from torch import Tensor

from facs_au.common.graph import layers_in
from facs_au.common.parallel import run_all
from facs_au.features.encoder import Encoder
from facs_au.model import Model
from facs_au.training.network import COMPARED
from facs_au.training.samples import Samples

WEIGHT, LASTS = 4.0, 0.5  # at first; it falls to nothing over this share of the training


def can_teach(model: Model) -> bool:
    """Whether it reads the face as a whole, and has the embedding that ours has."""
    return {"crop.0", "state"} <= layers_in(model.part("features")["encoder"]).keys()


class Teacher:
    def __init__(self, model: Model, samples: Samples, device: torch.device) -> None:
        observe, width = Encoder(model.info.encoder, model.part("features")), COMPARED.stop - COMPARED.start

        def embeddings(rows: np.ndarray) -> np.ndarray:
            return np.array([observe(samples.landmarks(row)).state.appearance[:width] for row in rows])

        chunks = np.array_split(np.arange(len(samples)), min(len(samples), 64))
        self._embeddings = torch.tensor(np.concatenate(run_all(embeddings, chunks, "teacher", 1)), device=device)

    def loss(self, appearance: Tensor, rows: np.ndarray, progress: float) -> Tensor:
        error = (appearance[..., COMPARED] - self._embeddings[rows]).square().mean()
        return WEIGHT * max(1 - progress / LASTS, 0) * error

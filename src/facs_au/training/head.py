"""The average head that poses are measured from: `python -m facs_au.training.head RENDERS` rewrites it.

It is the mean tracked mesh in the true head's frame, so the rig defines what position and zero rotation mean.
"""

import sys
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from facs_au.common.head import HEAD_FILE
from facs_au.common.rigid import fit_similarity, rotation
from facs_au.common.topology import to_68
from facs_au.datasets.labelled import Recording
from facs_au.datasets.rendered import load_rendered
from facs_au.landmarks.descriptor import descriptor_parts
from facs_au.landmarks.tracker import Tracker
from facs_au.settings import load_settings
from facs_au.training.samples import AT_REST_BELOW, find_labelled_face


def average_head(recordings: Iterable[Recording]) -> np.ndarray:
    """(478, 3) metres, from the rendered frames that show a face at rest with depth."""
    tracker, heads = Tracker(load_settings().landmarks, stills=True), []
    for example in (example for recording in recordings for example in recording.read()):
        if example.truth and example.frame.depth is not None and example.labels.max() < AT_REST_BELOW:
            face = find_labelled_face(tracker, example, stills=True)
            if face and face.depth_used:
                shape = descriptor_parts(face.descriptor).mesh
                size, turn, shift = fit_similarity(to_68(shape), face.points_m)
                heads.append(
                    (size * shape @ turn.T + shift - example.truth.position_m) @ rotation(example.truth.angles)
                )
    return np.array(heads, np.float32).mean(0)


if __name__ == "__main__":
    np.save(HEAD_FILE, average_head(load_rendered(Path(sys.argv[1]))))

from pathlib import Path

import numpy as np

from facs_au.landmarks import weights
from facs_au.landmarks.mesh import MeshFitter, box_around

# MediaPipe 0.10.21's own 478 points, from `benchmarks/yardstick.py` on the demo: frames 49 and 50, 94 and 95,
# 139 and 140.
THEIRS = np.load(Path(__file__).with_name("mediapipe_demo.npy"))


def test_the_mesh_is_mediapipes_within_a_hundredth_of_the_eye_distance(clip):
    fitter = MeshFitter(weights.fetch() / weights.MESH.name)
    for index, (before, theirs) in zip((50, 95, 140), THEIRS, strict=True):
        ours = fitter(clip[index], box_around(np.insert(before, 2, 0, axis=1))).points[:, :2]
        assert np.hypot(*(ours - theirs).T).max() < 0.01 * np.hypot(*(theirs[468] - theirs[473]))

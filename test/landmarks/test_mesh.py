import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from facs_au.common.imaging import Box
from facs_au.common.rigid import rotation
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


@pytest.mark.parametrize("roll", [0.8, np.pi / 2, 2.4, np.pi])
def test_the_box_turns_with_the_face(roll):
    points, turn = np.insert(THEIRS[0, 0], 2, 0, axis=1).astype(float), rotation(np.array([0, 0, roll]))
    upright, rolled = box_around(points), box_around(points @ turn.T)
    np.testing.assert_allclose(rolled[:3], [*turn[:2, :2] @ upright[:2], upright.size], atol=0.02 * upright.size)


def test_a_box_that_is_off_by_rounding_gives_the_same_mesh(clip):
    fitter, box = MeshFitter(weights.fetch() / weights.MESH.name), box_around(np.insert(THEIRS[0, 0], 2, 0, axis=1))
    nudged = Box(*(value * (1 + 1e-6) for value in box))
    np.testing.assert_array_equal(fitter(clip[50], box).points, fitter(clip[50], nudged).points)


ANALYSE = """
import sys, numpy, facs_au.sources, threadpoolctl
analyzer = facs_au.Analyzer()
faces = [analyzer.process_frame(frame)[0] for frame in facs_au.sources.open_source(sys.argv[1])]
numpy.save(sys.argv[2], [face.intensities.intensity for face in faces])
print(sorted(str(pool.get("architecture")) for pool in threadpoolctl.threadpool_info()))
"""


def test_intensities_agree_across_blas_kernels(tmp_path):
    results = {}
    for kernel in ("Nehalem", "Haswell"):  # without and with fused multiply-add
        command = [sys.executable, "-c", ANALYSE, Path(__file__).parents[2] / "demo" / "demo.bag", tmp_path / kernel]
        used = subprocess.check_output(command, env=os.environ | {"OPENBLAS_CORETYPE": kernel})
        results[used] = np.load(tmp_path / f"{kernel}.npy")
    if len(results) == 1:
        pytest.skip("this NumPy cannot be given another kernel")
    assert np.isclose(*results.values(), rtol=0, atol=0.1, equal_nan=True).mean() >= 0.999

"""Time growing an RBF network to 500 neurons, against solving its output layer afresh after each neuron."""

import time

import numpy as np

from facs_au.intensity.network import gaussians
from facs_au.training.rbf.growth import GrowingLeastSquares

SAMPLES, CANDIDATES, NEURONS, ALPHA = 4000, 1500, 500, 0.1
TARGET_RATIO = 10


def main() -> None:
    rng = np.random.default_rng(0)
    points = rng.normal(size=(SAMPLES, 8))
    target = np.sin(points[:, 0] * points[:, 1]) + np.maximum(points[:, 2], 0)
    design = gaussians(points, points[:CANDIDATES])

    start = time.process_time()
    solver = GrowingLeastSquares(design, target, np.full(CANDIDATES, ALPHA))
    for _ in range(NEURONS):
        solver.add(solver.best_column())
        updated = solver.weights()
    updating_s = time.process_time() - start

    # The yardstick is told which neurons to take, and uses the quickest direct method, the normal equations.
    columns = np.ascontiguousarray(design[:, solver.chosen].T)
    start = time.process_time()
    for size in range(1, NEURONS + 1):
        chosen = columns[:size]
        afresh = np.linalg.solve(chosen @ chosen.T + ALPHA * np.eye(size), chosen @ target)
    afresh_s = time.process_time() - start

    print(f"{NEURONS} neurons from {CANDIDATES} candidates, {SAMPLES} samples")
    print(f"updating, with the choice of neurons: {updating_s:.2f} s")
    print(f"solving afresh at each step:          {afresh_s:.2f} s")
    print(f"largest difference in a weight:       {np.abs(updated - afresh).max():.1e}")
    print(f"ratio: {afresh_s / updating_s:.1f} (target: at least {TARGET_RATIO})")


if __name__ == "__main__":
    main()

"""What depth is worth on real faces that do not move: the mannequin, and the Kinect takes' neutral frames.

.venv/bin/python benchmarks/depth.py ../shared/data/real
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from facs_au import Analyzer, Camera
from facs_au.common.head import distances
from facs_au.sources import SourceOptions, open_source


def errors(frames, frontal, *, depth):
    """Per frame, against the frontal one: RMS change of the distances in mm, and the share of AUs that are active."""
    frames = [frame if depth else replace(frame, depth=None) for frame in frames]
    analyzer = Analyzer(stills=True)
    rest = distances(analyzer.calibrate(frames.pop(frontal)).samples[0].points_m.astype(float))
    faces = [face for frame in frames for face in analyzer.process_frame(frame)[:1]]
    return [
        (1e3 * np.sqrt(np.mean((distances(face.landmarks.astype(float)) - rest) ** 2)), face.activations.active.mean())
        for face in faces
    ]


def read(images, *intrinsics):
    return list(open_source(images, SourceOptions(camera=Camera(*intrinsics), depth=images.with_name("depth"))))


def main(data):
    sets = {
        "mannequin": [(read(data / "mannequin" / "rgb", 298.57, 298.57, 119.9, 159.23), 52)],
        "Kinect, neutral": [(read(take, 365, 365, 256, 212)[2::6], 4) for take in sorted(data.glob("kinect/*/ir"))],
    }
    print("| Real frames | Depth | Change of the distances, mm | AUs active |\n|---|---|---|---|")
    for name, takes in sets.items():
        for depth in (True, False):
            change, active = np.mean([row for take in takes for row in errors(*take, depth=depth)], axis=0)
            print(f"| {name} | {'with' if depth else 'without'} | {change:.1f} | {active:.1%} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]))

"""Draw the docs' pictures of the demo: `python demo/make_pictures.py`.

With `RECORDING OUT.png` it draws that recording's face beside the example head, at eight moments.
"""

import sys
from pathlib import Path

import cv2
import numpy as np
from draw_head import draw_head
from msgspec import structs

from facs_au import Analyzer
from facs_au.common.imaging import Box, cut_out
from facs_au.consumers.driver import DriverMonitor
from facs_au.consumers.joint_map import load_joint_map
from facs_au.consumers.robot import RobotFace
from facs_au.output.overlay import draw_overlay
from facs_au.sources import open_source

DEMO = Path(__file__).with_name("demo.bag")
DOCS = DEMO.parents[1] / "docs"
REST, BLINK, SMILE, SURPRISE, POUT = 5, 19, 60, 100, 142  # the demo's frames
SIDE = 192


def played(path):
    """Each frame with its tracks and intensities, the joints of the head, unmirrored, and the driver's state."""
    analyzer, monitor, robot = Analyzer(), DriverMonitor(), RobotFace(structs.replace(load_joint_map(), mirror=False))
    for frame in open_source(path):
        faces = analyzer.process_frame(frame)
        seen = [face.track for face in faces], [face.intensities for face in faces]
        yield frame, seen, robot.process(frame.stamp, *seen), monitor.process(frame.stamp, *seen)


def face_of(frame, track):
    x, y = track.pixels[[27, 30]].mean(0)
    return cut_out(frame, Box(x, y, 1.9 * np.ptp(track.pixels, axis=0).max(), 0), SIDE)[..., ::-1]


def side_by_side(moments):
    """moments: (face, joints)."""
    heads = [
        cv2.resize(draw_head(joints, 2 * SIDE), (SIDE, SIDE), interpolation=cv2.INTER_AREA) for _, joints in moments
    ]
    return np.vstack([np.hstack([face for face, _ in moments]), np.hstack(heads)])


def main(path=DEMO, output=None):
    moments = []
    for index, (frame, (tracks, intensities), joints, driver) in enumerate(played(path)):
        moments += [(face_of(frame, track), joints) for track in tracks[:1]]
        if index == SMILE and not output:
            cv2.imwrite(str(DOCS / "overlay.png"), draw_overlay(frame, tracks, intensities, driver))
    chosen = np.linspace(10, len(moments) - 1, 8, dtype=int) if output else (REST, BLINK, SMILE, SURPRISE, POUT)
    cv2.imwrite(output or str(DOCS / "robot-face.png"), side_by_side([moments[index] for index in chosen]))


if __name__ == "__main__":
    main(*sys.argv[1:])

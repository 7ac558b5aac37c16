"""Opens the overlay in whichever image viewer this ROS has."""

import os
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

OVERLAY_TOPIC = "face_overlay"


def main(remappings: Sequence[str]) -> int:
    # Debian's image_view is no package that roslaunch can find, but it lies where catkin puts nodes.
    prefixes = [*filter(None, os.environ.get("CMAKE_PREFIX_PATH", "").split(os.pathsep)), "/usr"]
    folders = os.pathsep.join(str(Path(prefix, "lib", "image_view")) for prefix in prefixes)
    if not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        problem = "a display"
    elif viewer := shutil.which("image_view", path=folders):
        os.execv(viewer, [viewer, f"image:={OVERLAY_TOPIC}", *remappings])
    else:
        problem = "image_view: install ros-image-view (Debian) or ros-noetic-image-view"
    print(f"facs_au: view:=true needs {problem}; the overlay is on the topic {OVERLAY_TOPIC}", file=sys.stderr)
    return 1

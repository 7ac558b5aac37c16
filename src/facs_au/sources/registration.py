"""Whether depth is registered to an image, that is, seen through the same lens. Bags and live cameras share the rule.

A topic's name is no proof: openni2 publishes on `depth_registered/image_raw` with registration on or off.
"""

import re
from collections.abc import Callable

from facs_au.sources.realsense import sdk_frame
from facs_au.sources.sync import Matched

# realsense-ros gives some frames two names: depth is computed for the left infrared camera, and aligned depth has
# had a frame of its own.
_SYNONYMS = (("infra1?_optical_frame$", "depth_optical_frame"), (r"aligned_depth_to_(\w+)_frame$", r"\1_optical_frame"))


def optical_frame(topic: str, frame_id: str) -> str | None:
    """One name for all streams of a lens. None if the publisher gave none, or only a number."""
    name = sdk_frame(topic) or frame_id.lstrip("/")
    for pattern, replacement in _SYNONYMS:
        name = re.sub(pattern, replacement, name)
    return name if name and not name.isdecimal() else None


def is_registered(depth_frame: str | None, image_frame: str | None) -> bool | None:
    """From two `optical_frame`s. None if they do not tell."""
    return depth_frame == image_frame if depth_frame and image_frame else None


def without_unregistered_depth(
    matched: Matched, image_topic: str, depth_topic: str, warn: Callable[[str], object]
) -> Matched:
    """Checked on every pair, since a driver's registration can be switched while it runs."""
    if matched.depth is None:
        return matched
    depth = optical_frame(depth_topic, matched.depth.header.frame_id)
    image = optical_frame(image_topic, matched.image.header.frame_id)
    if is_registered(depth, image) is not False:
        return matched
    warn(f"going on without depth: {depth_topic} is not registered to the image; their frames are {depth} and {image}")
    return matched._replace(depth=None)

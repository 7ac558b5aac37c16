"""Picks one camera's image, depth and camera_info topics from those that exist."""

import re
from collections.abc import Callable, Collection, Sequence

from facs_au.errors import InputError
from facs_au.sources.presets import TRANSPORTS, Preset, Topics, first_present, load_preset, presets
from facs_au.sources.realsense import sdk_frame
from facs_au.sources.registration import is_registered, optical_frame
from facs_au.sources.source import log

OFF = "none"
_CONTENTS = {
    **dict.fromkeys(("rgb", "color", "colour"), "colour"),
    **dict.fromkeys(("ir", "infra", "infrared"), "infrared"),
    "depth": "depth",
}
_SAYS_REGISTERED = re.compile("registered|aligned|to_colou?r|to_rgb")
_SECONDARY = re.compile(r"/(Infrared_2|Confidence_0)/image/data$")  # in a RealSense SDK's bag; read only when named


def choose_topics(
    images: Collection[str],
    infos: Collection[str],
    frame_id_of: Callable[[str], str],
    *,
    preset: str | None = None,
    named: Topics | None = None,
) -> Topics:
    """The topics to read. What `named` leaves open comes from the presets, or else from names and frames.

    images, infos: the topics of images, raw or compressed, and of camera_info.
    """

    def same_lens(topic: str) -> bool | None:
        return is_registered(*(optical_frame(each, frame_id_of(each)) for each in (topic, rgb)))

    named = named or Topics()
    known = [load_preset(preset)] if preset else list(presets().values())
    streams = sorted({_without_transport(topic) for topic in images if not _SECONDARY.search(topic)})
    pictures = [name for name in streams if _content(name) == "colour"]
    pictures = pictures or [name for name in streams if _content(name) == "infrared"]
    if named.rgb:
        rgb = _existing(named.rgb, images, "image")
    elif preset:
        rgb = first_present(known[0].rgb, images) or _existing(known[0].rgb[0], images, "image")
    else:
        rgb = _existing(_only_picture(pictures, streams, known), images, "image")
    drivers = [driver for driver in known if preset or _without_transport(rgb) in driver.rgb]

    depth = info = None
    if not named.depth:
        paired = [topic for driver in drivers for name in driver.depth if (topic := first_present([name], images))]
        depth = next((topic for topic in paired if same_lens(topic) is not False), None)
        others = [_existing(name, images, "image") for name in streams if _content(name) == "depth"]
        alone = len(pictures) == 1 and _content(rgb) == "colour"
        depth = depth or _registered_depth(rgb, [topic for topic in others if topic != rgb], same_lens, alone)
    elif named.depth != OFF:
        depth = _existing(named.depth, images, "image")
        if same_lens(depth) is False:
            log.warning("%s is used as you asked, but its frame says that it is not registered to %s", depth, rgb)
    if not named.camera_info:
        info = first_present([*(name for driver in drivers for name in driver.camera_info), info_beside(rgb)], infos)
        info = info or next((topic for topic in sorted(infos) if same_lens(topic)), None)
    elif named.camera_info != OFF:
        info = _existing(named.camera_info, infos, "camera_info")
    return Topics(rgb, depth, info)


def info_beside(image: str) -> str:
    """Where an image topic's camera_info stands by convention."""
    if sdk_frame(image):
        return image.replace("image/data", "info/camera_info")
    return re.sub(r"[^/]*$", "camera_info", _without_transport(image), count=1)


def _only_picture(pictures: Sequence[str], streams: Sequence[str], known: Sequence[Preset]) -> str:
    if not pictures:
        raise InputError(f"there is no colour or infrared topic; the image topics are: {_listed(streams)}")
    if len(pictures) == 1:
        return pictures[0]
    if len({_namespace(name) for name in pictures}) == 1:  # one camera's image at several steps of processing
        best = first_present((name for driver in known for name in driver.rgb), pictures)
        if best:
            return best
    raise InputError(f"there are several image topics; choose one with --rgb-topic or --camera: {_listed(pictures)}")


def _registered_depth(
    rgb: str, depths: Sequence[str], same_lens: Callable[[str], bool | None], alone: bool
) -> str | None:
    """alone: `rgb` is the only colour image, so depth that calls itself registered can only mean this one."""
    claimed = [topic for topic in depths if alone and _SAYS_REGISTERED.search(topic.lower())]
    fitting = [topic for topic in claimed if same_lens(topic) is not False] or list(filter(same_lens, depths))
    if len(fitting) > 1:
        raise InputError(f"there are several depth topics; choose one with --depth-topic: {_listed(fitting)}")
    if depths and not fitting:
        log.warning("no depth is registered to %s; to use one anyway, give --depth-topic: %s", rgb, _listed(depths))
    return fitting[0] if fitting else None


def _existing(name: str, topics: Collection[str], kind: str) -> str:
    topic = first_present((name, "/" + name), topics)
    if topic is None:
        raise InputError(f"there is no {kind} topic {name}; the {kind} topics are: {_listed(topics)}")
    return topic


def _content(topic: str) -> str:
    """Encodings cannot tell depth from infrared. The name's last telling part does, by its first telling word."""
    for part in reversed(topic.lower().split("/")):
        for word in re.findall("[a-z]+", part):
            if word in _CONTENTS:
                return _CONTENTS[word]
    return "colour"


def _without_transport(topic: str) -> str:
    return min((topic.removesuffix(suffix) for suffix in TRANSPORTS), key=len)


def _namespace(topic: str) -> str:
    return topic.rpartition("/")[0]


def _listed(topics: Collection[str]) -> str:
    return ", ".join(sorted(topics)) or "none"

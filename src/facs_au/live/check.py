"""Checks a launch's arguments before any node starts.

roslaunch runs this while it reads the launch file, and stops with a non-zero status if it fails. A node could not do
that: it either respawns for ever on a bad file, or may never be killed.
"""

import json
import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

import msgspec

from facs_au.analyzer import Analyzer
from facs_au.consumers.face_range import FaceRange
from facs_au.consumers.joint_map import load_joint_map
from facs_au.errors import FacsAuError, InputError
from facs_au.frame import Frame
from facs_au.landmarks.finder import check_source, source_of
from facs_au.live.options import TOPIC_NAME, Options
from facs_au.live.player import open_recording
from facs_au.live.steps.hri import require_hri_msgs
from facs_au.live.steps.intensity import make_estimator


def check(arguments: Sequence[str], try_out: Callable[[dict[str, str]], object]) -> int:
    """Takes NAME=VALUE arguments, and prints what `try_out` makes of them as JSON, or one line that says why not."""
    try:
        value = try_out(dict(argument.split("=", 1) for argument in arguments))
    except FacsAuError as error:
        print(f"facs_au: {error}", file=sys.stderr)
        return 1
    print(json.dumps(msgspec.to_builtins(value), ensure_ascii=False), end="")
    return 0


def tried_options(arguments: dict[str, str]) -> Options:
    options = Options.parse(arguments).with_absolute_paths()
    if options.done:
        _clear(Path(options.done), options)
    if options.recording:
        with open_recording(options) as source:
            if (first := next(source.readings, None)) is None:
                raise InputError(f"{options.recording} has no images")
            if isinstance(first, Frame) and source_of(first) != options.landmarks:
                raise InputError(f"{options.recording} goes with landmarks:={source_of(first)}")
    elif not options.follows_csv:
        if not TOPIC_NAME.fullmatch(options.openface):
            raise InputError(f"openface is a topic or a file that ends in .csv, not {options.openface!r}")
        options.camera_topics()
    if options.hri:
        require_hri_msgs(options)
    if options.map:
        load_joint_map(options.map)
    if options.range:
        FaceRange.load(options.range)
    if options.aus != "":
        make_estimator(options)
    model = options.load_model()
    check_source(model.info.landmark_source, options.landmarks)
    Analyzer(model, options.settings or None, neutral=options.neutral or None)
    return options


def _clear(done: Path, options: Options) -> None:
    """A launch ends with status 0 however its nodes end, so this file is what tells a script of success."""
    if not options.recording:
        raise InputError("done goes with bag or video")
    if done.exists() and (not done.is_file() or done.stat().st_size):
        raise InputError(f"done names a file to make, and {done} holds something else")
    if not os.access(done.parent, os.W_OK):
        raise InputError(f"cannot write {done}")
    done.unlink(missing_ok=True)

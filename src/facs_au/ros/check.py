"""Checks a launch's arguments before any node starts.

roslaunch runs this while it reads the launch file, and stops with a non-zero status if it fails. A node could not do
that: it either respawns for ever on a bad file, or may never be killed.
"""

from collections.abc import Sequence

import rosgraph

from facs_au.analyzer import Analyzer
from facs_au.errors import InputError
from facs_au.frame import Frame
from facs_au.landmarks.finder import check_source, source_of
from facs_au.ros.options import Options
from facs_au.ros.parameter import print_parameter
from facs_au.ros.player import open_recording
from facs_au.ros.steps.hri import hri_messages
from facs_au.ros.steps.intensity import make_estimator


def main(arguments: Sequence[str]) -> int:
    """Takes NAME=VALUE arguments, and prints the nodes' parameters."""
    return print_parameter(lambda: _tried_out(dict(argument.split("=", 1) for argument in arguments)))


def _tried_out(arguments: dict[str, str]) -> Options:
    options = Options.parse(arguments).with_absolute_paths()
    if options.recording:
        with open_recording(options) as source:
            if (first := next(source.readings, None)) is None:
                raise InputError(f"{options.recording} has no images")
            if isinstance(first, Frame) and source_of(first) != options.landmarks:
                raise InputError(f"{options.recording} goes with landmarks:={source_of(first)}")
    elif not options.follows_csv:
        if not rosgraph.names.is_legal_name(options.openface):
            raise InputError(f"openface is a topic or a file that ends in .csv, not {options.openface!r}")
        options.camera_topics()
    if options.hri:
        hri_messages()
    if options.aus != "":
        make_estimator(options)
    model = options.load_model()
    check_source(model.info.landmark_source, options.landmarks)
    Analyzer(model, options.settings or None, neutral=options.neutral or None)
    return options

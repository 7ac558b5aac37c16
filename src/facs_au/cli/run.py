"""`facs-au run`: one recording to one CSV."""

import argparse
import os
import sys
from dataclasses import replace
from pathlib import Path

from facs_au.cli import INCOMPLETE, INTERRUPTED
from facs_au.cli.console import explain, say
from facs_au.cli.options import INPUT_HELP, ExtraPaths, add_run_options, run_options
from facs_au.cli.recording import process_recording
from facs_au.common.notices import listing


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("input", metavar="INPUT", help=INPUT_HELP)
    add("-o", "--output", type=Path, metavar="OUT.csv", help="the CSV, or - for standard output")
    add("--events", type=Path, metavar="FILE.csv", help="the driver's events: face_id, kind, start, duration, reason")
    add("--video", type=Path, metavar="OUT.mp4", help="the frames with landmarks, pose and a bar for each AU")
    add("--plot", type=Path, metavar="OUT.png", help="the largest face's AUs over time, with PERCLOS and events")
    add("--aligned", type=Path, metavar="DIR", help="an upright picture of each face in each frame")
    add("--show", action="store_true", help="a live window with landmarks and AUs; -o can then be left out")
    add_run_options(parser)
    parser.set_defaults(misuse=parser.error)


def run(args: argparse.Namespace) -> int:
    if not (args.output or args.show):
        args.misuse("give -o/--output, or --show")
    extras = ExtraPaths(args.events, args.video, args.plot)
    options = replace(run_options(args), extras=extras, aligned=args.aligned, show=args.show)
    outcome = process_recording(args.input, args.output or Path(os.devnull), options)
    if not (args.output or any(extras)):  # only a window, which the user may close at any time
        if outcome.stopped_by and not isinstance(outcome.stopped_by, KeyboardInterrupt):
            raise outcome.stopped_by
        return 0
    if outcome.stopped_by is not None:
        files = ", ".join(map(str, (outcome.written_to, *outcome.extras)))
        say(f"incomplete: {explain(outcome.stopped_by)}; the first {outcome.frames} frames are in {files}")
        return INTERRUPTED if isinstance(outcome.stopped_by, KeyboardInterrupt) else INCOMPLETE
    if outcome.unreadable or not outcome.with_face or sys.stderr.isatty():
        unreadable = f", {outcome.unreadable} unreadable" if outcome.unreadable else ""
        names = f": {listing(outcome.bad_files)}" if outcome.bad_files else ""
        say(f"{outcome.written_to}: a face in {outcome.with_face} of {outcome.frames} frames{unreadable}{names}")
    return 0

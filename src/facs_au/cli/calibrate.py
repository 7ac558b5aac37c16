"""`facs-au calibrate`: a neutral profile from a recording, or a call to a running pipeline."""

import argparse
from pathlib import Path

from facs_au.cli.console import progress, say
from facs_au.cli.options import (
    INPUT_HELP,
    RunOptions,
    add_analyzer_arguments,
    add_source_arguments,
    refuse_overwriting,
    source_options,
)
from facs_au.cli.recording import begin
from facs_au.common.files import refuse_other_archive
from facs_au.errors import FacsAuError, InputError
from facs_au.neutral.profile import KIND
from facs_au.sources import open_source
from facs_au.sources.source import frames_of

_ACTIONS = {
    "capture": "take the face in view as at rest, from now until it has been seen long enough",
    "freeze": "keep the neutral face as it is now",
    "reset": "forget the neutral face and learn it anew",
}
_FILE_ACTIONS = {"save": "write the neutral face to a profile", "load": "use a saved profile"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = (
        "%(prog)s INPUT -o PROFILE.npz [options]\n"
        "       %(prog)s --capture | --freeze | --reset | --save PROFILE.npz | --load PROFILE.npz"
    )
    one = parser.add_mutually_exclusive_group(required=True)
    one.add_argument("input", nargs="?", metavar="INPUT", help=f"the person at rest: {INPUT_HELP}")
    parser.add_argument("-o", "--output", type=Path, metavar="PROFILE.npz", help="the profile to write")
    for action, meaning in _ACTIONS.items():
        one.add_argument(f"--{action}", action="store_true", help=f"running pipeline: {meaning}")
    for action, meaning in _FILE_ACTIONS.items():
        one.add_argument(f"--{action}", type=Path, metavar="PROFILE.npz", help=f"running pipeline: {meaning}")
    add_analyzer_arguments(parser)
    add_source_arguments(parser)


def run(args: argparse.Namespace) -> None:
    if (args.input is None) != (args.output is None):
        raise InputError("INPUT and -o PROFILE.npz go together; a running pipeline writes its profile with --save")
    if args.input is not None:
        _from_recording(args)
        return
    action = next(name for name in (*_ACTIONS, *_FILE_ACTIONS) if getattr(args, name))
    # The node has a working directory of its own.
    _call_pipeline(action, str(getattr(args, action).absolute()) if action in _FILE_ACTIONS else "")


def _from_recording(args: argparse.Namespace) -> None:
    refuse_overwriting(args.output, (args.input, args.depth, args.model, args.settings))
    if args.output.suffix != ".npz":
        raise InputError(f"a profile's name ends in .npz, and {args.output} does not")
    if not args.output.parent.is_dir():  # said now, and not after the person has sat still
        raise InputError(f"cannot write {args.output}: there is no folder {args.output.parent}")
    refuse_other_archive(args.output, KIND)
    with open_source(args.input, source_options(args)) as source:
        analyzer, readings = begin(args.input, source, RunOptions(model=args.model, settings=args.settings))
        if source.live:
            say("look at the camera with a relaxed face")
        profile = analyzer.calibrate(progress(frames_of(readings), source.count), until_settled=source.live)
    profile.save(args.output)
    verdict = "long enough" if profile.settled else "usable, but a longer recording at rest would improve it"
    print(f"{args.output}: the neutral face from {profile.frames} frame{'s' * (profile.frames != 1)}; {verdict}")


def _call_pipeline(action: str, path: str) -> None:
    try:
        from facs_au.ros.client import calibrate
    except ImportError as error:
        raise FacsAuError(
            f"--{action} needs ROS and this package's messages ({error}); "
            "source your workspace's devel/setup.bash, or .catkin/devel/setup.bash after `make setup`"
        ) from error
    print(calibrate(action, path))

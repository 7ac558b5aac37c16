"""`facs-au calibrate`: a neutral profile or a face's range from a recording, or a call to a running pipeline."""

import argparse
from importlib import import_module
from pathlib import Path
from types import ModuleType

from facs_au.cli.console import progress, say
from facs_au.cli.options import (
    INPUT_HELP,
    RunOptions,
    add_analyzer_arguments,
    add_source_arguments,
    refuse_overwriting,
    source_options,
)
from facs_au.common.files import refuse_other_archive
from facs_au.consumers.face_range import RangeRecording, check_range_path
from facs_au.errors import FacsAuError, InputError
from facs_au.neutral.profile import KIND
from facs_au.offline.analysis import begin, measure
from facs_au.sources import open_source
from facs_au.sources.kinds import InputKind, kind_of
from facs_au.sources.source import frames_of

_ACTIONS = {
    "capture": "take the face in view as at rest, from now until it has been seen long enough",
    "freeze": "keep the neutral face as it is now",
    "reset": "forget the neutral face and learn it anew",
}
_FILE_ACTIONS = {"save": "write the neutral face to a profile", "load": "use a saved profile"}
_RANGE_HELP = "ask for a few faces, whose fullest then give the robot's full travel; without INPUT, on a running robot"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = (
        "%(prog)s INPUT -o PROFILE.npz [options]\n"
        "       %(prog)s [INPUT] --range [-o RANGE.yaml] [options]\n"
        "       %(prog)s --capture | --freeze | --reset | --save PROFILE.npz | --load PROFILE.npz"
    )
    one = parser.add_mutually_exclusive_group()
    one.add_argument("input", nargs="?", metavar="INPUT", help=f"the person at rest: {INPUT_HELP}")
    parser.add_argument("-o", "--output", type=Path, metavar="PROFILE.npz", help="the profile or range to write")
    parser.add_argument("--range", action="store_true", help=_RANGE_HELP)
    for action, meaning in _ACTIONS.items():
        one.add_argument(f"--{action}", action="store_true", help=f"running pipeline: {meaning}")
    for action, meaning in _FILE_ACTIONS.items():
        one.add_argument(f"--{action}", type=Path, metavar="PROFILE.npz", help=f"running pipeline: {meaning}")
    add_analyzer_arguments(parser)
    add_source_arguments(parser)
    parser.set_defaults(misuse=parser.error)


def run(args: argparse.Namespace) -> None:
    action = next((name for name in (*_ACTIONS, *_FILE_ACTIONS) if getattr(args, name)), None)
    if args.range and action:
        args.misuse(f"--range does not go with --{action}")
    if not (args.range or action or args.input is not None):
        args.misuse("give INPUT, --range, --capture, --freeze, --reset, --save or --load")
    if args.range:
        _range(args)
    elif (args.input is None) != (args.output is None):
        raise InputError("INPUT and -o PROFILE.npz go together; a running pipeline writes its profile with --save")
    elif action:  # the node has a working directory of its own
        print(
            _client(action).calibrate(action, str(getattr(args, action).absolute()) if action in _FILE_ACTIONS else "")
        )
    else:
        _from_recording(args)


def _range(args: argparse.Namespace) -> None:
    if args.output:
        check_range_path(args.output)
    if args.input is None:
        print(_client("range without INPUT").calibrate_range(args.output, say))
        return
    if not args.output:
        raise InputError("--range with INPUT needs -o RANGE.yaml")
    recording, said = RangeRecording(), None
    options = RunOptions(source=source_options(args), model=args.model, settings=args.settings)
    with open_source(args.input, options.source) as source:
        frames = measure(args.input, *begin(args.input, source, options), options)
        for frame in frames if source.live else progress(frames, source.count):
            recording.add(frame.reading.stamp, [face.intensities for face in frame.faces])
            if source.live and said != recording.prompt:
                if (said := recording.prompt) is None:
                    break
                say(said)
    face_range = recording.result()
    face_range.save(args.output)
    print(f"{args.output}: {face_range.summary()}")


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
        frames = progress(frames_of(readings), source.count)
        stills = kind_of(Path(args.input)) in (InputKind.IMAGE, InputKind.FOLDER)
        profile = analyzer.calibrate(frames, until_settled=source.live, stills=stills)
    profile.save(args.output)
    verdict = "long enough" if profile.settled else "usable, but a longer recording at rest would improve it"
    print(f"{args.output}: the neutral face from {profile.frames} frame{'s' * (profile.frames != 1)}; {verdict}")


def _client(action: str) -> ModuleType:
    try:
        return import_module("facs_au.ros.client")
    except ImportError as error:
        raise FacsAuError(
            f"--{action} needs ROS and this package's messages ({error}); "
            "source your workspace's setup.bash, or .catkin/devel/setup.bash after `make setup`"
        ) from error

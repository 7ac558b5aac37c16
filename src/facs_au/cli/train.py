"""`facs-au train`: a model from labelled faces."""

import argparse
from pathlib import Path

from facs_au.cli.console import say
from facs_au.cli.options import add_work_arguments, whole_number
from facs_au.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("data", type=Path, nargs="+", metavar="DATA", help="folders that `facs-au synth` wrote")
    add("-o", "--output", type=Path, required=True, metavar="MODEL.npz")
    add("--geometry", action="store_true", help="the paper's model: distances alone, and no PyTorch needed")
    add(
        "--epochs",
        type=whole_number(1),
        default=40,
        metavar="N",
        help="of the appearance network (default: %(default)s)",
    )
    add("--cache", type=Path, metavar="DIR", help="keeps tracked faces, to resume from (default: MODEL.cache)")
    add_work_arguments(parser)


def run(args: argparse.Namespace) -> None:
    from facs_au.datasets.rendered import load_rendered
    from facs_au.training.pipeline import Training, train

    if not args.output.parent.is_dir() or args.output.is_dir():
        raise InputError(f"cannot write {args.output}: it must be a file in a folder that exists")
    recordings = [recording for folder in args.data for recording in load_rendered(folder)]
    cache = args.cache or args.output.with_suffix(".cache")
    model = train(recordings, Training(cache, args.seed, 0 if args.geometry else args.epochs, args.jobs))
    model.save(args.output)
    say(f"wrote {args.output}; the faces that were tracked for it are in {cache}, which can be deleted")

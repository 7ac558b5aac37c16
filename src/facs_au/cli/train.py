"""`facs-au train`: a model from labelled faces."""

import argparse
from pathlib import Path

from facs_au.cli.console import say
from facs_au.cli.options import DATA_HELP, add_work_arguments, refuse_overwriting, whole_number
from facs_au.common.files import refuse_other_archive
from facs_au.errors import InputError
from facs_au.model import OPENFACE, OWN_LANDMARKS, Model

NEW_EPOCHS, FURTHER_EPOCHS = 100, 15


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("data", type=Path, nargs="+", metavar="DATA", help=DATA_HELP)
    add("-o", "--output", type=Path, required=True, metavar="MODEL.npz")
    kind = parser.add_mutually_exclusive_group().add_argument
    kind("--base", metavar="MODEL", help="correct this model, such as default, instead of starting from nothing")
    kind("--start", metavar="MODEL", help="train this model's appearance network further, instead of a new one")
    kind("--geometry", action="store_true", help="the paper's model: distances alone, and no PyTorch needed")
    kind("--openface", action="store_true", help="distances alone, made to suit another tracker's 68 landmarks")
    usual = f"{NEW_EPOCHS}, or {FURTHER_EPOCHS} with --start"
    add("--epochs", type=whole_number(1), metavar="N", help=f"of the appearance network (default: {usual})")
    add("--cache", type=Path, metavar="DIR", help="keeps tracked faces, to resume from (default: MODEL.cache)")
    add_work_arguments(parser)


def run(args: argparse.Namespace) -> None:
    from facs_au.datasets.sets import load_sets
    from facs_au.training.adapt import adapt
    from facs_au.training.pipeline import Training, train

    if not args.output.parent.is_dir() or args.output.is_dir():
        raise InputError(f"cannot write {args.output}: it must be a file in a folder that exists")
    refuse_overwriting(args.output, args.data)
    refuse_other_archive(args.output, "model")
    start = Model.load(args.start) if args.start else None
    if start and "descriptor" not in start.info.encoder.inputs:
        raise InputError(f"--start: the model {args.start} has no appearance network")
    base, recordings = Model.load(args.base) if args.base else None, load_sets(args.data)
    cache = args.cache or args.output.with_suffix(".cache")
    epochs = 0 if args.geometry or args.openface else args.epochs or (FURTHER_EPOCHS if start else NEW_EPOCHS)
    source = OPENFACE if args.openface else OWN_LANDMARKS
    training = Training(cache, args.seed, epochs, args.jobs, source, start, Path(args.start or args.base or "").name)
    model, changes = adapt(base, recordings, training) if base else (train(recordings, training), [])
    model.save(args.output)
    if base:
        print(f"{'On held-out people':20}{'':16}before   after")
        for channel, measure, before, after, kept in changes:
            name = f"AU{channel}" if channel.isdigit() else channel
            print(f"{name:20}{measure:15}{before:7.3f} {after:7.3f}  {'kept' if kept else 'dropped'}")
        if not any(change.kept for change in changes):
            print("Nothing helped, so the new model answers as the base does.")
    say(f"wrote {args.output}; the faces that were tracked for it are in {cache}, which can be deleted")

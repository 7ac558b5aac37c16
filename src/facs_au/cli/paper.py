"""`facs-au paper`: each paper's experiments on any labelled set."""

import argparse
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import numpy as np

from facs_au.activation.descriptor import COMPACT, SIFT
from facs_au.aus import STILL_AUS
from facs_au.cli.options import DATA_HELP, add_work_arguments, whole_number
from facs_au.errors import InputError

if TYPE_CHECKING:
    from facs_au.training.samples import Samples


def add_arguments(parser: argparse.ArgumentParser) -> None:
    papers = parser.add_subparsers(dest="paper", metavar="PAPER", required=True)
    intensity = papers.add_parser("intensity", help="the RBF networks against the paper's baselines, in five folds")
    add = intensity.add_argument
    add("data", type=Path, nargs="*", metavar="DATA", help=DATA_HELP)
    add("--exact", type=Path, nargs=2, metavar=("RIGS", "PORTRAITS"), help="the rig's own landmarks, in place of DATA")
    add("--frames", type=whole_number(5), default=60, metavar="N", help="per person of --exact (default: %(default)s)")
    add("--aus", type=int, nargs="+", choices=STILL_AUS, default=STILL_AUS, metavar="AU", help="default: all")
    add("--no-baselines", action="store_true", help="our networks alone, which is quicker")

    cjcrf = papers.add_parser("cjcrf", help="the joint cascade; by default its ablation, in five folds by person")
    add = cjcrf.add_argument
    add("data", type=Path, nargs="+", metavar="DATA", help=DATA_HELP)
    protocol = cjcrf.add_mutually_exclusive_group().add_argument
    protocol("--leave-one-out", action="store_true", help="leave each person out in turn, on each set of AUs")
    protocol("--test", type=Path, nargs="+", metavar="DATA", help="train on DATA, and test on these sets")
    add("--sets", type=int, nargs="+", choices=(8, 13, 17), default=(8, 13, 17), help="of AUs, for those two")
    add("--peaks", action="store_true", help="leave out the frames at rest, as the paper does on CK+")
    add("--compact", action="store_true", help="give the cascade the pipeline's descriptor instead of SIFT")

    for each, frames in ((intensity, 20_000), (cjcrf, 2000)):
        add = each.add_argument
        add("--max-frames", type=whole_number(20), default=frames, metavar="N", help="of DATA (default: %(default)s)")
        add("--cache", type=Path, metavar="DIR", help="keeps tracked faces, as in `train` (default: not kept)")
        add_work_arguments(each)


def run(args: argparse.Namespace) -> None:
    (_intensity if args.paper == "intensity" else _cjcrf)(args)


def _intensity(args: argparse.Namespace) -> None:
    from facs_au.evaluation import intensity_paper as paper
    from facs_au.evaluation import measurements

    if bool(args.data) == bool(args.exact):
        raise InputError("give DATA or --exact RIGS PORTRAITS, and not both")
    if args.exact:
        data = measurements.exact(args.exact[0], args.exact[1], args.frames, seed=args.seed, jobs=args.jobs)
    else:
        data = measurements.tracked(_track(args.data, args)[0])
        rows = _drawn(len(data.person), args)
        data = paper.Measurements(*(values[rows] for values in data))
    results = {
        split: paper.experiment(
            data, split, baselines=not args.no_baselines, aus=args.aus, seed=args.seed, jobs=args.jobs
        )
        for split in (paper.BY_PERSON, paper.RANDOM)
    }
    kind = "the rig's exact landmarks" if args.exact else "tracked landmarks"
    print(f"{len(data.person)} faces of {len(set(data.person))} people, {kind}; five folds; intensities from 0 to 5.")
    print("The folds by person are the result. Random folds are the paper's protocol, and test on people trained on.")
    print("The paper reports a mean MSE of 0.018 and r above 0.98, on other data: Bosphorus and CK+.\n")
    print(paper.table(results))


def _cjcrf(args: argparse.Namespace) -> None:
    from facs_au.evaluation import ablation
    from facs_au.evaluation import cjcrf_paper as paper
    from facs_au.evaluation.boxed import Frames
    from facs_au.evaluation.folds import each_person_out
    from facs_au.training.cascade import PAPER_MULTIPLIER, Design

    def frames_of(paths: list[Path]) -> Frames:
        samples, active_from = _track(paths, args)
        samples = replace(samples, labels=np.where(samples.labels < active_from[:, None], 0, samples.labels))
        samples = samples[~samples.at_rest] if args.peaks else samples
        samples = samples[_drawn(len(samples), args)]
        return Frames(samples.person, list(samples.views), samples.true_crop_points, samples.labels)

    frames, design = frames_of(args.data), Design(COMPACT if args.compact else SIFT, PAPER_MULTIPLIER, PAPER_MULTIPLIER)
    summary = f"{len(frames.person)} faces of {len(set(frames.person))} people"
    if args.test:
        test = frames_of(args.test)
        summary += f" to train on, {len(test.person)} of {len(set(test.person))} to test on"
        frames, folds = paper.across(frames, test)
    elif args.leave_one_out:
        summary, folds = f"{summary}, each left out in turn", each_person_out(frames.person)
    if args.test or args.leave_one_out:
        table = paper.table(paper.compare(frames, folds, args.sets, design, seed=args.seed, jobs=args.jobs))
    else:
        summary += "; five folds by person"
        table = ablation.table(ablation.ablation(frames, design, seed=args.seed, jobs=args.jobs))
    print(
        f"{summary}.\nWhere a set has no landmarks of its own, the landmark error is against our tracker's.\n\n{table}"
    )


def _track(paths: list[Path], args: argparse.Namespace) -> tuple["Samples", np.ndarray]:
    """The samples, and for each the grade from which its set counts an AU as active."""
    from facs_au.datasets.sets import load_sets
    from facs_au.training.samples import track_all

    recordings = load_sets(paths)
    with TemporaryDirectory() as scratch:
        samples = track_all(recordings, args.cache or Path(scratch), args.jobs)
    active_from = {recording.person: recording.active_from for recording in recordings}
    return samples, np.array([active_from[face] for face in samples.face])


def _drawn(count: int, args: argparse.Namespace) -> np.ndarray:
    return np.sort(np.random.default_rng(args.seed).permutation(count)[: args.max_frames])

"""`facs-au ablation`: what each of the cascade's constraints is worth."""

import argparse
from functools import partial
from pathlib import Path

import numpy as np

from facs_au.cli.console import progress
from facs_au.cli.options import add_work_arguments, whole_number


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("data", type=Path, nargs="+", metavar="DATA", help="folders that `facs-au synth` wrote")
    add("--all-frames", action="store_true", help="also turned heads and faint or no expressions, unlike CK+")
    add("--max-frames", type=whole_number(50), default=1500, metavar="N", help="drawn at random (default: %(default)s)")
    add("--fit-multipliers", action="store_true", help="fit the constraints' weights instead of using the paper's 0.5")
    add("--compact", action="store_true", help="give the cascade the pipeline's descriptor instead of SIFT")
    add("--cache", type=Path, metavar="DIR", help="keeps tracked faces, as in `train` (default: a temporary folder)")
    add_work_arguments(parser)


def run(args: argparse.Namespace) -> None:
    from tempfile import TemporaryDirectory

    from facs_au.activation.descriptor import COMPACT, SIFT
    from facs_au.datasets.rendered import load_rendered
    from facs_au.evaluation.ablation import PEAK_FRAMES, ablation, peak_frames, table
    from facs_au.training.cascade import PAPER_MULTIPLIER
    from facs_au.training.samples import track_all

    recordings = [recording for folder in args.data for recording in load_rendered(folder)]
    with TemporaryDirectory() as scratch:
        samples = track_all(recordings, args.cache or Path(scratch), args.jobs)
    rows = np.arange(len(samples)) if args.all_frames else np.flatnonzero(peak_frames(samples))
    samples = samples[np.random.default_rng(args.seed).permutation(rows)[: args.max_frames]]
    results = ablation(
        samples,
        multiplier=None if args.fit_multipliers else PAPER_MULTIPLIER,
        layout=COMPACT if args.compact else SIFT,
        seed=args.seed,
        progress=partial(progress, total=None, unit="cascade"),
    )
    kind = "any pose and expression" if args.all_frames else PEAK_FRAMES
    print(f"{len(samples)} rendered frames of {len(np.unique(samples.person))} people; five folds by person")
    print(f"Frames: {kind}")
    print(f"Multipliers: {'fitted per stage' if args.fit_multipliers else PAPER_MULTIPLIER}\n")
    print(table(results))

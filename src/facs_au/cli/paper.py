"""`facs-au paper`: the two papers' experiments. Their modules are imported late, since they need the `train` extra."""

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
from facs_au.evaluation.text_table import text_table

if TYPE_CHECKING:
    from facs_au.training.cascade import Design
    from facs_au.training.samples import Samples

_COMPACT_HELP = "give the cascade the pipeline's descriptor instead of SIFT"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    papers = parser.add_subparsers(metavar="EXPERIMENT", required=True)
    intensity = papers.add_parser("intensity", help="the RBF networks against the paper's baselines, in five folds")
    intensity.set_defaults(experiment=_intensity)
    add = intensity.add_argument
    add("data", type=Path, nargs="*", metavar="DATA", help=DATA_HELP)
    add("--exact", type=Path, nargs=2, metavar=("RIGS", "PORTRAITS"), help="the rig's own landmarks, in place of DATA")
    add("--frames", type=whole_number(5), default=60, metavar="N", help="per person of --exact (default: %(default)s)")
    add("--aus", type=int, nargs="+", choices=STILL_AUS, default=STILL_AUS, metavar="AU", help="default: all")
    add("--no-baselines", action="store_true", help="our networks alone, which is quicker")

    cjcrf = papers.add_parser("cjcrf", help="the joint cascade; by default its ablation, in five folds by person")
    cjcrf.set_defaults(experiment=_cjcrf, fit_multipliers=False, additive=False)
    add = cjcrf.add_argument
    add("data", type=Path, nargs="+", metavar="DATA", help=DATA_HELP)
    protocol = cjcrf.add_mutually_exclusive_group().add_argument
    protocol("--leave-one-out", action="store_true", help="leave each person out in turn, on each set of AUs")
    protocol("--test", type=Path, nargs="+", metavar="DATA", help="train on DATA, and test on these sets")
    add("--sets", type=int, nargs="+", choices=(8, 13, 17), default=(8, 13, 17), help="of AUs, for those two")
    add("--peaks", action="store_true", help="leave out the frames at rest, as the paper does on CK+")
    add("--compact", action="store_true", help=_COMPACT_HELP)

    for each, frames in ((intensity, 20_000), (cjcrf, 2000)):
        add = each.add_argument
        add("--max-frames", type=whole_number(20), default=frames, metavar="N", help="of DATA (default: %(default)s)")
        add("--cache", type=Path, metavar="DIR", help="keeps tracked faces, as in `train` (default: not kept)")
        add_work_arguments(each)
    add_ablation_arguments(papers.add_parser("ablation", help="the cascade's ablation on rendered faces like CK+'s"))


def add_ablation_arguments(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(experiment=_ablation)
    add = parser.add_argument
    add("--rigs", type=Path, required=True, metavar="DIR", help="as for `facs-au synth`")
    add("--portraits", type=Path, required=True, metavar="DIR", help="as for `facs-au synth`; each is one person")
    add("--frames", type=whole_number(1), default=40, metavar="N", help="per person (default: %(default)s)")
    add("--varied", action="store_true", help="turned heads, faint expressions, infrared and blur, unlike CK+")
    add("--compact", action="store_true", help=_COMPACT_HELP)
    add("--fit-multipliers", action="store_true", help="fit the constraints' weights instead of using the paper's 0.5")
    add("--additive", action="store_true", help="add the AU regressors' output to the probability, as the paper does")
    add_work_arguments(parser)


def run(args: argparse.Namespace) -> None:
    args.experiment(args)


def _intensity(args: argparse.Namespace) -> None:
    from facs_au.evaluation.papers import faces, intensity

    if bool(args.data) == bool(args.exact):
        raise InputError("give DATA or --exact RIGS PORTRAITS, and not both")
    if args.exact:
        data = faces.exact_distances(faces.Studio(*args.exact), args.frames, args.seed, args.jobs)
    else:
        data = faces.tracked_distances(_track(args.data, args)[0])
        data = faces.FaceDistances(*(values[_drawn(len(values), args)] for values in data))
    tables = intensity.experiment(data, args.aus, baselines=not args.no_baselines, seed=args.seed, jobs=args.jobs)
    kind = "the rig's exact landmarks" if args.exact else "tracked landmarks"
    print(f"{_counted(data.person)}, {kind}; five folds; intensities from 0 to 5.")
    print("The folds by person are the result. Random folds are the paper's protocol, and test on people trained on.")
    print("The paper reports a mean MSE of 0.018 and r above 0.98, on other data: Bosphorus and CK+.")
    print(*(f"\n{text_table(rows)}" for rows in tables), sep="\n")


def _cjcrf(args: argparse.Namespace) -> None:
    from facs_au.evaluation.papers.cjcrf import Experiment, FaceImages, across, each_person_out

    def faces_of(paths: list[Path]) -> FaceImages:
        samples, active_from = _track(paths, args)
        samples = replace(samples, labels=np.where(samples.labels < active_from[:, None], 0, samples.labels))
        samples = samples[~samples.at_rest] if args.peaks else samples
        samples = samples[_drawn(len(samples), args)]
        return FaceImages(samples.person, list(samples.views), samples.true_crop_points, samples.labels)

    faces = faces_of(args.data)
    folds = each_person_out(faces.person) if args.leave_one_out else []
    summary = _counted(faces.person) + (", each left out in turn" if folds else "; five folds by person")
    if args.test:
        test = faces_of(args.test)
        summary = f"{_counted(faces.person)} to train on, {_counted(test.person)} to test on"
        faces, folds = across(faces, test)
    experiment = Experiment(faces, _design(args), folds, seed=args.seed, jobs=args.jobs)
    table = text_table(experiment.au_sets(args.sets) if folds else experiment.ablation())
    print(f"{summary}.\nWhere a set has no landmarks, the landmark error is against our tracker's.\n\n{table}")


def _ablation(args: argparse.Namespace) -> None:
    from facs_au.evaluation.papers import cjcrf, faces

    studio = faces.Studio(args.rigs, args.portraits)
    posed = faces.posed_images(studio, args.frames, args.seed, args.jobs, varied=args.varied)
    table = text_table(cjcrf.Experiment(posed, _design(args), seed=args.seed, jobs=args.jobs).ablation())
    kind = "in varied poses, light and strength" if args.varied else "frontal, evenly lit and at an expression's peak"
    print(f"{_counted(posed.person)}, rendered {kind}; five folds by person.")
    print(f"The paper's figures come from other data: photographs.\n\n{table}")


def _design(args: argparse.Namespace) -> "Design":
    from facs_au.training.cascade import PAPER_MULTIPLIER, Design

    multiplier = None if args.fit_multipliers else PAPER_MULTIPLIER
    return Design(COMPACT if args.compact else SIFT, multiplier, multiplier, logistic=not args.additive)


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


def _counted(person: np.ndarray) -> str:
    return f"{len(person)} faces of {len(set(person))} people"

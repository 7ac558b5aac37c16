"""`facs-au ablation`: what each of the cascade's constraints is worth."""

import argparse
from pathlib import Path

from facs_au.activation.descriptor import COMPACT, SIFT
from facs_au.cli.options import add_work_arguments, whole_number


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--rigs", type=Path, required=True, metavar="DIR", help="as for `facs-au synth`")
    add("--portraits", type=Path, required=True, metavar="DIR", help="as for `facs-au synth`; each is one person")
    add("--frames", type=whole_number(1), default=40, metavar="N", help="per person (default: %(default)s)")
    add("--varied", action="store_true", help="turned heads, faint expressions, infrared and blur, unlike CK+")
    add("--compact", action="store_true", help="give the cascade the pipeline's descriptor instead of SIFT")
    add("--fit-multipliers", action="store_true", help="fit the constraints' weights instead of using the paper's 0.5")
    add("--additive", action="store_true", help="add the AU regressors' output to the probability, as the paper does")
    add_work_arguments(parser)


def run(args: argparse.Namespace) -> None:
    from facs_au.evaluation.ablation import ablation, table
    from facs_au.evaluation.folds import FOLDS
    from facs_au.evaluation.posed import posed_frames
    from facs_au.training.cascade import PAPER_MULTIPLIER, Design

    frames = posed_frames(args.rigs, args.portraits, args.frames, varied=args.varied, seed=args.seed, jobs=args.jobs)
    multiplier = None if args.fit_multipliers else PAPER_MULTIPLIER
    design = Design(COMPACT if args.compact else SIFT, multiplier, multiplier, logistic=not args.additive)
    rows = ablation(frames, design, seed=args.seed, jobs=args.jobs)
    kind = "in varied poses, light and strength" if args.varied else "frontal, evenly lit and at an expression's peak"
    print(f"{len(frames.person)} rendered faces of {len(set(frames.person))} people, {kind}; {FOLDS} folds by person.")
    print("The paper's figures come from other data: photographs.\n")
    print(table(rows))

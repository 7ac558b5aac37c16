"""Train the tracker's verifier, gaze network and signature, and print how they do on people who were held out."""

import argparse
import sys
from pathlib import Path
from typing import Any

import numpy as np
import torch

from facs_au.common.files import read_archive, write_archive
from facs_au.datasets.labelled import Recording
from facs_au.datasets.sets import load_sets
from facs_au.errors import FacsAuError
from facs_au.landmarks.learned import FILE, FORMAT_VERSION, KIND, TrackingNetworks
from facs_au.training.samples import Samples, track_all
from facs_au.training.tracking import distractors
from facs_au.training.tracking.fits import FitSamples, collect
from facs_au.training.tracking.gaze import fit_gaze, gaze_figures
from facs_au.training.tracking.signature import fit_signature, inputs_of, signature_figures
from facs_au.training.tracking.towers import Arrays
from facs_au.training.tracking.verifier import fit_verifier

RENDERS_PER_FIT = 8  # the verifier is for real faces, and gets one rendered person in so many


def train(args: argparse.Namespace) -> None:
    renders, real = load_sets([args.renders]), load_sets([args.real])
    samples = track_all(renders + real, args.cache, args.jobs)
    torch.set_num_threads(1)
    if args.distractors:
        header, arrays = _verifier_and_signature(args, renders, real, samples)
    else:
        header, arrays = read_archive(FILE, KIND, FORMAT_VERSION)
    torch.manual_seed(args.seed)
    arrays |= fit_gaze(samples)
    figures = header["held_out"] | gaze_figures(TrackingNetworks(arrays), samples[samples.held_out])

    figures = {name: round(float(value), 3) for name, value in figures.items()}
    header = {"data": _credits(renders + real), "seed": args.seed, "held_out": figures}
    write_archive(args.output, KIND, FORMAT_VERSION, header, arrays)
    print(*(f"{value:8.3f}  {name}" for name, value in figures.items()), f"wrote {args.output}", sep="\n")


def _verifier_and_signature(
    args: argparse.Namespace, renders: list[Recording], real: list[Recording], samples: Samples
) -> tuple[dict[str, Any], Arrays]:
    pictures = distractors.load_distractors(args.distractors)
    sources = pictures, distractors.generated_patterns(), real, renders[::RENDERS_PER_FIT]
    parts = [collect(each, args.cache, args.jobs) for each in sources]
    torch.manual_seed(args.seed)
    arrays, figures = fit_verifier(FitSamples(*map(np.concatenate, zip(*parts, strict=True))))
    inputs, held_out = inputs_of(samples), samples.held_out
    people = np.array([face.partition("#")[0] for face in samples.face])
    arrays |= fit_signature(inputs[~held_out], people[~held_out], args.seed)
    judged = held_out & ~np.char.endswith(people, ".jpg")  # a photograph's retakes are too easy
    return {"held_out": figures | signature_figures(arrays, inputs[judged], people[judged])}, arrays


def _credits(recordings: list[Recording]) -> str:
    return "; ".join([*sorted({recording.credit for recording in recordings} - {""}), distractors.CREDIT])


if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m facs_au.training.tracking", description=__doc__)
    add = parser.add_argument
    add("renders", type=Path, metavar="RENDERS", help="what `facs-au synth` wrote")
    add("real", type=Path, metavar="REAL", help="the real faces, laid out as data/README.md says")
    without = "without it, only the gaze is trained, and the other two are the bundled file's"
    add("--distractors", type=Path, metavar="DIR", help=f"holds, unpacked: {distractors.PACKAGES}; {without}")
    add("--cache", type=Path, required=True, metavar="DIR", help="keeps tracked faces; `facs-au train` can share it")
    add("-o", "--output", type=Path, default=FILE, metavar="FILE.npz", help="default: the bundled file")
    add("--seed", type=int, default=0, metavar="N", help="default: %(default)s")
    add("--jobs", type=int, metavar="N", help="processes (default: one per core)")
    try:
        train(parser.parse_args())
    except FacsAuError as error:
        sys.exit(str(error))

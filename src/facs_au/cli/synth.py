"""`facs-au synth`: labelled RGB-D frames from a rig and portraits."""

import argparse
from dataclasses import fields
from pathlib import Path

from facs_au.cli.console import say
from facs_au.cli.options import add_work_arguments, whole_number


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--rigs", type=Path, required=True, metavar="DIR", help="holds ict_facekit.npz and makehuman_head.npz")
    add("--portraits", type=Path, required=True, metavar="DIR", help="holds NAME_neutral.jpg and NAME_smile.jpg")
    add("--textures", type=Path, nargs=2, metavar=("DIR", "CSV"), help="labelled photographs; neutral ones lend faces")
    add("-o", "--output", type=Path, required=True, metavar="DIR", help="gets a folder per person; run again to resume")
    add("--people", type=whole_number(1), default=100, metavar="N", help="default: %(default)s")
    add("--frames", type=whole_number(1), default=40, metavar="N", help="per person (default: %(default)s)")
    kind = parser.add_mutually_exclusive_group().add_argument
    kind("--sequences", action="store_true", help="30 fps VGA recordings instead of unrelated stills")
    kind("--photographs", action="store_true", help="the portraits themselves at many sizes and tilts, not renders")
    add("--as-photographed", action="store_true", help="each person is one portrait, not a new mix of several")
    add("--plain", action="store_true", help="stills with nothing before the face, and turns of 45° at most")
    add("--kinect", action="store_true", help="stills of people seated 0.6 to 1 m before a VGA colour camera")
    add("--unseen-rig", action="store_true", help="move the faces with facshuman_aus.npz; for tests only")
    add("--credit", default="", metavar="TEXT", help="whose data this is; models that learn from it keep the text")
    add_work_arguments(parser)


def run(args: argparse.Namespace) -> None:
    from facs_au.datasets.real import neutral_photographs
    from facs_au.datasets.synth import Recipe, synthesise

    recipe = Recipe(**{field.name: getattr(args, field.name) for field in fields(Recipe)})
    textures = neutral_photographs(*args.textures) if args.textures else []
    synthesise(args.rigs, args.portraits, args.output, args.people, recipe, args.credit, args.jobs, textures)
    say(f"{args.people} people of {args.frames} frames are in {args.output}")

"""The `facs-au` command. Each subcommand is a module here with `add_arguments(parser)` and `run(args)`.

`run` returns an exit status, or None for success, and reports a failure by raising a `FacsAuError`.
"""

import argparse
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from facs_au.cli.console import say, warn
from facs_au.common.notices import warnings_to
from facs_au.errors import FacsAuError

COMMANDS = {
    "run": "measure the action units in a video, images, a bag or a camera, and write a CSV",
    "batch": "do that for many recordings, on all cores or on a Dask cluster",
    "calibrate": "make a person's neutral profile, or control a running pipeline's calibration",
    "evaluate": "measure agreement with your own labels on recordings, and write a report",
    "synth": "render labelled RGB-D stills or sequences from a rig and portraits",
    "train": "fit a model to labelled faces",
    "paper": "repeat the experiments of the intensity paper or the CJCRF paper on labelled faces",
    "ablation": "print what each of the activation cascade's constraints is worth, on rendered faces",
}
# The extra of pyproject.toml that brings each optional package.
EXTRAS = {
    **dict.fromkeys(("dask", "distributed"), "batch"),
    **dict.fromkeys(("numba", "scipy", "sklearn"), "train"),
    "torch": "appearance",
}

FAILED, MISUSED, INCOMPLETE = 1, 2, 3
INTERRUPTED, READER_GONE = 128 + signal.SIGINT, 128 + signal.SIGPIPE


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        say(f"{message}; see `{self.prog} --help`")
        sys.exit(MISUSED)


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    on_terminate = signal.signal(signal.SIGTERM, signal.default_int_handler)  # `kill` ends as tidily as Ctrl-C
    try:
        with warnings_to(warn):
            args = _parser(arguments[0] if arguments else "").parse_args(arguments)
            return args.run(args) or 0
    except FacsAuError as error:
        say(str(error))
        return FAILED
    except ModuleNotFoundError as error:
        extra = EXTRAS.get(str(error.name).partition(".")[0])
        if extra is None:
            raise
        say(f"`{arguments[0]}` needs {error.name}; install it with: pip install 'facs_au[{extra}]'")
        return FAILED
    except KeyboardInterrupt:
        say("interrupted")
        return INTERRUPTED
    except BrokenPipeError:
        return READER_GONE
    finally:
        signal.signal(signal.SIGTERM, on_terminate)


def _parser(chosen: str) -> argparse.ArgumentParser:
    """Only the chosen subcommand is imported."""
    parser = _Parser(prog="facs-au", description="FACS action units from colour, infrared and depth images.")
    subparsers = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        subparser = subparsers.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        if name == chosen:
            module = import_module(f"{__name__}.{name}")
            module.add_arguments(subparser)
            subparser.set_defaults(run=module.run)
    return parser

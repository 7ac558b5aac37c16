"""The `facs-au` command. Each subcommand is a module here with `add_arguments(parser)` and `run(args)`.

`run` returns an exit status, or None for success, and reports a failure by raising a `FacsAuError`.
"""

import argparse
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from typing import NoReturn

from facs_au.cli.console import explain, say, warn
from facs_au.common.notices import warnings_to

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

FAILED, MISUSED, INCOMPLETE, INTERRUPTED, READER_GONE = 1, 2, 3, 130, 141
# `kill`, a closed terminal and Windows's Ctrl-Break. No system has all three.
_STOP_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)]


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        say(f"{message}; see `{self.prog} --help`")
        sys.exit(MISUSED)


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    try:
        with _stopping_like_ctrl_c(), warnings_to(warn):
            args = _parser(arguments[0] if arguments else "").parse_args(arguments)
            return args.run(args) or 0
    except BrokenPipeError:
        return READER_GONE
    except (Exception, KeyboardInterrupt) as error:
        if isinstance(error, ModuleNotFoundError) and (extra := EXTRAS.get(str(error.name).partition(".")[0])):
            say(f"`{arguments[0]}` needs {error.name}; install it with: pip install 'facs_au[{extra}]'")
        else:
            say(explain(error))
        return INTERRUPTED if isinstance(error, KeyboardInterrupt) else FAILED


@contextmanager
def _stopping_like_ctrl_c() -> Iterator[None]:
    """A signal that is ignored, as under `nohup`, stays ignored."""

    def stop(*_: object) -> None:
        for number in before:  # a closing terminal sends several, which would cut the saving of the files short
            signal.signal(number, signal.SIG_IGN)
        raise KeyboardInterrupt

    before = {each: signal.signal(each, stop) for each in _STOP_SIGNALS if signal.getsignal(each) != signal.SIG_IGN}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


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

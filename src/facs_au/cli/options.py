"""The options that several subcommands share."""

import argparse
import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from facs_au.common.overwriting import EVENTS, PLOT, VIDEO
from facs_au.errors import InputError, trying_to
from facs_au.frame import Camera
from facs_au.offline.analysis import AnalysisOptions
from facs_au.output.columns import COLUMN_GROUPS
from facs_au.sources import SourceOptions
from facs_au.sources.opening import FOLDER_FPS
from facs_au.sources.presets import Topics

DATA_HELP = "a CSV manifest, what `facs-au synth` wrote, or the folder of CK+, Bosphorus, DISFA, SEMAINE or GEMEP-FERA"
INPUT_HELP = "a video, an image, a folder of images, a ROS 1 or ROS 2 bag, an OpenFace CSV, or a camera's number"
STILLS_HELP = "unrelated images: nothing carries over from one to the next"
EXTRA_KINDS = {"events": EVENTS, "video": VIDEO, "plot": PLOT}


class ExtraPaths(NamedTuple):
    """What `run` writes beside its CSV."""

    events: Path | None = None
    video: Path | None = None
    plot: Path | None = None

    def check(self, output: Path, *, stills: bool) -> None:
        paths = [path.resolve() for path in (output, *self) if path]
        if len(set(paths)) < len(paths):
            raise InputError("-o, --events, --video and --plot each need a file of their own")
        if stills and self.events:
            raise InputError("--events needs frames that follow each other, and --stills says that they do not")
        for name, suffixes in (("video", VIDEO.suffixes), ("plot", PLOT.suffixes)):
            if (path := getattr(self, name)) and path.suffix.lower() not in suffixes:
                raise InputError(f"--{name} {path}: the name must end in one of {', '.join(suffixes)}")


@dataclass(frozen=True, kw_only=True)
class RunOptions(AnalysisOptions):
    settings: Path | None = None
    openface_csv: bool = False
    columns: tuple[str, ...] = ()  # of `COLUMN_GROUPS`
    extras: ExtraPaths = field(default_factory=ExtraPaths)
    aligned: Path | None = None
    show: bool = False

    def __post_init__(self) -> None:
        if self.openface_csv and self.columns:
            raise InputError(f"--openface-csv has exactly OpenFace's columns, so not those of {_flag(self.columns[0])}")


def _flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def add_run_options(parser: argparse.ArgumentParser) -> None:
    """Those that decide what the CSV holds, which `batch` has too."""
    add = parser.add_argument
    add("--neutral", type=Path, metavar="IMAGE|PROFILE", help="the person at rest")
    add("--stills", action="store_true", help=STILLS_HELP)
    add("--two-pass", action="store_true", help="take each person's neutral face from the whole recording first")
    add("--openface-csv", action="store_true", help="exactly OpenFace's columns, with 0 for what is unknown")
    for name, group in COLUMN_GROUPS.items():
        add(_flag(name), action="store_true", help=f"add columns: {group.meaning}")
    add_analyzer_arguments(parser)
    add_source_arguments(parser)


def run_options(args: argparse.Namespace) -> RunOptions:
    return RunOptions(
        source=source_options(args),
        model=args.model,
        settings=args.settings,
        neutral=args.neutral,
        stills=args.stills,
        two_pass=args.two_pass,
        openface_csv=args.openface_csv,
        columns=tuple(name for name in COLUMN_GROUPS if getattr(args, name)),
    )


def add_source_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("input").add_argument
    add("--depth", type=Path, metavar="DIR", help="16-bit millimetre images with the names of the input's images")
    add("--intrinsics", type=_camera, metavar="FX,FY,CX,CY", help="in pixels; replaces a bag's camera_info")
    add("--fps", type=_rate, metavar="N", help=f"a folder's frame rate (default: {FOLDER_FPS:g})")
    add = parser.add_argument_group("a bag's topics, where they are not found unaided").add_argument
    add("--camera", metavar="PRESET", help="a driver's preset, such as kinect1, kinect2, azure or realsense")
    add("--rgb-topic", metavar="TOPIC", help="the colour or infrared images")
    add("--depth-topic", metavar="TOPIC", help="depth registered to them, or none")
    add("--info-topic", metavar="TOPIC", help="their camera_info, or none")


def source_options(args: argparse.Namespace) -> SourceOptions:
    topics = Topics(args.rgb_topic, args.depth_topic, args.info_topic)
    return SourceOptions(camera=args.intrinsics, depth=args.depth, fps=args.fps, preset=args.camera, topics=topics)


def add_analyzer_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", metavar="FILE", help="a model file, or bundled: default, geometry or openface")
    parser.add_argument("--settings", type=Path, metavar="YAML", help="the settings to change")


def refuse_overwriting(output: Path, inputs: Iterable[str | Path | None]) -> None:
    """Raise if `output` is one of the inputs, or a file of an input folder other than an earlier result."""
    with trying_to(f"write {output}"):
        for path in (Path(name) for name in inputs if name and output.is_file() and Path(name).exists()):
            inside = output.parent.samefile(path) and output.suffix.lower() not in (".csv", ".npz")
            if inside or output.samefile(path):
                raise InputError(f"the output {output} would overwrite the input {path}")


def _camera(text: str) -> Camera:
    try:
        fx, fy, cx, cy = map(float, text.split(","))
        return Camera(fx, fy, cx, cy)
    except ValueError as error:
        raise argparse.ArgumentTypeError(f"give four numbers, such as 525,525,319.5,239.5, not {text!r}") from error
    except InputError as error:
        raise argparse.ArgumentTypeError(str(error)) from error


def add_active_from_argument(parser: argparse.ArgumentParser) -> None:
    meaning = "the intensity from which a label is active; DISFA's custom is 2 (default: %(default)s)"
    parser.add_argument("--active-from", type=int, choices=range(1, 6), default=1, metavar="1..5", help=meaning)


def add_work_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--seed", type=whole_number(0), default=0, metavar="N", help="default: %(default)s")
    add_jobs_argument(parser)


def add_jobs_argument(parser: argparse._ActionsContainer) -> None:
    parser.add_argument("--jobs", type=whole_number(1), metavar="N", help="processes (default: one per core)")


def whole_number(least: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not text.isdecimal() or int(text) < least:
            raise argparse.ArgumentTypeError(f"give a whole number from {least} up, not {text!r}")
        return int(text)

    return parse


def _rate(text: str) -> float:
    try:
        rate = float(text)
    except ValueError:
        rate = math.nan
    if not 1e-6 <= rate <= 1e6:
        raise argparse.ArgumentTypeError(f"give a number of frames a second above 0, not {text!r}")
    return rate

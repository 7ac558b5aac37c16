"""`facs-au evaluate`: recordings and their labels to a report."""

import argparse
import time
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from facs_au.analyzer import Face
from facs_au.cli.console import progress, say
from facs_au.cli.options import (
    STILLS_HELP,
    RunOptions,
    add_active_from_argument,
    add_analyzer_arguments,
    add_source_arguments,
    refuse_overwriting,
    source_options,
)
from facs_au.datasets.labels import DEFAULT_TOPIC, read_labels
from facs_au.datasets.labels.csv_file import read_csv
from facs_au.errors import InputError
from facs_au.evaluation.report import DEFAULT_NAME, ReportFiles, table
from facs_au.evaluation.summary import summarise
from facs_au.evaluation.trial import AnswerLog
from facs_au.frame import Frame
from facs_au.offline.analysis import begin
from facs_au.sources import open_source

Value = TypeVar("Value")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    each: dict[str, Any] = {"nargs": "+", "action": "extend"}
    add("inputs", type=Path, nargs="+", metavar="INPUT", help="bags, videos, folders of images or OpenFace CSVs")
    add("--labels", **each, metavar="FILE|TOPIC", help=f"a CSV per input, or a bag's topic (default: {DEFAULT_TOPIC})")
    add("--people", **each, metavar="NAME", help="who is in each input (default: as labelled, else one each)")
    add("--compare", **each, type=Path, metavar="CSV", help="OpenFace's output for each input, to set beside ours")
    add("-o", "--output", type=Path, default=DEFAULT_NAME, metavar="NAME", help="writes NAME.json and NAME.html")
    add("--neutral", **each, type=Path, metavar="IMAGE|PROFILE", help="each input's person at rest")
    add("--stills", action="store_true", help=STILLS_HELP)
    add_active_from_argument(parser)
    add_analyzer_arguments(parser)
    add_source_arguments(parser)


def run(args: argparse.Namespace) -> None:
    files, inputs = ReportFiles.named(args.output), args.inputs
    names = _per_input(args, "labels", args.labels or [DEFAULT_TOPIC])
    people, neutrals = (_per_input(args, name, getattr(args, name) or [None]) for name in ("people", "neutral"))
    compared = _per_input(args, "compare", args.compare or [None], shared=not args.compare)
    for output in (files.json, files.html):
        refuse_overwriting(output, [*filter(Path.is_file, inputs), *names, *compared, args.settings])
    # Everything that is quick to refuse comes before the long work.
    labels = [read_labels(name, path) for name, path in zip(names, inputs, strict=True)]
    named = all(each.names_recording for each in labels)
    if len(args.labels or ()) == 1 < len(inputs) and Path(names[0]).is_file() and not named:
        raise InputError(f"--labels takes one value per input, in order, unless {names[0]} has a column `video`")
    others = [read_csv(path) if path else None for path in compared]

    options = RunOptions(source=source_options(args), model=args.model, settings=args.settings, stills=args.stills)
    trials = []
    for index, path in enumerate(inputs):
        answers = _answers(path, replace(options, neutral=neutrals[index]))
        trials.append(answers.trial(str(path), labels[index], person=people[index], other=others[index]))
    summary = summarise(trials, active_from=args.active_from, latency_of="in the Analyzer, decoding apart")
    files.write(summary, trials)
    print(table(summary))
    say(f"wrote {files.json} and {files.html}")


def _per_input(args: argparse.Namespace, option: str, values: list[Value], *, shared: bool = True) -> list[Value]:
    """shared: one value may stand for all inputs."""
    if shared and len(values) == 1:
        return values * len(args.inputs)
    if len(values) != len(args.inputs):
        raise InputError(f"--{option} takes one value per input, in order: {len(args.inputs)}, not {len(values)}")
    return values


def _answers(path: Path, options: RunOptions) -> AnswerLog:
    with open_source(path, options.source) as source:
        if source.live:
            raise InputError(f"{path} is a camera's number, and labels belong to a recording")
        analyzer, readings = begin(path, source, options)
        answers = AnswerLog(analyzer.intensity.aus, analyzer.model.info)

        def timed(frame: Frame) -> tuple[list[Face], float]:
            started = time.perf_counter()
            return analyzer.process_frame(frame), time.perf_counter() - started

        answers.record(progress(readings, source.count), timed)
    return answers

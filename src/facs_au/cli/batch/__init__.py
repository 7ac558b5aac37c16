"""`facs-au batch`: many recordings, a CSV for each."""

import argparse
from collections import Counter
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from facs_au.cli import FAILED, INCOMPLETE
from facs_au.cli.batch.folder import Entry, OutputFolder, Status
from facs_au.cli.batch.inputs import recordings_in
from facs_au.cli.batch.job import Job, process, recipe_of, state_of
from facs_au.cli.console import explain, say
from facs_au.cli.options import ExtraPaths, RunOptions, add_jobs_argument, add_run_options, run_options
from facs_au.common.parallel import run_each
from facs_au.errors import InputError
from facs_au.landmarks.weights import fetch
from facs_au.model import Model, model_path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("inputs", nargs="+", metavar="INPUT", help="a recording as for `run`, or a folder of videos and bags")
    add("-o", "--output", type=Path, required=True, metavar="DIR", help="for the CSVs, index.csv and summary.csv")
    add("--events", action="store_true", help="also write the driver's events, beside each CSV")
    add("--force", action="store_true", help="also redo what is done")
    where = parser.add_mutually_exclusive_group()
    add_jobs_argument(where)
    where.add_argument("--scheduler", metavar="ADDRESS", help="a Dask cluster whose workers see the same files")
    add_run_options(parser)


def run(args: argparse.Namespace) -> int:
    recordings, options = recordings_in(args.inputs, args.output), _from_anywhere(run_options(args))
    if options.source.depth and len(recordings) > 1:
        raise InputError("--depth belongs to one recording, and there are several; name them in a batch each")
    Model.load(options.model)  # a bad one is one failure, and not one for each recording
    if args.events:
        options = replace(options, extras=ExtraPaths(events=Path("events.csv")))  # each job has its own name for it
        options.extras.check(args.output, stills=options.stills)
    recipe, folder = recipe_of(options), OutputFolder.make(args.output)
    counts: Counter[Status] = Counter()

    def report(entry: Entry) -> None:
        folder.note(entry)
        counts[entry.status] += 1
        say(f"[{counts.total()}/{len(recordings) - skipped}] {entry.summary}")

    jobs, refused = [], []
    for recording in recordings:
        try:
            state = state_of(recording, recipe, options)
        except InputError as error:
            refused.append(Entry.failure(recording, str(error)))
            continue
        if args.force or not folder.is_done(recording, state):
            jobs.append(Job(recording, folder, options, state))
    skipped = len(recordings) - len(jobs) - len(refused)
    if not args.scheduler and any(job.recording.suffix.lower() != ".csv" for job in jobs):
        fetch()  # once, or every worker would download the networks
    try:
        for entry in refused:
            report(entry)
        with closing(run_each(process, jobs, "recordings", jobs=args.jobs, scheduler=args.scheduler)) as tasks:
            for task in tasks:
                recording = jobs[task.position].recording
                for warning in task.warnings:
                    say(f"warning: {recording}: {warning}")
                report(Entry.failure(recording, explain(task.error)) if task.error else task.result)
    finally:
        folder.write_tables()
    tally = ", ".join(f"{counts[status]} {status.value}" for status in Status)
    say(f"{tally}, {skipped} skipped as done before; see {folder.index}")
    if counts[Status.FAILED] == len(recordings):
        return FAILED
    return INCOMPLETE if counts[Status.FAILED] or counts[Status.INCOMPLETE] else 0


def _from_anywhere(options: RunOptions) -> RunOptions:
    """With absolute paths, since a worker has a working directory of its own. A bundled model keeps its name."""
    own_model = options.model and model_path(options.model) == Path(options.model)
    return replace(
        options,
        source=replace(options.source, depth=options.source.depth and options.source.depth.absolute()),
        model=model_path(options.model).absolute() if own_model else options.model,
        settings=options.settings and options.settings.absolute(),
        neutral=options.neutral and options.neutral.absolute(),
    )

"""A worker's part of a batch, and the digest of everything that decides a recording's CSV."""

import hashlib
import os
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path

from facs_au.cli.batch.folder import Entry, OutputFolder, Status
from facs_au.cli.console import explain
from facs_au.cli.options import ExtraPaths, RunOptions
from facs_au.cli.recording import process_recording
from facs_au.common.files import revision
from facs_au.common.notices import listing
from facs_au.errors import InputError, trying_to
from facs_au.model import OPENFACE, model_path
from facs_au.output.summary import SUMMARY_COLUMNS
from facs_au.output.table import HEADER
from facs_au.settings import load_settings


@dataclass(frozen=True)
class Job:
    recording: Path
    folder: OutputFolder
    options: RunOptions
    state: str


def recipe_of(options: RunOptions) -> str:
    """A digest of what all recordings share. Files count by their content, and settings by their values."""
    models = [options.model] if options.model else [None, OPENFACE]  # the default depends on the input
    contents = []
    for path in filter(None, (*filter(Path.is_file, map(model_path, models)), options.neutral)):
        with trying_to(f"read {path}"):
            contents.append(hashlib.sha256(path.read_bytes()).digest())
    rest = replace(options, model=None, settings=None, neutral=None)
    return revision([], version("facs_au"), HEADER, SUMMARY_COLUMNS, contents, load_settings(options.settings), rest)


def state_of(recording: Path, recipe: str, options: RunOptions) -> str:
    """A digest of the recipe and the recording, whose files are too large to read and count by size and time."""
    files = []
    for path in filter(None, (recording, options.source.depth)):
        with trying_to(f"read the folder {path}"):
            files += sorted(each for each in path.iterdir() if each.is_file()) if path.is_dir() else [path]
    return revision(files, [path.name for path in files], recipe)


def process(job: Job) -> Entry:
    """Write the CSV, which gets its name only when it is whole. Safe to repeat after a worker's death."""
    recording, folder = job.recording, job.folder
    if state_of(recording, recipe_of(job.options), job.options) != job.state:
        raise InputError("it changed since the batch began, or the worker has another model, settings or release")
    folder.clear_scratch(recording)
    options = replace(job.options, extras=ExtraPaths(job.options.extras.events and folder.new_scratch(recording)))
    outcome = process_recording(recording, folder.new_scratch(recording), options, in_batch=True)
    if isinstance(outcome.stopped_by, KeyboardInterrupt):
        raise outcome.stopped_by
    status = Status.INCOMPLETE if outcome.stopped_by else Status.DONE
    output = folder.csv(recording, status)
    with trying_to(f"write {output}"):
        outcome.written_to.replace(output)
        for events in outcome.extras:
            events.replace(folder.events(recording, status))
        if status is Status.DONE:
            for name in (folder.csv, folder.events):
                name(recording, Status.INCOMPLETE).unlink(missing_ok=True)
    counts = outcome.frames, outcome.with_face, outcome.unreadable
    problem = os.fsencode(explain(outcome.stopped_by) if outcome.stopped_by else listing(outcome.bad_files))
    seal = folder.seal(recording, job.state) if status is Status.DONE else ""
    faces = outcome.summary.rows() if outcome.summary else []
    entry = Entry(bytes(recording), status, os.fsencode(output.name), *counts, problem, seal, faces)
    folder.note(entry)  # here too, since a cluster's workers finish what they hold after the command is stopped
    return entry

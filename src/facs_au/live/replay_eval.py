"""The node of replay_eval.launch: `facs-au evaluate` with the live nodes in the Analyzer's place."""

import json
from pathlib import Path
from typing import Annotated

import msgspec

from facs_au.datasets.labels import DEFAULT_TOPIC, Labels, read_labels
from facs_au.datasets.labels.csv_file import read_csv
from facs_au.errors import InputError
from facs_au.evaluation.report import DEFAULT_NAME, ReportFiles, table
from facs_au.evaluation.summary import summarise
from facs_au.evaluation.trial import AnswerLog
from facs_au.live.node import Node
from facs_au.live.options import Options, parse_arguments
from facs_au.live.player import open_recording
from facs_au.live.replay import Replay
from facs_au.live.runner import publish_diagnostics
from facs_au.live.steps.intensity import make_estimator
from facs_au.sources.kinds import InputKind, kind_of

LATENCY_OF = "from publishing an image to the last node's answer"


class ReplayJob(msgspec.Struct, frozen=True):
    """The launch arguments of the same names. Files are relative to `folder`, where the launch was started."""

    folder: str
    bag: str
    labels: str = DEFAULT_TOPIC
    compare: str = ""
    output: str = DEFAULT_NAME
    active_from: Annotated[int, msgspec.Meta(ge=1, le=5)] = 1
    camera: str = ""
    rgb: str = ""
    depth: str = ""
    camera_info: str = ""

    def path(self, name: str) -> Path:
        return self.folder / Path(name).expanduser()

    @property
    def source(self) -> Options:
        bag = str(self.path(self.bag))
        return Options(bag=bag, camera=self.camera, rgb=self.rgb, depth=self.depth, camera_info=self.camera_info)

    def read(self) -> tuple[Labels, Labels | None, ReportFiles]:
        if kind_of(self.path(self.bag)) is InputKind.OPENFACE:
            raise InputError(f"{self.bag} has no images to replay; use `facs-au evaluate`")
        labels = self.path(self.labels) if Path(self.labels).suffix or self.path(self.labels).exists() else self.labels
        other = read_csv(self.path(self.compare)) if self.compare else None
        return read_labels(labels, self.path(self.bag)), other, ReportFiles.named(self.path(self.output))


def tried_job(arguments: dict[str, str]) -> ReplayJob:
    job = parse_arguments({"folder": str(Path.cwd()), **arguments}, ReplayJob)
    _set_aside(ReportFiles.named(job.path(job.output)))
    job.read()
    with open_recording(job.source) as source:
        for _ in source.readings:  # to its end, since only this check can give the launch an exit status
            pass
    return job


def _set_aside(files: ReportFiles) -> None:
    """An earlier report must not pass for that of a run that fails."""
    for path in filter(Path.is_file, (files.json, files.html)):
        try:
            path.replace(f"{path}~")
        except OSError as error:
            raise InputError(f"cannot write {path}: {error.strerror}") from error


def evaluate(node: Node) -> None:
    job = parse_arguments(json.loads(node.parameters({"job": "what check_replay prints"}).get("job", "{}")), ReplayJob)
    options = Options.of(node)
    publish_diagnostics(node)
    replay = Replay(node)
    labels, other, files = job.read()
    answers = AnswerLog(make_estimator(options).aus, options.load_model().info)
    with open_recording(job.source) as source:
        answers.record(source.readings, replay.process)
    trials = [answers.trial(job.bag, labels, other=other)]
    summary = summarise(trials, active_from=job.active_from, latency_of=LATENCY_OF)
    files.write(summary, trials)
    print(f"{table(summary)}\nwrote {files.json} and {files.html}", flush=True)

"""The node of replay_eval.launch: `facs-au evaluate` with the live nodes in the Analyzer's place."""

import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import msgspec
import rospy

from facs_au.datasets.labels import DEFAULT_TOPIC, Labels, read_labels
from facs_au.datasets.labels.csv_file import read_csv
from facs_au.errors import FacsAuError, InputError
from facs_au.evaluation.report import DEFAULT_NAME, ReportFiles, table
from facs_au.evaluation.summary import summarise
from facs_au.evaluation.trial import AnswerLog
from facs_au.ros.health import Health
from facs_au.ros.options import Options, parse_arguments
from facs_au.ros.parameter import print_parameter
from facs_au.ros.player import open_recording
from facs_au.ros.replay import Replay
from facs_au.ros.steps.intensity import make_estimator
from facs_au.sources.kinds import Kind, kind_of

LATENCY_OF = "from publishing an image to the last node's answer"


class Job(msgspec.Struct, frozen=True):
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
        if kind_of(self.path(self.bag)) is Kind.OPENFACE:
            raise InputError(f"{self.bag} has no images to replay; use `facs-au evaluate`")
        labels = self.path(self.labels) if Path(self.labels).suffix or self.path(self.labels).exists() else self.labels
        other = read_csv(self.path(self.compare)) if self.compare else None
        return read_labels(labels, self.path(self.bag)), other, ReportFiles.named(self.path(self.output))


def check(arguments: Sequence[str]) -> int:
    """As `facs_au.ros.check`: takes NAME=VALUE arguments, and prints the node's parameter."""
    return print_parameter(lambda: _tried_out(dict(argument.split("=", 1) for argument in arguments)))


def _tried_out(arguments: dict[str, str]) -> Job:
    job = parse_arguments({"folder": str(Path.cwd()), **arguments}, Job)
    job.read()
    with open_recording(job.source):
        return job


def main() -> int:
    rospy.init_node("replay_eval")
    try:
        _evaluate(parse_arguments(rospy.get_param("~job"), Job), Options.from_parameters())
    except FacsAuError as error:
        print(f"facs_au: {error}", file=sys.stderr, flush=True)
        return 1
    finally:
        with suppress(KeyError, OSError):  # or later nodes on the same master would wait for a clock that has stopped
            rospy.delete_param("/use_sim_time")
    return 0


def _evaluate(job: Job, options: Options) -> None:
    labels, other, files = job.read()
    answers = AnswerLog(make_estimator(options).aus, options.load_model().info)
    replay = Replay(Health(live=False))
    with open_recording(job.source) as source:
        answers.record(source.readings, replay.process)
    trials = [answers.trial(job.bag, labels, other=other)]
    summary = summarise(trials, active_from=job.active_from, latency_of=LATENCY_OF)
    files.write(summary, trials)
    print(f"{table(summary)}\nwrote {files.json} and {files.html}", flush=True)

"""An evaluation's results: JSON, a page that needs no other file, and a table for the terminal."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jinja2
import msgspec
import numpy as np

from facs_au.aus import ACTION_UNITS, MAX_INTENSITY
from facs_au.common.files import replacing
from facs_au.errors import InputError
from facs_au.evaluation import agreement, timeline
from facs_au.evaluation.summary import METRICS
from facs_au.evaluation.text_table import text_table
from facs_au.evaluation.trial import Trial

DEFAULT_NAME = "evaluation"
_NAMES = {f"AU{unit.number:02}": unit.name for unit in ACTION_UNITS}


@dataclass(frozen=True)
class ReportFiles:
    json: Path
    html: Path

    @classmethod
    def named(cls, name: Path) -> "ReportFiles":
        """NAME.json and NAME.html, whether or not NAME has one of the endings."""
        if not name.parent.is_dir():
            raise InputError(f"cannot write {name}: there is no folder {name.parent}")
        name = name / DEFAULT_NAME if name.is_dir() else name
        stem = name.stem if name.suffix.lower() in (".json", ".html") else name.name
        return cls(name.with_name(f"{stem}.json"), name.with_name(f"{stem}.html"))

    def write(self, summary: dict[str, Any], trials: Sequence[Trial]) -> None:
        text = page(summary, trials)
        with replacing(self.json) as json, replacing(self.html) as html:
            json.write_bytes(msgspec.json.format(msgspec.json.encode(summary)) + b"\n")  # NaN becomes null
            html.write_text(text, "utf-8")


def page(summary: dict[str, Any], trials: Sequence[Trial]) -> str:
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, undefined=jinja2.StrictUndefined)
    environment.filters["figure"] = _figure
    template = environment.from_string(Path(__file__).with_name("report.html").read_text("utf-8"))
    tools = summary["tools"].values()
    return template.render(
        summary,
        metrics=METRICS,
        names={au: name for au, name in _NAMES.items() if any(au in tool["aus"] for tool in tools)},
        grades=agreement.GRADES,
        level=agreement.LEVEL,
        confusions={name: _confusions(tool["aus"]) for name, tool in summary["tools"].items()},
        timelines=[_timelines(trial) for trial in trials],
        box=f"0 0 {timeline.WIDTH} {timeline.HEIGHT}",
    )


def _confusions(aus: dict[str, Any]) -> dict[str, list[list[int]]]:
    each = {au: entry["confusion"] for au, entry in aus.items() if "confusion" in entry}
    return {"All AUs": np.sum(list(each.values()), axis=0).tolist(), **each} if each else {}


def _timelines(trial: Trial) -> dict[str, Any]:
    """Presence without a grade is drawn at half height."""
    times, labels = trial.stamps - trial.stamps[0], trial.labels
    shown = np.where(np.isnan(labels.graded), labels.active(1) * MAX_INTENSITY / 2, labels.graded)

    def band(where: np.ndarray) -> str:
        return timeline.outline(times, np.where(where, MAX_INTENSITY, np.nan), filled=True)

    aus = {
        au: {
            "label": timeline.outline(times, shown[:, index], filled=True),
            "uncoded": band(np.isnan(shown[:, index])),
            "tools": [timeline.outline(times, answers.intensity[:, index]) for answers in trial.answers.values()],
        }
        for index, au in enumerate(_NAMES)
        if not np.isnan(shown[:, index]).all()
    }
    return {"seconds": np.ptp(times), "aus": aus, "lost": band(~next(iter(trial.answers.values())).found)}


def _figure(value: float, digits: int = 3) -> str:
    return "n/a" if math.isnan(value) else f"{value:.{digits}f}"


def table(summary: dict[str, Any]) -> str:
    lines = []
    for name, tool in summary["tools"].items():
        entries = (*tool["aus"].items(), ("mean", tool["mean"]))
        rows = [[au, *(_figure(entry[metric]["value"]) for metric in METRICS)] for au, entry in entries]
        lines.append(text_table([[name, *METRICS.values()], *rows]))
        lost, labelled = tool["frames_without_face"], summary["labelled_frames"]
        lines += [f"No face in {lost} of {labelled} labelled frames; those count as wrong answers.", ""]
    if summary["labels_without_frame"]:
        lines.append(f"{summary['labels_without_frame']} rows of labels fall on no frame, and are left out.")
    return "\n".join(lines).strip()

"""A model on rendered people, through `Analyzer` with detector and tracker in the loop: the model card's tables.

.venv/bin/python benchmarks/accuracy.py RENDERS [--model MODEL] [--groups]
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np

from facs_au import Analyzer, FacsAuError
from facs_au.aus import ACTION_UNITS, CHANNELS, EYES_CLOSED, MOVEMENTS, SIDED_AUS, STILL_AUS
from facs_au.common.parallel import run_all
from facs_au.common.rigid import rotation
from facs_au.consumers.signals import bearing
from facs_au.datasets.rendered import load_rendered
from facs_au.model import Model
from facs_au.training.samples import AT_REST_BELOW

COUNT = len(STILL_AUS)
LEFT_CHANNELS, RIGHT_CHANNELS = ([CHANNELS.index(f"{side}{au}") for au in SIDED_AUS] for side in "LR")
MOVEMENT_CHANNELS = [CHANNELS.index(name) for name in MOVEMENTS]
GRADE_C = (2.5, 3.5)
RUNS = ("calibrated", "uncalibrated", "calibrated, no depth")


def measure(recording, model):
    """A row per frame but the first, which shows the person at rest and is the calibration."""
    first, *examples = recording.read()
    analyzers = {name: Analyzer(model, stills=True) for name in RUNS}
    try:
        analyzers["calibrated"].calibrate(first.frame)
        analyzers["calibrated, no depth"].calibrate(replace(first.frame, depth=None))
    except FacsAuError:
        print(f"{recording.name}: no face in the calibration frame, so left out")
        return []
    rows = []
    for frame, labels, _, truth in examples:
        with_depth = analyzers["calibrated"].tracker.process(frame)[:1]
        flat = replace(frame, depth=None)
        without = with_depth if frame.depth is None else analyzers["calibrated"].tracker.process(flat)[:1]
        turn = np.arccos(rotation(truth.angles)[:, 2] @ truth.position_m / np.linalg.norm(truth.position_m))
        row = {
            "labels": labels[:COUNT],
            "true lean": labels[LEFT_CHANNELS] - labels[RIGHT_CHANNELS],
            "lean": np.full(len(SIDED_AUS), np.nan),
            "true movements": labels[MOVEMENT_CHANNELS],
            "movements": np.full(len(MOVEMENTS), np.nan),
            "true look": bearing(truth.gaze @ rotation(truth.angles)),
            "look": (np.nan, np.nan),
            "turn": np.degrees(turn),
            "eyes": 0.063 * frame.camera.fx / truth.position_m[2],
            "infrared": frame.image.ndim == 2,
            "has depth": frame.depth is not None,
            "gender": recording.traits.get("gender", ""),
            "lightness": float(recording.traits["skin_lightness"]),
        }
        for (name, analyzer), tracks in zip(analyzers.items(), (with_depth, with_depth, without), strict=True):
            row[name] = np.full(2 * COUNT + 3, np.nan)
            for face in analyzer.process_tracks(frame.stamp, tracks):
                cosine = (np.trace(rotation(truth.angles).T @ rotation(face.track.angles)) - 1) / 2
                angles = np.degrees(np.arccos(np.clip([cosine, truth.gaze @ face.track.gaze], -1, 1)))
                angles[1] = angles[1] if labels[STILL_AUS.index(EYES_CLOSED)] == 0 else np.nan  # lids hide the gaze
                error_mm = 1e3 * np.linalg.norm(face.track.position_m - truth.position_m)
                row[name] = np.r_[face.intensities.intensity[:COUNT], face.activations.active[:COUNT], error_mm, angles]
                if name == "calibrated":
                    row["lean"] = [face.left.get(au, np.nan) - face.right.get(au, np.nan) for au in SIDED_AUS]
                    row["movements"] = [face.intensities.movements.get(each, np.nan) for each in MOVEMENTS]
                    if np.isfinite(angles[1]):
                        row["look"] = bearing(face.track.gaze @ rotation(truth.angles))
        rows.append(row)
    return rows


def correlations(labels, results):
    """Per AU, where the truth is in view. What the model does not measure there counts as 0."""
    values = []
    for label, result in zip(labels.T, np.nan_to_num(results[:, :COUNT]).T, strict=True):
        coded = ~np.isnan(label)
        usable = label[coded].std() and result[coded].std()
        values.append(np.corrcoef(label[coded], result[coded])[0, 1] if usable else np.nan)
    return np.array(values)


def report_sizes(title, names, true, found):
    """The correlation, and the share of the true size that comes through, where both are known."""
    print(f"\n| {title} | r | Share of the true size |\n|---|---|---|")
    for name, pair in zip(names, np.stack([true.T, found.T], 1), strict=True):
        x, y = pair[:, np.isfinite(pair).all(0)]
        if len(x) and x.std() and y.std():
            print(f"| {name} | {np.corrcoef(x, y)[0, 1]:.2f} | {np.polyfit(x, y, 1)[0]:.2f} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("renders", type=Path)
    parser.add_argument("--model")
    parser.add_argument("--groups", action="store_true", help="by skin tone, gender, pose, size and infrared")
    parser.add_argument("--jobs", type=int)
    args = parser.parse_args()
    model, recordings = Model.load(args.model), load_rendered(args.renders)
    people = run_all(lambda index: measure(recordings[index], model), range(len(recordings)), "people", args.jobs)
    rows = [row for person in people for row in person]
    table = {name: np.array([row[name] for row in rows]) for name in rows[0]}
    labels, calibrated = table["labels"], table["calibrated"]
    at_rest = np.nanmax(labels, 1) < AT_REST_BELOW

    print(
        f"{len(rows)} frames of {len(recordings)} people; a face found in {np.isfinite(calibrated[:, -2]).mean():.1%}\n"
    )
    print("| Run | Mean r | Active at rest | Position, mm | Pose, ° | Gaze, ° |\n|---|---|---|---|---|---|")
    for name in RUNS:
        errors = " | ".join(f"{error:.1f}" for error in np.nanmean(table[name][table["has depth"], -3:], axis=0))
        resting = np.nanmean(table[name][at_rest, COUNT:-3])
        print(f"| {name} | {np.nanmean(correlations(labels, table[name])):.3f} | {resting:.1%} | {errors} |")

    print("\n| AU | r | r, uncalibrated | Active at grade C | Frames at C |\n|---|---|---|---|---|")
    both = [correlations(labels, table[name]) for name in RUNS[:2]]
    for index, unit in enumerate(ACTION_UNITS[:COUNT]):
        active = np.nan_to_num(
            calibrated[(labels[:, index] >= GRADE_C[0]) & (labels[:, index] < GRADE_C[1]), COUNT + index]
        )
        cells = f"{both[0][index]:.2f} | {both[1][index]:.2f} | {active.mean():.0%} | {len(active)}"
        print(f"| {unit.number} {unit.name} | {cells} |")

    report_sizes("Left less right of AU", SIDED_AUS, table["true lean"], table["lean"])
    report_sizes("Movement", MOVEMENTS, table["true movements"], table["movements"])
    report_sizes("Gaze in the head", ("sideways", "vertical"), table["true look"], table["look"])

    if args.groups:
        lightness, turn, eyes = table["lightness"], table["turn"], table["eyes"]
        groups = {
            "skin L* under 45": lightness < 45,
            "skin L* 45 to 60": (lightness >= 45) & (lightness < 60),
            "skin L* 60 and over": lightness >= 60,
            **{gender: table["gender"] == gender for gender in np.unique(table["gender"])},
            "turned under 15°": turn < 15,
            "turned 15° to 30°": (turn >= 15) & (turn < 30),
            "turned 30° and more": turn >= 30,
            "45 px or more between the eyes (VGA at 0.75 m)": eyes >= 45,
            "30 to 45 px": (eyes >= 30) & (eyes < 45),
            "under 30 px (VGA past 1.1 m)": eyes < 30,
            "colour": ~table["infrared"],
            "infrared": table["infrared"],
        }
        print("\n| Group | Frames | Mean r | Active at rest |\n|---|---|---|---|")
        for name, rows in ((name, rows) for name, rows in groups.items() if rows.any()):
            mean, resting = (
                np.nanmean(correlations(labels[rows], calibrated[rows])),
                calibrated[rows & at_rest, COUNT:-3],
            )
            print(f"| {name} | {rows.sum()} | {mean:.2f} | {np.nanmean(resting):.1%} |")


if __name__ == "__main__":
    main()

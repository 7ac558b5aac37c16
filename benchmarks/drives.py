"""Measures the driver monitor on rendered drives, real stills and real clips.

    drives.py DATA CACHE

DATA holds rigs/ and real/. The first run renders and tracks into CACHE (8 GB); later ones run the stages after the
tracker again. Delete CACHE/*.tracks.npz after a change to the tracker, and all of it after one to the renderer or the
scripts. Choose thresholds with --tuning, which takes other people and seeds than those that are reported.
"""

import argparse
import sys
from collections import Counter, defaultdict
from dataclasses import fields
from functools import cached_property, partial
from pathlib import Path

import numpy as np
from drive_film import film, takes
from drive_script import SHUT
from drive_stills import AWAKE_S, FPS, kinect_sequences, photograph_sequences

from facs_au.common.files import read_archive, write_archive
from facs_au.common.parallel import run_all
from facs_au.consumers.driver import DriverMonitor
from facs_au.consumers.drowsiness import Level
from facs_au.consumers.episodes import SLEEPS
from facs_au.features.extractor import FeatureExtractor
from facs_au.intensity.stage import IntensityEstimator
from facs_au.landmarks.tracker import Tracker
from facs_au.model import Model
from facs_au.results import Landmarks
from facs_au.settings import load_settings
from facs_au.sources import open_source

KIND, VERSION = "tracked drive", 2
FIELDS = [field.name for field in fields(Landmarks)]
MATCH_S = 0.1  # a found event may lie this far from the true one and still be it
PARTS = ("kinect", "photographs", "clips", "rendered")


class Bench:
    def __init__(self, args):
        self.data, self.cache, self.tuning, self._jobs = args.data, args.cache, args.tuning, args.jobs
        self.model, self.settings = Model.load(args.model), load_settings(args.settings)
        self.note = print if args.verbose else lambda text: None

    @cached_property
    def _tracker(self):
        """One for all recordings: it starts afresh when the stamps do."""
        return Tracker(self.settings.landmarks)

    def each(self, work, items, title):
        return zip(items, run_all(work, items, title, self._jobs), strict=True)

    def tracked(self, name, frames):
        """(stamp, faces) for what `frames()` gives."""
        path = self.cache / f"{name}.tracks.npz"
        if not path.exists():
            stamps, found = zip(*((frame.stamp, self._tracker.process(frame)) for frame in frames()), strict=True)
            arrays = {key: np.array([getattr(face, key) for faces in found for face in faces]) for key in FIELDS}
            header = {"stamps": stamps, "faces": list(map(len, found))}
            write_archive(path, KIND, VERSION, header, arrays, compress=False, private=True)
        header, arrays = read_archive(path, KIND, VERSION)
        faces = (Landmarks(int(id), *rest) for id, *rest in zip(*(arrays[key] for key in FIELDS), strict=True))
        found = [[next(faces) for _ in range(count)] for count in header["faces"]]
        return list(zip(header["stamps"], found, strict=True))

    def measured(self, name, frames):
        features = FeatureExtractor(self.model, self.settings.neutral)
        intensity = IntensityEstimator(self.model, self.settings.intensity)
        for stamp, tracks in self.tracked(name, frames):
            yield stamp, tracks, intensity.process(stamp, features.process(stamp, tracks))

    def watch(self, name, frames):
        """The states, and the events that are over."""
        monitor = DriverMonitor(self.settings.driver)
        states = [monitor.process(*frame) for frame in self.measured(name, frames)]
        return states, [event for state in states for event in state.events if not event.ongoing] + monitor.finish()


def table(*rows):
    lines = ["| " + " | ".join(map(str, row)) + " |" for row in rows]
    print("", lines[0], "|---" * len(rows[0]) + "|", *lines[1:], sep="\n")


def stills(bench, sequences, title):
    """Prints a row for each group, and returns the counts."""
    counts = defaultdict(Counter)
    for each, (states, events) in bench.each(lambda each: bench.watch(each.name, each.frames), sequences, title):
        kinds = {event.kind for event in events}
        found = {
            "all": True,
            "any alarm": bool(kinds.intersection(SLEEPS)),
            "sleep": bool(kinds.intersection(SLEEPS[1:])),
            "ends alert": states[-1].level is Level.ALERT,
            "alert before": len(each.stills) > 1 and states[AWAKE_S * FPS - 1].level is Level.ALERT,
        }
        counts[each.group].update(key for key, holds in found.items() if holds)
        wrong = {"down": found["any alarm"], "hidden": found["any alarm"] or found["ends alert"]}
        if wrong.get(each.group, not found["sleep"]):
            last = states[-1]
            bench.note(f"{each.name} ({each.group}): {last.level.name} at {last.closure_left:.2f}, {last.reasons}")
    keys = ("all", "any alarm", "sleep", "ends alert", "alert before")
    head = title, "Sequences", "`microsleep` or graver", "`sleep` or graver", "End in `ALERT`", "`ALERT` while awake"
    table(head, *((group, *(count[key] for key in keys)) for group, count in sorted(counts.items())))
    return counts


def kinect(bench):
    total = sum(stills(bench, kinect_sequences(bench.data / "real", tuning=bench.tuning), "Kinect").values(), Counter())
    return total["sleep"] >= 0.97 * total["all"] and not total["ends alert"]


def photographs(bench):
    down = stills(bench, photograph_sequences(bench.data / "real", tuning=bench.tuning), "Photographs")["down"]
    return down["any alarm"] <= 0.1 * down["all"]


def clips(bench):
    """Everyone in them is awake. They are for tests only."""
    paths = [] if bench.tuning else sorted((bench.data / "real").glob("[vo]*/*.m[pko][4v]"))
    alarms = 0
    for path, (_, events) in bench.each(
        lambda path: bench.watch(path.stem, partial(open_source, path)), paths, "clips"
    ):
        told = [
            f"{each.kind.value} at {each.start:.1f} s for {each.duration:.1f} s"
            for each in events
            if each.kind != "blink"
        ]
        print(f"{path.name}: {', '.join(told) or 'nothing but blinks'}")
        alarms += sum(event.kind in SLEEPS for event in events)
    return not alarms


def overlap(true, found):
    _, start, duration = true
    return found.start < start + duration + MATCH_S and found.start + found.duration > start - MATCH_S


def perclos_error(script, take, states, window_s):
    """The largest, in points, over every whole window before a slump."""
    end = min((start for kind, start, _ in script.events if kind == "slump"), default=script.seconds)
    closed = np.array([script.lids(time) >= SHUT for time in np.arange(0, end, 0.01)])
    for kind, start, duration in script.events:
        if kind == "blink":
            closed[round(100 * start) : round(100 * (start + duration))] = False
    total, window = closed.cumsum(), round(100 * window_s)
    times = range(window + round(100 * script.arrives), len(closed), 20)
    errors = [states[time * take.fps // 100].perclos - (total[time] - total[time - window]) / window for time in times]
    return 100 * float(np.abs(errors).max())


def score(bench, take):
    script, tally = take.scripts()[0], Counter()
    states, found = bench.watch(take.name, partial(film, take, bench.data, bench.cache))
    true = [event for event in script.events if script.arrives < event[1] + event[2] <= script.seconds + MATCH_S]
    # What is scripted, what counts as finding it, and what else may be raised there.
    rules = {
        "blink": (("blink",), ("blink",), ()),
        "closure": (SLEEPS, SLEEPS, ()),
        "slump": (("slump",), ("unresponsive",), ("distraction",)),
        "yawn": (("yawn",), ("yawn",), ()),
        "look": (("distraction", "lap"), ("distraction",), ()),
        "heavy lids": (("heavy lids",), SLEEPS, ("blink", "distraction")),
        "glance": (("glance",), (), ("distraction",)),
    }
    cut_short = [event for event in script.events if event[1] + event[2] > script.seconds + MATCH_S]
    spare = [each for each in found if each.kind != "degraded" and not any(overlap(cut, each) for cut in cut_short)]
    for name, (scripted, counted, allowed) in rules.items():
        for event in (event for event in true if event[0] in scripted):
            hits = [each for each in found if each.kind in counted and overlap(event, each)]
            spare = [each for each in spare if not (each.kind in (*counted, *allowed) and overlap(event, each))]
            tally.update({name: 1, (name, "hit"): bool(hits), event[0] + "s": 1})
            tally["lap reason"] += event[0] == "lap" and any(each.reason == "lap" for each in hits)
            if not hits and name not in ("blink", "heavy lids", "glance"):
                bench.note(f"{take.name}: missed {event[0]} at {event[1]:.2f} s for {event[2]:.2f} s")
    for event in spare:
        tally["false", "sleep" if event.kind in SLEEPS else "blink" if event.kind == "blink" else "other"] += 1
        if event.kind != "blink":
            bench.note(f"{take.name}: false {event.kind.value} at {event.start:.2f} s for {event.duration:.2f} s")
    tally.update({"minutes": script.seconds / 60, "frames": len(states)})
    tally.update(state.level for state in states)
    error = perclos_error(script, take, states, bench.settings.driver.eyes.window_s)
    if not error <= 1:
        bench.note(f"{take.name}: PERCLOS is off by {error:.1f} points")
    return tally, error


def rendered(bench):
    tallies, errors, met = defaultdict(Counter), defaultdict(list), True
    for take, (tally, error) in bench.each(partial(score, bench), takes(tuning=bench.tuning), "drives"):
        group = f"{'Drowsy' if take.drowsy else 'Alert'}, {'infrared' if take.infrared else 'colour'}"
        tallies[group].update(tally)
        errors[group].append(error)
    rows = defaultdict(list)
    for group, tally in tallies.items():
        hits, worst = tally["blink", "hit"], np.max(errors[group])
        caught = {"Closures": "closure", "Slumps": "slump", "Yawns": "yawn", "Long looks away": "look"}
        cells = {
            "Minutes": f"{tally['minutes']:.1f}",
            "False sleep alarms": tally["false", "sleep"],
            "False distractions and yawns": tally["false", "other"],
            **{f"{title} caught": f"{tally[key, 'hit']}/{tally[key]}" for title, key in caught.items()},
            "Looks at the lap with that reason": f"{tally['lap reason']}/{tally['laps']}",
            "Lids at 65% that raise an alarm": f"{tally['heavy lids', 'hit']}/{tally['heavy lids']}",
            "PERCLOS error in points: median drive, worst": f"{np.median(errors[group]):.1f}, {worst:.1f}",
            "Blink F1": f"{2 * hits / (hits + tally['blink'] + tally['false', 'blink']):.2f}",
            "Time `ALERT`": f"{tally[Level.ALERT] / tally['frames']:.0%}",
            "Time `UNKNOWN`": f"{tally[Level.UNKNOWN] / tally['frames']:.0%}",
        }
        for title, cell in cells.items():
            rows[title].append(cell)
        met &= not tally["false", "sleep"] and tally["closure", "hit"] == tally["closure"] and worst <= 1
    table(("Rendered", *tallies), *((title, *cells) for title, cells in rows.items()))
    return met


def parse(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("cache", type=Path)
    parser.add_argument("--model")
    parser.add_argument("--settings")
    parser.add_argument("--only", choices=PARTS, nargs="+", default=PARTS)
    parser.add_argument("--tuning", action="store_true", help="the people and seeds to choose thresholds on")
    parser.add_argument("--jobs", type=int, help="processes; one per core by default")
    parser.add_argument("--verbose", action="store_true", help="list every miss and false alarm")
    return parser.parse_args(arguments)


def main():
    args = parse()
    args.cache.mkdir(parents=True, exist_ok=True)
    bench = Bench(args)
    met = [part(bench) for part in (kinect, photographs, clips, rendered) if part.__name__ in args.only]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())

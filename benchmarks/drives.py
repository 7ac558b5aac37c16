"""Measures the driver monitor on scripted, rendered drives, and on real frames and clips.

    drives.py DATA CACHE

DATA holds rigs/ and real/. The first run films the drives into CACHE (2 GB, about 10 minutes of CPU); later ones run
every stage after the tracker again. Empty CACHE after a change to the tracker, the renderer or the scripts.
"""

import argparse
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
from drive_film import TAKES, film, load
from drive_script import SHUT

from facs_au import Analyzer, Camera, Frame
from facs_au.common.parallel import run_all
from facs_au.consumers.driver import DriverMonitor
from facs_au.consumers.drowsiness import Level
from facs_au.consumers.episodes import SLEEPS
from facs_au.model import Model
from facs_au.settings import load_settings
from facs_au.sources import open_source
from facs_au.sources.images import read_frame

MATCH_S = 0.1  # a found event may lie this far from the true one and still be it
KINECT_V2 = Camera(365, 365, 256, 212)
FRONTAL, AT_REST, EYES_SHUT = 4, 2, 5  # a real take's frame is 6 * head pose + expression
SPLICE = [(AT_REST, 2), (EYES_SHUT, 0.2), (AT_REST, 1), (EYES_SHUT, 1.4), (AT_REST, 1), (EYES_SHUT, 3.2), (AT_REST, 1)]
# Seconds in which a clip shows no iris. Model-labelled from the frames, after the monitor had raised alarms there.
LIDS_DOWN = {"expressions.mp4": [(0.3, 5.9), (18.2, 20)]}
COLUMNS = ("Drives", "fps", "Minutes", "Blink F1", "Closures caught", "Worst duration error", "Worst PERCLOS error")
COLUMNS += ("Yawns", "Distractions", "False alarms", "Tired or worse", "Unknown")


def monitor(analyzer, tracked):
    """The states and the finished events, (kind, start, duration), for pairs of a stamp and the tracker's faces."""
    driver, states = DriverMonitor(analyzer.settings.driver), []
    for stamp, tracks in tracked:
        intensities = analyzer.intensity.process(stamp, analyzer.features.process(stamp, tracks))
        states.append(driver.process(stamp, tracks, intensities))
    events = [event for state in states for event in state.events if not event.ongoing] + driver.finish()
    return states, [(event.kind.value, event.start, event.duration) for event in events]


def match(true, found, kinds):
    """Pairs of events of these kinds that overlap, the true ones that are missed, and the found ones left over."""
    pairs, missed, spare = [], [], [event for event in found if event[0] in kinds]
    for event in (event for event in true if event[0] in kinds):
        _, start, duration = event
        near = (each for each in spare if each[1] < start + duration + MATCH_S and each[1] + each[2] > start - MATCH_S)
        if hit := next(near, None):
            pairs.append((event, hit))
            spare.remove(hit)
        else:
            missed.append(event)
    return pairs, missed, spare


def true_perclos(lids, events, window_s):
    """Every 10 ms."""
    closed = lids >= SHUT
    for kind, start, duration in events:
        if kind == "blink":
            closed[round(100 * start) : round(100 * (start + duration))] = False
    total, ends = np.r_[0, closed.cumsum()], np.arange(1, len(lids) + 1)
    starts = np.maximum(ends - round(100 * window_s), 0)
    return (total[ends] - total[starts]) / (ends - starts)


def score(analyzer, path, fps, note):
    frames, true, lids = load(path)
    tally = defaultdict(list)
    true = [event for event in true if event[1] < len(frames) / fps]
    states, found = monitor(analyzer, ((index / fps, faces) for index, faces in enumerate(frames)))
    groups = {"blinks": ("blink",), "closures": SLEEPS, "yawns": ("yawn",), "distractions": ("distraction",)}
    for name, kinds in {**groups, "degraded": ("degraded",)}.items():
        pairs, missed, false = match(true, found, kinds)
        if name == "degraded":  # it is true of a head that is turned too far to measure
            away = [(start, start + seconds) for kind, start, seconds in true if kind == "distraction"]
            false = [event for event in false if not any(start <= event[1] <= end for start, end in away)]
        for key, events in (("hit", pairs), ("missed", missed), ("false", false)):
            tally[name, key] += events
        for word, events in (("missed", missed), ("false", false)):
            for kind, start, duration in events:
                note(f"{path.stem}: {word} {kind} at {start:.2f} s for {duration:.2f} s")
    window_s = analyzer.settings.driver.eyes.window_s
    perclos = true_perclos(lids, true, window_s)
    errors = [state.perclos - perclos[min(100 * index // fps, len(lids) - 1)] for index, state in enumerate(states)]
    tally["perclos"].append(100 * np.abs(errors[round(window_s * fps) :]).max())  # of every whole window
    tally["levels"] += [state.level for state in states]
    return tally


def report(name, fps, tally):
    """Prints a row, and says whether it meets the targets."""
    hit, missed, false = (len(tally["blinks", key]) for key in ("hit", "missed", "false"))
    f1, levels = 2 * hit / (2 * hit + missed + false), np.array(tally["levels"])
    error_s = max((abs(true[2] - found[2]) for true, found in tally["closures", "hit"]), default=0)
    alarms = sum(len(tally[kind, "false"]) for kind in ("closures", "yawns", "distractions", "degraded"))
    kinds = ("closures", "yawns", "distractions")
    caught = [f"{len(tally[kind, 'hit'])}/{len(tally[kind, 'hit'] + tally[kind, 'missed'])}" for kind in kinds]
    cells = [name, fps, f"{len(levels) / fps / 60:.1f}", f"{f1:.3f} of {hit + missed}", caught[0], f"{error_s:.2f} s"]
    cells += [f"{max(tally['perclos']):.1f} points", *caught[1:], alarms]
    cells += [f"{np.mean(levels > Level.ALERT):.1%}", f"{np.mean(levels == Level.UNKNOWN):.1%}"]
    print("|", " | ".join(map(str, cells)), "|")
    return (
        f1 >= 0.95 and not tally["closures", "missed"] and error_s <= 0.15 and max(tally["perclos"]) <= 2 and not alarms
    )


def rendered(make, data, cache, note, jobs):
    cache.mkdir(parents=True, exist_ok=True)
    missing = [take for take in TAKES if not all(take.path(cache, fps).exists() for fps in take.rates)]
    run_all(lambda take: film(take, data, cache), missing, "filming", jobs)
    runs = [(take, fps) for take in TAKES for fps in take.rates]
    scores = run_all(lambda run: score(make(), run[0].path(cache, run[1]), run[1], note), runs, "driving", jobs)
    tallies = defaultdict(lambda: defaultdict(list))
    for (take, fps), tally in zip(runs, scores, strict=True):
        name = f"{'drowsy' if take.drowsy else 'alert'}, {'infrared' if take.infrared else 'colour'}"
        for key, values in tally.items():
            tallies[name, fps][key] += values
    print("|", " | ".join(COLUMNS), "|\n" + "|---" * len(COLUMNS) + "|")
    met = [report(*key, tally) for key, tally in tallies.items()]
    return all(met)


def watch(analyzer, frames):
    return monitor(analyzer, ((frame.stamp, analyzer.tracker.process(frame)) for frame in frames))[1]


def spliced(take, pose, fps=15):
    """Real frames of one head pose, each repeated: open, a blink, open, a microsleep, open, a sleep, open."""
    names = {shown: f"{6 * pose + shown:02}.png" for shown in (AT_REST, EYES_SHUT)}
    stills = {key: read_frame(take / "ir" / name, 0, KINECT_V2, take / "depth" / name) for key, name in names.items()}
    shots = [stills[shown] for shown, seconds in SPLICE for _ in range(round(seconds * fps))]
    return (Frame(shot.image, index / fps, shot.depth, shot.camera) for index, shot in enumerate(shots))


def is_right(events):
    closures = [(kind, seconds) for kind, _, seconds in events if kind != "distraction"]  # some poses are turned away
    expected = zip(("blink", "microsleep", "sleep"), (seconds for _, seconds in SPLICE[1::2]), strict=True)
    return len(closures) == 3 and all(
        found[0] == kind and abs(found[1] - seconds) <= 0.15
        for found, (kind, seconds) in zip(closures, expected, strict=True)
    )


def real(make, data, note, jobs):
    runs = [(take, pose) for take in sorted((data / "real" / "kinect").iterdir()) for pose in range(9)]
    found = dict(zip(runs, run_all(lambda run: watch(make(), spliced(*run)), runs, "splicing", jobs), strict=True))
    for (take, pose), events in found.items():
        if not is_right(events):
            note(f"{take.name}, pose {pose}: {[(kind, round(seconds, 2)) for kind, _, seconds in events]}")
    frontal = [is_right(events) for (_, pose), events in found.items() if pose == FRONTAL]
    right = sum(map(is_right, found.values()))
    turned = sum(any(event[0] == "distraction" for event in events) for events in found.values())
    print(f"\nReal Kinect frames, spliced: the closures are right in {sum(frontal)}/{len(frontal)} frontal", end=" ")
    print(f"sequences, and in {right}/{len(found)} over nine head poses; {turned} have a distraction too")

    false = 0
    for clip in sorted([*(data / "real" / "videos").iterdir(), *(data / "real" / "other").glob("signing_*")]):
        alarms = [event for event in watch(make(), open_source(clip)) if event[0] != "blink"]
        spans = LIDS_DOWN.get(clip.name, ())
        for kind, start, seconds in alarms:
            true = kind in SLEEPS and any(begin <= start and start + seconds <= end for begin, end in spans)
            print(f"{clip.name}: {kind} at {start:.1f} s for {seconds:.1f} s,", "lids down" if true else "FALSE")
            false += not true
        if not alarms:
            print(f"{clip.name}: no alarm")
    return right == len(found) and not false


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("cache", type=Path)
    parser.add_argument("--model")
    parser.add_argument("--settings")
    parser.add_argument("--only", choices=["rendered", "real"])
    parser.add_argument("--jobs", type=int, help="processes; one per core by default")
    parser.add_argument("--verbose", action="store_true", help="list every missed and false event")
    args = parser.parse_args()
    model, settings = Model.load(args.model), load_settings(args.settings)
    note = print if args.verbose else lambda text: None

    def make():
        return Analyzer(model, settings)

    met = args.only == "real" or rendered(make, args.data, args.cache, note, args.jobs)
    met &= args.only == "rendered" or real(make, args.data, note, args.jobs)
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())

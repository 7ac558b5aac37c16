"""How drowsy the driver is, from the eyes and from what has happened lately."""

from collections.abc import Iterable
from enum import IntEnum

from facs_au.consumers.episodes import SLEEPS, Event, Kind, Recent
from facs_au.consumers.eyes import EyeMonitor
from facs_au.settings import DrowsinessSettings

MIN_BLINKS = 5  # for their mean duration to count


class Level(IntEnum):
    UNKNOWN = 0
    ALERT = 1
    TIRED = 2
    DROWSY = 3
    ASLEEP = 4


class Drowsiness:
    def __init__(self, settings: DrowsinessSettings) -> None:
        self._settings = settings
        self.records = {name: Recent(settings.memory_s) for name in ("long closure", "nod", "yawn")}

    def note(self, events: Iterable[Event]) -> None:
        """Those of the eyes and the mouth. An alarm counts from when it is raised, so that no restart can lose it."""
        for event in events:
            if event.kind in (*SLEEPS, Kind.YAWN):
                record = self.records["yawn" if event.kind is Kind.YAWN else "long closure"]
                record.add(event.start, event.start + event.duration)

    def signs(self, now: float, eyes: EyeMonitor) -> list[tuple[Level, str]]:
        """Each sign of drowsiness, with the level that it stands for, gravest first."""
        settings, perclos, blink_s, asleep = (
            self._settings,
            eyes.perclos,
            eyes.blink_duration_s,
            eyes.shut.kind in SLEEPS,
        )
        sleeps, nods, yawns = (record.count(now) for record in self.records.values())

        def counted(count: int, noun: str) -> str:
            return f"{count} {noun}{'s' * (count != 1)} in {settings.memory_s:g} s"

        signs = []
        if asleep:
            signs.append((Level.ASLEEP, f"eyes shut for {eyes.shut.duration:.1f} s"))
        if sleeps > asleep:
            signs.append((Level.DROWSY, counted(sleeps - asleep, "long closure")))
        if perclos >= settings.tired_perclos:
            level = Level.DROWSY if perclos >= settings.drowsy_perclos else Level.TIRED
            signs.append((level, f"PERCLOS {perclos:.0%}"))
        if nods >= settings.tired_nods:
            signs.append((Level.DROWSY if nods >= settings.drowsy_nods else Level.TIRED, counted(nods, "nod")))
        if yawns >= settings.tired_yawns:
            signs.append((Level.TIRED, counted(yawns, "yawn")))
        if eyes.blinks >= MIN_BLINKS and blink_s >= settings.tired_blink_s:
            signs.append((Level.TIRED, f"slow blinks of {blink_s:.2f} s"))
        return sorted(signs, key=lambda sign: -sign[0])

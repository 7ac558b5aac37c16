"""How drowsy the driver is, from the eyes and from what has happened lately."""

from collections.abc import Iterable
from enum import IntEnum

from facs_au.consumers.episodes import SLEEPS, Event, Kind, Recent
from facs_au.consumers.eyes import Eyes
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
        self._sleeps, self._yawns = Recent(settings.memory_s), Recent(settings.memory_s)

    def note(self, events: Iterable[Event]) -> None:
        for event in events:
            if not event.ongoing and event.kind in (*SLEEPS, Kind.YAWN):
                recent = self._yawns if event.kind is Kind.YAWN else self._sleeps
                recent.add(event.start, event.start + event.duration)

    def signs(self, now: float, eyes: Eyes) -> list[tuple[Level, str]]:
        """Each sign of drowsiness, with the level that it stands for, gravest first."""
        settings, perclos, blink_s = self._settings, eyes.perclos, eyes.blink_duration_s
        sleeps, yawns, lately = self._sleeps.count(now), self._yawns.count(now), f"in {settings.memory_s:g} s"
        signs = []
        if eyes.shut.kind in SLEEPS:
            signs.append((Level.ASLEEP, f"eyes shut for {eyes.shut.duration:.1f} s"))
        if sleeps:
            signs.append((Level.DROWSY, f"{_counted(sleeps, 'long closure')} {lately}"))
        if perclos >= settings.tired_perclos:
            signs.append(
                (Level.DROWSY if perclos >= settings.drowsy_perclos else Level.TIRED, f"PERCLOS {perclos:.0%}")
            )
        if yawns >= settings.tired_yawns:
            signs.append((Level.TIRED, f"{_counted(yawns, 'yawn')} {lately}"))
        if eyes.blinks >= MIN_BLINKS and blink_s >= settings.tired_blink_s:
            signs.append((Level.TIRED, f"slow blinks of {blink_s:.2f} s"))
        return signs


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"

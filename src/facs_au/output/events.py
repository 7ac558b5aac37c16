"""The driver's events as CSV rows."""

from collections.abc import Iterable

from facs_au.consumers.episodes import Event

HEADER = "face_id,kind,start,duration,reason\n"


def format_events(events: Iterable[Event], first_stamp: float) -> str:
    """A line for each event that is over. `start` counts from the first frame, as the table's `timestamp` does."""
    return "".join(
        f"{'' if event.face_id is None else event.face_id},{event.kind.value},"
        f"{event.start - first_stamp:.3f},{event.duration:.3f},{event.reason}\n"
        for event in events
        if not event.ongoing
    )

"""What the driver's and the robot's steps have in common."""

from typing import Any

from facs_au.live.options import Options
from facs_au.live.streams import ACTIVATION, INTENSITY, LANDMARKS, Stream


def consumer_needs(options: Options) -> tuple[Stream[Any], ...]:
    """A recording is paced by the consumer's output, which then has to wait for every other stage too."""
    return (LANDMARKS, INTENSITY, ACTIVATION) if options.recording else (LANDMARKS, INTENSITY)

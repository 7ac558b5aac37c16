"""The package's errors. Each message is one line that names the cause."""

from collections.abc import Iterator
from contextlib import contextmanager


class FacsAuError(Exception):
    """Something that the user can put right."""


class InputError(FacsAuError):
    """An image, recording or argument that cannot be used."""


class SettingsError(FacsAuError):
    """A setting that is unknown or out of range."""


class ModelError(FacsAuError):
    """A model, neutral profile or landmark network that is missing, damaged or does not fit."""


@contextmanager
def trying_to(action: str, kind: type[FacsAuError] = InputError) -> Iterator[None]:
    """Report what the file system refuses as "cannot <action>: <cause>". A pipe's reader that has left is no fault."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise kind(f"cannot {action}: {error.strerror or error}") from error

"""The package's errors. Each message is one line that names the cause."""


class FacsAuError(Exception):
    """Something that the user can put right."""


class InputError(FacsAuError):
    """An image, recording or argument that cannot be used."""


class SettingsError(FacsAuError):
    """A setting that is unknown or out of range."""


class ModelError(FacsAuError):
    """A model, neutral profile or landmark network that is missing, damaged or does not fit."""

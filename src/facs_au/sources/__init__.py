"""Bags, videos, folders and cameras as a stream of frames."""

from facs_au.sources.opening import SourceOptions, open_source
from facs_au.sources.source import Source, Unreadable

__all__ = ["Source", "SourceOptions", "Unreadable", "open_source"]

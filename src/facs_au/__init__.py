"""FACS action units from colour, infrared and depth images."""

from facs_au.analyzer import Analyzer, Face
from facs_au.errors import FacsAuError
from facs_au.frame import Camera, Frame
from facs_au.offline.dataframe import to_dataframe

__all__ = ["Analyzer", "Camera", "Face", "FacsAuError", "Frame", "to_dataframe"]

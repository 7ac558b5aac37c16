"""`facs-au ablation`, which is `facs-au paper ablation`."""

from facs_au.cli.paper import add_ablation_arguments as add_arguments
from facs_au.cli.paper import run

__all__ = ["add_arguments", "run"]

"""The command of a launch file's `<param>`, which can stop the launch."""

import json
import sys
from collections.abc import Callable

import msgspec

from facs_au.errors import FacsAuError


def print_parameter(make: Callable[[], object]) -> int:
    """Prints text as it is and a struct as YAML, or one line that says why there is none. Returns the exit status."""
    try:
        value = make()
    except FacsAuError as error:
        print(f"facs_au: {error}", file=sys.stderr)
        return 1
    print(value if isinstance(value, str) else json.dumps(msgspec.to_builtins(value), ensure_ascii=False), end="")
    return 0

"""From a path to a pandas DataFrame."""

import io
from collections.abc import Iterable, Mapping
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

from facs_au.common.ahead import has_spare_core
from facs_au.errors import FacsAuError, InputError
from facs_au.offline.analysis import AnalysisOptions, begin, measure
from facs_au.output.columns import COLUMN_GROUPS
from facs_au.output.table import header_with
from facs_au.sources import SourceOptions, open_source

if TYPE_CHECKING:
    import pandas


def to_dataframe(
    path: str | Path,
    *,
    columns: str | Iterable[str] = (),
    two_pass: bool = False,
    stills: bool = False,
    neutral: str | Path | None = None,
    model: str | Path | None = None,
    settings: str | Path | Mapping[str, Any] | None = None,
    source: SourceOptions | None = None,
) -> "pandas.DataFrame":
    """The table that `facs-au run` writes for a video, an image, a folder or a bag, with NaN for its empty cells.

    columns: any of "expression", "probabilities", "blendshapes" and "eye_landmarks".
    The other arguments are the command's options of the same names.
    """
    try:
        import pandas
    except ImportError as error:
        raise FacsAuError("to_dataframe needs pandas; install it with: pip install pandas") from error
    names = [columns] if isinstance(columns, str) else list(columns)
    if unknown := [name for name in names if name not in COLUMN_GROUPS]:
        raise InputError(f"there are no columns {unknown[0]!r}; choose from {', '.join(COLUMN_GROUPS)}")
    groups = [group for name, group in COLUMN_GROUPS.items() if name in names]
    options = AnalysisOptions(
        source=source or SourceOptions(),
        model=model,
        settings=settings,
        neutral=Path(neutral) if neutral else None,
        stills=stills,
        two_pass=two_pass,
    )
    text = io.BytesIO()
    text.write(header_with(groups).encode())
    opened, threaded = open_source(path, options.source), has_spare_core()
    opened = opened.read_ahead() if threaded else opened
    with opened:
        if opened.live:
            raise InputError(f"{path} is a camera, which has no end; use an Analyzer for its frames")
        with closing(measure(path, *begin(path, opened, options), options, threaded=threaded)) as frames:
            text.writelines(frame.rows(groups).encode() for frame in frames)
    text.seek(0)
    return pandas.read_csv(text, dtype={"calibration": str, "expression": str})

"""A frame from a file carries how it was read, in `attrs`, so that recipes can remember that and hold to it."""

from pathlib import Path
from typing import Any

import pandas as pd

from ..base.errors import InputError
from ..base.values import checked
from ..base.wording import listing
from ..engine.result import with_companions, with_periods
from ..reading.options import Conventions, ReadOptions
from ..tables.files import open_table
from ..tables.table import Table
from .conversion import frame_of

_KEY = "outlierlab"


def frame_from(table: Table) -> pd.DataFrame:
    (source,) = table.sources
    frame, account = frame_of(with_companions(with_periods(table, table)), last_use=True), source.account
    about: dict[str, Any] = {
        "options": source.options.model_dump(mode="json", exclude_defaults=True),
        "conventions": account.conventions.model_dump(mode="json", exclude_defaults=True),
    }
    if account.open_columns or account.percent_formats:
        about |= {"open_columns": list(account.open_columns), "path": str(source.original())}
        about |= {"percent_formats": account.percent_formats}
    frame.attrs = {"notes": [note.text for note in account.notes], _KEY: about}
    return frame


def reading_of(frame: pd.DataFrame) -> ReadOptions:
    """How to read the next file of its kind."""
    about = frame.attrs.get(_KEY, {})
    return checked(ReadOptions, about.get("options", {})).remembering(
        checked(Conventions, about.get("conventions", {}))
    )


def read_as_recipe_would(frame: pd.DataFrame, reading: ReadOptions) -> pd.DataFrame:
    """Columns that were read on a guess, such as 1.105 for 1105, are read again where the recipe knows better."""
    about = frame.attrs.get(_KEY, {}) if isinstance(frame, pd.DataFrame) else {}
    printed = reading.earlier.printed if about.get("percent_formats") else ()
    names = [name for name in dict.fromkeys([*about.get("open_columns", ()), *printed]) if name in frame.columns]
    if not names:
        return frame
    own, used = checked(ReadOptions, about["options"]), checked(Conventions, about["conventions"])
    known = {key: getattr(reading, key) or getattr(reading.earlier, key) for key in ("decimal", "percent")}
    known["day_first"] = reading.earlier.day_first if reading.day_first is None else reading.day_first
    if not reading.earlier.ways and all(way is None or getattr(used, key) in (None, way) for key, way in known.items()):
        return frame
    earlier = own.earlier.model_copy(
        update=known | reading.earlier.model_dump(include={"separator", "ways", "printed"})
    )
    cause = f"{listing(names)} may have been read differently from the recipe's own file"
    problem = InputError(f"{cause}, and cannot be read again. Open the file with the recipe's own `read`.")
    try:
        first, second = (
            frame_of(open_table(Path(about["path"]), options))
            for options in (own, own.model_copy(update={"earlier": earlier}))
        )
        frame = frame.copy(deep=False)
        for name in (name for name in names if not first[name].equals(second[name])):
            if not frame[name].equals(first[name].loc[frame.index]):
                raise problem
            frame[name] = second[name].loc[frame.index]
    except (InputError, KeyError):
        raise problem from None
    del frame.attrs[_KEY]
    return frame

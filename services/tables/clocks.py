"""Times of day that stand in a column of their own."""

import re

import numpy as np

from ..base.errors import InputError
from ..base.values import Floats
from .calendar import DAY
from .column import Column
from .groups import groups_of
from .table import Table

_CLOCK = re.compile(
    r"(\d\d?)(?:[:.h]?(\d\d))?(?:[:.]?(\d\d(?:\.\d+)?))? ?(?:([ap])\.?m\.?|Z|[+-]\d\d:?\d\d)?", re.IGNORECASE
)
_CLOCK_NAME = re.compile(r"(time|hour|hr|clock|uhrzeit|zeit|stunde|heure|hora|ora|tijd|uur)(?![a-z])", re.IGNORECASE)
GLANCE = 2000


def time_of_day_for(table: Table, order_by: str | None) -> str | None:
    """The column that holds the clock times to a column of bare dates, going by its cells and its name or place."""
    if order_by not in table.names("date") or np.any(table[order_by].values[:GLANCE] % DAY > 0):
        return None
    return clock_beside(table, order_by)


def clock_beside(table: Table, day: str) -> str | None:
    names = list(table.columns)
    following = [n for n in names[names.index(day) + 1 :][:1] if table[n].kind == "text" or table[n].is_duration]
    for name in [*following, *filter(_CLOCK_NAME.match, names)]:
        cells = table[name].cells(slice(GLANCE)).drop_null().to_pylist()
        clocks = _clocks([str(cell).removesuffix(".0") for cell in cells])
        if len(cells) and np.mean(clocks <= DAY) > 0.9 and (_CLOCK_NAME.match(name) or not str(cells[0]).isdigit()):
            return name
    return None


def clock_times(column: Column) -> Floats:
    groups = groups_of(column)
    clocks = np.append(_clocks(groups.names), np.nan)[groups.codes]
    if np.isfinite(clocks).sum() < groups.sizes[:-1].sum() / 2:
        raise InputError(f"{column.name} does not hold times of day, such as 13:05. Choose another column, or none.")
    return clocks


def _clocks(cells: list[str]) -> Floats:
    """Bare digits lose their leading zeros, so all are read at the width that suits most: beside 2350, 10 is 00:10."""

    def at_width(width: int) -> Floats:
        padded = ((cell.zfill(width) if len(cell) <= width else "") if cell.isdigit() else cell for cell in cells)
        return np.array([*map(_milliseconds, padded)])

    widths = (2, 4, 6) if any(map(str.isdigit, cells)) else (2,)
    return max(map(at_width, widths), key=lambda clocks: np.count_nonzero(clocks <= DAY))


def _milliseconds(clock: str) -> float:
    """Since midnight, of 13:05, 13.05.00, 1:05 pm, 1305, 130500, or the bare hour 13."""
    if not (found := _CLOCK.fullmatch(clock.strip())):
        return np.nan
    hours, minutes, seconds = (float(part or 0) for part in found.groups()[:3])
    hours = hours % 12 + 12 * (found[4] in "pP") if found[4] else hours
    return 1000 * (3600 * hours + 60 * minutes + seconds) if minutes < 60 else np.nan

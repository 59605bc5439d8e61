"""The order of a table's rows in time."""

import re
from typing import NamedTuple

import numpy as np

from ..base.errors import InputError
from ..base.values import Floats, Ints, Mask
from .column import Column
from .groups import groups_of
from .table import Table

_DAY = 86_400_000
_CLOCK = re.compile(
    r"(\d\d?)(?:[:.h]?(\d\d))?(?:[:.]?(\d\d(?:\.\d+)?))? ?(?:([ap])\.?m\.?|Z|[+-]\d\d:?\d\d)?", re.IGNORECASE
)
_CLOCK_NAME = re.compile(r"(time|hour|hr|clock|uhrzeit|zeit|stunde|heure|hora|ora|tijd|uur)(?![a-z])", re.IGNORECASE)
_GLANCE = 2000


class Timeline(NamedTuple):
    """Rows by group and then by time. Rows without a time have no place in it."""

    rows: Ints
    times: Floats
    """Rows of equal time are spread in file order, up to the next time that there could be."""
    groups: Ints
    places: Ints
    """For each row of the table, its place in `rows`; -1 if it has none."""
    key: str

    @classmethod
    def along(cls, rows: Ints, times: Floats, groups: Ints, size: int, key: str) -> "Timeline":
        places = np.full(size, -1, dtype=np.int32)
        places[rows] = np.arange(len(rows))
        return cls(rows, times, groups, places, key)

    def filled(self, column: Column) -> "Timeline":
        """Without the rows where `column` is blank."""

        def compute() -> Timeline:
            has = ~np.isnan(column.values[self.rows])
            return self.along(self.rows[has], self.times[has], self.groups[has], len(self.places), self.key)

        return column.cache.keep(("timeline", self.key), compute) if column.distribution.blank else self


def timeline_of(table: Table, order_by: str | None, time_of_day: str | None, group_by: tuple[str, ...]) -> Timeline:
    time = table.of_kind(order_by, "date", "number") if order_by else None
    dated = time is not None and time.kind == "date"
    if time_of_day and not dated:
        raise InputError(f"{time_of_day} can be joined only to dates. Order by a column that has the type date.")
    cache = table.rows_cache.within([name and table[name].cache.key for name in (order_by, time_of_day, *group_by)])

    def compute() -> Timeline:
        times = time.values if time else table.rows.astype(np.float64) + 1
        if time_of_day:
            times = times + _clock_times(table[time_of_day])
        codes = table.groups(group_by).codes if group_by else np.zeros(table.size, dtype=np.int32)
        rows = np.lexsort((times, codes)) if group_by else np.argsort(times, kind="stable")
        rows = rows[np.isfinite(times[rows])]
        spread = _spread(times[rows], np.diff(codes[rows]) == 0, _DAY if dated else 1)
        return Timeline.along(rows, spread, codes[rows], table.size, cache.key)

    return cache.keep("timeline", compute)


def time_of_day_for(table: Table, order_by: str | None) -> str | None:
    """The column that holds the clock times to a column of bare dates, going by its cells and its name or place."""
    if order_by not in table.names("date") or np.any(table[order_by].values[:_GLANCE] % _DAY > 0):
        return None
    names = list(table.columns)
    following = [n for n in names[names.index(order_by) + 1 :][:1] if table[n].kind == "text" or table[n].is_duration]
    for name in [*following, *filter(_CLOCK_NAME.match, names)]:
        cells = table[name].cells(slice(_GLANCE)).drop_null().to_pylist()
        clocks = _clocks([str(cell).removesuffix(".0") for cell in cells])
        if len(cells) and np.mean(clocks <= _DAY) > 0.9 and (_CLOCK_NAME.match(name) or not str(cells[0]).isdigit()):
            return name
    return None


def _clock_times(column: Column) -> Floats:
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
    return max(map(at_width, widths), key=lambda clocks: np.count_nonzero(clocks <= _DAY))


def _milliseconds(clock: str) -> float:
    """Since midnight, of 13:05, 13.05.00, 1:05 pm, 1305, 130500, or the bare hour 13."""
    if not (found := _CLOCK.fullmatch(clock.strip())):
        return np.nan
    hours, minutes, seconds = (float(part or 0) for part in found.groups()[:3])
    hours = hours % 12 + 12 * (found[4] in "pP") if found[4] else hours
    return 1000 * (3600 * hours + 60 * minutes + seconds) if minutes < 60 else np.nan


def _spread(times: Floats, same_group: Mask, longest: float) -> Floats:
    gaps = np.diff(times)
    if not (tied := same_group & (gaps == 0)).any():
        return times
    starts = np.flatnonzero(np.append(True, ~tied))
    sizes = np.diff(starts, append=len(times))
    shares = (np.arange(len(times)) - np.repeat(starts, sizes)) / np.repeat(sizes, sizes)
    steps = gaps[same_group & ~tied]
    return times + shares * (steps.min() if len(steps) else longest)

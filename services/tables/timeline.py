"""The order of a table's rows in time."""

from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from ..base.cache import CacheScope
from ..base.errors import InputError
from ..base.parameters import Params
from ..base.values import Floats, Ints, Mask
from ..base.wording import listing
from .calendar import DAY
from .clocks import clock_times
from .column import Column
from .periods import NUMBERED_DATES, are_years, days_of_year, periods_in, starts_within
from .table import Table
from .zones import zone_of

Unit: TypeAlias = Literal["date", "year", "number"]
"""Milliseconds since 1970; years, which may have a fraction; or numbers that say nothing of the calendar."""


class Time(NamedTuple):
    """The columns that say when each row is. With none, the rows are in file order."""

    order_by: str | None = None
    month: str | None = None
    day: str | None = None
    time_of_day: str | None = None
    numbers: str = "plain"
    """Or how the numbers of `order_by` stand for dates: one of `NUMBERED_DATES`."""

    @classmethod
    def of(cls, params: Params) -> "Time":
        return cls(**{name: params[name] for name in cls._fields if name in params})

    @property
    def columns(self) -> list[str]:
        return [name for name in self[:-1] if name]

    @property
    def name(self) -> str:
        return listing(self.columns, 4)

    @property
    def order(self) -> str:
        return f"in order of {self.name}" if self.order_by else "in file order"

    def unit(self, table: Table) -> Unit:
        if not self.order_by:
            return "number"
        if self.day and not self.month and not are_years(table[self.order_by]):
            return "number"  # of the day, in a year that is not known
        column = table[self.order_by]
        dated = self.month or self.numbers in NUMBERED_DATES
        return "date" if dated or column.kind != "number" else "year" if are_years(column) else "number"

    def zone(self, table: Table) -> str | None:
        if self.numbers in ("seconds", "milliseconds"):
            return "UTC"
        return zone_of(table, self.order_by) if self.order_by else None

    def cache(self, table: Table) -> CacheScope:
        return table.rows_cache.within([self.numbers, *(name and table[name].cache.key for name in self[:-1])])

    def values(self, table: Table) -> Floats:
        """For each row; NaN where it has no time."""
        if self.order_by and self == Time(self.order_by) and table[self.order_by].kind != "text":
            return table.of_kind(self.order_by, "date", "number").values
        return self.cache(table).keep("times", lambda: self._joined(table))

    def _joined(self, table: Table) -> Floats:
        if self.day and not self.month and (not self.order_by or self.unit(table) == "year"):
            raise InputError(f"{self.day} can be joined only to a month. Choose the column with the months.")
        if self.month and not (self.order_by and table[self.order_by].kind == "number"):
            raise InputError(f"{self.month} can be joined only to years. Order by the column with the years.")
        if self.time_of_day and self.unit(table) != "date":
            cause = f"{self.time_of_day} can be joined only to dates"
            raise InputError(f"{cause}. Order by a column that has the type date.")
        if not self.order_by:
            return table.rows.astype(np.float64) + 1
        first = table[self.order_by]
        days = table.of_kind(self.day, "number").values if self.day else None
        if self.month:
            times = starts_within(first.values, table[self.month], 1.0 if days is None else days)
        elif days is not None:
            times = days_of_year(first, days)
        elif self.numbers in NUMBERED_DATES and first.kind == "number":
            times = NUMBERED_DATES[self.numbers](first.values)
        else:
            times = periods_in(first) if first.kind == "text" else table.of_kind(first.name, "date").values
        return times + clock_times(table[self.time_of_day]) if self.time_of_day else times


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


def timeline_of(table: Table, time: Time, group_by: tuple[str, ...]) -> Timeline:
    cache = time.cache(table).within([table[name].cache.key for name in group_by])

    def compute() -> Timeline:
        times = time.values(table)
        codes = table.groups(group_by).codes if group_by else np.zeros(table.size, dtype=np.int32)
        rows = np.lexsort((times, codes)) if group_by else np.argsort(times, kind="stable")
        rows = rows[np.isfinite(times[rows])]
        spread = _spread(times[rows], np.diff(codes[rows]) == 0, DAY if time.unit(table) == "date" else 1)
        return Timeline.along(rows, spread, codes[rows], table.size, cache.key)

    return cache.keep("timeline", compute)


def _spread(times: Floats, same_group: Mask, longest: float) -> Floats:
    gaps = np.diff(times)
    if not (tied := same_group & (gaps == 0)).any():
        return times
    starts = np.flatnonzero(np.append(True, ~tied))
    sizes = np.diff(starts, append=len(times))
    shares = (np.arange(len(times)) - np.repeat(starts, sizes)) / np.repeat(sizes, sizes)
    steps = gaps[same_group & ~tied]
    return times + shares * (steps.min() if len(steps) else longest)

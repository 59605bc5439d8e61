"""The order in which a rolling rule walks the rows."""

from typing import NamedTuple

import numpy as np

from ..base.errors import InputError
from ..base.values import Floats, Ints
from .column import Column
from .groups import groups_of
from .table import Table


class Timeline(NamedTuple):
    """Rows by group and then by time. Rows without a time have no place in it."""

    rows: Ints
    times: Floats
    groups: Ints
    places: Ints
    """For each row of the table, its place in `rows`; -1 if it has none."""

    @classmethod
    def along(cls, rows: Ints, times: Floats, groups: Ints, size: int) -> "Timeline":
        places = np.full(size, -1, dtype=np.int32)
        places[rows] = np.arange(len(rows))
        return cls(rows, times, groups, places)


def timeline_key(table: Table, order_by: str | None, group_by: str | None) -> tuple[str | None, ...]:
    """For the cache: what a value computed along a timeline depends on, beside its own column."""
    return tuple(table[name].cache.key if name else None for name in (order_by, group_by))


def timeline_of(table: Table, order_by: str | None, group_by: str | None) -> Timeline:
    time = _orderable(table[order_by]) if order_by else None
    by = table[group_by] if group_by else None

    def compute() -> Timeline:
        times = time.values if time else table.rows.astype(np.float64) + 1
        codes = groups_of(by).codes if by else np.zeros(table.size, dtype=np.int32)
        rows = np.lexsort((times, codes)) if by else np.argsort(times, kind="stable")
        rows = rows[np.isfinite(times[rows])]
        return Timeline.along(rows, times[rows], codes[rows], table.size)

    return table.rows_cache.keep(("timeline", timeline_key(table, order_by, group_by)), compute)


def filled_timeline(table: Table, name: str, order_by: str | None, group_by: str | None) -> Timeline:
    """Without the rows where the column `name` is blank."""
    line, column = timeline_of(table, order_by, group_by), table[name]
    if not column.distribution.blank:
        return line

    def compute() -> Timeline:
        filled = ~np.isnan(column.values[line.rows])
        return Timeline.along(line.rows[filled], line.times[filled], line.groups[filled], table.size)

    return column.cache.keep(("timeline", timeline_key(table, order_by, group_by)), compute)


def _orderable(column: Column) -> Column:
    if column.kind not in ("number", "date"):
        raise InputError(f"{column.name} holds {column.kind} values; rows can be ordered by dates or numbers only.")
    return column

"""The list of rows: its headings, and a filtered, sorted page at a time."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pyarrow.compute as pc

from ..base.errors import InputError
from ..base.texts import TEXT
from ..base.values import Floats, Ints
from ..tables.table import Table
from .focus import Focus
from .row_entries import Entries, entries_of, worst_first
from .row_fields import Field, FilterKind, column_field, has_text, own_fields
from .row_filters import NumberFilter, RowFilter

MOST_COLUMNS = 300
LARGEST_PAGE = 500

_MOST_NAMING, _GLANCE = 3, 200


class Heading(NamedTuple):
    text: str
    filter: FilterKind


def headings(focus: Focus) -> dict[str, Heading]:
    """Each field of a row. The table's columns are c0, c1, ... by their place in the file."""
    return {name: Heading(field.heading, field.filter) for name, field in _fields(focus).items()}


def columns_left_out(focus: Focus) -> int:
    return max(len(focus.table.columns) - MOST_COLUMNS, 0)


def flagged_page(
    focus: Focus,
    start: int,
    stop: int,
    sort_by: str | None = None,
    descending: bool = False,
    filters: Mapping[str, RowFilter] | None = None,
) -> tuple[list[dict[str, Any]], int]:
    """The rows from `start` to `stop` among those that meet all `filters`, and how many meet them.

    Unless sorted, flagged rows come worst first, and all rows in the file's order. An order or a filter on a field
    that the view no longer has is ignored.
    """
    if not 0 <= start <= stop <= start + LARGEST_PAGE:
        raise InputError(f"A page holds at most {LARGEST_PAGE} rows.")
    fields, entries = _fields(focus), entries_of(focus)
    for name, condition in (filters or {}).items():
        entries = _filtered(entries, fields[name], condition) if name in fields else entries
    count = len(entries.positions)
    if sort_by in fields:
        chosen = _smallest(fields[sort_by].order(entries) * (-1 if descending else 1), stop)[start:]
    elif focus.view.all_rows:
        chosen = np.arange(min(start, count), min(stop, count))
    else:
        chosen = _smallest(worst_first(entries), stop)[start:]
    ascending = np.sort(chosen)
    page = entries.take(ascending)
    cells = {name: field.shown(page) for name, field in fields.items()}
    return [{name: texts[index] for name, texts in cells.items()} for index in ascending.searchsorted(chosen)], count


def _fields(focus: Focus) -> dict[str, Field]:
    places = {name: place for place, name in enumerate(focus.table.columns)}
    own, columns = own_fields(focus), {f"c{places[name]}": column_field(focus.table[name]) for name in _columns(focus)}
    # Along time, when a row is says more than its number does.
    steps = [stage.step for stage in focus.stages if stage.step.detector.along_time]
    leading = {key: columns[key] for step in steps for name in step.guides if (key := f"c{places[name]}") in columns}
    return {"row": own["row"]} | leading | own | columns


def _columns(focus: Focus) -> list[str]:
    """Those that tell most about a flagged row come first."""
    table, steps = focus.table, [stage.step for stage in focus.stages]
    guides = [name for step in steps for name in step.guides] + table.names("date")[:1]
    flagged = [name for name in (*focus.checked, *focus.counts) if focus.counts[name]]
    names = [focus.column, *_naming(focus.outcome.source), *guides, *flagged, *table.columns]
    return list(dict.fromkeys(names))[:MOST_COLUMNS]


def _naming(table: Table) -> list[str]:
    """The columns that tell who a row is: text that seldom repeats, and then ids."""

    def names_rows(name: str) -> bool:
        first = table[name].cells(slice(_GLANCE))
        return has_text(table[name]) and 2 * pc.count_distinct(first.cast(TEXT)).as_py() > len(first)

    def find() -> list[str]:
        ids = [name for name, role in table.labels.items() if role == "id"]
        return [*filter(names_rows, table.names("text")[:MOST_COLUMNS]), *ids][:_MOST_NAMING]

    return table.cache.keep("naming columns", find)


def _filtered(entries: Entries, field: Field, condition: RowFilter) -> Entries:
    if condition.kind != field.filter:
        raise InputError(f"{field.heading} cannot be filtered as {condition.kind}. Clear its filter.")
    if isinstance(condition, NumberFilter):
        return entries.take(np.flatnonzero(condition.matches(field.order(entries))))
    assert field.texts is not None
    return entries.take(np.flatnonzero(condition.matches(field.texts(entries))))


def _smallest(key: Floats, count: int) -> Ints:
    """The start of a stable sort with blanks last, without sorting the rest."""
    key = np.nan_to_num(key, copy=False, nan=np.inf)
    among = np.arange(len(key)) if count >= len(key) else np.flatnonzero(key <= np.partition(key, count)[count])
    return among[np.argsort(key[among], kind="stable")[:count]]

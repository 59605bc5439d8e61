"""A table as an Excel sheet."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..base.texts import TEXT
from ..tables.column import Column
from ..tables.table import Table
from .batches import loaded, runs
from .spelling import cells_in, free_text, shortest_time_type, speller, spelt
from .xlsx import DAYS, FORMATS, MOST_CHARACTERS, SheetWriter, check_length, check_size, workbook_pieces

_DIGITS = 15
"""Excel drops any digit after these."""
_DAY = 86_400_000
_EPOCH = 25_569
"""Excel's number for 1 January 1970."""
_RUN_ROWS = 2**14


def workbook(table: Table) -> Iterator[bytes]:
    check_size(table.size, len(table.columns))
    table = loaded(table)
    for name in table.columns:
        check_length(name, "A column name")
    todo = runs(table, 2**24)
    for column in free_text(table):
        for cells in (spelt(cells_in(column, rows)) for rows in todo):
            for cell in cells.filter(pc.greater(pc.binary_length(cells), MOST_CHARACTERS)).to_pylist():
                check_length(cell, f"A cell of {column.name}")
    return workbook_pieces("Data", partial(_fill, table))


def _fill(table: Table, sheet: SheetWriter) -> None:
    widths = [
        (index, index, min(max(len(name) + 2, 23 if column.kind == "date" else 11), 50))
        for index, (name, column) in enumerate(table.columns.items())
    ]
    sheet.lay_out(widths, header_rows=1, last_row=(table.size, 0))
    for index, name in enumerate(table.columns):
        sheet.write(0, index, name, bold=True)
        write_column(sheet, table, name, range(1, table.size + 1), index)


def write_column(sheet: SheetWriter, table: Table, name: str, rows: Sequence[int], index: int) -> None:
    """Into the sheet's `rows` and its column `index`. Text as it was typed is written over the value."""
    layers = [_values(table[name])]
    if name in table.as_typed:
        layers.append((speller(table.as_typed[name]), 0))
    for values_in, code in layers:
        for run in (slice(start, start + _RUN_ROWS) for start in range(0, table.size, _RUN_ROWS)):
            for row, value in zip(rows[run], values_in(run).to_pylist(), strict=True):
                if value is not None:
                    sheet.write(row, index, value, code)


def _values(column: Column) -> tuple[Callable[[slice], pa.Array], str | int]:
    """The cells of any run, and their number format. A column that Excel's types would alter is text, all of it."""
    spell = speller(column)
    if column.kind == "boolean":
        return partial(cells_in, column), 0
    if column.is_duration:
        return lambda rows: pa.array(column.values[rows] / 24, from_pandas=True), FORMATS["span"]
    if column.kind == "number" and _fits_number(column):  # by its digits, so that a 32-bit 0.1 stays 0.1
        return lambda rows: spell(rows).cast(pa.float64()), 0
    if column.kind == "date" and (unit := _time_unit(column)):
        return lambda rows: pa.array((column.values[rows] + _EPOCH * _DAY) / _DAY, from_pandas=True), FORMATS[unit]
    return spell, 0


def _fits_number(column: Column) -> bool:
    if pa.types.is_floating(column.stored.type):
        return True
    if pa.types.is_integer(column.stored.type):
        return not (np.abs(column.values) >= 10**_DIGITS).any()
    digits = pc.replace_substring_regex(column.cells().cast(TEXT), r"E.*|\D", "")
    return (pc.max(pc.binary_length(pc.ascii_trim(digits, "0"))).as_py() or 0) <= _DIGITS


def _time_unit(column: Column) -> str | None:
    """None for what Excel has no dates for: time zones, fractions of a millisecond, and far years."""
    days, shortest = column.values / _DAY + _EPOCH, shortest_time_type(column)
    if ((days < DAYS[0]) | (days >= DAYS[1])).any():
        return None
    if pa.types.is_date(shortest):
        return "day"
    return shortest.unit if shortest.tz is None and shortest.unit in FORMATS else None

"""A table as an Excel sheet."""

from collections.abc import Callable, Iterator
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..base.texts import TEXT
from ..tables.column import Column
from ..tables.table import Table
from .batches import loaded, runs
from .spelling import cells_in, free_text, shortest_time_type, speller, spelt
from .xlsx import DAY, DAYS, EPOCH, FORMATS, Book, CellStyle, check_lengths, check_size

Writer: TypeAlias = Callable[[slice], pa.Array]

_DIGITS = 15
"""Excel drops any digit after these."""


def workbook(table: Table) -> Iterator[bytes]:
    check_size(table.size, len(table.columns))
    table = loaded(table)
    check_lengths(pa.array(table.columns, TEXT), "A column name")
    todo = runs(table, 2**24)
    for column in free_text(table):
        for rows in todo:
            check_lengths(spelt(cells_in(column, rows)), f"A cell of {column.name}")
    return _pieces(table)


def _pieces(table: Table) -> Iterator[bytes]:
    widths = [
        (index, index, min(max(len(name) + 2, 23 if column.kind == "date" else 11), 50))
        for index, (name, column) in enumerate(table.columns.items())
    ]
    book = Book("Data", (table.size + 1, len(table.columns)), [CellStyle(code) for code in FORMATS.values()], widths, 1)
    writers = [column_writer(book, table, name) for name in table.columns]
    names = book.texts(pa.array(table.columns, TEXT), book.style(CellStyle(bold=True)))

    def rows_of(rows: slice | None) -> bytes:
        if rows is None:
            return book.rows(np.array([1]), [names[index : index + 1] for index in range(len(names))])
        return book.rows(np.arange(rows.start, rows.stop) + 2, [write(rows) for write in writers])

    yield from book.pieces(rows_of, [None, *runs(table, 2**21)])


def column_writer(book: Book, table: Table, name: str) -> Writer:
    own = _typed_cells(book, table[name])
    if name not in table.as_typed:
        return own
    typed = speller(table.as_typed[name])
    return lambda rows: pc.coalesce(book.texts(typed(rows)), own(rows))


def _typed_cells(book: Book, column: Column) -> Writer:
    """A column that Excel's own types would alter is written as text, all of it."""
    spell = speller(column)
    if column.kind == "boolean":
        return lambda rows: book.booleans(cells_in(column, rows))
    if column.is_duration:
        return lambda rows: book.numbers(
            spelt(pa.array(column.values[rows] / 24)), book.style(CellStyle(FORMATS["span"]))
        )
    if column.kind == "number" and _fits_number(column):
        return lambda rows: _number_cells(book, spell(rows), np.isinf(column.values[rows]))
    if column.kind == "date" and (unit := _time_unit(column)):
        style = book.style(CellStyle(FORMATS[unit]))
        return lambda rows: book.numbers(spelt(pa.array((column.values[rows] + EPOCH * DAY) / DAY)), style)
    return lambda rows: book.texts(spell(rows))


def _fits_number(column: Column) -> bool:
    if pa.types.is_floating(column.stored.type):
        return True
    if pa.types.is_integer(column.stored.type):
        return not (np.abs(column.values) >= 10**_DIGITS).any()
    digits = pc.replace_substring_regex(column.cells().cast(TEXT), r"E.*|\D", "")
    return (pc.max(pc.binary_length(pc.ascii_trim(digits, "0"))).as_py() or 0) <= _DIGITS


def _time_unit(column: Column) -> str | None:
    """None for what Excel has no dates for: time zones, fractions of a millisecond, and far years."""
    days, shortest = column.values / DAY + EPOCH, shortest_time_type(column)
    if ((days < DAYS[0]) | (days >= DAYS[1])).any():
        return None
    if pa.types.is_date(shortest):
        return "day"
    return shortest.unit if shortest.tz is None and shortest.unit in FORMATS else None


def _number_cells(book: Book, digits: pa.Array, infinite: np.ndarray) -> pa.Array:
    cells = book.numbers(digits)
    return pc.replace_with_mask(cells, infinite, book.texts(digits.filter(infinite))) if infinite.any() else cells

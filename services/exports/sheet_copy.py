"""Workbook to xlsx: the sheet's own cells, each in its type and number format, with only the listed changes."""

from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..base.texts import TEXT, joined
from ..base.values import Ints
from ..engine.result import Result
from ..reading.reader import unpacked
from ..reading.sheets import Sheet, open_sheet
from ..stats.precision import tidied
from .respelling import Spelling
from .spelling import spelt
from .workbook import column_writer
from .xlsx import DAYS, FORMATS, Book, CellStyle, check_lengths, check_size

_RUN_CELLS = 200_000
_DAY_ZERO = datetime(1899, 12, 30)
_TIMES = {date: "day", datetime: "s", time: "clock", timedelta: "span"}


def sheet_copy(result: Result) -> Iterator[bytes]:
    """What Excel cannot hold is refused here, before the first piece."""
    check_size(result.table.size, len(result.table.columns))
    return _pieces(result)


def _pieces(result: Result) -> Iterator[bytes]:
    (source,) = result.source.sources
    with unpacked(source.original(), source.limits, source.name) as (path, kind, _):
        copy = _SheetCopy(result, open_sheet(path, kind, source.options, source.limits))
    check_size(copy.shape[0] - 1, copy.shape[1])
    yield from copy.pieces()


class _SheetCopy:
    """`cells` and `styles` have a row for each of the sheet's rows that stay, whose numbers are in `kept`."""

    def __init__(self, result: Result, sheet: Sheet) -> None:
        self.result, self.placement, self.left = result, result.source.sources[0].placement, sheet.start[1]
        every = np.arange(sheet.start[0] + len(sheet.lines)) + 1
        stays = ~result.left_out()(every)
        filled = stays & (every > sheet.start[0])
        self.kept, self.numbers = every[filled], stays.cumsum()[filled]
        width, own = max(place.index for place in self.placement.columns.values()) + 1, self.kept - sheet.start[0] - 1
        self.shape = int(stays.sum()), self.left + width + len(result.added)
        self.cells = np.array(sheet.lines, object)[own, :width]
        shape, formats = (len(sheet.lines), width), sheet.formats
        self.styles = (formats.styles(sheet.start, shape) if formats else np.zeros(shape, np.int32))[own]
        self.codes = formats.codes if formats else [0]
        self.header = self.kept.searchsorted(self.placement.header.numbers())
        self.data = self.kept.searchsorted(result.file_rows)
        cell_styles = [CellStyle(code, bold) for code in (*self.codes, *FORMATS.values()) for bold in (False, True)]
        widths = [(index, index, 18.0) for index in range(self.left, self.shape[1])]
        widths += formats.widths() if formats else []
        frozen = int(self.numbers[self.header].max(initial=0))
        self.book = Book(sheet.name, self.shape, cell_styles, widths, frozen)
        self.attributes = pa.array(map(self.book.style, cell_styles), TEXT)
        self.writers = [column_writer(self.book, result.table, name) for name in result.added]

    def pieces(self) -> Iterator[bytes]:
        for name, (positions, new) in self.result.changes.items():
            self._change(name, self.data[positions], new)
        size = max(1, _RUN_CELLS // self.cells.shape[1])
        return self.book.pieces(self._rows, [slice(start, start + size) for start in range(0, len(self.kept), size)])

    def _change(self, name: str, rows: Ints, new: np.ndarray) -> None:
        """A number that was typed as text stays text."""
        place, duration = self.placement.columns[name], self.result.source[name].is_duration
        column, new = self.cells[:, place.index], tidied(new / 100) if place.as_shown else new
        values = np.array([None if v != v else timedelta(hours=v) if duration else v for v in new.tolist()], object)
        if (typed := np.array([isinstance(cell, str) for cell in column[rows]])).any():
            words = [cell for cell in column[self.data] if cell and isinstance(cell, str)]
            spelling = Spelling.of(words, place, duration)
            values[typed] = spelling.respell(pa.array(column[rows[typed]], TEXT), new[typed]).to_pylist()
        column[rows] = values

    def _rows(self, rows: slice) -> bytes:
        at = np.arange(len(self.kept))[rows]
        bold = np.isin(at, self.header)
        columns = [self._column(*own, bold) for own in zip(self.cells[rows].T, self.styles[rows].T, strict=True)]
        data = slice(*self.data.searchsorted([at[0], at[-1] + 1]).tolist())
        for name, write in zip(self.result.added, self.writers, strict=True):
            cells = pa.nulls(len(at), TEXT)
            if (named := np.isin(at, self.header[:1])).any():
                title = self.book.texts(pa.array([name], TEXT), self.book.style(CellStyle(bold=True)))
                cells = pc.replace_with_mask(cells, named, title)
            columns.append(pc.replace_with_mask(cells, np.isin(at, self.data[data]), write(data)))
        return self.book.rows(self.numbers[rows], columns, self.left)

    def _column(self, values: np.ndarray, styles: Ints, bold: np.ndarray) -> pa.Array:
        types = np.fromiter(map(type, values), object, len(values))
        types[np.equal(values, "")] = type(None)
        cells = pa.nulls(len(values), TEXT)
        for kind in set(types):
            own = np.equal(types, np.array(kind))
            style = styles[own]
            if kind in _TIMES:  # without a format of its own, it would turn into a bare number
                usual = len(self.codes) + list(FORMATS).index(_TIMES[kind])
                style = np.where(np.array([not code for code in self.codes])[style], usual, style)
            written = self._written(kind, values[own], self.attributes.take(2 * style + bold[own]))
            cells = written if own.all() else pc.replace_with_mask(cells, own, written)
        return cells

    def _written(self, kind: type, values: np.ndarray, style: pa.Array) -> pa.Array:
        book = self.book
        if kind is type(None):
            return pc.if_else(pc.equal(style, ""), pa.scalar(None, TEXT), joined(style, "/>"))
        if kind is bool:
            return book.booleans(pa.array(values.astype(bool)), style)
        if kind in (int, float):
            return book.numbers(_digits(values.astype(kind)), style)
        if kind in _TIMES:
            cells = book.numbers(_digits(serials := np.array(list(map(_serial, values)))), style)
            words = pa.array(map(str, values[too_early := np.isnan(serials)]), TEXT)
            return pc.replace_with_mask(cells, too_early, book.texts(words))
        check_lengths(words := pa.array(map(str, values), TEXT), "A cell")
        return book.texts(words, style) if kind is str else book.errors(words, style)


def _digits(values: np.ndarray) -> pa.Array:
    """5.0 is written as 5, which is how readers that tell integers from floats found it."""
    return pc.replace_substring_regex(spelt(pa.array(values)), r"\.0$", "")


def _serial(value: Any) -> float:
    """In days, as Excel counts them; NaN before 1900."""
    if isinstance(value, time):
        value = datetime.combine(_DAY_ZERO, value) - _DAY_ZERO
    if isinstance(value, timedelta):
        return value / timedelta(1)
    days = ((value if isinstance(value, datetime) else datetime.combine(value, time())) - _DAY_ZERO) / timedelta(1)
    return days if days >= DAYS[0] else days - 1 if days >= 1 else np.nan

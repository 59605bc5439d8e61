"""Workbook to xlsx: the sheet's own cells, each in its type and number format, with only the listed changes."""

from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from typing import Any

import numpy as np
import pyarrow as pa

from ..base.texts import TEXT
from ..base.values import Ints
from ..engine.result import Result
from ..reading.reader import unpacked
from ..reading.sheets import Sheet, open_sheet
from ..stats.precision import tidied
from .respelling import Spelling
from .workbook import write_column
from .xlsx import DAYS, FORMATS, SheetWriter, check_extent, check_size, workbook_pieces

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
    check_extent(copy.shape[0] - 1, copy.shape[1])
    yield from workbook_pieces(copy.name, copy.fill)


class _SheetCopy:
    """`cells` and `styles` have a row for each of the sheet's rows that stay, and `rows` says where each goes."""

    def __init__(self, result: Result, sheet: Sheet) -> None:
        self.result, self.placement = result, result.source.sources[0].placement
        self.name, self.left = sheet.name, sheet.start[1]
        every = np.arange(sheet.start[0] + len(sheet.lines)) + 1
        stays = ~result.left_out()(every)
        filled = stays & (every > sheet.start[0])
        kept, self.rows = every[filled], stays.cumsum()[filled] - 1
        width, own = max(place.index for place in self.placement.columns.values()) + 1, kept - sheet.start[0] - 1
        self.shape = int(stays.sum()), self.left + width + len(result.added)
        self.cells = np.array(sheet.lines, object)[own, :width]
        shape, formats = (len(sheet.lines), width), sheet.formats
        self.styles = (formats.styles(sheet.start, shape) if formats else np.zeros(shape, np.int32))[own]
        self.codes = formats.codes if formats else [0]
        self.header = self.rows[kept.searchsorted(self.placement.header.numbers())].tolist()
        self.data = kept.searchsorted(result.file_rows)
        self.widths = [(index, index, 18.0) for index in range(self.left, self.shape[1])]
        self.widths += formats.widths() if formats else []

    def fill(self, sheet: SheetWriter) -> None:
        for name, (positions, new) in self.result.changes.items():
            self._change(name, self.data[positions], new)
        sheet.lay_out(self.widths, max(self.header, default=-1) + 1, last_row=(max(self.shape[0] - 1, 0), self.left))
        for row, cells, styles in zip(self.rows.tolist(), self.cells, self.styles, strict=True):
            for index, (cell, style) in enumerate(zip(cells, styles.tolist(), strict=True), self.left):
                sheet.write(row, index, *_stored(cell, self.codes[style]), bold=row in self.header)
        for index, name in enumerate(self.result.added, self.left + self.cells.shape[1]):
            if self.header:
                sheet.write(self.header[0], index, name, bold=True)
            write_column(sheet, self.result.table, name, self.rows[self.data].tolist(), index)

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


def _stored(cell: Any, code: str | int) -> tuple[Any, str | int]:
    """A cell as Excel holds it, and its number format. A date before 1900 is text."""
    if type(cell) not in _TIMES:
        return None if cell == "" else cell, code
    if (days := _serial(cell)) is None:
        return str(cell), 0
    return days, code or FORMATS[_TIMES[type(cell)]]  # without a format, it would turn into a bare number


def _serial(value: Any) -> float | None:
    """In days, as Excel counts them; None before 1900."""
    if isinstance(value, time):
        value = datetime.combine(_DAY_ZERO, value) - _DAY_ZERO
    if isinstance(value, timedelta):
        return value / timedelta(1)
    days = ((value if isinstance(value, datetime) else datetime.combine(value, time())) - _DAY_ZERO) / timedelta(1)
    return days if days >= DAYS[0] else days - 1 if days >= 1 else None

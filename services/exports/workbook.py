"""An Excel workbook of one sheet.

XlsxWriter makes the workbook around the cells. The cells are written here, because it rounds floats to 16 digits,
takes a Python call for each, and yields nothing until the last.
"""

import io
import re
import zipfile
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..column import Column
from ..errors import InputError
from ..table import Table
from .batches import Outlet, in_order, loaded, runs
from .spelling import TEXT, Speller, as_bytes, cells_in, free_text, joined, shortest_time_type, speller, spelt, text

MOST_ROWS = 1_048_575
"""Below the header."""
MOST_COLUMNS = 16_384
MOST_CHARACTERS = 32_767

_SHEET = "xl/worksheets/sheet1.xml"
_DIGITS = 15
"""Excel drops any digit after these."""
_DAY = 86_400_000
_EPOCH = 25_569
"""Excel's number for 1 January 1970."""
_DAYS = (61, 2_958_466)
"""From March 1900, after the leap day that Excel invents, up to the year 10000."""
_TIME_FORMATS = {"day": "yyyy-mm-dd", "s": "yyyy-mm-dd hh:mm:ss", "ms": "yyyy-mm-dd hh:mm:ss.000"}
_UNWRITABLE = r"[\x00-\x08\x0b\x0c\x0e-\x1f\x{FFFE}\x{FFFF}]|_x[0-9A-Fa-f]{4}_"
_NEEDS_ESCAPE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")


class _Frame(NamedTuple):
    """The workbook without its rows: the sheet's XML before and after them, and the other files."""

    files: dict[str, bytes]
    before: str
    after: str
    styles: dict[str, str]


def workbook(table: Table) -> Iterator[bytes]:
    for count, most, what in ((table.size, MOST_ROWS, "rows"), (len(table.columns), MOST_COLUMNS, "columns")):
        if count > most:
            raise InputError(f"An Excel sheet holds {most:,} {what}, and this has {count:,}. Use CSV or Parquet.")
    table = loaded(table)
    _check_length(pa.array(table.columns, TEXT), "A column name")
    todo, text_bytes = runs(table, 2**24), 0
    for column in free_text(table):
        for rows in todo:
            cells = spelt(cells_in(column, rows))
            _check_length(cells, f"A cell of {column.name}")
            text_bytes += cells.nbytes
    # Not every program reads the large zip format, so it is kept for sheets that may need it.
    large = 7 * text_bytes + (table.size + 1) * (100 * len(table.columns) + 30) > zipfile.ZIP64_LIMIT
    return _pieces(table, large)


def _check_length(cells: pa.Array, what: str) -> None:
    for cell in cells.filter(pc.greater(pc.binary_length(cells), MOST_CHARACTERS)).to_pylist():
        if (length := len(cell.encode("utf-16-le")) // 2) > MOST_CHARACTERS:
            raise InputError(
                f"{what} has {length:,} characters, and Excel holds {MOST_CHARACTERS:,}. Use CSV or Parquet."
            )


def _pieces(table: Table, large: bool) -> Iterator[bytes]:
    frame, outlet = _frame(table), Outlet()
    spellers = [_cells(table, name, frame.styles) for name in table.columns]
    names = _text_cells(pa.array(table.columns, TEXT), f' s="{frame.styles["header"]}"')

    def xml(rows: slice) -> bytes:
        numbers = pa.array(np.arange(rows.start, rows.stop) + 2).cast(TEXT)
        return as_bytes(joined('<row r="', numbers, '">', *(spell(rows) for spell in spellers), "</row>"))

    with zipfile.ZipFile(outlet, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in frame.files.items():
            archive.writestr(name, content)
        with archive.open(_SHEET, "w", force_zip64=large) as sheet:
            sheet.write(f'{frame.before}<sheetData><row r="1">{as_bytes(names).decode()}</row>'.encode())
            for piece in in_order(xml, runs(table, 2**21)):
                sheet.write(piece)
                yield from outlet.drain()
            sheet.write(f"</sheetData>{frame.after}".encode())
    yield from outlet.drain()


def _frame(table: Table) -> _Frame:
    from xlsxwriter import Workbook
    from xlsxwriter.utility import xl_range

    looks = {"header": {"bold": True}, **{unit: {"num_format": code} for unit, code in _TIME_FORMATS.items()}}
    file = io.BytesIO()
    with Workbook(file, {"in_memory": True}) as book:
        sheet = book.add_worksheet("Data")
        sheet.freeze_panes(1, 0)
        for position, (name, column) in enumerate(table.columns.items()):
            sheet.set_column(position, position, min(max(len(name) + 2, 23 if column.kind == "date" else 11), 50))
        for row, look in enumerate(looks.values()):  # a cell in each style, to learn the style's number from
            sheet.write_blank(row, 0, None, book.add_format(look))
    with zipfile.ZipFile(file) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    before, samples, after = re.split("</?sheetData>", files.pop(_SHEET).decode())
    before = re.sub('(?<=<dimension ref=")[^"]*', xl_range(0, 0, table.size, len(table.columns) - 1), before)
    return _Frame(files, before, after, dict(zip(looks, re.findall(r' s="(\d+)"', samples), strict=True)))


def _cells(table: Table, name: str, styles: dict[str, str]) -> Speller:
    own = _typed_cells(table[name], styles)
    typed = speller(table.unparsed[name]) if name in table.unparsed else None
    return lambda rows: pc.coalesce(own(rows), *([_text_cells(typed(rows))] if typed else []), text("<c/>"))


def _typed_cells(column: Column, styles: dict[str, str]) -> Speller:
    """A column that Excel's own types would alter is written as text, all of it."""
    spell = speller(column)
    if column.kind == "boolean":
        return lambda rows: pc.if_else(
            cells_in(column, rows), text('<c t="b"><v>1</v></c>'), text('<c t="b"><v>0</v></c>')
        )
    if column.kind == "number" and _fits_number(column):
        return lambda rows: _number_cells(spell(rows), np.isinf(column.values[rows]))
    if column.kind == "date" and (unit := _time_unit(column)):
        return lambda rows: joined(f'<c s="{styles[unit]}"><v>', spelt(_serials(column, rows)), "</v></c>")
    return lambda rows: _text_cells(spell(rows))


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
    if ((days < _DAYS[0]) | (days >= _DAYS[1])).any():
        return None
    if pa.types.is_date(shortest):
        return "day"
    return shortest.unit if shortest.tz is None and shortest.unit in _TIME_FORMATS else None


def _serials(column: Column, rows: slice) -> pa.Array:
    return pa.array((column.values[rows] + _EPOCH * _DAY) / _DAY)


def _number_cells(digits: pa.Array, infinite: np.ndarray) -> pa.Array:
    cells = joined("<c><v>", digits, "</v></c>")
    return pc.if_else(infinite, _text_cells(digits), cells) if infinite.any() else cells


def _text_cells(cells: pa.Array, style: str = "") -> pa.Array:
    """An inline string is never a formula, whatever it starts with."""
    if (odd := pc.match_substring_regex(cells, _UNWRITABLE).fill_null(False)).true_count:
        # ECMA-376 spells what XML cannot hold as _xHHHH_, and so too the underscore of text that looks like that.
        escaped = [_NEEDS_ESCAPE.sub(lambda m: f"_x{ord(m[0]):04X}_", cell) for cell in cells.filter(odd).to_pylist()]
        cells = pc.replace_with_mask(cells, odd, pa.array(escaped, TEXT))
    present = as_bytes(cells)
    for character, entity in (("&", "&amp;"), ("<", "&lt;"), (">", "&gt;"), ("\r", "&#13;")):
        if character.encode() in present:
            cells = pc.replace_substring(cells, character, entity)
    return joined(f'<c{style} t="inlineStr"><is><t xml:space="preserve">', cells, "</t></is></c>")

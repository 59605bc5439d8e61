"""An Excel workbook of one sheet.

XlsxWriter makes the workbook around the cells. The cells are written here, because it takes eight times as long over
them, holds them all in memory, and yields nothing until the last. Each cell states its place, and text is shared, as
Excel itself writes it: R's openxlsx reads nothing else.
"""

import io
import re
import threading
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from ..base.errors import InputError
from ..base.texts import TEXT, joined, text
from ..base.values import Ints
from .batches import Run, StreamBuffer, in_order
from .spelling import as_bytes

MOST_ROWS = 1_048_575
"""Below the header."""
MOST_COLUMNS = 16_384
MOST_CHARACTERS = 32_767

DAY = 86_400_000
EPOCH = 25_569
"""Excel's number for 1 January 1970."""
DAYS = (61, 2_958_466)
"""From March 1900, after the leap day that Excel invents, up to the year 10000."""
FORMATS = {
    "day": "yyyy-mm-dd",
    "s": "yyyy-mm-dd hh:mm:ss",
    "ms": "yyyy-mm-dd hh:mm:ss.000",
    "clock": "hh:mm:ss",
    "span": "[h]:mm:ss",
}

_SHEET, _STRINGS = "xl/worksheets/sheet1.xml", "xl/sharedStrings.xml"
_CELL_BYTES = 70
_UNWRITABLE = r"[\x00-\x08\x0b\x0c\x0e-\x1f\x{FFFE}\x{FFFF}]|_x[0-9A-Fa-f]{4}_"
_NEEDS_ESCAPE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")


class CellStyle(NamedTuple):
    num_format: str | int = 0
    """A code, or the number of a built-in format."""
    bold: bool = False


def check_size(rows: int, columns: int) -> None:
    for count, most, what in ((rows, MOST_ROWS, "rows"), (columns, MOST_COLUMNS, "columns")):
        if count > most:
            raise InputError(f"An Excel sheet holds {most:,} {what}, and this has {count:,}. Use CSV or Parquet.")


def check_lengths(cells: pa.Array, what: str) -> None:
    for cell in cells.filter(pc.greater(pc.binary_length(cells), MOST_CHARACTERS)).to_pylist():
        if (length := len(cell.encode("utf-16-le")) // 2) > MOST_CHARACTERS:
            raise InputError(
                f"{what} has {length:,} characters, and Excel holds {MOST_CHARACTERS:,}. Use CSV or Parquet."
            )


class Book:
    """A cell here is its XML after the attribute that places it, or null. A `style` is an attribute."""

    def __init__(
        self,
        name: str,
        shape: tuple[int, int],
        cell_styles: Iterable[CellStyle],
        widths: Iterable[tuple[int, int, float]],
        header_rows: int,
    ) -> None:
        from xlsxwriter import Workbook
        from xlsxwriter.utility import xl_col_to_name, xl_range

        every, file = list(dict.fromkeys([CellStyle(), CellStyle(bold=True), *cell_styles])), io.BytesIO()
        with Workbook(file, {"in_memory": True}) as book:
            sheet = book.add_worksheet(re.sub(r"[\[\]:*?/\\]", "_", name)[:31].strip("'") or "Data")
            sheet.freeze_panes(header_rows, 0) if header_rows else None
            for first, last, width in widths:
                sheet.set_column(first, min(last, MOST_COLUMNS - 1), width)
            for row, cell_style in enumerate(every):  # a cell in each style, to learn the style's number from
                sheet.write_string(
                    row, 0, "sample", book.add_format({key: on for key, on in cell_style._asdict().items() if on})
                )
        with zipfile.ZipFile(file) as archive:
            self._files = {name: archive.read(name) for name in archive.namelist()}
        before, samples, self._after = re.split("</?sheetData>", self._files.pop(_SHEET).decode())
        self._before = re.sub('(?<=<dimension ref=")[^"]*', xl_range(0, 0, max(shape[0] - 1, 0), shape[1] - 1), before)
        self._styles = dict(zip(every, re.findall(r'<c r="A\d+"( s="\d+")?', samples), strict=True))
        self._letters = [xl_col_to_name(index) for index in range(shape[1])]
        self._strings: list[bytes] = []
        self._count, self._lock = 0, threading.Lock()
        # Not every program reads the large zip format, so it is kept for sheets that may need it.
        self._large = _CELL_BYTES * shape[0] * (shape[1] + 1) > zipfile.ZIP64_LIMIT

    def style(self, cell_style: CellStyle) -> str:
        return self._styles[cell_style]

    def numbers(self, digits: pa.Array, style: pa.Array | str = "") -> pa.Array:
        return joined(style, "><v>", digits, "</v></c>")

    def booleans(self, cells: pa.Array, style: pa.Array | str = "") -> pa.Array:
        return joined(style, pc.if_else(cells, text(' t="b"><v>1</v></c>'), text(' t="b"><v>0</v></c>')))

    def errors(self, codes: pa.Array, style: pa.Array | str = "") -> pa.Array:
        return joined(style, ' t="e"><v>', _escaped(codes), "</v></c>")

    def texts(self, cells: pa.Array, style: pa.Array | str = "") -> pa.Array:
        """A shared string is never a formula, whatever it starts with."""
        coded = cells.dictionary_encode()
        items = as_bytes(joined('<si><t xml:space="preserve">', _escaped(coded.dictionary), "</t></si>"))
        with self._lock:
            first, self._count = self._count, self._count + len(coded.dictionary)
            self._strings.append(items)
        return joined(style, ' t="s"><v>', pc.add(coded.indices, first).cast(TEXT), "</v></c>")

    def rows(self, numbers: Ints, columns: Sequence[pa.Array], first_column: int = 0) -> bytes:
        """`numbers` count from 1."""
        row = pa.array(numbers).cast(TEXT)
        columns = [columns[0].fill_null("/>"), *columns[1:]]  # or readers would drop blank rows at the end
        cells = [
            joined(f'<c r="{letter}', row, '"', own).fill_null("")
            for letter, own in zip(self._letters[first_column:], columns, strict=True)
        ]
        return as_bytes(joined('<row r="', row, '">', *cells, "</row>"))

    def pieces(self, rows_of: Callable[[Run], bytes], runs: Iterable[Run]) -> Iterator[bytes]:
        buffer, opening = (
            StreamBuffer(),
            re.sub(rb' (?:count|uniqueCount)="\d+"|<si>.*', b"", self._files.pop(_STRINGS)),
        )
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for name, content in self._files.items():
                archive.writestr(name, content)
            with archive.open(_SHEET, "w", force_zip64=self._large) as sheet:
                sheet.write(f"{self._before}<sheetData>".encode())
                for piece in in_order(rows_of, runs):
                    sheet.write(piece)
                    yield from buffer.drain()
                sheet.write(f"</sheetData>{self._after}".encode())
            large = sum(map(len, self._strings)) > zipfile.ZIP64_LIMIT // 2
            with archive.open(_STRINGS, "w", force_zip64=large) as strings:
                for piece in (opening, *self._strings, b"</sst>"):
                    strings.write(piece)
                    yield from buffer.drain()
        yield from buffer.drain()


def _escaped(cells: pa.Array) -> pa.Array:
    if (odd := pc.match_substring_regex(cells, _UNWRITABLE).fill_null(False)).true_count:
        # ECMA-376 spells what XML cannot hold as _xHHHH_, and so too the underscore of text that looks like that.
        escaped = [_NEEDS_ESCAPE.sub(lambda m: f"_x{ord(m[0]):04X}_", cell) for cell in cells.filter(odd).to_pylist()]
        cells = pc.replace_with_mask(cells, odd, pa.array(escaped, TEXT))
    present = as_bytes(cells)
    for character, entity in (("&", "&amp;"), ("<", "&lt;"), (">", "&gt;"), ("\r", "&#13;")):
        if character.encode() in present:
            cells = pc.replace_substring(cells, character, entity)
    return cells

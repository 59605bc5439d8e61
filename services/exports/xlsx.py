"""An Excel workbook of one sheet, through XlsxWriter, with every value as it was given.

Its `constant_memory` mode is not used: that writes text inline, and R's openxlsx reads only shared text.
"""

import math
import re
import tempfile
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from ..base.errors import InputError

MOST_ROWS = 1_048_575
"""Below the header."""
MOST_COLUMNS = 16_384
MOST_CHARACTERS = 32_767
MOST_CELLS = 12_000_000
"""Not Excel's limit: XlsxWriter holds every cell in memory until the last is written."""

DAYS = (61, 2_958_466)
"""From March 1900, after the leap day that Excel invents, up to the year 10000."""
FORMATS = {
    "day": "yyyy-mm-dd",
    "s": "yyyy-mm-dd hh:mm:ss",
    "ms": "yyyy-mm-dd hh:mm:ss.000",
    "clock": "hh:mm:ss",
    "span": "[h]:mm:ss",
}

# ECMA-376 spells a control character as _xHHHH_, and so too the underscore of text that looks like that.
_CONTROLS, _CODE = r"\x00-\x08\x0b-\x1f\ufffe\uffff", "x[0-9A-Fa-f]{4}"
_CONTROL_AFTER_CODE = re.compile(f"(_{_CODE})([{_CONTROLS}])")
_OVERLAPPING_CODES = re.compile(f"_{_CODE}[_{_CONTROLS}]{_CODE}[_{_CONTROLS}]")


def check_size(rows: int, columns: int) -> None:
    check_extent(rows, columns)
    if rows * columns > MOST_CELLS:
        raise InputError(
            f"OutlierLab writes up to {MOST_CELLS:,} cells to a workbook, and this has {rows * columns:,}."
            " Use CSV or Parquet."
        )


def check_extent(rows: int, columns: int) -> None:
    for count, most, what in ((rows, MOST_ROWS, "rows"), (columns, MOST_COLUMNS, "columns")):
        if count > most:
            raise InputError(f"An Excel sheet holds {most:,} {what}, and this has {count:,}. Use CSV or Parquet.")


def check_length(cell: str, what: str) -> None:
    if (length := len(cell.encode("utf-16-le")) // 2) > MOST_CHARACTERS:
        raise InputError(f"{what} has {length:,} characters, and Excel holds {MOST_CHARACTERS:,}. Use CSV or Parquet.")


class _Exact(float):
    """XlsxWriter formats a number to 16 digits, and some floats need 17."""

    __slots__ = ()

    def __format__(self, spec: str) -> str:
        """5.0 is written as 5, which is how readers that tell integers from floats found it."""
        return repr(self).removesuffix(".0")


class SheetWriter:
    """Rows and columns count from 0."""

    def __init__(self, book: Any, name: str) -> None:
        self._book, self._sheet = book, book.add_worksheet(re.sub(r"[\[\]:*?/\\]", "_", name)[:31].strip("'") or "Data")
        self._styles: dict[tuple[str | int, bool], Any] = {(0, False): None}

    def lay_out(self, widths: Iterable[tuple[int, int, float]], header_rows: int, last_row: tuple[int, int]) -> None:
        """Comes before the cells. `last_row` is the place of that row's first cell."""
        for first, last, width in widths:
            self._sheet.set_column(first, min(last, MOST_COLUMNS - 1), width)
        if header_rows:
            self._sheet.freeze_panes(header_rows, 0)
        # Or readers would drop blank rows at the end. XlsxWriter skips a blank that has no format.
        self._sheet.write_blank(*last_row, None, self._book.add_format())

    def write(self, row: int, column: int, value: Any, code: str | int = 0, bold: bool = False) -> None:
        """`value` is None, a boolean, a number, text or an error. `code` is a number format, or a built-in one's id."""
        if (code, bold) not in self._styles:
            self._styles[code, bold] = self._book.add_format({"bold": bold} | ({"num_format": code} if code else {}))
        style = self._styles[code, bold]
        match value:
            case None:
                self._sheet.write_blank(row, column, None, style)
            case bool():
                self._sheet.write_boolean(row, column, value, style)
            case float() | int() if math.isfinite(value):
                self._sheet.write_number(row, column, _Exact(value), style)
            case str() | float():
                self._write_text(row, column, str(value), style)
            case _:
                error = str(value).replace("#DATA!", "#GETTING_DATA")  # calamine has its own name for this one
                try:
                    self._sheet.write_error(row, column, error, style)
                except ValueError:  # XlsxWriter does not know the newer ones, such as #SPILL!
                    self._write_text(row, column, error, style)

    def _write_text(self, row: int, column: int, cell: str, style: Any) -> None:
        """XlsxWriter escapes text that looks like _xHHHH_, except where it shares an underscore with what is next."""
        # With the control character spelt already, XlsxWriter escapes the code before it, and only that.
        spelt = _CONTROL_AFTER_CODE.sub(lambda found: f"{found[1]}_x{ord(found[2]):04X}_", cell)
        check_length(spelt, "A cell")
        if not _OVERLAPPING_CODES.search(cell):
            self._sheet.write_string(row, column, spelt, style)
        elif re.search(f"[{_CONTROLS}]", cell):  # in rich text, XlsxWriter escapes these twice
            raise InputError(
                f"Row {row + 1:,}, column {column + 1:,} of the sheet has both a control character and text like"
                " _x0041_x0042_, and would not read back the same. Use CSV or Parquet."
            )
        else:  # as rich text, in fragments of which none looks like a code
            self._sheet.write_rich_string(row, column, *re.split("(?<=_)(?=x)", cell), *([style] if style else []))


def workbook_pieces(name: str, fill: Callable[[SheetWriter], None]) -> Iterator[bytes]:
    """The file of a sheet that `fill` writes. All of it is made before the first piece."""
    with tempfile.TemporaryDirectory(prefix="outlierlab-") as folder:
        _save(path := Path(folder, "book.xlsx"), name, fill)
        with path.open("rb") as file:
            yield from iter(partial(file.read, 2**18), b"")


def _save(path: Path, name: str, fill: Callable[[SheetWriter], None]) -> None:
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    # The large zip format, which not every program reads, is used only if the sheet needs it.
    book = Workbook(path, {"tmpdir": path.parent, "use_zip64": True})
    fill(SheetWriter(book, name))
    try:
        book.close()
    except FileCreateError as error:  # callers word the system's own error, such as a full disk
        raise error.args[0] from None

"""Workbooks (xlsx, xls, ods): picks the sheet and hands over its cells."""

import re
import zipfile
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import pyarrow.compute as pc
import python_calamine as calamine

from ..errors import InputError
from .account import Note
from .arrays import from_numpy
from .formats import Format, damaged
from .grid import Block, Grid, blocks_of, check_width, stored_grid
from .options import ReadLimits, ReadOptions
from .wording import named, quoted

_ROWS_STUDIED = 200
_BYTES_PER_CELL = 32  # calamine lays a sheet out as a full rectangle, however few of its cells are filled
_ALWAYS_ALLOWED_MB = 1024  # Excel's last row, in columns A to Z
_FAR_COLUMN = re.compile(rb' r="([A-Z]{2,3})\d+"(?![^>]*/>)')
_ROW = re.compile(rb' r="[A-Z]*(\d{1,12})"')
_UNCALCULATED = re.compile(rb'<c (?![^>]*t="str")[^>]*><f>[^<]*</f>(?:<v ?/>|<v></v>|</c>)')
_TRIM = "Delete any stray cells far from the table, or save it as CSV."
_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")


@dataclass(frozen=True)
class Workbook:
    grid: Grid
    sheet: str
    sheets: tuple[str, ...]
    notes: list[Note]


def open_workbook(path: Path, kind: Format, options: ReadOptions, limits: ReadLimits) -> Workbook:
    try:
        notes = _scan(path, limits) if kind == "xlsx" else []
        with path.open("rb") as file, calamine.CalamineWorkbook.from_filelike(file) as book:
            return _read(book, options, limits, notes)
    except (InputError, KeyboardInterrupt, SystemExit, MemoryError):
        raise
    except BaseException as error:  # a panic in calamine is not an Exception
        locked = isinstance(error, calamine.PasswordError) or (kind == "xls" and _ENCRYPTED in path.read_bytes())
        if locked:
            raise InputError("it is protected by a password. Save a copy without one.") from error
        if "Cell limit" in str(error):
            raise InputError(f"a sheet spans more than 100 million cells. {_TRIM}") from error
        raise damaged("workbook") from error


def _read(book: calamine.CalamineWorkbook, options: ReadOptions, limits: ReadLimits, notes: list[Note]) -> Workbook:
    worksheets = [sheet for sheet in book.sheets_metadata if sheet.typ == calamine.SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in worksheets]
    if not names:
        raise InputError("it has no worksheet.")
    if options.sheet is not None and options.sheet not in names:
        raise InputError(f"it has no sheet {quoted(options.sheet)}. Choose from {named(names)}.")
    visible = [sheet.name for sheet in worksheets if sheet.visible == calamine.SheetVisibleEnum.Visible]
    sheet = _first_table(book, [options.sheet] if options.sheet is not None else visible or names)
    check_width(sheet.width, limits)
    lines = sheet.to_python(preserve_errors=True)
    if not lines:
        raise InputError(f"the sheet {quoted(sheet.name)} is empty.")
    blocks = [_whole_numbers_as_written(block) for block in blocks_of(lines, (sheet.start or (0, 0))[0] + 1)]
    others = [name for name in visible if name != sheet.name]
    if others and options.sheet is None:
        text = f"Read the sheet {quoted(sheet.name)}; the workbook also has {named(others)}."
        notes.append(
            Note(text=text, switch=ReadOptions(sheet=others[0][:255]), switch_label=f"Read {quoted(others[0])}")
        )
    return Workbook(stored_grid(blocks, options.header_row), sheet.name, tuple(names), notes)


def _first_table(book: calamine.CalamineWorkbook, names: list[str]) -> calamine.CalamineSheet:
    """The first sheet that is well filled and has numbers, so not a cover or an index; failing that, the fullest."""
    best, most = None, (-1, -1)
    for name in names:
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        lines: list[list[Any]] = sheet.to_python(nrows=_ROWS_STUDIED)
        cells = [cell for cell in chain.from_iterable(lines) if cell != ""]
        numbered = sum(any(type(cell) in (float, int) for cell in line) for line in lines)
        if numbered >= max(2, len(lines) / 2) and len(cells) >= len(lines) * sheet.width / 3:
            return sheet
        if (numbered, len(cells)) > most:
            best, most = sheet, (numbered, len(cells))
    assert best is not None
    return best


def _whole_numbers_as_written(block: Block) -> Block:
    """A workbook stores 69 as 69.0."""
    columns = list(block.columns)
    for index, native in block.native.items():
        whole = pc.and_(from_numpy(native), pc.ends_with(columns[index], ".0"))
        columns[index] = pc.if_else(whole, pc.utf8_slice_codeunits(columns[index], 0, -2), columns[index])
    return Block(block.rows, columns, block.native)


def _scan(path: Path, limits: ReadLimits) -> list[Note]:
    """Looks in the sheets' XML for two things that calamine would not report."""
    uncalculated = False
    with zipfile.ZipFile(path) as archive:
        for name in filter(re.compile(r"xl/worksheets/[^/]*\.xml$").match, archive.namelist()):
            columns, last_row = {b"Z"}, 0
            with archive.open(name) as sheet:
                for piece in iter(partial(sheet.read, 1 << 22), b""):
                    uncalculated = uncalculated or (b"</f>" in piece and bool(_UNCALCULATED.search(piece)))
                    columns.update(_FAR_COLUMN.findall(piece))
                    last_value = max(piece.rfind(b"</v>"), piece.rfind(b"</is>"), 0)
                    if cell := _ROW.match(piece, max(piece.rfind(b' r="', 0, last_value), 0)):
                        last_row = max(last_row, int(cell[1]))
            _check_extent(max(columns, key=lambda letters: (len(letters), letters)), last_row, limits)
    text = "Formulas without a saved result were read as blank: open the workbook in a spreadsheet and save it again."
    return [Note(text=text, doubt=True)] if uncalculated else []


def _check_extent(column: bytes, row: int, limits: ReadLimits) -> None:
    """One stray cell in a far corner would take more memory than any machine has."""
    width = sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(column)))
    if width * row * _BYTES_PER_CELL > max(limits.unpacked_mb, _ALWAYS_ALLOWED_MB) << 20:
        raise InputError(
            f"a sheet reaches to column {column.decode()} and row {row:,}, which is too large to unpack. {_TRIM}"
        )

"""Workbooks (xlsx, xls, ods): picks the sheet and hands over its cells."""

import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow.compute as pc
import python_calamine as calamine

from ..base.errors import InputError, SheetNeeded
from ..base.values import Ints, Mask
from .account import Note
from .arrays import from_numpy, matches, only, take, texts
from .formats import FileType, damaged
from .grid import Block, Grid, blocks_of, check_width, stored_grid
from .number_formats import SheetFormats
from .options import ReadLimits, ReadOptions
from .wording import named, quoted

_ROWS_STUDIED = 200
_BYTES_PER_CELL = 32  # calamine lays a sheet out as a full rectangle, however few of its cells are filled
_CALAMINE_CELLS = 100_000_000
_ALWAYS_ALLOWED_MB = 1024  # Excel's last row, in columns A to Z
_FAR_COLUMN = re.compile(rb' r="([A-Z]{2,3})\d+"(?![^>]*/>)')
_ROW = re.compile(rb' r="[A-Z]*(\d{1,12})"')
_UNCALCULATED = re.compile(rb'<c (?![^>]*t="str")[^>]*><f>[^<]*</f>(?:<v ?/>|<v></v>|</c>)')
_TRIM = "Delete any stray cells far from the table, or save it as CSV."
_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")


@dataclass(frozen=True)
class Sheet:
    """`lines` hold Python values, from the row and column `start`, which count from 0."""

    name: str
    lines: list[list[Any]]
    start: tuple[int, int]
    formats: SheetFormats | None
    names: tuple[str, ...]
    """Of all the workbook's sheets."""
    notes: list[Note]

    def grid(self, header_row: int | None) -> Grid:
        blocks = [_whole_numbers_as_written(block) for block in blocks_of(self.lines, self.start[0] + 1)]
        formats = self.formats
        if formats and (formats.zeros.any() or len(set(formats.signs) - {""}) > 1):
            with _named_faults(formats.path):
                styles = formats.styles(self.start, (len(self.lines), len(self.lines[0])))
            signs = np.array(formats.signs)
            mixed = [len(set(signs[np.unique(column)]) - {""}) > 1 for column in styles.T]
            blocks = [_as_shown(block, styles[block.rows - self.start[0] - 1], formats, mixed) for block in blocks]
        return stored_grid(blocks, header_row)

    @property
    def has_percents(self) -> bool:
        return self.formats is not None and bool(self.formats.percents.any())

    def in_percent(self, rows: Ints) -> Mask:
        """For each column: whether most of its formatted cells in these rows are shown as percentages."""
        assert self.formats is not None
        with _named_faults(self.formats.path):
            styles = self.formats.styles(self.start, (len(self.lines), len(self.lines[0])))[rows - self.start[0] - 1]
        return 2 * self.formats.percents[styles].sum(axis=0) > np.count_nonzero(styles, axis=0)


def open_sheet(path: Path, kind: FileType, options: ReadOptions, limits: ReadLimits) -> Sheet:
    with _named_faults(path):
        notes, most_cells = _scan(path, limits) if kind == "xlsx" else ([], 0)
    with _named_faults(path, most_cells), path.open("rb") as file:
        with calamine.CalamineWorkbook.from_filelike(file) as book:
            worksheets = [sheet for sheet in book.sheets_metadata if sheet.typ == calamine.SheetTypeEnum.WorkSheet]
            names = [sheet.name for sheet in worksheets]
            visible = [sheet.name for sheet in worksheets if sheet.visible == calamine.SheetVisibleEnum.Visible]
            sheet = _chosen(book, names, visible or names, options)
            check_width(sheet.width, limits)
            lines = sheet.to_python(preserve_errors=True)
        if not lines:
            raise InputError(f"the sheet {quoted(sheet.name)} is empty.")
        formats = SheetFormats(path, sheet.name) if kind == "xlsx" else None
        _ = formats and formats.codes
    if options.sheet is None and (others := [name for name in visible if name != sheet.name]):
        text = f"Read the sheet {quoted(sheet.name)}; the workbook also has {named(others)}."
        notes.append(
            Note(text=text, switch=ReadOptions(sheet=others[0][:255]), switch_label=f"Read {quoted(others[0])}")
        )
    return Sheet(sheet.name, lines, sheet.start or (0, 0), formats, tuple(names), notes)


@contextmanager
def _named_faults(path: Path, most_cells: int = 0) -> Iterator[None]:
    try:
        yield
    except (InputError, KeyboardInterrupt, SystemExit, MemoryError):
        raise
    except BaseException as error:  # a panic in calamine is not an Exception
        if isinstance(error, calamine.PasswordError) or (
            not zipfile.is_zipfile(path) and _ENCRYPTED in path.read_bytes()
        ):
            raise InputError("it is protected by a password. Save a copy without one.") from error
        if isinstance(error, calamine.CalamineError) and most_cells > _CALAMINE_CELLS:
            raise InputError(f"a sheet spans more than 100 million cells. {_TRIM}") from error
        raise damaged("workbook") from error


def _chosen(
    book: calamine.CalamineWorkbook, names: list[str], visible: list[str], options: ReadOptions
) -> calamine.CalamineSheet:
    """The stated sheet, a recipe's, or the first that holds a table, so not a cover; failing that, the fullest."""
    if not names:
        raise InputError("it has no worksheet.")
    if options.sheet is not None and options.sheet not in names:
        raise InputError(f"it has no sheet {quoted(options.sheet)}. Choose from {named(names)}.")
    load, earlier = partial(book.get_sheet_by_name, load_merged_cells=False), options.earlier.sheet
    if (wanted := options.sheet or earlier) in names:
        return load(wanted)
    tables, fullest, most = [], None, (-1, -1)
    for sheet in map(load, visible):
        lines: list[list[Any]] = sheet.to_python(nrows=_ROWS_STUDIED)
        cells = [cell for cell in chain.from_iterable(lines) if cell != ""]
        numbered = sum(any(type(cell) in (float, int, timedelta) for cell in line) for line in lines)
        if numbered >= max(2, len(lines) / 2) and len(cells) >= len(lines) * sheet.width / 3:
            if earlier is None:
                return sheet
            tables.append(sheet.name)
        if (numbered, len(cells)) > most:
            fullest, most = sheet, (numbered, len(cells))
    if earlier is not None and len(tables) > 1:
        cause = f"it has no sheet {quoted(earlier)}, as the recipe's file had."
        raise SheetNeeded(f"{cause} Choose from {named(tables)}.", tables)
    assert fullest is not None
    return load(tables[0]) if tables else fullest


def _as_shown(block: Block, styles: Ints, formats: SheetFormats, mixed: list[bool]) -> Block:
    """With what only a number's format says: its leading zeros, and its currency where a column has several."""
    columns, zeros, signs = list(block.columns), formats.zeros, texts(formats.signs)
    for index, native in block.native.items():
        cells, widths = columns[index], zeros[styles[:, index]] * native
        for width in np.unique(widths[widths > 0]).tolist():
            padded = from_numpy((widths == width) & matches(cells, r"^\d+$"))
            cells = pc.if_else(padded, pc.utf8_lpad(cells, width, "0"), cells)
        if mixed[index]:
            sign = only(take(signs, styles[:, index]), native & ~matches(cells, "e"))
            cells = pc.coalesce(pc.binary_join_element_wise(sign, cells, texts([" "])[0]), cells)
        columns[index] = cells
    return Block(block.rows, columns, block.native)


def _whole_numbers_as_written(block: Block) -> Block:
    """A workbook stores 69 as 69.0."""
    columns = list(block.columns)
    for index, native in block.native.items():
        whole = pc.and_(from_numpy(native), pc.ends_with(columns[index], ".0"))
        columns[index] = pc.if_else(whole, pc.utf8_slice_codeunits(columns[index], 0, -2), columns[index])
    return Block(block.rows, columns, block.native)


def _scan(path: Path, limits: ReadLimits) -> tuple[list[Note], int]:
    """Looks in the sheets' XML for what calamine would not report: formulas without results, and the widest span."""
    uncalculated, most_cells = False, 0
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
            last_column = max(columns, key=lambda letters: (len(letters), letters))
            most_cells = max(most_cells, _checked_extent(last_column, last_row, limits))
    text = "Formulas without a saved result were read as blank: open the workbook in a spreadsheet and save it again."
    return [Note(text=text, doubt=True)] if uncalculated else [], most_cells


def _checked_extent(column: bytes, row: int, limits: ReadLimits) -> int:
    """One stray cell in a far corner would take more memory than any machine has."""
    width = sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(column)))
    if width * row * _BYTES_PER_CELL > max(limits.unpacked_mb, _ALWAYS_ALLOWED_MB) << 20:
        raise InputError(
            f"a sheet reaches to column {column.decode()} and row {row:,}, which is too large to unpack. {_TRIM}"
        )
    return width * row

"""The one reader behind the page, the command line and Python."""

import re
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from ..base.errors import InputError
from ..base.faults import is_disk_full
from ..stats.precision import tidied
from .account import Note
from .arrays import to_numpy
from .columnar import read_columnar
from .delimited import open_delimited
from .dialect import NO_SEPARATOR, Dialect
from .formats import SAVE_AS, FileType, decode, encoding_notes, refuse_table_formats, unpack
from .grid import Block, Grid
from .options import PercentAs, ReadLimits, ReadOptions
from .records import is_json, open_records
from .table import Reading, find_table
from .wording import shortened

if TYPE_CHECKING:
    from .sheets import Sheet

_WORK_IT_OUT = ReadOptions()
_USUAL_LIMITS = ReadLimits()
_MARKUP = re.compile(r"\s*<(?:\?xml|!doctype|html|table|head|body|meta|div|style)\b", re.IGNORECASE)


@dataclass(frozen=True)
class _Opened:
    """A file as a grid of cells. `used` holds the options that opening it worked out."""

    format: str
    grid: Grid
    notes: Callable[[], list[Note]]
    used: dict[str, object]
    percent: PercentAs = "printed"
    dialect: Dialect | None = None
    sheet: "Sheet | None" = None


def read_file(
    path: Path, options: ReadOptions = _WORK_IT_OUT, limits: ReadLimits = _USUAL_LIMITS, name: str | None = None
) -> Reading:
    """The content decides the format. `name` is for messages, and tells a CSV with tabs from pasted cells."""
    name = name or path.name
    with unpacked(path, limits, name) as (path, kind, scratch):
        if kind in ("Parquet", "Feather"):
            return read_columnar(path, kind, options, limits)
        opened = _open(path, kind, scratch, options, limits, name)
        found = find_table(opened.grid, options, limits, opened.percent)
        if opened.sheet and opened.sheet.has_percents:
            found = _with_percents_as_before(found, opened.sheet, options)
    remembered = {key: opened.used.get(key) for key in ("sheet", "encoding")}
    account = {
        "format": opened.format,
        "sheets": opened.sheet.names if opened.sheet else (),
        "used": found.account.used.model_copy(update=opened.used),
        "notes": tuple(sorted([*opened.notes(), *found.account.notes], key=lambda note: not note.doubt)),
        "conventions": found.account.conventions.model_copy(update=remembered),
    }
    placement = found.placement.model_copy(update={"dialect": opened.dialect})
    return replace(found, account=found.account.model_copy(update=account), placement=placement)


def _with_percents_as_before(found: Reading, sheet: "Sheet", options: ReadOptions) -> Reading:
    """Fences learned from the text 28% as 28 would otherwise meet 0.28."""
    data, places = found.data, dict(found.placement.columns)
    names = [name for name in options.earlier.printed if name in places and options.percent != "fraction"]
    shown = sheet.in_percent(found.placement.rows.numbers()) if names else ()
    for name in names:
        if shown[places[name].index] and data[name].type in (pa.float64(), pa.int64()):
            values = pa.array(tidied(100 * to_numpy(data[name], np.float64, np.nan)), from_pandas=True)
            data = data.set_column(data.column_names.index(name), name, values)
            places[name] = places[name].model_copy(update={"as_shown": True})
    account = found.account.model_copy(update={"percent_formats": True})
    return replace(found, data=data, account=account, placement=found.placement.model_copy(update={"columns": places}))


def read_blocks(path: Path, options: ReadOptions, limits: ReadLimits, name: str) -> Iterator[Block]:
    """All rows as text, for any format but Parquet and Feather."""
    with unpacked(path, limits, name) as (path, kind, scratch):
        yield from _open(path, kind, scratch, options, limits, name).grid.blocks()


@contextmanager
def unpacked(path: Path, limits: ReadLimits, name: str) -> Iterator[tuple[Path, FileType, Path]]:
    """The content, its format, and a folder for temporary files. Whatever goes wrong inside is worded for the user."""
    opening = f"Cannot read {shortened(name, 120)}:"
    try:
        refuse_table_formats(path)
        with tempfile.TemporaryDirectory(prefix="outlierlab-") as scratch:
            yield *unpack(path, Path(scratch), limits), Path(scratch)
    except InputError as error:
        error.args = (f"{opening} {error}",)
        raise
    except (OSError, MemoryError, pa.ArrowException) as error:
        raise InputError(f"{opening} {_cause(error)}") from error


def _cause(error: BaseException) -> str:
    if is_disk_full(error):
        return "the disk is full, and reading it takes a temporary copy. The file is sound. Free some space first."
    if isinstance(error, MemoryError):
        return "it does not fit in memory. Use fewer rows or columns."
    if isinstance(error, OSError):
        return f"{(error.strerror or str(error)).lower()}."
    return f"its cells are damaged ({shortened(str(error), 120)}). {SAVE_AS}"


def _open(path: Path, kind: FileType, scratch: Path, options: ReadOptions, limits: ReadLimits, name: str) -> _Opened:
    """A spreadsheet stores 28% as 0.28, and so that is what it means in a workbook and in cells pasted from one."""
    if kind != "text":
        from .sheets import open_sheet

        sheet = open_sheet(path, kind, options, limits)
        grid = sheet.grid(options.header_row)
        return _Opened(kind, grid, sheet.notes.copy, {"sheet": sheet.name}, "fraction", sheet=sheet)
    path, encoding = decode(path, scratch, options)
    guessed = [] if options.encoding else encoding_notes(encoding)
    with path.open(encoding="utf-8") as file:
        start = file.read(4096)
    if _MARKUP.match(start):
        raise InputError(f"it is a web page or XML, whatever its name says. {SAVE_AS}")
    if is_json(start) and options.separator is None:
        format, grid, own = open_records(path, options, limits)
        return _Opened(format, grid, (guessed + own).copy, {"encoding": encoding})
    grid, dialect, notes = open_delimited(path, scratch, options, limits)
    separator = None if dialect.separator == NO_SEPARATOR else dialect.separator
    used: dict[str, object] = {"encoding": encoding, "separator": separator, "plain_quotes": options.plain_quotes}
    pasted = separator in ("\t", None) and ".csv" not in name.lower()
    format = "TSV" if pasted else "CSV"
    return _Opened(format, grid, lambda: guessed + notes(), used, "fraction" if pasted else "printed", dialect=dialect)

"""The one reader behind the page, the command line and Python."""

import re
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from ..errors import InputError
from .account import Account, Note
from .columnar import read_columnar
from .delimited import open_delimited
from .dialect import NO_SEPARATOR
from .formats import SAVE_AS, decode, encoding_notes, unpack
from .options import ReadLimits, ReadOptions
from .records import is_json, open_records
from .table import Found, find_table
from .wording import shortened

_WORK_IT_OUT = ReadOptions()
_USUAL_LIMITS = ReadLimits()
_MARKUP = re.compile(r"\s*<(?:\?xml|!doctype|html|table|head|body|meta|div|style)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Reading:
    """`unparsed` holds, for each typed column that has any, the text of the cells that are null for not parsing."""

    data: pa.Table
    unparsed: dict[str, pa.ChunkedArray]
    account: Account


def read_file(
    path: Path, options: ReadOptions = _WORK_IT_OUT, limits: ReadLimits = _USUAL_LIMITS, name: str | None = None
) -> Reading:
    """The content decides the format; `name` is only for messages."""
    try:
        with tempfile.TemporaryDirectory(prefix="outlierlab-") as scratch:
            return _read(path, Path(scratch), options, limits)
    except (InputError, OSError, MemoryError, pa.ArrowException) as error:
        cause = str(error)
        if isinstance(error, MemoryError):
            cause = "it does not fit in memory. Use fewer rows or columns."
        elif isinstance(error, pa.ArrowException):
            cause = f"its cells are damaged ({shortened(cause, 120)}). {SAVE_AS}"
        elif isinstance(error, OSError):
            cause = f"{(error.strerror or cause).lower()}."
        raise InputError(f"Cannot read {shortened(name or path.name, 120)}: {cause}") from error


def _read(path: Path, scratch: Path, options: ReadOptions, limits: ReadLimits) -> Reading:
    path, kind = unpack(path, scratch, limits)
    if kind == "text":
        return _read_text(path, scratch, options, limits)
    if kind in ("Parquet", "Feather"):
        return _reading(kind, read_columnar(path, kind, options, limits))
    from .sheets import open_workbook

    book = open_workbook(path, kind, options, limits)
    return _reading(kind, find_table(book.grid, options, limits), book.notes, book.sheets, sheet=book.sheet)


def _read_text(path: Path, scratch: Path, options: ReadOptions, limits: ReadLimits) -> Reading:
    path, encoding = decode(path, scratch, options.encoding)
    guessed = [] if options.encoding else encoding_notes(encoding)
    with path.open(encoding="utf-8") as file:
        start = file.read(4096)
    if _MARKUP.match(start):
        raise InputError(f"it is a web page or XML, whatever its name says. {SAVE_AS}")
    if is_json(start) and options.separator is None:
        records = open_records(path, options, limits)
        found = find_table(records.grid, options, limits, records.layout)
        return _reading(records.format, found, guessed + records.notes, encoding=encoding)
    grid, source, notes = open_delimited(path, scratch, options, limits)
    found = find_table(grid, options, limits)
    separator = None if source.separator == NO_SEPARATOR else source.separator
    used = {"encoding": encoding, "separator": separator, "plain_quotes": options.plain_quotes}
    return _reading("CSV", found, guessed + notes + source.notes(), (), **used)


def _reading(
    kind: str, found: Found, notes: Sequence[Note] = (), sheets: tuple[str, ...] = (), **used: object
) -> Reading:
    doubts_first = sorted([*notes, *found.notes], key=lambda note: not note.doubt)
    account = Account(format=kind, sheets=sheets, used=found.used.model_copy(update=used), notes=tuple(doubts_first))
    return Reading(found.data, found.unparsed, account)

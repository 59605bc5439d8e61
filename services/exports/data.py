"""A table as a file to take away."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from ..base.errors import InputError
from ..base.files import explained, writing
from ..tables.table import Table
from .delimited import delimited
from .parquet import parquet
from .workbook import workbook


class Format(NamedTuple):
    label: str
    media_type: str


FORMATS = {
    "csv": Format("CSV", "text/csv"),
    "tsv": Format("Tab-separated", "text/tab-separated-values"),
    "xlsx": Format("Excel", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"),
    "parquet": Format("Parquet", "application/vnd.apache.parquet"),
}
_CHOICES = ", ".join(f".{extension}" for extension in FORMATS)


def format_of(path: Path | str) -> str:
    extension = Path(path).suffix.lower().removeprefix(".")
    if extension not in FORMATS:
        raise InputError(f"Cannot tell what to write from the name {Path(path).name!r}. End it in one of: {_CHOICES}.")
    return extension


def stream(table: Table, format: str, *, exact: bool = False) -> Iterator[bytes]:
    """The file, piece by piece. A table that the format cannot hold is refused here, before the first piece.

    With `exact`, CSV text that a spreadsheet would run as a formula is written as it is.
    """
    match format:
        case "csv" | "tsv":
            return delimited(table, "," if format == "csv" else "\t", guard=not exact)
        case "xlsx":
            return workbook(table)
        case "parquet":
            return parquet(table)
    raise InputError(f"There is no format {format!r}. Choose from: {', '.join(FORMATS)}.")


def write(pieces: Iterable[bytes], path: Path) -> None:
    """The file appears whole or not at all."""
    with explained("write", path), writing(path) as file:
        file.writelines(pieces)

"""The table in a file that a user names."""

from dataclasses import replace
from pathlib import Path

from ..base.errors import InputError
from ..base.files import explained
from ..reading.options import ReadLimits, ReadOptions
from .source import Source
from .table import Table


def open_table(path: Path, options: ReadOptions) -> Table:
    from ..reading.reader import read_file

    def stamp() -> tuple[int, int]:
        with explained("read", path):
            return path.stat().st_size, path.stat().st_mtime_ns

    def original() -> Path:
        if stamp() != read_at:
            raise InputError(f"{path} has changed since it was read. Try again when nothing else is writing to it.")
        return path

    limits, read_at = ReadLimits(), stamp()
    reading = read_file(path, options, limits)
    source = Source(path.name, original, options, limits, reading.account, reading.placement)
    return replace(Table.from_arrow(reading.data, reading.as_typed), sources=(source,))

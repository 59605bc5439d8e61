"""Uploads as tables: parsed once into a file per column, which every worker maps into memory."""

import shutil
import zlib
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa
from filelock import FileLock

from ..cache import Cache, Shelf, digest
from ..column import Cells, Column, Kind, kind_of, stacked
from ..errors import InputError
from ..files import writing
from ..parallel import each
from ..reading.account import Account
from ..reading.options import ReadLimits, ReadOptions
from ..table import Table
from ..wording import listing
from .records import PRIVATE, Damaged, Record, read_record, sealed, subfolder, write_private
from .space import bytes_in
from .uploads import Uploads

if TYPE_CHECKING:
    from ..reading.reader import Reading

_READINGS_KEPT = 4
"""Ways of reading one file that stay on disk."""


class _StoredColumn(Record):
    name: str
    kind: Kind
    unparsed: bool
    checksum: int


class _StoredTable(Record):
    rows: int
    columns: tuple[_StoredColumn, ...]
    account: Account


@dataclass(frozen=True)
class _Source:
    upload: str
    extra: str | None
    options: ReadOptions

    @property
    def key(self) -> str:
        return digest(self.extra, self.options.model_dump_json(exclude_defaults=True))


class Tables:
    def __init__(self, uploads: Uploads, cache: Cache, limits: ReadLimits) -> None:
        self._uploads, self._cache, self._limits = uploads, cache, limits

    def open(self, upload: str, options: ReadOptions, test_file: str | None = None) -> tuple[Table, Account]:
        """With a test file, its rows follow the upload's."""
        table, account = self._open(_Source(upload, None, options))
        if test_file is None:
            return table, account
        second, _ = self._open(_Source(upload, test_file, options))
        return table.shelf.keep(("joined", second.shelf.key), lambda: _joined(table, second)), account

    def _open(self, source: _Source) -> tuple[Table, Account]:
        shelf = Shelf(self._cache, source.upload).within(source.upload, source.key)

        def load() -> tuple[Table, Account]:
            stored = self._stored(source)
            # The checksum in each key keeps results that were stored for other cells from being taken for these.
            columns = [
                (c.unparsed, Column(c.name, c.kind, shelf.within(i, c.checksum), partial(self._cells, source, i, c)))
                for i, c in enumerate(stored.columns)
            ]
            typed, texts = ([column for unparsed, column in columns if unparsed == wanted] for wanted in (False, True))
            return Table.of(typed, stored.rows, shelf, texts), stored.account

        return shelf.keep("table", load)

    def _folder(self, source: _Source) -> Path:
        return self._uploads.folder(source.upload) / "tables" / source.key

    def _lock(self, source: _Source) -> FileLock:
        return FileLock(subfolder(self._uploads.folder(source.upload), "tables") / "lock")

    def _stored(self, source: _Source) -> _StoredTable:
        """The first try takes no lock, so it neither waits for another way of reading nor needs room on the disk."""
        read = partial(read_record, self._folder(source) / "table.json", _StoredTable, "table")
        with suppress(InputError):
            return read()
        with self._lock(source):
            with suppress(InputError):
                return read()
            return self._parse(source)

    def _cells(self, source: _Source, index: int, column: _StoredColumn) -> Cells:
        path = self._folder(source) / f"{index}.arrow"
        if (cells := _mapped(path, column.checksum)) is not None:
            return cells
        with self._lock(source):
            if (cells := _mapped(path, column.checksum)) is None:
                again = self._parse(source).columns[index : index + 1]
                cells = _mapped(path, again[0].checksum) if again and again[0].name == column.name else None
        if cells is None:
            raise Damaged("table")
        return cells

    def _parse(self, source: _Source) -> _StoredTable:
        from ..reading.reader import read_file

        name = self._uploads.record(source.upload, source.extra).name
        reading = read_file(self._uploads.original(source.upload, source.extra), source.options, self._limits, name)
        folder = self._folder(source)
        with self._uploads.space.claim(max(_size_on_disk(reading) - bytes_in(folder), 0)) as staging:
            stored = _write_table(staging, reading)
            others = [old for old in subfolder(folder.parents[1], "tables").iterdir() if old.is_dir() and old != folder]
            for old in (folder, *sorted(others, key=_modified)[: 1 - _READINGS_KEPT]):
                shutil.rmtree(old, ignore_errors=True)
            for path in sorted(staging.iterdir()):  # the record sorts last, so it never names a missing column
                path.replace(subfolder(folder.parents[1], "tables", source.key) / path.name)
        del reading
        pa.default_memory_pool().release_unused()
        return stored


def _size_on_disk(reading: "Reading") -> int:
    """At most. Numbers are held as floats, however short they were, and each file has a header."""
    columns = (*reading.data.columns, *reading.unparsed.values())
    return sum(max(cells.nbytes, 8 * len(cells)) + 512 * (cells.num_chunks + 1) for cells in columns)


def _write_table(folder: Path, reading: "Reading") -> _StoredTable:
    named = [(name, reading.data[name], False) for name in reading.data.column_names]
    named += [(name, texts, True) for name, texts in reading.unparsed.items()]

    def write(index: int) -> _StoredColumn:
        name, cells, unparsed = named[index]
        checksum = _write(folder / f"{index}.arrow", Cells.of(cells))
        return _StoredColumn(name=name, kind=kind_of(cells.type), unparsed=unparsed, checksum=checksum)

    columns = tuple(each(write, range(len(named))))
    stored = _StoredTable(rows=reading.data.num_rows, columns=columns, account=reading.account)
    write_private(folder / "table.json", sealed(stored), durable=False)
    return stored


def _modified(path: Path) -> float:
    return path.stat().st_mtime


def _write(path: Path, cells: Cells) -> int:
    """The type that the cells stand for travels in the file's own metadata."""
    stands_for = pa.schema([("cells", cells.type)]).serialize().to_pybytes()
    table = pa.table({"cells": cells.held}, metadata={"type": stands_for})
    with writing(path, mode=PRIVATE) as file, pa.ipc.new_stream(file, table.schema) as writer:
        writer.write_table(table)
    with pa.memory_map(str(path)) as mapped:
        return zlib.crc32(mapped.read_buffer())


class _Mapped(Cells):
    @property
    def nbytes(self) -> int:
        """The system pages mapped files in and out itself, so the cache charges just enough to bound their number."""
        return max(self.held.nbytes // 16, 2**17)


def _mapped(path: Path, checksum: int) -> Cells | None:
    with suppress(OSError), pa.memory_map(str(path)) as mapped:
        if zlib.crc32(buffer := mapped.read_buffer()) == checksum:
            table = pa.ipc.open_stream(buffer).read_all()
            return _Mapped(table["cells"], pa.ipc.read_schema(pa.py_buffer(table.schema.metadata[b"type"])).types[0])
    return None


def _joined(first: Table, second: Table) -> Table:
    """A column that one file lacks, as a test file often lacks the target, is blank in that file's rows."""
    shelf = first.shelf.within("joined", second.shelf.key)
    if not first.columns.keys() & second.columns.keys():
        raise InputError(f"The test file shares no column with this one. It has {listing(second.columns, 8)}.")

    def join(role: str, name: str) -> Column:
        found = [getattr(table, role).get(name) for table in (first, second)]
        filled = [c for c in found if c and c.stored.held.null_count < len(c.stored.held)] or [c for c in found if c]
        if filled[0].kind != filled[-1].kind:
            raise InputError(
                f"Column {name!r} holds {filled[0].kind} values here but {filled[-1].kind} in the test file."
            )
        parts = [
            column if column in filled else _blank(filled[0], table.size, shelf.within("blank", role, name, index))
            for index, (column, table) in enumerate(zip(found, (first, second), strict=True))
        ]
        return stacked(parts, shelf.within(role, name))

    columns, texts = (
        [join(role, name) for name in {**getattr(first, role), **getattr(second, role)}]
        for role in ("columns", "unparsed")
    )
    return replace(Table.of(columns, first.size + second.size, shelf, texts), second_file_from=first.size)


def _blank(like: Column, size: int, shelf: Shelf) -> Column:
    return Column(like.name, like.kind, shelf, lambda: Cells.of(pa.nulls(size, like.stored.type)))

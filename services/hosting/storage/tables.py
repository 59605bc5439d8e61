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

from ...base.cache import Cache, CacheScope, digest
from ...base.errors import InputError
from ...base.files import writing
from ...base.kinds import Kind, kind_of
from ...base.parallel import each
from ...reading.account import Account
from ...reading.options import ReadLimits, ReadOptions
from ...reading.placement import Placement
from ...tables.column import Cells, Column
from ...tables.joining import joined
from ...tables.source import Source
from ...tables.table import Table
from .records import PRIVATE, Damaged, Record, read_record, sealed, subfolder, write_private
from .space import bytes_in
from .uploads import Uploads

if TYPE_CHECKING:
    from ...reading.table import Reading

_READINGS_KEPT = 4
"""Ways of reading one file that stay on disk."""
_READER = 2
"""Goes up when the reader gives another result for the same file, so that what an earlier one made is not used."""


class _StoredColumn(Record):
    name: str
    kind: Kind
    as_typed: bool
    checksum: int


class _StoredTable(Record):
    rows: int
    columns: tuple[_StoredColumn, ...]
    account: Account
    placement: Placement


@dataclass(frozen=True)
class _Request:
    upload: str
    extra: str | None
    options: ReadOptions

    @property
    def key(self) -> str:
        return digest(_READER, self.extra, self.options.model_dump_json(exclude_defaults=True))


class Tables:
    def __init__(self, uploads: Uploads, cache: Cache, limits: ReadLimits) -> None:
        self._uploads, self._cache, self._limits = uploads, cache, limits

    def open(self, upload: str, options: ReadOptions, test_file: str | None = None) -> Table:
        """With a test file, its rows follow the upload's, and it is read alike."""
        table = self._open(_Request(upload, None, options))
        if test_file is None:
            return table
        second = self._open(_Request(upload, test_file, options.remembering(table.account.conventions)))
        return table.cache.keep(("joined", second.cache.key), lambda: joined(table, second))

    def _open(self, request: _Request) -> Table:
        cache = CacheScope(self._cache, request.upload).within(request.upload, request.key)

        def load() -> Table:
            stored = self._stored(request)
            # The checksum in each key keeps results that were stored for other cells from being taken for these.
            columns = [
                (c.as_typed, Column(c.name, c.kind, cache.within(i, c.checksum), partial(self._cells, request, i, c)))
                for i, c in enumerate(stored.columns)
            ]
            typed, texts = ([column for as_typed, column in columns if as_typed == wanted] for wanted in (False, True))
            name, original = self._name(request), partial(self._uploads.original, request.upload, request.extra)
            file = Source(name, original, request.options, self._limits, stored.account, stored.placement)
            return replace(Table.of(typed, stored.rows, cache, texts), sources=(file,))

        return cache.keep("table", load)

    def _name(self, request: _Request) -> str:
        return self._uploads.record(request.upload, request.extra).name

    def _folder(self, request: _Request) -> Path:
        return self._uploads.folder(request.upload) / "tables" / request.key

    def _lock(self, request: _Request) -> FileLock:
        return FileLock(subfolder(self._uploads.folder(request.upload), "tables") / "lock")

    def _stored(self, request: _Request) -> _StoredTable:
        """The first try takes no lock, so it neither waits for another way of reading nor needs room on the disk."""
        read = partial(read_record, self._folder(request) / "table.json", _StoredTable, "table")
        with suppress(InputError):
            return read()
        with self._lock(request):
            with suppress(InputError):
                return read()
            return self._parse(request)

    def _cells(self, request: _Request, index: int, column: _StoredColumn) -> Cells:
        path = self._folder(request) / f"{index}.arrow"
        if (cells := _mapped(path, column.checksum)) is not None:
            return cells
        with self._lock(request):
            if (cells := _mapped(path, column.checksum)) is None:
                again = self._parse(request).columns[index : index + 1]
                cells = _mapped(path, again[0].checksum) if again and again[0].name == column.name else None
        if cells is None:
            raise Damaged("table")
        return cells

    def _parse(self, request: _Request) -> _StoredTable:
        from ...reading.reader import read_file

        original = self._uploads.original(request.upload, request.extra)
        reading = read_file(original, request.options, self._limits, self._name(request))
        folder = self._folder(request)
        with self._uploads.space.claim(max(_size_on_disk(reading) - bytes_in(folder), 0)) as staging:
            stored = _write_table(staging, reading)
            others = [old for old in subfolder(folder.parents[1], "tables").iterdir() if old.is_dir() and old != folder]
            for old in (folder, *sorted(others, key=_modified)[: 1 - _READINGS_KEPT]):
                shutil.rmtree(old, ignore_errors=True)
            for path in sorted(staging.iterdir()):  # the record sorts last, so it never names a missing column
                path.replace(subfolder(folder.parents[1], "tables", request.key) / path.name)
        del reading
        pa.default_memory_pool().release_unused()
        return stored


def _size_on_disk(reading: "Reading") -> int:
    """At most. Numbers are held as floats, however short they were, and each file has a header."""
    columns = (*reading.data.columns, *reading.as_typed.values())
    return sum(max(cells.nbytes, 8 * len(cells)) + 512 * (cells.num_chunks + 1) for cells in columns)


def _write_table(folder: Path, reading: "Reading") -> _StoredTable:
    named = [(name, reading.data[name], False) for name in reading.data.column_names]
    named += [(name, texts, True) for name, texts in reading.as_typed.items()]

    def write(index: int) -> _StoredColumn:
        name, cells, as_typed = named[index]
        checksum = _write(folder / f"{index}.arrow", Cells.of(cells))
        return _StoredColumn(name=name, kind=kind_of(cells.type), as_typed=as_typed, checksum=checksum)

    columns = tuple(each(write, range(len(named))))
    stored = _StoredTable(
        rows=reading.data.num_rows, columns=columns, account=reading.account, placement=reading.placement
    )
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

"""A folder of Parquet files, or one file, as pieces that can each be read on their own."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import pyarrow as pa
from pyarrow.parquet import ParquetFile

from ..base.errors import InputError
from ..base.parallel import each
from ..reading.formats import refuse_table_formats
from ..reading.pandas_parts import named_range, period_of, to_periods

PIECE_BYTES = 2**24
"""Roughly what a piece, or a batch of a larger piece, takes in memory."""

_HIVE_BLANK = "__HIVE_DEFAULT_PARTITION__"
_WHOLE = re.compile(r"0|-?[1-9]\d{0,17}", re.ASCII)
"""Not 007, which a number would not give back."""


@dataclass(frozen=True)
class Piece:
    """Neighbouring row groups of one file. `keys` are the values in its folder names, such as year=2024."""

    path: Path
    row_groups: tuple[int, ...]
    rows: int
    batch_rows: int
    keys: dict[str, str | None]
    index: tuple[str, range] | None
    """The name and the values of an index that pandas stored only by its ends."""

    def batches(self, schema: pa.Schema) -> Iterator[pa.Table]:
        """With the columns and types of `schema`. A column that this file lacks is blank."""
        with _reading(self.path), ParquetFile(self.path, pre_buffer=False, buffer_size=2**18) as file:
            names = [name for name in schema.names if name in file.schema_arrow.names]
            done = 0
            for batch in file.iter_batches(self.batch_rows, self.row_groups, names, use_threads=False):
                own = dict(zip(batch.schema.names, batch.columns, strict=True))
                if self.index:
                    own[self.index[0]] = pa.array(self.index[1][done : (done := done + batch.num_rows)], pa.int64())
                cells = [own[n] if n in own else pa.repeat(self.keys.get(n), batch.num_rows) for n in schema.names]
                yield pa.table(cells, names=schema.names).cast(schema)


@dataclass(frozen=True)
class Dataset:
    pieces: tuple[Piece, ...]
    schema: pa.Schema
    lacking: dict[str, Path]
    """For each column that not every file has, a file without it."""

    @property
    def rows(self) -> int:
        return sum(piece.rows for piece in self.pieces)


def open_dataset(source: Path) -> Dataset:
    """Reads only the files' footers."""
    try:
        refuse_table_formats(source)
    except InputError as error:
        raise InputError(f"Cannot read {source}: {error}") from None
    paths = sorted(_files(source), key=_natural) if source.is_dir() else [source]
    if not paths:
        raise InputError(f"There are no Parquet files in {source}.")
    keys = [_keys(path.relative_to(source).parent) for path in paths]
    schemas, pieces = zip(*each(lambda file: _footer(*file), zip(paths, keys, strict=True)), strict=True)
    try:
        schema = pa.unify_schemas(schemas, promote_options="permissive")
    except pa.ArrowException as error:
        raise InputError(f"The files in {source} do not agree on their columns: {error}.") from None
    for name in dict.fromkeys(name for found in keys for name in found if name not in schema.names):
        whole = all(_WHOLE.fullmatch(value) for found in keys if (value := found.get(name)) is not None)
        schema = schema.append(pa.field(name, pa.int64() if whole else pa.string()))
    everything = set(schema.names)
    lacking = {
        name: path
        for path, own, found in zip(paths, schemas, keys, strict=True)
        for name in everything.difference(own.names, found)
    }
    dataset = Dataset(tuple(piece for own in pieces for piece in own), schema, lacking)
    if not dataset.rows:
        raise InputError(f"Cannot read {source}: it has no rows of data.")
    return dataset


def _files(folder: Path) -> Iterator[Path]:
    """All but hidden files and markers such as _SUCCESS. A stray file is refused later, never skipped."""
    with _reading(folder):
        paths = list(folder.iterdir())
    for path in paths:
        if not path.name.startswith((".", "_")) or (path.is_dir() and "=" in path.name):
            yield from _files(path) if path.is_dir() else [path]


def _natural(path: Path) -> list[list[Any]]:
    """part.2 comes before part.10."""
    return [[int(run) if i % 2 else run for i, run in enumerate(re.split(r"(\d+)", name))] for name in path.parts]


def _keys(folders: Path) -> dict[str, str | None]:
    pairs = (name.split("=", 1) for name in folders.parts if "=" in name)
    return {unquote(name): None if value == _HIVE_BLANK else unquote(value) for name, value in pairs}


def _footer(path: Path, keys: dict[str, str | None]) -> tuple[pa.Schema, list[Piece]]:
    with _reading(path), ParquetFile(path) as file:
        schema, about = file.schema_arrow, file.metadata
    if len(set(schema.names)) < len(schema):
        raise InputError(f"{path} has two columns of the same name. Give each its own name.")
    groups = [about.row_group(index) for index in range(about.num_row_groups)]
    # A repetitive column takes a few bytes on disk and its full width in memory.
    weight = max(sum(group.total_byte_size for group in groups), 8 * about.num_rows * (len(schema) + len(keys)), 1)
    batch_rows = max(1, PIECE_BYTES * about.num_rows // weight)
    index, pieces, done = named_range(schema, about.num_rows), [], 0
    for run in _runs([group.num_rows for group in groups], batch_rows):
        rows = sum(groups[number].num_rows for number in run)
        own = index and (index[0], index[1][done : (done := done + rows)])
        pieces.append(Piece(path.absolute(), tuple(run), rows, batch_rows, keys, own))
    fields = [(field.name, _plain(field)) for field in schema]
    return pa.schema([(index[0], pa.int64()), *fields] if index else fields), pieces


def _runs(sizes: Sequence[int], most: int) -> list[list[int]]:
    runs: list[list[int]] = []
    room = 0
    for index, size in enumerate(sizes):
        if size > room:
            runs.append([])
            room = most
        if size:
            runs[-1].append(index)
            room -= size
    return runs


def _plain(field: pa.Field) -> pa.DataType:
    """Categories become their values and periods stay periods, as they do when a single file is read."""
    if frequency := period_of(field):
        return to_periods(pa.chunked_array([], pa.timestamp("s")), frequency).type
    kind = field.type.value_type if pa.types.is_dictionary(field.type) else field.type
    return {pa.string_view(): pa.large_string(), pa.float16(): pa.float32()}.get(kind, kind)


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, pa.ArrowException) as error:
        number = getattr(error, "errno", None)
        cause = os.strerror(number) if number else str(error).splitlines()[0]
        raise InputError(f"Cannot read {path} as Parquet: {cause.removesuffix('.')}.") from None

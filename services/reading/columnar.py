"""Parquet and Feather, whose columns keep the types that the file gives them."""

import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..base.errors import InputError
from ..base.kinds import kind_of
from .account import Account
from .arrays import from_numpy, present, without_empty
from .formats import FileType, check_size, damaged
from .grid import Block, Grid, check_width
from .headers import unique_names
from .options import ColumnType, ReadLimits, ReadOptions
from .pandas_parts import from_periods, index_names, named_range, period_of
from .placement import Placement
from .table import Reading, find_table
from .wording import quoted

_SIGNATURE_BYTES = 28


def read_columnar(path: Path, kind: FileType, options: ReadOptions, limits: ReadLimits) -> Reading:
    try:
        table = _parquet(path, limits) if kind == "Parquet" else _feather(path, limits)
        table.validate(full=kind == "Feather")
        names = unique_names(table.column_names)
        periods = {
            name: period for name, field in zip(names, table.schema, strict=True) if (period := period_of(field))
        }
        columns, as_typed = dict(zip(names, map(_plain, table.columns), strict=True)), {}
        for name, period in periods.items():
            if name in options.earlier.numbers:  # a recipe of format 1 checks their ordinals
                columns[name] = columns[name].cast(pa.int64())
            else:
                columns[name], as_typed[name] = from_periods(columns[name], period)
    except (InputError, MemoryError):
        raise
    except (pa.ArrowException, OSError, ValueError, KeyError) as error:
        if kind == "Parquet" and _is_encrypted(path):
            raise InputError("it is encrypted. Save a copy without encryption.") from error
        raise damaged(f"{kind} file") from error
    if not table.num_rows or not names:
        raise InputError("it has no rows of data.")
    if index := named_range(table.schema, table.num_rows):
        name, values = index
        columns = {name: pa.chunked_array([from_numpy(np.arange(values.start, values.stop, values.step))]), **columns}
    stated = {name: wanted for name, wanted in options.types.items() if name in columns}
    changed = [name for name, wanted in stated.items() if _type_of(columns[name].type) != wanted]
    found = Reading(pa.table({}), {}, Account(format=kind), Placement())
    if changed:
        found = _retyped({name: as_typed.pop(name, columns[name]) for name in changed}, options, limits)
        columns |= zip(changed, found.data.columns, strict=True)
    return replace(
        found,
        data=pa.table(list(columns.values()), names=list(columns)),
        as_typed=as_typed | found.as_typed,
        account=found.account.model_copy(update={"format": kind, "used": ReadOptions(types=stated)}),
        placement=Placement(periods={name: periods[name] for name in as_typed}, index=index_names(table.schema)),
    )


def _parquet(path: Path, limits: ReadLimits) -> pa.Table:
    import pyarrow.parquet as pq

    with pq.ParquetFile(path) as file:
        about = file.metadata
        check_width(len(file.schema_arrow), limits)
        # A constant column takes a few bytes on disk and its full width in memory.
        widths = sum(
            max(1, field.type.bit_width // 8)
            if pa.types.is_primitive(field.type) and not pa.types.is_null(field.type)
            else 4
            for field in file.schema_arrow
        )
        stored = sum(about.row_group(index).total_byte_size for index in range(about.num_row_groups))
        check_size(max(stored, about.num_rows * widths), limits)
        return file.read()


def _is_encrypted(path: Path) -> bool:
    """An encrypted Parquet footer ends in PARE. A plain one above encrypted columns is followed by a signature."""
    import pyarrow.parquet as pq

    with suppress(pa.ArrowException, OSError, ValueError), path.open("rb") as file:
        file.seek(-8, os.SEEK_END)
        footer_bytes, mark = int.from_bytes(file.read(4), "little"), file.read()
        return mark == b"PARE" or footer_bytes - pq.read_metadata(path).serialized_size == _SIGNATURE_BYTES
    return False


def _feather(path: Path, limits: ReadLimits) -> pa.Table:
    with pa.OSFile(str(path)) as file:
        start = file.read(4)
        file.seek(0)
        if start == b"FEA1":
            raise InputError("it is in the retired first version of Feather. Save it again as Feather or Parquet.")
        reader = pa.ipc.open_file(file) if start == b"ARRO" else pa.ipc.open_stream(file)
        check_width(len(reader.schema), limits)
        source = map(reader.get_batch, range(reader.num_record_batches)) if start == b"ARRO" else reader
        batches, size = [], 0
        for batch in source:
            check_size(size := size + batch.get_total_buffer_size(), limits)
            batches.append(batch)
        return pa.Table.from_batches(batches, reader.schema)


def _plain(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Categories become their values, and NaN becomes a blank."""
    if pa.types.is_dictionary(cells.type):
        cells = cells.cast(cells.type.value_type)
    if pa.types.is_string_view(cells.type) or pa.types.is_null(cells.type):
        cells = cells.cast(pa.large_string())
    if pa.types.is_float16(cells.type):
        cells = cells.cast(pa.float32())
    if pa.types.is_floating(cells.type) and pc.any(not_a_number := pc.is_nan(cells)).as_py():
        cells = pc.if_else(not_a_number, pa.nulls(1, cells.type)[0], cells)
    return cells


def _type_of(kind: pa.DataType) -> ColumnType | None:
    """None for what only counts as text, such as lists."""
    found = kind_of(kind)
    return found if found != "text" or pa.types.is_string(kind) or pa.types.is_large_string(kind) else None


def _retyped(columns: dict[str, pa.ChunkedArray], options: ReadOptions, limits: ReadLimits) -> Reading:
    """Reads columns again from their text, as the types that the user gave them."""
    text = {}
    for name, cells in columns.items():
        try:
            counted = pa.types.is_boolean(cells.type) and options.types[name] == "number"
            text[name] = (cells.cast(pa.int8()) if counted else cells).cast(pa.string())
        except pa.ArrowException as error:
            raise InputError(
                f"the column {quoted(name)} holds {cells.type}, which cannot be read as {options.types[name]}."
            ) from error
    numeric = [index for index, cells in enumerate(columns.values()) if _type_of(cells.type) == "number"]
    blocks, done = [], 0
    for batch in pa.table(list(text.values()), names=list(text)).to_batches(65_536):
        cells = list(map(without_empty, batch.columns))
        blocks.append(
            Block(np.arange(batch.num_rows) + done + 1, cells, {index: present(cells[index]) for index in numeric})
        )
        done += batch.num_rows
    return find_table(Grid({}, lambda: iter(blocks), names=list(text)), options, limits, "printed")

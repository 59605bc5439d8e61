"""Parquet, a row group at a time."""

import io
from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from ..engine.result import with_companions
from ..tables.table import Table
from .batches import in_order, loaded, runs

_ROW_GROUP_BYTES = 2**26


def parquet(table: Table) -> Iterator[bytes]:
    table, buffer = loaded(with_companions(table)), io.BytesIO()
    with parquet_writer(buffer, arrow_of(table, slice(0)).schema) as writer:
        for group in in_order(lambda rows: arrow_of(table, rows), runs(table, _ROW_GROUP_BYTES)):
            writer.write_table(group)
            yield buffer.getvalue()
            buffer.seek(0)  # Arrow keeps its own count of the bytes written
            buffer.truncate()
    yield buffer.getvalue()


def arrow_of(table: Table, rows: slice = slice(None)) -> pa.Table:
    return pa.table({name: column.cells(rows) for name, column in table.columns.items()})


def parquet_writer(where: Any, schema: pa.Schema) -> Any:
    from pyarrow.parquet import ParquetWriter

    # Trying a dictionary on measurements, which seldom repeat, doubles the time.
    repeating = [field.name for field in schema if not pa.types.is_floating(field.type)]
    return ParquetWriter(where, schema, use_dictionary=repeating)

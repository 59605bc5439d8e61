"""How cells of every type are spelt in a format that has only text. A blank stays null."""

import base64
import json
from collections.abc import Callable
from datetime import timedelta
from typing import Any, TypeAlias

import numpy as np
import orjson
import pyarrow as pa
import pyarrow.compute as pc

from ..base.texts import TEXT, text
from ..reading.durations import in_hours
from ..tables.column import Column
from ..tables.table import Table

Speller: TypeAlias = Callable[[slice], pa.Array]


def as_bytes(lines: pa.Array) -> bytes:
    """All the strings, end to end."""
    _, offsets, data = lines.buffers()
    ends = np.frombuffer(offsets, np.int64)
    return data[ends[lines.offset] : ends[lines.offset + len(lines)]].to_pybytes()


def cells_in(column: Column, rows: slice) -> pa.Array:
    cells = column.cells(rows)
    if pa.types.is_dictionary(cells.type):
        cells = cells.cast(cells.type.value_type)
    return cells.chunk(0) if cells.num_chunks == 1 else cells.combine_chunks()


def speller(column: Column) -> Speller:
    """Spells any run of the column's rows, all runs alike."""
    if pa.types.is_timestamp(column.stored.type):
        shortest = shortest_time_type(column)
        return lambda rows: cells_in(column, rows).cast(shortest).cast(TEXT)
    return lambda rows: spelt(cells_in(column, rows))


def free_text(table: Table) -> list[Column]:
    """The columns whose cells can hold any characters."""
    return [*(table[name] for name in table.names("text")), *table.as_typed.values()]


def shortest_time_type(column: Column) -> pa.DataType:
    """The coarsest type that holds all of a date column: no 00:00:00 or .000000 on every row."""
    cells = column.stored.held
    if not pa.types.is_timestamp(cells.type):
        return pa.date32()
    ticks = cells.cast(pa.int64()).fill_null(0).to_numpy()
    per_second = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
    second = per_second[cells.type.unit]
    if cells.type.tz is None and not (ticks % (86_400 * second)).any():
        return pa.date32()
    unit = next(unit for unit, parts in per_second.items() if not (ticks % (second // parts)).any())
    return pa.timestamp(unit, cells.type.tz)


def spelt(cells: pa.Array) -> pa.Array:
    kind = cells.type
    if pa.types.is_floating(kind):
        return _floats(cells)
    if pa.types.is_boolean(kind):
        return pc.if_else(cells, text("True"), text("False"))
    strings = (pa.string(), TEXT, pa.string_view(), pa.null())
    if kind in strings or any(test(kind) for test in (pa.types.is_integer, pa.types.is_date, pa.types.is_time)):
        return cells.cast(TEXT)
    if pa.types.is_decimal(kind):
        return _decimals(cells)
    spell = _json if pa.types.is_nested(kind) else _plain
    return pa.array([None if cell is None else spell(cell) for cell in cells.to_pylist()], TEXT)


def _floats(cells: pa.Array) -> pa.Array:
    """The shortest digits that read back exactly. orjson is faster than Arrow's cast, and keeps the .0 of 1.0."""
    values = cells.to_numpy(zero_copy_only=False)
    if not len(values):
        return cells.cast(TEXT)
    listed = pa.array([orjson.dumps(values, option=orjson.OPT_SERIALIZE_NUMPY)[1:-1]], pa.large_binary())
    digits = pc.split_pattern(listed, b",").values.view(TEXT)
    finite = np.isfinite(values)
    if finite.all():
        return digits
    others = pa.array([None, "inf", "-inf"], TEXT).take((values == np.inf) + 2 * (values == -np.inf))
    return pc.if_else(finite, digits, others)


def _decimals(cells: pa.Array) -> pa.Array:
    """Without the noughts that only the column's scale puts there."""
    digits = pc.replace_substring_regex(cells.cast(TEXT), r"(\.\d*[1-9])0+$|\.0+$", r"\1")
    return pc.replace_substring_regex(digits, r"^0E.*", "0")


def _plain(cell: Any) -> str:
    if isinstance(cell, timedelta):
        return in_hours(cell)
    return base64.b64encode(cell).decode() if isinstance(cell, bytes) else str(cell)


def _json(cell: Any) -> str:
    return json.dumps(cell, default=_plain, ensure_ascii=False)  # orjson would write an infinity as null

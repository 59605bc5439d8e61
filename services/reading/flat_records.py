"""Large JSON whose records are all flat and alike, which Arrow splits many times faster than Python can."""

import json
import re
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json

from .arrays import present, without_empty
from .grid import Block

LARGE_BYTES = 2**22
_HEAD_BYTES = 2**19
_ROWS = 100_000
_TYPES = {
    (int,): pa.int64(),
    (float,): pa.float64(),
    (float, int): pa.float64(),
    (str,): pa.string(),
    (bool,): pa.bool_(),
}


def flat_records(path: Path) -> tuple[str, list[str], list[Block]] | None:
    """The format's name, the column names and the cells; None if any record differs in kind from the first ones."""
    if path.stat().st_size < LARGE_BYTES:
        return None
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    listed = head.startswith(b"[")
    try:
        whole = head[: head.rindex(b"}") + 1]
        first = json.loads(whole + b"]") if listed else list(map(json.loads, whole.splitlines()))
        if (fields := _fields(first)) is None:
            return None
        strictly = pa.json.ParseOptions(explicit_schema=pa.schema(fields), unexpected_field_behavior="error")
        table = pa.json.read_json(_as_lines(path.read_bytes()) if listed else path, parse_options=strictly)
    except (ValueError, RecursionError, pa.ArrowException):
        return None
    if any(map(_may_have_lost_digits, table.columns)):
        return None
    blocks = [_block(table.slice(start, _ROWS), start) for start in range(0, table.num_rows, _ROWS)]
    return "JSON" if listed else "JSON Lines", table.column_names, blocks


def _fields(records: list[Any]) -> list[tuple[str, pa.DataType]] | None:
    if len(records) < 2 or not all(isinstance(record, dict) for record in records):
        return None
    fields = []
    for name in dict.fromkeys(name for record in records for name in record):
        kinds = {type(record.get(name)) for record in records} - {type(None)}
        if (kind := _TYPES.get(tuple(sorted(kinds, key=str)))) is None:
            return None
        fields.append((name, kind))
    return fields or None


def _as_lines(array: bytes) -> pa.BufferReader:
    """A line for each record. A split that falls inside a string leaves a raw line break there, which Arrow refuses."""
    records = array.rstrip().replace(b"\n", b"\t").replace(b"\r", b"\t")
    between = re.search(rb"\}\s*,\s*\{", records)
    if between is None or not records.endswith(b"]"):
        raise ValueError("not a whole array of records")
    return pa.BufferReader(pa.py_buffer(records.replace(between[0], b"}\n{"))[1:-1])


def _may_have_lost_digits(cells: pa.ChunkedArray) -> bool:
    return pa.types.is_floating(cells.type) and not (pc.max(pc.abs(cells)).as_py() or 0) < 2**53


def _block(records: pa.Table, start: int) -> Block:
    cells, native = [], {}
    for index, column in enumerate(records.columns):
        text = column.combine_chunks().cast(pa.string())
        if pa.types.is_floating(column.type):  # Arrow writes 5.0 as 5, which would make the column one of integers
            text = pa.concat_arrays([pc.replace_substring_regex(text[:64], r"^-?\d+$", r"\0.0"), text[64:]])
        cells.append(without_empty(text))
        if pa.types.is_floating(column.type) or pa.types.is_integer(column.type):
            native[index] = present(text)
    return Block(np.arange(records.num_rows) + start + 1, cells, native)

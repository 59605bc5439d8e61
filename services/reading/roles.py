"""Tells measurements from the numbers that only label a row: ids, row counters and 0/1 flags."""

import re

import pyarrow as pa
import pyarrow.compute as pc

_SAMPLE = 256


def is_measure(name: str, cells: pa.ChunkedArray | pa.Array) -> bool:
    if re.search(r"(^|[\W_])id$", name, re.IGNORECASE):
        return False
    return not set(pc.unique(cells[:_SAMPLE]).to_pylist()) <= {0, 1, None}

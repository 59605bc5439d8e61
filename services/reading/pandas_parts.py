"""What pandas keeps in the metadata of Parquet and Feather files, and not in their columns."""

import json
from contextlib import suppress

import numpy as np
import pyarrow as pa

from .arrays import to_numpy
from .headers import unique_names

_NOT_A_TIME = np.iinfo(np.int64).min


def named_range(schema: pa.Schema, rows: int) -> tuple[str, range] | None:
    """An index that counts evenly, such as years, is stored only as its name and its ends."""
    with suppress(TypeError, ValueError, KeyError):
        (index,) = schema.pandas_metadata["index_columns"]
        values = range(index["start"], index["stop"], index["step"])
        if index["name"] is not None and len(values) == rows:
            return unique_names([*schema.names, str(index["name"])])[-1], values
    return None


def index_names(schema: pa.Schema) -> tuple[str, ...]:
    with suppress(TypeError, ValueError, KeyError):
        parts = schema.pandas_metadata["index_columns"]
        return tuple(str(part["name"] if isinstance(part, dict) else part) for part in parts)
    return ()


def period_of(field: pa.Field) -> str | None:
    """The frequency. Arrow knows the type itself only once pandas has used it."""
    if getattr(field.type, "extension_name", "") == "pandas.period":
        return str(field.type.freq)
    about = field.metadata or {}
    if about.get(b"ARROW:extension:name") == b"pandas.period":
        return str(json.loads(about[b"ARROW:extension:metadata"])["freq"])
    return None


def from_periods(cells: pa.ChunkedArray, frequency: str) -> tuple[pa.ChunkedArray, pa.ChunkedArray]:
    """The moment at which each starts, and its name, such as 2026Q1."""
    import pandas as pd

    periods = pd.PeriodIndex.from_ordinals(to_numpy(cells.cast(pa.int64()), np.int64, _NOT_A_TIME), freq=frequency)
    names = pa.array(periods.astype(str).tolist(), pa.string(), mask=periods.isna(), from_pandas=True)
    return pa.chunked_array([pa.array(periods.to_timestamp())]), pa.chunked_array([names])


def to_periods(starts: pa.ChunkedArray, frequency: str) -> pa.Array:
    import pandas as pd

    return pa.array(pd.PeriodIndex(starts.to_numpy(), freq=frequency).array)

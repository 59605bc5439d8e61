"""Between pandas and a Table. Columns that no step changes never leave pandas, so they keep their exact dtype."""

from collections import Counter
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api import types

from ..base.cache import CacheScope
from ..base.errors import InputError
from ..base.kinds import Kind, kind_of
from ..base.parallel import each
from ..engine.pipeline import Outcome
from ..engine.result import changed_columns, result_table
from ..tables.column import Cells, Column
from ..tables.table import Table


def table_of(frame: pd.DataFrame) -> Table:
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"This needs a pandas DataFrame, not {type(frame).__name__}. outlierlab.read opens a file.")
    names = [str(label) for label in frame.columns]
    for name, times in Counter(names).items():
        if times > 1:
            raise InputError(f"{times} columns are named {name!r}. Give each its own name.")
    cache = CacheScope()
    columns = [
        Column(name, _kind(series), cache.within(name), partial(_cells, series))
        for name, (_, series) in zip(names, frame.items(), strict=True)
    ]
    return Table.of(columns, len(frame), cache)


def result_frame(outcome: Outcome, original: pd.DataFrame) -> pd.DataFrame:
    """The result, with the index, labels and dtypes of the frame that it came from."""
    result, changed = result_table(outcome), set(changed_columns(outcome))
    kept = original if result.size == len(original) else original.take(result.rows)
    parts = []
    for position, (name, column) in enumerate(result.columns.items()):
        own = kept.iloc[:, position] if name in outcome.source.columns else None
        if own is not None and (name not in changed or column.stored is outcome.source[name].stored):
            parts.append(own)
        else:
            parts.append(_series(column, kept.index, None if own is None else own.dtype))
    frame = pd.DataFrame(dict(enumerate(parts)), index=kept.index, copy=False)
    added = list(result.columns)[original.shape[1] :]
    frame.columns = original.columns.append(pd.Index(added)) if added else original.columns
    frame.attrs = original.attrs
    return frame


def frame_of(table: Table, *, last_use: bool = False) -> pd.DataFrame:
    """At the table's `last_use`, the frame takes over its arrays and does not copy them."""
    index, like = pd.RangeIndex(table.size), np.dtype(float) if last_use else None
    series = each(lambda column: _series(column, index, like), table.columns.values(), worthwhile=table.size > 50_000)
    return pd.DataFrame(dict(zip(table.columns, series, strict=True)), copy=False)


def _kind(series: pd.Series) -> Kind:
    if isinstance(series.dtype, pd.ArrowDtype):
        return kind_of(series.dtype.pyarrow_dtype)
    match types.infer_dtype(series):
        case "integer" | "floating" | "mixed-integer-float" | "decimal" | "timedelta64" | "timedelta":
            return "number"
        case "datetime64" | "datetime" | "date":
            return "date"
        case "boolean":
            return "boolean"
    return "text"


def _cells(series: pd.Series) -> Cells:
    if series.dtype == np.float64:
        return Cells.of_floats(series.to_numpy(), pa.float64())
    mixed = _kind(series) == "text" and not isinstance(
        series.dtype, pd.CategoricalDtype | pd.StringDtype | pd.ArrowDtype
    )
    return Cells.of(
        pa.array(series.map(str, na_action="ignore").astype("string") if mixed else series, from_pandas=True)
    )


def _series(column: Column, index: pd.Index, like: object) -> pd.Series:
    """In the same family of dtypes as `like`. Integers with blanks become floats, unless that would alter them."""
    held, cell_type = column.stored
    if isinstance(like, pd.ArrowDtype):
        return pd.Series(pd.arrays.ArrowExtensionArray(column.cells()), index)
    nullable = isinstance(like, pd.api.extensions.ExtensionDtype)
    if pa.types.is_float64(cell_type) and not nullable:
        buffer = held.chunk(0).buffers()[1]
        # Arrow hands out read-only views; a buffer that a step has just made can be given away as it is.
        owned = like is not None and buffer is not None and buffer.is_mutable
        return pd.Series(np.frombuffer(buffer) if owned else column.values.copy(), index, copy=False)
    cells = column.cells()
    if (nullable and column.kind == "number") or (pa.types.is_integer(held.type) and cells.null_count):
        if pa.types.is_decimal(cell_type):
            return pd.Series(pd.arrays.ArrowExtensionArray(cells), index)
        masked = pd.array(np.empty(0, cell_type.to_pandas_dtype())).dtype
        return cells.to_pandas(types_mapper=lambda _: masked).set_axis(index)
    return cells.to_pandas(date_as_object=False).copy().set_axis(index)

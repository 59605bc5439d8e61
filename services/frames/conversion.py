"""Between pandas and a Table. Columns that no step changes never leave pandas, so they keep their exact dtype."""

from collections import Counter
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa

from ..base.cache import CacheScope
from ..base.errors import InputError
from ..base.parallel import each
from ..base.values import Ints
from ..engine.pipeline import Outcome
from ..engine.result import changed_columns, free_name, result_table
from ..tables.column import Column
from ..tables.table import Table
from .cells import cells_of, kind_of_series


def table_of(frame: pd.DataFrame) -> Table:
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"This needs a pandas DataFrame, not {type(frame).__name__}. outlierlab.read opens a file.")
    names = [str(label) for label in frame.columns]
    for name, times in Counter(names).items():
        if times > 1:
            raise InputError(f"{times} columns are named {name!r}. Give each its own name.")
    cache = CacheScope()
    columns = [
        Column(name, kind_of_series(series), cache.within(name), partial(cells_of, series))
        for name, (_, series) in zip(names, frame.items(), strict=True)
    ]
    return Table.of(columns, len(frame), cache)


def result_frame(outcome: Outcome, original: pd.DataFrame) -> pd.DataFrame:
    """The result, with the index, labels and dtypes of the frame that it came from."""
    result, changed = result_table(outcome), set(changed_columns(outcome))
    rows = result.rows if result.size == len(original) else result.rows.astype(np.intp)
    index = original.index if result.size == len(original) else original.index.take(rows)
    given = {name: series for name, (_, series) in zip(outcome.source.columns, original.items(), strict=True)}

    def part(column: Column) -> pd.Series:
        if column.name not in given:
            return _series(column, index, None)
        own, source = _take(given[column.name], rows, index), outcome.source[column.name]
        untouched = column.name not in changed or column.stored is source.stored
        return own if untouched else _treated(own, column, source, rows)

    parts = each(part, result.columns.values(), worthwhile=50_000 < result.size < len(original))
    frame = pd.DataFrame(dict(enumerate(parts)), index=index, copy=False)
    frame.columns = labels_with(original.columns, list(result.columns)[original.shape[1] :])
    frame.attrs = original.attrs
    return frame


def labels_with(labels: pd.Index, added: list[str]) -> pd.Index:
    """The labels of a frame with columns added. A MultiIndex stays one, with "" in the lower levels."""
    if not added:
        return labels
    if not isinstance(labels, pd.MultiIndex):
        return labels.append(pd.Index(added, name=labels.name))
    padded = [(free_name(name, labels.get_level_values(0)), *[""] * (labels.nlevels - 1)) for name in added]
    return pd.MultiIndex.from_tuples([*labels, *padded], names=labels.names)


def frame_of(table: Table, *, last_use: bool = False) -> pd.DataFrame:
    """At the table's `last_use`, the frame takes over its arrays and does not copy them."""
    index, like = pd.RangeIndex(table.size), np.dtype(float) if last_use else None
    series = each(lambda column: _series(column, index, like), table.columns.values(), worthwhile=table.size > 50_000)
    return pd.DataFrame(dict(zip(table.columns, series, strict=True)), copy=False)


def _take(series: pd.Series, rows: Ints, index: pd.Index) -> pd.Series:
    if len(rows) == len(series):
        return series
    try:
        return pd.Series(series.array.take(rows), index, series.dtype, copy=False)
    except pa.ArrowNotImplementedError:  # Arrow cannot take views or run ends, but it can slice anything
        cells, runs = pa.chunked_array(pa.array(series)), np.split(rows, np.flatnonzero(np.diff(rows) > 1) + 1)
        chunks = [chunk for run in runs if len(run) for chunk in cells.slice(run[0], len(run)).chunks]
        return pd.Series(pd.arrays.ArrowExtensionArray(pa.chunked_array(chunks, cells.type)), index)


def _treated(own: pd.Series, column: Column, source: Column, rows: Ints) -> pd.Series:
    if own.dtype != np.float64:
        same = (column.values == source.values[rows]) | (np.isnan(column.values) & np.isnan(source.values[rows]))
        if same.all():
            return own
        if own.dtype in (object, np.longdouble) and pa.types.is_float64(source.stored.type):
            return own.where(same, column.values)  # these can hold more digits than the floats that stood for them
    return _series(column, own.index, own.dtype)


def _series(column: Column, index: pd.Index, like: object) -> pd.Series:
    """In the same family of dtypes as `like`. Integers with blanks become floats, unless that would alter them."""
    held, cell_type = column.stored
    if isinstance(like, pd.ArrowDtype):
        return pd.Series(pd.arrays.ArrowExtensionArray(column.cells()), index)
    if isinstance(like, pd.SparseDtype):
        dense = _series(column, index, None).to_numpy()
        return pd.Series(pd.arrays.SparseArray(dense, fill_value=like.fill_value), index)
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

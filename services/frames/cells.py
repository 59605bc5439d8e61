"""Loads a Series of any dtype as cells of a plain Arrow type, which can be taken, sorted and compared."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.api import types

from ..base.errors import InputError
from ..base.kinds import Kind, kind_of
from ..tables.column import Cells

_UNCONVERTIBLE = (pa.ArrowException, NotImplementedError, ValueError, TypeError, OverflowError)


def kind_of_series(series: pd.Series) -> Kind:
    if isinstance(series.dtype, pd.ArrowDtype):
        cell_type = series.dtype.pyarrow_dtype
        return kind_of(cell_type.value_type if pa.types.is_run_end_encoded(cell_type) else cell_type)
    match types.infer_dtype(series):
        case "integer" | "floating" | "mixed-integer-float" | "decimal" | "timedelta64" | "timedelta":
            return "number"
        case "datetime64" | "datetime" | "date":
            return "date"
        case "boolean":
            return "boolean"
    return "text"


def cells_of(series: pd.Series) -> Cells:
    if series.dtype == np.float64:
        return Cells.of_floats(series.to_numpy(), pa.float64())
    try:
        return Cells.of(_array(series))
    except _UNCONVERTIBLE as error:
        way_out = "Convert it to plain numbers, dates or text, or leave it out of the frame."
        raise InputError(f"Column {str(series.name)!r} cannot be read ({error}). {way_out}") from None


def _array(series: pd.Series) -> pa.Array | pa.ChunkedArray:
    """Whatever is no number, date or boolean becomes text, unless Arrow holds it already."""
    if isinstance(series.dtype, pd.SparseDtype):
        series = series.sparse.to_dense()
    if isinstance(series.dtype, pd.CategoricalDtype):
        codes = series.cat.codes.to_numpy()
        return _array(pd.Series(series.cat.categories.to_flat_index())).take(pa.array(codes, mask=codes < 0))
    kind = kind_of_series(series)
    if kind == "text" and not isinstance(series.dtype, pd.StringDtype | pd.ArrowDtype):
        series = series.astype(object).map(str, na_action="ignore").astype("string")
    try:
        return _plain(pa.array(series, from_pandas=True))
    except _UNCONVERTIBLE:  # such as integers beyond 64 bits, or dates among datetimes
        return pa.array(pd.to_datetime(series, utc=True) if kind == "date" else series.astype("Float64"))


def _plain(cells: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    cell_type = cells.type
    if isinstance(cells, pa.ChunkedArray):
        chunks = [_plain(chunk) for chunk in cells.chunks or [pa.nulls(0, cell_type)]]
        return pa.chunked_array(chunks)
    if isinstance(cell_type, pa.BaseExtensionType):
        return _plain(cells.storage)
    if pa.types.is_run_end_encoded(cell_type):
        return _plain(pc.run_end_decode(cells))
    if pa.types.is_dictionary(cell_type):
        return _plain(cells.dictionary).take(cells.indices)
    if pa.types.is_interval(cell_type):
        return pa.array([cell and str(cell) for cell in cells.to_pylist()], pa.string())
    if pa.types.is_decimal(cell_type) and cell_type.bit_width < 128:
        return cells.cast(pa.decimal128(cell_type.precision, cell_type.scale))
    if pa.types.is_string_view(cell_type):
        return cells.cast(pa.large_string())
    return cells.cast(pa.large_binary()) if pa.types.is_binary_view(cell_type) else cells

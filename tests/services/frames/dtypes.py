"""A column of every pandas and Arrow type. Numbers run from 1 to 4, with 100 in row 7."""

import datetime as dt
import uuid
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

ROWS, OUTLIER = 60, 7
WHOLE = [100 if row == OUTLIER else row % 4 + 1 for row in range(ROWS)]
GAPPY = [*WHOLE[:-1], None]


def each(make):
    return [value and make(value) for value in GAPPY]


def objects(make):
    return pd.Series(each(make), dtype=object)


def arrow(cells, cell_type=None):
    cells = cells if cell_type is None else pa.array(cells, cell_type)
    return pd.Series(pd.arrays.ArrowExtensionArray(pa.chunked_array([cells[:25], cells[25:]])))


TEXTS, BYTES = each(str), each(lambda value: bytes([255, value]))
DAYS = pd.Series(pd.to_datetime(GAPPY, unit="D"))
INTEGERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
NULLABLE = [*(name.replace("u", "U").replace("i", "I") for name in INTEGERS), "Float32", "Float64"]
DECIMALS = [pa.decimal32(7, 2), pa.decimal64(12, 2), pa.decimal128(38, 0), pa.decimal128(38, 34), pa.decimal256(76, 40)]

NUMBERS = {
    **{name: pd.Series(WHOLE, dtype=name) for name in INTEGERS},
    **{name: pd.Series(GAPPY, dtype=name) for name in ["float16", "float32", "float64", "longdouble", *NULLABLE]},
    **{f"arrow {name}": arrow(GAPPY, name) for name in [*INTEGERS, "float16", "float32", "float64", "duration[s]"]},
    **{str(cell_type): arrow(each(Decimal), cell_type) for cell_type in DECIMALS},
    "big-endian": pd.Series(np.array(WHOLE, ">i4")),
    "30 digits": arrow(each(lambda value: Decimal(value * 10**30 + 1)), pa.decimal128(38, 2)),
    "60 digits": arrow(each(lambda value: Decimal(value * 10**60 + 1)), pa.decimal256(76, 0)),
    "long integers": pd.Series(WHOLE) * 10**16 + 1,
    "timedelta": pd.Series(pd.to_timedelta(GAPPY, unit="h")),
    "sparse floats": pd.Series(GAPPY, dtype=float).astype("Sparse[float]"),
    "sparse integers": pd.Series(WHOLE).astype(pd.SparseDtype(int, 1)),
    "sparse int8": pd.Series(WHOLE).astype(pd.SparseDtype("int8", 0)),
    "run-end numbers": arrow(pc.run_end_encode(pa.array(GAPPY))),
    "object integers": objects(int),
    "object integers and floats": objects(lambda value: value if value % 2 else float(value)),
    "object huge integers": objects(lambda value: value * 10**25 + 1),
    "object decimals": objects(Decimal),
    "object wide decimals": objects(lambda value: Decimal(value * 10**90 + 1)),
    "object timedeltas": objects(lambda value: dt.timedelta(hours=value)),
}
_LABELS = {
    **{name: pd.Series(TEXTS, dtype=name) for name in ("str", "string[python]", "string[pyarrow]", "object")},
    "bool": pd.Series(WHOLE) > 2,
    "boolean": pd.Series(GAPPY, dtype="Int64") > 2,
    "complex": pd.Series(WHOLE) * 1j,
    "fixed bytes": pd.Series(np.array(WHOLE, "S3")),
    "datetime": DAYS,
    "zoned": DAYS.dt.tz_localize("Asia/Tokyo"),
    "period": DAYS.dt.to_period("D"),
    "interval": pd.Series(pd.arrays.IntervalArray.from_arrays(WHOLE, np.add(WHOLE, 1))),
    "object booleans": objects(lambda value: value > 2),
    "object bytes": pd.Series(BYTES),
    "object dates": objects(lambda value: dt.date(2020, 1, 1) + dt.timedelta(value)),
    "object dates and datetimes": objects(lambda value: (dt.date if value % 2 else dt.datetime)(1900 + value, 1, 1)),
    "object zones": objects(lambda value: pd.Timestamp(value, unit="D", tz=[None, "UTC", "Asia/Tokyo"][value % 3])),
    "object times": objects(lambda value: dt.time(value % 24)),
    "object tuples": objects(lambda value: (value, "a")),
    "object fractions": objects(Fraction),
    "object mixture": objects(lambda value: [value, "a", 2.5, dt.date.min][value % 4]),
}
LABELS = {
    **_LABELS,
    **{f"categorical {name}": series.astype("category") for name, series in _LABELS.items() if name != "fixed bytes"},
    **{
        f"categorical {name}": NUMBERS[name].astype("category")
        for name in ("int8", "float64", "Int64", "timedelta", "object decimals", "object huge integers", "30 digits")
    },
    "cut": pd.cut(pd.Series(GAPPY), [0, 1, 2, 3, 200]),
    "qcut": pd.qcut(pd.Series(WHOLE), 2),
    "sparse booleans": _LABELS["bool"].astype("Sparse[bool]"),
    "sparse text": pd.Series(pd.arrays.SparseArray(TEXTS)),
    "sparse dates": pd.Series(pd.arrays.SparseArray(DAYS)),
    "object lists": objects(lambda value: [value, value]),
    "object dictionaries": objects(lambda value: {"a": value}),
    "object arrays": objects(lambda value: np.array([value, value])),
    **{f"arrow {name}": arrow(TEXTS, name) for name in ("string", "large_string", "string_view")},
    **{f"arrow {name}": arrow(BYTES, name) for name in ("binary", "large_binary", "binary_view")},
    **{f"arrow {name}": arrow(GAPPY, name) for name in ("date32", "time32[s]", "time64[ns]", "timestamp[ns]")},
    "arrow date64": arrow(each(lambda value: value * 86_400_000), pa.date64()),
    "arrow zoned": arrow(GAPPY, pa.timestamp("s", "Asia/Tokyo")),
    "arrow bool": arrow(each(lambda value: value > 2), pa.bool_()),
    "arrow fixed binary": arrow(BYTES, pa.binary(2)),
    "arrow interval": arrow(each(lambda value: (value, 0, 0)), pa.month_day_nano_interval()),
    "arrow period": arrow(pa.array(_LABELS["period"])),
    "dictionary of text": arrow(pa.array(TEXTS).dictionary_encode()),
    "dictionary of floats": arrow(pa.array(GAPPY, pa.float64()).dictionary_encode()),
    "dictionary of views": arrow(pa.array(TEXTS, pa.string_view()).dictionary_encode()),
    "run-end text": arrow(pc.run_end_encode(pa.array(TEXTS))),
    "uuid": arrow(each(lambda value: uuid.UUID(int=value).bytes), pa.uuid()),
    "json": arrow(TEXTS, pa.json_()),
    "bool8": arrow(pa.ExtensionArray.from_storage(pa.bool8(), pa.array(GAPPY, pa.int8()))),
}
_PAIRS = each(lambda value: [value, value])
NESTED = {
    **{make.__name__: arrow(_PAIRS, make(pa.int64())) for make in (pa.list_, pa.large_list, pa.list_view)},
    "fixed list": arrow(_PAIRS, pa.list_(pa.int64(), 2)),
    "list of views": arrow(each(lambda value: [str(value)]), pa.list_(pa.string_view())),
    "struct": arrow(pa.array(each(lambda value: {"a": value}))),
    "struct of views": arrow(each(lambda value: {"a": str(value)}), pa.struct({"a": pa.string_view()})),
    "map": arrow(each(lambda value: [("a", value)]), pa.map_(pa.string(), pa.int64())),
    "union": arrow(pa.UnionArray.from_sparse(pa.array([0, 1] * 30, pa.int8()), [pa.array(WHOLE), pa.array(TEXTS)])),
    "tensor": arrow(pa.FixedShapeTensorArray.from_numpy_ndarray(np.ones((ROWS, 2, 2)))),
    "arrow pandas interval": arrow(pa.array(_LABELS["interval"])),
}
BLANK = {
    "arrow null": arrow(pa.nulls(ROWS)),
    "object blanks": pd.Series([None] * ROWS),
    "categorical blanks": pd.Series([None] * ROWS, dtype="category"),
}
EVERY = NUMBERS | LABELS | NESTED | BLANK

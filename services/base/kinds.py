"""The four kinds of column."""

from typing import Literal, TypeAlias

import pyarrow as pa

Kind: TypeAlias = Literal["number", "text", "date", "boolean"]

_NUMBERS = (pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal, pa.types.is_duration)


def kind_of(cell_type: pa.DataType) -> Kind:
    if any(test(cell_type) for test in _NUMBERS):
        return "number"
    if pa.types.is_date(cell_type) or pa.types.is_timestamp(cell_type):
        return "date"
    return "boolean" if pa.types.is_boolean(cell_type) else "text"

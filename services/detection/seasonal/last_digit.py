"""Puts a band's edges on the last digit of its column, so that a capped value reads like the others."""

import numpy as np

from ...base.values import Floats
from ...stats.precision import FULL, decimal_places
from ...tables.column import Column

_COUNTED_EXACTLY = 1e15


def column_decimals(column: Column) -> int | None:
    """The most that any value has; None if some are computed, and so have no last digit."""

    def count() -> int:
        values = column.ordered.values
        sampled = int(decimal_places(values[:: len(values) // 100 + 1]).max(initial=0))
        return FULL if sampled == FULL else int(decimal_places(values).max(initial=0))

    most = column.cache.keep("most decimals", count)
    return most if most < FULL else None


def drawn_in(lower: Floats, expected: Floats, decimals: int) -> Floats:
    """The least number of so many `decimals` that is not below `lower`, so that the same ones lie below both.

    An edge that would pass the `expected` value stays where it is.
    """
    scale = 10.0**decimals
    units = np.rint(lower * scale)
    edge = (units + (units / scale < lower)) / scale
    return np.where((edge <= expected) & (np.abs(units) < _COUNTED_EXACTLY), edge, lower)

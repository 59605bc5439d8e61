"""The rows of a column's lowest and highest values, in order, so that finding those beyond a fence takes no scan."""

import numpy as np

from ..base.values import Ints
from .column import Column

WORTHWHILE_FROM = 400_000
"""In a smaller table a scan is too quick to notice."""
_DEPTHS = (1 / 64, 1 / 8, 1 / 2, 1)


def outer_rows(column: Column, count: int, *, top: bool) -> Ints:
    """The positions of the `count` highest or lowest values. `count` must not part equal values or include all."""
    ascending = column.ordered.values
    depth = next(depth for share in _DEPTHS if (depth := int(share * (len(ascending) - 1))) >= count)

    def compute() -> Ints:
        values = column.values
        rows = np.flatnonzero(values > ascending[-1 - depth] if top else values < ascending[depth])
        order = np.argsort(values[rows])
        return rows[order[::-1] if top else order].astype(np.min_scalar_type(len(values)))

    return column.cache.keep(("outer rows", top, depth), compute)[:count] if count else np.empty(0, dtype=np.intp)

"""Capping: a flagged value moves to the fence it crossed."""

import numpy as np

from ..base.memory import pooled
from ..base.values import Floats


def cap(
    values: Floats,
    lower: Floats | float,
    upper: Floats | float,
    extent: tuple[float, float] | None,
    codes: tuple[float, ...] = (),
) -> Floats:
    """An infinity with no fence on its side goes to `extent`, the smallest or largest finite training value.

    `codes` beyond a fence become blank.
    """
    capped = np.clip(values, lower, upper, out=pooled(len(values)))
    if codes:
        moved = np.flatnonzero(capped != values)
        capped[moved[np.isin(values[moved], codes)]] = np.nan
    if np.isfinite(lower).all() and np.isfinite(upper).all():
        return capped
    unfenced = np.isinf(capped)
    if unfenced.any():
        stand_in = np.clip(capped, *extent) if extent else np.nan
        capped = np.where(unfenced, np.clip(stand_in, lower, upper), capped)
    return capped

"""How many decimals a number was written with, as far as its value shows."""

import numpy as np

from ..base.values import Floats, Ints

FULL = 10
"""Stands for this many decimals or more: a computed value, not a typed one."""


@np.errstate(all="ignore")
def decimal_places(values: Floats) -> Ints:
    """For each value; 0 for a blank or an infinity."""
    places = np.zeros(values.shape, np.int64)
    inexact = np.isfinite(values)
    for count in range(FULL):
        inexact &= np.rint(values * 10.0**count) / 10.0**count != values
        if not inexact.any():
            break
        places += inexact
    return places


@np.errstate(all="ignore")
def tidied(values: Floats) -> Floats:
    """Less the last digits that arithmetic on decimals leaves: 12.15 for 12.149999999999999."""
    scale = 10.0 ** np.clip(FULL - 1 - np.floor(np.log10(np.abs(values))), 0, 22)
    short = np.rint(values * scale) / scale
    return np.where((np.abs(short - values) <= 1e-14 * np.abs(values)) & (scale > 1), short, values)

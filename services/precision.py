"""How many decimals a number was written with, as far as its value shows."""

import numpy as np

from .values import Floats, Ints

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

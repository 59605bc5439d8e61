"""Moves fences in to values that their column could hold, so that no family is capped to 6.62 children."""

import numpy as np

from ...base.values import Floats
from ...stats.sorted_values import SortedValues
from .ranks import value_at
from .rule import Fences

_PARTS = np.array([1, 2, 4, 10, 16, 100, 1000, 3600, 10**4, 10**5, 10**6], float)
"""That a unit may be counted in: whole, in quarters, in sixteenths, in cents and so on, or an hour in seconds."""
_PROBES = 64


@np.errstate(all="ignore")
def holdable(fences: Fences, ordered: SortedValues) -> Fences:
    """No value changes sides. A fence does not cross zero unless the values between the fences do."""
    inside, parts = ordered.between(*fences), ordered.remember("parts of a unit", lambda: parts_of_a_unit(ordered))
    least, most = value_at(inside, 0 * inside.counts), value_at(inside, inside.counts - 1)
    lower = np.fmax(np.ceil(fences.lower * parts) / parts, fences.lower)
    upper = np.fmin(np.floor(fences.upper * parts) / parts, fences.upper)
    lower = np.where(least >= 0, np.maximum(lower, 0), lower)
    upper = np.where((least < 0) & (most <= 0), np.minimum(upper, 0), upper)
    moved = (inside.counts > 0) & np.isfinite(fences.lower) & np.isfinite(fences.upper)
    return Fences(
        np.where(moved, np.minimum(lower, least), fences.lower) + 0.0,
        np.where(moved, np.maximum(upper, most), fences.upper) + 0.0,
    )


@np.errstate(all="ignore")
def parts_of_a_unit(ordered: SortedValues) -> Floats:
    """For each group, the coarsest that evenly spaced values fit, or NaN."""
    ranks = np.arange(1, _PROBES + 1)[:, None] * ordered.counts // (_PROBES + 1)
    probes, parts = value_at(ordered, ranks), np.full(len(ordered.counts), np.nan)
    for count in _PARTS[::-1]:
        parts[(np.rint(probes * count) / count == probes).all(axis=0)] = count
    return parts

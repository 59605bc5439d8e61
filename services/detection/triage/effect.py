"""How far a column's outermost values move its mean and standard deviation."""

import math

import numpy as np

from ...base.values import Floats
from ..rules.ranks import MOST_READ, spaced


def effect_outside(ascending: Floats, start: int, stop: int) -> float:
    """Doublings of the SD, plus log2(1 + the mean's shift in SDs), caused by the values outside `start:stop`."""
    if stop - start == len(ascending):
        return 0.0
    inside = ascending[start:stop]
    centre = inside[len(inside) // 2]
    unit = inside[-1] / 2 - inside[0] / 2 or abs(centre) or 1.0
    low, middle, high = (_sums(part, centre, unit) for part in (ascending[:start], inside, ascending[stop:]))
    (mean, sd), (mean_with, sd_with) = _mean_and_sd(middle), _mean_and_sd(low + middle + high)
    # Equal values have no SD, so their own size stands in for it.
    sd = sd or 1.0
    return math.log2(max(sd_with / sd, 1)) + math.log2(1 + abs(mean_with - mean) / sd)


def _sums(ascending: Floats, centre: float, unit: float) -> Floats:
    """The count, sum and sum of squares. The outermost values can outweigh the others, so they are all read."""
    long = len(ascending) > 3 * MOST_READ
    sums = np.zeros(3)
    for part in np.split(ascending, [MOST_READ, -MOST_READ]) if long else [ascending]:
        offsets = np.clip(((spaced(part) if long else part) - centre) / unit, -1e100, 1e100)
        sums += np.array([len(offsets), offsets.sum(), np.square(offsets).sum()]) * (len(part) / max(len(offsets), 1))
    return sums


def _mean_and_sd(sums: Floats) -> tuple[float, float]:
    _, mean, square = (sums / sums[0]).tolist()
    return mean, math.sqrt(max(square - mean**2, 0))

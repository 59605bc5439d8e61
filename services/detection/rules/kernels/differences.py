"""Selects by rank among all differences between two ascending lists, without listing them."""

import numpy as np

from ....base.values import Floats
from ...models.kernels import kernel


@kernel
def _split(above: Floats, below: Floats, zeros: int, pivot: float) -> tuple[int, float, float]:
    """How many differences are at most `pivot`, the largest of those, and the smallest of the others."""
    count, under, over = 0, -np.inf, np.inf
    if zeros and pivot >= 0:
        count, under = zeros, 0.0
    elif zeros:
        over = 0.0
    row, column = 0, 0
    # Walks the staircase that parts the two kinds, with no branch to mispredict.
    while row < len(above) and column < len(below):
        difference = above[np.uint64(row)] - below[np.uint64(column)]
        within = difference <= pivot
        count += within * (len(below) - column)
        under = max(under, difference if within else -np.inf)
        over = min(over, np.inf if within else difference)
        row += within
        column += 1 - within
    return count, under, over


@kernel
def difference_and_next(above: Floats, below: Floats, zeros: int, rank: int) -> tuple[float, float]:
    """The differences at `rank` and the rank after it, counting `zeros` more differences of 0."""
    low, high = above[0] - below[-1], above[-1] - below[0]
    if zeros:
        low, high = min(low, 0.0), max(high, 0.0)
    before, through = 0, len(above) * len(below) + zeros
    after_high = np.inf
    pivot = above[len(above) // 2] - below[len(below) // 2]
    stalled = 0
    while low < high:
        candidates = through - before
        count, under, over = _split(above, below, zeros, pivot if low <= pivot < high else low)
        if count == rank + 1:
            return under, over
        if count > rank:
            high, through, after_high = under, count, over
        else:
            low, before = over, count
        # Interpolating is quick where the differences lie evenly; halving bounds the rounds where they do not.
        stalled = stalled + 1 if 2 * (through - before) > candidates else 0
        share = (rank + 1 - before) / (through - before)
        if stalled:
            share = 0.5 if stalled > 1 else min(2 * share, 0.5) if share < 0.5 else max(2 * share - 1, 0.5)
        pivot = low + (high - low) * share
    return low, low if through > rank + 1 else after_high

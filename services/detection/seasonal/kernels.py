"""Windows that slide along many series at once, and skip NaN. Series i is `values[bounds[i]:bounds[i + 1]]`."""

import numpy as np

from ...base.values import Floats, Ints
from ..models.kernels import kernel
from ..rules.kernels.rolling import position, replace

_WIDEST = 48
"""A median that reaches further than this on each side looks at every few values only."""


@kernel
def running_median(values: Floats, bounds: Ints, halves: Ints, others: bool) -> Floats:
    """Of `halves[i]` values on each side, and of the value itself unless only the `others` count."""
    medians, window = np.empty(len(values)), np.empty(2 * _WIDEST + 2)
    for series in range(len(bounds) - 1):
        begin, end = bounds[series], bounds[series + 1]
        stride = 1 if halves[series] <= _WIDEST else (halves[series] // _WIDEST + 1) | 1
        reach, size = halves[series] // stride * stride, 0
        for at in range(begin - reach, end, stride):
            leaving = values[at - reach - stride] if at - reach - stride >= begin else np.nan
            entering = values[at + reach] if at + reach < end else np.nan
            leaves, enters = leaving == leaving, entering == entering
            if leaves or enters:
                hole = position(window, size, leaving) if leaves else size
                size += not leaves
                replace(window, size, hole, entering if enters else np.inf)
                size -= not enters
            if at < begin:
                continue
            own = position(window, size, values[at]) if others and values[at] == values[at] else size
            count = size - (own < size)
            low, high = (count - 1) // 2, count // 2
            median = window[low + (low >= own)] / 2 + window[high + (high >= own)] / 2 if count else np.nan
            for place in range(at, min(at + stride, end)):
                medians[place] = median
    return medians


@kernel
def running_sums(values: Floats, bounds: Ints, halves: Ints) -> tuple[Floats, Floats]:
    """The sum and the number of the other values within `halves[i]` places."""
    sums, counts = np.empty(len(values)), np.empty(len(values))
    for series in range(len(bounds) - 1):
        begin, end, half = bounds[series], bounds[series + 1], halves[series]
        total, count = 0.0, 0
        for at in range(begin - half, end):
            if at + half < end and values[at + half] == values[at + half]:
                total, count = total + values[at + half], count + 1
            if at - half > begin and values[at - half - 1] == values[at - half - 1]:
                total, count = total - values[at - half - 1], count - 1
            if at >= begin:
                own = values[at] == values[at]
                counts[at] = count - own
                sums[at] = (total - values[at] if own else total) if count > own else 0.0
    return sums, counts


@kernel
def nearest(values: Floats, bounds: Ints) -> tuple[Ints, Ints]:
    """The places of the last value before each and of the first after it; -1 where its series has none."""
    before, after = np.empty(len(values), np.int64), np.empty(len(values), np.int64)
    for series in range(len(bounds) - 1):
        begin, end, last, following = bounds[series], bounds[series + 1], -1, -1
        for at in range(begin, end):
            back = end - 1 - (at - begin)
            before[at], after[back] = last, following
            last = at if values[at] == values[at] else last
            following = back if values[back] == values[back] else following
    return before, after


@kernel
def sums_so_far(values: Floats, bounds: Ints) -> Floats:
    sums = values.copy()
    for series in range(len(bounds) - 1):
        for at in range(bounds[series] + 1, bounds[series + 1]):
            sums[at] += sums[at - 1]
    return sums

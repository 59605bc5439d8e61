"""The exact median and MAD of a centred window, which is kept sorted as it slides."""

import numpy as np

from ....base.values import Floats, Ints, Mask
from ...models.kernels import kernel


@kernel
def position(window: Floats, size: int, value: float) -> int:
    """How many of the first `size` values are smaller. Counting beats a search, as it needs no branches."""
    smaller = 0
    for at in range(size):
        smaller += window[at] < value
    return smaller


@kernel
def replace(window: Floats, size: int, hole: int, value: float) -> None:
    """Puts `value` in its sorted place, at the cost of the value at `hole`."""
    while hole + 1 < size and window[hole + 1] < value:
        window[hole] = window[hole + 1]
        hole += 1
    while hole > 0 and window[hole - 1] > value:
        window[hole] = window[hole - 1]
        hole -= 1
    window[hole] = value


@kernel
def _median_and_mad(window: Floats, size: int) -> tuple[float, float]:
    low, high = window[(size - 1) // 2], window[size // 2]
    median = low if low == high else low / 2 + high / 2
    mad = _distance_at(window, size, median, size // 2)
    if size % 2 == 0:
        mad = mad / 2 + _distance_at(window, size, median, size // 2 - 1) / 2
    return median, mad


@kernel
def _distance_at(window: Floats, size: int, median: float, rank: int) -> float:
    """The `rank + 1` values nearest to the median are a run, so this is the least reach of any run that long."""
    least = np.inf
    for start in range(size - rank):
        least = min(least, max(median - window[np.uint64(start)], window[np.uint64(start + rank)] - median))
    return least


@kernel
def roll(
    values: Floats, bounds: Ints, half: int, first: int, stop: int, medians: Floats, mads: Floats, tied: Mask
) -> None:
    """Fills `medians`, `mads` and `tied` from `first` to `stop`. Series i is `values[bounds[i]:bounds[i + 1]]`.

    A window is tied if its MAD is 0, or if its least or greatest value fills over a quarter of it, as dry days do.
    """
    window = np.empty(2 * half + 1)
    for series in range(len(bounds) - 1):
        begin, end = bounds[series], bounds[series + 1]
        start = max(begin, first)
        if start >= min(end, stop):
            continue
        size = 0
        for at in range(max(begin, start - half), min(end, start + half + 1)):
            size += 1
            replace(window, size, size - 1, values[at])
        for at in range(start, min(end, stop)):
            medians[at], mads[at] = _median_and_mad(window, size)
            run = min(max(size // 4, 2), size - 1)
            tied[at] = (mads[at] == 0) | (window[0] == window[run]) | (window[size - 1] == window[size - 1 - run])
            leaves, enters = at - half >= begin, at + half + 1 < end
            if leaves or enters:
                hole = position(window, size, values[at - half]) if leaves else size
                size += not leaves
                replace(window, size, hole, values[at + half + 1] if enters else np.inf)
                size -= not enters

"""Tells flagged values that stand apart from the rest from those that merely end a long tail."""

import numpy as np

from ...base.values import Floats, Ints

_LEAST_JUMP = 1.5
"""Across a gap, the distance from the median grows by at least this factor."""
_SURPRISE = 6.5
"""Minus the log of the chance that a continuous tail leaves such a gap."""
_LEAST_INDEX = 0.25
"""Real tails are seldom as light as a bell curve's, so none is taken to be."""
_GRID = 2 ** (np.arange(128) / 2)
"""Multiples of a distance, close enough for one to fall in every gap."""


@np.errstate(all="ignore")
def count_apart(ascending: Floats, median: float, flagged: int, top: bool) -> int:
    """How many of the `flagged` values at one end lie beyond a gap or a trough. `median` must not be flagged."""
    if not 0 < flagged < len(ascending):
        return 0
    inwards = ascending[::-1] if top else ascending

    def distance(ranks: Ints | int) -> Floats:
        return np.abs(inwards[ranks] - median)

    def beyond(distances: Floats) -> Ints:
        if top:
            return len(ascending) - ascending.searchsorted(median + distances, "right")
        return ascending.searchsorted(median - distances)

    counts = np.minimum(beyond(distance(flagged - 1) * _GRID), flagged)
    cuts = np.unique(np.append(counts[counts > 0], flagged))
    jumps = np.log(distance(cuts - 1) / distance(cuts))
    # Rényi: in a power-law tail, k times the k-th log spacing is exponential, and its mean is the tail index.
    inner = min(max(int(beyond(np.zeros(1))[0]) // 4, 3), 200, len(ascending) - flagged)
    index = _tail_index(distance(flagged + np.arange(inner)), flagged)
    gaps = cuts[(jumps > np.log(_LEAST_JUMP)) & (cuts * jumps / index > _SURPRISE)]
    return max(int(gaps.max(initial=0)), _beyond_trough(counts[::2], flagged))


def _tail_index(distances: Floats, further: int) -> float:
    """Hill's estimate from descending distances, with the `further` values beyond them counted at the first."""
    distances = distances[distances > 0]
    if len(distances) < 2:
        return _LEAST_INDEX
    logs = np.log(distances / distances[-1])
    return float(np.clip((logs.sum() + further * logs[0]) / len(logs), _LEAST_INDEX, 1))


def _beyond_trough(counts: Ints, flagged: int) -> int:
    """`counts` lie beyond each doubling of the distance. A tail only thins out, so a clear rise is a second cluster."""
    bins = -np.diff([flagged, *counts[1:], 0])
    peak = np.maximum.accumulate(bins[::-1])[::-1]
    rise = (peak - bins) / np.sqrt(peak + bins + 1)
    trough = int(rise.argmax())
    return int(bins[trough + 1 :].sum()) if rise[trough] > 4 else 0

"""Finds the length of a cycle from the values alone, where no calendar suggests one."""

import numpy as np

from ...base.values import Floats
from .cycles import LONGEST
from .runs import Runs, or_else

_MOST_SLOTS = 2**17
_MULTIPLES = 3
_NEARLY = 0.85
_LEAST_HEIGHT = 0.01


def likely_periods(runs: Runs, values: Floats, slots: Floats) -> list[int]:
    """At most two, in steps: the second is a multiple of the first, as a week is of a day. Series share them."""
    places = np.rint(slots - runs.each(slots[runs.bounds[:-1]]))
    spans = np.minimum(places[runs.bounds[1:] - 1] + 1, _MOST_SLOTS)
    longest = int(min(spans.max() // 3, LONGEST))
    if longest < 2:
        return []
    places += runs.each(np.cumsum(spans + _MULTIPLES * longest) - spans - _MULTIPLES * longest)

    def correlations(swings: Floats) -> Floats:
        ordered = runs.sorted(swings)
        centre, reach = runs.each(ordered.quantile(0.5)), runs.each(ordered.quantile(0.97) - ordered.quantile(0.03))
        tame = or_else(np.clip((swings - centre) / reach, -0.7, 0.7), 0.0)
        tame -= runs.each(runs.average(tame))
        grid = np.bincount(np.minimum(places, _MOST_SLOTS).astype(int), tame, _MOST_SLOTS // 2**7)[:_MOST_SLOTS]
        size = 2 ** (len(grid) + _MULTIPLES * longest).bit_length()
        found = np.fft.irfft(np.abs(np.fft.rfft(grid, size)) ** 2)
        return found / found[0]

    bounded = np.clip(values, *(runs.each(runs.sorted(values).quantile(share)) for share in (0.02, 0.98)))
    # Differences show a sharp cycle on a wandering level; the values themselves show a smooth one in noise.
    views = (values - runs.shifted(values, -1), values - runs.mean(bounded, np.maximum(runs.sizes // 6, 2)))
    least = 3 / np.sqrt(min(len(values), _MOST_SLOTS))
    score, periods = max(_best(correlations(swings), longest) for swings in views)
    return periods if score > max(least, 0.1) else []


def _best(correlations: Floats, longest: int) -> tuple[float, list[int]]:
    lags = np.arange(longest + 1)
    # A cycle shows at each multiple of its length, and must rise out of a trough, as mere persistence does not.
    comb = np.mean([correlations[lags * multiple] for multiple in range(1, _MULTIPLES + 1)], axis=0)
    own = correlations[lags]
    peaks = (comb >= np.roll(comb, 1)) & (comb >= np.roll(comb, -1) * (lags < longest)) & (lags >= 2)
    scores = np.where(peaks & (own - np.minimum.accumulate(own) > own / 2), np.minimum(own, 1.5 * comb), 0)
    if not scores.max() > 0:
        return 0.0, []
    first = int(np.argmax(scores >= _NEARLY * scores.max()))
    first = min((d for d in range(2, first) if first % d == 0 and scores[d] > 0.6 * scores[first]), default=first)
    # A longer cycle stands out from the multiples on both sides of it.
    multiples = correlations[first : longest + first + 1 : first]
    heights = multiples[1:-1] - (multiples[:-2] + multiples[2:]) / 2
    longer = np.flatnonzero(heights >= max(_NEARLY * heights.max(initial=0), _LEAST_HEIGHT))[:1]
    return float(scores.max()), [first, *(first * (longer + 2)).tolist()]

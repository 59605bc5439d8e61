"""Finds the separate clusters that a column falls into, by the troughs in its density on a linear or a log scale."""

import numpy as np

from ...base.values import Floats, Ints
from ...stats.sorted_values import SortedValues
from .shape import DEFAULT_THRESHOLD, shape_of
from .tails import OUTWARDS

_MOST_READ = 2000
_LEAST_COUNT = 3
"""Anything smaller is a few outliers and no cluster."""
_HEAPED = 10
"""Values this many times rarer than the commonest, as 57.3 is among whole numbers, do not set the step."""
_BINS = 4
"""Between the medians of two clusters."""
_DEEP = 2
"""Both peaks are this many times as high as a deep trough."""
_CERTAIN, _LIKELY = 3.5, 2
"""Standard errors between a trough and the lower peak. With fewer than is likely, a cluster must lie further out."""


@np.errstate(all="ignore")
def clusters_in(ascending: Floats, splits: int = 2) -> list[Floats]:
    """The values of each cluster, lowest first. Each part is split again, `splits` times in all."""
    sample = ascending[:: len(ascending) // _MOST_READ + 1]
    distinct, times = np.unique(sample, return_counts=True)
    common = distinct[times * _HEAPED >= times.max()]
    gaps, amounts = np.diff(common if len(common) > 2 else distinct), sample[sample != 0]
    if not splits or not len(gaps):
        return [ascending]
    # Ratings and counts have nothing between their steps. Of two values, the smaller one's size stands for the step.
    step = np.quantile(gaps, 0.25, method="lower") if len(gaps) > 1 else min(gaps[0], np.abs(sample).min() or 1)
    # Zeros are no cluster of their own beside bills that come down near to zero.
    small, usual = np.quantile(np.abs(amounts), [0.1, 0.5])
    linear = amounts if small < usual / 2 else sample
    blur, sign = np.array([[0], [-step], [step]]), np.sign(amounts[0])
    cuts = [_cut(linear, *linear + blur)]
    if sign * amounts[-1] > 0:
        cuts.append(_cut(amounts, *sign * np.log(np.maximum(sign * (amounts + blur), step / 2))))
    evidence, last = max(cuts)
    if not evidence:
        return [ascending]
    parts = np.split(ascending, [ascending.searchsorted(last, "right")])
    return [cluster for part in parts for cluster in clusters_in(part, splits - 1)]


def _cut(values: Floats, scaled: Floats, starts: Floats, ends: Floats) -> tuple[float, float]:
    """The clearest trough's standard errors and the last value below it, or zeros. A value fills `starts` to `ends`."""
    count, cuts = len(values), np.flatnonzero(values[1:] > values[:-1]) + 1
    cuts = cuts[np.minimum(cuts, count - cuts) >= _LEAST_COUNT]
    if not len(cuts):
        return 0, 0
    medians = scaled[np.array([cuts // 2, (cuts + count - 1) // 2])]
    half = (medians[1] - medians[0]) / _BINS / 2

    def around(centres: Floats, starts: Floats, ends: Floats) -> Ints:
        return starts.searchsorted(centres + half, "right") - ends.searchsorted(centres - half)

    peak = around(medians, scaled, scaled).min(axis=0)
    trough = around(scaled[cuts - 1] / 2 + scaled[cuts] / 2, starts, ends)
    evidence = np.nan_to_num((peak - trough) / np.sqrt(peak + trough))
    best = int(evidence.argmax())
    errors, last = evidence[best], values[cuts[best] - 1]
    if errors <= 0:
        return 0, 0
    if errors >= _CERTAIN and peak[best] >= _DEEP * trough[best]:
        return errors, last
    # What would be flagged if it were rarer needs less of a trough, so that growing never silences a cluster.
    smaller, larger = sorted(np.split(values, [cuts[best]]), key=len)
    fences = shape_of(SortedValues.of(larger)).fences(DEFAULT_THRESHOLD * max(1, _LIKELY / errors))
    outside = np.quantile(smaller, [[0.75], [0.25]], method="nearest") * OUTWARDS > fences
    return (errors, last) if outside.any() else (0, 0)

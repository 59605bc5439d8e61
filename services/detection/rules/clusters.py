"""Finds the clearest gap between separate clusters of a column, on a linear or a log scale."""

import numpy as np

from ...base.values import Floats, Ints

_MOST_READ = 1000
"""Values read at even steps. Half as many again are read ever closer to each end, where a cluster may be small."""
_LEAST_COUNT = 3
"""Anything smaller is a few outliers and no cluster."""
_HEAPED = 10
"""Values this many times rarer than the commonest, as 57.3 is among whole numbers, do not set the step."""
_FEW_VALUES = 20
"""Too few to tell whether they lie at even steps."""
_ONE_SIGN = 0.9
"""A column has a log scale if this share of its non-zero values have the same sign."""
_BINS = 4
"""Between the medians of two clusters."""
_APART, _APART_IN_LOGS = 2, 1.5
"""The medians lie this many times the sum of the two IQRs apart. The halves of an even spread reach 1, and on a linear
scale the far end of a long tail reaches more."""
_DEEP = 2.5
"""Both peaks are this many times as high as the trough."""
_EMPTY = np.log(3)
"""A gap of this factor is a trough, whatever is heaped beside it."""
_CERTAIN = 3.5
"""Standard errors between the trough and the lower peak. The wider an empty gap, the fewer it takes."""


@np.errstate(all="ignore")
def cluster_boundary(ascending: Floats) -> int | None:
    """How many values lie below the clearest gap, if there is one."""
    count = len(ascending)
    if count < 2 * _LEAST_COUNT or ascending[0] == ascending[-1]:
        return None
    ends = np.geomspace(1, count, _MOST_READ // 2).astype(int)
    values = np.unique(ascending[np.r_[0 : count : count // _MOST_READ + 1, ends - 1, -ends]])
    times = np.diff(ascending.searchsorted(values), append=count)
    common = values[times * _HEAPED >= times.max()]
    gaps, amount = np.diff(common if len(common) > 2 else values), values != 0
    # Ratings and counts have nothing between their steps. Of two values, the smaller one's size stands for the step.
    step = np.quantile(gaps, 0.25, method="lower") if len(gaps) > 1 else min(gaps[0], np.abs(values).min() or 1)
    # Zeros are no cluster of their own beside bills that come down near to zero.
    small, usual = np.quantile(np.abs(values[amount]), [0.1, 0.5], weights=times[amount], method="inverted_cdf")
    linear = amount | (small >= usual / 2)
    blur = np.array([[0], [-1], [1]])
    cuts = [_cut(values[linear], times[linear], False, *values[linear] + blur * step)]
    for sign in (-1, 1):
        if times[side := sign * values > 0].sum() >= _ONE_SIGN * times[amount].sum():
            sizes = sign * values[side]
            logs = sign * np.log(np.clip(sizes + sign * blur * step, sizes / 2, sizes * 2))
            cuts.append(_cut(values[side], times[side], True, *logs))
    evidence, below, above = max(cuts)
    # Repeats that no even step explains, as in a ratio of two coded answers, are not independent evidence.
    if len(gaps) > _FEW_VALUES and np.median(gaps) > 1.5 * step:
        evidence /= np.sqrt(np.median(ascending.searchsorted(values, "right") - ascending.searchsorted(values)))
    if evidence < _CERTAIN:
        return None
    first, last = ascending.searchsorted(below, "right"), ascending.searchsorted(above)
    return int(first + np.diff(ascending[first - 1 : last + 1]).argmax())


def _cut(
    values: Floats, times: Ints, in_logs: bool, scaled: Floats, starts: Floats, ends: Floats
) -> tuple[float, float, float]:
    """The clearest gap's evidence and the values beside it, or zeros. A value fills `starts` to `ends`."""
    ranks = np.append(0, times.cumsum())
    cuts = np.flatnonzero(np.minimum(ranks, ranks[-1] - ranks) >= _LEAST_COUNT)
    if not len(cuts):
        return 0, 0, 0
    below, shares = ranks[cuts], np.array([[0.25], [0.5], [0.75]])
    sides = np.stack([shares * below, below + shares * (ranks[-1] - below)], axis=1)
    lower, medians, upper = scaled[ranks.searchsorted(sides) - 1]
    distance, gap = medians[1] - medians[0], np.maximum(starts[cuts] - ends[cuts - 1], 0)
    half = distance / _BINS / 2

    def around(centres: Floats, starts: Floats, ends: Floats) -> Ints:
        return ranks[starts.searchsorted(centres + half, "right")] - ranks[ends.searchsorted(centres - half)]

    peak = around(medians, scaled, scaled).min(axis=0)
    empty = in_logs * gap / _EMPTY
    trough = around(scaled[cuts - 1] / 2 + scaled[cuts] / 2, starts, ends) * (empty < 1)
    evidence = (peak - trough) / np.sqrt(peak + trough) * np.fmax(gap / (distance - gap), empty).clip(1)
    apart = distance >= (_APART_IN_LOGS if in_logs else _APART) * (upper - lower).sum(axis=0)
    evidence = np.nan_to_num(evidence * (apart & (peak >= _DEEP * trough)))
    best = evidence.argmax()
    return evidence[best], values[cuts[best] - 1], values[cuts[best]]

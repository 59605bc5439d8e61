"""Finds the gaps between separate clusters of a column, by ratio and by difference."""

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
_LEAST_GAP = np.log(1.5)
"""The least ratio across an empty gap, beyond one step of the scale."""
_NEIGHBOURS = 20
"""The steps between different values that an empty gap is compared with, on either side."""
_SURPRISE, _FOR_WIDTH = 10, 3
"""Minus the log of the chance that an unbroken tail leaves such a gap, plus this many times the log of its ratio."""


@np.errstate(all="ignore")
def empty_gaps(ascending: Floats) -> list[int]:
    """How many values lie below each gap whose ratio is too large for the values beside it, widest first.

    The rest of the column has no say, so it may be wide or have humps.
    """
    negative, first = ascending.searchsorted(0), ascending.searchsorted(0, "right")
    positive = len(ascending) - first
    if negative > positive:
        return [len(ascending) - below for below in empty_gaps(-ascending[::-1])]
    if positive < max(2 * _LEAST_COUNT, _ONE_SIGN * (negative + positive)):
        return []
    values, times = _read(ascending[first:])
    below, steps = times.cumsum()[:-1], np.diff(values)
    beyond = np.minimum(below, positive - below)
    # From 1 to 2 among counts is no gap: the repeats of a value are spread over one step of the scale around it.
    unit = np.minimum.reduce([np.append(np.inf, steps)[:-1], steps, np.append(steps, np.inf)[1:], values[:-1]])
    filled = np.log1p(unit / values[:-1])
    empty = np.diff(np.log(values)) - filled
    # Rényi: in a power-law tail, each log spacing times the count beyond it is exponential, with the same mean.
    spacings = beyond * (empty + filled / np.minimum(times[1:], times[:-1]))

    def surprise(at: int) -> float:
        near = np.append(spacings[:at][-_NEIGHBOURS:], spacings[at + 1 :][:_NEIGHBOURS])
        return len(near) * np.log1p(spacings[at] / near.sum()) + _FOR_WIDTH * empty[at]

    wide = sorted(np.flatnonzero((empty > _LEAST_GAP) & (beyond >= _LEAST_COUNT)).tolist(), key=lambda at: -empty[at])
    return [_widest(ascending, values[at], values[at + 1]) for at in wide if surprise(at) >= _SURPRISE]


def _read(ascending: Floats) -> tuple[Floats, Ints]:
    """Different values from all over the column, and how many rows each stands for."""
    count = len(ascending)
    ends = np.geomspace(1, count, _MOST_READ // 2).astype(int)
    values = np.unique(ascending[np.r_[0 : count : count // _MOST_READ + 1, ends - 1, -ends]])
    return values, np.diff(ascending.searchsorted(values), append=count)


def _widest(ascending: Floats, below: float, above: float) -> int:
    """How many values lie below the widest step between two that were read."""
    first, last = ascending.searchsorted(below, "right"), ascending.searchsorted(above)
    return int(first + np.diff(ascending[first - 1 : last + 1]).argmax())


@np.errstate(all="ignore")
def clearest_trough(ascending: Floats) -> int | None:
    """How many values lie below the clearest trough between two peaks, on a linear or a log scale."""
    if len(ascending) < 2 * _LEAST_COUNT or ascending[0] == ascending[-1]:
        return None
    values, times = _read(ascending)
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
    return _widest(ascending, below, above) if evidence >= _CERTAIN else None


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

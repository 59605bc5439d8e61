"""The one value per group that replaces flagged cells."""

import numpy as np

from ..base.parameters import Params
from ..base.values import Floats, Ints
from ..stats.sorted_values import SortedValues


def fill_values(inliers: SortedValues, options: Params) -> Floats:
    """NaN for a group without inliers. Fills that vary by row fall back on the median."""
    match options["fill"]:
        case "constant":
            return np.full(len(inliers.starts), float(options["fill_value"]))
        case "mean":
            return _means(inliers)
        case "mode":
            return _modes(inliers)
    return inliers.quantile(0.5)


def _means(inliers: SortedValues) -> Floats:
    return inliers.each(np.add.reduce) / np.maximum(inliers.counts, 1)


def _modes(inliers: SortedValues) -> Floats:
    """The smallest of the most frequent values, as in pandas."""
    values = inliers.values
    firsts, lasts = inliers.repeats
    modes = np.full(len(inliers.starts), np.nan)
    for group in np.flatnonzero(inliers.counts):
        start, stop = inliers.starts[group], inliers.stops[group]
        runs = slice(lasts.searchsorted(start, "right"), firsts.searchsorted(stop - 1))
        modes[group] = values[_longest(firsts[runs], lasts[runs], start, stop)]
    return modes


def _longest(firsts: Ints, lasts: Ints, start: int, stop: int) -> int:
    if not len(firsts):
        return start
    # A run of equal values can reach into the group before or after.
    firsts, lasts = np.maximum(firsts, start), np.minimum(lasts, stop - 1)
    return int(firsts[np.argmax(lasts - firsts)])

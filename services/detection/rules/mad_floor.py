"""What stands in for a rolling MAD of 0, which a window has when most of its values are equal."""

import numpy as np

from ...base.values import Floats, Ints
from ...stats.precision import tidied
from ...stats.sorted_values import SortedValues
from .holdable import parts_of_a_unit

_MOST_SPIKES = 0.1
"""Of a series. Values that leave the median more often than this are its noise."""
_HANDFUL = 1 / 3
"""Times √n: 4 in 200, or 33 in 10,000. Among zeros, more than that are the thing measured, as rain is."""
_FINEST_SHARE, _FINEST_UNIT = 0.01, 1e-6
"""Where a series shows no resolution of its own, none is taken to be finer than this share of its level, or this."""


@np.errstate(all="ignore")
def mad_floor(values: Floats, medians: Floats, bounds: Ints) -> Floats:
    """For each series `values[bounds[i]:bounds[i + 1]]`; 0 if no value in it leaves its rolling median.

    The floor is the upper quartile of the non-zero residuals: a sensor's flicker, or a wet day's rain. Where those
    residuals are rare and brief they may all be spikes, and the floor is the resolution of the readings.
    """
    starts, lengths = bounds[:-1], np.diff(bounds)
    rows = np.flatnonzero(values != medians)
    if not len(rows):
        return np.zeros(len(starts))
    series, away = bounds.searchsorted(rows, "right") - 1, values[rows]
    counts = np.bincount(series, minlength=len(starts))
    # Rounding undoes the noise of subtracting, which would hide the decimals that the readings have.
    residuals = SortedValues.grouped(tidied(np.abs(away - medians[rows])), np.arange(len(rows)), counts)

    # A value that lasts, or that the median itself switches to, is a state such as "on".
    low, high = np.minimum.reduceat(medians, starts), np.maximum.reduceat(medians, starts)
    lasts = (away == values.take(rows - 1, mode="clip")) & (away == values.take(rows + 1, mode="clip"))
    states = np.bincount(series, lasts | (away == low[series]) | (away == high[series]), len(starts))
    level = np.maximum(-low, high)
    rare = counts <= np.maximum(_HANDFUL * np.sqrt(lengths), _MOST_SPIKES * lengths * (level > 0))

    unit = np.fmax(1 / parts_of_a_unit(residuals), np.maximum(_FINEST_SHARE * level, _FINEST_UNIT))
    resolution = np.minimum(residuals.quantile(0.25), unit)
    return np.nan_to_num(np.where(rare & (2 * states < counts), resolution, residuals.quantile(0.75)))

"""The least MAD of a tied window: one that is largely one value, so that its own MAD is 0 or understated."""

import numpy as np

from ...base.values import Floats, Ints, Mask
from ...stats.sorted_values import SortedValues
from .holdable import parts_of_a_unit
from .mad import MAD_TO_SD
from .shape import DEFAULT_THRESHOLD, shape_of

_LASTING = 5
"""This many equal values in a row are a step."""
_HANDFUL = 1 / 3
"""Times √n: 4 in 200, or 33 in 10,000. So few departures may all be spikes."""
_MOST_SPIKES = 0.1
"""Large departures may be spikes up to this share, except from 0: those are the thing measured, as rain is."""
_MOST_SPIKES_FROM_ZERO, _CLEAR_OF_ZERO = 1 / 25, 1 / 3
"""Even those may be spikes up to this share, if their lowest decile is this part of their upper quartile. Rain and
bills come down near to zero."""


@np.errstate(all="ignore")
def mad_floor(values: Floats, medians: Floats, tied: Mask, bounds: Ints) -> Floats:
    """For each value, or 0. Series i is `values[bounds[i]:bounds[i + 1]]`, and learns from its own tied windows."""
    starts, floor = bounds[:-1], np.zeros(len(values))
    rows = np.flatnonzero(tied & (values != medians))
    series, away = bounds.searchsorted(rows, "right") - 1, values[rows]
    # A value that lasts, or that the median itself switches to, is a state such as "off". It sets only its own floor.
    runs = np.sort(np.append(np.flatnonzero(values[1:] != values[:-1]) + 1, bounds))
    state = np.diff(runs)[runs.searchsorted(rows, "right") - 1] >= _LASTING
    for extreme in (np.minimum, np.maximum):
        state |= away == extreme.reduceat(medians, starts)[series]
    floor[rows[state]] = np.abs(away - medians[rows])[state]
    rows, series = rows[~state], series[~state]
    if not len(rows):
        return floor

    counts = np.bincount(series, minlength=len(starts))
    distances = SortedValues.grouped(np.abs(values[rows] - medians[rows]), np.arange(len(rows)), counts)
    # The longest event counts once, so that a single outage does not make departures common.
    events, longest = np.cumsum(np.diff(rows + series, prepend=-2) > 1), np.zeros_like(counts)
    np.maximum.at(longest, series, np.bincount(events)[events])
    handful = counts - longest + 1 <= _HANDFUL * np.sqrt(np.diff(bounds))
    from_zero = 2 * np.bincount(series, medians[rows] == 0, len(starts)) > counts
    least, low, middle, high = map(distances.quantile, (0.1, 0.25, 0.5, 0.75))
    most = np.where(from_zero, _MOST_SPIKES_FROM_ZERO * (least >= _CLEAR_OF_ZERO * high), _MOST_SPIKES)
    rare = handful | (counts <= most * np.add.reduceat(tied, starts))
    # Rounding undoes the noise of subtracting, which grows with the level and would hide the readings' decimals.
    parts = parts_of_a_unit(SortedValues(distances.values.round(7), distances.starts, distances.stops))
    resolution = np.fmin(low, 1 / np.fmax(parts * handful, 1))
    # Common departures are judged as Auto judges a column, but no further out than their quartiles point: rain has
    # a long tail, and flicker has none.
    by_auto = shape_of(distances).fences()[1] / (DEFAULT_THRESHOLD * MAD_TO_SD)
    usual = np.fmax(middle, np.fmin(by_auto, high / middle * high))
    learned = np.where(counts > 0, np.where(rare, resolution, usual), 0)
    return np.maximum(floor, np.repeat(learned, np.diff(bounds)), out=floor, where=tied)

"""Imputing a cell from the nearest sound values before and after it in time."""

import numpy as np

from ..timeline import Timeline
from ..values import Floats, Ints


def interpolate(values: Floats, rows: Ints, timeline: Timeline) -> Floats:
    """New values for the flagged `rows`, ascending. NaN for a row with no time, or no sound value in its group."""
    flagged = np.zeros(len(values), dtype=bool)
    flagged[rows] = True
    ordered, wanted = values[timeline.rows], flagged[timeline.rows]
    sound, gaps = np.flatnonzero(~wanted & np.isfinite(ordered)), np.flatnonzero(wanted)
    new = np.full(len(rows), np.nan)
    if not len(sound):
        return new
    following = sound.searchsorted(gaps)
    left, right = sound.take(following - 1, mode="clip"), sound.take(following, mode="clip")
    # At either end of a series, the one neighbour that there is stands for both.
    left = np.where(timeline.groups[left] == timeline.groups[gaps], left, right)
    right = np.where(timeline.groups[right] == timeline.groups[gaps], right, left)
    span = timeline.times[right] - timeline.times[left]
    way = np.divide(timeline.times[gaps] - timeline.times[left], span, out=np.full(len(gaps), 0.5), where=span > 0)
    line = ordered[left] + way * (ordered[right] - ordered[left])
    new[rows.searchsorted(timeline.rows[gaps])] = np.where(timeline.groups[left] == timeline.groups[gaps], line, np.nan)
    return new

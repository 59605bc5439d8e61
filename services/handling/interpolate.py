"""Imputing a cell from the nearest sound values before and after it in time."""

import numpy as np

from ..base.values import Floats, Ints
from ..tables.timeline import Timeline


def interpolate(values: Floats, rows: Ints, timeline: Timeline) -> Floats:
    """New values for all the flagged `rows`, given the timeline of the column's finite and infinite cells.

    NaN for a row with no time, or with no sound value in its group.
    """
    new, places = np.full(len(rows), np.nan), timeline.places[rows]
    timed = np.flatnonzero(places >= 0)
    timed = timed[np.argsort(places[timed])]
    gaps, count = places[timed], len(timeline.rows)
    if not 0 < len(gaps) < count:
        return new
    # Along a run of flagged cells, place less position in `gaps` is constant. Its neighbours lie just outside it.
    run = gaps - np.arange(len(gaps))
    left, right = gaps[run.searchsorted(run)] - 1, gaps[run.searchsorted(run, "right") - 1] + 1
    has_left, has_right = (
        (side >= 0) & (side < count) & (timeline.groups.take(side, mode="clip") == timeline.groups[gaps])
        for side in (left, right)
    )
    # At either end of a series, the one neighbour that there is stands for both.
    left, right = np.where(has_left, left, right) % count, np.where(has_right, right, left) % count
    span = timeline.times[right] - timeline.times[left]
    way = np.divide(timeline.times[gaps] - timeline.times[left], span, out=np.full(len(gaps), 0.5), where=span > 0)
    start, end = values[timeline.rows[left]], values[timeline.rows[right]]
    with np.errstate(all="ignore"):
        line = start + way * (end - start)
    new[timed] = np.where((has_left | has_right) & np.isfinite(line), line, np.nan)
    return new

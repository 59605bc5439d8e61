"""Finds the stretches in which a series leaves its usual course, and comes back."""

from typing import NamedTuple

import numpy as np

from ...base.values import Floats, Ints, Mask
from .runs import Runs, or_else, without
from .spread import Outline, Spread, spread_of, usual_error

_CORE, _LIKELY, _EDGE = 5, 3, 1.5
"""In spreads. A stretch must get as far as the first, and lasts while it stays beyond the last."""
_DOUBTFUL = 1.5
"""It must go so much further if the series ends in it, or wanders: it may be a turn of the trend."""
_WANDERING = 3
"""In usual steps from the trend. Weather has a cycle, and strays as far as this all the same."""
_SHORTEST = 3
_OF_A_DRIFT = 0.3
"""Where the trend itself moves, this share of the move counts as spread."""


class Stretches(NamedTuple):
    within: Mask
    trend: Floats
    """As it would have been without them."""
    spread: Spread
    """Of the ordinary values around the trend."""


def find_stretches(runs: Runs, values: Floats, reach: Ints, outline: Outline) -> Stretches:
    """`values` have their cycles taken out."""

    def course(ordinary: Floats) -> tuple[Floats, Spread]:
        trend = runs.bridged(runs.median(ordinary, reach))
        drift = np.abs(runs.shifted(trend, reach // 2) - runs.shifted(trend, -(reach // 2)))
        spread = spread_of(runs, ordinary - trend, outline, local=False)
        return trend, spread.at_least(np.fmax(outline.least, _OF_A_DRIFT * drift))

    trend, spread = course(values)
    # Holidays are common enough to widen the spread that should find them, so it is taken again without them.
    if (likely := _within(runs, spread.scores(values - trend), _LIKELY, reach)).any():
        trend, spread = course(without(values, likely))
    cyclic = runs.each(np.any([np.zeros(len(runs.sizes), bool), *(s.present for s in outline.seasons)], axis=0))
    steps = usual_error(runs, values - runs.shifted(values, -1))
    wanders = usual_error(runs, values - trend) > steps * np.where(cyclic, _WANDERING, 1)
    core = _CORE * np.where(wanders, _DOUBTFUL, 1)
    return Stretches(_within(runs, spread.scores(values - trend), core, reach), trend, spread)


def _within(runs: Runs, scores: Floats, core: Floats | float, reach: Ints) -> Mask:
    lasting = or_else(runs.median(scores, _SHORTEST - 1), 0.0)
    side = np.sign(lasting) * (np.abs(lasting) > _EDGE)
    begins = np.append(True, side[1:] != side[:-1])
    begins[runs.bounds[:-1]] = True
    starts = np.flatnonzero(begins)
    lengths = np.diff(starts, append=len(scores))
    unfinished = np.isin(starts + lengths, runs.bounds)
    unusual = np.maximum.reduceat(np.abs(lasting) / core, starts) > np.where(unfinished, _DOUBTFUL, 1)
    # A course must have lasted longer than what leaves it, and what a series ends with is soon its new level.
    unusual &= (lengths >= _SHORTEST) & (lengths <= starts - runs.each(runs.bounds[:-1])[starts])
    unusual &= ~unfinished | (lengths <= runs.each(reach)[starts] // 4)
    return np.repeat(unusual, lengths)

"""A first fit from medians alone, which outliers cannot bend."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...base.values import Floats, Ints
from .runs import Runs, or_else, without
from .season import Season, seasonal_parts

_NEIGHBOURS = 3
_LONGEST_GAP = 10
"""In steps. A slope is not carried further across a gap."""


class Rough(NamedTuple):
    parts: list[Floats]
    """One for each cycle."""
    season: Floats
    rise: Floats
    """Windows are lopsided at both ends, so a slope that was left in would bias them there."""
    expected: Floats


def rough_fit(runs: Runs, values: Floats, slots: Floats, seasons: Sequence[Season], reach: Ints, passes: int) -> Rough:
    parts: list[Floats] = []
    season = rise = np.zeros(len(values))
    for done in range(passes if seasons else 1):
        if seasons:
            trend = rise + runs.bridged(runs.mean(runs.median(values - season - rise, reach), reach // 2))
            parts = seasonal_parts(runs, seasons, values - trend)
            season = np.sum(parts, axis=0)
        if not done:
            rise = _rise(runs, values - season, slots, reach)
    level = runs.bridged(runs.median(values - season - rise, _NEIGHBOURS, others=True))
    return Rough(parts, season, rise, season + rise + level)


def _rise(runs: Runs, values: Floats, slots: Floats, reach: Ints) -> Floats:
    """The sum of the usual slopes so far. A shift of level or an outlier adds nothing to it."""
    lag = np.maximum(np.minimum(reach, runs.sizes // 4) // 2, 1)
    slopes = (runs.shifted(values, lag) - values) / (runs.shifted(slots, lag) - slots)
    usual = or_else(runs.mean(runs.median(without(slopes, np.isinf(slopes)), 2 * reach), reach), 0.0)
    return runs.summed(usual * np.minimum(slots - runs.shifted(slots, -1), _LONGEST_GAP))

"""Finds where a series takes a new level. That is not flagged, so it must be told."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...base.values import Floats, Ints, Mask
from .power import Power
from .runs import Runs, or_else
from .season import Season, trend_reach
from .spread import Spread, usual_error

_SUDDEN, _LASTING = 5, 10
"""So many values on each side show that a change is sudden; so many, or a whole cycle, that it lasts."""
_SUDDEN_SIZE, _LASTING_SIZE, _LEAST_SIZE = 6, 3, 3
"""In the series' usual changes over as many values; and in spreads."""


class Shifts(NamedTuple):
    """Runs of places, any of which could be the first of a new level."""

    places: Ints
    runs: Ints
    size: Floats
    """In the series' usual changes. It is greatest where the level most likely begins."""
    before: Floats
    after: Floats
    """The means of the values that follow, and of those at the same points of the cycle before."""
    passing: Mask
    """Where the series soon comes back, or is only coming back, so that one of the two is no level."""


def find_shifts(
    runs: Runs, values: Floats, levels: Floats, seasons: Sequence[Season], spread: Spread, power: Power
) -> Shifts:
    """`levels` are the `values` on the scale of `spread`, less their cycles. Neither has the outliers."""
    cycles = [np.rint(season.rows) * season.present for season in seasons if not season.cycle.smoothing]
    cycle = np.max([np.ones(len(runs.sizes)), *cycles], axis=0)
    width = runs.each(cycle * np.ceil(_LASTING / cycle)).astype(int)
    at, first, stop = np.arange(len(values)), runs.each(runs.bounds[:-1]), runs.each(runs.bounds[1:])
    means = _Means.of(levels)

    def difference(reach: Ints | int) -> Floats:
        return means.between(at, np.minimum(at + reach, stop)) - means.between(np.maximum(at - reach, first), at)

    def change(reach: Ints | int) -> tuple[Floats, Floats]:
        found = difference(reach)
        found -= runs.each(runs.sorted(found).quantile(0.5))  # a steady slope is no shift
        return found, usual_error(runs, found, 0.6)

    (sudden, usual), (lasting, usual_lasting) = change(_SUDDEN), change(width)
    least = runs.each(runs.sorted(np.fmin(*spread)).quantile(0.5))
    shifts = np.abs(sudden) > np.fmax(_SUDDEN_SIZE * usual, _LEAST_SIZE * least)
    shifts &= lasting * np.sign(sudden) > np.fmax(_LASTING_SIZE * usual_lasting, np.abs(sudden) / 2)
    places = np.flatnonzero(shifts & (at - first >= width) & (stop - at >= _SUDDEN))
    apart = (np.diff(places, prepend=-np.inf) > width[places]) | (np.diff(np.sign(sudden[places]), prepend=0) != 0)
    reach = runs.each(trend_reach(runs, seasons))[places]

    def level(offset: Ints | int) -> Floats:
        starts = np.clip(places + offset, first[places], stop[places] - _SUDDEN)
        return means.between(starts, starts + _SUDDEN)

    slope = runs.each(runs.sorted(difference(width)).quantile(0.5)) / width
    later, earlier = level(reach - _SUDDEN // 2) - level(-_SUDDEN), level(0) - level(-reach - _SUDDEN // 2)
    passing = np.fmin(*((moved - slope[places] * reach) / sudden[places] for moved in (later, earlier))) < 0.5
    means, ends = _Means.of(values), np.minimum(places + width[places], stop[places])
    before, after = means.between(places - width[places], ends - width[places]), means.between(places, ends)
    size = (np.abs(sudden) / np.fmax(usual, least) + np.abs(lasting) / np.fmax(usual_lasting, least))[places]
    # A cycle that changes its shape, as in a week of holidays, leaves the mean where it was.
    scale = Power(*(part[places] for part in power))
    told = (scale.of(after) - scale.of(before)) / sudden[places] > 0.5
    return Shifts(places[told], np.cumsum(apart)[told], size[told], before[told], after[told], passing[told])


class _Means(NamedTuple):
    sums: Floats
    counts: Ints

    @classmethod
    def of(cls, values: Floats) -> "_Means":
        return cls(np.append(0, np.cumsum(or_else(values, 0.0))), np.append(0, np.cumsum(~np.isnan(values))))

    def between(self, starts: Ints, stops: Ints) -> Floats:
        return (self.sums[stops] - self.sums[starts]) / (self.counts[stops] - self.counts[starts])

"""The least spread: a departure must be large enough to matter, and more than the last digit."""

import numpy as np

from ...base.values import Floats, Ints
from ..rules.hampel import Hampel
from .fit import USUAL_THRESHOLD
from .power import Power
from .runs import Runs, or_else

_OF_VALUE, _OF_VARIATION, _OF_SWING = 0.015, 0.03, 0.03
_ROUNDING = 1e-9
_TIED_WINDOW, _OFTEN_TIED = 31, 0.15


def least_spread(
    runs: Runs, values: Floats, course: Floats, season: Floats, power: Power, reach: Ints, resting: Floats
) -> Floats:
    """On the scale of `power`, as are the expected `course` and its `season`. `resting` is from `among_ties`."""
    expected = power.undone(course)
    swing = _swing(runs, course, season, power, reach)
    least = np.fmax(_material(runs, expected, swing), np.fmax(_last_digit(runs, values), _ROUNDING * np.abs(expected)))
    # Beside a resting value the band is many times that value, so the slope of the scale there is no guide.
    tied = power.of(expected + USUAL_THRESHOLD * resting) - power.of(expected)
    return np.fmax(least / power.stretch(expected), tied / USUAL_THRESHOLD)


def _swing(runs: Runs, course: Floats, season: Floats, power: Power, reach: Ints) -> Floats:
    return or_else(runs.mean(np.abs(power.undone(course) - power.undone(course - season)), reach), 0.0)


def _material(runs: Runs, expected: Floats, swing: Floats) -> Floats:
    """A share of the value, unless the whole series varies by less. Near zero, a share of the cycles' swing."""
    ordered = runs.sorted(expected)
    variation = runs.each(ordered.quantile(0.95) - ordered.quantile(0.05)) / 3.3  # the SD, of a bell curve
    return np.maximum(np.minimum(_OF_VALUE * np.abs(expected), _OF_VARIATION * variation), _OF_SWING * swing)


def among_ties(runs: Runs, values: Floats, course: Floats, season: Floats, power: Power, reach: Ints) -> Floats:
    """Hampel's spread where a series rests at one value, as a steady sensor or occasional demand does; else 0."""
    floor, departures = np.zeros(len(values)), np.zeros(len(values))
    repeats = runs.count(values == runs.shifted(values, -1)) > _OFTEN_TIED * runs.sizes
    rows = np.flatnonzero(runs.each(repeats) & ~np.isnan(values))
    if not len(rows):
        return floor
    centre, spread, resting = Hampel().band(values[rows], rows.searchsorted(runs.bounds[:-1]), {"window": _TIED_WINDOW})
    floor[rows], departures[rows] = spread * resting, np.abs(values[rows] - centre) * resting
    expected, swing = power.undone(course), _swing(runs, course, season, power, reach)
    # Sunshine rests at zero too, but its cycle says when.
    foretold = runs.total(np.abs(values - expected) * (floor > 0)) < 0.6 * runs.total(departures)
    foretold &= runs.total(swing * (floor > 0)) > 0.4 * runs.total(departures)
    # An outage is one value too, and would learn from its own edges that such a drop is usual.
    return floor * runs.each(~foretold & (runs.count(floor > 0) > _OFTEN_TIED * runs.sizes))


def _last_digit(runs: Runs, values: Floats) -> Floats:
    """Half the smallest difference between two values of the series, if it has enough of them to tell."""
    ordered = runs.sorted(values)
    steps = np.append(np.diff(ordered.values), np.nan)
    steps[ordered.stops[ordered.counts > 0] - 1] = np.nan
    smallest = np.fmin.reduceat(np.where(steps > 0, steps, np.nan), ordered.starts)
    # Among few different values, the smallest difference may be that of an outlier.
    central = ordered.quantile(0.95) - ordered.quantile(0.05)
    return runs.each(np.where(smallest <= central, smallest / 2, 0.0))

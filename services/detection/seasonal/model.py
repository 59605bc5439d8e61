"""The expected value and the spread at each moment of some series that share a step.

On the scale of a `Power`, a value is its rise + its cycles + a holiday's effect + its level + an error. The level
comes from the nearest values, except within an unusual stretch, where it is the trend that the stretch left.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...base.values import Floats, Ints, Mask
from .choosing_power import amounts, best_exponent
from .cycles import Cycle
from .fit import FEWEST_VALUES
from .floors import among_ties, least_spread
from .level import level_of
from .power import Power
from .rough import Rough, rough_fit
from .runs import Runs, without
from .season import Season, find_seasons, holiday_effects, seasonal_parts, trend_reach
from .shifts import Shifts, find_shifts
from .spread import Outline, Spread, spread_of
from .stretches import find_stretches

_SUSPECT = 3.5
"""In spreads. Such a value has no say in what is expected of the others."""
_ROUNDS = 2
_SMEARED = 5
_CYCLES_REMEMBERED = 10
_AT_A_LIMIT = 0.1
_OF_A_JUMP, _OF_A_HOLIDAY = 0.2, 0.35
"""The shares that count as spread, so that the band takes in a value on either side of a shift, or a holiday missed."""


class Course(NamedTuple):
    """For each value. The spreads are on the scale of `power`."""

    expected: Floats
    spread: Spread
    power: Power
    positive: Mask
    seasons: list[Season]
    shifts: Shifts
    memory: Floats
    """For each series, how many of its latest values its cycles are taken from."""


def course_of(
    runs: Runs, values: Floats, slots: Floats, cycles: Sequence[Cycle], holidays: Sequence[Ints], *, stated: bool
) -> Course:
    """`slots` are the times, in steps. A value that is NaN gets an expected value, and has no say in any."""
    positive, shift = map(runs.each, amounts(runs, values))
    seasons = find_seasons(runs, Power(np.where(positive, 0.5, 1.0), shift).of(values), slots, cycles, stated=stated)
    reach = trend_reach(runs, seasons)
    power = Power(np.ones(len(values)), shift)
    if positive.any():
        best = best_exponent(
            runs, values, shift, lambda scaled: rough_fit(runs, scaled, slots, seasons, reach, 1).expected
        )
        power = Power(np.where(positive, runs.each(best), 1.0), shift)
    scaled = power.of(values)
    rough = rough_fit(runs, scaled, slots, seasons, reach, 3)
    resting = among_ties(runs, values, rough.expected, rough.season, power, reach)
    least = least_spread(runs, values, rough.expected, rough.season, power, reach, resting)
    errors = scaled - rough.expected
    outline = Outline.of(runs, errors, rough.season, least, seasons)
    outline = outline._replace(still=outline.still | (resting > 0))
    usual = outline.usual(runs, errors)
    effects = holiday_effects([runs.by(phases) for phases in holidays], errors, usual)
    outline = outline._replace(least=np.hypot(least, _OF_A_HOLIDAY * effects))
    rest = scaled - rough.rise - effects

    # A stretch is measured by the course that it left, and has no say in its own least spread.
    left = rough.rise + rough.season + runs.bridged(runs.median(rest - rough.season, reach))
    lasting = least_spread(runs, values, left, rough.season, power, reach, runs.median(resting, 2 * reach))
    stretches = find_stretches(
        runs, rest - rough.season, reach, outline._replace(least=np.hypot(lasting, _OF_A_HOLIDAY * effects))
    )
    within = stretches.within
    suspect = np.abs(errors - effects) > _SUSPECT * np.fmax(usual, outline.least)
    season, level, spread = _refined(runs, rest, slots, reach, rough, outline, suspect, within)
    expected = power.undone(rough.rise + effects + season + np.where(within, stretches.trend, level))
    spread = Spread(*(np.where(within, *sides) for sides in zip(stretches.spread, spread, strict=True)))
    too_few = runs.each(runs.count(~np.isnan(values)) < FEWEST_VALUES)
    expected = without(np.clip(expected, *_limits(runs, values, positive)), too_few | np.isinf(expected))
    ordinary = ~(within | (np.abs(spread.scores(scaled - power.of(expected))) > _SUSPECT))
    levels = without(scaled - season - effects, ~ordinary)
    shifts = find_shifts(runs, without(values, ~ordinary), levels, seasons, spread, power)
    longest = np.max([season.rows * season.present for season in seasons], axis=0, initial=0)
    memory = np.where(runs.count(effects != 0) > 0, np.inf, _CYCLES_REMEMBERED * longest)
    return Course(expected, spread, power, positive, seasons, shifts, memory)


def _limits(runs: Runs, values: Floats, positive: Mask) -> tuple[Floats, Floats]:
    """Zero for amounts, and an extreme that many values share, as at the top of an instrument's scale."""
    least, low, high, most = map(runs.sorted(values).quantile, (0, _AT_A_LIMIT, 1 - _AT_A_LIMIT, 1))
    lower = runs.each(np.where(least == low, least, -np.inf))
    return np.where(positive, np.maximum(lower, 0), lower), runs.each(np.where(most == high, most, np.inf))


def _refined(
    runs: Runs,
    values: Floats,
    slots: Floats,
    reach: Ints,
    rough: Rough,
    outline: Outline,
    suspect: Mask,
    unusual: Mask,
) -> tuple[Floats, Floats, Spread]:
    """Season, level and spread from means, which are sharper than medians once the suspects are left out."""
    season, seasons = rough.season, outline.seasons
    for _ in range(_ROUNDS):
        sound = without(values, suspect | unusual)
        if seasons:
            swings = sound - runs.bridged(runs.mean(sound - season, reach // 2))
            # Beside a shift of level the mean lags, and what it leaves is no part of a cycle.
            far = _SMEARED * np.fmax(outline.usual(runs, swings - season), outline.least)
            swings = without(swings, np.abs(swings - season) > far)
            season = np.sum(seasonal_parts(runs, seasons, swings, rough.parts), axis=0)
        level = level_of(runs, values - season, sound - season, slots, seasons)
        errors = values - season - level.values
        spread = spread_of(runs, without(errors / level.doubt, unusual), outline, local=True)
        spread = spread.times(level.doubt).at_least(np.fmax(outline.least, _OF_A_JUMP * level.jump))
        suspect = np.abs(spread.scores(errors)) > _SUSPECT
    return season, level.values, spread

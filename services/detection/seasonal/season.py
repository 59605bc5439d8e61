"""Which cycles each series has, and what they add at each moment."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from ...base.values import Floats, Ints, Mask
from .cycles import Cycle, Kind
from .runs import Runs, or_else, without

_FEWEST_CYCLES, _FEWEST_KNOWN = 2.9, 12
_CYCLES_EACH_SIDE = {Kind.DAILY: 10}
"""Three whole weeks, so that every day of the week weighs the same."""
_USUAL_EACH_SIDE = 6
_LEAST_REACH = 20
_ROUNDING = 1e-12


class Season(NamedTuple):
    cycle: Cycle
    phases: Runs
    present: Mask
    """For each series."""
    rows: Floats
    """How many each series has in one cycle."""

    def typical(self, runs: Runs, swings: Floats, *, robust: bool, others: bool = True) -> Floats:
        """At the same phase of the cycles nearby; NaN where there is nothing to go by."""
        half = _CYCLES_EACH_SIDE.get(self.cycle.kind, _USUAL_EACH_SIDE)
        found = self.phases.median(swings, half, others=others) if robust else self.phases.mean(swings, half)
        if self.cycle.smoothing:
            found = runs.mean(runs.mean(found, self.cycle.smoothing), self.cycle.smoothing)
        return np.where(runs.each(self.present), found, 0.0)


def find_seasons(runs: Runs, values: Floats, slots: Floats, cycles: Iterable[Cycle], *, stated: bool) -> list[Season]:
    """A cycle is kept where the other cycles foretell a value better than nothing does, or if the user `stated` it."""
    seasons, spans, known = [], _spans(runs, slots), runs.count(~np.isnan(values))
    for cycle in cycles:
        possible = _can_show(cycle, spans, known)
        if not possible.any():
            continue
        season = Season(cycle, runs.by(cycle.phases), possible, cycle.length * runs.sizes / spans)
        reach = np.ceil(np.maximum(season.rows, 3)).astype(int)
        swings = values - runs.mean(runs.median(values, reach), reach // 2 + 1)
        if not stated:
            foretold = or_else(season.typical(runs, swings, robust=True), 0.0)
            season = season._replace(present=possible & _helps(runs, values, swings, foretold, cycle))
        if season.present.any():
            seasons.append(season)
            values = values - or_else(season.typical(runs, swings, robust=True, others=False), 0.0)
    return seasons


def untried_kinds(runs: Runs, values: Floats, slots: Floats, cycles: Iterable[Cycle]) -> Ints:
    """For each series, the calendar's cycles that it is too short to show."""
    kinds, spans, known = np.zeros(len(runs.sizes), int), _spans(runs, slots), runs.count(~np.isnan(values))
    for cycle in cycles:
        kinds |= np.where(_can_show(cycle, spans, known), 0, int(cycle.kind & ~Kind.PERIOD))
    return kinds


def _spans(runs: Runs, slots: Floats) -> Floats:
    return slots[runs.bounds[1:] - 1] - slots[runs.bounds[:-1]] + 1


def _can_show(cycle: Cycle, spans: Floats, known: Floats) -> Mask:
    return (spans >= _FEWEST_CYCLES * cycle.length) & (known >= _FEWEST_KNOWN)


def _helps(runs: Runs, values: Floats, swings: Floats, foretold: Floats, cycle: Cycle) -> Mask:
    """Judged on the swings, and on their changes, in which a wandering level does not drown the cycle."""

    def gain(before: Floats, after: Floats) -> Floats:
        most = 2 * runs.each(runs.sorted(np.abs(before)).quantile(0.95))
        return 1 - runs.average(np.minimum(np.abs(after), most)) / runs.average(np.minimum(np.abs(before), most))

    rest = swings - foretold
    changes = gain(*(part - runs.shifted(part, -1) for part in (swings, rest)))
    # Values that persist are fewer than they seem, and agree with another cycle by chance more often.
    independent = runs.sizes / max(cycle.length / 4, 1)
    varies = runs.average(np.abs(swings)) > _ROUNDING * runs.average(np.abs(values))
    return varies & ((changes > 0.3 / np.sqrt(runs.sizes)) | (gain(swings, rest) > 0.5 / np.sqrt(independent)))


def trend_reach(runs: Runs, seasons: Sequence[Season]) -> Ints:
    """In rows on each side. What lasts longer than this is a new level, and not an unusual stretch."""
    reach = np.full(len(runs.sizes), float(_LEAST_REACH))
    for season in (season for season in seasons if not season.cycle.smoothing):
        cycles = 4 if season.cycle.kind == Kind.DAILY else 1
        reach = np.maximum(reach, cycles * season.rows * season.present)
    return np.ceil(reach).astype(np.int64)


def seasonal_parts(runs: Runs, seasons: Sequence[Season], swings: Floats, rough: Sequence[Floats] = ()) -> list[Floats]:
    """Medians at first. Given those `rough` parts, and swings without outliers, means that leave each value out."""
    parts, earlier = [], np.zeros(len(swings))
    for index, season in enumerate(seasons):
        part = season.typical(runs, swings - earlier, robust=not rough, others=False)
        parts.append(or_else(part, rough[index] if rough else 0.0))
        earlier = earlier + parts[-1]
    return parts


def holiday_effects(phases: Sequence[Runs], errors: Floats, spread: Floats) -> Floats:
    """What the same day of other years has in common, where it stands clear of the noise."""
    effects = np.zeros(len(errors))
    for same_day in phases:
        usual = same_day.median(errors, 6, others=True)
        years = 1 / same_day.mean(0 * errors, 6, prior=1, weight=1) - 1
        clear = (years >= 3) & (np.abs(usual) > np.maximum(2.0, 5 / np.sqrt(years)) * spread)
        effects = np.where(clear & (np.abs(usual) > np.abs(effects)), usual, effects)
        errors = without(errors, clear & (np.abs(errors - usual) < np.abs(errors)))
    return effects

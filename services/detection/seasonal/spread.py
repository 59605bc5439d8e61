"""How large an ordinary error is: in each series, on each side, at each phase and in each period."""

from collections.abc import Sequence
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from ...base.values import Floats, Mask
from .runs import Runs, or_else, without
from .season import Season

_SHARES = np.linspace(0.5, 0.99, 50)
_SCORES = np.array([NormalDist().inv_cdf(0.5 + share / 2) for share in _SHARES])

# Set on the development series and the clean ones of benchmarks/seasonal.py.
_FAR_SHARES, _BEYOND = (0.75, 0.96), 18
"""The spread goes by the size that all but so many errors stay within: real errors have long tails."""
_LONGEST_TAIL, _TO_TELL_A_TAIL = 1.3, 1000
"""The most that a long tail widens the spread, and the number of errors that give it half its say."""
_MARGIN = 11
"""Over n, is the share by which the spread of n errors widens, since it may be short by chance."""
_FEW_CYCLES, _FEW_CYCLES_IN_SAMPLE = 1.5, 4
"""The same, over the square of the number of cycles. A value that had a say in its own season looks nearer to it."""
_GROSS, _MOST_GROSS = 8, 0.15
"""Errors so many times the usual one are set aside, up to this share."""
_SHORT_SIDE = 0.9
"""The least that one side's spread may be of both sides'."""
_CYCLES_EACH_SIDE, _ROWS_EACH_SIDE, _PRIOR_COUNT = 30, 12, 3
_HEIGHTS, _AT_A_HEIGHT, _STILL = 4, 500, 0.55
_LARGEST_SIZE = 1.8
_NARROWING = 0.7
"""A band that is too narrow by chance costs more than one that is too wide, so it narrows by only this much."""


class Spread(NamedTuple):
    below: Floats
    above: Floats

    def scores(self, errors: Floats) -> Floats:
        return errors / np.where(errors < 0, self.below, self.above)

    def times(self, factor: Floats) -> "Spread":
        return Spread(self.below * factor, self.above * factor)

    def at_least(self, least: Floats) -> "Spread":
        return Spread(np.fmax(self.below, least), np.fmax(self.above, least))


def usual_error(runs: Runs, errors: Floats, share: Floats | float = 0.8) -> Floats:
    """For each value, the SD of the bell curve whose errors are as large as its series' are at that `share`."""
    return runs.each(runs.sorted(np.abs(errors)).quantile(share) / np.interp(share, _SHARES, _SCORES))


class Outline(NamedTuple):
    """What is known of the size of each error before its neighbours are looked at."""

    shape: Floats
    """Beside the rest of its series, going by how high the season stands."""
    still: Mask
    """Where next to nothing happens, as at night. Such errors say nothing of the others."""
    least: Floats
    seasons: Sequence[Season]

    @classmethod
    def of(cls, runs: Runs, errors: Floats, season: Floats, least: Floats, seasons: Sequence[Season]) -> "Outline":
        if not seasons:
            return cls(np.ones(len(errors)), np.zeros(len(errors), bool), least, seasons)
        low, high = (runs.each(runs.sorted(season).quantile(share)) for share in (0.02, 0.98))
        heights = np.clip(or_else(_HEIGHTS * (season - low) / (high - low), 0.0), 0, _HEIGHTS - 1).astype(int)
        shape = _relative_size(runs, errors, runs.by(heights), _AT_A_HEIGHT)
        return cls(shape, shape < _STILL, least, seasons)

    def usual(self, runs: Runs, errors: Floats) -> Floats:
        return self.shape * usual_error(runs, without(errors / self.shape, self.still))


def spread_of(runs: Runs, errors: Floats, outline: Outline, *, local: bool) -> Spread:
    """`local` errors are from the nearest values, and follow calm and rough periods too; others are from the trend."""
    shape, still, least, seasons = outline
    # Errors far beyond the rest would widen the spread that should find them, unless the rest are mere ties.
    usual = outline.usual(runs, errors)
    gross = np.abs(errors) > _GROSS * np.fmax(usual, least)
    errors = without(errors, gross & runs.each(runs.count(gross) < _MOST_GROSS * runs.sizes) & (usual > 0))
    for season in (season for season in seasons if not season.cycle.smoothing):
        adjacent = min(int(season.cycle.length // 24), 3)
        by_phase = _relative_size(runs, errors / shape, season.phases, _CYCLES_EACH_SIDE, adjacent)
        shape = shape * np.where(runs.each(season.present), by_phase, 1.0)
    if local:
        shape = shape * _relative_size(runs, errors / shape, runs, _ROWS_EACH_SIDE)
    relative = without(errors / shape, still)
    counts = runs.count(~np.isnan(relative))
    far = np.clip(1 - _BEYOND / counts, *_FAR_SHARES)
    sides = (usual_error(runs, without(relative, other), far) for other in (relative > 0, relative < 0))
    both = usual_error(runs, relative, far)
    spread = Spread(*sides).at_least(_SHORT_SIDE * both)
    if local:  # errors that thin out more slowly than a bell curve's go on doing so beyond that share
        tail = np.clip(or_else(both / usual_error(runs, relative, 0.5), 1.0), 1, _LONGEST_TAIL)
        spread = spread.times(tail ** runs.each(counts / (counts + _TO_TELL_A_TAIL)))
    cycles = [np.where(s.present, runs.sizes / s.rows, np.inf) for s in seasons if not s.cycle.smoothing]
    few_cycles = (_FEW_CYCLES if local else _FEW_CYCLES_IN_SAMPLE) / np.min(cycles, axis=0, initial=np.inf) ** 2
    return spread.times(shape * runs.each((1 + _MARGIN / counts) * (1 + few_cycles)))


def _relative_size(runs: Runs, errors: Floats, alike: Runs, half: int, adjacent: int = 0) -> Floats:
    """How large the errors that are `alike` are beside all of the series', as far as that foretells a value's own.

    The phases of a long cycle are much like the `adjacent` ones, and borrow from them.
    """
    sizes = np.minimum(np.abs(errors), _LARGEST_SIZE * usual_error(runs, errors, 0.9))
    sizes /= runs.each(runs.average(sizes))
    excess = alike.mean(sizes, half, prior=1, weight=_PRIOR_COUNT / (1 + 2 * adjacent)) - 1
    if adjacent:
        excess = (excess + 2 * runs.mean(excess, adjacent)) / 3
    trust = runs.total(excess * (sizes - 1)) / runs.total(excess**2 + 0 * sizes)
    return 1 + runs.each(np.clip(or_else(trust, 0.0), 0, 1)) * excess * np.where(excess < 0, _NARROWING, 1)

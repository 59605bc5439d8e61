"""Counts a much repeated value once, so that a pile of zeros does not hide the spread of everything else."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...base.values import Floats, Ints, Mask
from ...stats.sorted_values import SortedValues
from .ranks import value_at

_MOST_MASSES = 2
"""Such as the 0 and the 40 of weekly hours."""
_LEAST_SHARE, _LEAST_SHARE_OF_ROWS, _LEAST_COUNT = 0.3, 0.05, 3
"""What a point mass fills: of the values that are left, of all rows, and in number."""
_LEAST_RATIO = 8
"""A value less than this many times as common as its neighbour is just the commonest count or rating."""


class PointMass(NamedTuple):
    """An entry per group; a group without one has the value NaN and no repeats."""

    value: Floats
    rank: Ints
    repeats: Ints
    """How many copies are left out: all but one."""


@dataclass(frozen=True, eq=False)
class Thinned:
    """Sorted values without the repeats of their point masses. Ranks count from each group's start."""

    ordered: SortedValues
    counts: Ints
    masses: tuple[PointMass, ...] = ()

    @classmethod
    def of(cls, ordered: SortedValues) -> "Thinned":
        thinned = cls(ordered, ordered.counts)
        while len(thinned.masses) < _MOST_MASSES and (mass := thinned._largest_mass()).repeats.any():
            thinned = cls(ordered, thinned.counts - mass.repeats, (*thinned.masses, mass))
        return thinned

    def at(self, ranks: Ints) -> Floats:
        """The values at `ranks`, whose last axis is the group. A rank outside its group gives an arbitrary value."""
        for mass in reversed(self.masses):
            ranks = ranks + (ranks > mass.rank) * mass.repeats
        return value_at(self.ordered, ranks)

    def quantiles(self, parts: int) -> Floats:
        """The values that cut each group into equal parts, both ends included."""
        return self.at(np.arange(parts + 1)[:, None] * (self.counts - 1) // parts)

    def ranks(self, lower: Floats, upper: Floats) -> tuple[Ints, Ints]:
        """The first and last rank of the values from `lower` to `upper`."""
        inside = self.ordered.between(lower, upper)
        first, last = inside.starts - self.ordered.starts, inside.stops - self.ordered.starts - 1
        for mass in self.masses:
            first = first - (mass.value < lower) * mass.repeats
            last = last - (mass.value <= upper) * mass.repeats
        return first, last

    def _largest_mass(self) -> PointMass:
        counts = self.counts
        least = np.maximum(np.maximum(_LEAST_SHARE * counts, _LEAST_SHARE_OF_ROWS * self.ordered.counts), _LEAST_COUNT)
        mass = PointMass(np.full(len(counts), np.nan), np.zeros_like(counts), np.zeros_like(counts))
        octiles = self.quantiles(8)  # a run that long covers two neighbouring ones
        tied = (octiles[1:] == octiles[:-1]) & (counts >= _LEAST_COUNT)
        tied[1:] &= ~tied[:-1]
        for value in octiles[1:][tied.any(axis=1)]:
            first, last = self.ranks(value, value)
            larger = (last - first + 1 >= least) & (last - first > mass.repeats) & ~self._has_rival(first, last)
            mass = PointMass(*map(np.where, [larger] * 3, (value, first, last - first), mass))
        return mass

    def _has_rival(self, first: Ints, last: Ints) -> Mask:
        rival = np.maximum((last - first + 1) // _LEAST_RATIO, _LEAST_COUNT)
        below = (first >= rival) & (self.at(first - 1) == self.at(first - rival))
        return below | ((last + rival < self.counts) & (self.at(last + 1) == self.at(last + rival)))

"""Counts a much repeated value once, so that a pile of zeros does not hide the spread of everything else."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...base.values import Floats, Ints, Mask
from ...stats.sorted_values import SortedValues
from .ranks import value_at

_LEAST_SHARE = 0.3
"""Of the values that are left."""
_LEAST_SHARE_OF_ROWS = 0.05
_LEAST_COUNT = 3
_TOWERS_BY = 8
"""A run less than this many times as long as its neighbour's is just the commonest count or rating."""


class Spike(NamedTuple):
    """An entry per group; a group without one has the value NaN and no repeats."""

    value: Floats
    rank: Ints
    repeats: Ints
    """How many copies are left out: all but one."""


@dataclass(frozen=True, eq=False)
class Thinned:
    """Sorted values without the repeats of their spikes. Nothing is copied; ranks count from each group's start."""

    ordered: SortedValues
    counts: Ints
    spikes: tuple[Spike, ...] = ()

    @classmethod
    def of(cls, ordered: SortedValues) -> "Thinned":
        """Two spikes at most, such as the 0 and the 40 of weekly hours."""
        thinned = cls(ordered, ordered.counts)
        for _ in range(2):
            spike = thinned._largest_spike()
            if not spike.repeats.any():
                break
            thinned = cls(ordered, thinned.counts - spike.repeats, (*thinned.spikes, spike))
        return thinned

    def at(self, ranks: Ints) -> Floats:
        """The values at `ranks`, whose last axis is the group. A rank outside its group gives an arbitrary value."""
        for spike in reversed(self.spikes):
            ranks = ranks + (ranks > spike.rank) * spike.repeats
        return value_at(self.ordered, ranks)

    def ranks(self, lower: Floats, upper: Floats) -> tuple[Ints, Ints]:
        """The first and last rank of the values from `lower` to `upper`."""
        inside = self.ordered.between(lower, upper)
        first, last = inside.starts - self.ordered.starts, inside.stops - self.ordered.starts - 1
        for spike in self.spikes:
            first = first - (spike.value < lower) * spike.repeats
            last = last - (spike.value <= upper) * spike.repeats
        return first, last

    def _largest_spike(self) -> Spike:
        counts = self.counts
        least = np.maximum(np.maximum(_LEAST_SHARE * counts, _LEAST_SHARE_OF_ROWS * self.ordered.counts), _LEAST_COUNT)
        spike = Spike(np.full(len(counts), np.nan), np.zeros_like(counts), np.zeros_like(counts))
        # A run that long covers two neighbouring eighths.
        eighths = self.at(np.arange(9)[:, None] * (counts - 1) // 8)
        tied = (eighths[1:] == eighths[:-1]) & (counts >= _LEAST_COUNT)
        tied[1:] &= ~tied[:-1]
        for value in eighths[1:][tied.any(axis=1)]:
            first, last = self.ranks(value, value)
            larger = (last - first + 1 >= least) & (last - first > spike.repeats) & self._towers(first, last)
            spike = Spike(
                np.where(larger, value, spike.value),
                np.where(larger, first, spike.rank),
                np.where(larger, last - first, spike.repeats),
            )
        return spike

    def _towers(self, first: Ints, last: Ints) -> Mask:
        rival = np.maximum((last - first + 1) // _TOWERS_BY, _LEAST_COUNT)
        below = (first >= rival) & (self.at(first - 1) == self.at(first - rival))
        above = (last + rival < self.counts) & (self.at(last + 1) == self.at(last + rival))
        return ~(below | above)

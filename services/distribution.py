"""The statistics of a column, before or after a step, without building the changed column."""

import math
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from .parallel import each
from .sample import Sample, Side, first_where, linear_quantile
from .values import Floats, Ints

_BLOCK = 2**16
"""Values summed at a time: few enough to stay in the processor's cache."""


@dataclass(frozen=True)
class Statistics:
    """Of the finite values. A figure that needs more values than there are is NaN."""

    count: int
    blank: int
    infinite: int
    total: float = 0.0
    mean: float = math.nan
    sd: float = math.nan
    skew: float = math.nan
    minimum: float = math.nan
    q1: float = math.nan
    median: float = math.nan
    q3: float = math.nan
    maximum: float = math.nan


@dataclass(frozen=True, eq=False)
class Distribution:
    """The values of `base`, less `removed`, plus `added`; all three are finite and ascending."""

    base: Floats
    blank: int = 0
    infinite: int = 0
    removed: Floats = field(default_factory=lambda: np.empty(0))
    added: Floats = field(default_factory=lambda: np.empty(0))

    @classmethod
    def of(cls, sample: Sample, rows: int) -> "Distribution":
        return cls(sample.values, rows - len(sample.values) - sample.infinite, sample.infinite)

    def changed(self, old: Floats, new: Floats) -> "Distribution":
        """With the cells `old` taken out and the cells `new` put in. Either may hold blanks and infinities."""
        gone, come = (Distribution.of(Sample.of(cells), len(cells)) for cells in (old, new))
        blank, infinite = self.blank - gone.blank + come.blank, self.infinite - gone.infinite + come.infinite
        return Distribution(self.base, blank, infinite, gone.base, come.base)

    @property
    def count(self) -> int:
        return len(self.base) - len(self.removed) + len(self.added)

    def rank(self, values: ArrayLike, side: Side = "left") -> Ints:
        """How many values lie below each of `values`; with side "right", at or below."""
        at = np.asarray(values)
        return (
            self.base.searchsorted(at, side) - self.removed.searchsorted(at, side) + self.added.searchsorted(at, side)
        )

    def at(self, ranks: ArrayLike) -> Floats:
        """The value at each rank, the smallest having rank 0."""
        wanted = np.asarray(ranks, dtype=np.int64)
        if not len(self.removed) and not len(self.added):
            return self.base[wanted]
        return np.minimum(self._first_past(self.base, wanted), self._first_past(self.added, wanted))

    def quantile(self, shares: ArrayLike) -> Floats:
        return linear_quantile(shares, self.count, self.at)

    def histogram(self, edges: Floats) -> Ints:
        """The count below the first edge, in each bin, and above the last edge. The last bin includes its end."""
        return np.diff([0, *self.rank(edges[:-1]), self.rank(edges[-1], "right"), self.count])

    @cached_property
    def statistics(self) -> Statistics:
        count = self.count
        if not count:
            return Statistics(0, self.blank, self.infinite)
        low, q1, median, q3, high = self.quantile([0, 0.25, 0.5, 0.75, 1]).tolist()
        mean, sd, skew = self._moments(low, median, high)
        return Statistics(count, self.blank, self.infinite, mean * count, mean, sd, skew, low, q1, median, q3, high)

    def _first_past(self, values: Floats, ranks: Ints) -> Floats:
        if not len(values):
            return np.full(len(ranks), np.inf)
        start, stop = np.zeros_like(ranks), np.full_like(ranks, len(values))
        found = first_where(start, stop, lambda at: self.rank(values[at], "right") > ranks)
        return np.where(found < len(values), values.take(found, mode="clip"), np.inf)

    def _moments(self, low: float, centre: float, high: float) -> tuple[float, float, float]:
        count = self.count
        if low == high:
            return low, 0.0 if count > 1 else math.nan, 0.0 if count > 2 else math.nan
        # A power of two scales exactly, and keeps cubes of huge or tiny values in range.
        unit = 2.0 ** max(-1000, math.frexp(high / 2 - low / 2)[1] - 1)
        # Values outside low..high are all removed. Leaving them out spares subtracting one huge sum from another.
        base, removed, added = (
            _power_sums(part[part.searchsorted(low) : part.searchsorted(high, "right")], centre, unit)
            for part in (self.base, self.removed, self.added)
        )
        first, second, third = ((base - removed + added) / count).tolist()
        variance = max(second - first**2, 0.0)
        lean = (third - 3 * first * second + 2 * first**3) / variance**1.5 if variance else 0.0
        skew = lean * math.sqrt(count * (count - 1)) / (count - 2) if count > 2 else math.nan
        return centre + first * unit, math.sqrt(variance * count / (count - 1)) * unit, skew


def _power_sums(ascending: Floats, centre: float, unit: float) -> Floats:
    def block_sums(start: int) -> tuple[float, ...]:
        block = ascending[start : start + _BLOCK]
        if block[0] == block[-1]:
            return tuple(len(block) * (block[0] / unit - centre / unit) ** power for power in (1, 2, 3))
        offsets = block * (1 / unit)
        offsets -= centre / unit
        powers = offsets * offsets
        return offsets.sum(), powers.sum(), np.einsum("i,i", powers, offsets)

    sums = each(block_sums, range(0, len(ascending), _BLOCK), worthwhile=len(ascending) > 2**21)
    return np.array([(0.0, 0.0, 0.0), *sums]).sum(axis=0)

"""The statistics of a column, before or after a step, without building the changed column."""

import math
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from ..base.lazy import lazy
from ..base.values import Floats, Ints
from .moments import BlockSums, unit_for
from .sorted_values import Side, SortedValues, first_where, linear_quantile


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
    origin: "Distribution | None" = None
    """The distribution that `base` is a stretch of, whose sums are already taken."""

    @classmethod
    def of(cls, ordered: SortedValues, rows: int) -> "Distribution":
        return cls(ordered.values, rows - len(ordered.values) - ordered.infinite, ordered.infinite)

    def changed(self, old: Floats, new: Floats) -> "Distribution":
        """With the cells `old` taken out and the cells `new` put in. Either may hold blanks and infinities."""
        gone, come = (Distribution.of(SortedValues.of(cells), len(cells)) for cells in (old, new))
        blank, infinite = self.blank - gone.blank + come.blank, self.infinite - gone.infinite + come.infinite
        return Distribution(self.base, blank, infinite, gone.base, come.base, self.origin or self)

    def within(self, lower: float, upper: float) -> "Distribution":
        """Of an unchanged distribution: the finite values from `lower` to `upper`. Nothing is copied."""
        inside = self.base[self.base.searchsorted(lower) : self.base.searchsorted(upper, "right")]
        return Distribution(inside, self.blank, origin=self.origin or self)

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

    @lazy
    def statistics(self) -> Statistics:
        count = self.count
        if not count:
            return Statistics(0, self.blank, self.infinite)
        low, q1, median, q3, high = self.quantile([0, 0.25, 0.5, 0.75, 1]).tolist()
        moments = self._moments(low, median, high)
        return Statistics(count, self.blank, self.infinite, *moments, low, q1, median, q3, high)

    def _first_past(self, values: Floats, ranks: Ints) -> Floats:
        if not len(values):
            return np.full(len(ranks), np.inf)
        start, stop = np.zeros_like(ranks), np.full_like(ranks, len(values))
        found = first_where(start, stop, lambda at: self.rank(values[at], "right") > ranks)
        return np.where(found < len(values), values.take(found, mode="clip"), np.inf)

    @lazy
    def _blocks(self) -> BlockSums:
        return BlockSums.of(self.base)

    def _moments(self, low: float, centre: float, high: float) -> tuple[float, float, float, float]:
        """The total, the mean, the SD and the skew."""
        count = self.count
        if low == high:
            return low * count, low, 0.0 if count > 1 else math.nan, 0.0 if count > 2 else math.nan
        # Values outside low..high are all removed. Leaving them out spares subtracting one huge sum from another.
        unit, sums = float(unit_for(low, high)), np.zeros(3)
        if len(self.base):
            ends = max(low, self.base[0]), min(high, self.base[-1])
            sums += (self.origin or self)._blocks.between(*ends, centre, unit)
        for sign, part in ((-1, self.removed), (1, self.added)):
            if len(part):
                sums += sign * BlockSums.of(part).between(low, high, centre, unit)
        first, second, third = (sums / count).tolist()
        variance = max(second - first**2, 0.0)
        lean = (third - 3 * first * second + 2 * first**3) / variance**1.5 if variance else 0.0
        skew = lean * math.sqrt(count * (count - 1)) / (count - 2) if count > 2 else math.nan
        total = centre * count + float(sums[0]) * unit
        return total, centre + first * unit, math.sqrt(variance * count / (count - 1)) * unit, skew

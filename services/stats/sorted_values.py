"""A column's finite values, sorted once, so that quantiles and counts need no further pass over the rows."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias, TypeVar

import numpy as np

from ..base.memory import pooled
from ..base.values import Floats, Ints, Mask

Kept = TypeVar("Kept")
Side: TypeAlias = Literal["left", "right"]

LARGEST = float(np.finfo(np.float64).max)


def first_where(start: Ints, stop: Ints, test: Callable[[Ints], Mask]) -> Ints:
    """Many binary searches at once: in each range, the first index that passes `test`, or else its stop."""
    low, high = start, stop
    for _ in range(int((stop - start).max(initial=0)).bit_length()):
        searching = low < high
        middle = np.where(searching, (low + high) // 2, 0)
        passed = test(middle)
        high = np.where(searching & passed, middle, high)
        low = np.where(searching & ~passed, middle + 1, low)
    return low


def linear_quantile(share: Any, count: Any, value_at: Callable[[Ints], Floats]) -> Floats:
    """The quantile as pandas computes it, to the last bit, given the value at each rank."""
    position = np.atleast_1d((count - 1) * np.asarray(share, dtype=float))
    below = np.floor(position).astype(np.int64)
    low, high = np.split(value_at(np.concatenate([below, np.minimum(below + 1, count - 1)])), 2)
    part = position - below
    half_gap = high / 2 - low / 2  # the whole gap can overflow
    return np.where(part < 0.5, low + half_gap * (2 * part), high - half_gap * (2 * (1 - part)))


@dataclass(frozen=True, eq=False)
class SortedValues:
    """Group g is `values[starts[g]:stops[g]]`, ascending. An ungrouped column is one group.

    Every statistic is an array with an entry per group, NaN for an empty one.
    """

    values: Floats
    starts: Ints
    stops: Ints
    infinite: int = 0
    """How many infinities were left out."""
    _remembered: dict[Hashable, Any] = field(default_factory=dict)
    _of_values: dict[Hashable, Any] = field(default_factory=dict)
    """What is known about `values`, shared by every part of them."""

    @classmethod
    def of(cls, values: Floats) -> "SortedValues":
        ascending = pooled(len(values))
        ascending[:] = values
        ascending.sort()
        start, stop, blanks_from = np.searchsorted(ascending, [-LARGEST, np.inf, np.nan])
        return cls.of_ascending(ascending[start:stop], int(blanks_from - (stop - start)))

    @classmethod
    def of_ascending(cls, finite: Floats, infinite: int = 0) -> "SortedValues":
        return cls(finite, np.array([0]), np.array([len(finite)]), infinite)

    @classmethod
    def grouped(cls, values: Floats, order: Ints, sizes: Ints) -> "SortedValues":
        """`order` lists the rows group by group, and `sizes` says how many each group has."""
        arranged = values[order]
        stops = np.cumsum(sizes)
        starts = stops - sizes
        for start, stop in zip(starts, stops, strict=True):
            arranged[start:stop].sort()
        finite = cls(arranged, starts, stops).between(-LARGEST, LARGEST)
        return cls(arranged, finite.starts, finite.stops, int(np.isinf(arranged).sum()))

    @property
    def nbytes(self) -> int:
        return self.values.nbytes

    @property
    def counts(self) -> Ints:
        return self.stops - self.starts

    def group(self, index: int) -> Floats:
        return self.values[self.starts[index] : self.stops[index]]

    def quantile(self, share: Floats | float) -> Floats:
        if not len(self.values):
            return np.full(len(self.starts), np.nan)
        starts = np.tile(self.starts, 2)
        with np.errstate(invalid="ignore"):
            found = linear_quantile(share, self.counts, lambda ranks: self.values.take(starts + ranks, mode="clip"))
        return np.where(self.counts > 0, found, np.nan)

    def between(self, lower: Floats | float, upper: Floats | float) -> "SortedValues":
        """The values from `lower` to `upper`, both included. Nothing is copied."""
        starts = self._position(lower, "left")
        return SortedValues(
            self.values, starts, np.maximum(starts, self._position(upper, "right")), _of_values=self._of_values
        )

    def without(self, values: Floats) -> "SortedValues":
        """Of a single group: with one copy of each of `values` taken out, which is cheaper than sorting again."""
        gone = SortedValues.of(values).values
        left = np.delete(self.values, self.values.searchsorted(gone) + np.arange(len(gone)) - gone.searchsorted(gone))
        return SortedValues.of_ascending(left)

    def only(self, groups: Mask) -> "SortedValues":
        """The same groups, with those not chosen left empty."""
        return SortedValues(
            self.values, self.starts, np.where(groups, self.stops, self.starts), _of_values=self._of_values
        )

    def each(self, statistic: Callable[[Floats], Any], empty: Any = np.nan) -> Floats:
        """`statistic` of each group's ascending values, a row per group; `empty` stands in for an empty group."""
        ranges = zip(self.starts.tolist(), self.stops.tolist(), strict=True)
        return np.array([statistic(self.values[a:b]) if b > a else empty for a, b in ranges], dtype=float)

    def remember(self, name: Hashable, compute: Callable[[], Kept]) -> Kept:
        """Keeps a small result that does not depend on the threshold, so that moving it costs nothing."""
        if name not in self._remembered:
            self._remembered[name] = compute()
        return self._remembered[name]

    @property
    def repeats(self) -> tuple[Ints, Ints]:
        """The first and the last index of each run of two or more equal values."""
        if "repeats" not in self._of_values:
            same = np.concatenate([[False], self.values[1:] == self.values[:-1], [False]])
            ends = np.flatnonzero(same[1:] != same[:-1])
            self._of_values["repeats"] = ends[::2].copy(), ends[1::2].copy()
        return self._of_values["repeats"]

    def _position(self, value: Floats | float, side: Side) -> Ints:
        if len(self.starts) == 1:
            return self.starts + np.searchsorted(self.group(0), value, side)
        # Written as negations so that NaN, which sorts last, counts as beyond every value.
        if side == "left":
            return first_where(self.starts, self.stops, lambda at: ~(self.values[at] < value))
        return first_where(self.starts, self.stops, lambda at: ~(self.values[at] <= value))

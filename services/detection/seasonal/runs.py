"""Many series, or the many phases of a cycle, worked on at once as runs of one array."""

from dataclasses import dataclass

import numpy as np

from ...base.lazy import lazy
from ...base.values import Floats, Ints, Mask
from ...stats.sorted_values import SortedValues
from . import kernels


@dataclass(frozen=True, eq=False)
class Runs:
    """Run i is `values[order][bounds[i]:bounds[i + 1]]`, and is not empty. NaN is a value to pass over."""

    bounds: Ints
    order: Ints | None = None

    @lazy
    def sizes(self) -> Ints:
        return np.diff(self.bounds)

    def by(self, phases: Ints) -> "Runs":
        """Each series' rows of the same phase, in order of time."""
        keys = self.each(np.arange(len(self.sizes))) * (int(phases.max()) + 1) + phases
        order = np.argsort(keys.astype(np.min_scalar_type(keys.max())), kind="stable")  # small keys get a radix sort
        return Runs(np.append(np.flatnonzero(np.diff(keys[order], prepend=-1)), len(keys)), order)

    # One number for each series

    def each(self, per_run: np.ndarray) -> np.ndarray:
        """Repeated for each of the run's values."""
        return np.repeat(per_run, self.sizes)

    def count(self, chosen: Mask) -> Floats:
        return np.add.reduceat(chosen, self.bounds[:-1], dtype=float)

    def total(self, values: Floats) -> Floats:
        return np.add.reduceat(or_else(values, 0.0), self.bounds[:-1])

    def average(self, values: Floats) -> Floats:
        return self.total(values) / self.count(~np.isnan(values))

    def sorted(self, values: Floats) -> SortedValues:
        if self.sizes.max() > _SORTED_TOGETHER:
            return SortedValues.grouped(values, np.arange(len(values)), self.sizes)
        # Thousands of short series sort much faster as the rows of one table.
        width = int(self.sizes.max())
        table, starts = np.full((len(self.sizes), width), np.nan), np.arange(len(self.sizes)) * width
        table[np.arange(width) < self.sizes[:, None]] = np.where(np.isinf(values), np.nan, values)
        table.sort()
        return SortedValues(table.ravel(), starts, starts + self.count(np.isfinite(values)).astype(int))

    # One number for each value

    def median(self, values: Floats, half: Ints | int, *, others: bool = False) -> Floats:
        return self._restored(kernels.running_median(self._arranged(values), self.bounds, self._halves(half), others))

    def mean(self, values: Floats, half: Ints | int, *, prior: float = 0.0, weight: float = 0.0) -> Floats:
        """Of the other values nearby, and of `prior` counted `weight` times."""
        sums, counts = kernels.running_sums(self._arranged(values), self.bounds, self._halves(half))
        return self._restored((sums + prior * weight) / (counts + weight))

    def summed(self, values: Floats) -> Floats:
        """From the start of the series."""
        return kernels.sums_so_far(values, self.bounds)

    def nearest(self, values: Floats) -> tuple[Ints, Ints]:
        return kernels.nearest(values, self.bounds)

    def bridged(self, values: Floats) -> Floats:
        """With NaN replaced by the mean of the nearest values on both sides."""
        if not np.isnan(values).any():
            return values
        return or_else(values, midway(*(at(values, side) for side in self.nearest(values))))

    def shifted(self, values: Floats, by: Ints | int) -> Floats:
        """The value `by` places later, or else the one at that end of the series."""
        places = np.arange(len(values)) + (by if isinstance(by, int) else self.each(by))
        return values[np.clip(places, *self._ends)]

    @lazy
    def _ends(self) -> tuple[Ints, Ints]:
        return self.each(self.bounds[:-1]), self.each(self.bounds[1:] - 1)

    def _halves(self, half: Ints | int) -> Ints:
        return np.minimum(half, self.sizes).astype(np.int64)

    def _arranged(self, values: Floats) -> Floats:
        return values if self.order is None else values[self.order]

    def _restored(self, arranged: Floats) -> Floats:
        if self.order is None:
            return arranged
        values = np.empty_like(arranged)
        values[self.order] = arranged
        return values


_SORTED_TOGETHER = 200


def or_else(values: Floats, other: Floats | float) -> Floats:
    return np.where(np.isnan(values), other, values)


def without(values: Floats, left_out: Mask) -> Floats:
    return np.where(left_out, np.nan, values)


def at(values: Floats, places: Ints) -> Floats:
    """NaN at the place -1."""
    return np.append(values, np.nan)[places]


def midway(first: Floats, second: Floats) -> Floats:
    """Or the one that is not NaN."""
    return (np.fmin(first, second) + np.fmax(first, second)) / 2

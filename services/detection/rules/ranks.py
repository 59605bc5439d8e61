"""Reads sorted values by rank, at a cost that does not grow with their number."""

import numpy as np

from ...base.values import Floats, Ints
from ...stats.sorted_values import SortedValues

MOST_READ = 2048


def value_at(ordered: SortedValues, ranks: Ints) -> Floats:
    """The last axis of `ranks` is the group. A rank outside its group gives an arbitrary value."""
    return ordered.values.take(ordered.starts + ranks, mode="clip")


def spaced(ascending: Floats) -> Floats:
    """All the values, or evenly spaced ones that stand in for them, both ends included."""
    if len(ascending) <= MOST_READ:
        return ascending
    return ascending[np.arange(MOST_READ) * (len(ascending) - 1) // (MOST_READ - 1)]


def count_of(ascending: Floats, low: float, high: float | None = None) -> int:
    """How many values equal `low`, or lie from `low` to `high`."""
    return int(ascending.searchsorted(low if high is None else high, "right") - ascending.searchsorted(low))

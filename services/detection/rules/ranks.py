"""Reads sorted values by rank, for all groups at once."""

import numpy as np

from ...base.values import Floats, Ints
from ...stats.sorted_values import SortedValues
from .rule import Fences


def value_at(ordered: SortedValues, ranks: Ints) -> Floats:
    """The last axis of `ranks` is the group. A rank outside its group gives an arbitrary value."""
    return ordered.values.take(ordered.starts + ranks, mode="clip")


def no_fences(ordered: SortedValues) -> Fences:
    return Fences(np.full(len(ordered.starts), -np.inf), np.full(len(ordered.starts), np.inf))

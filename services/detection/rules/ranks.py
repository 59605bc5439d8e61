"""Reads a sample's values by rank, for all groups at once."""

import numpy as np

from ...base.values import Floats, Ints
from ...stats.sorted_values import Sample
from .rule import Fences


def value_at(sample: Sample, ranks: Ints) -> Floats:
    """The last axis of `ranks` is the group. A rank outside its group gives an arbitrary value."""
    return sample.values.take(sample.starts + ranks, mode="clip")


def no_fences(sample: Sample) -> Fences:
    return Fences(np.full(len(sample.starts), -np.inf), np.full(len(sample.starts), np.inf))

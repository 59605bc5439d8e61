"""The medcouple of Brys, Hubert and Struyf (2004), exactly: a robust measure of skew from -1 to 1.

It is the median of (a - b) / (a + b) over all pairs of a distance a above the median and a distance b below it. That
fraction is tanh((log a - log b) / 2), so the task is to find the middle difference between two sorted lists.
"""

import math
from functools import partial

import numpy as np

from ...base.values import Floats
from ...stats.sorted_values import LARGEST, SortedValues

_FEW_PAIRS = 2_000_000
"""Listing this many pairs is quicker than loading the compiled search."""


def medcouples(ordered: SortedValues) -> Floats:
    pairs = np.square(ordered.counts / 2).sum()
    return ordered.each(partial(medcouple, list_pairs=pairs <= _FEW_PAIRS))


def medcouple(ascending: Floats, list_pairs: bool = False) -> float:
    count = len(ascending)
    low, high = ascending[(count - 1) // 2], ascending[count // 2]
    median = low if low == high else low / 2 + high / 2
    start, stop = int(ascending.searchsorted(median)), int(ascending.searchsorted(median, "right"))
    with np.errstate(over="ignore"):
        above, below = _logs(ascending[stop:] - median), _logs(median - ascending[:start][::-1])
    # A value tied with the median is on both sides. Against another value it gives -1 or 1; among themselves, the
    # ties give 0 once each and otherwise -1 and 1 equally often.
    ties = stop - start
    minus_ones = ties * len(below) + ties * (ties - 1) // 2
    pairs = (len(above) + ties) * (len(below) + ties)
    ranks = [(pairs - 1) // 2 - minus_ones, pairs // 2 - minus_ones]
    between = [rank for rank in ranks if 0 <= rank < len(above) * len(below) + ties]
    found = _differences(above, below, ties, between, list_pairs) if between else {}
    return sum(math.tanh(found[rank] / 2) if rank in found else math.copysign(1, rank) for rank in ranks) / 2


def _logs(distances: Floats) -> Floats:
    return np.log(np.minimum(distances, LARGEST, out=distances), out=distances)


def _differences(above: Floats, below: Floats, zeros: int, ranks: list[int], list_pairs: bool) -> dict[int, float]:
    """The differences at one or two neighbouring ranks, with `zeros` more differences of 0 among them."""
    if list_pairs or not len(above) or not len(below):
        listed = np.append(np.subtract.outer(above, below), np.zeros(zeros))
        return dict(zip(ranks, np.partition(listed, ranks)[ranks], strict=True))
    from .kernels.differences import difference_and_next

    return dict(zip(sorted(set(ranks)), difference_and_next(above, below, zeros, ranks[0]), strict=False))

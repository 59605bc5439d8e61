"""Measures how each tail of a column stretches, and carries that stretch on to where a fence belongs.

Three quantiles of a side, evenly spaced in normal scores, are evenly spaced in value if the side is bell-shaped. If
the outer gap is r times the inner one, later gaps are taken to grow by r as well: Tukey's g-distribution, which is a
normal curve on a shifted log scale. Arrays here have a row per side, lower then upper, and a column per group; the
lower side is negated so that outwards is always up.
"""

import math
from typing import NamedTuple

import numpy as np

from ...values import Floats, Ints
from .spikes import Thinned

USUAL_REACH = 3.5
"""In normal scores. A bell curve has 1 value in 2,000 further out."""

OUTWARDS = np.array([[-1.0], [1.0]])

_DEPTH = 2.0
"""The normal score of the outermost quantile that is read."""
_MOST_GROWTH = 0.9
"""Per normal score. Any more, and the fence of a very long tail would pass values 100 times the median."""
_MOST_ROUNDS = 12

_SCORES = np.linspace(0, _DEPTH, 201)
_SHARES = np.array([math.erfc(-score / math.sqrt(2)) / 2 for score in _SCORES])


class Tails(NamedTuple):
    knots: Floats
    """The median, inner and outer quantile of each side."""
    depth: Floats
    """The normal score of the outer quantile."""
    stride: Floats
    """The gap between the inner and outer quantile, widened for ties and for few values."""
    growth: Floats
    """The log of the factor by which each further gap grows."""

    @classmethod
    def through(cls, knots: Floats, depth: Floats, counts: Ints, step: Floats | float) -> "Tails":
        """`step` is the distance between neighbouring values, below which a gap says nothing."""
        inner, outer = knots[1] - knots[0], knots[2] - knots[1]
        doubt = 1 / np.sqrt(counts)
        growth = np.log((outer + step) / (inner + step))
        growth = np.fmin(np.fmax(growth, 0), _MOST_GROWTH * depth / 2) * counts / (counts + 15) + 0.3 * doubt * depth
        # With few values one side alone can be short by chance, so it borrows from the other.
        both = (knots[2, 0] + knots[2, 1]) / 4 * np.minimum(1, 4 * doubt)
        stride = np.maximum(np.maximum(outer, (inner + outer) / 2), both) * (1 + 3 / counts)
        return cls(knots, depth, np.maximum(stride, step * depth), growth)

    def reach(self, score: float) -> Floats:
        """Where each side gets to at a normal score."""
        gaps = 2 * score / self.depth
        median, inner, outer = self.knots
        inside = median + (inner - median) * np.minimum(gaps, 1) + (outer - inner) * np.clip(gaps - 1, 0, 1)
        beyond = outer + self.stride * np.expm1(self.growth * (gaps - 2)) / -np.expm1(-self.growth)
        return np.where(gaps < 2, np.minimum(inside, outer), beyond)


def fit_tails(values: Thinned) -> tuple[Tails, Floats, Ints]:
    """The tails, the step between neighbouring values and the number of values fitted.

    A forward search: it starts from the middle and takes in whatever its own fences allow, until they allow no more.
    A long tail is taken in bit by bit, while a cluster beyond a gap never gets to stretch the fences.
    """
    step = _step(values)
    first, last = _core(values)
    for _ in range(_MOST_ROUNDS):
        tails = _tails_of(values, first, last, step)
        lower, upper = tails.reach(USUAL_REACH) * OUTWARDS
        start, end = values.ranks(lower, upper)
        start, end = np.minimum(start, first), np.maximum(end, last)
        # Each group stops on its own, so that its fences do not depend on the others.
        growing = (first - start + end - last > (last - first) // 2000) & (lower <= upper)
        if not growing.any():
            break
        first, last = np.where(growing, start, first), np.where(growing, end, last)
    return tails, step, last - first + 1


def _tails_of(values: Thinned, first: Ints, last: Ints, step: Floats) -> Tails:
    counts = np.maximum(last - first + 1, 1)
    # Blom's plotting positions: rank i of n stands at the share (i - 3/8) / (n + 1/4).
    depth = np.maximum(np.interp((counts - 0.375) / (counts + 0.25), _SHARES, _SCORES), 0.5)
    shares = np.interp(np.array([0, 0.5, 1])[:, None, None] * depth, _SCORES, _SHARES)
    ranks = np.clip((first + last) / 2 + OUTWARDS * (shares - 0.5) * (counts + 0.25), first, last)
    below = ranks.astype(np.int64)
    low, high = values.at(below), values.at(np.minimum(below + 1, last))
    return Tails.through((low + (high - low) * (ranks - below)) * OUTWARDS, depth, counts, step)


def _step(values: Thinned) -> Floats:
    """The distance from the middle value to the nearest different one."""
    counts = values.counts
    middle = values.at((counts - 1) // 2)
    step = np.full(len(counts), np.inf)
    for value in (middle, *(spike.value for spike in values.spikes)):
        first, last = values.ranks(value, value)
        step = np.fmin(step, np.where(first > 0, value - values.at(first - 1), np.inf))
        step = np.fmin(step, np.where(last < counts - 1, values.at(last + 1) - value, np.inf))
    for spike in values.spikes:
        step = np.fmin(step, np.where(spike.value == 0, np.inf, np.abs(spike.value)))
    return np.maximum(step, 4 * np.spacing(np.abs(middle)))


def _core(values: Thinned) -> tuple[Ints, Ints]:
    """The ranks that the search starts from. Up to an eighth of the rows, on each side, can be left out."""
    counts, rows = values.counts, values.sample.counts
    spare = np.minimum((rows + 6) // 8, (counts + 1) // 4)
    low, high = values.at(spare), values.at(counts - 1 - spare)
    # Of three values the middle is a single one, so its nearer neighbour joins it.
    nearer = np.minimum(low - values.at(0 * counts), values.at(counts - 1) - high)
    margin = np.where(counts == 3, 2 * nearer, (high - low) / 2)
    low, high = low - margin, high + margin
    # With its repeats left out, a spike could be outvoted by a few slips of itself.
    few = np.maximum(rows // 20, 1)
    least, most = Thinned(values.sample).at(np.array([few, rows - 1 - few]))
    for spike in values.spikes[::-1]:
        near = np.where(spike.value == 0, np.nan, 10 * np.abs(spike.value))
        low = np.fmax(low, np.minimum(least, spike.value - near))
        high = np.fmin(high, np.maximum(most, spike.value + near))
    return values.ranks(np.minimum(low, high), high)

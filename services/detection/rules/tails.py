"""Measures how each tail of a column stretches, and carries that stretch on to where a fence belongs.

Three quantiles of a side, evenly spaced in normal scores, are evenly spaced in value if the side is bell-shaped. If
the outer gap is r times the inner one, later gaps are taken to grow by r as well: Tukey's g-distribution, which is a
normal curve on a shifted log scale. Arrays here have a row per side, lower then upper, and a column per group; the
lower side is negated so that outwards is always up.
"""

import math
from typing import NamedTuple

import numpy as np

from ...base.values import Floats, Ints
from .spikes import Thinned

USUAL_REACH = 3.5
"""In normal scores. A bell curve has 1 value in 2,000 further out."""

OUTWARDS = np.array([[-1.0], [1.0]])

_DEPTH = 2.0
"""The normal score of the outer quantile, where there are enough values to reach it."""
_MOST_GROWTH = 0.9
"""Per normal score. Any more, and the fence of a very long tail would pass values 100 times the median."""

_SCORES = np.linspace(0, _DEPTH, 201)
_SHARES = np.array([math.erfc(-score / math.sqrt(2)) / 2 for score in _SCORES])
_KNOTS = np.array([0, 0.5, 1])[:, None, None]


class Tails(NamedTuple):
    knots: Floats
    """The median, inner and outer quantile of each side."""
    depth: Floats
    """The normal score of the outer quantile."""
    counts: Ints
    stride: Floats
    """The gap between the inner and outer quantile, widened for ties and for few values."""
    growth: Floats
    """The log of the factor by which each further gap grows."""

    @classmethod
    def of(cls, values: Thinned, first: Ints, last: Ints, step: Floats) -> "Tails":
        """Of the values from rank `first` to `last`. A gap under `step`, the distance between ties, says nothing."""
        counts = np.maximum(last - first + 1, 1)
        # Blom's plotting positions: the i-th of n values stands at the share (i - 3/8) / (n + 1/4).
        depth = np.maximum(np.interp((counts - 0.375) / (counts + 0.25), _SHARES, _SCORES), 0.5)
        from_middle = (np.interp(_KNOTS * depth, _SCORES, _SHARES) - 0.5) * (counts + 0.25)
        ranks = np.minimum(np.maximum((first + last) / 2 + OUTWARDS * from_middle, first), last)
        below = ranks.astype(np.int64)
        low, high = values.at(below), values.at(np.minimum(below + 1, last))
        knots = (low + (high - low) * (ranks - below)) * OUTWARDS
        # Amounts that vary by as much as their own size tend to have a long tail, which few values may not show.
        variation = (knots[1, 0] + knots[1, 1]) / depth / knots[0]
        prior = np.where((knots[2, ::-1] <= 0) & (knots[0] > 0), np.minimum(variation, 1) ** 2, 0)
        return cls._through(knots, depth, counts, step, prior)

    @classmethod
    def _through(cls, knots: Floats, depth: Floats, counts: Ints, step: Floats, prior: Floats | float) -> "Tails":
        inner, outer = knots[1] - knots[0], knots[2] - knots[1]
        doubt = 1 / np.sqrt(counts)
        seen = np.fmax(np.log((outer + step) / (inner + step)), 0)
        trust = counts / (counts + 15)
        # The allowances for few values were set by simulation: see benchmarks/rule_quality.py.
        allowance = 0.4 * (1 - trust) * prior + 0.3 * doubt
        growth = trust * np.minimum(seen, _MOST_GROWTH * depth / 2) + allowance * depth
        # With few values one side can be short by chance, so it borrows from the other.
        borrowed = (knots[2, 0] + knots[2, 1]) / 4 * np.minimum(1, 4 * doubt)
        stride = np.fmax(np.maximum(outer, (inner + outer) / 2), borrowed) * (1 + 3 / counts)
        return cls(knots, depth, counts, np.maximum(stride, step * depth), growth)

    def in_ratios(self, step: Floats) -> "Tails":
        """The same tails measured as log ratios to the median; NaN on a side that reaches zero."""
        median = self.knots[0]
        knots = np.sign(median) * np.log1p((self.knots - median) / median)
        return self._through(knots, self.depth, self.counts, np.log1p(step / np.abs(self.knots[2])), 1)

    def reach(self, score: float) -> Floats:
        """Where each side gets to at a normal score."""
        gaps = 2 * score / self.depth
        median, inner, outer = self.knots
        beyond = outer + self.stride * np.expm1(self.growth * (gaps - 2)) / -np.expm1(-self.growth)
        if score >= _DEPTH:
            return beyond
        near = np.minimum(median + (inner - median) * gaps, inner)
        further = np.minimum(inner + (outer - inner) * (gaps - 1), outer)
        return np.where(gaps < 1, near, np.where(gaps < 2, further, beyond))

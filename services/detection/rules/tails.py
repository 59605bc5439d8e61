"""Fits Tukey's g-distribution, a normal curve on a shifted log scale, to each tail of a column.

Three quantiles of a side, evenly spaced in normal scores, are evenly spaced in value if the side is bell-shaped. If
the outer gap is r times the inner one, later gaps are taken to grow by r as well. Arrays here have a row per side,
lower then upper, and a column per group; the lower side is negated so that outwards is always up.
"""

import math
from typing import NamedTuple

import numpy as np

from ...base.values import Floats, Ints
from .point_masses import Thinned

OUTWARDS = np.array([[-1.0], [1.0]])

_DEPTH = 2.0
"""The normal score of the outer quantile, where there are enough values to reach it."""
_MOST_GROWTH = 0.9
"""Per normal score. Any more, and the fence of a very long tail would pass values 100 times the median."""

# Allowances for a sample of n, set so that clean short columns are spared: see benchmarks/rule_quality.py.
_GROWTH_ERROR = 0.3
"""Over √n, is added to the growth."""
_SPACING_ERROR = 3
"""Over n, is the share by which the spacing widens."""
_POOLED_UP_TO = 16
"""Up to this n, a side that is short by chance gets the mean spacing of both sides; beyond it, less and less of it."""
_PRIOR_GROWTH, _PRIOR_COUNT = 0.4, 15
"""Amounts that vary by their own size tend to have a long tail. That belief weighs as much as this many values."""

_SCORES = np.linspace(0, _DEPTH, 201)
_SHARES = np.array([math.erfc(-score / math.sqrt(2)) / 2 for score in _SCORES])


class Tails(NamedTuple):
    quantiles: Floats
    """The median, inner and outer quantile of each side."""
    depth: Floats
    """The normal score of the outer quantile."""
    counts: Ints
    spacing: Floats
    """The gap between the inner and outer quantile, widened for ties and for few values."""
    growth: Floats
    """The log of the factor by which each further gap grows."""

    @classmethod
    def of(cls, values: Thinned, first: Ints, last: Ints, resolution: Floats) -> "Tails":
        """Of the values from rank `first` to `last`. A gap under the `resolution` says nothing."""
        counts = np.maximum(last - first + 1, 1)
        # Blom's plotting positions: the i-th of n values stands at the share (i - 3/8) / (n + 1/4).
        depth = np.interp((np.maximum(counts, 2) - 3 / 8) / (np.maximum(counts, 2) + 1 / 4), _SHARES, _SCORES)
        shares = np.interp(np.array([0 * depth, depth / 2, depth])[:, None], _SCORES, _SHARES)
        ranks = np.minimum(np.maximum((first + last) / 2 + OUTWARDS * (shares - 1 / 2) * (counts + 1 / 4), first), last)
        below = ranks.astype(np.int64)
        low, high = values.at(below), values.at(np.minimum(below + 1, last))
        median, inner, outer = quantiles = (low + (high - low) * (ranks - below)) * OUTWARDS
        variation = inner.sum(axis=0) / depth / median
        prior = np.where((outer[::-1] <= 0) & (median > 0), np.minimum(variation, 1) ** 2, 0)
        return cls._through(quantiles, depth, counts, resolution, prior)

    @classmethod
    def _through(
        cls, quantiles: Floats, depth: Floats, counts: Ints, resolution: Floats, prior: Floats | float
    ) -> "Tails":
        inner, outer = quantiles[1:] - quantiles[:-1]
        seen = np.minimum(np.fmax(np.log((outer + resolution) / (inner + resolution)), 0), _MOST_GROWTH * depth / 2)
        growth = (counts * seen + _PRIOR_COUNT * _PRIOR_GROWTH * prior * depth) / (counts + _PRIOR_COUNT)
        growth += _GROWTH_ERROR / np.sqrt(counts) * depth
        pooled = (inner + outer).sum(axis=0) / 4 * np.minimum(1, np.sqrt(_POOLED_UP_TO / counts))
        spacing = np.fmax(np.maximum(outer, (inner + outer) / 2), pooled) * (1 + _SPACING_ERROR / counts)
        return cls(quantiles, depth, counts, np.maximum(spacing, resolution * depth), growth)

    def in_logs(self, resolution: Floats) -> "Tails":
        """The same tails measured as log ratios to the median; NaN on a side that reaches zero."""
        median, _, outer = self.quantiles
        logs = np.sign(median) * np.log1p((self.quantiles - median) / median)
        return self._through(logs, self.depth, self.counts, np.log1p(resolution / np.abs(outer)), prior=1)

    def at(self, score: float) -> Floats:
        """Where each side gets to at a normal score."""
        gaps = 2 * score / self.depth
        median, inner, outer = self.quantiles
        beyond = outer + self.spacing * np.expm1(self.growth * (gaps - 2)) / -np.expm1(-self.growth)
        if score >= _DEPTH:
            return beyond
        near = np.minimum(median + (inner - median) * gaps, inner)
        further = np.minimum(inner + (outer - inner) * (gaps - 1), outer)
        return np.where(gaps < 1, near, np.where(gaps < 2, further, beyond))

"""How far from its centre a value may lie at each threshold, and the other way round, the score of a value."""

from typing import Any, Self

import numpy as np

from ...base.lazy import lazy
from ...base.values import Floats, StoredArray, Value
from ...stats.sorted_values import SortedValues
from ..models.stored import require, require_array
from ..rules.auto import Auto
from ..rules.shape import DEFAULT_THRESHOLD
from .inputs import FAR, Input
from .linear import robust_spread

THRESHOLDS = np.array([0, 0.5, 1, 1.5, 2, 2.5, 3, DEFAULT_THRESHOLD, 4, 4.5, 5, 6, 8])

_DEEPEST, _LEAST_BEYOND = 0.995, 2.5
"""A tail is read off the residuals up to this quantile, or until only so many are left, and extended from there."""
_BULK, _STEEPEST = 3, 1.8
"""From the score 2 on, a tail grows by at most this log factor for each unit. What leaps further is no tail."""
_NARROWEST = 0.8
"""Of a bell curve with the cell's spread. A spread that a blank has widened must count even in an exact relation."""
_PRIOR_GROWTH, _PRIOR_COUNT, _MOST_GROWTH = 0.12, 400, 0.9
_SHORT, _SHORT_RAISE = 300, 0.33
"""Auto flags over 0.1% of a short, skewed column, so under this many values its threshold rises by up to this share."""
_POOLED_UP_TO, _LEAST_POOLED = 200, 0.1
"""In so many rows, a side owes half its length to the mean of both sides."""
_WIDENING, _WIDENING_ROWS = 0.2, 30
"""Real tails outgrow fitted ones: from the default threshold on, they widen by this share, plus this over n."""


class Reach(Value):
    """Distances, below and then above the centre, at each of `THRESHOLDS`. Beyond those it goes on in proportion."""

    distances: StoredArray

    @classmethod
    def of_column(cls, column: Input, ordered: SortedValues) -> Self:
        """Auto's fences, on the column's plain scale."""
        raised = 1 + _SHORT_RAISE * max(1 - len(ordered.values) / _SHORT, 0)
        fences = np.array([Auto().fences(ordered, {"threshold": at}) for at in THRESHOLDS[1:] * raised])[:, :, 0].T
        return cls._rising(column.scaled(fences, 1) * [[-1], [1]])

    @classmethod
    def of_residuals(cls, ascending: Floats) -> Self:
        """Of residuals over their spreads. Each tail is extended as Tukey's g-distribution, as Auto's are."""
        from scipy.special import ndtr, ndtri

        count = len(ascending)
        depth = ndtri(np.clip(1 - _LEAST_BEYOND / count, 0.8, _DEEPEST))
        scores = np.append(THRESHOLDS[1:].clip(max=depth), [depth / 2, depth])
        sides = np.interp(ndtr([-scores, scores]) * (count - 1), np.arange(count), ascending) * [[-1], [1]]
        pooled = max(_POOLED_UP_TO / (_POOLED_UP_TO + count), _LEAST_POOLED)
        seen = np.maximum(pooled * sides.mean(axis=0) + (1 - pooled) * sides, _NARROWEST * scores)
        bulk = seen[:, [_BULK]] if depth > THRESHOLDS[1 + _BULK] else np.inf
        seen = np.minimum(seen, bulk * np.exp(_STEEPEST * np.maximum(scores - THRESHOLDS[1 + _BULK], 0)))
        inner, outer = seen[:, -2:-1], seen[:, -1:]
        growth = np.log(np.maximum(outer / inner - 1, 1)) / (depth / 2)
        growth = np.minimum((growth * count + _PRIOR_GROWTH * _PRIOR_COUNT) / (count + _PRIOR_COUNT), _MOST_GROWTH)
        beyond = outer * np.expm1(growth * THRESHOLDS[1:]) / np.expm1(growth * depth)
        return cls._rising(np.where(depth > THRESHOLDS[1:], seen[:, :-2], beyond))

    @classmethod
    def of_bulk(cls, residuals: Floats) -> Self:
        """Of a bell curve with the same median size, which errors cannot sway."""
        spread = max(robust_spread(residuals), _NARROWEST / 10)
        return cls._rising(np.array([spread * np.expm1(_PRIOR_GROWTH * THRESHOLDS[1:]) / _PRIOR_GROWTH] * 2))

    def widened(self, count: int) -> Self:
        """For use on other rows than the `count` that it was fitted to."""
        more = (_WIDENING + _WIDENING_ROWS / count) * np.minimum(THRESHOLDS[1:] / DEFAULT_THRESHOLD, 1) ** 2
        return self._rising(self.distances[:, 1:] * (1 + more))

    @classmethod
    def _rising(cls, distances: Floats) -> Self:
        known = np.maximum.accumulate(distances.clip(0, FAR), axis=1)
        return cls(distances=np.hstack([np.zeros((2, 1)), known]) + 1e-12 * THRESHOLDS)

    def at(self, threshold: Any) -> tuple[Any, Any]:
        further = np.maximum(threshold / THRESHOLDS[-1], 1)
        down, up = (np.interp(threshold, THRESHOLDS, side) * further for side in self.distances)
        return down, up

    def scores(self, residuals: Floats) -> Floats:
        """The threshold at which each lies on a fence."""
        return np.interp(residuals, self._curve[0], self._curve[1])

    def widths(self, residuals: Floats) -> Floats:
        """The distance that one unit of score covers around each."""
        return np.interp(residuals, self._curve[0], self._curve[2])

    @lazy
    def _curve(self) -> Floats:
        """Residuals from far below to far above, their scores, and their widths."""
        near, far = np.maximum(THRESHOLDS - 0.75, 0), THRESHOLDS + 0.75
        widths = np.subtract(self.at(far), self.at(near)) / (far - near)
        sides = np.stack([self.distances * [[-1], [1]], [THRESHOLDS] * 2, widths], axis=1)
        below, above = np.concatenate([sides, sides[:, :, -1:] * [[1e15], [1e15], [1]]], axis=2)
        return np.hstack([below[:, ::-1], above[:, 1:]])

    def check(self) -> None:
        require_array("a reach", self.distances, np.float64, 2, len(THRESHOLDS))
        require((np.diff(self.distances) >= 0).all() and not self.distances[:, 0].any(), "a reach does not rise")

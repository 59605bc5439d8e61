"""A robust linear model of numbers and categories, which finds exact sums and, on log scales, exact products.

Rows are reweighted by their residuals (Geman-McClure), and each input has a ridge penalty of its own, which is
re-estimated from the fit (MacKay's automatic relevance determination), so a useless input shrinks to nothing.
"""

from typing import NamedTuple

import numpy as np

from ...base.values import Floats, Ints, Mask

_ROUNDS = 9
_REACH = 3.5
"""A residual of this many standard deviations has a quarter of the weight."""
_EVIDENCE = 3.0, 1.3
"""The F statistic below which a number, and a category, shrinks away."""


class Linear(NamedTuple):
    intercept: float
    slopes: Floats
    """One for each feature; 0 for a category."""
    effects: list[Floats]
    """For each feature, one for each level."""
    doubts: list[Floats]
    """The variance of each effect."""


class Regression:
    """`features` is features x rows, with NaN where unknown; `sizes` has each one's levels, or 0 for a number."""

    def __init__(self, features: Floats, sizes: Ints, target: Floats, least_spread: float) -> None:
        self._sizes, self._least = sizes, least_spread
        self._numeric = np.flatnonzero(sizes == 0)
        self._categories = np.flatnonzero(sizes)[np.argsort(sizes[sizes > 0], kind="stable")]
        self._unknown = np.isnan(features[np.concatenate([self._numeric, self._categories])])
        numbers = features[self._numeric]
        self._units = np.array([robust_spread(own[~np.isnan(own)]) or 1.0 for own in numbers])
        # The target is the last number, so that one pass gives X'WX and X'Wy.
        self._numbers = np.column_stack([np.ones(len(target)), np.nan_to_num(numbers.T / self._units), target])
        self._levels = np.nan_to_num(features[self._categories], nan=-1).astype(np.int32)
        widths = [1] * self._numbers.shape[1] + sizes[self._categories].tolist()
        self._starts = np.cumsum([0, *widths])
        self._first = self._starts[self._numbers.shape[1] : -1]
        narrow = self._levels[:-1]
        self._slots = np.where(narrow < 0, -1, narrow + self._first[:-1, None]).T.astype(np.int32, order="C")
        self._widest = self._levels[-1] if len(self._levels) else np.full(len(target), -1, np.int32)
        self._penalties = np.array([1e-9] + [1e-3] * len(self._numeric) + [1e9] + [0.3] * len(self._categories))
        self._fit()

    def _fit(self) -> None:
        target, width = self._numbers[:, -1], self._numbers.shape[1]
        self.weights = self._first_weights(target)
        evidence = np.where(np.arange(len(self._penalties)) < width, *_EVIDENCE)
        for _ in range(_ROUNDS):
            solved, variances = self._solve(self.weights)
            self.residuals = target - self._predicted(solved)
            used = np.add.reduceat(1 - self._expanded(self._penalties) * variances, self._starts[:-1]).clip(1e-9)
            squares = np.add.reduceat(solved**2, self._starts[:-1])
            per_level = np.delete(squares / np.maximum(used, 1), [0, width - 1])
            lost = per_level @ self._unknown
            sure = lost <= np.quantile(lost, 0.3)
            freedom = max(1 - used.sum() / len(target), 0.2)
            self.spread = max(robust_spread(self.residuals[sure]) / np.sqrt(freedom), self._least)
            self.variances = self.spread**2 + lost
            self.weights = self.spread**2 / self.variances / (1 + self.residuals**2 / self.variances / _REACH**2) ** 2
            penalties = (evidence * used * self.spread**2 * 0.8 / (squares + 1e-200)).clip(1e-9, 1e9)
            self._penalties[1:] = np.where(np.arange(len(penalties)) == width - 1, 1e9, penalties)[1:]
        self.freedom = freedom

    def without(self, rows: Mask | None = None) -> Linear:
        """As fitted to the other rows."""
        solved, _ = self._solve(self.weights if rows is None else self.weights * ~rows)
        slopes = np.zeros(len(self._sizes))
        slopes[self._numeric] = solved[1 : 1 + len(self._numeric)] / self._units
        effects, doubts = ([np.empty(0)] * len(self._sizes) for _ in range(2))
        for at, (feature, start) in enumerate(zip(self._categories, self._first, strict=True)):
            own, levels = slice(start, start + self._sizes[feature]), self._levels[at]
            seen = (levels >= 0) & (True if rows is None else ~rows)
            support = np.bincount(levels[seen], self.weights[seen], self._sizes[feature])
            between = self.spread**2 / self._penalties[self._numbers.shape[1] + at]
            # The one or two rows that a rare level was learned from may themselves be wrong.
            effects[feature] = solved[own]
            doubts[feature] = self.spread**2 / (support + self.spread**2 / between) + between * 0.05**support
            doubts[feature] += (2 * self._shared_misfit(levels[seen], seen, self._sizes[feature])) ** 2
        return Linear(float(solved[0]), slopes, effects, doubts)

    def _first_weights(self, target: Floats) -> Floats:
        """Low for a row with a blank or a far value, unless the other rows of one of its levels are as far."""
        far = np.abs(target)
        for levels in self._levels:
            order = np.lexsort((target, levels))
            counts = np.bincount(levels + 1)
            medians = target[order.take(np.cumsum(counts) - (counts + 1) // 2, mode="clip")][levels + 1]
            far = np.where((levels >= 0) & (counts[levels + 1] > 2), np.minimum(far, np.abs(target - medians)), far)
        far = np.maximum(np.abs(self._numbers[:, 1:-1]).max(axis=1, initial=0), far / (robust_spread(target) or 1.0))
        return np.where(self._unknown.any(axis=0), 0.05, 1) / (1 + (far / 4) ** 4)

    def _shared_misfit(self, levels: Ints, rows: Mask, size: int) -> Floats:
        """For a level whose rows mostly do not fit, and so went unheeded: how far off they are. It has its own ways."""
        far = np.flatnonzero((np.abs(self.residuals) > _REACH * np.sqrt(self.variances))[rows])
        misfits = np.bincount(levels[far], minlength=size)
        sizes = np.bincount(levels[far], np.abs(self.residuals[rows][far]), size) / np.maximum(misfits, 1)
        return np.where((misfits >= 2) & (misfits > 0.7 * np.bincount(levels, minlength=size)), sizes, 0)

    def _expanded(self, per_feature: Floats) -> Floats:
        return np.repeat(per_feature, np.diff(self._starts))

    def _solve(self, weights: Floats) -> tuple[Floats, Floats]:
        """The coefficients, and their variances over that of a row. The widest category is eliminated first."""
        from .kernels import cross_products

        size, y = int(self._first[-1] if len(self._first) else self._starts[-1]), self._numbers.shape[1] - 1
        square, by_level = cross_products(
            self._numbers, self._slots, self._widest, weights, size, int(self._starts[-1]) - size
        )
        penalties = self._expanded(self._penalties)
        diagonal = by_level[:, 0] + penalties[size:]
        means = by_level / diagonal[:, None]
        square -= by_level.T @ means
        right = square[y].copy()
        square[y], square[:, y], right[y] = 0, 0, 0
        square[np.diag_indices(size)] += penalties[:size] + 1e-11 * np.abs(square.diagonal())
        inverse = np.linalg.inv(square)
        solved = inverse @ right
        return np.append(solved, means[:, y] - means @ solved), np.append(inverse.diagonal(), 1 / diagonal)

    def _predicted(self, solved: Floats) -> Floats:
        predicted = self._numbers @ solved[: self._numbers.shape[1]]
        for levels, start in zip(self._levels, self._first, strict=True):
            predicted += np.where(levels < 0, 0, solved[start + levels])
        return predicted


def robust_spread(centred: Floats) -> float:
    """The standard deviation of a bell curve with the same median size or, where most are 0, the same upper end."""
    sizes = np.sort(np.abs(centred))
    return float(sizes[len(sizes) // 2] / 0.6745 or sizes[len(sizes) * 19 // 20] / 1.96) if len(sizes) else 0.0

"""What one column should be, given the others: its expected value, and how far off an honest one may lie."""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from pydantic import FiniteFloat, NonNegativeInt

from ...base.lazy import lazy
from ...base.values import Floats, Rows, StoredArray, Value
from ..models.stored import require, require_array
from .boosting import Trees
from .inputs import POWERS, Input, Power

NORMAL_SCORES = np.linspace(-3, 3, 25)


class Estimate(NamedTuple):
    """Both are on the predictor's scale."""

    centre: Floats
    spread: Floats

    def of(self, column: int) -> "Estimate":
        return Estimate(self.centre[column], self.spread[column])

    def in_rows(self, rows: Rows) -> "Estimate":
        return Estimate(self.centre[..., rows], self.spread[..., rows])


class Fold(Value):
    """As learned without one part of the training rows, which is the part that it judges."""

    intercept: FiniteFloat
    slopes: StoredArray
    effects: StoredArray
    """Of every level of every category, in turn."""
    doubts: StoredArray
    """The variance of each effect."""
    rest: Trees
    """What the linear part leaves."""
    log_spread: Trees


class Features(Value):
    """The inputs of one predictor, and what it takes to stand in for those that a row lacks."""

    inputs: tuple[int, ...]
    sizes: tuple[NonNegativeInt, ...]
    """As `Input.size`."""
    ranks: StoredArray
    """Each level's place among those of its category, in order of the column's values."""
    quantiles: StoredArray
    """Features x `NORMAL_SCORES`."""
    precision: StoredArray
    """Of the features' normal scores."""
    slopes: StoredArray
    """Of the prediction, against the normal scores."""
    curved: StoredArray
    """The variance of the prediction that goes with each feature, beyond its slope."""

    def filled(self, features: Floats) -> Floats:
        from .kernels import stand_ins

        return stand_ins(np.ascontiguousarray(features), self.quantiles, NORMAL_SCORES, self.precision, self.slopes)


class Predictor(Value):
    """Without features, the column is judged alone."""

    power: Power = 1
    features: Features | None = None
    folds: tuple[Fold, ...] = ()
    seen: tuple[FiniteFloat, FiniteFloat] = (0, 0)
    """The range of the column's sound values. A prediction beyond it is doubtful."""
    with_masses: bool = False
    """Whether it foretells the column's point masses too, as parts that are all 0 do a total of 0."""
    equality: bool = False
    """Whether most rows fit exactly."""

    @lazy
    def weights(self) -> Floats:
        """How much each feature moves the prediction."""
        assert self.features is not None
        low, high = self.features.quantiles[:, NORMAL_SCORES.searchsorted([-1.5, 1.5])].T
        return np.hypot(self.folds[0].slopes * (high - low) / 3, np.sqrt(np.abs(self.features.curved)))

    def estimate(self, scaled: Floats, fold: int) -> Estimate:
        """`scaled` is all inputs x rows, on this predictor's scale."""
        if self.features is None:
            return Estimate(np.zeros(scaled.shape[1]), np.ones(scaled.shape[1]))
        features = ranked(scaled[list(self.features.inputs)], self.features.sizes, self.features.ranks)
        count = scaled.shape[1]
        unknown = np.isnan(features)
        gappy = np.flatnonzero(unknown.any(axis=0))
        if len(gappy):
            ends = self.features.filled(features[:, gappy])
            features[:, gappy] = ends[:, : len(gappy)]
            features = np.hstack([features, ends[:, len(gappy) :]])
        own = self.folds[fold]
        points, doubt = with_line(own, self.features, features)
        centre, variance = points[-1] + own.rest.sum_at(points), np.exp(2 * own.log_spread.sum_at(points)) + doubt
        variance += (0.3 * (centre - centre.clip(*self.seen))) ** 2
        if len(gappy):
            low, high = centre[gappy], centre[count:]
            centre[gappy] = (low + high) / 2
            lost = ((high - low) / 2.2) ** 2 + sum(map(np.multiply, self.features.curved, unknown[:, gappy]))
            variance[gappy] = np.maximum(variance[gappy], variance[count:]) + lost
        return Estimate(centre[:count], np.sqrt(variance[:count]))

    def check(self, inputs: Sequence[Input], folds: int) -> None:
        require(self.power in POWERS, "a scale is unknown")
        if (features := self.features) is None:
            return
        require(features.inputs and all(0 <= at < len(inputs) for at in features.inputs), "an input is unknown")
        require(features.sizes == tuple(inputs[at].size for at in features.inputs), "a category has a wrong size")
        width, levels = len(features.inputs), sum(features.sizes)
        require(len(self.folds) == folds, "a fold is missing")
        require_array("ranks", features.ranks, np.float64, levels)
        require_array("quantiles", features.quantiles, np.float64, width, len(NORMAL_SCORES))
        require_array("precision", features.precision, np.float64, width, width)
        for array in (features.slopes, features.curved, *(fold.slopes for fold in self.folds)):
            require_array("a slope", array, np.float64, width)
        for fold in self.folds:
            require_array("effects", fold.effects, np.float64, levels)
            require_array("doubts", fold.doubts, np.float64, levels)
            fold.rest.check(width + 1)
            fold.log_spread.check(width + 1)


def ranked(features: Floats, sizes: Sequence[int], ranks: Floats) -> Floats:
    """With each level turned into its rank, in place."""
    for at, (size, end) in enumerate(zip(sizes, accumulate(sizes), strict=True)):
        if size:
            features[at] = np.append(ranks[end - size : end], np.nan)[np.nan_to_num(features[at], nan=-1).astype(int)]
    return features


def with_line(fold: Fold, described: Features, features: Floats) -> tuple[Floats, Floats]:
    """The features with the linear prediction below them, and the variance that this adds."""
    from .kernels import line_and_doubt

    features, sizes = np.ascontiguousarray(features), np.array(described.sizes)
    line, doubt = line_and_doubt(
        features, fold.slopes, sizes, fold.effects, fold.doubts, described.quantiles, described.curved
    )
    return np.vstack([features, line + fold.intercept]), doubt

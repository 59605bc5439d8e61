"""Learns one column's predictor from a sample of rows: a linear part, trees for the rest, and trees for the spread."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product
from math import erfc, sqrt

import numpy as np

from ...base.values import Floats, Ints, Mask
from .boosting import Booster, Trees
from .inputs import Input, Power
from .linear import Linear, Regression, robust_spread
from .predictor import NORMAL_SCORES, Features, Fold, Predictor, ranked, with_line

FEWEST_ROWS = 20
_SHARES = np.array([erfc(-score / sqrt(2)) / 2 for score in NORMAL_SCORES])
_ROWS_FOR_TREES = 40
_ROWS_PER_LEVEL = 15
"""With fewer, a level's rank gives away the values of its rows, so trees do not see it."""
_ROWS_FOR_SCALE = 2500
_APART = 1.4
"""A residual stands apart from this many times the root of the largest usual ones."""
_FOR_LOGS = 0.02
"""Where scales fit alike, logs are preferred, as slips multiply."""
_EQUALITY = 0.4
"""The share of rows that fit exactly, from which the relation is an equality."""


@dataclass(frozen=True, eq=False)
class Sample:
    """Rows in random order. Arrays are inputs x rows."""

    inputs: list[Input]
    values: Floats
    scaled: dict[Power, Floats]
    folds: Ints
    fold_count: int
    repeated: Mask
    """Rows with so many copies that they are evidence for themselves, so every fold learns from them."""

    def without(self, cells: dict[int, Mask]) -> "Sample":
        """With some rows of some inputs unknown."""
        values, *scaled = (array.copy() for array in (self.values, *self.scaled.values()))
        for array, (index, rows) in product((values, *scaled), cells.items()):
            array[index, rows] = np.nan
        return replace(self, values=values, scaled=dict(zip(self.scaled, scaled, strict=True)))

    def amounts(self, index: int, with_masses: bool = False) -> Ints:
        """The rows in which a column has a value to learn from."""
        common = np.isin(self.values[index], () if with_masses else self.inputs[index].masses)
        return np.flatnonzero(~np.isnan(self.values[index]) & ~common)


def train(sample: Sample, index: int, chosen: list[int]) -> Predictor:
    rows = amounts = sample.amounts(index)
    if not chosen or len(rows) < FEWEST_ROWS:
        return Predictor()
    rows, power, regression = _with_masses(sample, index, chosen) or _on_best_scale(sample, index, chosen, rows)
    folds = sample.folds[rows]
    target, least = sample.scaled[power][index, rows], _least_spread(sample.inputs[index], power)
    held_out = [(folds == fold) & ~sample.repeated[rows] for fold in range(sample.fold_count)]
    scaled, sizes = sample.scaled[power][chosen][:, rows], [sample.inputs[at].size for at in chosen]
    orders = [_levels_by_target(own, size, target) for own, size in zip(scaled, sizes, strict=True)]
    described, features = _features(chosen, sizes, scaled, orders, regression, target)
    parts = [_fold(regression.without(out), orders) for out in held_out]
    points, doubt = np.empty((len(chosen) + 1, len(rows))), np.empty(len(rows))
    for fold, part in enumerate(parts):
        own = folds == fold
        points[:, own], doubt[own] = with_line(part, described, features[:, own])
    points[[at for at, size in enumerate(sizes) if size * _ROWS_PER_LEVEL > len(rows)]] = 0
    residuals, sure = target - points[-1], regression.spread**2 / (regression.variances + doubt)
    booster = Booster(points, sure, held_out, folds)
    rest, gains = _rest(booster, residuals, least)
    bend = booster.out_of_fold(rest)
    left = np.abs(residuals - bend)
    spreads, sound = _log_spread(booster, left, least), target[left <= np.quantile(left, 0.97)]
    return Predictor(
        power=power,
        features=described.model_copy(
            update={"curved": described.curved + gains[:-1] / max(gains.sum(), 1e-300) * bend.var()}
        ),
        folds=[p.model_copy(update={"rest": r, "log_spread": s}) for p, r, s in zip(parts, rest, spreads, strict=True)],
        with_masses=len(rows) > len(amounts),
        seen=(sound.min(), sound.max()),
        equality=bool(np.average(np.abs(residuals) < least / 2, weights=sure) > _EQUALITY),
    )


def _least_spread(column: Input, power: Power) -> float:
    """On the scale: that of rounding, or a thousandth of the column's spread."""
    at = np.array(max(abs(column.middle), column.spread))
    return max(float(max(column.step / 3, column.spread / 1000) / column.stretch(at, power)), 1e-14)


def _regression(sample: Sample, index: int, chosen: list[int], rows: Ints, power: Power) -> Regression:
    scaled, sizes = sample.scaled[power], np.array([sample.inputs[at].size for at in chosen])
    return Regression(scaled[chosen][:, rows], sizes, scaled[index, rows], _least_spread(sample.inputs[index], power))


def _with_masses(sample: Sample, index: int, chosen: list[int]) -> tuple[Ints, Power, Regression] | None:
    """All rows with a value, if an exact sum holds in those of a point mass as in the others."""
    if not (column := sample.inputs[index]).masses:
        return None
    rows = sample.amounts(index, with_masses=True)
    fit, common = _regression(sample, index, chosen, rows, 1), np.isin(sample.values[index, rows], column.masses)
    exact = np.abs(fit.residuals) < 2 * _least_spread(column, 1)
    return (rows, 1, fit) if common.any() and min(exact[common].mean(), exact[~common].mean()) > 0.8 else None


def _on_best_scale(sample: Sample, index: int, chosen: list[int], rows: Ints) -> tuple[Ints, Power, Regression]:
    """That on which the values are likeliest, under Student's t with a spread that follows the prediction."""

    def loss(power: Power) -> float:
        fit, local = fits[power], np.ones(len(few))
        squares = np.minimum(fit.residuals**2 / fit.variances / fit.freedom, 1e4)
        order = np.argsort(sample.scaled[power][index, few] - fit.residuals)
        for part in np.array_split(order, np.clip(len(few) // 100, 1, 6)):
            local[part] = max(np.median(squares[part]) / 0.455, 0.1)  # the median of a chi-square
        widths = np.sqrt(fit.variances * local) * sample.inputs[index].stretch(sample.values[index, few], power)
        return float(np.mean(2 * np.log1p(squares / local / 2.5) + np.log(widths)) + _FOR_LOGS * power)

    few = rows[:_ROWS_FOR_SCALE]
    fits = {power: _regression(sample, index, chosen, few, power) for power in sample.scaled}
    power = min(fits, key=loss)
    return rows, power, fits[power] if len(few) == len(rows) else _regression(sample, index, chosen, rows, power)


def _levels_by_target(levels: Floats, size: int, target: Floats) -> Ints:
    """In order of their rows' mean rank in the target, drawn towards the middle where they have few."""
    known = ~np.isnan(levels) & bool(size)
    own, ranks = levels[known].astype(np.intp), np.sort(target).searchsorted(target[known]) - len(target) / 2
    return np.argsort(np.bincount(own, ranks, size) / (np.bincount(own, minlength=size) + 1), kind="stable")


def _features(
    chosen: list[int], sizes: list[int], scaled: Floats, orders: Sequence[Ints], regression: Regression, target: Floats
) -> tuple[Features, Floats]:
    """Their description, from the rows that fit, and their values in all rows, with stand-ins for the unknown."""
    from scipy.special import ndtri

    ranks = np.concatenate([np.argsort(order) for order in orders]).astype(float)
    effects = zip(regression.without().effects, scaled, strict=True)
    curved = np.array(
        [own[levels[~np.isnan(levels)].astype(int)].var() if len(own) else 0.0 for own, levels in effects]
    )
    features = ranked(scaled, sizes, ranks)
    gappy = np.isnan(features).sum(axis=0) > 0
    fitting = np.flatnonzero(regression.weights > 0.02 * regression.spread**2 / regression.variances)[:3000]
    quantiles, normal = np.zeros((len(chosen), len(_SHARES))), np.zeros((len(chosen), len(fitting)))
    for at, values in enumerate(features[:, fitting]):
        order = np.argsort(values)[: np.count_nonzero(~np.isnan(values))]
        if len(ascending := values[order]):
            quantiles[at] = ascending[(_SHARES * len(order)).astype(int)]
            places = ascending.searchsorted(ascending) + ascending.searchsorted(ascending, "right")
            normal[at, order] = ndtri(places / (2 * len(order)))
    weights = np.where(gappy[fitting], 0.02, 1.0)
    weights /= weights.sum()
    precision = np.linalg.inv(0.995 * (normal * weights) @ normal.T + 0.005 * np.eye(len(chosen)))
    line = (target - regression.residuals)[fitting]
    slopes = precision @ (normal * weights) @ (line - line @ weights)
    described = Features(
        inputs=chosen,
        sizes=sizes,
        ranks=ranks,
        quantiles=quantiles,
        precision=precision,
        slopes=slopes,
        curved=np.nan_to_num(curved),
    )
    if gappy.any():
        features[:, gappy] = described.filled(features[:, gappy]).reshape(len(chosen), 2, -1).mean(axis=1)
    return described, features


def _fold(linear: Linear, orders: Sequence[Ints]) -> Fold:
    effects, doubts = (np.concatenate([*map(np.take, own, orders)]) for own in (linear.effects, linear.doubts))
    none = Trees.constant(0.0)
    return Fold(
        intercept=linear.intercept, slopes=linear.slopes, effects=effects, doubts=doubts, rest=none, log_spread=none
    )


def _rest(booster: Booster, residuals: Floats, least: float) -> tuple[list[Trees], Floats]:
    """Under Huber's loss, so that a wrong value pulls no harder than a far one. Also each feature's gain."""
    weights, count = booster.weights, len(residuals)
    if count >= _ROWS_FOR_TREES and np.quantile(np.abs(residuals), 0.95) > 3 * least:
        unit = max(robust_spread(residuals[weights >= np.median(weights)]), least)
        target = np.clip(residuals / unit, -1e3, 1e3)
        settings = {"objective": "huber", "alpha": 2.5, "metric": "l1", "max_depth": 4, "lambda_l2": 3}
        settings |= {"min_data_in_leaf": min(10, count // 30 + 3)}
        least_gain = 0.002 * np.average(np.minimum(np.abs(target), 5), weights=weights)
        if grown := booster.grow(target, settings, 80, np.average(np.abs(target), weights=weights), least_gain):
            return [trees.rescaled(unit) for trees in grown.trees], grown.gains
    return [Trees.constant(0.0)] * len(booster.held_out), np.zeros(len(booster.points))


def _log_spread(booster: Booster, sizes: Floats, least: float) -> list[Trees]:
    """The trees fit the root of each residual's size, which a wrong value sways little."""
    roots = np.sqrt(np.hypot(sizes, least / 2))
    # A few wrong values that lie together would otherwise widen their own spread.
    highest = np.quantile(roots, 0.985)
    booster = replace(booster, weights=booster.weights * (roots <= _APART * highest))
    roots = np.minimum(roots, highest)
    mean = np.average(roots, weights=booster.weights)
    log_unit = 2 * np.log(mean / 0.822)  # the mean root of a standard normal's size
    if len(roots) >= _ROWS_FOR_TREES:
        settings = {"objective": "gamma", "metric": "gamma", "max_delta_step": 1, "max_depth": 3, "lambda_l2": 10}
        settings |= {"min_data_in_leaf": max(25, len(roots) // 100)}
        if grown := booster.grow(roots / mean, settings, 24, 1.0, 0.0003):
            return [trees.rescaled(2, log_unit) for trees in grown.trees]
    return [Trees.constant(log_unit)] * len(booster.held_out)

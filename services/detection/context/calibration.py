"""Sets how far each column's residuals reach, from rows that its predictor did not learn from."""

import numpy as np

from ...base.parallel import each
from ...base.values import Floats
from ..rules.shape import DEFAULT_THRESHOLD
from .blame import judge
from .expectation import Expectation
from .model import ContextModel
from .predictor import Estimate, Predictor
from .reach import Reach
from .slips import surprise_if_wrong
from .training import Sample

_ERROR_SHARES = (0, 0.003, 0.007, 0.015, 0.03, 0.06, 0.12)
_USUAL_SHARE = 0.007
_BENEFIT_OF_DOUBT = 2.1
"""Minus the log of the factor by which each error counts against an account of the tails."""
_LEAST_EXCEPTIONS = 0.025
"""An equality has honest exceptions from this share of the rows on."""
_BEYOND_EXCEPTIONS = (0.85, 0.98), (3.0, 1.6)
"""Its band is then the narrower of these quantiles of their sizes, times these factors."""
_LEAST_GAIN = -0.02
"""A predictor goes if it explains the values worse than the column alone, by this mean log ratio."""


def calibrated(model: ContextModel, sample: Sample) -> ContextModel:
    """A first, rough reach finds the wrong cells, so that the second is not swayed by what they do to their rows."""
    indices, plain = range(len(model.expectations)), _estimates(model, sample, blaming=False)

    def rough(at: int) -> Expectation:
        own, rows = model.expectations[at], sample.amounts(at)
        if own.reach is None:
            return own
        residuals = np.sort(own.residuals(sample.values[at, rows], plain.of(at).in_rows(rows)))
        return own.but(reach=Reach.of_residuals(_without_furthest(residuals, _USUAL_SHARE)).widened(len(rows)))

    model = model.with_expectations([*map(rough, indices)])
    found = _estimates(model, sample, blaming=True)
    return model.with_expectations(each(lambda at: _final(model.expectations[at], sample, at, found.of(at)), indices))


def _estimates(model: ContextModel, sample: Sample, blaming: bool) -> Estimate:
    found = Estimate(*np.empty((2, len(model.expectations), len(sample.folds))))

    def estimate(fold: int) -> None:
        rows = np.flatnonzero(sample.folds == fold)
        values = sample.values.take(rows, axis=1)
        own = judge(model, values, fold).estimates if blaming else model.estimates(values, fold)
        found.centre[:, rows], found.spread[:, rows] = own

    each(estimate, range(model.folds), worthwhile=len(sample.folds) > 2000)
    return found


def _final(own: Expectation, sample: Sample, at: int, everywhere: Estimate) -> Expectation:
    rows = sample.amounts(at)
    values, estimates = sample.values[at, rows], everywhere.in_rows(rows)
    if own.reach is not None:
        own = _with_honest_reach(own, values, estimates)
        if np.clip(own.surprise_alone(values) - own.surprise(values, estimates), -3, 3).mean() < _LEAST_GAIN:
            own, estimates = own.but(reach=None, predictor=Predictor()), Estimate(0 * values, 0 * values + 1)
    if own.predictor.equality:
        own = own.but(
            spared=tuple(mass for mass in own.spared if not _foretold(own, mass, sample.values[at], everywhere))
        )
    ordinary = np.append(values[own.scores(values, estimates) <= DEFAULT_THRESHOLD], own.column.masses)
    return own.but(signed=not len(ordinary) or bool(ordinary.min() < 0))


def _with_honest_reach(own: Expectation, values: Floats, estimates: Estimate) -> Expectation:
    """The furthest residuals may be errors or a long tail. It takes the share of errors that makes all likeliest."""
    residuals, count = own.residuals(values, estimates), len(values)
    ascending, sizes = np.sort(residuals), np.abs(residuals)
    outer = np.argsort(-sizes)[: int(0.15 * count)]
    wrong = own.surprise_alone(values) + 1.5
    wrong[outer] = surprise_if_wrong(own, values[outer], estimates.in_rows(outer))

    def likelihood(share: float) -> float:
        honest = own.but(reach=Reach.of_residuals(_without_furthest(ascending, share))).surprise(values, estimates)
        share = max(share, _ERROR_SHARES[1])
        return float(np.logaddexp(np.log1p(-share) - honest, np.log(share) - _BENEFIT_OF_DOUBT - wrong).sum())

    share = max(np.unique(np.rint(np.multiply(_ERROR_SHARES, count))) / count, key=likelihood)
    sound = _without_furthest(ascending, share)
    own = own.but(reach=Reach.of_residuals(sound).widened(count))
    if not own.predictor.equality:
        return own
    # Exceptions that the row foretells have their wide spreads already.
    usual, kept = np.quantile(estimates.spread, 0.4), sizes <= np.abs(sound).max()
    sizes, tight = (sizes * estimates.spread)[kept], estimates.spread[kept] <= 3 * usual
    exceptions = sizes > 4 * usual
    if np.sum(exceptions & tight) < max(_LEAST_EXCEPTIONS * tight.sum(), 2):
        return own
    shares, factors = _BEYOND_EXCEPTIONS
    return own.but(exceptions=float(min(np.quantile(sizes[exceptions], shares) * factors) * (1 + 4 / exceptions.sum())))


def _without_furthest(ascending: Floats, share: float) -> Floats:
    ends = np.argsort(np.abs(ascending), kind="stable")[: len(ascending) - round(share * len(ascending))]
    return ascending[ends.min() : ends.max() + 1]


def _foretold(own: Expectation, mass: float, values: Floats, estimates: Estimate) -> bool:
    """As a total of 0 is, by parts that are all 0."""
    cells = np.flatnonzero(values == mass)
    odd = np.count_nonzero(own.but(spared=()).scores(values[cells], estimates.in_rows(cells)) > 2.5)
    return bool(odd <= max(0.02 * len(cells), min(2, len(cells) // 10)))

"""Sets how far each column's residuals reach, from rows that its predictor did not learn from."""

import numpy as np

from ...base.parallel import each
from ...base.values import Floats, Mask
from .blame import judge
from .contamination import split_off_errors, without_furthest
from .expectation import Expectation
from .model import ContextModel
from .predictor import Estimate, Predictor
from .reach import Reach
from .training import Sample

_USUAL_ERRORS = 0.007
_LEAST_EXCEPTIONS = 0.025
"""An equality has honest exceptions from this share of the rows on."""
_BEYOND_EXCEPTIONS = (0.85, 0.98), (3.0, 1.6)
"""Its band is then the narrower of these quantiles of their sizes, times these factors."""
_LEAST_GAIN = -0.02
"""A predictor goes if it explains the values worse than the column alone, by this mean log ratio."""


def calibrated(model: ContextModel, sample: Sample) -> tuple[ContextModel, Mask]:
    """Also the cells that were left out as errors, expectations x rows.

    A first, rough reach finds the wrong cells, so that the second is not swayed by what they do to their rows.
    """
    signed = [own.signed for own in model.expectations]
    model = model.with_expectations([own.but(signed=True) for own in model.expectations])
    indices, plain = range(len(model.expectations)), _estimates(model, sample, blaming=False)
    errors = np.zeros(plain.centre.shape, dtype=bool)

    def rough(at: int) -> Expectation:
        own = model.expectations[at]
        rows = sample.amounts(at, own.predictor.with_masses)
        if own.reach is None:
            return own
        residuals = np.sort(own.residuals(sample.values[at, rows], plain.of(at).in_rows(rows)))
        return own.but(reach=Reach.of_residuals(without_furthest(residuals, _USUAL_ERRORS)).widened(len(rows)))

    def final(at: int) -> Expectation:
        own = model.expectations[at]
        rows = sample.amounts(at, own.predictor.with_masses)
        if own.reach is not None:
            own, errors[at, rows] = split_off_errors(own, sample.values[at, rows], found.of(at).in_rows(rows))
            rows = rows[~errors[at, rows]]
            own = _with_reach(own, sample.values[at, rows], found.of(at).in_rows(rows))
        return own.but(signed=signed[at] or _explains_negatives(own, sample.values[at], found.of(at)))

    model = model.with_expectations([*map(rough, indices)])
    found = _estimates(model, sample, blaming=True)
    return model.with_expectations(each(final, indices)), errors


def _estimates(model: ContextModel, sample: Sample, blaming: bool) -> Estimate:
    found = Estimate(*np.empty((2, len(model.expectations), len(sample.folds))))

    def estimate(fold: int) -> None:
        rows = np.flatnonzero(sample.folds == fold)
        values = sample.values.take(rows, axis=1)
        own = judge(model, values, fold).estimates if blaming else model.estimates(values, fold)
        found.centre[:, rows], found.spread[:, rows] = own

    each(estimate, range(model.folds), worthwhile=len(sample.folds) > 2000)
    return found


def _with_reach(own: Expectation, values: Floats, estimates: Estimate) -> Expectation:
    """From sound values."""
    residuals = own.residuals(values, estimates)
    own = own.but(reach=Reach.of_residuals(np.sort(residuals)).widened(len(values)), exceptions=0.0)
    if np.clip(own.surprise_alone(values) - own.surprise(values, estimates), -3, 3).mean() < _LEAST_GAIN:
        return own.but(reach=None, predictor=Predictor())
    # Exceptions that the row foretells have their wide spreads already.
    usual, sizes = np.quantile(estimates.spread, 0.4), np.abs(residuals * estimates.spread)
    tight, exceptions = estimates.spread <= 3 * usual, sizes > 4 * usual
    if not own.predictor.equality or np.sum(exceptions & tight) < max(_LEAST_EXCEPTIONS * tight.sum(), 2):
        return own
    shares, factors = _BEYOND_EXCEPTIONS
    return own.but(exceptions=float(min(np.quantile(sizes[exceptions], shares) * factors) * (1 + 4 / exceptions.sum())))


def _explains_negatives(own: Expectation, values: Floats, estimates: Estimate) -> bool:
    """Whether a row explains a negative value, as it does a loss."""
    cells = np.flatnonzero(values < 0) if own.reach else np.empty(0, int)
    negative = estimates.in_rows(cells)
    return bool(np.any((own.expected(negative) < 0) & (own.scores(values[cells], negative) < 2.5)))

"""Tells errors from a long tail among a column's furthest residuals, so that errors cannot hide one another."""

import numpy as np

from ...base.values import Floats, Ints, Mask
from .expectation import Expectation
from .predictor import Estimate
from .reach import Reach
from .slips import RESCALINGS, Kind, errors_behind, surprise_if_wrong

_SHARES = (0, 0.003, 0.007, 0.015, 0.03, 0.06, 0.12)
_OUTER = 0.3
"""The share of the cells, furthest first, that may be errors. The others show the shape of the bulk."""
_BENEFIT_OF_DOUBT = 2.4
"""Minus the log of the factor by which each error of any kind counts against its account."""
_TEMPER = 2.0
"""The shares are averaged by their likelihoods to one over this power, as the likeliest alone jumps about."""
_MOST_CREDITED = 0.01
"""More errors than this share do not make each one likelier, or a small group with its own ways would pass for them."""
_HABIT = 0.05
"""The share of the cells that a repeated slip is supposed to fill."""
_FOR_A_HABIT = 2.0
"""The log odds that it takes to believe in one."""
_LEAST_REPEATS, _LEAST_SHARE = 3, 0.008
_LEAST_STEPS = 5
"""Among small counts every value is a multiple of another, so a slip must move one further than this."""
_WAY = np.array([0.45, 0.75, 1.3])
"""The ends of the valley and of the heap, as shares of the way from the expected value to the slipped one."""


def split_off_errors(own: Expectation, values: Floats, estimates: Estimate) -> tuple[Expectation, Mask]:
    """The expectation with its repeated slip, if any, and the cells taken for errors."""
    likelihood, wrong = _of_any_kind(own, values, estimates)
    if (found := _repeated_slip(own, values, estimates)) is None:
        return own, wrong
    habit, cells, densities = found
    share, rest = len(cells) / len(values), np.setdiff1d(np.arange(len(values)), cells)
    of_rest, others = _of_any_kind(own, values[rest], estimates.in_rows(rest))
    if of_rest + len(rest) * np.log1p(-share) + np.log(share * densities).sum() < likelihood + _FOR_A_HABIT:
        return own, wrong
    wrong[cells], wrong[rest] = True, others
    return own.but(habit=habit), wrong


def _repeated_slip(own: Expectation, values: Floats, estimates: Estimate) -> tuple[int, Ints, Floats] | None:
    """As when some rows were entered in another unit: the slip, the cells that it explains, and how well."""
    if not (heaps := _heaps(values, own.expected(estimates))).any():
        return None
    bulk, outer = _bulk(own, values, estimates)
    far, theirs = values[outer], estimates.in_rows(outer)
    behind = errors_behind(bulk, far, theirs)
    by_slip, originals = behind.given_slip[: len(heaps)] * heaps[:, None], behind.originals[: len(heaps)]
    repeats = (_HABIT * by_slip > np.exp(-bulk.surprise(far, theirs))) & (bulk.scores(originals, theirs) < 3)
    repeats &= np.abs(far - originals) > _LEAST_STEPS * own.column.step
    habit = int((repeats * by_slip * np.abs(far)).sum(axis=1).argmax())
    if repeats[habit].sum() < max(_LEAST_REPEATS, _LEAST_SHARE * len(values)):
        return None
    return habit, outer[repeats[habit]], by_slip[habit, repeats[habit]]


def _of_any_kind(own: Expectation, values: Floats, estimates: Estimate) -> tuple[float, Mask]:
    """The furthest cells that, taken for errors, make all the values likeliest, behind that log likelihood."""
    residuals, (bulk, outer) = own.residuals(values, estimates), _bulk(own, values, estimates)
    ascending, outer = np.sort(residuals), outer[: len(outer) // 2]
    if_wrong = own.surprise_alone(values) + 1.5
    if_wrong[outer] = surprise_if_wrong(bulk, values[outer], estimates.in_rows(outer))

    def likelihood(share: float) -> float:
        honest = own.but(reach=Reach.of_residuals(without_furthest(ascending, share))).surprise(values, estimates)
        share = max(share, _SHARES[1])
        prior = np.log(min(share, _MOST_CREDITED)) - _BENEFIT_OF_DOUBT
        return float(np.logaddexp(np.log1p(-share) - honest, prior - if_wrong).sum())

    shares = np.unique(np.rint(np.multiply(_SHARES, len(values)))) / len(values)
    likelihoods = np.array([*map(likelihood, shares)])
    share = np.average(shares, weights=np.exp((likelihoods - likelihoods.max()) / _TEMPER))
    return likelihoods.max(), np.abs(residuals) > np.abs(without_furthest(ascending, share)).max()


def _bulk(own: Expectation, values: Floats, estimates: Estimate) -> tuple[Expectation, Ints]:
    """The expectation with tails that errors cannot sway, and the cells outside the bulk, furthest first."""
    residuals = own.residuals(values, estimates)
    return own.but(reach=Reach.of_bulk(residuals)), np.argsort(-np.abs(residuals))[: int(_OUTER * len(values))]


@np.errstate(all="ignore")
def _heaps(values: Floats, expected: Floats) -> Mask:
    """For each rescaling, whether values heap up where it would put them, past a valley. A mere tail only thins out."""
    ratios = np.sort(np.log(values / expected))

    def heap(kind: Kind) -> bool:
        if kind.factor > 0 and not kind.shift:
            valley, top = np.abs(np.diff(ratios.searchsorted(np.log(kind.factor) * _WAY)))
        else:
            way = (values - expected) / (expected * kind.factor + kind.shift - expected)
            valley, top = np.histogram(way[np.isfinite(way)], _WAY)[0]
        return bool(top > 1.5 * valley + _LEAST_REPEATS)

    return np.array([*map(heap, RESCALINGS)])


def without_furthest(ascending: Floats, share: float) -> Floats:
    ends = np.argsort(np.abs(ascending), kind="stable")[: len(ascending) - round(share * len(ascending))]
    return ascending[ends.min() : ends.max() + 1]

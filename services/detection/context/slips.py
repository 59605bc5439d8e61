"""Weighs the ways in which a true value could have become the one in the cell, by Bayes's rule."""

from typing import NamedTuple

import numpy as np

from ...base.values import Floats, Ints
from .expectation import Expectation
from .predictor import Estimate


class Kind(NamedTuple):
    words: str
    """Completes "It may be 12.5, ..."."""
    prior: float
    """About its share of all errors."""
    factor: float = 1.0
    """The cell is the true value times this, plus `shift`."""
    shift: float = 0.0


def _units(small: str, large: str, prior: float, factor: float, shift: float = 0.0) -> tuple[Kind, Kind]:
    return (
        Kind(f"written in {small} and not {large}", prior, factor, shift),
        Kind(f"written in {large} and not {small}", prior, 1 / factor, -shift / factor),
    )


RESCALINGS = (
    *(
        Kind("written with the decimal point misplaced", prior, 10.0 ** (side * places))
        for places, prior in ((1, 0.12), (2, 0.1), (3, 0.05))
        for side in (1, -1)
    ),
    Kind("written with the wrong sign", 0.04, -1),
    *_units("pounds", "kilograms", 0.025, 2.20462),
    *_units("centimetres", "inches", 0.025, 2.54),
    *_units("kilometres", "miles", 0.025, 1.609344),
    *_units("feet", "metres", 0.005, 3.28084),
    *_units("minutes", "hours", 0.003, 60),
    *_units("°F", "°C", 0.003, 1.8, 32),
)
_PLACES = 3
"""Of the leading digits; a slip in any other is too small to be flagged."""
KINDS = (
    *RESCALINGS,
    *[Kind("written with two digits swapped", 0.1)] * _PLACES,
    *[Kind("written with one digit wrong", 0.002)] * (9 * (_PLACES - 1)),
)
_PRIORS, _FACTORS, _SHIFTS = np.array([kind[1:] for kind in KINDS]).T[:, :, None]
_ANOTHER_ROW, _ANYTHING, _NEAR = 0.15, 0.05, 0.05
"""The shares of errors that are some other row's value, a number of any size, and a miss of any size."""
_STAND_IN = 0.02
"""The share that are a 0 or a 1 put in for want of a value, which no slip should be read into."""
_HONEST = 100
"""Sound cells for each wrong one."""
_SURE, _ORDINARY = 0.9, 2.5
"""A slip is named if it is this likely, and undoing it brings the score below this."""
_WEIGHED_FROM, _WEIGHT, _USUAL_EVIDENCE = 2.8, 0.7, -1.3
"""From this score on, a cell's score moves by this much for each unit of evidence above the usual."""
_LEAST_IF_FAR_OUT = -0.7
"""A value that Auto would flag is hardly excused by there being no common slip to explain it."""


class Named(NamedTuple):
    """The cells in which one slip is far likelier than all else."""

    cells: Ints
    kinds: Ints
    """Indices into `KINDS`."""
    originals: Floats


class Errors(NamedTuple):
    originals: Floats
    """Kinds x cells: the value before the slip."""
    given_slip: Floats
    """The density of the cell's value, had it slipped so."""
    by_slip: Floats
    """The same, times the slip's share of all errors."""
    in_all: Floats


def surprise_if_wrong(expectation: Expectation, values: Floats, estimate: Estimate) -> Floats:
    """As `Expectation.surprise`, were the value known to be an error."""
    return -np.log(errors_behind(expectation, values, estimate).in_all)


@np.errstate(all="ignore")
def weigh(expectation: Expectation, values: Floats, estimate: Estimate) -> tuple[Floats, Named]:
    """The spreads, drawn in where an error would well explain the value and let out where none would, and the slips."""
    spread, cells = estimate.spread.copy(), expectation.beyond(values, estimate, _WEIGHED_FROM)
    values, own = values[cells], estimate.in_rows(cells)
    originals, _, by_slip, wrong = errors_behind(expectation, values, own)
    if reach := expectation.reach:
        residuals = expectation.residuals(values, own)
        scores, evidence = reach.scores(residuals), np.log(expectation.widths(values, own, residuals) * wrong)
        lowest, highest = expectation.fences_alone
        least = np.where((values < lowest) | (values > highest), _LEAST_IF_FAR_OUT, -6)
        shift = _WEIGHT * np.nan_to_num(evidence - _USUAL_EVIDENCE).clip(least, 6)
        weighed = np.maximum(scores + shift * np.minimum((scores - _WEIGHED_FROM) / 0.6, 1), _WEIGHED_FROM)
        factors = np.where(residuals < 0, *np.divide(reach.at(scores), reach.at(weighed)))
        spread[cells] *= np.where(scores > _WEIGHED_FROM, factors, 1)
    kinds, originals = by_slip.argmax(axis=0), expectation.holdable(originals)
    best = originals[kinds, np.arange(len(cells))]
    stand_in = _STAND_IN * np.isin(np.abs(values), (0, 1)) / max(expectation.column.step, 1)
    total = wrong + stand_in + _HONEST * np.exp(-expectation.surprise(values, own))
    sure = ((by_slip * (originals == best)).sum(axis=0) > _SURE * total) & (expectation.scores(best, own) < _ORDINARY)
    return spread, Named(cells[sure], kinds[sure].astype(np.int32), best[sure])


@np.errstate(all="ignore")
def errors_behind(expectation: Expectation, values: Floats, estimate: Estimate) -> Errors:
    column, count = expectation.column, len(RESCALINGS)
    originals = np.vstack([(values - _SHIFTS[:count]) / _FACTORS[:count], *_retyped(values, expectation.parts)])
    densities = np.exp(-expectation.surprise(originals, estimate))
    possible = (originals != values) & (expectation.signed | (originals >= 0)) & np.isfinite(densities)
    given_slip = np.where(possible, densities / np.abs(_FACTORS), 0)
    by_slip = given_slip * (_PRIORS + (np.arange(len(KINDS)) == expectation.habit)[:, None])
    expected = np.abs(expectation.expected(estimate)) + column.step + column.spread / 100
    miss = np.abs(values - expectation.expected(estimate)) + expected / 50
    unexplained = (
        _ANOTHER_ROW * np.exp(-expectation.surprise_alone(values))
        + _ANYTHING / (4 * (np.abs(values - column.middle) + column.spread))
        + _NEAR / (3 * miss * (1 + miss / expected))
    )
    return Errors(originals, given_slip, by_slip, by_slip.sum(axis=0) + np.nan_to_num(unexplained) + 1e-300)


def _retyped(values: Floats, parts: float | None) -> list[Floats]:
    """Each value with two neighbouring digits swapped, from a dropped leading zero on; then with one changed."""
    places = 10.0 ** (np.floor(np.log10(np.abs(values))) + 1 - np.arange(_PLACES + 1)[:, None])
    digits = np.floor(np.abs(values) / places + 1e-9) % 10
    steps = np.sign(values) * np.where(places * (parts or np.inf) > 0.999, places, np.nan)
    others = (digits[1:-1] + np.arange(1, 10)[:, None, None]) % 10
    others[:, 0] = np.where(others[:, 0] > 0, others[:, 0], np.nan)  # no number starts with a 0
    return [values + 9 * np.diff(digits, axis=0) * steps[1:], *(values + (others - digits[1:-1]) * steps[1:-1])]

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


_RESCALED = (
    *(
        Kind("with the decimal point moved", prior, 10.0 ** (side * places))
        for places, prior in ((1, 0.12), (2, 0.02), (3, 0.02))
        for side in (1, -1)
    ),
    Kind("with its sign changed", 0.04, -1),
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
    *_RESCALED,
    *[Kind("with two digits swapped", 0.1)] * _PLACES,
    *[Kind("with one digit mistyped", 0.002)] * (9 * (_PLACES - 1)),
)
_PRIORS, _FACTORS, _SHIFTS = np.array([kind[1:] for kind in KINDS]).T[:, :, None]
_ANOTHER_ROW, _ANYTHING = 0.15, 0.05
"""The shares of errors that are some other row's value, and that are nothing in particular."""
_HONEST = 100
"""Sound cells for each wrong one."""
_SURE, _ORDINARY = 0.9, 2.5
"""A slip is named if it is this likely, and undoing it brings the score below this."""
_WEIGHED_FROM, _WEIGHT, _USUAL_EVIDENCE = 2.4, 0.55, -1.1
"""From this score on, a cell's score moves by this much for each unit of evidence above the usual."""


class Named(NamedTuple):
    """The cells in which one slip is far likelier than all else."""

    cells: Ints
    kinds: Ints
    """Indices into `KINDS`."""
    originals: Floats


class _Errors(NamedTuple):
    originals: Floats
    """Kinds x cells: the value before the slip."""
    by_slip: Floats
    """The density of the cell's value, by way of each slip."""
    in_all: Floats


def surprise_if_wrong(expectation: Expectation, values: Floats, estimate: Estimate) -> Floats:
    """As `Expectation.surprise`, were the value known to be an error."""
    return -np.log(_errors(expectation, values, estimate).in_all)


@np.errstate(all="ignore")
def weigh(expectation: Expectation, values: Floats, estimate: Estimate) -> tuple[Floats, Named]:
    """The spreads, drawn in where an error would well explain the value and let out where none would, and the slips."""
    spread, cells = estimate.spread.copy(), expectation.beyond(values, estimate, _WEIGHED_FROM)
    values, own = values[cells], estimate.in_rows(cells)
    originals, by_slip, wrong = _errors(expectation, values, own)
    if reach := expectation.reach:
        residuals = expectation.residuals(values, own)
        scores, evidence = reach.scores(residuals), np.log(expectation.widths(values, own, residuals) * wrong)
        shift = _WEIGHT * np.nan_to_num(evidence - _USUAL_EVIDENCE).clip(-6, 6)
        weighed = np.maximum(scores + shift * np.minimum((scores - _WEIGHED_FROM) / 0.6, 1), _WEIGHED_FROM)
        spread[cells] *= np.where(residuals < 0, *np.divide(reach.at(scores), reach.at(weighed)))
    kinds, originals = by_slip.argmax(axis=0), expectation.holdable(originals)
    best = originals[kinds, np.arange(len(cells))]
    total = wrong + _HONEST * np.exp(-expectation.surprise(values, own))
    sure = ((by_slip * (originals == best)).sum(axis=0) > _SURE * total) & (expectation.scores(best, own) < _ORDINARY)
    return spread, Named(cells[sure], kinds[sure].astype(np.int32), best[sure])


@np.errstate(all="ignore")
def _errors(expectation: Expectation, values: Floats, estimate: Estimate) -> _Errors:
    column, count = expectation.column, len(_RESCALED)
    originals = np.vstack([(values - _SHIFTS[:count]) / _FACTORS[:count], *_retyped(values, expectation.parts)])
    densities = np.exp(-expectation.surprise(originals, estimate))
    possible = (originals != values) & (expectation.signed | (originals >= 0)) & np.isfinite(densities)
    by_slip = np.where(possible, densities * (_PRIORS / np.abs(_FACTORS)), 0)
    anywhere = 1 / (4 * (np.abs(values - column.middle) + column.spread))
    unexplained = _ANOTHER_ROW * np.exp(-expectation.surprise_alone(values)) + _ANYTHING * anywhere
    return _Errors(originals, by_slip, by_slip.sum(axis=0) + unexplained + 1e-300)


def _retyped(values: Floats, parts: float | None) -> list[Floats]:
    """Each value with two neighbouring digits swapped, from a dropped leading zero on; then with one changed."""
    places = 10.0 ** (np.floor(np.log10(np.abs(values))) + 1 - np.arange(_PLACES + 1)[:, None])
    digits = np.floor(np.abs(values) / places + 1e-9) % 10
    steps = np.sign(values) * np.where(places * (parts or np.inf) > 0.999, places, np.nan)
    others = (digits[1:-1] + np.arange(1, 10)[:, None, None]) % 10
    return [values + 9 * np.diff(digits, axis=0) * steps[1:], *(values + (others - digits[1:-1]) * steps[1:-1])]

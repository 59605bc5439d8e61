"""Finds values such as -999 at either end of a column that look like "not measured" rather than a measurement."""

import numpy as np

from ...base.values import Floats, Ints, Mask
from ...stats.sorted_values import SortedValues
from .ranks import value_at

_MOST_AT_AN_END = 3
"""Surveys stack their codes: 97 refused, 98 unknown, 99 not asked."""
_BEYOND_CHANCE = 10
_TOP_OF_A_SCALE = 12
"""Beside ratings or months, 99 is a code. Beside 10 and 25 it may well be a price."""
_GRADES, _GRADED_ROWS = 8, 20


def _shapes() -> Floats:
    nines = [10**digits - 1 for digits in range(2, 13)]
    either_sign = [
        *(nine - less for nine in nines for less in (0, 1, 2)),
        *(nine // 9 * digit for nine in nines for digit in (7, 8)),
        *(float(f"{nine}.{decimals}") for nine in nines for decimals in ("9", "99", "999")),
        *(2**bits - less for bits in (15, 31) for less in (0, 1)),
        *(2**bits - 1 for bits in (16, 32)),
    ]
    round_ones = [digit * 10**zeros for digit in (1, 2, 9) for zeros in range(2, 7)]
    negative = [1, 2, 3, 7, 8, 9, 9.9, 9.99, 111, 666, 1111, 6666, 999.25, *round_ones, *either_sign]
    return np.unique([*either_sign, *(-size for size in negative)])


CODE_SHAPES = _shapes()
"""The numbers that people and instruments write for a missing value, ascending."""


def without_codes(ordered: SortedValues) -> SortedValues:
    """Each group less the likely codes at its ends, however many of its rows they fill."""

    def compute() -> SortedValues:
        # Values that remembered themselves would stay in memory until the next garbage collection.
        whole = SortedValues(ordered.values, ordered.starts, ordered.stops)
        if not len(ordered.values):
            return whole
        with np.errstate(all="ignore"):
            # A code at the far end would pass for the span of the real values, so the top is judged both ways.
            return _peel(_peel(_peel(whole, top=True), top=False), top=True)

    return ordered.remember("without codes", compute)


def codes_in(ordered: SortedValues) -> list[float]:
    """What `without_codes` takes off an ungrouped column, ascending."""
    real = without_codes(ordered)
    ends = (ordered.values[: real.starts[0]], ordered.values[real.stops[0] :])
    return [code for end in ends for code in CODE_SHAPES[code_counts(end) > 0].tolist()]


def code_counts(ascending: Floats) -> Ints:
    """How often each of `CODE_SHAPES` occurs."""
    return ascending.searchsorted(CODE_SHAPES, "right") - ascending.searchsorted(CODE_SHAPES)


def _end(ordered: SortedValues, top: bool) -> Floats:
    return np.where(ordered.counts > 0, value_at(ordered, (ordered.counts - 1) * top), np.nan)


def _peel(ordered: SortedValues, top: bool) -> SortedValues:
    """Takes code-shaped values off one end, down to the last that stands apart from what is left."""
    kept = rest = ordered
    shaped = np.ones(len(ordered.starts), dtype=bool)
    for _ in range(_MOST_AT_AN_END):
        code = _end(rest, top)
        shaped &= CODE_SHAPES.take(CODE_SHAPES.searchsorted(code), mode="clip") == code
        if not shaped.any():
            break
        run = rest.between(code, code)
        rest = SortedValues(rest.values, *((rest.starts, run.starts) if top else (run.stops, rest.stops)))
        apart = shaped & _stands_apart(code, ordered, rest, top)
        kept = SortedValues(
            kept.values, np.where(apart, rest.starts, kept.starts), np.where(apart, rest.stops, kept.stops)
        )
    return kept


def _stands_apart(code: Floats, whole: SortedValues, rest: SortedValues, top: bool) -> Mask:
    nearest = _end(rest, top)
    coded = whole.counts - rest.counts
    gap, span = np.abs(code - nearest), np.abs(nearest - rest.quantile(0.05 if top else 0.95))
    # Short numbers turn up by chance, so they must repeat.
    telling = ((np.abs(code) >= 99) | (coded >= 3)) & (span > 0)
    far, run = (gap > 1.5 * span) & (rest.counts >= 3), rest.between(nearest, nearest)
    if top:
        middle = rest.quantile(0.5)
        prices = _price_like(nearest) & _price_like(middle)
        # A price list leaps from 25 to 99. Ages and heights creep up, and do not pile up again beyond a gap.
        graded = (coded >= 2) & (rest.counts >= _GRADED_ROWS) & (span >= _GRADES * _step_up(rest, middle))
        far |= graded & (coded > 2 * run.counts) & (gap > 0.75 * span)
        return telling & far & (code > 0) & ((code > 100) | (nearest <= _TOP_OF_A_SCALE) | graded) & ~prices
    # The only negative value needs no wide gap, unless it merely continues a scale such as -1, 0, 1.
    skips = gap > 1.9 * _step_up(rest, nearest)
    piled = (coded > 2 * run.counts) & (span > 10)
    # A few readings of -2 just below a range of 1 to 29 are cold days.
    off_scale = (gap > span / 4) | (span > -100 * code) | (coded >= _BEYOND_CHANCE)
    only_negative = (nearest >= 0) & (coded >= 2) & ((code <= -99) | ((skips | piled) & off_scale))
    return telling & (code < 0) & (far | only_negative)


def _step_up(ordered: SortedValues, values: Floats) -> Floats:
    """From each group's value to the next larger one."""
    return ordered.values.take(ordered.between(values, values).stops, mode="clip") - values


def _price_like(values: Floats) -> Mask:
    """Among prices such as 19 and 4.99, a 999 is one more price."""
    return ((values % 10 == 9) & (values > 9)) | (np.rint(values * 100) % 100 == 99)

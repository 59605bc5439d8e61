"""A first look at a column: how much its outliers matter, and whether they look like codes or unit slips."""

from dataclasses import dataclass

import numpy as np

from ...base.values import Floats
from ...stats.sorted_values import SortedValues
from ...tables.column import Column
from ..rules.auto import Auto
from ..rules.likely_codes import CODE_SHAPES, code_counts, codes_in
from ..rules.ranks import count_of
from ..rules.shape import DEFAULT_THRESHOLD, shape_of
from .apart import count_apart
from .effect import effect_outside
from .slips import Slip, slips_among

__all__ = ["Code", "Slip", "Triage", "triage"]

# What each sign of an error adds to the weight, on the scale of `effect_outside`.
_CODE, _INFINITY, _SLIP, _ZERO, _APART = 2.0, 2.0, 1.0, 1.0, 0.25
_MOST_FOR_A_TAIL = 0.25


@dataclass(frozen=True)
class Code:
    """A value that probably stands for "not measured"."""

    value: float
    count: int


@dataclass(frozen=True)
class Triage:
    weight: float = 0.0
    """How much the outliers matter, comparable across columns: 0 with none, and under 0.25 for a mere long tail."""
    codes: tuple[Code, ...] = ()
    """The commonest first."""
    slips: tuple[Slip, ...] = ()
    zeros: int = 0
    """How many zeros lie far below values that are otherwise positive, such as a length of 0."""

    @property
    def not_measured(self) -> list[float]:
        """The values that probably stand for a blank."""
        return [code.value for code in self.codes] + [0.0] * bool(self.zeros)


def triage(column: Column) -> Triage:
    return column.cache.keep("triage", lambda: _triage(column.ordered))


@np.errstate(all="ignore")
def _triage(ordered: SortedValues) -> Triage:
    values, weight = ordered.values, _INFINITY * bool(ordered.infinite)
    if not len(values) or values[0] == values[-1]:
        return Triage(weight)
    shape = shape_of(ordered)
    real = shape.values.ordered
    ordinary = real.between(*Auto().fences(ordered, {"threshold": DEFAULT_THRESHOLD}))
    median, measured, usual = float(shape.median[1, 0]), real.group(0), ordinary.group(0)
    lows = count_apart(measured, median, int(ordinary.starts[0] - real.starts[0]), top=False)
    highs = count_apart(measured, median, int(real.stops[0] - ordinary.stops[0]), top=True)
    low, high = measured[:lows], measured[len(measured) - highs :]

    codes = _codes(ordered, low, high)
    slips = slips_among(high if median > 0 else low, usual, [code.value for code in codes])
    # A tail that runs down to zero, as waiting times do, makes a zero possible.
    zeros = count_of(measured, 0) if usual[0] > 0 and shape.tails.at(DEFAULT_THRESHOLD)[0, 0] < 0 else 0

    weight += _CODE * bool(codes) + _SLIP * bool(slips) + _ZERO * bool(zeros) + _APART * bool(lows + highs)
    weight += effect_outside(values, int(real.starts[0]) + lows, int(real.stops[0]) - highs)
    flagged = effect_outside(values, int(ordinary.starts[0]), int(ordinary.stops[0]))
    return Triage(weight + _MOST_FOR_A_TAIL * flagged / (1 + flagged), codes, slips, zeros)


def _codes(ordered: SortedValues, *ends: Floats) -> tuple[Code, ...]:
    """The codes at the very ends, and those that make up most of what stands apart, with something wilder beyond."""
    found = set(codes_in(ordered))
    for end in ends:
        counts = code_counts(end)
        found.update(CODE_SHAPES[(counts >= 3) & (2 * counts >= len(end))].tolist())
    codes = (Code(value, count_of(ordered.values, value)) for value in sorted(found))
    return tuple(sorted(codes, key=lambda code: -code.count))

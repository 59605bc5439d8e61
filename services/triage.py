"""A first look at a column: how much its outliers matter, and whether they look like codes or unit slips."""

from dataclasses import dataclass

import numpy as np

from .column import Column
from .detection.rules.auto import Auto
from .detection.rules.likely_codes import without_codes
from .detection.rules.tails import USUAL_REACH
from .sample import Sample


@dataclass(frozen=True)
class Code:
    """A value that probably stands for "not measured"."""

    value: float
    count: int


@dataclass(frozen=True)
class Slip:
    """Values that were probably entered in a unit `factor` times too small, such as pence for pounds."""

    factor: int
    count: int
    example: float


@dataclass(frozen=True)
class Triage:
    weight: float = 0.0
    """How much the outliers matter; 0 when there are none. Comparable across columns."""
    codes: tuple[Code, ...] = ()
    slips: tuple[Slip, ...] = ()


def triage(column: Column) -> Triage:
    return column.shelf.keep("triage", lambda: _triage(column.sample))


def _triage(sample: Sample) -> Triage:
    if not len(sample.values):
        return Triage()
    real = without_codes(sample)
    ends = np.concatenate([sample.values[: real.starts[0]], sample.values[real.stops[0] :]])
    codes = tuple(Code(float(v), int(n)) for v, n in zip(*np.unique(ends, return_counts=True), strict=True))
    ordinary = real.between(*Auto().fences(sample, {"threshold": USUAL_REACH}))
    return Triage(1 - int(ordinary.counts[0]) / len(sample.values), codes)

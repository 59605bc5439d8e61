"""What goes into the fit of a column, and what comes out. Neither needs numba."""

from typing import NamedTuple

from ...base.values import Floats, Ints, StoredArray, Value, array_bytes
from ...tables.timeline import Unit

FEWEST_VALUES = 8
USUAL_THRESHOLD = 4


class Observed(NamedTuple):
    """Series after series, each in order of time. A value that says nothing of its series is NaN."""

    times: Floats
    values: Floats
    bounds: Ints
    unit: Unit
    zone: str | None
    places: Ints
    """Where each value's result goes; -1 if it is there only to inform the others."""
    size: int
    forgone: int
    """How many series had a saved past too far away to use."""
    unmatched: Ints
    """The groups for which a saved fit has no past at all."""


class Fit(Value):
    """For each row. `expected` is NaN where it cannot be judged, and the spreads are on the scale of the power."""

    expected: StoredArray
    below: StoredArray
    above: StoredArray
    halves: StoredArray
    """Twice the power's exponent."""
    shift: StoredArray
    positive: StoredArray
    kinds: StoredArray
    """Of cycle."""
    steps: StoredArray
    """For each series, as are the fields that follow."""
    periods: StoredArray
    series_kinds: StoredArray
    untried: StoredArray
    """The kinds of cycle that it is too short to show."""
    memory: StoredArray
    """How many of its latest values its cycles are taken from."""
    new_levels: StoredArray
    """For each: its first row, and the mean before and after."""
    forgone: int
    unmatched: StoredArray

    @property
    def nbytes(self) -> int:
        return array_bytes(self)

"""The values in which a detector explains itself."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ..base.texts import TEXT
from ..base.values import Floats, Ints, Mask
from ..base.wording import Notation
from ..tables.column import Column


class Advice(NamedTuple):
    """A line on what a detector made of a column."""

    text: str
    better: str | None = None
    """A method to offer in its place."""
    minor: bool = False
    """Whether it can make way for a warning."""


class Driver(NamedTuple):
    """A cell that bears on why its row is flagged."""

    name: str
    value: float
    shown: str
    """The value in its column's notation."""
    typical: str
    share: float | None = None
    """Of what drives a row's score."""

    @classmethod
    def of(cls, column: Column, value: float, usual: Iterable[float], share: float | None = None) -> "Driver":
        """`usual` is the median, and the two ends of the usual range."""
        write = column.notation
        median, low, high = (write(one, 3) for one in usual)
        shown = "blank" if np.isnan(value) else write(value, 6)
        return cls(column.name, value, shown, f"typical: {median} ({low} to {high})", share)


class Reasons(NamedTuple):
    """The i-th row's reason is `texts[codes[i]]`: each sentence is made once, however many rows share it."""

    codes: Ints
    texts: pa.Array

    @classmethod
    def same(cls, reason: str, count: int) -> "Reasons":
        return cls(np.zeros(count, dtype=np.int32), pa.array([reason], TEXT))


def about(numbers: Floats, write: Notation, still_true: Callable[[Floats], Mask] = np.isfinite) -> Floats:
    """Estimates, without digits that would only seem exact."""
    return rounded(numbers, max(3, write.least_digits), still_true, whole_tens=True)


def written(numbers: Floats, write: Callable[[float], str]) -> pa.Array:
    """Each different number is written once."""
    different, codes = np.unique(numbers, return_inverse=True)
    return pa.array(map(write, different.tolist()), TEXT).take(codes)


def rounded(numbers: Floats, digits: int, still_true: Callable[[Floats], Mask], whole_tens: bool = False) -> Floats:
    """To `digits` significant digits, or as many more as keep the sentence true.

    The digits before the point stay, unless `whole_tens` allows 620,000 for 618,342.
    """
    shown = numbers
    with np.errstate(all="ignore"):
        size = np.floor(np.log10(np.abs(numbers)))
        for more in (6, 3, 2, 1, 0):
            decimals = np.maximum(digits + more - 1 - size, -np.inf if whole_tens else 0)
            scale = 10.0 ** np.abs(decimals)
            short = np.where(decimals < 0, np.rint(numbers / scale) * scale, np.rint(numbers * scale) / scale)
            shown = np.where(np.isfinite(short) & still_true(short), short, shown)
    return shown + 0.0

"""The values in which a detector explains itself."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ..base.texts import TEXT
from ..base.values import Floats, Ints, Mask
from ..base.wording import number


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
    typical: str
    share: float | None = None
    """Of what drives a row's score."""


def typical(median: float, low: float, high: float) -> str:
    return f"typical: {number(median, 3)} ({number(low, 3)} to {number(high, 3)})"


class Reasons(NamedTuple):
    """The i-th row's reason is `texts[codes[i]]`: each sentence is made once, however many rows share it."""

    codes: Ints
    texts: pa.Array

    @classmethod
    def same(cls, reason: str, count: int) -> "Reasons":
        return cls(np.zeros(count, dtype=np.int32), pa.array([reason], TEXT))


def rounded(numbers: Floats, digits: int, still_true: Callable[[Floats], Mask]) -> Floats:
    """To `digits` significant digits, but in full where rounding would make the sentence false."""
    with np.errstate(all="ignore"):
        scale = 10.0 ** np.maximum(digits - 1 - np.floor(np.log10(np.abs(numbers))), 0)
        short = np.rint(numbers * scale) / scale
    return np.where(still_true(short), short, numbers) + 0.0

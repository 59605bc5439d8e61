"""Chooses how a column's values are written: with how many digits, and whether as years."""

import math

import numpy as np

from ..base.values import Floats
from ..base.wording import Notation
from ..reading.roles import role_of

_SAMPLE = 2048
_MOST_DIGITS = 15


def notation_for(name: str, values: Floats) -> Notation:
    """The bulk of the values decides, so that the outliers among them do not."""
    sample = values[:: len(values) // _SAMPLE | 1]
    sample = sample if np.isfinite(sample).sum() > _SAMPLE // 16 else values
    ascending = np.sort(sample[np.isfinite(sample)])
    if not len(ascending):
        return Notation()
    bulk = ascending[np.rint(np.array([0.1, 0.25, 0.5, 0.75, 0.9]) * (len(ascending) - 1)).astype(int)]
    _, q1, median, q3, _ = bulk.tolist()
    years = 1000 <= median <= 2100 and median.is_integer() and role_of(name, np.rint(bulk)) == "year"
    size, spread = max(abs(q1), abs(q3)), q3 - q1 or float(ascending[-1]) - float(ascending[0])
    if not size or not 0 < spread < math.inf:
        return Notation(commas=not years)
    digits = math.floor(math.log10(size)) - math.floor(math.log10(spread)) + 2  # two figures of the spread
    return Notation(min(max(digits, 1), _MOST_DIGITS), commas=not years)

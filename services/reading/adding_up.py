"""Whether a row's figures are the sum, or a statistic, of other rows, and how likely that is to be an accident."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa

from ..base.values import Floats, Ints, Mask
from ..stats.precision import FULL, decimal_places
from .arrays import spaced, to_numpy

Statistic: TypeAlias = Callable[[Floats], Any]

STATISTICS: dict[str, tuple[Statistic, ...]] = {
    "mean|average|avg|mittelwert|durchschnitt|moyenne|promedio": (np.mean,),
    "median": (np.median,),
    "min|minimum": (np.min,),
    "max|maximum": (np.max,),
    "count": (len,),
    r"sd|std|st\.? ?dev|std\.? ?dev|standard deviation": (partial(np.std, ddof=1), np.std),
}
_LEVELS = 12
"""How many earlier subtotals a sum may reach back over, short of the whole table."""
_STUDIED = 2000
_RATIO_COLUMNS = 8
_NOISE = 1e-11
"""Of adding floats, as a share of the sum."""


@dataclass(frozen=True)
class Match:
    chance: float
    """That a row of data would agree as closely."""
    parts: int
    """How many rows it sums up."""
    columns: int
    """In how many it holds a figure other than 0."""
    towers: bool
    """Whether it is larger than every row of data, in a column of one sign."""


def as_floats(cells: pa.ChunkedArray) -> Floats:
    """With NaN for a blank, and durations in seconds."""
    if pa.types.is_duration(cells.type):
        return to_numpy(cells.cast(pa.int64()), np.float64, np.nan) / 1e6
    return to_numpy(cells, np.float64, np.nan)


class CandidateRows:
    """What the number columns say about a few candidate rows. Arrays have a row per candidate and a column each."""

    @np.errstate(all="ignore")
    def __init__(self, numbers: list[pa.ChunkedArray], rows: Ints) -> None:
        self._numbers, self._rows = numbers, rows
        self._stated, self._chance, self._towers, self._rounding = np.zeros((4, len(rows), len(numbers)))
        # Of the other rows above each candidate, and last of all of them.
        self._sums, self._counts = np.zeros((2, len(rows) + 1, len(numbers)))
        for index, cells in enumerate(numbers):
            self._study(index, as_floats(cells).copy())

    def _study(self, index: int, values: Floats) -> None:
        stated, ends = values[self._rows], np.append(self._rows, len(values) - 1)
        values[self._rows] = np.nan
        self._stated[:, index] = stated
        self._sums[:, index], self._counts[:, index] = np.nancumsum(values)[ends], np.cumsum(~np.isnan(values))[ends]
        data = np.sort(values[spaced(np.flatnonzero(np.isfinite(values)), _STUDIED)])
        self._chance[:, index] = _chance(stated, data)
        if len(data):
            low, high = np.nanmin(values), np.nanmax(values)
            self._towers[:, index] = ((low >= 0) & (stated > high)) | ((high <= 0) & (stated < low))
            self._rounding[:, index] = _unit(data).min()

    @np.errstate(all="ignore")
    def matches(self, titles: dict[int, str], *, upwards: bool) -> dict[int, Match]:
        """The rows among `titles` that add up, going down the table or up it. Every other row counts as data."""
        found: dict[int, Match] = {}
        order = range(len(self._rows))[:: -1 if upwards else 1]
        sums, counts = (every[-1] - every[:-1] if upwards else every[:-1] for every in (self._sums, self._counts))
        passed = np.zeros((2, len(self._numbers)))  # the sum and count of the candidates that turned out to be data
        starts = [passed]
        for at in order:
            row, reached = int(self._rows[at]), np.array([sums[at], counts[at]]) + passed
            match = None
            if row in titles and (statistics := statistics_named(titles[row])):
                match = self._statistic(at, statistics, [*found, *self._rows[at:].tolist()])
            elif row in titles:
                groups = (reached - start for start in [*starts[:0:-1][:_LEVELS], starts[0]])
                match = next(filter(None, (self._sum(at, *group, in_a_run=bool(found)) for group in groups)), None)
            if match:
                found[row] = match
                starts.append(reached)
            else:
                passed = passed + np.array([np.nan_to_num(self._stated[at]), ~np.isnan(self._stated[at])])
        return found

    def _sum(self, at: int, sums: Floats, counts: Floats, *, in_a_run: bool) -> Match | None:
        """Parts that were rounded after they were added can miss by a little, but not in every column at once."""
        parts = int(counts.max())
        if parts < 2 - in_a_run:  # only in a run of subtotals is a group of one row more than chance
            return None
        exact = self._agrees(at, sums)
        rounded = self._agrees(at, sums, np.sqrt(counts) * self._rounding[at])
        averaged = self._agrees(at, sums / counts)  # a total row gives the mean of a rate or a price
        fair = exact | rounded | averaged
        if not fair.all() and exact.sum() > 1:
            fair |= self._agrees(at, _ratios(self._stated[at, exact][:_RATIO_COLUMNS])).any(axis=0)
        return self._match(at, exact, fair, parts, self._towers[at] > 0)

    def _statistic(self, at: int, ways: tuple[Statistic, ...], others: list[int]) -> Match | None:
        expected = np.full((len(ways), len(self._numbers)), np.nan)
        for index, cells in enumerate(self._numbers):
            values = np.delete(as_floats(cells), others)
            if len(values := values[~np.isnan(values)]) > 1:
                expected[:, index] = [way(values) for way in ways]
        exact = np.logical_or.reduce(self._agrees(at, expected))
        return self._match(at, exact, exact, len(self._numbers[0]) - len(others), np.zeros(len(exact), bool))

    def _agrees(self, at: int, expected: Floats, slack: Floats | float = 0) -> Mask:
        stated = self._stated[at]
        return abs(expected - stated) <= _unit(stated) / 2 + slack + _NOISE * abs(stated)

    def _match(self, at: int, exact: Mask, fair: Mask, parts: int, towers: Mask) -> Match | None:
        stated = self._stated[at]
        telling = exact & (stated != 0)
        if not telling.any() or not (fair | np.isnan(stated)).all():
            return None
        columns = int(np.count_nonzero(np.nan_to_num(stated)))
        return Match(float(self._chance[at, telling].prod()), parts, columns, bool((towers & telling).any()))


def _ratios(sums: Floats) -> Floats:
    """A column of what a total row may work out from two of its sums: a unit price, a share, a margin or a growth."""
    quotients = (sums / sums[:, None])[~np.eye(len(sums), dtype=bool)]
    return np.outer([quotients, quotients - 1, 1 - quotients], [1, 100]).reshape(-1, 1)


def statistics_named(title: str) -> tuple[Statistic, ...]:
    return next((ways for words, ways in STATISTICS.items() if re.fullmatch(rf"(?i)\s*(?:{words})[\s.:]*", title)), ())


def _unit(values: Floats) -> Floats:
    """The worth of each value's last digit."""
    places = decimal_places(values)
    return np.where(places < FULL, 10.0**-places, 0)


def _chance(stated: Floats, data: Floats) -> Floats:
    """That one more value like the ascending `data` would be each of `stated`, to the precision of either."""
    if len(data) < 2:
        return np.ones(len(stated))
    unit = np.maximum(_unit(stated), _NOISE * abs(stated))
    steps = np.diff(np.unique(data))
    spread = max(float(data.std(ddof=1)), float(_unit(data).min()), _NOISE * abs(data[0]))
    # Values such as 50, 100 and 250 repeat one step, and have far fewer places to fall than their digits suggest.
    step = steps.min() if len(steps) and np.allclose(np.rint(steps / steps.min()) * steps.min(), steps) else 0
    distance = (stated - data.mean()) / spread
    density = 0.37 / spread / (1 + distance**2 / 3) ** 2  # Student's t with 3 degrees of freedom, for long tails
    # One equal value is no tie: a row that gives the maximum has to repeat it.
    ties = data.searchsorted(stated + unit / 2, "right") - data.searchsorted(stated - unit / 2) - 1
    return np.fmin(np.fmax(density * np.maximum(unit, step), ties / len(data)), 1)

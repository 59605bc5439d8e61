"""The flags of any method that gives each cell its own expected value, and a band that widens with `threshold`."""

from abc import abstractmethod
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..base.cache import CacheScope
from ..base.texts import joined, text
from ..base.values import Floats, Ints, Mask, Rows
from ..stats.precision import decimal_places
from .explanations import Driver, Reasons, about, rounded, written
from .fenced import FencedFlags, outside
from .flags import MOST_DRIVERS

_INDEXED_AT = (2.0, 2.5, 3.0, 3.5, 4.0)
"""The cells flagged at each of these thresholds are kept, and a higher threshold tests only those."""


@dataclass(frozen=True, eq=False)
class BandFlags(FencedFlags):
    uses_index: bool = field(default=False, kw_only=True)
    _found: dict[str, Ints] = field(default_factory=dict, init=False)

    @abstractmethod
    def band(self, name: str, rows: Rows, threshold: float) -> tuple[Floats, Floats]:
        """Both fences, whatever the step's tail. They are infinite where there is nothing to judge by."""

    @abstractmethod
    def band_cache(self, name: str) -> CacheScope:
        """For what follows from the column's band at any threshold."""

    def grounds(self, name: str, rows: Ints) -> pa.Array | str:
        """Completes "... is expected", for each of `rows` or for all."""
        return ""

    def fences(self, name: str, rows: Rows) -> tuple[Any, Any]:
        (lower, upper), tail = self.band(name, rows, self.step.params["threshold"]), self.step.tail
        return -np.inf if tail == "upper" else lower, np.inf if tail == "lower" else upper

    def indexed(self) -> "BandFlags":
        return replace(self, uses_index=self.step.params["threshold"] >= _INDEXED_AT[0])

    def mask(self, names: Sequence[str]) -> Mask:
        if not self.uses_index:
            return super().mask(names)
        found = np.zeros(self.table.size, dtype=bool)
        for name in names:
            found[self._flagged(name)] = True
        return found

    def count(self, name: str) -> int:
        return len(self._flagged(name)) if self.uses_index else super().count(name)

    def _outward(self, name: str, rows: Ints) -> Floats:
        """The share of the way from its expected value to its fence that each value lies."""
        values, expected = self.values[name][rows], self.expected(name, rows)
        lower, upper = self.band(name, rows, self.step.params["threshold"])
        with np.errstate(all="ignore"):
            way = (values - expected) / (np.where(values > expected, upper, lower) - expected)
        return np.where(np.isnan(values), -1, np.abs(np.nan_to_num(way)))

    def reasons(self, name: str | None, rows: Ints) -> Reasons:
        assert name is not None
        return Reasons(np.arange(len(rows)), self.expectations(name, rows))

    def cell_facts(self, name: str, rows: Ints) -> dict[str, list[str]]:
        return {
            "Expected": ["" if np.isnan(one) else self.table[name].notation(one) for one in self.expected(name, rows)]
        }

    def explain(self, row: Ints, shown: str) -> tuple[str, list[Driver]]:
        flagged = [name for name in self.step.columns if self.at(name, row)[0]]
        flagged.sort(key=lambda name: -self.severity(name, row)[0])
        if flagged:
            more = [f"It is flagged in {len(flagged):,} columns in all."] * (len(flagged) > MOST_DRIVERS)
            return " ".join([*(f"{self.expectations(name, row)[0]}." for name in flagged[:MOST_DRIVERS]), *more]), []
        worst = [name for name, blamed in zip(self.step.columns, self.to_blame(row), strict=True) if blamed[0]]
        own = [shown] * (shown in self.step.columns and not np.isnan(self.values[shown][row][0]))
        lines = [f"{self.expectations(name, row)[0]}." for name in own]
        for name in set(worst) - {shown}:
            lines.append(f"A mark would fall on {name}, which fits least well: {self.expectations(name, row)[0]}.")
        return " ".join(["This step finds nothing unusual in it.", *lines]), []

    @np.errstate(invalid="ignore")
    def expectations(self, name: str, rows: Ints) -> pa.Array:
        """As in "fare is 512; about 30 (8 to 120) is expected". The range is the band."""
        values, write = self.values[name][rows], self.table[name].notation
        lower, upper = self.band(name, rows, self.step.params["threshold"])
        low = about(lower, write, lambda shown: (values < shown) == (values < lower))
        high = about(upper, write, lambda shown: (values > shown) == (values > upper))
        centre = about(self.expected(name, rows), write, lambda shown: (shown >= low) & (shown <= high))
        # A computed value is cut short, and a typed one is not.
        side = np.sign(values - low) + np.sign(values - high)
        short = rounded(values, 6, lambda shown: np.sign(shown - low) + np.sign(shown - high) == side)
        values = np.where(decimal_places(values) > 6, short, values)
        value, middle, least, most = (written(numbers, write.exact) for numbers in (values, centre, low, high))
        usual = joined("; about ", middle, " (", least, " to ", most, ") is expected", self.grounds(name, rows))
        judged = pa.array(np.isfinite(centre) & (np.isfinite(lower) | np.isfinite(upper)))
        return joined(f"{name} is ", value, pc.if_else(judged, usual, text("")))

    def _flagged(self, name: str) -> Ints:
        if name not in self._found:
            rows = self._suspects(name, bisect_right(_INDEXED_AT, self.step.params["threshold"]) - 1)
            self._found[name] = rows[self.at(name, rows)] if len(rows) else rows
        return self._found[name]

    def _suspects(self, name: str, level: int) -> Ints:
        def find() -> Ints:
            among = self._suspects(name, level - 1) if level else slice(None)
            found = np.flatnonzero(outside(self.values[name][among], *self.band(name, among, _INDEXED_AT[level])))
            return found if isinstance(among, slice) else among[found]

        return self.band_cache(name).keep(("suspects", level), find)

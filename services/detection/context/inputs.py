"""What can inform a judgement: a table's numbers, its categories, and the parts of its dates."""

from collections.abc import Iterator, Sequence
from typing import Literal, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import Field, FiniteFloat

from ...base.values import Floats, Value
from ...stats.sorted_values import SortedValues
from ...tables.calendar import HOUR, Dates, local_times
from ...tables.column import Column
from ...tables.groups import groups_of
from ...tables.table import Table
from ..rules.likely_codes import codes_in, without_codes
from ..rules.point_masses import Thinned

Part: TypeAlias = Literal["value", "category", "time", "month", "weekday", "hour"]
Power: TypeAlias = float

POWERS = (0, 0.5, 1)
"""The scales that a relation is sought on: logs, square roots and the plain values."""
MOST_LEVELS = 2000
FAR = 1e12
"""Scaled values are clipped here, so that no square overflows."""
_LARGEST = 1e305
_GLANCE = 20_000
_CALENDAR: dict[Part, int] = {"month": 12, "weekday": 7, "hour": 24}
_ZEROS_APART = 0.01, 4
"""Zeros stand for "none" from this share on, if they are this many times as common as the smallest amount."""


class Input(Value):
    column: str
    part: Part = "value"
    levels: tuple[str, ...] = ()
    codes: tuple[float, ...] = ()
    """Likely missing-value codes, which count as blanks."""
    masses: tuple[float, ...] = ()
    """Values such as the 0 of "no garage", which are too common to be judged as amounts."""
    middle: FiniteFloat = 0
    spread: FiniteFloat = Field(default=1, gt=0)
    small: FiniteFloat = Field(default=1, gt=0)
    """The log scale is asinh(value / small), which turns straight near zero."""
    step: FiniteFloat = Field(default=0, ge=0)
    """The usual gap between neighbouring values."""
    period: FiniteFloat = Field(default=0, ge=0)
    """Of clock times such as 2350, which start again at midnight."""

    @property
    def size(self) -> int:
        """How many levels it has, or 0 for a number."""
        return _CALENDAR.get(self.part, len(self.levels))

    @property
    def kinds(self) -> tuple[str, ...]:
        """Those that its column may have."""
        return {"value": ("number",), "category": ("text", "boolean", "number", "date")}.get(self.part, ("date",))

    def read(self, table: Table) -> Floats:
        """Numbers, or the index of each row's level. NaN stands for a blank, and for a level that is not known."""
        column = table[self.column]
        if column.stored.held.null_count == table.size:
            return np.full(table.size, np.nan)
        if self.part in ("value", "time"):
            return column.values
        return column.cache.keep(("input", self.digest), lambda: self._levels_in(column))

    def _levels_in(self, column: Column) -> Floats:
        if self.part == "category":
            groups = groups_of(column)
            slots = groups.slots(self.levels)
            return np.where(slots < self.size, slots, np.nan)[groups.codes]
        dated, found = ~np.isnan(column.values), np.full(len(column.values), np.nan)
        times = local_times(column.values[dated], getattr(column.stored.type, "tz", None))
        dates = Dates.of(times)
        found[dated] = {"month": dates.months % 12, "weekday": dates.weekday, "hour": times // HOUR % 24}[self.part]
        return found

    def known(self, values: Floats) -> Floats:
        unknown = np.isinf(values) | np.isin(values, self.codes) if self.codes else np.isinf(values)
        return np.where(unknown, np.nan, values)

    @np.errstate(all="ignore")
    def scaled(self, values: Floats, power: Power) -> Floats:
        if self.size:
            return values
        if power == 1:
            return np.clip((values - self.middle) / self.spread, -FAR, FAR)
        return np.clip(self._bent(values, power) - self._bent(self.middle, power), -FAR, FAR)

    @np.errstate(all="ignore")
    def unscaled(self, scaled: Floats, power: Power) -> Floats:
        if power == 1:
            return self.middle + self.spread * scaled
        bent = scaled + self._bent(self.middle, power)
        return self.small * (np.sinh(bent) if power == 0 else bent * (np.abs(bent) + 2))

    def stretch(self, values: Floats, power: Power) -> Floats | float:
        """How much of the column's own unit one scaled unit is, at `values`."""
        if power == 1:
            return self.spread
        return np.hypot(values, self.small) if power == 0 else 2 * self.small * np.sqrt(np.abs(values) / self.small + 1)

    def _bent(self, values: Floats | float, power: Power) -> Floats:
        sizes = np.clip(values / self.small, -_LARGEST, _LARGEST)
        return np.arcsinh(sizes) if power == 0 else np.copysign(np.sqrt(np.abs(sizes) + 1) - 1, sizes)


def inputs_of(table: Table, judged: Sequence[str], never: str | None) -> list[Input]:
    """The judged columns come first. `never` is among them only if it is judged."""
    others = [column for name, column in table.columns.items() if name not in judged and name != never]
    useful = (found for column in others for found in _from_column(column, table.labels.get(column.name)))
    return [*(_number(table[name], table.labels.get(name)) for name in judged), *useful]


def _from_column(column: Column, role: str | None) -> Iterator[Input]:
    if pa.types.is_nested(column.stored.type):
        return
    if column.kind in ("text", "boolean") or role == "id":
        yield from _category(column)
    elif len(column.ordered.values) and column.ordered.values[0] < column.ordered.values[-1]:
        yield _number(column, role)
        if column.kind == "date":
            times = column.ordered.values
            span, glance = float(np.ptp(times)) / HOUR, times[:: len(times) // _GLANCE | 1]
            parts: dict[Part, bool] = {
                "month": span > 24 * 365,
                "weekday": span > 24 * 13,
                "hour": span > 24 and bool(np.ptp(glance // HOUR % 24)),
            }
            yield from (Input(column=column.name, part=part) for part, varies in parts.items() if varies)


def _category(column: Column) -> Iterator[Input]:
    """A name or an id that hardly repeats says nothing about other rows."""
    cells = column.cells(slice(_GLANCE)).drop_null()
    if len(pc.unique(cells)) > len(cells) / 2:
        return
    groups = groups_of(column)
    common = np.sort(np.argsort(-groups.sizes[:-1], kind="stable")[:MOST_LEVELS])
    # A value that one row alone holds cannot inform another, and need not be written into a recipe.
    levels = tuple(groups.name(code) for code in common.tolist() if groups.sizes[code] > 1)
    if len(levels) > 1:
        yield Input(column=column.name, part="category", levels=levels)


@np.errstate(all="ignore")
def _number(column: Column, role: str | None) -> Input:
    ordered, part = column.ordered, "time" if column.kind == "date" else "value"
    if not len(ordered.values):
        return Input(column=column.name)
    real = without_codes(ordered) if part == "value" else ordered
    values, masses = real.group(0), _masses(real)
    values = values[:: len(values) // _GLANCE + 1]
    amounts = values[~np.isin(values, masses)]
    amounts = amounts if len(amounts) else values
    least, low, middle, high = np.quantile(amounts, [0.02, 0.16, 0.5, 0.84], method="nearest")
    inner = np.unique(values[(values >= low) & (values <= high)])
    gaps = np.diff((inner if len(inner) > 1 else np.unique(values)).clip(-_LARGEST, _LARGEST))
    step = float(np.quantile(gaps, 0.25, method="lower")) if len(gaps) else 0.0
    spread = high / 2 - low / 2 or step or abs(middle) or 1.0
    sizes = np.abs(amounts[amounts != 0])
    # Far below the smallest amounts, the scale is the plain logarithm, in which a product is a sum.
    plain = least > 0 and np.mean(values == 0) < 0.003
    small = least / 20 if plain else np.quantile(sizes, 0.05 if least >= 0 else 0.5) if len(sizes) else 1.0
    return Input(
        column=column.name,
        part=part,
        codes=codes_in(ordered) if part == "value" else (),
        masses=masses,
        middle=middle,
        spread=max(spread, 1 / _LARGEST),
        small=np.clip(small, 1 / _LARGEST, _LARGEST),
        step=step,
        period=2400 if role == "clock" and high < 2400 else 0,
    )


def _masses(real: SortedValues) -> list[float]:
    masses, values = {float(mass.value[0]) for mass in Thinned.of(real).masses}, real.group(0)
    first, after = values.searchsorted(0), values.searchsorted(0, "right")
    if after < len(values) and first <= len(values) // 100:
        share, ratio = _ZEROS_APART
        if after - first >= max(share * len(values), ratio * (values.searchsorted(values[after], "right") - after)):
            masses.add(0.0)
    return sorted(masses)

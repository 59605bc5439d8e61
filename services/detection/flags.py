"""Which cells and rows a fitted detector finds unusual in one table, before any person has a say, and why."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

import numpy as np

from ..base.lazy import lazy
from ..base.parallel import each
from ..base.values import Floats, Ints, Learned, Mask, Rows, Value
from ..base.wording import listing
from ..stats.sorted_values import SortedValues
from ..tables.groups import Groups, Label
from ..tables.table import Table
from ..tables.timeline import Time, Timeline, timeline_of
from .explanations import Advice, Driver, Reasons
from .settings import DetectorSettings

End: TypeAlias = Literal["lower", "upper"]

MOST_DRIVERS = 4
_BLOCK = 2**17
"""Rows compared at a time: few enough to stay in the processor's cache."""


class Detection(Learned):
    groups: tuple[Label, ...] = ()
    """Those seen in training. A blank or unseen group is treated by what was learned from all rows."""

    @property
    def inputs(self) -> dict[str, tuple[str, ...]]:
        """The columns that it reads beyond those that its step names, with the kinds that each may have."""
        return {}

    def suits(self, step: DetectorSettings) -> bool:
        """Whether a saved one has all that `step` will ask of it."""
        return True


class ColumnFences(Value):
    """An open fence is infinite. The group fences follow `Detection.groups`."""

    lower: float = -math.inf
    upper: float = math.inf
    group_lower: tuple[float, ...] = ()
    group_upper: tuple[float, ...] = ()
    small_groups: tuple[int, ...] = ()
    """Those that had too few values, and were given the overall fences."""


@dataclass(frozen=True, eq=False)
class Flags(ABC):
    """Rows are positions in `table`. Only `at` must be written; the rest follows from it."""

    step: DetectorSettings
    detection: Any
    table: Table
    is_training: bool = field(default=False, kw_only=True)

    @abstractmethod
    def at(self, name: str, rows: Rows) -> Mask:
        """Whether the column's cell is flagged in each of `rows`. A blank never is, and an infinity always."""

    def mask(self, names: Sequence[str]) -> Mask:
        """The rows flagged in any of the columns."""
        found = np.zeros(self.table.size, dtype=bool)

        def scan(start: int) -> None:
            block = slice(start, start + _BLOCK)
            for name in names:
                found[block] |= self.at(name, block)

        each(scan, range(0, len(found), _BLOCK), worthwhile=len(found) * len(names) > 2**21)
        return found

    def rows(self) -> Mask:
        return self.mask(self.step.columns)

    def count(self, name: str) -> int:
        return int(np.count_nonzero(self.mask([name])))

    def indexed(self) -> "Flags":
        """The same flags, found through an index that the next threshold can use again."""
        return self

    def blamed(self) -> "Flags":
        """For a handling that changes cells: only those that make a row unusual."""
        return self

    def to_blame(self, rows: Ints) -> Mask:
        """Columns x rows, for rows that a person marked: the flagged cells, or else the one with the outermost rank."""
        flagged = np.array([self.at(name, rows) for name in self.step.columns])
        outward = np.array([self._outward(name, rows) for name in self.step.columns])
        outermost = (np.arange(len(outward))[:, None] == outward.argmax(axis=0)) & (outward >= 0)
        return np.where(flagged.any(axis=0), flagged, outermost)

    def _outward(self, name: str, rows: Ints) -> Floats:
        column = self.table[name]
        if column.kind != "number":
            return np.where(column.cells(rows).is_null(), -1.0, 0)
        values, among = column.values[rows], column.distribution
        share = (among.rank(values) + among.rank(values, "right")) / max(among.count, 1)
        return np.where(np.isnan(values), -1, np.abs(share - 1))

    # What a handling, a view or an export may use

    def fences(self, name: str, rows: Rows) -> tuple[Any, Any]:
        """The lower and the upper fence in each of `rows`, or one number for all of them."""
        return -np.inf, np.inf

    def expected(self, name: str, rows: Rows) -> Floats:
        """What each cell should be, where the detector `has_expected`; NaN where it cannot say."""
        return np.full_like(self.table[name].values[rows], np.nan)

    def corrected(self, name: str, rows: Ints) -> Floats:
        """What each cell was before its slip, where the detector `names_slips`; NaN where it names none."""
        return np.full(len(rows), np.nan)

    def severity(self, name: str, rows: Ints) -> Floats:
        """To put the worst cells first: how far a value lies beyond its fence, on a scale on which columns compare."""
        column = self.table[name]
        values, (lower, upper) = column.values[rows], self.fences(name, rows)
        spread = column.statistics.q3 - column.statistics.q1 or column.statistics.sd or 1.0
        with np.errstate(all="ignore"):
            return np.where(np.isinf(values), np.inf, np.fmax(np.fmax(lower - values, values - upper) / spread, 0))

    def learned_fences(self, name: str) -> ColumnFences | None:
        """If they are fixed numbers, for the column or for each group."""
        return None

    def group_fences(self, name: str) -> tuple[Floats, Floats] | None:
        """Those of each of this table's groups."""
        if (own := self.learned_fences(name)) is None:
            return None
        return np.append(own.group_lower, own.lower)[self.slots], np.append(own.group_upper, own.upper)[self.slots]

    def fixed_fences(self, name: str) -> tuple[float, float] | None:
        """If two numbers decide every cell of the column."""
        fences = None if self.step.group_by else self.learned_fences(name)
        return (fences.lower, fences.upper) if fences else None

    @property
    def exact_values(self) -> tuple[float, ...]:
        """Those that are flagged wherever they lie."""
        return ()

    @property
    def scores(self) -> Floats | None:
        """For each row; higher is stranger."""
        return None

    def inliers(self, name: str) -> SortedValues:
        column = self.table[name]
        return column.ordered.without(column.values[self.mask([name])])

    def grouped_inliers(self, name: str) -> SortedValues:
        return SortedValues.grouped(self.sound_values(name, slice(None)), self.groups.order, self.groups.sizes)

    def sound_values(self, name: str, rows: Rows) -> Floats:
        """Any number column's values in `rows`, with NaN where they are flagged or infinite."""
        values = self.table.of_kind(name, "number").values[rows]
        return np.where(self.at(name, rows) if name in self.step.columns else np.isinf(values), np.nan, values)

    @lazy
    def groups(self) -> Groups:
        return self.table.groups(self.step.group_by)

    @lazy
    def slots(self) -> Ints:
        """For each of this table's groups, its index in `detection.groups`, or else the index after the last."""
        return self.groups.slots(self.detection.groups)

    @property
    def timeline(self) -> Timeline:
        return timeline_of(self.table, Time.of(self.step.params), self.step.group_by)

    def unjudged(self, name: str) -> int:
        """How many of the column's finite values it had nothing to judge by."""
        return 0

    def moved(self, name: str, end: End, position: float) -> dict[str, Any]:
        """The parameters that put a fence at `position`."""
        return {}

    # Words

    def where(self, name: str) -> str:
        """Completes "Flagged 12 values in age ..." or, for whole rows, "Flagged 12 rows ..."."""
        return "that are unusual"

    def reasons(self, name: str | None, rows: Ints) -> Reasons:
        """For flagged cells, or without a column for flagged rows. The ledger adds the method's name."""
        return Reasons.same(f"{name or 'The row'} is unusual", len(rows))

    def in_detail(self, description: str) -> str:
        """For a methods section, given the detector's description of its parameters."""
        side = f", on the {self.step.tail} side only" * (self.step.tail != "both")
        within = f", within each {self.step.grouping}" * bool(self.step.group_by)
        return f"values were flagged if they lay {description}{side}{within}"

    def advice(self, name: str) -> Iterator[Advice]:
        """What the user should know about the flags in a checked column."""
        yield from ()

    def row_facts(self, rows: Ints) -> dict[str, list[str]]:
        """Further columns for the list of flagged rows, under their headings."""
        return {}

    def cell_facts(self, name: str, rows: Ints) -> dict[str, list[str]]:
        """As `row_facts`, for flagged cells."""
        return {}

    def explain(self, row: Ints, shown: str) -> tuple[str, list[Driver]]:
        """Why one row is flagged, or is not. `shown` is the number column in view."""
        flagged, drivers = [name for name in self.step.columns if self.at(name, row)[0]], []
        for column in (self.table[name] for name in flagged[:MOST_DRIVERS] or [shown]):
            if column.kind == "number":
                usual = column.distribution.quantile([0.5, 0.05, 0.95]) if column.statistics.count else [np.nan] * 3
                drivers.append(Driver.of(column, float(column.values[row][0]), usual))
        return f"Flagged in {listing(flagged)}." if flagged else "This step finds nothing unusual in it.", drivers

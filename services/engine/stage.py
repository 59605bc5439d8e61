"""One step applied to one table: what it flags, what it changes, and the table that comes out."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Literal, NamedTuple

import numpy as np
import pyarrow as pa

from ..base.cache import CacheScope
from ..base.lazy import lazy
from ..base.values import Floats, Ints, Mask
from ..detection.triage.stretches import count_of
from ..detection.verdicts import Rows, RuleVerdict, Verdict, outside
from ..handling.bins import bin_counts, middles
from ..recipes.recipe import Step
from ..stats.distribution import Distribution
from ..tables.table import Table
from .learning import StepFit
from .replacing import replacements


@dataclass(frozen=True)
class Overrides:
    """What people and the split say about a table, whatever the steps find. Rows are original rows, from 0."""

    kept: tuple[int, ...] = ()
    marked: tuple[int, ...] = ()
    keeps_rows: bool = False
    """Test rows are not trimmed."""
    untouched: str | None = None
    """The test target."""


class Change(NamedTuple):
    """Positions in the step's input, ascending, with the values there before and after."""

    rows: Ints
    old: Floats
    new: Floats


@dataclass(frozen=True, eq=False)
class Stage:
    """Nothing is computed until it is asked for, and what later steps need is kept on the shelf."""

    index: int
    fit: StepFit
    table: Table
    overrides: Overrides
    part: str
    omits_flagged: bool = False
    """Only to show a step that flags: its "after" lacks the flagged values, although its output has them."""

    @property
    def step(self) -> Step:
        return self.fit.step

    @lazy
    def cache(self) -> CacheScope:
        return self.table.cache.within(self.fit.key, self.overrides).in_slot(f"{self.part}/{self.index}")

    @lazy
    def verdict(self) -> Verdict:
        return self.fit.verdict(self.table)

    @lazy
    def flagged(self) -> Mask:
        """The rows flagged in any column."""
        return self._overridden(self.verdict.rows(), self._decided("marked"))

    @lazy
    def flagged_count(self) -> int:
        name, *others = self.step.columns
        if not (others or self.step.is_model or self.overrides.marked) and self.table[name].cache.holds("sorted"):
            return self.count(name)
        return self.cache.keep("flagged rows", lambda: int(np.count_nonzero(self.flagged)))

    def flagged_cells(self, name: str) -> Ints:
        """The positions of the column's flagged cells, ascending."""
        if name not in self.step.columns:
            return np.empty(0, dtype=np.intp)
        return np.flatnonzero(self._overridden(self.verdict.mask([name]), self._marked_cells(name)))

    def count(self, name: str) -> int:
        """As `len(flagged_cells(name))`, but for a rule it takes no pass over the rows."""
        count = self.verdict.count(name)
        if self.overrides.kept or self.overrides.marked:
            count -= int(self.verdict.flags(name, self._decided("kept")).sum())
            count += int((~self.verdict.flags(name, self._marked_cells(name))).sum())
        return count

    @lazy
    def counts(self) -> dict[str, int]:
        return self.cache.keep("counts", lambda: {name: self.count(name) for name in self.step.columns})

    @property
    def removes_rows(self) -> bool:
        return self.step.handling == "trim" and (not self.overrides.keeps_rows or bool(self.overrides.marked))

    @lazy
    def removed(self) -> Ints:
        """The positions of the rows that the step removes."""
        if not self.removes_rows:
            return np.empty(0, dtype=np.intp)
        return self._decided("marked") if self.overrides.keeps_rows else np.flatnonzero(self.flagged)

    def variant(self, **changes: object) -> "Stage":
        """The same stage with other settings, learned afresh from the same rows."""
        return replace(self, fit=self.fit.for_step(self.step.but(**changes), self.table))

    def changes(self, name: str) -> bool:
        step = self.step
        return step.treatment.changes_values and name in step.columns and name != self.overrides.untouched

    def blanked_codes(self, name: str) -> dict[float, int]:
        """How many cells of each missing-value code a cap or a binning blanks."""
        column, moves = self.table[name], self.step.treatment.needs_fences and self.changes(name)
        codes = self.fit.treatment_of(name).codes if moves else ()
        held = {code: count for code in codes if (count := count_of(column.ordered.values, code))}
        if self.step.handling == "discretise":
            return held
        if held and isinstance(self.verdict, RuleVerdict) and not (self.step.group_by or self.overrides.kept):
            return {code: count for code, count in held.items() if outside(code, *self.verdict.fences(name, slice(0)))}
        flagged = column.values[self.flagged_cells(name)] if held else np.empty(0)
        return {code: count for code in held if (count := int(np.count_nonzero(flagged == code)))}

    def change(self, name: str) -> Change:
        values = self.table[name].values
        if not self.changes(name):
            return Change(np.empty(0, dtype=np.intp), values[:0], values[:0])
        rows = np.flatnonzero(~np.isnan(values)) if self.step.handling == "discretise" else self.flagged_cells(name)
        return Change(rows, values[rows], self.new_values(name, rows))

    def new_values(self, name: str, rows: Ints) -> Floats:
        """What the handling makes of the column's cells in `rows`, which are flagged and ascending."""
        return self._treated(name, self.table[name].values[rows], rows)

    def values_after(self, name: str, rows: Ints) -> Floats:
        """The column's values in some `rows`, ascending, after this step; NaN where the row is removed."""
        values = self.table[name].values[rows]
        if self.removes_rows:
            values[np.isin(rows, self.removed, kind="table")] = np.nan
        elif self.omits_flagged:
            values[np.isin(rows, self._gone(name), kind="table")] = np.nan
        elif self.changes(name):
            treated = ~np.isnan(values)
            if self.step.handling != "discretise":
                flagged = self.verdict.flags(name, rows) & ~np.isin(rows, self._decided("kept"))
                treated &= flagged | np.isin(rows, self._marked_cells(name))
            values[treated] = self.new_values(name, rows[treated])
        return values

    def difference(self, name: str) -> Change:
        """As `change`, and with the cells of removed rows, which have no new values."""
        if self.removes_rows or self.omits_flagged:
            return Change(gone := self._gone(name), self.table[name].values[gone], np.empty(0))
        return self.change(name)

    def after(self, name: str) -> Distribution:
        """The column's distribution after this step, at the cost of the changed cells rather than of all rows."""
        column = self.table[name]
        before = column.distribution
        omits = self.omits_flagged and (self.step.is_model or name in self.step.columns)
        if not (self.removes_rows or omits or self.changes(name)):
            return before
        if self.step.handling == "discretise" and (edges := np.array(self.fit.treatment_of(name).edges)).size:
            infinities = column.values[np.isinf(column.values)] if before.infinite else np.empty(0)
            codes = self.blanked_codes(name)
            counts = bin_counts(before, infinities, edges, codes)
            return Distribution(np.repeat(middles(edges), counts), before.blank + sum(codes.values()))
        if self._by_value_alone(name):
            return self._with_ends_treated(name, before)
        _, old, new = self.difference(name)
        return before.changed(old, new)

    @property
    def output(self) -> Table:
        # Not cached: its columns refer back to this stage, and the cycle would keep large arrays alive.
        if not self.step.enabled:
            return self.table
        if self.removes_rows:
            return self.table.take(self.cache, self._surviving)
        names = [name for name in self.step.columns if self.changes(name)]
        columns = [self.table[name].replace(self.cache, partial(self._replacement, name)) for name in names]
        return self.table.with_columns(self.cache, columns) if columns else self.table

    def _replacement(self, name: str) -> tuple[Ints | None, Floats]:
        column = self.table[name]
        if self.step.handling == "cap" and not self.overrides.kept and pa.types.is_float64(column.stored.type):
            # Capping leaves inliers as they are, so one pass over all values beats finding the flagged ones first.
            return None, self._treated(name, column.values, slice(None))
        rows, _, new = self.change(name)
        return rows, new

    def _gone(self, name: str) -> Ints:
        if self.removes_rows:
            return self.removed
        return np.flatnonzero(self.flagged) if self.step.is_model else self.flagged_cells(name)

    def _surviving(self) -> Ints:
        keep = np.ones(self.table.size, dtype=bool)
        keep[self.removed] = False
        return np.flatnonzero(keep)

    def _by_value_alone(self, name: str) -> bool:
        """Whether a cell's fate depends on nothing but which of two fixed fences it crosses."""
        step, overrides = self.step, self.overrides
        fixed = isinstance(self.verdict, RuleVerdict) and step.group_by is None and step.handling != "discretise"
        by_row = step.options.get("fill") == "knn" or (self.removes_rows and step.columns != (name,))
        odd_values = self.table[name].distribution.infinite or self.blanked_codes(name)
        return fixed and not (by_row or overrides.kept or overrides.marked or odd_values)

    def _with_ends_treated(self, name: str, before: Distribution) -> Distribution:
        """The flagged values are the two ends of the sorted column, so no row has to be looked at."""
        lower, upper = self.verdict.fences(name, slice(None))
        inliers = before.within(lower, upper)
        if self.removes_rows or self.omits_flagged:
            return inliers
        sizes = np.array([before.rank(lower), before.count - before.rank(upper, "right")])
        new = self._treated(name, before.base[[0, -1]] if before.count else np.zeros(2), slice(0))
        return inliers.changed(np.empty(0), np.repeat(new, sizes))

    def _treated(self, name: str, old: Floats, rows: Rows) -> Floats:
        if not self.changes(name) or not len(old):
            return old
        return replacements(self.fit, self.verdict, name, old, rows, self.flagged_cells)

    def _decided(self, verdict: Literal["kept", "marked"]) -> Ints:
        return self.table.positions(getattr(self.overrides, verdict))

    def _marked_cells(self, name: str) -> Ints:
        """A marked row's cells count as flagged, but not where the handling has no fence to move them to."""
        marked = self._decided("marked")
        return marked[:0] if self.step.treatment.needs_fences else marked[~np.isnan(self.table[name].values[marked])]

    def _overridden(self, found: Mask, marked: Ints) -> Mask:
        found[self._decided("kept")] = False
        found[marked] = True
        return found

"""One step applied to one table, in the plain way that every result takes: what it flags, changes and leaves."""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ..base.cache import CacheScope
from ..base.lazy import lazy
from ..base.values import Floats, Ints, Mask, Rows
from ..detection.flags import Flags
from ..detection.rules.likely_codes import CODE_SHAPES, code_counts
from ..handling.handling import Targets
from ..recipes.recipe import Step
from ..tables.table import Table
from .fitting import StepFit

NO_ROWS = np.empty(0, dtype=np.intp)


@dataclass(frozen=True)
class Overrides:
    """What people and the split say about a table, whatever the steps find. Rows are original rows, from 0."""

    kept: tuple[int, ...] = ()
    marked: tuple[int, ...] = ()
    spared: tuple[str, ...] = ()
    """The effects that reach no test rows but those marked by hand."""
    untouched: str | None = None
    """The test target."""

    def for_test_rows(self, target: str | None, *, trim: bool, leave: bool) -> "Overrides":
        return Overrides(self.kept, self.marked, ("removes",) * (not trim) + ("changes",) * leave, target)


class Change(NamedTuple):
    """Positions in the step's input, ascending, with the values there before and after."""

    rows: Ints
    old: Floats
    new: Floats


@dataclass(frozen=True, eq=False)
class Stage:
    """Nothing is computed until it is asked for, and what later steps need is kept in the cache."""

    index: int
    fit: StepFit
    table: Table
    overrides: Overrides
    part: str

    @property
    def step(self) -> Step:
        return self.fit.step

    @lazy
    def cache(self) -> CacheScope:
        return self.table.cache.within(self.fit.key, self.overrides).in_slot(f"{self.part}/{self.index}")

    @lazy
    def flags(self) -> Flags:
        return self.fit.flags(self.table)

    @lazy
    def kept(self) -> Ints:
        return self.table.positions(self.overrides.kept)

    @lazy
    def marked(self) -> Ints:
        """A handling that needs fences has nowhere to move a marked row, so it sees none."""
        return self.table.positions(() if self.step.treatment.needs_fences else self.overrides.marked)

    @lazy
    def marked_cells(self) -> dict[str, Ints]:
        """The cells that count as flagged in marked rows."""
        if not len(self.marked):
            return dict.fromkeys(self.step.columns, NO_ROWS)
        return dict(zip(self.step.columns, map(self.marked.__getitem__, self.flags.to_blame(self.marked)), strict=True))

    @property
    def spares(self) -> bool:
        """Whether the rows that it flags of its own accord stay as they are."""
        return self.step.effect in self.overrides.spared

    @lazy
    def flagged(self) -> Mask:
        """The rows flagged in any column."""
        found = self.flags.rows()
        found[self.kept], found[self.marked] = False, True
        return found

    @lazy
    def flagged_count(self) -> int:
        name, *others = self.step.columns
        if not (others or self.step.detector.by_row or len(self.marked)):
            return self.count(name)
        return self.cache.keep("flagged rows", lambda: int(np.count_nonzero(self.flagged)))

    def flagged_cells(self, name: str, among: Ints | None = None) -> Ints:
        """The positions of the column's flagged cells, ascending."""
        if name not in self.step.columns:
            return NO_ROWS
        found = np.flatnonzero(self.flags.mask([name])) if among is None else among[self.flags.at(name, among)]
        marked = self._within(self.marked_cells[name], among)
        found = np.setdiff1d(found, self.kept, assume_unique=True) if len(self.kept) else found
        return np.union1d(found, marked) if len(marked) else found

    def count(self, name: str) -> int:
        """As `len(flagged_cells(name))`."""
        count, marked = self.flags.count(name), self.marked_cells[name]
        if len(self.kept) or len(marked):
            count += int((~self.flags.at(name, marked)).sum() - self.flags.at(name, self.kept).sum())
        return count

    @lazy
    def counts(self) -> dict[str, int]:
        return self.cache.keep("counts", lambda: {name: self.count(name) for name in self.step.columns})

    @property
    def removes_rows(self) -> bool:
        return self.step.effect == "removes" and (not self.spares or bool(self.overrides.marked))

    @lazy
    def removed(self) -> Ints:
        """The positions of the rows that the step removes."""
        return NO_ROWS if not self.removes_rows else self.marked if self.spares else np.flatnonzero(self.flagged)

    def changes(self, name: str) -> bool:
        return self.step.effect == "changes" and name in self.step.columns and name != self.overrides.untouched

    def treated_cells(self, name: str, among: Ints | None = None) -> Ints:
        """The positions of the column's cells that get a new value, ascending."""
        if not self.changes(name):
            return NO_ROWS
        if self.spares:
            return self._within(self.marked_cells[name], among)
        if not self.step.treatment.every_value:
            return self.flagged_cells(name, among)
        filled = ~np.isnan(self.table[name].values)
        filled[self.kept] = False
        return np.flatnonzero(filled) if among is None else among[filled[among]]

    def change(self, name: str, among: Ints | None = None) -> Change:
        rows = self.treated_cells(name, among)
        old = self.table[name].values[rows]
        return Change(rows, old, self.new_values(name, rows, old))

    def new_values(self, name: str, rows: Rows, old: Floats) -> Floats:
        if not len(old):
            return old
        targets = Targets(name, rows, old, self.flags, self.step.options, self.fit.donors, self.flagged_cells)
        return self.step.treatment.new_values(targets, self.fit.learned(name))

    def blanked_codes(self, name: str) -> dict[float, int]:
        """How many cells of each missing-value code the handling blanks."""
        if not (self.changes(name) and self.step.treatment.needs_fences):
            return {}

        def count() -> dict[float, int]:
            column = self.table[name]
            present = CODE_SHAPES[code_counts(column.ordered.values) > 0].tolist()  # most columns need learn nothing
            held = [code for code in present if code in self.fit.learned(name).codes]
            old = column.values[self.treated_cells(name) if held else NO_ROWS]
            return {code: count for code in held if (count := int(np.count_nonzero(old == code)))}

        return self.cache.keep(("codes", name), count)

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
        column, decided = self.table[name], self.spares or self.overrides.kept or len(self.marked)
        if self.step.treatment.keeps_inliers and not decided and pa.types.is_float64(column.stored.type):
            return None, self.new_values(name, slice(None), column.values)  # a third faster than finding them first
        rows, _, new = self.change(name)
        return rows, new

    def _surviving(self) -> Ints:
        keep = np.ones(self.table.size, dtype=bool)
        keep[self.removed] = False
        return np.flatnonzero(keep)

    @staticmethod
    def _within(rows: Ints, among: Ints | None) -> Ints:
        return rows if among is None else rows[np.isin(rows, among)]

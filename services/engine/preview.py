"""A stage for the screen, which asks again at every move of a threshold and must not wait for the output.

Its shortcuts are the detector's index, and a column's distribution without the column.
"""

from dataclasses import dataclass, replace

import numpy as np

from ..base.lazy import lazy
from ..base.values import Floats, Ints
from ..detection.fenced import outside
from ..detection.flags import Flags
from ..stats.distribution import Distribution
from .stage import Change, Stage


@dataclass(frozen=True, eq=False)
class Preview(Stage):
    omits_flagged: bool = False
    """To show a step that only flags: its "after" lacks the flagged values, although its output has them."""

    @classmethod
    def of(cls, stage: Stage) -> "Preview":
        return cls(stage.index, stage.fit, stage.table, stage.overrides, stage.part)

    def variant(self, **changes: object) -> "Preview":
        """With other settings, learned afresh from the same rows."""
        return replace(self, fit=replace(self.fit, step=self.step.but(**changes), saved=None), omits_flagged=False)

    @lazy
    def flags(self) -> Flags:
        return self.fit.flags(self.table).indexed()

    def difference(self, name: str) -> Change:
        """As `change`, or else the cells that go, which have no new values."""
        if self.removes_rows:
            gone = self.removed
        elif self.omits_flagged:
            gone = np.flatnonzero(self.flagged) if self.step.detector.by_row else self.flagged_cells(name)
        else:
            return self.change(name)
        return Change(gone, self.table[name].values[gone], np.empty(0))

    def values_after(self, name: str, rows: Ints) -> Floats:
        """The column's values in some `rows`, ascending; NaN where the row is removed."""
        values = self.table[name].values[rows]
        if self.removes_rows or self.omits_flagged:
            values[np.isin(rows, self.difference(name).rows, kind="table")] = np.nan
        else:
            changed, _, new = self.change(name, rows)
            values[rows.searchsorted(changed)] = new
        return values

    def after(self, name: str) -> Distribution:
        before = self.table[name].distribution
        if by_value := self._after_by_value(name, before):
            return by_value
        rows, old, new = self.difference(name)
        return before.changed(old, new) if len(rows) else before

    def _after_by_value(self, name: str, before: Distribution) -> Distribution | None:
        """Where a cell's fate depends on its value alone, the sorted column falls into a few runs that share theirs."""
        fences, handling = self.flags.fixed_fences(name), self.step.treatment
        if not fences or before.infinite or self.spares or len(self.kept) or len(self.marked):
            return None
        if self.omits_flagged or (self.removes_rows and self.step.columns == (name,)):
            return before.within(*fences)
        breaks = handling.breaks(self.fit.learned(name), self.step.options) if self.changes(name) else None
        if breaks is None:
            return None
        cuts = np.unique([0, *before.rank([*fences, *breaks]), *before.rank([*fences, *breaks], "right"), before.count])
        lower, upper = (np.inf, -np.inf) if handling.every_value else fences
        firsts = before.base[cuts[:-1]]
        treated = outside(firsts, lower, upper)
        new = self.new_values(name, slice(0), firsts[treated])
        return before.within(lower, upper).changed(np.empty(0), np.repeat(new, np.diff(cuts)[treated]))

"""Which cells and rows a fitted step finds unusual in a table, before any person has a say."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from ..base.lazy import lazy
from ..base.parallel import each
from ..base.values import Floats, Ints, Mask
from ..recipes.fitted import Detection
from ..recipes.recipe import Step
from ..stats.sorted_values import LARGEST, SortedValues
from ..tables.groups import groups_of, rows_by_group, sorted_by_group
from ..tables.outer_rows import WORTHWHILE_FROM, outer_rows
from ..tables.table import Table
from .scoring import Scores, numbers_of

Rows: TypeAlias = Ints | slice

_BLOCK = 2**17
"""Rows compared at a time: few enough to stay in the processor's cache."""


class Verdict(ABC):
    def __init__(self, step: Step, table: Table, detection: Detection) -> None:
        self.step, self.table, self.detection = step, table, detection

    @abstractmethod
    def flags(self, name: str, rows: Rows) -> Mask:
        """Whether the column's cell is flagged in each of `rows`."""

    def fences(self, name: str, rows: Rows) -> tuple[Any, Any]:
        """The lower and the upper fence in each of `rows`, or one number for all of them."""
        return -np.inf, np.inf

    def mask(self, names: Sequence[str]) -> Mask:
        """The rows flagged in any of the columns."""
        found = np.zeros(self.table.size, dtype=bool)

        def scan(start: int) -> None:
            block = slice(start, start + _BLOCK)
            for name in names:
                found[block] |= self.flags(name, block)

        each(scan, range(0, len(found), _BLOCK), worthwhile=len(found) * len(names) > 2**21)
        return found

    def rows(self) -> Mask:
        return self.mask(self.step.columns)

    def count(self, name: str) -> int:
        return int(np.count_nonzero(self.mask([name])))

    def inliers(self, name: str) -> SortedValues:
        column = self.table[name]
        return column.ordered.without(column.values[self.mask([name])])

    def grouped_inliers(self, name: str) -> SortedValues:
        by = self.table[self.step.group_by or ""]
        return SortedValues.grouped(self.sound_values(name, slice(None)), rows_by_group(by), groups_of(by).sizes)

    def sound_values(self, name: str, rows: Rows) -> Floats:
        """Any number column's values in `rows`, with NaN where they are flagged or infinite."""
        values = self.table.number(name).values[rows]
        return np.where(self.flags(name, rows) if name in self.step.columns else np.isinf(values), np.nan, values)

    def by_group(self, figures: Sequence[float | None], overall: float | None) -> Floats:
        """Figures learned per training group, arranged for this table's groups."""
        return np.array([*figures, overall], dtype=float)[self._slots]

    @lazy
    def codes(self) -> Ints:
        """Each row's group."""
        return groups_of(self.table[self.step.group_by or ""]).codes

    @lazy
    def _slots(self) -> Ints:
        return groups_of(self.table[self.step.group_by or ""]).slots(self.detection.groups)


def outside(values: Floats | float, lower: Any, upper: Any) -> Mask:
    """An open fence still flags infinity."""
    return (values < np.maximum(lower, -LARGEST)) | (values > np.minimum(upper, LARGEST))


class Fenced(Verdict):
    def flags(self, name: str, rows: Rows) -> Mask:
        return outside(self._values[name][rows], *self.fences(name, rows))

    @lazy
    def _values(self) -> dict[str, Floats]:
        return numbers_of(self.step, self.table)


class RuleVerdict(Fenced):
    def fences(self, name: str, rows: Rows) -> tuple[Any, Any]:
        if self.step.group_by is None:
            return self.detection.fences[name].lower, self.detection.fences[name].upper
        lower, upper = self.group_fences[name]
        codes = self.codes[rows].astype(np.intp)
        return lower.take(codes), upper.take(codes)

    @lazy
    def group_fences(self) -> dict[str, tuple[Floats, Floats]]:
        return {
            name: (self.by_group(fences.group_lower, fences.lower), self.by_group(fences.group_upper, fences.upper))
            for name, fences in self.detection.fences.items()
        }

    def mask(self, names: Sequence[str]) -> Mask:
        """In a large table that is asked again and again, an index of the outer rows takes the place of a scan."""
        table = self.table
        if table.size < WORTHWHILE_FROM or self.step.group_by is not None or not table.cache.store.lasting:
            return super().mask(names)
        if any(table[name].ordered.infinite or not self.inliers(name).counts[0] for name in names):
            return super().mask(names)
        found = np.zeros(table.size, dtype=bool)

        def mark(name: str) -> None:
            column, inliers = table[name], self.inliers(name)
            found[outer_rows(column, int(inliers.starts[0]), top=False)] = True
            found[outer_rows(column, len(inliers.values) - int(inliers.stops[0]), top=True)] = True

        each(mark, names)
        return found

    def count(self, name: str) -> int:
        ordered = self.table[name].ordered
        inliers = self.inliers(name) if self.step.group_by is None else self.grouped_inliers(name)
        return len(ordered.values) + ordered.infinite - int(inliers.counts.sum())

    def inliers(self, name: str) -> SortedValues:
        """With groups, these are the values within the overall fences."""
        fences = self.detection.fences[name]
        return self.table[name].ordered.between(fences.lower, fences.upper)

    def grouped_inliers(self, name: str) -> SortedValues:
        return sorted_by_group(self.table[name], self.table[self.step.group_by or ""]).between(*self.group_fences[name])


class CodeVerdict(Verdict):
    def flags(self, name: str, rows: Rows) -> Mask:
        return np.isin(self.table[name].values[rows], [*self.step.params["codes"], np.inf, -np.inf])


class ModelVerdict(Verdict):
    """A model flags rows. A handling that changes cells gets the ones responsible; any other gets them all."""

    def __init__(self, step: Step, table: Table, detection: Detection, scores: Scores) -> None:
        super().__init__(step, table, detection)
        self.scores = scores

    def rows(self) -> Mask:
        return self._flagged.copy()

    def flags(self, name: str, rows: Rows) -> Mask:
        if not self.step.treatment.changes_values:
            return self._flagged[rows] & ~np.isnan(self.table[name].values[rows])
        return self._responsible[name][rows]

    def count(self, name: str) -> int:
        if self.step.treatment.changes_values:
            return int(np.count_nonzero(self._responsible[name]))
        column = self.table[name]
        blank = int(np.isnan(column.values[self._positions]).sum()) if column.distribution.blank else 0
        return len(self._positions) - blank

    def inliers(self, name: str) -> SortedValues:
        return self.table[name].ordered.without(self.table[name].values[self._positions])

    @lazy
    def _positions(self) -> Ints:
        return np.flatnonzero(self._flagged)

    @lazy
    def _flagged(self) -> Mask:
        return self.scores.values > self.detection.cutoff

    @lazy
    def _responsible(self) -> dict[str, Mask]:
        assert self.detection.model is not None
        rows = self._positions
        cells = np.zeros((len(self.step.columns), self.table.size), dtype=bool)
        if len(rows):
            columns = numbers_of(self.step, self.table)
            cells[:, rows] = self.scores.responsible(self.detection.model, columns, rows, self.detection.cutoff).T
        return dict(zip(self.step.columns, cells, strict=True))

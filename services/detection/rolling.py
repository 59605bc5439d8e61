"""The verdict of a rolling rule, whose fences differ from row to row."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ..base.cache import CacheScope
from ..base.lazy import lazy
from ..base.values import Floats, Ints, Mask
from ..tables.timeline import timeline_key, timeline_of
from .rules.rolling import RollingRule
from .verdicts import Fenced, Rows, outside

_SUSPECT_FROM = 1.9
"""Thresholds from 2 up can flag only the few rows that lie further out than this."""


class _Suspects(NamedTuple):
    rows: Ints
    values: Floats
    centre: Floats
    spread: Floats


class RollingVerdict(Fenced):
    def fences(self, name: str, rows: Rows) -> tuple[Any, Any]:
        centre, spread = self._band(name)
        return self._around(centre[rows], spread[rows])

    def mask(self, names: Sequence[str]) -> Mask:
        if not self._among_suspects:
            return super().mask(names)
        found = np.zeros(self.table.size, dtype=bool)
        for name in names:
            found[self._flagged(name)] = True
        return found

    def count(self, name: str) -> int:
        return len(self._flagged(name)) if self._among_suspects else super().count(name)

    @property
    def _among_suspects(self) -> bool:
        return self.table.cache.store.lasting and self.step.params["threshold"] >= 2

    @lazy
    def _found(self) -> dict[str, Ints]:
        return {}

    def _flagged(self, name: str) -> Ints:
        def find() -> _Suspects:
            values, (centre, spread) = self._values[name], self._band(name)
            rows = np.flatnonzero(outside(values, centre - _SUSPECT_FROM * spread, centre + _SUSPECT_FROM * spread))
            return _Suspects(rows, values[rows], centre[rows], spread[rows])

        if name not in self._found:
            rows, values, centre, spread = self._cache_of(name).keep("suspects", find)
            self._found[name] = rows[np.flatnonzero(outside(values, *self._around(centre, spread)))]
        return self._found[name]

    def _around(self, centre: Floats, spread: Floats) -> tuple[Any, Any]:
        reach, tail = self.step.params["threshold"] * spread, self.step.tail
        return -np.inf if tail == "upper" else centre - reach, np.inf if tail == "lower" else centre + reach

    def _band(self, name: str) -> tuple[Floats, Floats]:
        """Centre and spread by row. The spread is infinite where the rule has nothing to judge by."""
        step, values, rule = self.step, self._values[name], self.step.detector
        assert isinstance(rule, RollingRule)

        def compute() -> tuple[Floats, Floats]:
            timeline = timeline_of(self.table, step.params["order_by"], step.group_by)
            usable = np.isfinite(values[timeline.rows])
            rows, starts = timeline.rows[usable], np.flatnonzero(np.diff(timeline.groups[usable], prepend=-1))
            centre, spread = np.zeros(self.table.size), np.full(self.table.size, np.inf)
            if len(rows):
                centre[rows], found = rule.band(values[rows], starts, step.params)
                spread[rows] = np.where(found > 0, found, np.inf)
            return centre, spread

        return self._cache_of(name).keep("band", compute)

    def _cache_of(self, name: str) -> CacheScope:
        step = self.step
        params = {key: value for key, value in step.params.items() if key != "threshold"}
        guides = timeline_key(self.table, params["order_by"], step.group_by)
        return self.table[name].cache.within(step.method, params, step.group_by, guides)

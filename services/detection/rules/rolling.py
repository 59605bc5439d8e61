"""The kind of rule whose fences move along a timeline."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...base.cache import CacheScope
from ...base.parameters import Params
from ...base.runner import Runner
from ...base.values import Floats, Ints, Mask, Rows
from ...base.wording import counted, listing
from ...tables.table import Table
from ..along_time import AlongTime
from ..band_flags import BandFlags
from ..explanations import Advice
from ..flags import Detection, Flags
from ..settings import DetectorSettings
from .rule import unflagged


class Band(NamedTuple):
    centre: Floats
    spread: Floats
    resting: Mask
    """Where the neighbours are largely one value, so that the spread is not their own."""


class RollingRule(AlongTime):
    """Its fences are a centre, plus or minus the parameter `threshold` times a spread."""

    usual_fill = "interpolate"

    @abstractmethod
    def band(self, values: Floats, starts: Ints, params: Params) -> Band:
        """Centre and spread at each of the finite `values`, in time order; a new series begins at each of `starts`.

        The result is kept across threshold changes. Where the spread is 0, nothing is flagged.
        """

    def flags(self, step: DetectorSettings, detection: Detection, table: Table, runner: Runner) -> Flags:
        return _RollingFlags(step, detection, table, self)


@dataclass(frozen=True, eq=False)
class _RollingFlags(BandFlags):
    rule: RollingRule

    def band(self, name: str, rows: Rows, threshold: float) -> tuple[Floats, Floats]:
        centre, spread, _ = self._band(name)
        middle, reach = centre[rows], threshold * spread[rows]
        return middle - reach, middle + reach

    def expected(self, name: str, rows: Rows) -> Floats:
        centre, spread, _ = self._band(name)
        return np.where(np.isinf(spread[rows]), np.nan, centre[rows])

    def grounds(self, name: str, rows: Ints) -> str:
        return " from its neighbours in time"

    def where(self, name: str) -> str:
        return "far from their neighbours in time"

    def advice(self, name: str) -> Iterator[Advice]:
        def unjudged() -> tuple[Ints, int]:
            unfenced, line = np.isinf(self._band(name).spread) & np.isfinite(self.values[name]), self.timeline
            return np.bincount(line.groups[unfenced[line.rows]]), int(np.sum(unfenced & (line.places < 0)))

        flat, untimed = self.band_cache(name).keep("unjudged", unjudged)
        if flat.any():
            groups = f" ({listing(map(self.groups.name, np.flatnonzero(flat).tolist()))})" if self.step.group_by else ""
            yield Advice(f"{name} has no spread beside {flat.sum():,} of its values{groups}, so those are not flagged.")
        reach, furthest = self.band_cache(name).keep(("departures", self.step.tail), lambda: self._departures(name))
        if spared := int(reach.searchsorted(self.step.params["threshold"], "right")):
            row = furthest[spared - 1]
            value = self.table[name].notation.exact(self.values[name][row])
            if self.step.group_by:
                value += f" ({self.step.grouping} {self.groups.name(int(self.groups.codes[row]))})"
            line = unflagged(f"{counted(spared, 'departure')} from it", value)
            yield Advice(f"{name} has no spread where it rests at one value. {line}")
        if untimed:
            yield Advice(f"Not judged, in rows with no time: {counted(untimed, 'value')} of {name}.")

    @np.errstate(all="ignore")
    def _departures(self, name: str) -> tuple[Floats, Ints]:
        """The ascending thresholds that spare each departure from a resting value, and the furthest row up to each."""
        values, (centre, spread, resting) = self.values[name], self._band(name)
        departs = {"upper": np.greater, "lower": np.less}.get(self.step.tail, np.not_equal)
        rows = np.flatnonzero(resting & departs(values, centre))
        distances = np.abs(values[rows] - centre[rows])
        reach = distances / spread[rows]
        order = reach.argsort()
        record = distances[order] == np.maximum.accumulate(distances[order])
        return reach[order], rows[order][np.maximum.accumulate(record * np.arange(len(rows)))]

    def _band(self, name: str) -> Band:
        """Centre and spread by row. The spread is infinite where the rule has nothing to judge by."""

        def compute() -> Band:
            values, timeline = self.values[name], self.timeline
            usable = np.isfinite(values[timeline.rows])
            rows, starts = timeline.rows[usable], np.flatnonzero(np.diff(timeline.groups[usable], prepend=-1))
            centre, spread = np.zeros(self.table.size), np.full(self.table.size, np.inf)
            resting = np.zeros(self.table.size, dtype=bool)
            if len(rows):
                centre[rows], found, resting[rows] = self.rule.band(values[rows], starts, self.step.params)
                spread[rows] = np.where(found > 0, found, np.inf)
            return Band(centre, spread, resting)

        return self.band_cache(name).keep("band", compute)

    def band_cache(self, name: str) -> CacheScope:
        return self.table[name].cache.within(self.step.method, self.step.params | {"threshold": 0}, self.timeline.key)

"""The band of each cell at any threshold, and the words for it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from ...base.cache import CacheScope
from ...base.values import Floats, Ints, Rows
from ...base.wording import counted, listing
from ...tables.calendar import local_times
from ...tables.finding_time import series_columns
from ...tables.moments import duration
from ...tables.timeline import Time
from ..band_flags import BandFlags
from ..events import Events
from ..explanations import Advice
from ..rules.likely_codes import codes_in
from .fit import FEWEST_VALUES, Fit
from .power import Power
from .wording import cycles_named, occasions

_LONG_EVENT = 3
_CROWDED = 1.8
_SECOND = 1000


@dataclass(frozen=True, eq=False)
class SeasonalFlags(BandFlags):
    fits: Mapping[str, Fit]
    caches: Mapping[str, CacheScope]

    @np.errstate(all="ignore")
    def band(self, name: str, rows: Rows, threshold: float) -> tuple[Floats, Floats]:
        fit = self.fits[name]
        power, expected = self._power(name, rows), fit.expected[rows]
        centre = power.of(expected)
        lower = np.minimum(power.undone(centre - threshold * fit.below[rows].astype(float)), expected)
        upper = np.maximum(power.undone(centre + threshold * fit.above[rows].astype(float)), expected)
        lower = np.where(fit.positive[rows], np.maximum(lower, 0), lower)
        return np.fmax(lower, -np.inf), np.fmin(upper, np.inf)

    def band_cache(self, name: str) -> CacheScope:
        return self.caches[name]

    def expected(self, name: str, rows: Rows) -> Floats:
        return self.fits[name].expected[rows]

    @np.errstate(all="ignore")
    def severity(self, name: str, rows: Ints) -> Floats:
        """In spreads."""
        fit, power, values = self.fits[name], self._power(name, rows), self.values[name][rows]
        errors = power.of(values) - power.of(fit.expected[rows])
        scores = np.abs(errors) / np.where(errors < 0, fit.below[rows], fit.above[rows])
        return np.where(np.isinf(values), np.inf, np.fmax(scores, 0))

    def stretches(self, name: str, rows: Ints) -> Ints:
        return self.fits[name].stretch[rows]

    def grounds(self, name: str, rows: Ints) -> pa.Array:
        time, table = self._time, self.table
        times = local_times(np.nan_to_num(time.values(table)[rows]), time.zone(table))
        return occasions(times, self.fits[name].kinds[rows], time.unit(table), self.fits[name].steps)

    def where(self, name: str) -> str:
        return "far from what is expected at their time"

    def in_detail(self, description: str) -> str:
        found = listing((f"{name} had {self._cycles(name)}" for name in self.step.columns), 8)
        return f"{super().in_detail(description)} ({found})"

    def advice(self, name: str) -> Iterator[Advice]:
        time, cache = self._time, self.band_cache(name)
        if not self.step.group_by and (names := series_columns(self.table, time, self.step.columns)):
            each = listing(names)
            yield Advice(f"Times repeat, once for each {each}. To judge each series by itself, group by {each}.")
        elif (shared := cache.keep("per time", self._rows_per_time)) >= _CROWDED:
            crowded = f"About {shared:,.0f} rows share each time, and are judged as one series"
            yield Advice(f"{crowded}. If they are several, group them.")
        short, untimed = cache.keep("unjudged", lambda: self._unjudged(name))
        if short:
            yield Advice(f"Not judged, in a series of fewer than {FEWEST_VALUES}: {counted(short, 'value')} of {name}.")
        if untimed:
            yield Advice(f"Not judged, for want of a time: {counted(untimed, 'value')} of {name}.")
        if short + untimed < self.table[name].distribution.count:
            stretches = cache.keep(("said", self.step.params["threshold"], self.step.tail), lambda: self._worst(name))
            yield Advice(f"{self._order(name)}, {name} has {self._cycles(name)}.{stretches}", minor=True)

    @property
    def _time(self) -> Time:
        return Time.of(self.step.params)

    def _power(self, name: str, rows: Rows) -> Power:
        return Power(self.fits[name].halves[rows] / 2, self.fits[name].shift[rows].astype(float))

    def _rows_per_time(self) -> float:
        line = self.timeline
        changes = (np.diff(self._time.values(self.table)[line.rows]) != 0) | (np.diff(line.groups) != 0)
        return len(line.rows) / (int(np.count_nonzero(changes)) + 1)

    def _unjudged(self, name: str) -> tuple[int, int]:
        unjudged, timed = np.isnan(self.fits[name].expected) & np.isfinite(self.values[name]), self.timeline.places >= 0
        return int(np.sum(unjudged & timed)), int(np.sum(unjudged & ~timed))

    def _order(self, name: str) -> str:
        time, steps = self._time, self.fits[name].steps
        if not time.order_by:
            return "In file order"
        regular = time.unit(self.table) == "date" and steps.min() == steps.max() >= _SECOND
        return f"By {time.name}" + (f", in steps of {duration(steps[0])}" if regular else "")

    def _cycles(self, name: str) -> str:
        """Those that most of the series have."""
        fit = self.fits[name]
        if not len(fit.steps):
            return "no cycle"
        found, series, counts = np.unique(fit.series_kinds, return_index=True, return_counts=True)
        most, one = counts.argmax(), series[counts.argmax()]
        cycles = cycles_named(found[most], fit.periods[one], fit.steps[one], self._time.unit(self.table))
        some = f"{counts[most]:,}" if len(found) > 1 else "each" if found[most] else "any"
        return cycles + f" in {some} of its {len(fit.steps):,} series" * (len(fit.steps) > 1)

    def _worst(self, name: str) -> str:
        rows = np.flatnonzero(self.indexed().mask([name]))
        events = Events.of(self, name, rows[~np.isin(self.values[name][rows], codes_in(self.table[name].ordered))])
        for worst in events.worst(1, _LONG_EVENT):
            count = int(np.sum(events.sizes >= _LONG_EVENT))
            opening = f"The worst of {count:,} unusual stretches" if count > 1 else "One unusual stretch"
            group = f" in {self.groups.name(int(self.groups.codes[worst.rows[0]]))}" if self.step.group_by else ""
            return f" {opening} is {worst.when}{group}, {worst.size}."
        return ""

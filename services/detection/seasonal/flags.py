"""The band of each cell at any threshold, and the words for it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from ...base.cache import CacheScope
from ...base.texts import joined
from ...base.values import Floats, Ints, Rows
from ...base.wording import counted, listing
from ...tables.calendar import local_times
from ...tables.finding_time import series_columns
from ...tables.moments import Moments
from ...tables.timeline import Time
from ..band_flags import BandFlags
from ..events import Events
from ..explanations import Advice, written
from .cycles import Kind
from .fit import FEWEST_VALUES, USUAL_THRESHOLD, Fit
from .last_digit import column_decimals, drawn_in
from .power import Power
from .wording import cycles_named, occasions, too_short_for

_LEVELS_NAMED = 3
_MANY_EVENTS, _RESTLESS = 100, 0.005
_CROWDED = 1.8


@dataclass(frozen=True, eq=False)
class SeasonalFlags(BandFlags):
    fits: Mapping[str, Fit]
    caches: Mapping[str, CacheScope]

    @np.errstate(all="ignore")
    def band(self, name: str, rows: Rows, threshold: float) -> tuple[Floats, Floats]:
        fit = self.fits[name]
        power, expected = self._power(name, rows), self.expected(name, rows)
        centre = power.of(fit.expected[rows])
        lower = power.undone(centre - threshold * fit.below[rows].astype(float))
        upper = power.undone(centre + threshold * fit.above[rows].astype(float))
        lower = np.where(fit.positive[rows], np.maximum(lower, 0), lower)
        if self.table[name].whole:  # the same values lie outside, and a cap leaves a count
            lower, upper = np.ceil(lower), np.floor(upper)
        lower, upper = np.fmax(np.minimum(lower, expected), -np.inf), np.fmin(np.maximum(upper, expected), np.inf)
        if decimals := column_decimals(self.table[name]):
            lower, upper = drawn_in(lower, expected, decimals), -drawn_in(-upper, -expected, decimals)
        return lower + 0.0, upper + 0.0

    def band_cache(self, name: str) -> CacheScope:
        return self.caches[name]

    def expected(self, name: str, rows: Rows) -> Floats:
        expected = self.fits[name].expected[rows]
        return np.rint(expected) + 0.0 if self.table[name].whole else expected

    @np.errstate(all="ignore")
    def severity(self, name: str, rows: Ints) -> Floats:
        """In spreads."""
        fit, power, values = self.fits[name], self._power(name, rows), self.values[name][rows]
        errors = power.of(values) - power.of(fit.expected[rows])
        scores = np.abs(errors) / np.where(errors < 0, fit.below[rows], fit.above[rows])
        return np.where(np.isinf(values), np.inf, np.fmax(scores, 0))

    def unjudged(self, name: str) -> int:
        return sum(self._unjudged(name))

    def grounds(self, name: str, rows: Ints) -> pa.Array:
        time, table, fit = self._time, self.table, self.fits[name]
        times = np.nan_to_num(time.values(table)[rows])
        occasion = occasions(local_times(times, time.zone(table)), fit.kinds[rows], time.unit(table), fit.steps)
        return joined(occasion, " (", written(times, Moments.of(table, time)), ")") if time.order_by else occasion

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
        (short, untimed), fit = self._unjudged(name), self.fits[name]
        judged = self.table[name].distribution.count - short - untimed
        if short:
            few = f"Not judged, in a series of fewer than {FEWEST_VALUES}: {counted(short, 'value')} of {name}."
            yield Advice(few, None if judged else "auto")
        if untimed:
            yield Advice(f"Not judged, in rows with no time: {counted(untimed, 'value')} of {name}.")
        if fit.forgone:
            some = f" for {fit.forgone:,} of the series" * (len(fit.steps) > 1)
            yield Advice(f"The earlier values of {name} are not used{some}: they lie too far from these rows in time.")
        if len(fit.unmatched):
            yield Advice(self._unmatched(name))
        if judged:
            cycles = f"I{time.order[1:]}, {name} has {self._cycles(name)}.{self._lacking(name)}"
            yield Advice(cycles + self._levels(name) + self._caution(name, judged))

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
        def count() -> tuple[int, int]:
            unjudged = np.isnan(self.fits[name].expected) & np.isfinite(self.values[name])
            timed = self.timeline.places >= 0
            return int(np.sum(unjudged & timed)), int(np.sum(unjudged & ~timed))

        return self.band_cache(name).keep("unjudged", count)

    def _unmatched(self, name: str) -> str:
        fit, which = self.fits[name], "these rows"
        if self.step.group_by:
            names = listing(self.groups.name(code) for code in fit.unmatched.tolist())
            which = f"{self.step.grouping} {names}"
        alone = "they are judged" if len(fit.unmatched) > 1 or not self.step.group_by else "that series is judged"
        return f"No earlier values of {name} match {which}, so {alone} without a past."

    def _cycles(self, name: str) -> str:
        """Those that most of the series have."""
        fit = self.fits[name]
        if not len(fit.steps):
            return "no cycle"
        untried = np.where(fit.series_kinds, 0, fit.untried).astype(int)
        found, series, counts = np.unique(fit.series_kinds - untried, return_index=True, return_counts=True)
        most, one = counts.argmax(), series[counts.argmax()]
        cycles = cycles_named(fit.series_kinds[one], fit.periods[one], fit.steps[one], self._time.unit(self.table))
        if untried[one]:
            cycles = too_short_for(untried[one]) + "," * (len(fit.steps) > 1)
        some = f"{counts[most]:,}" if len(found) > 1 else "each" if found[most] else "any"
        return cycles + f" in {some} of its {len(fit.steps):,} series" * (len(fit.steps) > 1)

    def _lacking(self, name: str) -> str:
        cycle = self.step.params["cycle"]
        if cycle in ("auto", "none") or np.all(self.fits[name].series_kinds & Kind[cycle.upper()]):
            return ""
        asked = "The cycle asked for" if cycle == "period" else f"A {cycle} cycle"
        needs = "daily values over three months" if cycle == "monthly" else "three whole cycles, of two steps or more"
        return f" {asked} needs {needs}."

    def _levels(self, name: str) -> str:
        levels, time = self.fits[name].new_levels, self._time
        if not len(levels):
            return ""
        times, when = time.values(self.table), Moments.of(self.table, time)

        def told(row: float, before: float, after: float) -> str:
            old, new = self.table[name].notation.pair(before, after, 3)
            group = f" in {self.groups.name(int(self.groups.codes[int(row)]))}" if self.step.group_by else ""
            return f"from {old} to {new} ({when(times[int(row)])}{group})"

        largest = levels[np.argsort(-np.ptp(levels[:, 1:], axis=1), kind="stable")[:_LEVELS_NAMED]]
        named = listing(told(*level) for level in sorted(largest.tolist(), key=lambda level: times[int(level[0])]))
        often = f"{len(levels):,} times, most of all " * (len(levels) > _LEVELS_NAMED)
        return f" Its level shifts {often}{named}; a new level is not flagged."

    def _caution(self, name: str, judged: int) -> str:
        def count() -> int:
            events = Events.of(self, name, np.flatnonzero(self.indexed().mask([name])))
            return len(events.sizes) + len(self.fits[name].new_levels)

        if (threshold := self.step.params["threshold"]) < USUAL_THRESHOLD:  # a low one flags much of any series
            return ""
        jumps = self.band_cache(name).keep(("jumps", threshold, self.step.tail), count)
        if jumps < max(_MANY_EVENTS, _RESTLESS * judged):
            return ""
        return f" It jumps {jumps:,} times. If that is its nature, as with wind direction, this method is unsuited."

"""A column along its timeline, with its band and its events, thinned to what a screen can show."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..base.values import Floats, Ints
from ..base.wording import Notation, listing
from ..detection.events import Event, Events
from ..engine.preview import Preview
from ..tables.calendar import local_times
from ..tables.finding_time import find_time, series_columns
from ..tables.moments import Moments
from ..tables.timeline import Time, Timeline, Unit, timeline_of
from .extremes import extreme_places
from .focus import Focus
from .scatter import MOST_POINTS, Points

MOST_EVENTS = 3
_MOST_OFFERED = 500
_DRAWN_IN_FULL = 1500
_BUCKETS = 500
_SAMPLES = 16
"""The rows of a bucket, besides its extremes, from which its band and its expected value are drawn."""
_AROUND_AN_EVENT = 60
_FAR = 1e13


class Line(NamedTuple):
    times: Floats
    values: Floats


class ListedEvent(NamedTuple):
    event: Event
    period: tuple[float, float]
    """That shows it among its neighbours."""


@dataclass(frozen=True, eq=False)
class Series:
    """Times are on the table's own clock. The band is NaN where it is open, or the method has none."""

    name: str
    notation: Notation
    time_name: str
    unit: Unit
    grouping: str
    groups: dict[str, int]
    """The flagged values of each series on offer, the worst first."""
    group: str | None
    values: Line
    expected: Line
    lower: Floats
    upper: Floats
    """At the times of `expected`."""
    flagged: Points
    new: Floats
    kept: Points
    """Outside the band, and left alone by a decision."""
    thinned: bool
    events: list[ListedEvent]
    event_count: int
    events_skipped: int
    note: str


def has_time(focus: Focus) -> bool:
    source = focus.outcome.source
    return focus.step.detector.along_time or bool(source.names("date") or find_time(source).order_by)


def series(focus: Focus) -> Series:
    stage, step, view, source = focus.stage, focus.step, focus.view, focus.outcome.source
    table, flags, along_time = stage.table, stage.flags, step.detector.along_time
    name = focus.column if focus.column in step.columns else step.columns[0]
    time = Time.of(step.params) if along_time else find_time(source)
    apart = () if along_time else series_columns(source, time, step.columns)
    group_by = tuple(dict.fromkeys([*step.group_by, *apart]))
    line, zone, values = timeline_of(table, time, group_by), time.zone(table), table[name].values
    flagged = stage.cache.keep(("flagged in time", name, line.key), lambda: _flagged(stage, name, line))

    start, stop, group, offered = 0, len(line.rows), None, {}
    if group_by and stop:
        groups = table.groups(group_by)
        ranked, counts = _worst_first(line, flagged, groups.sizes, events_of(stage, name) if along_time else None)
        names = [*groups.names, groups.name(len(groups.labels))] if view.series else []
        code = names.index(view.series) if view.series in names else int(ranked[0])
        offered = {groups.name(one): int(counts[one]) for one in (*ranked[:_MOST_OFFERED].tolist(), code)}
        start, stop = line.groups.searchsorted(np.array([code, code + 1], line.groups.dtype)).tolist()
        group = groups.name(code)
    events = events_of(stage, name).between(start, stop) if along_time else None
    count = len(events.sizes) if events else 0
    skipped = view.events // MOST_EVENTS * MOST_EVENTS if view.events < count else 0
    worst = events.worst(MOST_EVENTS, skipped) if events else []
    listed = [ListedEvent(event, _around(event, line, start, stop, zone)) for event in worst]
    if view.period is not None:
        start, stop = _zoomed(line, start, stop, view.period, zone)

    drawn, sampled = _thinned(stage, name, line, start, stop)
    rows = line.rows[sampled.ravel()]
    lower, upper, expected = (
        _finite(np.broadcast_to(found, rows.shape)).reshape(sampled.shape)
        for found in (*flags.fences(name, rows), flags.expected(name, rows))
    )
    (places, severity), note = flagged.between(start, stop), ""
    if len(places) > MOST_POINTS:
        note = f"The worst {MOST_POINTS:,} of the {len(places):,} flagged values are marked."
        places = places[np.argpartition(-severity, MOST_POINTS)[:MOST_POINTS]]
    places = places[np.argsort(line.rows[places])]
    marked = line.rows[places]
    kept = stage.kept[flags.at(name, stage.kept)]
    kept = kept[(line.places[kept] >= start) & (line.places[kept] < stop)]
    return Series(
        name=name,
        notation=source[name].notation,
        time_name=(time.name or "Row") + " (UTC)" * bool(Moments.of(table, time).suffix),
        unit=time.unit(table),
        grouping=listing(group_by),
        groups=offered,
        group=group,
        values=Line(local_times(line.times[drawn], zone), _finite(values[line.rows[drawn]])),
        expected=Line(local_times(line.times[sampled[len(sampled[:_SAMPLES]) // 2]], zone), _mean(expected[:_SAMPLES])),
        lower=np.fmin.reduce(lower),
        upper=np.fmax.reduce(upper),
        flagged=Points(table.rows[marked] + 1, local_times(line.times[places], zone), values[marked]),
        new=stage.values_after(name, marked) if stage.changes(name) else values[marked],
        kept=Points(table.rows[kept] + 1, local_times(line.times[line.places[kept]], zone), values[kept]),
        thinned=stop - start > _DRAWN_IN_FULL,
        events=listed,
        event_count=count,
        events_skipped=skipped,
        note=note,
    )


def events_of(stage: Preview, name: str) -> Events:
    """Of all series, with the decisions on single rows. The remark and the plot both read these."""
    events = stage.cache.keep(("events", name), lambda: Events.of(stage.flags, name, stage.flagged_cells(name))[2:])
    return Events(stage.flags, name, *events)


class _Flagged(NamedTuple):
    places: Ints
    """On the timeline, ascending."""
    severity: Floats

    def between(self, start: int, stop: int) -> "_Flagged":
        part = slice(*self.places.searchsorted(np.array([start, stop], self.places.dtype)))
        return _Flagged(self.places[part], self.severity[part])


def _flagged(stage: Preview, name: str, line: Timeline) -> _Flagged:
    places = np.sort(line.places[stage.flagged_cells(name)])
    places = places[places >= 0]
    rows, scores = line.rows[places], stage.flags.scores
    severity = scores[rows] if stage.step.detector.by_row and scores is not None else stage.flags.severity(name, rows)
    return _Flagged(places, severity)


def _worst_first(line: Timeline, flagged: _Flagged, sizes: Ints, events: Events | None) -> tuple[Ints, Ints]:
    """The groups that have rows, and how many values each of all the groups has flagged."""
    groups = line.groups[flagged.places]
    counts = np.bincount(groups, minlength=len(sizes))
    weights = np.zeros(len(sizes))
    if events:
        np.maximum.at(weights, line.groups[events.starts], events.weights)
    else:
        np.add.at(weights, groups, np.minimum(np.abs(flagged.severity), 1e100) ** 2)
    ranked = np.lexsort((-counts, -weights))
    return ranked[sizes[ranked] > 0], counts


def _thinned(stage: Preview, name: str, line: Timeline, start: int, stop: int) -> tuple[Ints, Ints]:
    """The places that the line goes through, and (samples x buckets) those that the band is drawn from."""
    if stop - start <= _DRAWN_IN_FULL:
        places = np.arange(start, stop)
        places = places[~np.isnan(stage.table[name].values[line.rows[places]])]
        return places, places[None]
    firsts, extremes = extreme_places(stage.table[name], line, start, stop, _BUCKETS)
    # Uneven shares, which cannot fall in step with a cycle.
    shares = np.sort(np.arange(1, _SAMPLES + 1) * 0.618034 % 1)
    samples = firsts + (shares[:, None] * np.diff(firsts, append=stop)).astype(int)
    return np.sort(extremes, axis=None), np.vstack([samples, extremes])


def _around(event: Event, line: Timeline, start: int, stop: int, zone: str | None) -> tuple[float, float]:
    first, last = line.places[event.rows[[0, -1]]].tolist()
    margin = max(_AROUND_AN_EVENT, 2 * (last - first))
    low, high = local_times(line.times[[max(first - margin, start), min(last + margin, stop - 1)]], zone).tolist()
    return low, high


def _zoomed(line: Timeline, start: int, stop: int, period: tuple[float, float], zone: str | None) -> tuple[int, int]:
    """A period that misses the series was set on another time column, and is ignored."""
    within = np.clip(period, -_FAR, _FAR).round()  # an end that was never moved lies beyond any calendar
    low, high = np.array(period) - (local_times(within, zone) - within)
    times = line.times[start:stop]
    first, last = int(times.searchsorted(low)), int(times.searchsorted(high, "right"))
    return (start + first, start + last) if first < len(times) and last else (start, stop)


def _finite(values: Floats) -> Floats:
    return np.where(np.isfinite(values), values, np.nan)


def _mean(samples: Floats) -> Floats:
    with np.errstate(all="ignore"):
        return np.nansum(samples, axis=0) / np.isfinite(samples).sum(axis=0)

"""Fits all the series of a column, in batches that keep the time linear and the memory small."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...base.parallel import CORES, Progress, each
from ...base.values import Floats, Ints
from ...tables.calendar import DAY, HOUR, WEEK, local_times
from ...tables.timeline import Unit
from .clock_changes import summer_hour, summer_time
from .cycles import LONGEST, Cycle, Kind, calendar_cycles, holidays, periodic, regular_step
from .fit import Fit, Observed
from .model import course_of
from .period import likely_periods
from .runs import Runs, or_else, without
from .season import untried_kinds

_BATCH = 2**16
_MARGIN_CYCLES = 4
_MOST_HARMONICS, _PER_STEP, _MOST_TOLERANCE = 4, 0.0004, 0.12
_FITTED_APART = 50
"""More series than this share their batches, and with them the periods and the summer time that are tried."""
_TINY = float(np.finfo(np.float32).tiny)
_STATED = {
    "daily": Kind.DAILY,
    "weekly": Kind.DAILY | Kind.WEEKLY,
    "monthly": Kind.MONTHLY,
    "yearly": Kind.YEARLY,
    "none": Kind(0),
}


class _Batch(NamedTuple):
    series: Ints
    starts: Ints
    stops: Ints
    step: float
    kept: slice
    """A piece of a long series is fitted with a margin on both sides."""


def fit_series(observed: Observed, cycle: str, period: float | None, progress: Progress) -> Fit:
    size, steps = observed.size, _steps(observed)
    fit = Fit(
        expected=np.full(size, np.nan),
        **{name: np.zeros(size, np.float32) for name in ("below", "above", "shift")},
        **{name: np.zeros(size, np.uint8) for name in ("halves", "kinds")},
        positive=np.zeros(size, bool),
        steps=steps,
        series_kinds=np.zeros(len(steps), np.uint8),
        untried=np.zeros(len(steps), np.uint8),
        periods=np.zeros((len(steps), 2)),
        memory=np.zeros(len(steps)),
        new_levels=np.empty((0, 3)),
        forgone=observed.forgone,
        unmatched=observed.unmatched,
    )
    batches, levels = list(_batches(observed, steps, period)), [fit.new_levels]
    for done in range(0, len(batches), CORES):
        progress(done / len(batches))
        levels += each(lambda batch: _fit_batch(observed, batch, cycle, period, fit), batches[done : done + CORES])
    return fit.model_copy(update={"new_levels": np.vstack(levels)})


@np.errstate(all="ignore")
def _steps(observed: Observed) -> Floats:
    if not len(observed.times):
        return np.empty(0)
    gaps = np.diff(observed.times, prepend=np.nan)
    gaps[observed.bounds[:-1]] = np.nan
    ordered = Runs(observed.bounds).sorted(without(gaps, gaps == 0))
    # Rows that are missing here and there leave the step as it was. Times with no step at all have their median.
    low, lower, median = (
        ordered.values.take(ordered.starts + (q * ordered.counts).astype(int), mode="clip") for q in (0.05, 0.2, 0.5)
    )
    usual = np.where(low > 0.85 * lower, lower, median)
    return or_else(regular_step(np.where(ordered.counts > 0, usual, np.nan), observed.unit), 1.0)


def _batches(observed: Observed, steps: Floats, period: float | None) -> Iterator[_Batch]:
    starts, stops = observed.bounds[:-1], observed.bounds[1:]
    classes = np.rint(np.log(steps) * 100)
    for same in (np.flatnonzero(classes == one) for one in np.unique(classes)):
        step = float(np.median(steps[same]))
        calendar = [span / step for span in (DAY, WEEK) if observed.unit == "date" and span / step <= LONGEST]
        margin = int(_MARGIN_CYCLES * max(*calendar, period or 0, 1000))
        longest, sizes = max(2 * _BATCH, 8 * margin), stops[same] - starts[same]
        short = same[sizes <= longest]
        filled = np.cumsum(stops[short] - starts[short]) // (_BATCH if len(steps) > _FITTED_APART else 1)
        for some in np.split(short, np.flatnonzero(np.diff(filled)) + 1) if len(short) else ():
            yield _Batch(some, starts[some], stops[some], step, slice(None))
        for one in same[sizes > longest]:
            cuts = np.linspace(starts[one], stops[one], (stops[one] - starts[one]) // longest + 2).astype(int)
            for start, stop in pairwise(cuts):
                first, last = max(start - margin, starts[one]), min(stop + margin, stops[one])
                yield _Batch(one[None], np.array([first]), np.array([last]), step, slice(start - first, stop - first))


@np.errstate(all="ignore")
def _fit_batch(observed: Observed, batch: _Batch, cycle: str, period: float | None, fit: Fit) -> Floats:
    """Fills in its part of `fit`, and returns its new levels."""
    runs = Runs(np.append(0, np.cumsum(batch.stops - batch.starts)))
    rows = np.arange(runs.bounds[-1]) + runs.each(batch.starts - runs.bounds[:-1])
    times, values = observed.times[rows], observed.values[rows]
    clock, slots = _clock(observed, runs, times, values, batch.step), (times - times.min()) / batch.step
    cycles = _cycles(runs, values, clock, batch.step, observed.unit, cycle, period)
    same_days = list(holidays(clock, batch.step, observed.unit)) if cycle in ("auto", "yearly") else []
    course = course_of(runs, values, slots, cycles, same_days, stated=cycle != "auto")
    kinds = np.zeros(len(runs.sizes), int)
    for season in course.seasons:
        kinds |= season.present * int(season.cycle.kind)
    places = np.full(len(rows), -1)
    places[batch.kept] = observed.places[rows][batch.kept]
    wanted = places >= 0
    found = {
        "expected": course.expected,
        "below": np.maximum(course.spread.below, _TINY),
        "above": np.maximum(course.spread.above, _TINY),
        "halves": 2 * course.power.exponent,
        "shift": course.power.shift,
        "positive": course.positive,
        "kinds": runs.each(kinds),
    }
    for name, own in found.items():
        getattr(fit, name)[places[wanted]] = own[wanted]
    fit.memory[batch.series] = course.memory
    if not batch.kept.start:
        fit.series_kinds[batch.series] = kinds
        if cycle == "auto":
            fit.untried[batch.series] = untried_kinds(runs, values, slots, cycles)
        for index, season in enumerate(season for season in course.seasons if season.cycle.kind == Kind.PERIOD):
            fit.periods[batch.series, index] = season.cycle.length * season.present
    shifts = course.shifts
    likeliest = np.lexsort((-shifts.size, shifts.runs))
    likeliest = likeliest[wanted[shifts.places[likeliest]]]
    likeliest = likeliest[np.diff(shifts.runs[likeliest], prepend=-1) > 0]
    likeliest = likeliest[~shifts.passing[likeliest]]
    return np.column_stack([places[shifts.places], shifts.before, shifts.after])[likeliest]


def _clock(observed: Observed, runs: Runs, times: Floats, values: Floats, step: float) -> Floats:
    if observed.zone == "UTC" and step >= DAY and np.all((times + HOUR) % DAY <= HOUR):
        return times + HOUR  # in summer, London's midnight is on the day before in UTC
    local = local_times(times, observed.zone)
    has_own_summer = observed.zone not in (None, "UTC") and observed.zone[0] not in "+-"
    if observed.unit != "date" or has_own_summer or step > HOUR:
        return local
    longest = int(runs.sizes.argmax())
    own = slice(*runs.bounds[longest : longest + 2])
    zone = summer_time(times[own], values[own])
    return local + summer_hour(times, zone) if zone else local


def _cycles(
    runs: Runs, values: Floats, clock: Floats, step: float, unit: Unit, cycle: str, period: float | None
) -> list[Cycle]:
    if cycle == "period":
        return [periodic(clock, step, period)] if period else []
    cycles = list(calendar_cycles(clock, step, unit))
    if cycle != "auto":
        return [one for one in cycles if one.kind in _STATED[cycle]]
    known = [one.length for one in cycles if np.ptp(clock) / step >= 2 * one.length]
    lengths = likely_periods(runs, values, clock / step)
    if known:  # a rota or a machine may keep its own time, but a part or an echo of a calendar's cycle is none
        lengths = [n for n in lengths[:1] if n > 2 and not any(_in_step(n, length) for length in known)]
    return sorted([*cycles, *(periodic(clock, step, n) for n in lengths)], key=lambda one: one.length)


def _in_step(first: float, second: float) -> bool:
    """Whether the longer is about a small multiple of the shorter."""
    times = max(first, second) / min(first, second)
    tolerance = min(max(first, second) * _PER_STEP, _MOST_TOLERANCE)  # a long cycle's length is found less exactly
    return round(times) <= _MOST_HARMONICS and abs(times / round(times) - 1) < tolerance

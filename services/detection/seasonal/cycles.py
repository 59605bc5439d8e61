"""The cycles that a series could have, given how far apart its times are."""

from collections.abc import Iterator
from enum import IntFlag, auto
from typing import NamedTuple

import numpy as np

from ...base.values import Floats, Ints
from ...tables.calendar import DAY, HOUR, MINUTE, WEEK, YEAR, Dates, first_days
from ...tables.timeline import Unit

LONGEST = 20_160
"""In steps: a week of half minutes. A value's neighbours say all that a longer cycle could."""
_MONTH = YEAR / 12
_ROUND_STEPS = np.array([*(n * MINUTE for n in (1, 2, 5, 10, 15, 20, 30)), *(n * HOUR for n in (1, 2, 3, 4, 6, 8, 12))])
_CALENDAR_STEPS = np.append(_ROUND_STEPS, [DAY, WEEK, 2 * WEEK, *(n * _MONTH for n in (1, 2, 3, 4, 6, 12))])


class Kind(IntFlag):
    DAILY = auto()
    WEEKLY = auto()
    MONTHLY = auto()
    YEARLY = auto()
    PERIOD = auto()
    """So many steps, whatever the calendar says."""


class Cycle(NamedTuple):
    kind: Kind
    length: float
    """In steps."""
    phases: Ints
    """Rows at the same point of the cycle share one."""
    smoothing: int = 0
    """Over so many steps on each side. A year's pattern changes little from day to day, and few years show it."""


def regular_step(gap: Floats, unit: Unit) -> Floats:
    """The step that a usual `gap` stands for: months differ in length, and loggers are a little early or late."""
    if unit == "number":
        return gap
    if unit == "year":
        return np.where(gap < 1, 1 / np.rint(1 / gap), gap)
    nearest = _CALENDAR_STEPS[np.abs(np.log(gap[:, None] / _CALENDAR_STEPS)).argmin(axis=1)]
    return np.where((gap > MINUTE / 1.2) & (gap < 1.2 * YEAR), nearest, gap)


def calendar_cycles(times: Floats, step: float, unit: Unit) -> Iterator[Cycle]:
    """The shortest first. `times` are on the local clock."""
    if unit == "year" and step < 1:
        yield periodic(times, step, round(1 / step))._replace(kind=Kind.YEARLY)
    if unit != "date":
        return
    # Slots begin a little early, so that a reading at 07:59:58 counts with those at 08:00.
    slots = np.floor(times / step + 0.3 * (step < DAY)).astype(np.int64)
    for kind, span in ((Kind.DAILY, DAY), (Kind.WEEKLY, WEEK)):
        if 2 <= (length := round(span / step)) <= LONGEST:
            yield Cycle(kind, length, slots % length)
    if not HOUR <= step <= YEAR / 2:
        return
    dates, per_day = Dates.of(times), max(round(DAY / step), 1)
    if step == DAY:
        last = first_days(dates.months + 1) - 1 == dates.days  # the books are closed then, however long the month
        yield Cycle(Kind.MONTHLY, _MONTH / DAY, np.where(last, 30, dates.day_of_month))
    if step >= _MONTH:
        yield Cycle(Kind.YEARLY, YEAR / step, (dates.months % 12 // round(step / _MONTH)))
    elif step > DAY:
        yield Cycle(Kind.YEARLY, YEAR / step, np.minimum(dates.day_of_year, 363) // round(step / DAY))
    else:
        yield Cycle(Kind.YEARLY, YEAR / step, dates.day_of_year * per_day + slots % per_day, 7 * per_day)


def periodic(times: Floats, step: float, length: float) -> Cycle:
    slots = np.rint((times - times.min()) / step)
    return Cycle(Kind.PERIOD, length, np.minimum(slots % length, round(length) - 1).astype(np.int64))


def holidays(times: Floats, step: float, unit: Unit) -> Iterator[Ints]:
    """Phases for what falls on a date, on a month's n-th weekday, or on its last: 25 December, Thanksgiving."""
    if unit != "date" or not HOUR <= step <= DAY or np.ptp(times) < 3 * YEAR:
        return
    dates, per_day = Dates.of(times), round(DAY / step)
    month, slot = dates.months % 12, (times % DAY // step).astype(np.int64)
    from_first, from_last = dates.day_of_month // 7, (first_days(dates.months + 1) - 1 - dates.days) // 7
    for day in (dates.day_of_month, from_first * 7 + dates.weekday, from_last * 7 + dates.weekday):
        yield (month * 35 + day) * per_day + slot

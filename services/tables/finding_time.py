"""Finds the columns that hold a table's time, and the one that tells its series apart."""

import re
from collections.abc import Iterable, Iterator

import numpy as np

from .calendar import YEAR
from .clocks import GLANCE, clock_beside, time_of_day_for
from .column import Column
from .groups import MOST_GROUPS, few_groups
from .periods import NUMBERED_DATES, QUARTER_NAME, WEEK_NAME, YEAR_NAME, are_years, month_of, period_start
from .table import Table
from .timeline import Time

_MONTH_NAME = re.compile(r"(?<![a-z])(month|mo|mon|mnth|monat|mois|mes|maand)(?![a-z])", re.IGNORECASE)
_DAY_NAME = re.compile(r"day|dom|dy|day.?of.?month|tag|jour|d[ií]a|dag", re.IGNORECASE)
_COUNTER_NAME = re.compile(r"t|time|timestamp|step|day|week|period|hour|minute|seconds?", re.IGNORECASE)
_CELLS = 50
_MOST_REPEATS = 0.05
"""The share of rows that may repeat a time within one series, as a clock change or a double entry does."""
_SHORTEST_SERIES, _FULL = 8, 0.8
_MOST_TRIED = 12
_SAMPLE = 50_000


def find_time(table: Table) -> Time:
    """It looks at names and first cells, so it is quick at any size."""
    return table.cache.keep("time", lambda: next(_times(table), Time()))


def time_from(table: Table, order_by: str | None) -> Time:
    """With the columns that complete `order_by`: the month to a year, or the hour to a day."""
    if order_by not in table.names("number", "text"):
        return Time(order_by, time_of_day=time_of_day_for(table, order_by))
    first, others = table[order_by], [table[name] for name in table.names("number", "text") if name != order_by]
    day = next(filter(_DAY_NAME.fullmatch, table.names("number")), None)
    if _are_months(first):
        return Time(order_by, day=day)
    if first.kind == "text":
        return Time(order_by)
    if numbers := _numbered_dates(table, first):
        return Time(
            order_by, time_of_day=clock_beside(table, order_by) if numbers == "yyyymmdd" else None, numbers=numbers
        )
    if not (are_years(first) and first.whole):
        return Time(order_by)
    if month := next((column.name for column in others if _are_months(column)), None):
        return Time(order_by, month, day, day and clock_beside(table, day))
    quarters = (column for column in others if QUARTER_NAME.search(column.name) and _holds_months(column))
    return Time(order_by, next((column.name for column in (*filter(_are_weeks, others), *quarters)), None))


def series_columns(table: Table, time: Time, spoken_for: Iterable[str] = ()) -> tuple[str, ...]:
    """If times repeat, the one or two columns within which they do not."""
    passed_over = {*time.columns, *spoken_for}

    def compute() -> tuple[str, ...]:
        times = time.values(table)
        # All the rows of some times, since a sample of rows would lose the repeats.
        rows = np.flatnonzero(
            np.isfinite(times) if table.size <= _SAMPLE else np.isin(times, times[:: table.size // 8])
        )
        moments = np.unique(times[rows], return_inverse=True)[1]

        def tells_apart(*names: str) -> bool:
            groups = table.groups(names)
            pairs = moments * len(groups.sizes) + (groups.codes[rows] if names else 0)
            found, series = len(np.unique(pairs)), len(groups.labels)
            # Many small groups keep any rows apart, so they count only if each has nearly every time.
            telling = series <= table.size // _SHORTEST_SERIES or found >= _FULL * series * (moments.max() + 1)
            return telling and found >= (1 - _MOST_REPEATS) * len(rows)

        if moments.max(initial=-1) + 1 >= (1 - 4 * _MOST_REPEATS) * len(rows):
            return ()
        most = min(MOST_GROUPS, table.size // 2)
        labels = [name for name in (*table.names("text", "boolean"), *table.labels) if name not in passed_over]
        names = [name for name in labels[:_MOST_TRIED] if few_groups(table[name], most)]
        pairs = [(first, second) for at, first in enumerate(names[:4]) for second in names[at + 1 : 4]]
        return next((some for some in [*zip(names, strict=True), *pairs] if tells_apart(*some)), ())

    return table.cache.keep(("series", time, sorted(passed_over)), compute) if time.order_by else ()


def _times(table: Table) -> Iterator[Time]:
    """The likeliest first."""
    dates = table.names("date")
    # A date that rises down the file is the table's time; a date of birth or of export is not.
    yield from (time_from(table, name) for name in sorted(dates, key=lambda name: not _rises(table[name])))
    yield from (Time(name) for name in table.names("text") if _holds_periods(table[name]))
    numbers = [table[name] for name in table.names("number")]
    yield from (time_from(table, column.name) for column in numbers if _numbered_dates(table, column))
    years = [time_from(table, column.name) for column in numbers if are_years(column)]
    dated = [time for time in years if time.month]
    yield from sorted(dated, key=lambda time: -len(_words(time.order_by) & _words(time.month)))  # Yr Sold, Mo Sold
    yield from (time for time in years if YEAR_NAME.fullmatch(time.name) or _rises(table[time.name]))
    months = (time_from(table, name) for name in table.names("number", "text") if _are_months(table[name]))
    yield from (time for time in months if time.day)
    yield from (Time(column.name) for column in numbers if _COUNTER_NAME.fullmatch(column.name) and _counts(column))


def _words(name: str | None) -> set[str]:
    return set(re.findall(r"[^\W_]+", (name or "").lower()))


def _steps(column: Column) -> np.ndarray:
    steps = np.diff(column.values[:GLANCE])
    return steps[np.isfinite(steps) & (steps != 0)]


def _rises(column: Column) -> bool:
    """Or falls, as in a file with the latest row first."""
    steps = _steps(column)
    return len(steps) > 1 and abs(np.sign(steps).mean()) > 0.7


def _counts(column: Column) -> bool:
    """Even steps tell a counter from a measurement called "time" that the file is sorted by."""
    steps = _steps(column)
    return len(steps) > 4 and np.isclose(steps, np.median(steps), rtol=0.05).mean() > 0.7


def _first_cells(column: Column) -> list[str]:
    cells = column.cells(slice(GLANCE)).drop_null()[:_CELLS].to_pylist()
    return [str(cell).removesuffix(".0") for cell in cells]


def _holds_months(column: Column) -> bool:
    return bool(cells := _first_cells(column)) and np.isfinite([*map(month_of, cells)]).mean() > 0.9


def _are_months(column: Column) -> bool:
    return bool(_MONTH_NAME.search(column.name)) and _holds_months(column)


def _are_weeks(column: Column) -> bool:
    named = column.kind == "number" and WEEK_NAME.fullmatch(column.name)
    return bool(named and np.isin(column.values[:GLANCE], np.arange(54)).mean() > 0.9)


def _holds_periods(column: Column) -> bool:
    cells = _first_cells(column)
    starts = np.array([*map(period_start, cells)])
    if not cells or np.isfinite(starts).mean() <= 0.9:
        return False
    # Jul-15 followed by Jul-16 is a day, and its year is not known.
    steps = np.abs(np.diff(starts))
    daily = np.sum(np.isclose(steps, YEAR, rtol=0.01)) > np.sum(steps > 0) / 2
    return not daily or bool(re.search(r"\d{4}", cells[0]))


def _numbered_dates(table: Table, column: Column) -> str | None:
    """How a column that was read as dates in digits writes them."""
    if table.labels.get(column.name) != "date":
        return None
    first = column.values[:GLANCE]
    first = first[np.isfinite(first)]
    least = {"yyyymm": 1e5, "yyyymmdd": 1e7, "seconds": 1e8, "milliseconds": 1e11}
    fitting = (way for way, read in NUMBERED_DATES.items() if np.all((first >= least[way]) & np.isfinite(read(first))))
    return next(fitting, None) if len(first) else None

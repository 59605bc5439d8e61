"""Years, months and quarters that a table holds as numbers or as text."""

import re
from collections.abc import Callable

import numpy as np

from ..base.errors import InputError
from ..base.values import Floats
from .calendar import DAY, MONTHS, YEAR, dates_of
from .column import Column
from .groups import groups_of

YEAR_NAME = re.compile(r"(?<![a-z])(year|yr|yyyy|jahr|ann[ée]e|a[ñn]o|anno|jaar)(?![a-z])", re.IGNORECASE)
QUARTER_NAME = re.compile(r"(?<![a-z])(quarter|qtr|quartal|trimestre)(?![a-z])", re.IGNORECASE)
WEEK_NAME = re.compile(r"(iso|epi|mmwr)?.?(week|wk|kw|woche|semaine|semana).?(no|num|number|of.?year)?", re.IGNORECASE)
_TIME_NAME = re.compile(r"time|date|period", re.IGNORECASE)
_YEAR = re.compile(r"(?<!\d)[12]\d{3}(?!\d)")
_SHORT_YEAR = re.compile(r"([a-z]{3,9})[-/ ']+(\d\d)", re.IGNORECASE)
_CENTURY_PIVOT = 69  # as in POSIX strptime
_QUARTER, _WEEK, _MONTH = (re.compile(pattern) for pattern in (r"q ?([1-4])", r"w ?(\d\d?)", r"m?(\d\d?)"))
_MONTH_NUMBERS = {name[:length].lower(): n for n, name in enumerate(MONTHS, 1) for length in (3, 4, 9)}


def are_years(column: Column) -> bool:
    """Whole ones, or with a fraction as R writes them: 1949.083."""

    def compute() -> bool:
        if not (YEAR_NAME.search(column.name) or _TIME_NAME.fullmatch(column.name)):
            return False
        return bool(
            np.fmin.reduce(column.values, initial=1000) == 1000 <= np.fmax.reduce(column.values, initial=0) < 2200
        )

    return column.cache.keep("are years", compute)


def _days_of(digits: Floats) -> Floats:
    return dates_of(digits // 10_000, digits // 100 % 100, digits % 100)


def _instants(milliseconds: Floats) -> Floats:
    return np.where((milliseconds > 0) & (milliseconds < 130 * YEAR), milliseconds, np.nan)


NUMBERED_DATES: dict[str, Callable[[Floats], Floats]] = {
    "yyyymm": lambda numbers: _days_of(numbers * 100 + 1),
    "yyyymmdd": _days_of,
    "seconds": lambda numbers: _instants(numbers * 1000),
    "milliseconds": _instants,
}
"""The ways in which one number stands for a date. Each gives NaN for a number that is none."""


def starts_within(years: Floats, part: Column, days: Floats | float) -> Floats:
    """`part` holds the months, quarters or ISO weeks of the `years`, and `days` count from 1 within it."""
    if WEEK_NAME.fullmatch(part.name) and part.kind == "number":
        return _week_starts(years, part.values) + (days - 1) * DAY
    return dates_of(years, months_in(part), days)


def days_of_year(months: Column, days: Floats) -> Floats:
    """From 1. The year is not known, and is a leap year only if it has to be."""
    numbers = months_in(months)
    year = np.full(len(days), 1972.0 if np.any((numbers == 2) & (days == 29)) else 1970.0)
    return (dates_of(year, numbers, days) - dates_of(year, np.ones(1), 1)) / DAY + 1


def _week_starts(years: Floats, weeks: Floats) -> Floats:
    fourth = dates_of(years, np.array(1), 4) / DAY  # 4 January is always in ISO week 1
    return np.where((weeks >= 0) & (weeks <= 53), (fourth - (fourth + 3) % 7 + 7 * (weeks - 1)) * DAY, np.nan)


def months_in(column: Column) -> Floats:
    """From 1, for months by number or name, and for quarters, which give their first month."""
    groups = groups_of(column)
    prefix = "q" * bool(QUARTER_NAME.search(column.name))
    months = np.array([*(month_of(prefix + n if n.isdigit() else n) for n in groups.names), np.nan])[groups.codes]
    if np.isfinite(months).sum() < groups.sizes[:-1].sum() / 2:
        raise InputError(
            f"{column.name} does not hold months or quarters, such as 3, Mar or Q1. Choose another column."
        )
    return months


def periods_in(column: Column) -> Floats:
    groups = groups_of(column)
    starts = np.array([*map(period_start, groups.names), np.nan])[groups.codes]
    if np.isfinite(starts).sum() < groups.sizes[:-1].sum() / 2:
        cause = f"{column.name} holds text, and not periods such as 2020-01 or 2020 Q1"
        raise InputError(f"{cause}. Order by another column, or change this one's type.")
    return starts


def month_of(cell: str) -> float:
    cell = cell.strip(" .").lower()
    if quarter := _QUARTER.fullmatch(cell):
        return 3 * int(quarter[1]) - 2
    month = _MONTH.fullmatch(cell)
    return int(month[1]) if month and 1 <= int(month[1]) <= 12 else _MONTH_NUMBERS.get(cell, np.nan)


def period_start(cell: str) -> float:
    """Of 2020-01, 01/2020, 2020M01, Jan 2020, Jan-20, 2020 Q1, Q1 2020 or 2020-W05; NaN for anything else."""
    if short := _SHORT_YEAR.fullmatch(cell.strip()):
        cell = f"{short[1]} {20 if int(short[2]) < _CENTURY_PIVOT else 19}{short[2]}"
    if not (year := _YEAR.search(cell)):
        return np.nan
    rest = (cell[: year.start()] + cell[year.end() :]).strip(" -/._:,").lower()
    if week := _WEEK.fullmatch(rest):
        return float(_week_starts(np.array(float(year[0])), np.array(int(week[1]))))
    return float(dates_of(np.array(float(year[0])), np.array(month_of(rest)), 1))

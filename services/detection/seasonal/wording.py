"""What was found in a series, in words."""

import numpy as np
import pyarrow as pa

from ...base.texts import TEXT
from ...base.values import Floats, Ints
from ...base.wording import listing, number
from ...tables.calendar import DAY, MINUTE, MONTHS, WEEKDAYS, YEAR, Dates
from ...tables.moments import duration
from ...tables.timeline import Unit
from .cycles import Kind

_QUARTERS = tuple(f"a {nth} quarter" for nth in ("first", "second", "third", "fourth") for _ in range(3))
_NAMES = {Kind.DAILY: "a daily", Kind.WEEKLY: "a weekly", Kind.MONTHLY: "a monthly", Kind.YEARLY: "a yearly"}


def cycles_named(kinds: int, periods: Floats, step: float, unit: Unit) -> str:
    """As in "a daily and a weekly cycle"."""
    named, lengths = listing((name for kind, name in _NAMES.items() if kinds & kind), 4), periods[periods > 0].tolist()
    if not lengths:
        return f"{named or 'no'} cycle"
    if unit == "date":
        spans = listing(duration(length * step) for length in lengths)
    else:
        spans = listing(number(length * (step if unit == "year" else 1)) for length in lengths)
        spans += " years" if unit == "year" else " steps"
    return f"{named} cycle, and one of {spans}" if named else f"a cycle of {spans}"


def too_short_for(kinds: int) -> str:
    """It follows "has", as `cycles_named` does."""
    named = listing((name for kind, name in _NAMES.items() if kinds & kind), 4, "or")
    return f"too short a span to look for {named} cycle, and no other cycle"


def occasions(times: Floats, kinds: Ints, unit: Unit, steps: Floats) -> pa.Array:
    """Each completes "... is expected", as " for a Tuesday at 08:00" does. `times` are on the local clock."""
    times, unknown = np.nan_to_num(times), np.full(len(times), -1)
    minute, weekday, month = unknown, unknown, unknown
    if unit == "date":
        dates = Dates.of(times)
        timed = (kinds & (Kind.DAILY | Kind.WEEKLY) > 0) & ((kinds & Kind.DAILY > 0) | (times % DAY > 0))
        minute, weekday = np.where(timed, times % DAY // MINUTE, -1), np.where(kinds & Kind.WEEKLY, dates.weekday, -1)
        month = np.where(kinds & Kind.YEARLY, dates.months % 12, -1)
    elif unit == "year":
        month = np.where(kinds & Kind.YEARLY, (times % 1 * 12 + 0.05) % 12, -1)
    parts = np.array([minute, weekday, month, kinds & (Kind.PERIOD | Kind.MONTHLY)]).astype(int)
    cases, codes = np.unique(parts, axis=1, return_inverse=True)
    quarterly = len(steps) and np.allclose(steps, (YEAR if unit == "date" else 1) / 4)
    return pa.array([_occasion(_QUARTERS if quarterly else MONTHS, *case) for case in cases.T.tolist()], TEXT).take(
        codes.ravel()
    )


def _occasion(months: tuple[str, ...], minute: int, weekday: int, month: int, periodic: int) -> str:
    day = f" for a {WEEKDAYS[weekday]}" * (weekday >= 0)
    season = f" {'in' if day else 'for'} {months[month]}" * (month >= 0)
    clock = f" at {minute // 60:02}:{minute % 60:02}" * (minute >= 0)
    return day + season + clock or (" at this point of its cycle" if periodic else " from its neighbours in time")

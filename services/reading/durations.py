"""Lengths of time, such as 29:05:00, as spreadsheets and pandas write them."""

from datetime import timedelta

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .arrays import from_numpy, integers, is_true, present

DURATION = (
    r"^(?:(?P<days>-?\d{1,6}) days?,? \+?|(?P<minus>-))?"
    r"(?P<hours>\d{1,7}):(?P<minutes>[0-5]\d):(?P<seconds>[0-5]\d)(?:[.,](?P<fraction>\d{1,6})0*)?$"
)
NO_TIME_OF_DAY = r"day|^-|^(?:2[5-9]|[3-9]\d|\d{3,}):"


def parse_durations(cells: pa.Array) -> pa.Array:
    """Null where a cell is no duration."""
    parts = pc.extract_regex(pc.utf8_trim_whitespace(cells), DURATION)
    field = dict(zip(parts.type.names, parts.flatten(), strict=True))
    days, hours, minutes, seconds = (integers(field[name]) for name in ("days", "hours", "minutes", "seconds"))
    micro = integers(pc.utf8_rpad(field["fraction"], 6, "0"))
    micro = micro + (((days * 24 + hours) * 60 + minutes) * 60 + seconds) * 10**6
    signed = np.where(is_true(pc.starts_with(field["minus"], "-")), -micro, micro)
    return from_numpy(signed, present(parts)).cast(pa.duration("us"))


def with_days(span: timedelta) -> str:
    """So that even a short one cannot be taken for a time of day."""
    return f"{span.days} days {span - timedelta(span.days)}"


def in_hours(span: timedelta) -> str:
    """As a spreadsheet shows it: 29:05:00."""
    hours, rest = divmod(abs(span), timedelta(hours=1))
    clock = str(rest).partition(":")[2]
    return f"{'-' * (span < timedelta(0))}{hours}:{clock.rstrip('0') if rest.microseconds else clock}"

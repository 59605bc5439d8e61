"""Arithmetic on dates that are held as milliseconds since 1970."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..base.values import Floats, Ints

MINUTE, HOUR, DAY, WEEK = 60_000, 3_600_000, 86_400_000, 604_800_000
YEAR = 365.2425 * DAY
MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


class Dates(NamedTuple):
    days: Ints
    """Since 1970."""
    months: Ints
    """Since January 1970."""

    @classmethod
    def of(cls, times: Floats) -> "Dates":
        days = np.floor(times / DAY).astype(np.int64)
        return cls(days, days.astype("M8[D]").astype("M8[M]").astype(np.int64))

    @property
    def weekday(self) -> Ints:
        """0 is Monday."""
        return (self.days + 3) % 7

    @property
    def day_of_month(self) -> Ints:
        """From 0."""
        return self.days - first_days(self.months)

    @property
    def day_of_year(self) -> Ints:
        """From 0."""
        return self.days - first_days(self.months // 12 * 12)


def first_days(months: Ints) -> Ints:
    return months.astype("M8[M]").astype("M8[D]").astype(np.int64)


def dates_of(years: Floats, months: Floats, days: Floats | float) -> Floats:
    """Months and days count from 1. NaN where there is no such date."""
    real = (years >= 1) & (years <= 9999) & (months >= 1) & (months <= 12) & (days >= 1)
    since = np.where(real, (np.floor(years) - 1970) * 12 + months - 1, 0).astype(np.int64)
    found = first_days(since) + days - 1
    return np.where(real & (found < first_days(since + 1)), found * DAY, np.nan)


def local_times(times: Floats, zone: str | None) -> Floats:
    if zone in (None, "UTC"):
        return times
    stamps = pa.array(np.floor(times).astype(np.int64), pa.timestamp("ms", zone))
    return pc.local_timestamp(stamps).cast(pa.int64()).to_numpy().astype(float)

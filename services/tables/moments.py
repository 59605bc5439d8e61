"""How times read in a sentence."""

from dataclasses import dataclass
from datetime import datetime, timedelta

import numpy as np

from ..base.wording import counted, number
from .calendar import DAY, HOUR, MINUTE, MONTHS, WEEK, YEAR, Dates, local_times
from .table import Table
from .timeline import Time, Unit

_SAMPLE = 2000
_SPANS = (("year", YEAR), ("quarter", YEAR / 4), ("month", YEAR / 12), ("week", WEEK), ("day", DAY), ("hour", HOUR))


@dataclass(frozen=True)
class Moments:
    """Writes the times of one table, on its own clock and no more finely than it has them."""

    name: str
    unit: Unit
    zone: str | None
    form: str

    @classmethod
    def of(cls, table: Table, time: Time) -> "Moments":
        unit, zone, form = time.unit(table), time.zone(table), ""
        if unit == "date":
            sample = time.values(table)[:: table.size // _SAMPLE | 1]
            sample = local_times(sample[np.isfinite(sample)], zone)
            dates = Dates.of(sample)
            monthly = not np.any(sample % DAY) and not np.any(dates.day_of_month)
            clock = " {0:%H:%M:%S}" if np.any(sample % MINUTE) else " {0:%H:%M}" if np.any(sample % DAY) else ""
            form = "{0.day} " * (not monthly) + "{1:.3} {0.year}" + clock
            if monthly and not np.any(dates.months % 3) and len(np.unique(dates.months % 12)) > 2:
                form = "{0.year} Q{2}"
        return cls("day" if time.day else time.order_by or "row", unit, zone, form)

    def __call__(self, time: float) -> str:
        return self.span(time, time)

    def span(self, start: float, end: float) -> str:
        first, last = self._written(start), self._written(end)
        day, _, clock = last.rpartition(" ")
        repeats = (self.unit == "number" or ":" in clock) and first.startswith(f"{day} ")
        return (first if first == last else f"{first} to {clock if repeats else last}") + self.suffix

    @property
    def suffix(self) -> str:
        """UTC may not be the clock that the file shows, as with mixed offsets or seconds since 1970."""
        return " UTC" * (self.zone == "UTC" and "%H" in self.form)

    def _written(self, time: float) -> str:
        if self.unit == "number":
            return f"{self.name} {number(time, 7)}"
        if self.unit == "year":
            return f"{time:.7g}"
        local = float(np.clip(local_times(np.array([time]), self.zone)[0], -1968 * YEAR, 8029 * YEAR))
        moment = datetime(1970, 1, 1) + timedelta(milliseconds=local)
        return self.form.format(moment, MONTHS[moment.month - 1], (moment.month + 2) // 3)


def duration(milliseconds: float) -> str:
    spans = (*_SPANS, ("minute", MINUTE), ("second", 1000))
    for name, span in spans:
        if (count := round(milliseconds / span)) and abs(milliseconds / span - count) < 0.01:
            return counted(count, name)
    return f"{number(milliseconds / 1000, 3)} seconds"

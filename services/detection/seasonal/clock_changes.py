"""People keep to the local clock, so in UTC their day moves by an hour twice a year."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...base.values import Floats
from ...tables.calendar import HOUR, WEEK

_SUMMER_TIMES = ("America/New_York", "Europe/Berlin", "Australia/Sydney")
"""One zone for each common set of dates on which the clocks change."""
_CLEARLY = 0.8


def summer_time(times: Floats, values: Floats) -> str | None:
    """The zone whose clock changes explain why one series differs from itself a week before, if any does."""
    known = ~np.isnan(values)
    times, values, gains = times[known], values[known], {}
    if not len(times) or times[-1] - times[0] < 2 * WEEK:
        return None
    for zone in _SUMMER_TIMES:
        moved = summer_hour(times, zone) - summer_hour(times - WEEK, zone)
        rows = np.flatnonzero((moved != 0) & (times - WEEK >= times[0]))
        if len(rows) >= 24:
            as_is, changed = (
                np.abs(np.diff(values[rows] - np.interp(times[rows] - WEEK + shift, times, values))).mean()
                for shift in (0, moved[rows])
            )
            gains[zone] = changed / as_is
    return min((zone for zone in gains if gains[zone] < _CLEARLY), key=gains.__getitem__, default=None)


def summer_hour(times: Floats, zone: str) -> Floats:
    """An hour where the zone has summer time, and else 0."""
    hours, places = np.unique(times // HOUR, return_inverse=True)
    stamps = pa.array((hours * HOUR).astype(np.int64), pa.timestamp("ms", zone))
    return float(HOUR) * pc.is_dst(stamps).to_numpy(zero_copy_only=False)[places]

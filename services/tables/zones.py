"""The clock that a column of times was written on."""

import re
from contextlib import suppress
from zoneinfo import available_timezones

import numpy as np
import pyarrow as pa

from .calendar import MINUTE, local_times
from .table import Table

_OFFSET = re.compile(r":\d\d.*([-+])(\d\d):?(\d\d)?\s*$")
_SAMPLE = 2000


def zone_of(table: Table, name: str) -> str | None:
    """Text with offsets is read into UTC. Its zone is the one offset, or else one that changes as the offsets do."""
    zone = getattr(table[name].stored.type, "tz", None)
    if zone != "UTC" or name not in table.as_typed:
        return zone
    return table[name].cache.keep("zone", lambda: _from_offsets(table, name))


def _from_offsets(table: Table, name: str) -> str:
    rows = np.flatnonzero(np.isfinite(table[name].values))[:: table.size // _SAMPLE + 1]
    times = np.floor(table[name].values[rows])
    minutes = np.array([_minutes(cell or "") for cell in table.as_typed[name].cells(rows).to_pylist()])
    if not minutes.any():
        return "UTC"
    if np.ptp(minutes) == 0:
        return "{}{:02}:{:02}".format("-" if minutes[0] < 0 else "+", *divmod(abs(int(minutes[0])), 60))
    for zone in sorted(available_timezones()):
        with suppress(pa.ArrowInvalid):  # Arrow's list of zones need not be Python's
            if np.array_equal(local_times(times, zone), times + minutes * MINUTE):
                return zone
    return "UTC"


def _minutes(cell: str) -> int:
    found = _OFFSET.search(cell)
    return int(f"{found[1]}1") * (60 * int(found[2]) + int(found[3] or 0)) if found else 0

"""Flagged cells that belong together in time, as one event each."""

from typing import NamedTuple

import numpy as np

from ..base.values import Ints
from ..base.wording import percent
from ..tables.moments import Moments
from ..tables.timeline import Time
from .flags import Flags
from .rules.likely_codes import codes_in

_PAUSE = 1
"""So many unflagged values between two flagged ones do not end an event."""


class Event(NamedTuple):
    rows: Ints
    """In order of time."""
    when: str
    size: str
    """As in "38% below expected"."""

    @property
    def extent(self) -> str:
        return f"{len(self.rows):,} values, {self.size}" if len(self.rows) > 1 else self.size


class Events(NamedTuple):
    flags: Flags
    name: str
    rows: Ints
    bounds: Ints
    """Event i is `rows[bounds[i]:bounds[i + 1]]`."""

    @classmethod
    def of(cls, flags: Flags, name: str, flagged: Ints) -> "Events":
        line = flags.timeline
        places = np.sort(line.places[flagged])
        places = places[places >= 0]
        rows = line.rows[places]
        stretch, above = flags.stretches(name, rows), flags.table[name].values[rows] > flags.expected(name, rows)
        same_stretch = (stretch[1:] == stretch[:-1]) & (stretch[1:] > 0)
        goes_on = (same_stretch | (np.diff(places) <= _PAUSE + 1)) & (above[1:] == above[:-1])
        goes_on &= np.diff(line.groups[places]) == 0
        return cls(flags, name, rows, np.flatnonzero(np.concatenate([[True], ~goes_on, [True][: len(rows)]])))

    @property
    def sizes(self) -> Ints:
        return np.diff(self.bounds)

    def worst(self, most: int, shortest: int = 1) -> list[Event]:
        """By how far out their values lie, and how many they are."""
        if not len(self.rows):
            return []
        weights = np.hypot.reduceat(self.flags.severity(self.name, self.rows), self.bounds[:-1])
        chosen = np.flatnonzero(self.sizes >= shortest)
        chosen = chosen[np.argsort(-weights[chosen], kind="stable")[:most]]
        return [self._event(self.rows[self.bounds[index] : self.bounds[index + 1]]) for index in chosen]

    @np.errstate(all="ignore")
    def _event(self, rows: Ints) -> Event:
        flags, column, time = self.flags, self.flags.table[self.name], Time.of(self.flags.step.params)
        found, expected = float(column.values[rows].mean()), float(flags.expected(self.name, rows).mean())
        side = "above" if found > expected else "below"
        if not np.isfinite(found - expected):
            size = "with nothing to compare" if np.isfinite(found) else "infinite"
        elif np.ptp(column.values[rows]) == 0 and column.values[rows[0]] in codes_in(column.ordered):
            size = f"{column.notation.exact(found)}, a likely code"
        elif found >= 0 and expected > 0 and found < 10 * expected and abs(found / expected - 1) >= 0.01:
            size = f"{percent(abs(found - expected), expected)} {side} expected"
        else:
            size = f"{column.notation(abs(found - expected), 3)} {side} expected"
        return Event(rows, Moments.of(flags.table, time).span(*time.values(flags.table)[rows[[0, -1]]].tolist()), size)

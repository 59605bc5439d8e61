"""Flagged cells that belong together in time, as one event each."""

from typing import NamedTuple

import numpy as np

from ..base.values import Floats, Ints, Mask
from ..tables.moments import Moments
from ..tables.timeline import Time
from .flags import Flags
from .rules.likely_codes import codes_in

_PAUSE = 1
"""So many values that are back on course between two flagged ones do not end an event."""
_LONGEST_PAUSE = 200


class Event(NamedTuple):
    rows: Ints
    """In order of time."""
    when: str
    extent: str
    """As in "20 values averaging 48, expected 70"."""


class Events(NamedTuple):
    flags: Flags
    name: str
    rows: Ints
    bounds: Ints
    """Event i is `rows[bounds[i]:bounds[i + 1]]`."""
    weights: Floats
    """How far out the values of each lie, added up."""

    @classmethod
    def of(cls, flags: Flags, name: str, flagged: Ints) -> "Events":
        line = flags.timeline
        places = np.sort(line.places[flagged])
        places = places[places >= 0]
        rows = line.rows[places]
        above = flags.table[name].values[rows] > flags.expected(name, rows)
        goes_on = (above[1:] == above[:-1]) & (np.diff(line.groups[places]) == 0) & (np.diff(places) <= _LONGEST_PAUSE)
        back, pending, ahead = np.zeros(len(goes_on), int), np.flatnonzero(goes_on), 1
        while len(pending := pending[(places[pending] + ahead < places[pending + 1]) & (back[pending] <= _PAUSE)]):
            back[pending] += _on_course(flags, name, line.rows[places[pending] + ahead], above[pending])
            ahead += 1
        goes_on &= back <= _PAUSE
        bounds = np.flatnonzero(np.concatenate([[True], ~goes_on, [True][: len(rows)]]))
        return cls(flags, name, rows, bounds, np.add.reduceat(flags.severity(name, rows), bounds[:-1]))

    @property
    def sizes(self) -> Ints:
        return np.diff(self.bounds)

    @property
    def starts(self) -> Ints:
        """On the timeline."""
        return self.flags.timeline.places[self.rows[self.bounds[:-1]]]

    def between(self, start: int, stop: int) -> "Events":
        first, last = self.starts.searchsorted([start, stop])
        return self._replace(bounds=self.bounds[first : last + 1], weights=self.weights[first:last])

    def worst(self, most: int, skipped: int = 0) -> list[Event]:
        chosen = np.argsort(-self.weights, kind="stable")[skipped : skipped + most]
        return [self._event(self.rows[self.bounds[index] : self.bounds[index + 1]]) for index in chosen]

    @np.errstate(all="ignore")
    def _event(self, rows: Ints) -> Event:
        flags, column, time = self.flags, self.flags.table[self.name], Time.of(self.flags.step.params)
        values, expected = column.values[rows], float(flags.expected(self.name, rows).mean())
        alike = bool(np.all(values == values[0]))
        found, usual = column.notation.pair(float(values.mean()), expected, 3)
        if alike and values[0] in codes_in(column.ordered):
            size = f"{column.notation.exact(values[0])}, a likely code"
        elif np.isfinite(values).all():
            size = found + f", expected {usual}" * bool(np.isfinite(expected))
        else:
            size = "infinity"
        many = f"{len(rows):,} values {'of' if alike else 'averaging'} " * (len(rows) > 1)
        when = Moments.of(flags.table, time).span(*time.values(flags.table)[rows[[0, -1]]].tolist())
        return Event(rows, when, many + size)


def _on_course(flags: Flags, name: str, rows: Ints, above: Mask) -> Mask:
    """Whether each value is back at its expected one, or past it. A zero that could be no lower does not show that."""
    values, expected = flags.table[name].values[rows], flags.expected(name, rows)
    return np.where(above, values <= expected, (values >= expected) & (values > flags.fences(name, rows)[0]))

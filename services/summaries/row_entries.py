"""What the list of rows holds: an entry for each cell or row that a step in view flags, or else one for every row."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from ..base.values import Floats, Ints
from ..engine.preview import Preview
from ..engine.stage import NO_ROWS
from ..tables.table import Table
from .focus import Focus


class Origin(NamedTuple):
    """The step that flags an entry, and the column unless the step flags whole rows."""

    stage: Preview
    name: str | None


@dataclass(frozen=True, eq=False)
class Entries:
    """Origin by origin, and ascending within each. The list of all rows has no origins."""

    table: Table
    positions: Ints
    origins: Sequence[Origin] = ()
    codes: Ints | None = None
    """Each entry's index in `origins`."""

    def take(self, ascending: Ints) -> "Entries":
        codes = None if self.codes is None else self.codes[ascending]
        return replace(self, positions=self.positions[ascending], codes=codes)

    def runs(self) -> Iterator[tuple[Origin, Ints]]:
        """Each origin that has entries, with their positions in its own step's input."""
        ends = np.searchsorted(NO_ROWS if self.codes is None else self.codes, np.arange(len(self.origins) + 1))
        for origin, start, stop in zip(self.origins, ends, ends[1:], strict=False):
            if stop > start:
                yield origin, _moved(self.positions[start:stop], self.table, origin.stage.table)

    def numbers(self, find: Callable[[Origin, Ints], Floats]) -> Floats:
        return np.concatenate([np.empty(0), *(find(*run) for run in self.runs())])

    def texts(self, find: Callable[[Origin, Ints], list[str]]) -> list[Any]:
        return [text for run in self.runs() for text in find(*run)]


def entries_of(focus: Focus) -> Entries:
    """Rows that a person chose to keep stay in the list, so that the choice can be seen and undone."""
    if focus.view.all_rows:
        return Entries(focus.table, np.arange(focus.table.size))
    found = [run for stage in focus.shown_stages for run in _flagged(stage)]
    positions = np.concatenate([NO_ROWS, *(_moved(rows, origin.stage.table, focus.table) for origin, rows in found)])
    codes = np.repeat(np.arange(len(found)), [len(rows) for _, rows in found])
    return Entries(focus.table, positions, [origin for origin, _ in found], codes)


def flagged_positions(stage: Preview, table: Table) -> Ints:
    """In `table`, which the step's input stems from."""
    return _moved(np.flatnonzero(stage.flagged), stage.table, table)


def worst_first(entries: Entries) -> Floats:
    """A key to sort by. Scores and distances cannot be compared, so each step's entries stay together."""
    if len({origin.stage.index for origin in entries.origins}) < 2:
        return -entries.numbers(_severity)
    # The inverse sinh of any finite float lies within 711 of zero.
    return entries.numbers(lambda at, rows: 2000 * at.stage.index - np.arcsinh(_severity(at, rows)).clip(-800, 800))


def _moved(positions: Ints, table: Table, other: Table) -> Ints:
    return positions if table.size == other.size else other.rows.searchsorted(table.rows[positions])


def _flagged(stage: Preview) -> list[tuple[Origin, Ints]]:
    flags, marked = stage.flags, stage.table.positions(stage.overrides.marked)
    if stage.step.detector.by_row:
        return [(Origin(stage, None), np.flatnonzero(flags.rows() | stage.flagged))]
    found = [np.flatnonzero(flags.mask([name])) for name in stage.step.columns]
    if len(marked):
        blamed = flags.to_blame(marked)
        blamed[0] |= ~blamed.any(axis=0)
        found = [np.union1d(rows, marked[own]) for rows, own in zip(found, blamed, strict=True)]
    return [(Origin(stage, name), rows) for name, rows in zip(stage.step.columns, found, strict=True)]


def _severity(origin: Origin, rows: Ints) -> Floats:
    """A cell's, or else its row's score."""
    stage, name = origin
    if name is None or stage.table[name].kind != "number":
        return np.zeros(len(rows)) if stage.flags.scores is None else stage.flags.scores[rows]
    return stage.flags.severity(name, rows)

"""From a grid of cells to the typed table: finds its edges, types its columns and accounts for every row."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..errors import InputError
from ..values import Ints, Mask
from .account import Note
from .arrays import from_numpy
from .body import Body
from .column_notes import column_notes
from .columns import Cells, Columns
from .footers import first_footnote
from .grid import Excerpt, Grid
from .headers import tidy_name, unique_names
from .layout import Layout, find_layout
from .numbers import is_marker
from .options import ReadLimits, ReadOptions
from .plans import decide, survey
from .row_notes import body_notes, next_table, ragged_notes, total_notes
from .totals import find_totals
from .wording import set_aside

_FEW_CUTS = 64


@dataclass(frozen=True)
class Found:
    data: pa.Table
    unparsed: dict[str, pa.ChunkedArray]
    used: ReadOptions
    notes: tuple[Note, ...]


def find_table(grid: Grid, options: ReadOptions, limits: ReadLimits, layout: Layout | None = None) -> Found:
    """With a `layout`, the format itself says what the table is, and every row is kept."""
    head = Excerpt.of(grid.head)
    if layout is not None:
        options = options.model_copy(update={"keep_all_rows": True})
    elif not len(head):
        raise InputError("it is empty.")
    return _Table(
        grid, head, layout or find_layout(head, grid, options), options, limits, framed=layout is not None
    ).found()


class _Names:
    """Apart from the table, so that naming a column makes no reference cycle that would keep the cells in memory."""

    def __init__(self, given: list[str]) -> None:
        self._given, self.known = given, unique_names(given)

    def of(self, index: int) -> str:
        if index >= len(self.known):
            self.known = unique_names(self._given + [""] * (2 * index + 1 - len(self._given)))
        return self.known[index]


class _Table:
    def __init__(
        self, grid: Grid, head: Excerpt, layout: Layout, options: ReadOptions, limits: ReadLimits, *, framed: bool
    ) -> None:
        self.grid, self.head, self.layout, self.options = grid, head, layout, options
        self.notes = list(layout.notes)
        self.end: float = np.inf
        self.totals: Ints = np.zeros(0, np.int64)
        self.given = [tidy_name(name) for name in layout.names]
        self.names = names = _Names(self.given)
        self.body = Body(grid, layout, limits, keep_all=bool(options.keep_all_rows))
        self.framed = framed
        self.typed = Columns(
            grid.blocks if framed else self.body.blocks,
            lambda index, sample, odd: survey(sample, odd, options.types.get(names.of(index))),
            partial(decide, options=options, separator=grid.separator),
            len(self.given),
        )

    def found(self) -> Found:
        if not self.framed:
            self._find_end()
        self.typed.settle(self._wanted)
        if not self.options.keep_all_rows:
            self._find_totals()
        rows, columns = self._assemble()
        if not len(rows) or not columns:
            raise InputError("it has a header but no rows of data.")
        self.notes += body_notes(self.body.seen, rows) + ragged_notes(
            self.grid.short_rows, self.body.seen.overlong, rows, self._extent()
        )
        words = {index: self._leftovers(index) for index in columns}
        unparsed = {
            index: cells.where(~is_marker(pc.utf8_trim_whitespace(cells.text))) for index, cells in words.items()
        }
        names = {index: self.names.of(index) for index in columns}
        self.notes += column_notes(names, self.given, self.typed.decisions, words, unparsed)
        return Found(
            pa.table(list(columns.values()), names=list(names.values())),
            {names[index]: _spread(cells, rows) for index, cells in unparsed.items() if len(cells.rows)},
            self._used(),
            tuple(self.notes),
        )

    def _extent(self) -> int:
        """How many cells a row needs to reach the last column."""
        named = max((index + 1 for index, name in enumerate(self.given) if name), default=0)
        return max(named, len(np.trim_zeros(self.layout.kinds, "b")))

    def _wanted(self, rows: Ints) -> Mask:
        wanted = rows < self.end
        return wanted & ~np.isin(rows, self.totals) if len(self.totals) else wanted

    def _leftovers(self, index: int) -> Cells:
        return Cells.join(self.typed.columns[index].leftovers, self._wanted)

    def _find_end(self) -> None:
        seen, rows = self.body.seen, self.typed.rows
        if not self.options.keep_all_rows and (other := next_table(self.head, self.layout, seen.landmarks, rows)):
            self.end = other.start
            self.notes.append(other.note)
        tail = seen.tail(self.end)
        if not len(tail):
            return
        start = len(tail) if self.options.keep_all_rows else first_footnote(tail, self.layout.kinds)
        if start < len(tail):
            self.notes.append(set_aside(tail[start:].lines(), "notes below the table"))
        if start < len(tail) or not self.body.keeps_blank_rows:
            self.end = tail.rows[start - 1] + 1

    def _find_totals(self) -> None:
        rows, columns = self._assemble()
        if not columns:
            return
        kinds = {index: self.typed.columns[index].plan.kind for index in columns}
        labels = {index: cells for index, cells in columns.items() if kinds[index] == "text"}
        for index in list(columns)[:2]:
            if len((words := self._leftovers(index)).rows):
                labels[index] = _spread(words, rows)
        labels = dict(sorted(labels.items()))
        numbers = [cells for index, cells in columns.items() if kinds[index] == "number"]
        totals = find_totals(numbers, list(labels.values()), next(iter(columns.values())))
        if self.options.keep_all_rows is False:
            totals = replace(totals, proven=np.union1d(totals.proven, totals.suspected), suspected=totals.proven[:0])

        def lines(positions: Ints) -> dict[int, list[str]]:
            def text(index: int, position: int) -> str:
                values = (source[index][position].as_py() for source in (labels, columns) if index in source)
                return str(next((value for value in values if value is not None), ""))

            shown = [index for index in columns if kinds[index] != "date" or index in labels][:12]
            return {int(rows[position]): [text(index, position) for index in shown] for position in positions.tolist()}

        self.notes += total_notes(lines(totals.proven), lines(totals.suspected))
        if len(totals.proven):
            self.totals = rows[totals.proven]
            del columns, numbers, labels
            self.typed.settle(self._wanted)

    def _assemble(self) -> tuple[Ints, dict[int, pa.ChunkedArray]]:
        """The wanted rows, of the columns that have a name or a cell."""
        wanted = self._wanted(self.typed.rows)
        edges = np.flatnonzero(np.diff(wanted, prepend=False, append=False)).reshape(-1, 2)
        columns = {}
        for index, column in enumerate(self.typed.columns):
            cells = pa.chunked_array(column.chunks)
            if len(edges) > _FEW_CUTS:
                cells = cells.filter(from_numpy(wanted))
            else:
                cells = pa.chunked_array([chunk for a, b in edges for chunk in cells[a:b].chunks], cells.type)
            named = index < len(self.given) and self.given[index]
            if named or cells.null_count < len(cells) or len(self._leftovers(index).rows):
                columns[index] = cells
        return self.typed.rows if wanted.all() else self.typed.rows[wanted], columns

    def _used(self) -> ReadOptions:
        plans = [column.plan for column in self.typed.columns]
        marks = [plan.number.decimal for plan in plans if plan.number.decimal]
        orders = [plan.date.day_first for plan in plans if plan.date.day_first is not None]
        update = {
            "header_row": None if self.framed else self.layout.header_row,
            "decimal": max(marks, key=marks.count, default=self.options.decimal or "."),
            "day_first": max(orders, key=orders.count, default=None),
            "keep_all_rows": None if self.framed else self.options.keep_all_rows,
            "types": {name: kind for name, kind in self.options.types.items() if name in self.names.known},
        }
        return ReadOptions().model_copy(update=update)


def _spread(cells: Cells, rows: Ints) -> pa.ChunkedArray:
    """A full-length column with these cells in their rows."""
    source = np.full(len(rows), -1, np.int32)
    source[np.searchsorted(rows, cells.rows)] = np.arange(len(cells.rows))
    return pa.chunked_array([cells.text.take(from_numpy(source, source >= 0))])

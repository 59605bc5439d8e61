"""From a grid of cells to the typed table: finds its edges, types its columns and accounts for every row."""

from dataclasses import dataclass
from functools import partial
from statistics import mode

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..base.errors import InputError
from ..base.values import Ints, Mask
from .account import Account
from .arrays import from_numpy
from .body import Body
from .column_notes import column_notes, renaming_notes
from .columns import ColumnBuilders, TextCells
from .footers import find_footer
from .grid import Excerpt, Grid
from .headers import tidy_name, unique_names
from .layout import find_layout
from .losses import markers_differ
from .numbers import is_marker
from .options import Conventions, DecimalMark, PercentAs, ReadLimits, ReadOptions
from .placement import ColumnPlace, FileRows, Placement, SetAside
from .plans import Choice, decide, survey
from .row_notes import blank_notes, kept_with_doubt, next_table, ragged_notes
from .totals import find_totals
from .wording import set_aside

_FEW_CUTS = 64


@dataclass(frozen=True)
class Reading:
    """`as_typed` holds the text of the cells that `data` does not do justice to, and is null elsewhere.

    Those are cells that did not parse, such as <=5, and all cells of a column whose type loses something.
    """

    data: pa.Table
    as_typed: dict[str, pa.ChunkedArray]
    account: Account
    placement: Placement


def find_table(grid: Grid, options: ReadOptions, limits: ReadLimits, percent: PercentAs) -> Reading:
    """`percent` is how the kind of file usually means 28%."""
    return _Table(grid, options, limits, percent).reading()


class _Names:
    """Apart from the table, so that naming a column makes no reference cycle that would keep the cells in memory."""

    def __init__(self, given: list[str]) -> None:
        self._given, self.known = given, unique_names(given)

    def of(self, index: int) -> str:
        if index >= len(self.known):
            self.known = unique_names(self._given + [""] * (2 * index + 1 - len(self._given)))
        return self.known[index]


class _Table:
    def __init__(self, grid: Grid, options: ReadOptions, limits: ReadLimits, percent: PercentAs) -> None:
        self.grid, self.options, self.percent, self.framed = grid, options, percent, grid.names is not None
        self.head = head = Excerpt.of(grid.head)
        self.layout = layout = find_layout(head, grid, options)
        self.notes = list(layout.notes)
        self.keep_totals, self.keep_notes = (
            options.keep_all_rows if own is None else own for own in (options.keep_totals, options.keep_notes)
        )
        self.aside = {"above the table": head.rows[head.rows < (layout.header_row or layout.first_row)]}
        self.end = int(np.iinfo(np.int64).max)
        self.totals: Ints = np.zeros(0, np.int64)
        self.given = [tidy_name(name) for name in layout.names]
        self.names = names = _Names(self.given)
        self.body = Body(grid, layout, limits, keep_all=bool(options.keep_all_rows))
        self.typed = ColumnBuilders(
            grid.blocks if self.framed else self.body.blocks,
            lambda index, sample, odd: survey(sample, odd, names.of(index), options),
            partial(decide, options=options, separator=grid.separator, percent=percent),
            len(self.given),
        )

    def reading(self) -> Reading:
        if not self.framed:
            self._find_end()
        self.typed.settle(self._wanted)
        if not self.framed and not self.keep_totals:
            self._find_totals()
        rows, columns = self._assemble()
        if not len(rows) or not columns:
            raise InputError("it has a header but no rows of data.")
        seen = self.body.seen
        self._set_aside(seen.repeated, "the header again", "keep_all_rows")
        self._set_aside(seen.comments, "a comment or a ruled line", "keep_all_rows")
        self.notes += blank_notes(seen, rows) + ragged_notes(self.grid.short_rows, seen.overlong, rows, self._extent())
        names = {index: self.names.of(index) for index in columns}
        decided = {name: self.typed.decisions[index] for index, name in names.items()}
        lossy = self.typed.texts_of([index for index in columns if self.typed.loses_something(index, self._wanted)])
        as_typed, unparsed, markers = {}, {}, {}
        for index, name in names.items():
            words = self._leftovers(index)
            marked = is_marker(pc.utf8_trim_whitespace(words.text))
            unparsed[name], markers[name] = words.where(~marked), words.where(marked)
            if index in lossy:
                as_typed[name] = self._cut(lossy[index])
            elif len((kept := _worth_keeping(columns[index], words, unparsed[name], markers[name])).rows):
                as_typed[name] = _spread(kept, rows)
        self.notes += [*renaming_notes(names, self.given), *column_notes(decided, unparsed, markers)]
        account = self._account(decided)
        placement = self._placement(rows, names, account.used.decimal or ".")
        return Reading(pa.table(list(columns.values()), names=list(names.values())), as_typed, account, placement)

    def _set_aside(self, lines: dict[int, list[str]], reason: str, option: str) -> None:
        if lines:
            self.notes.append(set_aside(lines, reason, option))
            self.aside[reason] = np.array(sorted(lines))

    def _extent(self) -> int:
        """How many cells a row needs to reach the last column."""
        named = max((index + 1 for index, name in enumerate(self.given) if name), default=0)
        return max(named, len(np.trim_zeros(self.layout.kinds, "b")))

    def _wanted(self, rows: Ints) -> Mask:
        wanted = rows < self.end
        return wanted & ~np.isin(rows, self.totals) if len(self.totals) else wanted

    def _leftovers(self, index: int) -> TextCells:
        return TextCells.join(self.typed.columns[index].leftovers, self._wanted)

    def _find_end(self) -> None:
        seen, rows = self.body.seen, self.typed.rows
        if not self.options.keep_all_rows and (other := next_table(self.head, self.layout, seen.landmarks, rows)):
            self.end, note = other
            self.notes.append(note)
            self.aside["another table"] = rows[rows >= self.end]
        tail = seen.tail(self.end)
        if not len(tail):
            return
        start, doubtful = (len(tail),) * 2 if self.keep_notes else find_footer(tail, self.layout.kinds)
        if self.keep_notes is False:
            start = doubtful
        if doubtful < start:
            self.notes.append(kept_with_doubt(tail[doubtful:start].lines(), "a note", ReadOptions(keep_notes=False)))
        self._set_aside(tail[start:].lines(), "notes below the table", "keep_notes")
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
        proven, suspected = find_totals(numbers, list(labels.values()), next(iter(columns.values())))
        if self.keep_totals is False:
            proven, suspected = proven | suspected, set()

        def lines(positions: set[int]) -> dict[int, list[str]]:
            def text(index: int, position: int) -> str:
                values = (source[index][position].as_py() for source in (labels, columns) if index in source)
                return str(next((value for value in values if value is not None), ""))

            shown = [index for index in columns if kinds[index] != "date" or index in labels][:12]
            return {int(rows[position]): [text(index, position) for index in shown] for position in sorted(positions)}

        self._set_aside(lines(proven), "a total or summary of other rows", "keep_totals")
        if suspected:
            self.notes.append(kept_with_doubt(lines(suspected), "a total", ReadOptions(keep_totals=False)))
        if proven:
            self.totals = rows[sorted(proven)]
            del columns, numbers, labels
            self.typed.settle(self._wanted)

    def _assemble(self) -> tuple[Ints, dict[int, pa.ChunkedArray]]:
        """The wanted rows, of the columns that have a name or a cell."""
        wanted = self._wanted(self.typed.rows)
        everything = bool(wanted.all())
        ends = [0, len(wanted)] if everything else np.flatnonzero(np.diff(wanted, prepend=False, append=False))
        self._kept = wanted, np.reshape(ends, (-1, 2))
        columns = {}
        for index, column in enumerate(self.typed.columns):
            cells, named = self._cut(column.chunks), index < len(self.given) and self.given[index]
            if named or cells.null_count < len(cells) or len(self._leftovers(index).rows):
                columns[index] = cells
        return self.typed.rows if everything else self.typed.rows[wanted], columns

    def _cut(self, chunks: list[pa.Array]) -> pa.ChunkedArray:
        """The rows that were last assembled."""
        cells, (wanted, runs) = pa.chunked_array(chunks), self._kept
        if len(runs) > _FEW_CUTS:
            return cells.filter(from_numpy(wanted))
        return pa.chunked_array([chunk for start, stop in runs for chunk in cells[start:stop].chunks], cells.type)

    def _conventions(self, decided: dict[str, Choice]) -> Conventions:
        """Where columns differ, those that had to be guessed speak for the file, and otherwise most of them."""
        points = {name: one.plan.number.decimal == "." for name, one in decided.items() if one.plan.number.decimal}
        orders = {name: way for name, one in decided.items() if (way := one.plan.date.day_first) is not None}
        scales = {name: one.plan.number.hundredths for name, one in decided.items() if "%" in one.survey.signs}

        def commonest(ways: dict[str, bool]) -> bool | None:
            guessed = [way for name, way in ways.items() if decided[name].doubtful]
            return mode(guessed or ways.values()) if ways else None

        usual = self.percent if self.grid.separator is None else None
        return Conventions(
            separator=self.grid.separator,
            decimal=("." if commonest(points) else ",") if points else None,
            day_first=commonest(orders),
            percent=("fraction" if mode(scales.values()) else "printed") if scales else usual,
            ways={name: way for own in (points, orders) if len(set(own.values())) > 1 for name, way in own.items()},
            printed=tuple(name for name, hundredths in scales.items() if not hundredths),
        )

    def _account(self, decided: dict[str, Choice]) -> Account:
        conventions, layout = self._conventions(decided), self.layout
        percent = {name for name, one in decided.items() if "%" in one.survey.signs}
        update = {
            "header_row": None if self.framed else layout.header_row,
            "header_rows": layout.header_rows or None,
            "row_labels": layout.row_labels or None,
            "decimal": self._decimal(conventions),
            "day_first": conventions.day_first,
            "percent": conventions.percent if percent else None,
            **({} if self.framed else self.options.model_dump(include={"keep_all_rows", "keep_totals", "keep_notes"})),
            "types": {name: kind for name, kind in self.options.types.items() if name in self.names.known},
        }
        return Account(
            format="",
            used=ReadOptions().model_copy(update=update),
            notes=tuple(self.notes),
            conventions=conventions,
            open_columns=tuple(name for name, one in decided.items() if one.doubtful or name in percent),
        )

    def _decimal(self, conventions: Conventions) -> DecimalMark:
        """A file of whole numbers has the mark that would be guessed for it."""
        usual: DecimalMark = "," if self.grid.separator == ";" else "."
        return conventions.decimal or self.options.decimal or self.options.earlier.decimal or usual

    def _placement(self, rows: Ints, names: dict[int, str], decimal: DecimalMark) -> Placement:
        layout = self.layout
        styles = {index: self.typed.columns[index].plan.number for index in names}
        return Placement(
            rows=FileRows.of(rows),
            header=FileRows.of(np.arange(layout.header_rows) + layout.header_row),
            row_labels=layout.row_labels,
            aside=tuple(
                SetAside(reason=reason, rows=FileRows.of(some)) for reason, some in self.aside.items() if len(some)
            ),
            columns={
                names[index]: ColumnPlace(
                    index=index,
                    decimal=style.decimal or decimal,
                    hundredths=style.hundredths,
                    renamed=self.given[index : index + 1] != [names[index]],
                )
                for index, style in styles.items()
            },
            width=len(self.typed.columns),
            decimal=decimal,
        )


def _worth_keeping(values: pa.ChunkedArray, words: TextCells, unparsed: TextCells, markers: TextCells) -> TextCells:
    """Blank markers are kept too, if they say more than that a value is missing."""
    telling = len(markers.rows) and markers_differ(markers.text, values.null_count > len(words.rows))
    return words if telling else unparsed


def _spread(cells: TextCells, rows: Ints) -> pa.ChunkedArray:
    """A full-length column with these cells in their rows."""
    source = np.full(len(rows), -1, np.int32)
    source[np.searchsorted(rows, cells.rows)] = np.arange(len(cells.rows))
    return pa.chunked_array([cells.text.take(from_numpy(source, source >= 0))])

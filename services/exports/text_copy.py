"""CSV to CSV: the file's own bytes, with the changed cells replaced, rows taken out, and any new columns put in."""

import codecs
from collections import deque
from collections.abc import Generator, Iterator, Mapping
from contextlib import closing
from functools import partial
from itertools import chain, compress, takewhile

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..base.lazy import lazy
from ..base.texts import TEXT, joined, text
from ..base.values import Ints, Mask
from ..engine.result import Result
from ..reading.arrays import matches, spaced
from ..reading.dialect import NO_SEPARATOR
from ..reading.reader import unpacked
from .batches import in_order
from .formulas import formula_rows, is_formula
from .quoting import Cell
from .respelling import Spelling, for_each_outline
from .spans import Edit, Rows, split_rows
from .spelling import cells_in, spelt

_PIECE = 1 << 22
_STUDIED_ROWS, _STUDIED_CELLS = 300, 100_000
_NO_ROWS = np.zeros(0, np.int64)
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: "utf-8",
}


class TextCopy:
    """Row numbers here are the file's own, and `at` holds positions among some `Rows`. Columns go by their index."""

    def __init__(self, result: Result, *, guard: bool) -> None:
        (self._source,) = result.source.sources
        self._result, self._placement, self._guard = result, self._source.placement, guard
        assert self._placement.dialect is not None
        self._dialect, self._header = self._placement.dialect, self._placement.header.numbers()
        self._names = {place.index: name for name, place in self._placement.columns.items()}
        self._kept, self._encoding, self._mark = result.file_rows, "utf-8", b""
        self._spellings: dict[int, Spelling] = {}
        self._risky = self._by_index(formula_rows(result.table, result.source.columns) if guard else {})
        # A lone column has had no separator so far, and its cells may hold the one that it now gets.
        self._widened = self._dialect.separator == NO_SEPARATOR and bool(result.added)
        self._separator = (";" if self._placement.decimal == "," else ",") if self._widened else self._dialect.separator

    def pieces(self) -> Iterator[bytes]:
        self._emptied, self._left_out = self._kept[self._result.emptied()], self._result.left_out()
        edited = in_order(self._edited, map(self._studied, self._rows()))
        first = next(edited, b"")
        encoder = codecs.getincrementalencoder(self._encoding)()
        yield self._mark
        for piece in chain([first], edited):
            yield piece if self._encoding == "utf-8" else encoder.encode(piece.decode())

    def spellings(self) -> dict[str, Spelling]:
        """Of the columns that change."""
        deque(map(self._studied, self._rows()), maxlen=0)
        return {self._names[index]: spelling for index, spelling in sorted(self._spellings.items())}

    def guarded_cells(self) -> int:
        """A cell that has its apostrophe in the file already needs none."""
        if not self._risky and len(self._header) < 2 and not any(map(is_formula, self._names.values())):
            return 0
        last = max(rows.max(initial=0) for rows in (self._header, *self._risky.values()))
        with closing(self._rows()) as every:
            texts = (rows.text(*self._words(rows)) for rows in takewhile(lambda rows: rows.first <= last, every))
            return sum(Cell.of(raw, self._dialect).is_formula for some in texts for raw in some.to_pylist())

    def _by_index(self, positions: Mapping[str, Ints]) -> dict[int, Ints]:
        return {self._placement.columns[name].index: self._kept[some] for name, some in positions.items()}

    @lazy
    def _changed(self) -> dict[int, Ints]:
        return self._by_index({name: positions for name, (positions, _) in self._result.changes.items()})

    def _rows(self) -> Generator[Rows, None, None]:
        source = self._source
        with unpacked(source.original(), source.limits, source.name) as (path, _, _), path.open("rb") as file:
            encoding, start = codecs.lookup(source.account.used.encoding or "utf-8").name, file.read(4)
            marks = [mark for mark in _MARKS if encoding.startswith("utf") and start.startswith(mark)]
            self._mark, self._encoding = (marks[0], _MARKS[marks[0]]) if marks else (b"", encoding.removesuffix("-sig"))
            file.seek(len(self._mark))
            pieces: Iterator[bytes] = iter(partial(file.read, _PIECE), b"")
            if self._encoding != "utf-8":
                pieces = map(str.encode, codecs.iterdecode(pieces, self._encoding))
            yield from split_rows(pieces, self._dialect)

    def _studied(self, rows: Rows) -> Rows:
        """A column's spelling is learned from the first rows in which it changes."""
        waiting = {
            i: at for i in self._changed.keys() - self._spellings.keys() if len(at := _among(self._changed[i], rows))
        }
        if not waiting:
            return rows
        count = min(_STUDIED_ROWS, max(20, _STUDIED_CELLS // len(self._changed)))
        usual = spaced(_among(self._kept, rows), count)
        studied = {index: np.union1d(usual, spaced(at, count // 2)) for index, at in waiting.items()}
        at, indexes, order = _flattened(studied)
        texts = iter(rows.text(*rows.cells(at, indexes)).take(np.argsort(order)).to_pylist())
        for index, some in studied.items():
            cells, name = [Cell.of(next(texts), self._dialect).body for _ in some], self._names[index]
            place, duration = self._placement.columns[name], self._result.source[name].is_duration
            self._spellings[index] = Spelling.of(list(filter(None, cells)), place, duration)
        return rows

    def _edited(self, rows: Rows) -> bytes:
        dropped = self._left_out(np.arange(len(rows)) + rows.first)
        gone = np.flatnonzero(dropped)
        edits = [Edit(rows.bounds[gone], rows.bounds[gone + 1], pa.repeat(text(""), len(gone)))]
        edits += filter(None, [self._changes(rows), self._guards(rows)])
        edits += [self._quotations(rows, dropped, edits)] if self._widened else []
        return rows.spliced(edits + (self._additions(rows, dropped) if self._result.added else []))

    def _changes(self, rows: Rows) -> Edit | None:
        spans = {index: _span(numbers, rows) for index, numbers in self._changed.items()}
        at, indexes, order = _flattened({index: self._changed[index][own] - rows.first for index, own in spans.items()})
        if not len(at):
            return None
        new = np.concatenate([self._result.changes[self._names[index]][1][own] for index, own in spans.items()])[order]
        # Without a word for its blank, a row would be skipped, or the cells after it would move up.
        needs_word = (self._separator == " ") | np.isin(at + rows.first, self._emptied)
        starts, ends = rows.cells(at, indexes)
        return Edit(
            starts, ends, for_each_outline(self._new_cell, rows.text(starts, ends), new, 2 * indexes + needs_word)
        )

    def _new_cell(self, raw: str, value: float, kind: int) -> str:
        (index, needs_word), cell = divmod(kind, 2), Cell.of(raw, self._dialect)
        body = self._spellings[index].spell(cell.body, value)
        if needs_word and not body and self._separator == NO_SEPARATOR and self._dialect.usual:
            return '""'
        return cell._replace(body=body or "NA" * needs_word).written(self._separator)

    def _words(self, rows: Rows) -> tuple[Ints, Ints]:
        """The spans of the header's cells, and of others that may be formulas."""
        header = _among(self._header, rows)
        cells = dict.fromkeys(range(rows.widths[header].max(initial=0)), header) if len(header) else {}
        for index, numbers in self._risky.items():
            cells[index] = np.append(cells.get(index, _NO_ROWS), _among(numbers, rows))
        at, indexes, _ = _flattened(cells)
        return rows.cells(at, indexes)

    def _guards(self, rows: Rows) -> Edit | None:
        if not self._guard:
            return None
        starts, ends = self._words(rows)
        cells = [Cell.of(raw, self._dialect) for raw in rows.text(starts, ends).to_pylist()]
        risky = np.array([cell.is_formula for cell in cells], bool)
        guarded = [cell.guarded().written(self._separator) for cell in compress(cells, risky)]
        return Edit(starts[risky], ends[risky], pa.array(guarded, TEXT))

    def _quotations(self, rows: Rows, dropped: Mask, others: list[Edit]) -> Edit:
        """For the cells of a lone column that hold its new separator, and that no other edit rewrites."""
        starts, ends = rows.bounds[:-1], rows.ends
        wanted = ~dropped & ~np.isin(starts, np.concatenate([edit.starts for edit in others]))
        wanted &= matches(cells := rows.text(starts, ends), self._separator)
        quoted = [Cell.of(raw, self._dialect).written(self._separator) for raw in cells.filter(wanted).to_pylist()]
        return Edit(starts[wanted], ends[wanted], pa.array(quoted, TEXT))

    def _additions(self, rows: Rows, dropped: Mask) -> list[Edit]:
        """New cells follow the table's last column, so rows that stop short of it are filled up first."""
        separator = self._separator + " " * (self._dialect.padded and self._separator != " ")
        added, last, own = self._result.added, max(self._names), _span(self._kept, rows)
        data, named = _among(self._kept, rows), _among(self._header[:1], rows)
        new = joined(*(part for name in added for part in (separator, self._new_cells(name, own))))
        if len(data) == len(rows) and last + 1 == self._placement.width and rows.all_have(last + 1):
            return [Edit(rows.ends, rows.ends, new)]
        blank = ~dropped & (rows.widths > 1)  # lower rows of the header, and rows of nothing but separators
        blank[data], blank[named] = False, False
        quote = self._dialect.quote or "" if self._is_quoted(rows, named) else ""
        groups = (
            (data, last, new),
            (named, last - self._placement.row_labels, "".join(f"{separator}{quote}{name}{quote}" for name in added)),
            (np.flatnonzero(blank), last, separator * len(added)),
        )
        edits = []
        for at, index, cells in groups:
            lacking, ends = np.maximum(index + 1 - rows.widths[at], 0), rows.cells(at, index)[1]
            if lacking.any() or isinstance(cells, str):
                cells = joined(pc.binary_repeat(text(separator + "NA" * (separator == " ")), pa.array(lacking)), cells)
            edits.append(Edit(ends, ends, cells))
        return edits

    def _is_quoted(self, rows: Rows, at: Ints) -> bool:
        return all(
            Cell.of(raw, self._dialect).after for raw in rows.text(*rows.cells(at, rows.widths[at] - 1)).to_pylist()
        )

    def _new_cells(self, name: str, rows: slice) -> pa.Array:
        column = self._result.table[name]
        cells = spelt(cells_in(column, rows))
        if column.kind == "number" and self._placement.decimal == ",":
            cells, quote = pc.replace_substring(cells, ".", ","), self._dialect.quote or '"'
            cells = joined(quote, cells, quote) if self._separator == "," else cells
        return cells.fill_null("NA" if self._separator == " " else "")


def _span(numbers: Ints, rows: Rows) -> slice:
    """The part of the ascending row numbers that lies among `rows`."""
    return slice(*numbers.searchsorted([rows.first, rows.first + len(rows)]).tolist())


def _among(numbers: Ints, rows: Rows) -> Ints:
    return numbers[_span(numbers, rows)] - rows.first


def _flattened(cells: Mapping[int, Ints]) -> tuple[Ints, Ints, Ints]:
    """The row and the column of each cell in the order of the file, and where each stood in `cells`."""
    at = np.concatenate([_NO_ROWS, *cells.values()])
    indexes = np.repeat(np.array(list(cells), np.int64), list(map(len, cells.values())))
    order = np.argsort(at * (indexes.max(initial=0) + 1) + indexes, kind="stable")
    return at[order], indexes[order], order

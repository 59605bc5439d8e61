"""CSV to CSV: the file's own bytes, with the changed cells replaced, rows taken out, and any new columns put in."""

import codecs
import re
from collections import deque
from collections.abc import Generator, Iterator
from contextlib import closing
from functools import partial
from itertools import chain, takewhile
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..lazy import lazy
from ..reading.arrays import is_true, matches, present, spaced
from ..reading.dialect import NO_SEPARATOR, Dialect
from ..reading.reader import unpacked
from ..result import Result
from ..values import Floats, Ints, Mask
from .batches import in_order
from .formulas import formula_rows, formulas
from .respelling import Spelling
from .spans import Edit, Rows, split_rows
from .spelling import TEXT, cells_in, joined, spelt, text

_PIECE = 1 << 22
_STUDIED = 500
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: "utf-8",
}


class _Cells(NamedTuple):
    """Cells of the file, taken apart. Where one is `quoted`, `before` and `after` hold the marks."""

    starts: Ints
    ends: Ints
    quoted: Mask
    before: pa.Array
    body: pa.Array
    after: pa.Array


class TextCopy:
    """Row numbers here are the file's own, and `at` holds positions among some `Rows`."""

    def __init__(self, result: Result, *, guard: bool) -> None:
        (self._source,) = result.source.sources
        self._result, self._placement, self._guard = result, self._source.placement, guard
        assert self._placement.dialect is not None
        self._dialect, self._header = self._placement.dialect, self._placement.header.numbers()
        self._kept, self._encoding, self._mark = result.file_rows, "utf-8", b""
        self._spellings: dict[str, Spelling] = {}
        found = formula_rows(result.table, result.source.columns) if guard else {}
        self._risky = {name: self._kept[positions] for name, positions in found.items()}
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
        return self._spellings

    @lazy
    def _changes(self) -> dict[str, tuple[Ints, Floats]]:
        return {name: (self._kept[positions], new) for name, (positions, new) in self._result.changes.items()}

    def guarded_cells(self) -> int:
        """A cell that has its apostrophe in the file already needs none."""
        if (
            not self._risky
            and len(self._header) < 2
            and not formulas(pa.array(self._placement.columns, TEXT)).true_count
        ):
            return 0
        last, count = max(rows.max(initial=0) for rows in (self._header, *self._risky.values())), 0
        with closing(self._rows()) as every:
            for rows in takewhile(lambda rows: rows.first <= last, every):
                found = [self._cells(rows, _among(some, rows), self._index(name)) for name, some in self._risky.items()]
                count += sum(formulas(cells.body).true_count for cells in (self._header_cells(rows), *found))
        return count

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

    def _index(self, name: str) -> int:
        return self._placement.columns[name].index

    def _studied(self, rows: Rows) -> Rows:
        """A column's spelling is learned from the first rows in which it changes."""
        for name in self._changes.keys() - self._spellings.keys():
            if len(changed := _among(self._changes[name][0], rows)):
                at = np.union1d(spaced(_among(self._kept, rows), _STUDIED), spaced(changed, _STUDIED))
                cells, place = self._cells(rows, at, self._index(name)).body, self._placement.columns[name]
                self._spellings[name] = Spelling.of(cells, place, self._result.source[name].is_duration)
        return rows

    def _edited(self, rows: Rows) -> bytes:
        dropped = self._left_out(np.arange(len(rows)) + rows.first)
        gone = np.flatnonzero(dropped)
        edits = [Edit(rows.bounds[gone], rows.bounds[gone + 1], pa.repeat(text(""), len(gone)))]
        if len((header := self._header_cells(rows)).starts):
            edits.append(self._rewritten(header, header.body, np.full(len(header.starts), self._guard)))
        names = self._placement.columns if self._widened else dict.fromkeys([*self._changes, *self._risky])
        edits += filter(None, (self._column_edit(rows, name) for name in names))
        return rows.spliced(edits + (self._additions(rows, dropped) if self._result.added else []))

    def _column_edit(self, rows: Rows, name: str) -> Edit | None:
        numbers, new = self._changes.get(name, (self._kept[:0], np.zeros(0)))
        changed, risky = _among(numbers, rows), _among(self._risky.get(name, numbers[:0]), rows)
        at = _among(self._kept, rows) if self._widened else np.union1d(changed, risky) if len(risky) else changed
        if not len(at):
            return None
        cells = self._cells(rows, at, self._index(name))
        body, is_changed = cells.body, np.isin(at, changed, kind="table")
        if len(changed):
            own = _span(numbers, rows)
            spelled = self._spellings[name].respell(body.filter(is_changed), new[own])
            # Without a word for its blank, a row would be skipped, or the cells after it would move up.
            needs_word = matches(spelled, "^$") & ((self._separator == " ") | np.isin(numbers[own], self._emptied))
            word = '""' if self._dialect == Dialect(NO_SEPARATOR) and not cells.quoted.any() else "NA"
            body = pc.replace_with_mask(body, is_changed, pc.if_else(needs_word, text(word), spelled))
        return self._rewritten(cells, body, np.isin(at, risky, kind="table"))

    def _cells(self, rows: Rows, at: Ints, index: Ints | int) -> _Cells:
        starts, ends = rows.cells(at, index)
        raw, quote = rows.text(starts, ends), self._dialect.quote
        indent = r"[ \t]*" if self._dialect.padded else ""
        parts = pc.extract_regex(raw, rf"(?s)^(?P<before>{indent}{quote})(?P<body>.*?)(?P<after>{quote}[^{quote}]*)$")
        quoted = present(parts) & (quote is not None)
        before, body, after = (
            pc.if_else(quoted, part, other)
            for part, other in zip(parts.flatten(), (text(""), raw, text("")), strict=True)
        )
        return _Cells(starts, ends, quoted, before, body, after)

    def _header_cells(self, rows: Rows) -> _Cells:
        at = _among(self._header, rows)
        widths = rows.widths[at] if len(at) else at
        return self._cells(rows, np.repeat(at, widths), np.concatenate([at[:0], *map(np.arange, widths)]))

    def _rewritten(self, cells: _Cells, body: pa.Array, at_risk: Mask) -> Edit:
        """The cells whose text is new or has to be guarded, in quotation marks where they had or now need them."""
        quote = self._dialect.quote or '"'
        indent = (
            pc.replace_substring_regex(body, r"(?s)\S.*", "")
            if self._dialect.padded
            else pa.repeat(text(""), len(body))
        )
        inner = pc.if_else(cells.quoted, body, pc.utf8_ltrim(body, " \t")) if self._dialect.padded else body
        indent = pc.if_else(cells.quoted, text(""), indent)
        if (risky := at_risk & is_true(formulas(inner)) if at_risk.any() else at_risk).any():
            apostrophe = pc.if_else(cells.quoted & (quote == "'"), text("''"), text("'"))
            inner = pc.if_else(risky, joined(apostrophe, inner), inner)
        wanted = risky | self._widened | is_true(pc.not_equal(body, cells.body))
        awkward = ~cells.quoted & matches(
            inner, rf"{re.escape(self._separator)}\s*\S|^'" if quote == "'" else rf"{re.escape(self._separator)}\s*\S"
        )
        inner = pc.if_else(awkward, joined(quote, pc.replace_substring(inner, quote, 2 * quote), quote), inner)
        return Edit(
            cells.starts[wanted], cells.ends[wanted], joined(cells.before, indent, inner, cells.after).filter(wanted)
        )

    def _additions(self, rows: Rows, dropped: Mask) -> list[Edit]:
        """New cells follow the table's last column, so rows that stop short of it are filled up first."""
        separator, last = (
            self._separator + " " * (self._dialect.padded and self._separator != " "),
            max(map(self._index, self._placement.columns)),
        )
        data, own, header = _among(self._kept, rows), _span(self._kept, rows), _among(self._header, rows)
        new = joined(*(part for name in self._result.added for part in (separator, self._new_cells(name, own))))
        others = ~dropped & (rows.widths > 1)
        others[data], others[header] = False, False
        blank = np.union1d(np.flatnonzero(others), header[header + rows.first > self._header[:1].sum()])
        named = np.setdiff1d(header, blank)
        quote = self._dialect.quote if len(named) and self._header_cells(rows).quoted.all() else ""
        names = "".join(f"{separator}{quote}{name}{quote}" for name in self._result.added)
        groups = (
            (data, last, new),
            (named, last - self._placement.row_labels, text(names)),
            (blank, last, text(separator * len(self._result.added))),
        )
        edits = []
        for at, index, cells in groups:
            lacking = np.maximum(index + 1 - rows.widths[at], 0)
            filling = pc.binary_repeat(text(separator + "NA" * (separator == " ")), pa.array(lacking))
            ends = rows.cells(at, index)[1]
            edits.append(
                Edit(ends, ends, cells if isinstance(cells, pa.Array) and not lacking.any() else joined(filling, cells))
            )
        return edits

    def _new_cells(self, name: str, rows: slice) -> pa.Array:
        column = self._result.table[name]
        cells = spelt(cells_in(column, rows))
        if column.kind == "number" and self._placement.decimal == ",":
            cells = pc.replace_substring(cells, ".", ",")
            cells = joined('"', cells, '"') if self._separator == "," else cells
        return cells.fill_null("NA" if self._separator == " " else "")


def _span(numbers: Ints, rows: Rows) -> slice:
    """The part of the ascending row numbers that lies among `rows`."""
    return slice(*numbers.searchsorted([rows.first, rows.first + len(rows)]).tolist())


def _among(numbers: Ints, rows: Rows) -> Ints:
    return numbers[_span(numbers, rows)] - rows.first

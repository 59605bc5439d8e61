"""Where each row and cell of delimited text starts and ends, which no CSV library tells."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ..base.lazy import lazy
from ..base.texts import TEXT
from ..base.values import Ints
from ..reading.dialect import Dialect
from .spelling import as_bytes

_CR, _LF, _SPACE = b"\r\n "
_FEW = 0.1


class Edit(NamedTuple):
    """Spans of the content, and the text to put in the place of each."""

    starts: Ints
    ends: Ints
    texts: pa.Array


@dataclass(frozen=True, eq=False)
class Rows:
    """Whole rows of UTF-8. Methods take positions among them, and `first` is the file's number for position 0."""

    content: bytes
    first: int
    bounds: Ints
    """Where each row starts, and the last one ends."""
    dialect: Dialect
    _marks: NDArray[np.uint8]

    def __len__(self) -> int:
        return len(self.bounds) - 1

    @lazy
    def ends(self) -> Ints:
        """Where each row's text stops, before its line break."""
        ends = self.bounds[1:]
        for byte in (_LF, _CR):
            ends = ends - ((self._marks[ends - 1] == byte) & (ends > self.bounds[:-1]))
        return ends

    @lazy
    def widths(self) -> Ints:
        """How many cells each row has."""
        return np.diff(self._firsts) + 1

    def all_have(self, width: int) -> bool:
        """A quick count, for rows of which none has more cells than that."""
        separator = self.dialect.separator
        found = np.count_nonzero(self._marks[: self.bounds[-1]] == ord(separator))
        return separator != " " and found == len(self) * (width - 1)

    def cells(self, rows: Ints, index: Ints | int) -> tuple[Ints, Ints]:
        """The start and the end of a cell in each of the ascending rows. One that a row lacks is empty, at its end."""
        if not len(rows):
            return rows, rows
        if len(rows) < _FEW * len(self):  # the separators of all other rows need not be found
            different, rows = np.unique(rows, return_inverse=True)
            starts, stops = self.bounds[different], self.bounds[different + 1]
            bounds = np.append(0, np.cumsum(stops - starts))
            marks = self._marks[np.arange(bounds[-1]) + np.repeat(starts - bounds[:-1], stops - starts)]
            start, end = Rows(b"", 0, bounds, self.dialect, marks).cells(rows, index)
            return start + (starts - bounds[:-1])[rows], end + (starts - bounds[:-1])[rows]
        at, width, ends = self._firsts[rows] + index, self.widths[rows], self.ends[rows]
        starts = np.where(index == 0, self.bounds[rows], self._separators.take(at - 1, mode="clip") + 1)
        ends_early = self._separators.take(at, mode="clip")
        return np.where(index < width, starts, ends), np.where(index < width - 1, ends_early, ends)

    def text(self, starts: Ints, ends: Ints) -> pa.Array:
        """Of ascending spans."""
        return _cut(self.content, np.column_stack([starts, ends]).ravel()).take(np.arange(len(starts)) * 2 + 1)

    def spliced(self, edits: list[Edit]) -> bytes:
        """Spans do not overlap. Those that start at one place follow the order of `edits`."""
        if not (edits := [edit for edit in edits if len(edit.starts)]):
            return self.content[: self.bounds[-1]]
        starts, ends = np.concatenate([edit.starts for edit in edits]), np.concatenate([edit.ends for edit in edits])
        order = np.argsort(starts, kind="stable")
        kept = _cut(memoryview(self.content)[: self.bounds[-1]], np.column_stack([starts[order], ends[order]]).ravel())
        pieces = np.arange(len(kept))
        pieces[1::2] = order + len(kept)
        return as_bytes(pa.concat_arrays([kept, *(edit.texts for edit in edits)]).take(pieces))

    @lazy
    def _separators(self) -> Ints:
        """With one more past the end, so that there is always one to take."""
        marks = self._marks[: self.bounds[-1]]
        found = np.flatnonzero(marks == ord(self.dialect.separator))
        if self.dialect.separator == " ":  # the first of each run of spaces that has a cell on either side
            before, after = _skipping_spaces(marks, found, -1), _skipping_spaces(marks, found, 1)
            found = found[(before == found - 1) & _within_line(marks, before) & _within_line(marks, after)]
        return np.append(found, len(marks))

    @lazy
    def _firsts(self) -> Ints:
        return self._separators.searchsorted(self.bounds)


def split_rows(pieces: Iterable[bytes], dialect: Dialect) -> Iterator[Rows]:
    first, rest = 1, b""
    for piece in pieces:
        content = rest + piece
        marks = _scan(content, dialect)
        breaks = np.flatnonzero(marks == _LF)
        if b"\r" in content:
            returns = np.flatnonzero(marks[:-1] == _CR)  # the last byte may be half of a line break
            if len(returns := returns[marks[returns + 1] != _LF]):
                breaks = np.union1d(breaks, returns)
        bounds = np.append(0, breaks + 1)
        if len(bounds) > 1:
            yield Rows(content, first, bounds, dialect, marks)
        first, rest = first + len(bounds) - 1, content[bounds[-1] :]
    if rest:
        yield Rows(rest, first, np.array([0, len(rest)]), dialect, _scan(rest, dialect))


def _scan(content: bytes, dialect: Dialect) -> NDArray[np.uint8]:
    """The bytes, with those that are quoted, escaped or in a comment made meaningless."""
    if dialect.separator == " ":
        comment = rb"(?<![^\r\n])( *#[# ]*)([^\r\n]*)"
        content = re.sub(comment, lambda m: b" " * len(m[1]) + m[2].replace(b'"', b"x"), content.replace(b"\t", b" "))
    if dialect.escape:
        content = re.sub(re.escape(dialect.escape.encode()) + b"(?s:.)", b"xx", content)
    marks = np.frombuffer(content, np.uint8)
    if not dialect.quote or dialect.quote.encode() not in content:
        return marks
    found = np.flatnonzero(marks == ord(dialect.quote))
    runs = np.flatnonzero(np.diff(found, prepend=-2) > 1)
    # Doubled marks change nothing. An odd run closes an open cell; otherwise it opens one only at a cell's start.
    odd = found[runs[np.diff(runs, append=len(found)) % 2 == 1]]
    before = _skipping_spaces(marks, odd, -1) if dialect.padded and dialect.separator != " " else odd - 1
    at_start = ~_within_line(marks, before) | (marks[before] == ord(dialect.separator))
    count = np.arange(len(odd))
    inside = (count - np.maximum.accumulate(np.where(at_start, -1, count))) % 2 == 1
    stretches = np.diff(odd, prepend=0, append=len(marks))
    return marks * np.repeat(np.append(True, ~inside), stretches)


def _skipping_spaces(marks: NDArray[np.uint8], places: Ints, step: int) -> Ints:
    """The nearest place before or after each that holds no space; it may lie just outside."""
    solid = np.concatenate([[-1], np.flatnonzero(marks != _SPACE), [len(marks)]])
    return solid[solid.searchsorted(places, "right") if step > 0 else solid.searchsorted(places) - 1]


def _within_line(marks: NDArray[np.uint8], places: Ints) -> NDArray[np.bool_]:
    found = marks.take(places, mode="clip")
    return (places >= 0) & (places < len(marks)) & (found != _LF) & (found != _CR)


def _cut(content: bytes | memoryview, places: Ints) -> pa.Array:
    """The stretches before, between and after ascending places. Nothing is copied."""
    offsets = np.concatenate([[0], places, [len(content)]], dtype=np.int64)
    return pa.Array.from_buffers(TEXT, len(offsets) - 1, [None, pa.py_buffer(offsets), pa.py_buffer(content)])

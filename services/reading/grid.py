"""A file as cells of text, before the table in it is found: streamed in blocks, and studied in excerpts."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from enum import IntEnum
from itertools import chain, zip_longest
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ..base.errors import InputError
from ..base.values import Ints, Mask
from .arrays import filled, matches, only, take, text_bytes, texts, to_numpy, try_cast
from .dates import is_date
from .durations import with_days
from .numbers import CENSORED, is_marker, is_number
from .options import ReadLimits

HEAD_ROWS = 1000
_EXCERPT_CELLS = 50_000
_BLOCK_ROWS = 65_536


class CellKind(IntEnum):
    EMPTY = 0
    MARKER = 1  # N/A or <5: no value, but at home in a number column
    TEXT = 2
    NUMBER = 3
    DATE = 4


@dataclass(frozen=True)
class Block:
    """`rows` are the file's row numbers. `native` marks, by column, the cells that the file stores as numbers.

    `slipped` marks the rows whose cells cannot be trusted to be in their own columns.
    """

    rows: Ints
    columns: list[pa.Array]
    native: dict[int, Mask] = field(default_factory=dict)
    slipped: Mask | None = None

    def column(self, index: int) -> pa.Array:
        return self.columns[index] if index < len(self.columns) else pa.nulls(len(self.rows), pa.string())

    def take(self, positions: Ints) -> "Block":
        native = {index: mask[positions] for index, mask in self.native.items()}
        if len(positions) and positions[-1] - positions[0] + 1 == len(positions) and (np.diff(positions) > 0).all():
            return Block(
                self.rows[positions], [cells.slice(positions[0], len(positions)) for cells in self.columns], native
            )
        return Block(self.rows[positions], [take(cells, positions) for cells in self.columns], native)

    def lines(self, positions: Ints) -> dict[int, list[str]]:
        """A few rows as Python text, by row number."""
        if not len(positions):
            return {}
        some = self.take(positions)
        rows = zip(*(cells.to_pylist() for cells in some.columns), strict=True)
        return {number: [cell or "" for cell in row] for number, row in zip(some.rows.tolist(), rows, strict=True)}


@dataclass(frozen=True)
class Grid:
    """`blocks` starts from the top on each call. `short_rows` is filled with their numbers of cells."""

    head: dict[int, list[str]]
    blocks: Callable[[], Iterator[Block]]
    separator: str | None = None
    short_rows: dict[int, int] = field(default_factory=dict)
    blanks_are_records: bool = False
    names: list[str] | None = None
    """Of the columns, if the format itself says what the table is. Every row is then kept."""


@dataclass(frozen=True)
class Excerpt:
    """Some rows that are not blank, trimmed and padded to one width, with the kind of each cell."""

    rows: Ints
    cells: NDArray[np.object_]
    kinds: NDArray[np.int8]

    @classmethod
    def of(cls, lines: dict[int, list[str]]) -> "Excerpt":
        kept = {row: trimmed for row, line in lines.items() if any(trimmed := list(map(str.strip, line)))}
        cells = np.full((len(kept), max(map(len, kept.values()), default=1)), "", object)
        for position, line in enumerate(kept.values()):
            cells[position, : len(line)] = line
        kinds = np.zeros(cells.shape, np.int8)
        kinds[cells != ""] = kinds_of(texts(chain.from_iterable(filter(None, line) for line in kept.values())))
        return cls(np.array(list(kept), np.int64), cells, kinds)

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, which: Any) -> "Excerpt":
        return Excerpt(self.rows[which], self.cells[which], self.kinds[which])

    @property
    def widths(self) -> Ints:
        return (self.kinds != CellKind.EMPTY).sum(axis=1)

    @property
    def values(self) -> Mask:
        return self.kinds >= CellKind.NUMBER

    def lines(self) -> dict[int, list[str]]:
        return dict(zip(self.rows.tolist(), self.cells.tolist(), strict=True))


def kinds_of(trimmed: pa.Array) -> NDArray[np.int8]:
    if not trimmed.null_count and try_cast(trimmed, pa.float64()) is not None and not is_marker(trimmed).any():
        return np.full(len(trimmed), CellKind.NUMBER, np.int8)
    kinds = np.where(filled(trimmed), CellKind.TEXT, CellKind.EMPTY).astype(np.int8)
    kinds[is_number(trimmed)] = CellKind.NUMBER
    if (words := kinds == CellKind.TEXT).any():
        rest = only(trimmed, words)
        kinds[is_marker(rest) | matches(rest, CENSORED)] = CellKind.MARKER
        if matches(rest, r"\d\d").any():  # quicker to compile than the dates' own patterns
            kinds[is_date(rest)] = CellKind.DATE
    return kinds


def excerpt_rows(width: int) -> int:
    """How many rows of this width are worth studying one by one."""
    return min(HEAD_ROWS, max(40, _EXCERPT_CELLS // max(width, 1)))


def block_of(rows: Ints, columns: Sequence[Sequence[Any]]) -> Block:
    """From columns of Python values, in which None and "" are blank."""
    cells, native = [], {}
    for index, values in enumerate(columns):
        types = np.fromiter(map(type, values), object, len(values))
        floats, blank = np.equal(types, np.array(float)), np.equal(types, np.array(type(None)))
        if np.equal(types, np.array(timedelta)).any():
            values = [with_days(value) if isinstance(value, timedelta) else value for value in values]
        cells.append(only(texts(map(str, values)), ~blank))
        if (numbers := floats | np.equal(types, np.array(int))).any():
            native[index] = numbers
    return Block(rows, cells, native)


def blocks_of(lines: Sequence[Sequence[Any]], first_row: int = 1) -> Iterator[Block]:
    for start in range(0, len(lines), _BLOCK_ROWS):
        some = lines[start : start + _BLOCK_ROWS]
        yield block_of(np.arange(len(some)) + first_row + start, list(zip_longest(*some)))


def stored_grid(blocks: list[Block], header_row: int | None) -> Grid:
    head: dict[int, list[str]] = {}
    for block in blocks:
        last = (header_row or blocks[0].rows[0]) + excerpt_rows(len(block.columns))
        head |= block.lines(np.flatnonzero(block.rows <= last))
    return Grid(head, lambda: iter(blocks))


def check_width(columns: int, limits: ReadLimits) -> None:
    if columns > limits.columns:
        raise InputError(f"it has {columns:,} columns, and the limit is {limits.columns:,}. Keep only those you need.")


def check_cell_lengths(block: Block, limits: ReadLimits) -> None:
    limit = limits.cell_characters
    for cells in block.columns:
        starts, content = text_bytes(cells)
        if len(content) > limit and np.diff(starts).max() > limit:
            too_long = to_numpy(pc.utf8_length(cells), np.int64) > limit
            if too_long.any():
                raise long_cell_error(f"row {block.rows[too_long][0]:,}", limits)


def long_cell_error(place: str, limits: ReadLimits) -> InputError:
    return InputError(
        f"a cell in {place} is over the limit of {limits.cell_characters:,} characters. "
        "Shorten it, or look for a quotation mark that is never closed."
    )

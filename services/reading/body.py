"""Streams the rows below the header, leaving out blank rows, comments and repeats of the header."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow.compute as pc

from ..base.values import Ints, Mask
from .arrays import filled, first_bytes, is_true, matches, present, take, texts
from .grid import Block, CellKind, Excerpt, Grid, check_cell_lengths, check_width, excerpt_rows, kinds_of
from .layout import Layout
from .numbers import is_number
from .options import ReadLimits

_TAIL_ROWS = 300
_GAPS_STUDIED = 20
_ROWS_AROUND_GAP = np.arange(-3, 11)
_RULED = r"^\s*:?[-=+]{2,}:?\s*$"


@dataclass
class Observations:
    """What a pass over the file saw beside the data. `landmarks` are the rows around blank ones."""

    blank: list[Ints] = field(default_factory=list)
    overlong: list[Ints] = field(default_factory=list)
    repeated: dict[int, list[str]] = field(default_factory=dict)
    comments: dict[int, list[str]] = field(default_factory=dict)
    landmarks: dict[int, list[str]] = field(default_factory=dict)
    last_blocks: list[Block] = field(default_factory=list)
    ended_blank: bool = False

    def tail(self, end: int) -> Excerpt:
        """The last rows before `end`."""
        lines = {row: line for row, line in self.landmarks.items() if end + _ROWS_AROUND_GAP[0] <= row < end}
        for block in reversed(self.last_blocks):
            wanted = min(_TAIL_ROWS, excerpt_rows(len(block.columns))) - len(lines)
            if wanted > 0:
                lines |= block.lines(np.flatnonzero(block.rows < end)[-wanted:])
        return Excerpt.of(dict(sorted(lines.items())))


class Body:
    def __init__(self, grid: Grid, layout: Layout, limits: ReadLimits, keep_all: bool) -> None:
        self._grid, self._layout, self._limits = grid, layout, limits
        self._one_column = np.count_nonzero(layout.kinds) == 1
        self._keep_all = keep_all or (self._one_column and layout.kinds.max() == CellKind.TEXT)
        self.keeps_blank_rows = grid.blanks_are_records and layout.first_row == 2
        self._length = _row_length(grid, layout)
        self.seen = Observations()

    def blocks(self) -> Iterator[Block]:
        self.seen = Observations()
        for block in self._grid.blocks():
            check_width(len(block.columns), self._limits)
            check_cell_lengths(block, self._limits)
            wanted = block.rows >= self._layout.first_row
            if not self._one_column and not self.keeps_blank_rows:  # in one column, a blank line is a blank value
                wanted &= ~self._blank(block, wanted)
            if not self._keep_all:
                wanted &= ~self._repeats(block, wanted) & ~self._comments(block, wanted)
            if wanted.any():
                kept = block if wanted.all() else block.take(np.flatnonzero(wanted))
                self.seen.last_blocks = [*self.seen.last_blocks[-1:], kept]
                yield self._with_slips(kept)

    def _blank(self, block: Block, inside: Mask) -> Mask:
        blank = inside.copy()
        for cells in block.columns:
            if blank.any():
                blank &= ~filled(cells)
        if blank.any() or self.seen.ended_blank:
            self.seen.blank.append(block.rows[blank])
            resumes = np.flatnonzero(np.append(self.seen.ended_blank, blank) & ~np.append(blank, False))
            around = np.unique(resumes[-_GAPS_STUDIED:, None] + _ROWS_AROUND_GAP)
            self.seen.landmarks |= block.lines(around[(around >= 0) & (around < len(blank))])
        self.seen.ended_blank = bool(blank[-1])
        return blank

    def _repeats(self, block: Block, inside: Mask) -> Mask:
        """Pages of a report, or files pasted end to end, each bring the header again."""
        found = np.zeros(len(inside), bool)
        for line in self._layout.header_lines:
            names = [(index, name) for index, name in enumerate(line) if name]
            if len(names) < 2 and not self._one_column:
                continue
            index, name = names[-1]
            initials = first_bytes(block.column(index))
            same = np.flatnonzero(inside & ((initials == name.encode()[0]) | (initials == ord(" "))))
            for index, name in names:
                if len(same):
                    cells = pc.utf8_trim(take(block.column(index), same), " \t\ufeff")
                    same = same[is_true(pc.equal(cells, texts([name])[0]))]
            found[same] = True
        self.seen.repeated |= block.lines(np.flatnonzero(found))
        return found

    def _comments(self, block: Block, inside: Mask) -> Mask:
        """Lines such as `# sensor restarted`, and the line of dashes under a header."""
        found = np.zeros(len(inside), bool)
        hashed = np.flatnonzero(inside & (first_bytes(block.column(0)) == ord("#")))
        if len(hashed):
            first, *others = block.take(hashed).columns
            found[hashed] = matches(first, "^# ")
            for cells in others:
                found[hashed] &= ~present(cells) | matches(cells, r"^ \D")
        if (under_header := np.flatnonzero(inside & (block.rows == self._layout.first_row))).size:
            line = block.lines(under_header)[self._layout.first_row]
            cells = texts(filter(str.strip, line))
            found[under_header] |= matches(cells, _RULED).all() and matches(cells, "---|===").any()
        self.seen.comments |= block.lines(np.flatnonzero(found))
        return found

    def _with_slips(self, block: Block) -> Block:
        """An unquoted separator in a cell pushes the rest of its row along, and a number out past the last column."""
        if self._length is None or len(block.columns) <= self._length:
            return block
        extras = [pc.utf8_trim_whitespace(cells) for cells in block.columns[self._length :]]
        self.seen.overlong.append(block.rows[np.any([matches(cells, ".") for cells in extras], axis=0)])
        if self._keep_all or self._layout.kinds[self._length - 1 :][:1].tolist() != [CellKind.NUMBER]:
            return block
        pushed = np.any([is_number(cells) for cells in extras], axis=0)
        # The table has grown a column if every row is long from some row on, or if most long rows are sound.
        grown = not pushed.any() or (pushed.sum() > 2 and pushed[pushed.argmax() :].all())
        if grown or self._was_split(block.take(np.flatnonzero(pushed))).mean() <= 0.5:
            return block
        return replace(block, slipped=pushed)

    def _was_split(self, long: Block) -> Mask:
        """Whether a word stands in a number column, or two neighbouring cells would make one number."""
        split = np.zeros(len(long.rows), bool)
        for index in np.flatnonzero(self._layout.kinds[: self._length] == CellKind.NUMBER).tolist():
            cells, following = (pc.utf8_trim_whitespace(long.column(at)) for at in (index, index + 1))
            split |= kinds_of(cells) == CellKind.TEXT
            if self._grid.separator == ",":
                split |= is_number(pc.binary_join_element_wise(cells, following, texts([","])[0]))
        return split


def _row_length(grid: Grid, layout: Layout) -> int | None:
    """The number of cells in a sound row of a text file: the header's, provided that some data rows agree."""
    if grid.separator is None:
        return None
    lengths = [len(line) for row, line in grid.head.items() if row >= layout.first_row]
    header = len(grid.head.get(layout.header_row, ()))
    usual = max(set(lengths), key=lengths.count, default=0)
    return header if header >= usual or 10 * lengths.count(header) > len(lengths) else usual

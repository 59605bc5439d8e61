"""Streams the rows below the header, leaving out blank rows, comments and repeats of the header."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
import pyarrow.compute as pc

from ..values import Ints, Mask
from .arrays import filled, is_true, take, texts
from .grid import Block, Excerpt, Grid, Kind, check_cell_lengths, check_width, excerpt_rows
from .layout import Layout
from .options import ReadLimits

_TAIL_ROWS = 300
_GAPS_STUDIED = 20
_ROWS_AROUND_GAP = np.arange(-2, 12)


@dataclass
class Sightings:
    """What a pass over the file saw beside the data. `landmarks` are the rows around blank ones."""

    blank: list[Ints] = field(default_factory=list)
    repeated: dict[int, list[str]] = field(default_factory=dict)
    comments: dict[int, list[str]] = field(default_factory=dict)
    landmarks: dict[int, list[str]] = field(default_factory=dict)
    last_blocks: list[Block] = field(default_factory=list)

    def tail(self, end: float) -> Excerpt:
        """The last rows before `end`."""
        lines = {row: line for row, line in self.landmarks.items() if end - _ROWS_AROUND_GAP.size < row < end}
        for block in reversed(self.last_blocks):
            wanted = min(_TAIL_ROWS, excerpt_rows(len(block.columns))) - len(lines)
            if wanted > 0:
                lines |= block.lines(np.flatnonzero(block.rows < end)[-wanted:])
        return Excerpt.of(dict(sorted(lines.items())))


class Body:
    def __init__(self, grid: Grid, layout: Layout, limits: ReadLimits, keep_all: bool) -> None:
        self._grid, self._layout, self._limits, self._keep_all = grid, layout, limits, keep_all
        # In a single column, a blank line is a blank value.
        self._one_column = np.count_nonzero(layout.kinds) == 1
        self._lone_text = self._one_column and layout.kinds.max() == Kind.TEXT
        self.seen = Sightings()

    def blocks(self) -> Iterator[Block]:
        self.seen = Sightings()
        for block in self._grid.blocks():
            check_width(len(block.columns), self._limits)
            check_cell_lengths(block, self._limits)
            inside = block.rows >= self._layout.first_row
            blank = _blank_rows(block) & inside
            self.seen.blank.append(block.rows[blank])
            self._mark_gaps(block, blank)
            wanted = inside if self._one_column else inside & ~blank
            if not self._keep_all and not self._lone_text:
                wanted = wanted & ~self._repeats(block, inside) & ~self._comments(block, inside)
            if wanted.any():
                kept = block if wanted.all() else block.take(np.flatnonzero(wanted))
                self.seen.last_blocks = [*self.seen.last_blocks[-1:], kept]
                yield kept

    def _mark_gaps(self, block: Block, blank: Mask) -> None:
        if blank.any() and not self._one_column:
            gaps = np.flatnonzero(blank[:-1] & ~blank[1:])[-_GAPS_STUDIED:]
            around = np.unique(gaps[:, None] + _ROWS_AROUND_GAP)
            self.seen.landmarks |= block.lines(around[(around >= 0) & (around < len(blank))])

    def _repeats(self, block: Block, inside: Mask) -> Mask:
        """Pages of a report, or files pasted end to end, each bring the header again."""
        found = np.zeros(len(inside), bool)
        for line in self._layout.header_lines:
            same = inside.copy()
            for index, name in enumerate(line):
                if name and same.any():
                    cells = pc.utf8_trim(block.column(index), " \t\ufeff")
                    same &= is_true(pc.equal(cells, texts([name])[0]))
            if sum(map(bool, line)) > 1 or self._one_column:
                found |= same
        self.seen.repeated |= block.lines(np.flatnonzero(found))
        return found

    def _comments(self, block: Block, inside: Mask) -> Mask:
        """Lines such as `# sensor restarted`, or a rule of dashes under the header."""
        first = block.column(0)
        found = inside & (is_true(pc.starts_with(first, "# ")) | is_true(pc.starts_with(first, "----")))
        if found.any():
            positions = np.flatnonzero(found)
            for cells in block.columns[1:]:
                found[positions] &= ~is_true(
                    pc.match_substring_regex(take(cells, positions), r"^\s*[^-\s]\S*\s*$|^-\d")
                )
            self.seen.comments |= block.lines(np.flatnonzero(found))
        return found


def _blank_rows(block: Block) -> Mask:
    blank = np.ones(len(block.rows), bool)
    for cells in block.columns:
        if not blank.any():
            break
        blank &= ~filled(cells)
    return blank

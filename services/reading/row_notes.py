"""Notes on the rows that were set aside, or kept with a doubt."""

import numpy as np

from ..base.values import Ints
from ..base.wording import counted
from .account import Note
from .body import Observations
from .grid import Excerpt
from .headers import table_breaks
from .layout import Layout
from .options import ReadOptions
from .wording import DETAILS, row_details, rows_phrase

_LAST_HEADER_ROW = 100_000


def next_table(head: Excerpt, layout: Layout, landmarks: dict[int, list[str]], rows: Ints) -> tuple[int, Note] | None:
    """Where a table with other columns starts below this one, whether in the first rows or far down."""
    if not landmarks:
        return None
    known = Excerpt.of(dict(sorted((landmarks | head.lines()).items())))
    known = known[known.rows >= (layout.header_row or layout.first_row)]
    for start, header in table_breaks(known):
        row, header_row = int(known.rows[start]), int(known.rows[header])
        after_blank = not any(landmarks.get(row - 1, ["unseen"]))
        if after_blank and known.values[:start][known.rows[:start] >= layout.first_row].any():
            offered = header_row <= _LAST_HEADER_ROW
            return row, Note(
                text=f"Set aside {counted(int((rows >= row).sum()), 'row')} from row {row} on: another table.",
                doubt=True,
                switch=ReadOptions(header_row=header_row) if offered else None,
                switch_label="Read that table instead" if offered else "",
                details=row_details(known[start:].lines()),
            )
    return None


def blank_notes(seen: Observations, rows: Ints) -> list[Note]:
    blank = np.concatenate([rows[:0], *seen.blank])
    blank = blank[blank < rows[-1]]
    details = tuple(f"Row {row}" for row in blank[:DETAILS])
    return [Note(text=f"Skipped blank {rows_phrase(blank)}.", details=details)] if len(blank) else []


def ragged_notes(short_rows: dict[int, int], overlong: list[Ints], rows: Ints, extent: int) -> list[Note]:
    """A row is short if it has fewer than `extent` cells."""
    notes = []
    short = _among(np.array(sorted(row for row, cells in short_rows.items() if cells < extent), np.int64), rows)
    if len(short):
        cut_off = short.tolist() == [rows[-1]]
        outcome = "so the file may have been cut short" if cut_off else "so the last columns are blank there"
        details = tuple(f"Row {row}: {counted(short_rows[row], 'cell')} of {extent}" for row in short[:DETAILS])
        notes.append(Note(text=f"Too few cells in {rows_phrase(short)}, {outcome}.", doubt=cut_off, details=details))
    if len(long := _among(np.concatenate([rows[:0], *overlong]), rows)):
        text = f"Too many cells in {rows_phrase(long)}, so values there may have slipped into the wrong column."
        notes.append(Note(text=text, doubt=True, details=tuple(f"Row {row}" for row in long[:DETAILS])))
    return notes


def _among(some: Ints, rows: Ints) -> Ints:
    return some[rows.take(np.searchsorted(rows, some), mode="clip") == some]


def kept_with_doubt(lines: dict[int, list[str]], what: str, switch: ReadOptions) -> Note:
    return Note(
        text=f"Kept {rows_phrase(sorted(lines))}, which may be {what} rather than data.",
        doubt=True,
        switch=switch,
        switch_label=f"Set aside as {what}",
        details=row_details(lines),
    )

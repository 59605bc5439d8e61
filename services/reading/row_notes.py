"""Notes on the rows that were set aside, or kept with a doubt."""

from dataclasses import dataclass

import numpy as np

from ..values import Ints
from .account import Note
from .body import Sightings
from .grid import Excerpt
from .headers import table_breaks
from .layout import Layout
from .options import ReadOptions
from .wording import DETAILS, counted, row_details, rows_phrase, set_aside

_LAST_HEADER_ROW = 100_000


@dataclass(frozen=True)
class OtherTable:
    start: int
    note: Note


def next_table(head: Excerpt, layout: Layout, landmarks: dict[int, list[str]], rows: Ints) -> OtherTable | None:
    """A table with other columns below this one, whether in the first rows or far down."""
    if not landmarks:
        return None
    known = Excerpt.of(dict(sorted((landmarks | head.lines()).items())))
    known = known[known.rows >= (layout.header_row or layout.first_row)]
    for start, header in table_breaks(known):
        row, header_row = int(known.rows[start]), int(known.rows[header])
        after_blank = not any(landmarks.get(row - 1, ["unseen"]))
        if after_blank and known.values[:start][known.rows[:start] >= layout.first_row].any():
            offered = header_row <= _LAST_HEADER_ROW
            note = Note(
                text=f"Set aside {counted(int((rows >= row).sum()), 'row')} from row {row} on: another table starts there.",
                doubt=True,
                switch=ReadOptions(header_row=header_row) if offered else None,
                switch_label="Read that table instead" if offered else "",
                details=row_details(known[start:].lines()),
            )
            return OtherTable(row, note)
    return None


def body_notes(seen: Sightings, rows: Ints) -> list[Note]:
    notes = []
    for lines, reason in ((seen.repeated, "the header again"), (seen.comments, "a comment or a ruled line")):
        if lines:
            notes.append(set_aside(lines, reason))
    blank = np.concatenate([rows[:0], *seen.blank])
    blank = blank[blank < rows[-1]]
    blank = blank[rows[np.searchsorted(rows, blank)] != blank]
    if len(blank):
        details = tuple(f"Row {row}" for row in blank[:DETAILS])
        notes.append(Note(text=f"Skipped blank {rows_phrase(blank)}.", details=details))
    return notes


def ragged_notes(cell_counts: dict[int, int], rows: Ints, extent: int) -> list[Note]:
    """`cell_counts` leaves out a row's empty cells past the last column."""
    if not cell_counts:
        return []
    odd, counts = np.array(sorted(cell_counts.items())).T
    kept = np.isin(odd, rows)
    short, long = kept & (counts < extent), kept & (counts > extent)

    def details(which: np.ndarray) -> tuple[str, ...]:
        pairs = zip(odd[which][:DETAILS], counts[which], strict=False)
        return tuple(f"Row {row}: {counted(count, 'cell')} for {counted(extent, 'column')}" for row, count in pairs)

    notes = []
    if short.any():
        cut_off = bool(short.sum() == 1 and odd[short][0] == rows[-1])
        outcome = "so the file may have been cut short" if cut_off else "so the last columns are blank there"
        text = f"Too few cells in {rows_phrase(odd[short])}, {outcome}."
        notes.append(Note(text=text, doubt=cut_off, details=details(short)))
    if long.any():
        text = f"Too many cells in {rows_phrase(odd[long])}, so values there may have slipped into the wrong column."
        notes.append(Note(text=text, doubt=True, details=details(long)))
    return notes


def total_notes(proven: dict[int, list[str]], suspected: dict[int, list[str]]) -> list[Note]:
    notes = [set_aside(proven, "a total or summary of other rows")] if proven else []
    if suspected:
        notes.append(
            Note(
                text=f"Kept {rows_phrase(sorted(suspected))}, which may be a total rather than data.",
                doubt=True,
                switch=ReadOptions(keep_all_rows=False),
                switch_label="Set aside as a total",
                details=row_details(suspected),
            )
        )
    return notes

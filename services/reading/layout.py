"""Finds the table in the first rows of a file: its titles, its header and where its data starts."""

import re
from dataclasses import replace
from itertools import pairwise

import numpy as np

from ..base.errors import InputError
from .account import Note
from .grid import HEAD_ROWS, Excerpt, Grid
from .header_search import HeaderSearch, Layout, is_setting, usual_kinds, usual_width
from .headers import joined_names, table_breaks
from .options import ReadOptions
from .wording import row_details, rows_phrase

_PREAMBLE_ROWS = 20
_LABEL_NAME = re.compile(
    r"(?i)(?:.*[\W_])?(?:id|no|nr|name|key|code|index|row|day|date|time|year|run|sample|subject|item|label)"
)


def find_layout(head: Excerpt, grid: Grid, options: ReadOptions) -> Layout:
    """Stating what would be worked out anyway changes nothing."""
    if grid.names is not None:
        return Layout(grid.names, 0, 1, np.zeros(len(grid.names), np.int8))
    if not len(head):
        raise InputError("it is empty.")
    part = _main_part(head[:HEAD_ROWS])
    layout = HeaderSearch(part).layout()
    if not layout.header_row:
        layout = _after_preamble(layout, part, grid)
    found = layout.header_row or (layout.first_row if options.header_rows else 0)
    row = found if options.header_row is None else options.header_row
    if row == layout.header_row and (not row or options.header_rows in (None, layout.header_rows)):
        above = head[head.rows < (layout.header_row or layout.first_row)]
        layout = replace(layout, notes=(*_title_notes(above, part, layout), *layout.notes))
    else:
        layout, part = _stated(head, row, options.header_rows or 1), head
    return _with_row_labels(layout, part, grid, options.row_labels)


def _main_part(head: Excerpt) -> Excerpt:
    """The first of the stacked tables that is not dwarfed by another."""
    edges = [0, *(start for start, _ in table_breaks(head)), len(head)]
    sizes = [head.values[start:end].sum() for start, end in pairwise(edges)]
    chosen = next(index for index, size in enumerate(sizes) if 2 * size >= max(sizes))
    start, end = edges[chosen : chosen + 2]
    return head[start:end]


def _after_preamble(layout: Layout, part: Excerpt, grid: Grid) -> Layout:
    """Instruments put lines of settings, of any length, above bare records that all have one length."""
    lengths = np.array([len(grid.head[row]) for row in part.rows.tolist()])
    lead = int(np.flatnonzero(lengths != lengths[-1]).max(initial=-1)) + 1
    uneven = len(set(lengths[:lead]) - {lengths[-1]}) > 1 and lengths[:lead].max() > lengths[-1]
    if uneven and lead <= min(_PREAMBLE_ROWS, len(part) // 4):
        return HeaderSearch(part[lead:]).layout()
    return layout


def _stated(head: Excerpt, header_row: int, count: int) -> Layout:
    if header_row and header_row not in head.rows:
        raise InputError(f"row {header_row} is blank or past the end, so it cannot be the header. Choose another row.")
    first_row = header_row + count if header_row else 1
    rest = head[head.rows >= header_row]
    end = next((start for start, _ in table_breaks(rest) if rest.values[:start].any()), len(rest))
    above, lines = head[head.rows < header_row], rest[rest.rows < first_row].cells.tolist()
    notes = []
    if len(above):
        text = f"Set aside {rows_phrase(above.rows)} above the header."
        notes.append(Note(text=text, details=row_details(above.lines())))
    names = joined_names(lines) if lines else []
    return Layout(names, header_row, first_row, usual_kinds(rest[:end]), lines, tuple(notes))


def _with_row_labels(layout: Layout, part: Excerpt, grid: Grid, stated: bool | None) -> Layout:
    """R writes no header cell above its row names, so the names belong one column to the right."""
    data, length = part[part.rows >= layout.first_row], len(grid.head.get(layout.header_row, ()))
    if len(data) < 2 or layout.header_rows != 1 or not all(layout.names[:length]):
        return layout
    if {len(grid.head[row]) for row in data.rows.tolist()} != {length + 1} or not any(data.cells[:, length]):
        return layout
    first, last = data.cells[:, 0], data.cells[:, length]
    labels = len(set(first)) == len(first) and (not data.values[:, 0].any() or all(map(str.isdecimal, first)))
    shifted = stated
    if shifted is None:
        shifted = labels and len(set(last)) > 1 and not _LABEL_NAME.fullmatch(layout.names[0])
        which = "first column was taken for unnamed row labels" if shifted else "last column was left unnamed"
        note = Note(
            text=f"Row {layout.header_row} has one name too few, so the {which}.",
            doubt=True,
            switch=ReadOptions(row_labels=not shifted),
            switch_label=f"Leave the {'last' if shifted else 'first'} column unnamed",
        )
        layout = replace(layout, notes=(*layout.notes, note))
    return replace(layout, names=["", *layout.names[:length]], row_labels=True) if shifted else layout


def _title_notes(above: Excerpt, part: Excerpt, layout: Layout) -> list[Note]:
    if not len(above):
        return []
    wide = above.widths >= usual_width(part)
    labelled = np.array([is_setting(cells) for cells in above.cells])
    tabular = (wide & ~labelled & above.values.any(axis=1)).sum() > 1 or above.values.sum(axis=1).max() > 2
    first = int(above.rows[(above.widths == above.widths.max()).argmax()])
    offered = tabular or not layout.header_row
    what = "they may be another table" if tabular else "titles or notes above the table"
    return [
        Note(
            text=f"Set aside {rows_phrase(above.rows)}: {what}.",
            doubt=bool(tabular),
            switch=ReadOptions(header_row=first) if offered else None,
            switch_label=f"Use row {first} as the header" if offered else "",
            details=row_details(above.lines()),
        )
    ]

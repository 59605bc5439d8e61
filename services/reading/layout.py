"""Finds the table in the first rows of a file: its titles, its header and where its data starts."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from ..errors import InputError
from .account import Note
from .grid import Excerpt, Grid, Kind
from .header_search import HeaderSearch, Layout, is_setting, usual_kinds, usual_width
from .headers import table_breaks
from .options import ReadOptions
from .wording import row_details, rows_phrase


def find_layout(head: Excerpt, grid: Grid, options: ReadOptions) -> Layout:
    if options.header_row is not None:
        return _stated(head, options.header_row)
    part = _main_part(head)
    layout = _with_row_names(HeaderSearch(part).layout(), part, grid)
    above = head[head.rows < min(layout.header_row or layout.first_row, layout.first_row)]
    notes = (*_title_notes(above, part, layout), *layout.notes)
    return replace(layout, notes=notes)


def _main_part(head: Excerpt) -> Excerpt:
    """The first of the stacked tables that is not dwarfed by another."""
    edges = [0, *(start for start, _ in table_breaks(head)), len(head)]
    sizes = [head.values[start:end].sum() for start, end in pairwise(edges)]
    chosen = next(index for index, size in enumerate(sizes) if 2 * size >= max(sizes))
    start, end = edges[chosen : chosen + 2]
    return head[start:end]


def _stated(head: Excerpt, header_row: int) -> Layout:
    header = head[head.rows == header_row]
    if header_row and not len(header):
        raise InputError(f"row {header_row} is blank or past the end, so it cannot be the header. Choose another row.")
    rest = head[head.rows >= header_row]
    end = next((start for start, _ in table_breaks(rest) if rest.values[:start].any()), len(rest))
    above = head[head.rows < header_row]
    notes = []
    if len(above):
        text = f"Set aside {rows_phrase(above.rows)} above the header."
        notes.append(Note(text=text, details=row_details(above.lines())))
    names = header.cells[0].tolist() if header_row else []
    kinds = usual_kinds(rest[:end])
    return Layout(names, header_row, header_row + 1, kinds, header.cells.tolist(), tuple(notes))


def _with_row_names(layout: Layout, part: Excerpt, grid: Grid) -> Layout:
    """R writes no header cell above its row names, so the names belong one column to the right."""
    data, length = part[part.rows >= layout.first_row], len(grid.head.get(layout.header_row, ()))
    if len(data) < 2 or len(layout.header_lines) != 1 or not all(layout.names[:length]):
        return layout
    if {len(grid.head[row]) for row in data.rows.tolist()} != {length + 1} or layout.kinds[length] < Kind.NUMBER:
        return layout
    if len(set(data.cells[:, 0])) < len(data) or any("." in cell for cell in data.cells[data.values[:, 0], 0]):
        return layout
    note = Note(
        text=f"Row {layout.header_row} has one name too few, so the first column was taken for unnamed row labels.",
        doubt=True,
        switch=ReadOptions(header_row=layout.header_row),
        switch_label="Leave the last column unnamed",
    )
    return replace(layout, names=["", *layout.names[:length]], notes=(*layout.notes, note))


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

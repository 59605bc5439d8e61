"""Tells the notes below a table from last rows that merely lack their numbers."""

import re

import numpy as np
from numpy.typing import NDArray

from .grid import CellKind, Excerpt

_OPENING = (
    r"(?:sources?|notes?|footnotes?|quellen?|fuente|fonte|bron|copyright|generated|exported|printed|created"
    r"|last updated|end of|rows|records)\b"
)
_NOTE = re.compile(
    r"^(?:[*†‡]+ |©|# |//|[-=_~#*`]{3}|\(?\d+ (?:rows?|records?)(?: \w+)?\)?$|[(\[]\w[)\]] "
    rf"|{_OPENING}(?: \d|\(\w\))? ?:|(?:generated|exported|printed|created|last updated) (?:on|at|by|from) "
    r"|end of (?:report|file|data|table|list)$)|:$",
    re.IGNORECASE,
)
_MAYBE_NOTE = re.compile(rf"^(?:[*†‡]|https?://|{_OPENING} \S+ \S)", re.IGNORECASE)
_SENTENCE_WORDS = 7
_NOTE_ROWS = 8


def find_footer(tail: Excerpt, usual: NDArray[np.int8]) -> tuple[int, int]:
    """A row without figures is a note if its opening says so, or its place and its wording do. One sign is a doubt.

    Gives positions in the excerpt, or its length: where the notes surely start, and where they may.
    """
    kinds = np.zeros(tail.kinds.shape[1], np.int8)
    kinds[: len(usual)] = usual[: len(kinds)]
    start = _end_of_records(tail, kinds)
    records, doubtful = tail[:start], len(tail)
    if not len(records):
        return len(tail), doubtful
    gaps, several = np.diff(tail.rows, prepend=tail.rows[0]) > 1, np.count_nonzero(kinds) > 1
    label = int((kinds != CellKind.EMPTY).argmax())
    always_labelled = (records.kinds[:, label] != CellKind.EMPTY).all()
    unlabelled = (tail.kinds[:, label] == CellKind.EMPTY) & always_labelled
    astray = ((tail.kinds == CellKind.TEXT) & (kinds != CellKind.TEXT)).any(axis=1)
    for index in range(start, len(tail)):
        if _is_familiar(tail.cells[index], records):
            continue
        worded = _may_be_note(tail.cells[index], records)
        misplaced = several and kinds[label] >= CellKind.NUMBER and tail.kinds[index, label] == CellKind.TEXT
        # Where blank rows part the records too, one more says little.
        apart = several and gaps[index] and gaps[:start].sum() <= (start / 2 if worded or misplaced else 0)
        after = slice(index + 1, index + 3)
        scattered = unlabelled[after].sum() == 2 and not gaps[after].any() and astray[index:].any()
        apart = apart and (astray[index:].any() or any(_is_unlike_labels(row, records) for row in tail.cells[index:]))
        if apart or scattered or (misplaced and worded) or _is_marked(tail.cells[index], records):
            return index, min(doubtful, index)
        if worded or misplaced or (several and gaps[index]):
            doubtful = min(doubtful, index)
    return len(tail), doubtful


def _end_of_records(tail: Excerpt, kinds: NDArray[np.int8]) -> int:
    """Just past the last row that holds a value in its place, or that is as full as a record."""
    typed, columns = kinds >= CellKind.NUMBER, np.count_nonzero(kinds)
    valued = (typed & (tail.kinds == kinds)).any(axis=1)
    if columns == 1 and not typed.any():
        return len(tail)
    full = (2 * tail.widths > columns + 1) if columns > 2 else (tail.widths == 2)
    ordinary = tail[valued if typed.any() else full]
    ordinary = ordinary[: max(1, len(ordinary) // 2)]
    end = len(tail)
    while end:
        cells, width = tail.cells[end - 1], tail.widths[end - 1]
        # `Exported:,2024`, or a sentence cut at its commas, is a note although it looks like a record.
        if valued[end - 1]:
            text, apart = _first(cells)[1], (np.diff(tail.rows[max(0, end - _NOTE_ROWS) : end]) > 1).sum() == 1
            opening = re.fullmatch(rf"(?i){_OPENING}(?: on| at| by)? ?(:?)", text)
            if width > 2 or not ((opening and opening[1]) or (apart and (opening or _is_marked(cells, ordinary)))):
                break
        elif full[end - 1] and not _is_marked(cells, ordinary):
            break
        end -= 1
    return end


def _first(cells: NDArray[np.object_]) -> tuple[int, str]:
    return next((index, cell) for index, cell in enumerate(cells) if cell)


def _is_familiar(cells: NDArray[np.object_], records: Excerpt) -> bool:
    index, text = _first(cells)
    return bool((records.cells[:, index] == text).any())


def _is_marked(cells: NDArray[np.object_], records: Excerpt) -> bool:
    """Worded as a note, in a column whose own values are not."""
    index, text = _first(cells)
    return bool(_NOTE.search(text[:200])) and not any(_NOTE.search(cell[:200]) for cell in records.cells[:, index])


def _may_be_note(cells: NDArray[np.object_], records: Excerpt) -> bool:
    words, longest = _words(cells, records)
    return bool(_MAYBE_NOTE.match(_first(cells)[1])) or words >= max(_SENTENCE_WORDS, 2 * longest + 1)


def _is_unlike_labels(cells: NDArray[np.object_], records: Excerpt) -> bool:
    words, longest = _words(cells, records)
    return words > max(longest, 2) or _may_be_note(cells, records) or _is_marked(cells, records)


def _words(cells: NDArray[np.object_], records: Excerpt) -> tuple[int, int]:
    """In the row's first cell, and in the longest of that column's records."""
    index, text = _first(cells)
    return len(text.split()), max(len(cell.split()) for cell in records.cells[:, index])

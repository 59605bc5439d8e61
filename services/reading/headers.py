"""Recognises rows of column names, and makes one unique name for each column."""

import re
from itertools import pairwise

import numpy as np

from .grid import CellKind, Excerpt

_YEARS = range(1800, 2201)
_WEEKS = 53
_TITLE_ROWS = 4
_SHORT_PREAMBLE = 8


def is_numbered(rows: Excerpt, *, unheaded: bool = False) -> bool:
    """Whether the first row counts through years or even steps, in a way that the rows below it do not.

    Less will do if the table is `unheaded` otherwise.
    """
    if len(rows) < 2:
        return False
    first, *below = (_whole_numbers(rows, index) for index in range(len(rows)))
    labelled = rows.kinds[0, 0] == CellKind.TEXT
    if _are_years(first) or (unheaded and labelled and len(rows) > 2 and len(first) == 1 and 1950 <= first[0] <= 2050):
        return not any(sum(number in _YEARS for number in numbers) >= len(first) for numbers in below)
    fractions_below = any(not numbers for numbers in below) and rows.values[1:].any(axis=1).all()
    if not _is_even(first) or any(map(_is_even, below)):
        return False
    if len(first) > 4 or (fractions_below and first[:2] == [0, 1]):
        return True
    step = first[1] - first[0]
    round_steps = step % 5 == 0 and first[0] % step == 0 and any(n % 5 for numbers in below for n in numbers)
    numbered_labels = [any(map(str.isdigit, label)) for label in rows.cells[:, 0]]
    stands_out = round_steps or (all(numbered_labels[1:]) and not numbered_labels[0])
    return bool(labelled and len(first) > 2 and (fractions_below or (unheaded and len(rows) > 3 and stands_out)))


def counts_periods(rows: Excerpt) -> bool:
    """Whether the first row's numbers are years, or count up as quarters and months do: 1, 2, 1, 2."""
    numbers = _whole_numbers(rows, 0)
    if numbers and all(number in _YEARS for number in numbers):
        return True
    counting = all(number in (before + 1, numbers[0], 1) for before, number in pairwise(numbers))
    return len(set(numbers)) > 1 and counting and max(numbers) <= _WEEKS


def is_unlike_rows_below(rows: Excerpt) -> bool:
    """Whether most whole numbers of the first row stand among fractions, or far from the rest of their column."""

    def unlike(index: int) -> bool:
        below = rows.cells[1:, index][rows.kinds[1:, index] == CellKind.NUMBER].tolist()
        whole = [int(cell) for cell in below if cell.isdecimal()]
        if 2 * len(whole) < len(below):
            return True
        span = max(whole, default=0) - min(whole, default=0)
        distance = min((abs(int(rows.cells[0, index]) - number) for number in whole), default=0)
        return distance > max(span, 3) or (len(whole) > 4 and min(whole) > 4 * int(rows.cells[0, index]))

    numbers = np.flatnonzero(rows.kinds[0] == CellKind.NUMBER).tolist()
    return 2 * sum(map(unlike, numbers)) > len(numbers)


def _whole_numbers(rows: Excerpt, index: int) -> list[int]:
    cells = rows.cells[index][rows.kinds[index] == CellKind.NUMBER]
    return list(map(int, cells)) if all(cell.isdecimal() and len(cell) < 10 for cell in cells) else []


def _are_years(numbers: list[int]) -> bool:
    steps = np.diff(numbers)
    in_order = (steps > 0).all() or (steps < 0).all() or len(set(numbers)) * 2 <= len(numbers)
    return len(numbers) > 1 and all(number in _YEARS for number in numbers) and in_order and abs(steps).max() <= 25


def _is_even(numbers: list[int]) -> bool:
    return len(numbers) > 1 and numbers[1] > numbers[0] and len(set(np.diff(numbers))) == 1


def table_breaks(rows: Excerpt) -> list[tuple[int, int]]:
    """Where a new table starts after a blank row, and where its header is, as positions in the excerpt."""
    has_numbers = (rows.kinds == CellKind.NUMBER).any(axis=1)
    steps = np.diff(rows.rows)
    breaks = []
    for start in (np.flatnonzero(steps > 1) + 1).tolist():
        ahead = has_numbers[start : start + _TITLE_ROWS + 1]
        data = start + int(ahead.argmax())
        if ahead.any() and is_numbered(rows[data : data + 6]):
            data += 1
        if data == start or steps[data - 1] > 1:
            continue
        header = start + int(rows.widths[start:data].argmax())
        if _heads_new_table(rows, start, header, data):
            breaks.append((start, header))
    return breaks


def _heads_new_table(rows: Excerpt, start: int, header: int, data: int) -> bool:
    cells = rows.cells[header]
    labels = set(cells[(rows.kinds[header] >= CellKind.TEXT) & rows.values[data]])
    if not labels or rows.widths[header] < 2 or 2 * rows.widths[header] <= rows.widths[data]:
        return False
    if (rows.cells[:start] == cells).all(axis=1).any():
        return False
    earlier = rows[:start][rows.values[:start].any(axis=1)]
    if not len(earlier):
        return start <= header < data and rows.widths[header] >= rows.widths[:start].max()
    if not (earlier.values == rows.values[data]).all(axis=1).any():
        return True
    # The data goes on in the same shape, so this may be a record with words for its numbers.
    seen = ((earlier.cells == cells) & (rows.kinds[header] == CellKind.TEXT)).any()
    return not seen and (len(labels) > 1 or len(earlier) < min(_SHORT_PREAMBLE, (len(rows) - data) / 2))


def joined_names(lines: list[list[str]]) -> list[str]:
    """A group name above several columns is written once, so it is carried to the right."""
    columns = [list(parts) for parts in zip(*lines, strict=True)]
    for position, (left, parts) in enumerate(pairwise(columns)):
        if any(parts) and (position or left[-1]):
            depth = next(level for level, part in enumerate(parts) if part)
            parts[:depth] = left[:depth]
    return [" ".join(dict.fromkeys(part for part in parts if part not in ("", "-"))) or parts[-1] for parts in columns]


def unique_names(names: list[str]) -> list[str]:
    """A name that the file uses keeps its first column; repeats and blanks get one that is free."""
    taken, seen, result = set(names), set(), []
    copies: dict[str, int] = {}
    for position, given in enumerate(names, 1):
        name = stem = given or f"Column {position}"
        if given in seen or (not given and name in taken):
            while name in taken:
                copies[stem] = copies.get(stem, 1) + 1
                name = f"{stem} ({copies[stem]})"
        taken.add(name)
        seen.update([given] if given else [])
        result.append(name)
    return result


def tidy_name(name: str) -> str:
    return re.sub(r"\s*[\r\n]\s*", " ", name.strip().lstrip("\ufeff"))

"""Finds total and summary rows.

A row is a summary only on proof: its label or its place says so, and it adds up in every number column, to its
printed precision, in a way that a row of data would not by chance.
"""

import re
from collections import Counter
from collections.abc import Iterable

import numpy as np
import pyarrow as pa

from .adding_up import STATISTICS, CandidateRows, Match, as_floats, statistics_named
from .arrays import matches

_SUM_WORDS = (
    "(?:sub-?|grand )?tota(?:ls?|le|les|li|al|ux|lt)|sum|summe|summa|suma|soma|somme|zwischensumme|gesamt"
    "|gesamtsumme|gesamtergebnis|insgesamt|zusammen|razem|ogółem|celkem|toplam|yhteensä|összesen"
    "|итого|всего|σύνολο|合計|合计|总计|總計|小計|합계"
)
_EDGE = r"[\s:*_()\[\].,-]"
_SUM = rf"(?i)(?:^|{_EDGE})(?:{_SUM_WORDS}|overall)(?:$|{_EDGE})|^\s*all(?:$| )"
_ONLY_SUM = re.compile(rf"(?i)^{_EDGE}*(?:{_SUM_WORDS}){_EDGE}*$")
_STATISTIC = rf"(?i)^\s*(?:{'|'.join(STATISTICS)})[\s.:]*$"
_ALSO_NAMES = {"max", "min"}
_LABEL_COLUMNS = 2
_LAST_ROWS = 12
_MOST_SUBTOTALS = 5000
_CATEGORY_ROWS = 10
_GLANCE = 1000
_NO_ACCIDENT = 2e-5
"""The chance of matching that a row of data may have, for a match to count as proof."""
_UNLIKELY = 1e-3
_PARTS_UNDER_A_LABEL, _PARTS_WITHOUT = 3, 5
"""Among fewer rows than these, 1, 2, 3 adds up by accident."""


def find_totals(
    numbers: list[pa.ChunkedArray], labels: list[pa.ChunkedArray], first: pa.ChunkedArray
) -> tuple[set[int], set[int]]:
    """Positions of the rows that sum up others, and of those that only may.

    `labels` are the text columns and the words left over in typed ones; `first` is the leftmost column.
    """
    size = len(first)
    if not numbers or size < 3:
        return set(), set()
    titles = _named_rows(labels, size)
    if size - 1 not in titles and size > 3 and any(map(_could_end_in_sum, numbers)):
        titles[size - 1] = ""
    if not titles:
        return set(), set()
    titles = dict(sorted(titles.items()))
    candidate_rows = CandidateRows(numbers, np.array(list(titles)))
    unlabelled = not any(cells[-1].is_valid for cells in (first, *labels))
    plain = {row: title for row, title in titles.items() if _ONLY_SUM.match(title)}
    # A shop that adds up by accident must not hide the real total below it, so fewer rows are tried next.
    attempts = [
        (tried, candidate_rows.matches(tried, upwards=upwards))
        for tried, upwards in ((titles, False), (plain, False), (dict(list(titles.items())[-1:]), False), (plain, True))
    ]
    proven = next(filter(None, (_proven(*attempt, size, unlabelled) for attempt in attempts)), set())
    if _is_category(plain):
        proven = set()
    suspected = {row for row in _closing(titles, size) if row in plain or statistics_named(titles[row])}
    suspected = {row for row in suspected if titles[row].strip().lower() not in _ALSO_NAMES}
    for _, found in attempts:
        suspected |= {row for row, match in found.items() if titles[row] or match.parts >= _PARTS_WITHOUT}
    return proven, suspected - proven


def first_summary_label(cells: pa.ChunkedArray) -> int:
    """The position of the first cell that is worded as a total or a statistic, or else the number of cells."""
    worded = pa.types.is_string(cells.type) and matches(cells, f"{_SUM}|{_STATISTIC}")
    return int(np.argmax(worded)) if np.any(worded) else len(cells)


def _proven(titles: dict[int, str], found: dict[int, Match], size: int, unlabelled: bool) -> set[int]:
    """`found` holds the rows of `titles` that add up."""
    closing = _closing(found, size)
    found = {row: match for row, match in found.items() if row in closing or not statistics_named(titles[row])}
    ends = {row: match for row, match in found.items() if row in closing or row == 0}
    if [titles[row] for row in ends] == [""]:
        (match,) = ends.values()
        beyond_chance = match.chance < _NO_ACCIDENT
        if unlabelled:
            convincing = beyond_chance or (match.towers and match.parts >= _PARTS_WITHOUT)
        else:  # such as "World"
            convincing = beyond_chance and match.columns > 1 and match.parts >= _PARTS_WITHOUT
    else:
        convincing = _no_accident(ends) or any(_bears_out(titles[row], match) for row, match in ends.items())
    if convincing:  # it adds up only without the rows that were taken for subtotals, which proves those too
        return set(found)
    inner = {row: match for row, match in found.items() if titles[row] and not statistics_named(titles[row])}
    # Among many names such as "Total fat" or "All Saints", one will add up by chance.
    labelled = len(inner) > 1 or any(_ONLY_SUM.match(titles[row]) for row in inner)
    return set(inner) if labelled and 2 * len(inner) > len(titles) and _no_accident(inner) else set()


def _bears_out(title: str, match: Match) -> bool:
    """Less will do under a plain label in a summary's place."""
    if statistics_named(title):
        return match.columns > 1 and match.chance < _UNLIKELY and title.strip().lower() not in _ALSO_NAMES
    return bool(_ONLY_SUM.match(title)) and match.towers and match.parts >= _PARTS_UNDER_A_LABEL


def _no_accident(found: dict[int, Match]) -> bool:
    return bool(np.prod([match.chance for match in found.values()]) < _NO_ACCIDENT)


def _is_category(plain: dict[int, str]) -> bool:
    """Such as "Total" over and over, beside "Male" and "Female"."""
    title, repeats = max(Counter(plain.values()).items(), key=lambda item: item[1], default=("", 0))
    return repeats >= _CATEGORY_ROWS and not title.lower().lstrip().startswith(("sub", "zwischen"))


def _closing(rows: Iterable[int], size: int) -> set[int]:
    """The rows that nothing but such rows follows."""
    return {row for later, row in enumerate(sorted(rows, reverse=True)) if row == size - 1 - later}


def _named_rows(labels: list[pa.ChunkedArray], size: int) -> dict[int, str]:
    sums: dict[int, str] = {}
    statistics: dict[int, str] = {}
    last = max(0, size - _LAST_ROWS)
    for position, cells in enumerate(labels):
        start = 0 if position < _LABEL_COLUMNS else last
        found = np.flatnonzero(matches(cells[start:], _SUM)) + start
        found = found if len(found) <= _MOST_SUBTOTALS else found[:0]
        sums = {row: cells[row].as_py() for row in found.tolist()} | sums
        worded = (np.flatnonzero(matches(cells[last:], _STATISTIC)) + last).tolist() * (position < _LABEL_COLUMNS)
        # Words that all label earlier rows too, as the grade "Average" does, are values of their column.
        if any(cells[: worded[0]].index(cells[row]).as_py() < 0 for row in worded):
            statistics |= {row: cells[row].as_py() for row in worded}
    if len(sums) == 1:  # "Total Wine" as the supplier of a row that has its own label
        sums = {row: title for row, title in sums.items() if _ONLY_SUM.match(title) or _label(labels, row) == title}
    return {row: statistics[row] for row in _closing(sums | statistics, size) if row in statistics} | sums


def _label(labels: list[pa.ChunkedArray], row: int) -> str:
    return next(filter(None, (cells[row].as_py() for cells in labels)))


def _could_end_in_sum(cells: pa.ChunkedArray) -> bool:
    """A glance at the last rows, which spares a large table the full sums."""
    values = as_floats(cells[max(0, len(cells) - _GLANCE) :])
    with np.errstate(all="ignore"):
        if len(cells) <= _GLANCE:
            return bool(values[-1] and np.isclose(values[-1], np.nansum(values[:-1]), rtol=1e-6))
        return bool(abs(values[-1]) > 0.9 * np.nansum(abs(values[:-1])) > 0)

"""Finds total and summary rows. A name alone never removes a row: its numbers have to add up."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from ..values import Floats, Ints, Mask
from .arrays import matches, to_numpy

_SUM_WORDS = (
    "(?:sub-?|grand )?tota(?:ls?|le|les|li|al|ux|lt)|sum|summe|summa|suma|soma|somme|zwischensumme|gesamt"
    "|gesamtsumme|gesamtergebnis|insgesamt|zusammen|overall|razem|ogółem|celkem|toplam|yhteensä|összesen"
    "|итого|всего|σύνολο|合計|合计|总计|總計|小計|합계"
)
_EDGE = r"[\s:*_()\[\].,-]"
_SUM = rf"(?i)(?:^|{_EDGE})(?:{_SUM_WORDS})(?:$|{_EDGE})|^\s*all(?:$| )"
_ONLY_SUM = re.compile(rf"(?i)^{_EDGE}*(?:{_SUM_WORDS}){_EDGE}*$")
_STATISTICS: dict[str, Callable[[Floats], float]] = {
    "mean|average|avg|mittelwert|durchschnitt|moyenne|promedio": np.mean,
    "median": np.median,
    "min|minimum": np.min,
    "max|maximum": np.max,
    "count": len,
    r"sd|std|st\.? ?dev|std\.? ?dev|standard deviation": lambda values: float(np.std(values, ddof=1)),
}
_STATISTIC = rf"(?i)^\s*(?:{'|'.join(_STATISTICS)})[\s.:]*$"
_ALSO_NAMES = {"max", "min"}
_LABEL_COLUMNS = 2
_LAST_ROWS = 12
_MOST_SUBTOTALS = 5000
_CATEGORY_ROWS = 10
_BEYOND_CHANCE = 6  # among fewer rows, 1, 2, 3 adds up by accident
_GLANCE = 1000
_ROUNDING = 0.005


@dataclass(frozen=True)
class Totals:
    """Positions of the rows that sum up others, and of those that only may."""

    proven: Ints
    suspected: Ints


@dataclass(frozen=True)
class _Tally:
    """For each row: the columns in which it agrees with the other rows, differs, and agrees to the last digit."""

    agree: Ints
    differ: Ints
    exact: Ints


def find_totals(numbers: list[pa.ChunkedArray], labels: list[pa.ChunkedArray], first: pa.ChunkedArray) -> Totals:
    """`labels` are the text columns and the words left over in typed ones; `first` is the leftmost column."""
    size, none = len(first), np.zeros(0, np.int64)
    if not numbers or size < 3:
        return Totals(none, none)
    names = _named_rows(labels, size)
    if size - 1 not in names and size > 3 and any(map(_could_end_in_sum, numbers)):
        names[size - 1] = ""
    if not names:
        return Totals(none, none)
    rows = np.array(sorted(names))
    titles = [names[row] for row in rows]
    tally = _compare(numbers, rows, titles)
    proven, suspected = _judge_named(rows, titles, tally, size)
    if not titles[-1]:
        proven[-1], suspected[-1] = _judge_unnamed(tally, labels, first)
    return Totals(rows[proven], rows[suspected])


def _judge_named(rows: Ints, titles: list[str], tally: _Tally, size: int) -> tuple[Mask, Mask]:
    plain = np.array([bool(_ONLY_SUM.match(title)) for title in titles])
    statistic = np.array([bool(re.match(_STATISTIC, title)) for title in titles])
    adds_up = (tally.agree > 0) & (np.where(statistic, 0.5, 2) * tally.agree >= tally.differ)
    closing = _closing(rows, size)
    inner = ~closing & (rows > 0)
    # "Total" over and over, beside "Male" and "Female", is a category.
    title, repeats = max(Counter(np.array(titles)[plain]).items(), key=lambda item: item[1], default=("", 0))
    if repeats >= _CATEGORY_ROWS and not title.lower().lstrip().startswith(("sub", "zwischen")):
        return np.zeros(len(rows), bool), adds_up & plain
    # Among many names such as "Total fat", one will add up by chance.
    subtotals = 2 * adds_up[inner].sum() > inner.sum()
    convincing = plain | (tally.exact > 0) | (closing & (tally.differ == 0) & (statistic | (tally.agree > 1)))
    if titles[-1].strip().lower() in _ALSO_NAMES and closing.sum() == 1:
        convincing[-1] &= tally.agree[-1] > 1
    proven = adds_up & convincing & (~inner | subtotals)
    return proven, ~proven & plain & (adds_up | closing)


def _judge_unnamed(tally: _Tally, labels: list[pa.ChunkedArray], first: pa.ChunkedArray) -> tuple[bool, bool]:
    """A last row with no label, or one such as "World", has to match exactly and beyond chance."""
    exact, long = tally.exact[-1], len(first) >= _BEYOND_CHANCE
    if not exact or 2 * exact <= tally.agree[-1] + tally.differ[-1]:
        return False, False
    if any(cells[-1].is_valid for cells in labels):
        proven = long and exact > 1
    else:
        proven = first.null_count == 1 and not first[-1].is_valid and (long or exact > 1)
    return proven, long and not proven


def _closing(rows: Ints, size: int) -> Mask:
    """The rows that nothing but such rows follows."""
    return rows >= size - len(rows) + np.arange(len(rows))


def _named_rows(labels: list[pa.ChunkedArray], size: int) -> dict[int, str]:
    sums: dict[int, str] = {}
    statistics: dict[int, str] = {}
    last = max(0, size - _LAST_ROWS)
    for position, cells in enumerate(labels):
        start = 0 if position < _LABEL_COLUMNS else last
        found = np.flatnonzero(matches(cells[start:], _SUM)) + start
        found = found if len(found) <= _MOST_SUBTOTALS else found[:0]
        sums = {row: cells[row].as_py() for row in found.tolist()} | sums
        if position < _LABEL_COLUMNS:
            found = np.flatnonzero(matches(cells[last:], _STATISTIC)) + last
            statistics |= {row: cells[row].as_py() for row in found.tolist()}
    if len(sums) == 1:  # "Total Wine" as the supplier of a row that has its own label
        sums = {row: title for row, title in sums.items() if _ONLY_SUM.match(title) or _label(labels, row) == title}
    rows = np.array(sorted(sums | statistics), np.int64)
    return {row: statistics[row] for row in rows[_closing(rows, size)].tolist() if row in statistics} | sums


def _label(labels: list[pa.ChunkedArray], row: int) -> str:
    return next(filter(None, (cells[row].as_py() for cells in labels)))


def _could_end_in_sum(cells: pa.ChunkedArray) -> bool:
    """A glance at the last rows, which spares a large table the full sums."""
    values = to_numpy(cells[max(0, len(cells) - _GLANCE) :], np.float64)
    with np.errstate(all="ignore"):
        if len(cells) <= _GLANCE:
            return bool(values[-1] and np.isclose(values[-1], values[:-1].sum(), rtol=1e-6))
        return bool(abs(values[-1]) > 0.9 * abs(values[:-1]).sum() > 0)


def _compare(numbers: list[pa.ChunkedArray], rows: Ints, titles: list[str]) -> _Tally:
    agree, differ, exact = np.zeros((3, len(rows)), np.int64)
    for cells in numbers:
        values = to_numpy(cells, np.float64, np.nan).copy()
        stated = values[rows]
        values[rows] = np.nan
        if np.count_nonzero(np.nan_to_num(values)) < 2:
            continue
        with np.errstate(all="ignore"):
            gap = np.fmin.reduce(abs(_expected(values, rows, titles, stated) - stated))
        telling = np.isfinite(stated) & (stated != 0)
        close = telling & (gap <= _ROUNDING * abs(stated))
        agree += close
        differ += telling & ~close
        exact += close & (gap <= 1e-9 * abs(stated))
    return _Tally(agree, differ, exact)


def _expected(values: Floats, rows: Ints, titles: list[str], stated: Floats) -> Floats:
    """What each row could hold: the sum of its group or of all rows above it, or the same of those below."""
    running = np.nancumsum(values)
    above, below = running[rows], running[-1] - running[rows]
    with_namesakes = above + np.nancumsum(stated) - stated  # a shop called Total Wine is part of the total
    expected = np.array([np.diff(above, prepend=0), above, with_namesakes, -np.diff(below, append=0), below])
    expected[3:, [row > 0 and not _ONLY_SUM.match(title) for title, row in zip(titles, rows, strict=True)]] = np.nan
    if len(rows) == 1:  # only in a run of subtotals is a group of one row more than chance
        expected[:3, rows < 2] = expected[3:, rows > len(values) - 3] = np.nan
    for position in range(max(0, len(rows) - _LAST_ROWS), len(rows)):
        for words, statistic in _STATISTICS.items():
            if re.fullmatch(rf"(?i)\s*(?:{words})[\s.:]*", titles[position]):
                expected[:, position] = statistic(values[~np.isnan(values)])
    return expected

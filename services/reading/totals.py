"""Finds total and summary rows. A name alone never removes a row: its numbers have to add up."""

import re
import warnings
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from ..values import Floats, Ints, Mask
from .arrays import matches, present, to_numpy

_SUM_WORDS = (
    "(?:sub-?|grand )?tota(?:ls?|le|les|li|al|ux|lt)|sum|summe|summa|suma|soma|somme|zwischensumme|gesamt(?:summe|ergebnis)?"
    "|insgesamt|zusammen|overall|razem|ogółem|celkem|toplam|yhteensä|összesen|итого|всего|σύνολο|合計|合计|总计|總計|小計|합계"
)
_EDGE = r"[\s:*_()\[\].,-]"
_SUM = rf"(?i)(?:^|{_EDGE})(?:{_SUM_WORDS})(?:$|{_EDGE})|^\s*all(?:$| )"
_ONLY_SUM = re.compile(rf"(?i)^{_EDGE}*(?:{_SUM_WORDS}){_EDGE}*$")
_STATISTICS: dict[str, Callable[[Floats], float]] = {
    "mean|average|avg|mittelwert|durchschnitt|moyenne|media|promedio": np.nanmean,
    "median": np.nanmedian,
    "min|minimum": np.nanmin,
    "max|maximum": np.nanmax,
    "count|n": lambda values: np.isfinite(values).sum(),
    r"sd|std|st\.? ?dev|std\.? ?dev|standard deviation": lambda values: float(np.nanstd(values, ddof=1)),
}
_STATISTIC = rf"(?i)^\s*(?:{'|'.join(_STATISTICS)})[\s.:]*$"
_LABEL_COLUMNS = 2
_LAST_ROWS = 12
_MOST_SUBTOTALS = 5000
_CATEGORY_ROWS = 10
_ROUNDING = 0.005


@dataclass(frozen=True)
class Totals:
    """Positions of the rows that sum up others, and of those that only may."""

    proven: Ints
    suspected: Ints


def find_totals(numbers: list[pa.ChunkedArray], labels: list[pa.ChunkedArray], size: int) -> Totals:
    """`labels` are the text columns, and the words left over in typed ones."""
    none = np.zeros(0, np.int64)
    if not numbers or size < 3:
        return Totals(none, none)
    names = _named_rows(labels, size)
    if len(names) > _MOST_SUBTOTALS:
        names = {row: name for row, name in names.items() if row >= size - 1}
    unnamed = size - 1 not in names
    if unnamed and _could_be_sum(numbers, size):
        names[size - 1] = ""
    if not names:
        return Totals(none, none)
    rows = np.array(sorted(names))
    agree, differ, exact = _compare(numbers, rows, [names[row] for row in rows], size)
    adds_up = (agree > 0) & (2 * agree >= differ)
    closing = rows >= size - len(rows) + np.arange(len(rows))  # nothing but such rows follows
    plain = np.array([bool(_ONLY_SUM.match(names[row])) for row in rows])
    # Among many names such as "Total fat", one will add up by chance; and "Total" beside "Male" is a category.
    inner = ~closing & (rows > 0)
    repeats = max(np.unique([names[row] for row in rows[inner]], return_counts=True)[1], default=0)
    category = repeats >= _CATEGORY_ROWS and "sub" not in names[rows[inner][0]].lower()
    trusted = not category and 2 * adds_up[inner].sum() > inner.sum()
    proven = adds_up & np.where(inner, trusted, plain | (exact > 0) | (closing & (differ == 0))) & (not category)
    suspected = ~proven & (adds_up & (category | plain) | (plain & closing))
    if names.get(size - 1) == "":
        whole_row = exact[-1] > 0 and 2 * exact[-1] >= agree[-1] + differ[-1]
        blank_label = any(cells.null_count == 1 and not cells[-1].is_valid for cells in (*labels, *numbers))
        proven[-1] = whole_row and (blank_label or (exact[-1] > 1 and size > 5 and bool(labels)))
        suspected[-1] = whole_row and not proven[-1] and size > 5
    return Totals(rows[proven], rows[suspected])


def _named_rows(labels: list[pa.ChunkedArray], size: int) -> dict[int, str]:
    names: dict[int, str] = {}
    last = max(0, size - _LAST_ROWS)
    for position, cells in enumerate(labels):
        rows = np.flatnonzero(matches(cells[last:], f"{_SUM}|{_STATISTIC}")) + last
        if position < _LABEL_COLUMNS:
            rows = np.concatenate([np.flatnonzero(matches(cells[:last], _SUM))[-_MOST_SUBTOTALS - 1 :], rows])
        names = {row: cells[row].as_py() for row in rows.tolist()} | names
    return names


def _could_be_sum(numbers: list[pa.ChunkedArray], size: int) -> bool:
    """A cheap look at the last row, which spares a large table the full sums."""
    for cells in numbers:
        values = to_numpy(cells[max(0, size - 1000) :], np.float64, np.nan)
        with np.errstate(all="ignore"):
            above = np.nansum(values[:-1])
            if (
                np.isclose(values[-1], above, rtol=1e-6)
                if size <= 1000
                else abs(values[-1]) > 0.9 * np.nansum(abs(values[:-1])) > 0
            ):
                return True
    return False


def _compare(numbers: list[pa.ChunkedArray], rows: Ints, names: list[str], size: int) -> tuple[Ints, Ints, Ints]:
    """For each row: in how many columns it agrees with the other rows, differs, and agrees to the last digit."""
    agree, differ, exact = np.zeros((3, len(rows)), np.int64)
    for cells in numbers:
        values = to_numpy(cells, np.float64, np.nan).copy()
        stated = values[rows]
        values[rows] = np.nan
        with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
            gap = np.nanmin(abs(_expected(values, rows, names) - stated), axis=0, initial=np.inf)
        telling: Mask = present(cells)[rows] & (stated != 0) & (np.count_nonzero(np.nan_to_num(values)) > 1)
        close = telling & (gap <= _ROUNDING * abs(stated)) & np.isfinite(stated)
        agree += close
        differ += telling & ~close
        exact += close & (gap <= 1e-9 * abs(stated))
    return agree, differ, exact


def _expected(values: Floats, rows: Ints, names: list[str]) -> Floats:
    """Each row's candidates: the sum of its group above, of everything above, and of its group or everything below."""
    running = np.nancumsum(values)
    at = running[rows]
    expected = np.array([np.diff(at, prepend=0), at, np.diff(at, append=running[-1]), running[-1] - at])
    expected[2:, [not _ONLY_SUM.match(name) and row > 0 for name, row in zip(names, rows, strict=True)]] = np.nan
    # With one row in the group, only a run of subtotals makes an equal value more than chance.
    if len(rows) == 1:
        expected[:2, rows < 2] = expected[2:, rows > len(values) - 3] = np.nan
    for position, name in enumerate(names):
        if re.match(_STATISTIC, name):
            statistic = next(work for words, work in _STATISTICS.items() if re.match(rf"(?i)\s*(?:{words})\W*$", name))
            expected[:, position] = statistic(values)
    return expected

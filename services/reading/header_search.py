"""Picks the header among the first rows of one table, by how each row fits the columns below it."""

import re
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from ..base.values import Mask
from .account import Note
from .grid import CellKind, Excerpt
from .headers import counts_periods, is_numbered, is_unlike_rows_below, joined_names
from .numbers import CURRENCY
from .options import ReadOptions
from .wording import row_details, rows_phrase

_JOINED_ROWS = 3
_UNIT = re.compile(
    r"[°%µ²³]|^[(\[].*[)\]]$|^\w{1,3}/\w{1,3}$|^(?:kg|mg|km|cm|mm|ms|ml|Hz|kW|kWh|hPa|ppm)$"
    rf"|^(?:in )?[kmMT]? ?{CURRENCY}(?: ?(?:k|m|bn|'?000s?))?$"
)
_PERIOD_WORDS = {"year", "quarter", "month", "week", "period", "fy", "jahr", "quartal", "année", "año"}
_MANY_NAMES = 5
_YEAR = r"(?:19|20)\d\d"


@dataclass(frozen=True)
class Layout:
    """`kinds` is the usual kind of each column. With `row_labels`, the header has no cell for the first column."""

    names: list[str]
    header_row: int
    first_row: int
    kinds: NDArray[np.int8]
    header_lines: list[list[str]] = field(default_factory=list)
    notes: tuple[Note, ...] = ()
    row_labels: bool = False

    @property
    def header_rows(self) -> int:
        return self.first_row - self.header_row if self.header_row else 0


def usual_kinds(part: Excerpt) -> NDArray[np.int8]:
    """NUMBER or DATE where a column mostly holds them from its first one on, else TEXT, or EMPTY if unused."""
    kinds = part.kinds[2 * part.widths > usual_width(part)]
    values, words = kinds >= CellKind.NUMBER, kinds == CellKind.TEXT
    count = values.sum(axis=0)
    later_words = (words & (values.cumsum(axis=0) > 0)).sum(axis=0)
    used = 10 * (kinds != CellKind.EMPTY).sum(axis=0) >= len(kinds)
    typed = (count > ~used) & (count >= later_words) & (3 * count >= words.sum(axis=0))
    dates = 2 * (kinds == CellKind.DATE).sum(axis=0) > count
    return np.select(
        [typed & dates, typed, used], [CellKind.DATE, CellKind.NUMBER, CellKind.TEXT], CellKind.EMPTY
    ).astype(np.int8)


def usual_width(part: Excerpt) -> int:
    """The width of the row that holds the median cell, so that many short notes do not outvote the table."""
    widths = np.sort(part.widths)
    return int(widths[np.searchsorted(widths.cumsum(), widths.sum() / 2)]) if len(widths) else 0


def is_setting(cells: NDArray[np.object_]) -> bool:
    """A line such as `Operator:,Ada` or `# exported today`."""
    first = next(filter(None, cells))
    return bool(first.endswith((":", "=")) or (first.startswith("#") and len(first) > 1))


class HeaderSearch:
    """Works up from the first row that is plainly data. A row that could be data stays data."""

    def __init__(self, part: Excerpt) -> None:
        self.part, self.kinds = part, usual_kinds(part)
        self.typed, self.used = self.kinds >= CellKind.NUMBER, self.kinds != CellKind.EMPTY
        self.fits = (self.typed & (part.kinds == self.kinds)).sum(axis=1)
        self.clashes = (self.typed & (part.kinds >= CellKind.TEXT) & (part.kinds != self.kinds)).sum(axis=1)
        cover = (part.kinds != CellKind.EMPTY)[:, self.used]
        cover[:, 0] |= cover[:, 1:].all(axis=1) & (cover.shape[1] > 1)  # the corner above row labels is often blank
        self.cover = cover.sum(axis=1)
        self.wide = 2 * self.cover > self.used.sum() - (self.used.sum() > 3)

    def layout(self) -> Layout:
        anchor = self._anchor()
        header = self._header(anchor)
        top, bottom = (0, 0) if header is None else (self._top(header), self._bottom(header, anchor))
        if top == bottom and (periods := self._periods_under_spans(anchor)):
            top, header, bottom = periods - 1, periods - 1, periods
        if header is None:
            return self._without_header(anchor)
        block = self.part[top : bottom + 1]
        named = block if len(block) <= _JOINED_ROWS else self.part[header : header + 1]
        first_row = int(block.rows[-1]) + 1
        notes = self._header_notes(header, block, named)
        names = joined_names(named.cells.tolist())
        return Layout(names, int(block.rows[0]), first_row, self.kinds, block.cells.tolist(), notes=notes)

    def _anchor(self) -> int:
        if not self.typed.any():
            return min(int((self.cover == self.cover.max()).argmax()) + 1, len(self.part))
        fitting = self.fits > self.clashes
        if not fitting.any():
            fitting = self.fits > 0
        usual = np.median(self.part.widths[fitting]) if fitting.any() else 0
        solid = fitting & (self.part.widths >= usual)
        settings = np.array([next(filter(None, cells)).endswith((":", "=")) for cells in self.part.cells])
        solid &= ~settings if 2 * settings[solid].sum() < solid.sum() else True
        solid &= self.clashes == self.clashes[solid].min(initial=len(self.kinds))
        first = int(solid.argmax())
        if not self._numbered(first):
            return first
        above_labels = self.clashes[first + 1] and not self.fits[first + 1]  # `Sales,2024` above the real header
        return first + 2 if above_labels else first + 1

    def _numbered(self, index: int) -> bool:
        unheaded = not ((self.clashes > 0) & self.wide)[:index].any()
        return is_numbered(self.part[index : index + 6], unheaded=unheaded)

    def _header(self, anchor: int) -> int | None:
        """The fullest row of labels above the data; of equals, the first in the last unbroken run of rows."""
        above = [index for index in range(anchor) if self.wide[index] or self.clashes[index] > 1]
        labels = [index for index in above if self._is_labels(index)]
        labels = labels or [index for index in above if self._may_be_labels(index)][:1]
        if not labels:
            return None
        if self.used.sum() == 1 and self.typed.any():
            return self._lone_header(labels)
        breaks = np.diff(self.part.rows, prepend=0) > 1
        if (self.typed == self.used).all() and self.part.kinds[labels[0], self.used.argmax()] != CellKind.EMPTY:
            breaks |= self.fits > 0  # settings such as `Gain,2` between two rows of words
        run = np.cumsum(breaks)
        fresh = [index for index in labels if not self._recurs(index)] or labels
        plain = [index for index in fresh if index == fresh[-1] or not is_setting(self.part.cells[index])]

        def merit(index: int) -> tuple[int, ...]:
            wordy = not self.part.values[index].any() or (self.fits[index] > 1 and self._numbered(index))
            return self._fullness(index), wordy, run[index], not self._overhangs(index), -index

        return max(plain, key=merit)

    def _lone_header(self, labels: list[int]) -> int:
        """Above a single column, one word is a name even if words follow it, and several words are a title."""
        after_gap = [
            index for index in labels if self.part.rows[labels[-1]] - self.part.rows[index] == labels[-1] - index
        ]
        names = [index for index in after_gap if " " not in "".join(self.part.cells[index])]
        return next((index for index in names if not is_setting(self.part.cells[index])), labels[-1])

    def _fullness(self, index: int) -> int:
        """A gap in the header must not hand its place to a first data row that has a word for a number."""
        wordy_record = (self.typed.sum() == 1 or self.fits[index]) and index > 0 and self._beneath_labels(index)
        return 0 if wordy_record else int(self.cover[index])

    def _overhangs(self, index: int) -> bool:
        """A title with commas in it reaches past a table of bare numbers."""
        return bool((self.typed == self.used).all() and self.part.widths[index] > self.used.sum())

    def _beneath_labels(self, index: int) -> bool:
        cells = self.part.cells[index - 1]
        adjacent = self.part.rows[index] - self.part.rows[index - 1] == 1
        nearly_full = self.cover[index - 1] >= max(3, self.used.sum() - 1)
        return bool(adjacent and nearly_full and self.clashes[index - 1] and not is_setting(cells))

    def _is_labels(self, index: int) -> bool:
        return not self.typed.any() or self.clashes[index] >= max(self.fits[index], 1) or self._numbered(index)

    def _may_be_labels(self, index: int) -> bool:
        """Some words among numbers, unless the row opens with a number and holds fractions, as a record does."""
        numbers = self.part.cells[index][self.part.kinds[index] == CellKind.NUMBER]
        measured = self.part.kinds[index, 0] == CellKind.NUMBER and not all(map(str.isdecimal, numbers))
        return bool(self.clashes[index]) and not measured and not self._recurs(index)

    def _recurs(self, index: int) -> bool:
        """Whether a word of this row comes again in its column, as values do and names do not."""
        cells, later = self.part.cells[index], self.part[index + 1 :]
        same = (later.cells == cells) & (self.part.kinds[index] == CellKind.TEXT)
        return bool(same[later.values.any(axis=1) & (same.sum(axis=1) < self.part.widths[index])].any())

    def _lacks_names(self, index: int) -> bool:
        names = self.part.cells[index][self.used].tolist()
        return "" in names[1:] or len(set(names)) < len(names)

    def _top(self, header: int) -> int:
        """Takes in rows of group names, for as long as the names so far do not tell the columns apart."""
        top = header
        while top > max(0, header + 1 - _JOINED_ROWS) and self.part.rows[top] - self.part.rows[top - 1] == 1:
            above = self.part.cells[top - 1]
            names = np.array(joined_names(self.part.cells[top : header + 1].tolist()), object)[self.used].tolist()
            unclear = "" in names[1:] or len(set(names)) < len(names) or (above[self.used][0] and not names[0])
            if (
                not unclear
                or not any(above[self.used][1:])
                or is_setting(above)
                or self.fits[top - 1] > len(names) / 2 + 1
            ):
                break
            top -= 1
        return top

    def _bottom(self, header: int, anchor: int) -> int:
        """Takes in the rows of units or further names below the header."""
        bottom = header
        for index in range(header + 1, min(anchor + 1, len(self.part) - 1)):
            if bottom == index - 1 and self._is_periods(header, index):
                bottom = index
            elif index == anchor or not self.clashes[index]:
                break
            elif self._is_subheader(header, index):
                bottom = index
        return bottom

    def _is_periods(self, header: int, index: int) -> bool:
        """Years or quarters under the names. Two signs must agree, and a label of its own makes it a record."""
        rows, names = self.part[index : index + 20], self.part.cells[header]
        if self.clashes[index] or not (counts_periods(rows) or self._numbered(index)):
            return False
        labels = np.flatnonzero(self.used & (self.kinds != CellKind.NUMBER))
        if any(rows.cells[0, at].lower() not in ("", names[at].lower(), *_PERIOD_WORDS) for at in labels):
            return self._numbered(index) and self._lacks_names(header)
        unlabelled = bool((rows.kinds[1:, labels] != CellKind.EMPTY).all(axis=0).any())
        spanned = self._lacks_names(header) if unlabelled else "" in names[self.used][1:]
        return unlabelled + spanned + is_unlike_rows_below(rows) >= 2

    def _periods_under_spans(self, anchor: int) -> int | None:
        """The row of quarter numbers under years, or a word, that each span several. Both can pass for records."""
        part, numbers = self.part, self.kinds == CellKind.NUMBER
        for index in range(1, min(anchor + 2, len(part) - 2)):
            rows, spans = part[index : index + 20], part.cells[index - 1, numbers].tolist()
            labels = part.cells[index - 1 : index + 1, self.used & ~numbers]
            years = all(re.fullmatch(_YEAR, cell) for cell in spans if cell)
            if (
                part.rows[index] - part.rows[index - 1] == 1
                and any(spans)
                and len(set(spans) - {""}) < len(spans)
                and (years or not (self.fits[index - 1] or any(labels[1])))
                and (labels == "").any(axis=0).all()
                and self.fits[index] == numbers.sum()
                and counts_periods(rows)
                and is_unlike_rows_below(rows)
            ):
                return index
        return None

    def _is_subheader(self, header: int, index: int) -> bool:
        if self.fits[index] or self._recurs(index):
            return False
        labels = self.part.cells[index][self.used if self.used.sum() == 1 else self.kinds == CellKind.TEXT]
        unlabelled = all(cell in ("", "-") or cell[0] in "([" or cell.lower() in ("unit", "units") for cell in labels)
        if self.clashes[index] == self.typed.sum() > 1:
            words = set(self.part.cells[index][self.typed])
            unlabelled |= any(map(_UNIT.search, words)) or len(words) >= _MANY_NAMES or CellKind.DATE in self.kinds
        return unlabelled or (self._lacks_names(header) and self.clashes[index] > 1)

    def _header_notes(self, header: int, block: Excerpt, named: Excerpt) -> tuple[Note, ...]:
        row = int(self.part.rows[header])
        if len(block) > 1:
            rest = block[block.rows != row]
            text = f"Joined {rows_phrase(block.rows)} into the column names."
            if len(named) == 1:
                text = f"Took the names from row {row}, and {rows_phrase(rest.rows)} for descriptions of the columns."
            only_this = ReadOptions(header_row=row, header_rows=1)
            label = f"Use only row {row} as the header"
            return (Note(text=text, switch=only_this, switch_label=label, details=row_details(block.lines())),)
        if self.fits[header] and not self.clashes[header]:
            text = f"Row {row} holds numbers, which were taken for column names."
            years = [cell for cell in self.part.cells[header][self.part.values[header]] if re.fullmatch(_YEAR, cell)]
            doubt = len(years) < 3 and not (len(years) == 2 and self.part.widths[header] > 2)
            return (Note(text=text, doubt=doubt, switch=ReadOptions(header_row=0), switch_label="Read it as data"),)
        return ()

    def _without_header(self, anchor: int) -> Layout:
        is_data: Mask = (self.wide | (self.fits > 0)) & ~np.array([is_setting(cells) for cells in self.part.cells])
        row = int(self.part.rows[min(int(is_data.argmax()), anchor) if is_data.any() else 0])
        note = Note(
            text=f"Row {row} looks like data, so the columns were given numbers for names.",
            switch=ReadOptions(header_row=row),
            switch_label=f"Use row {row} as the header",
        )
        return Layout([], 0, row, self.kinds, notes=(note,))

"""Decides each column's type from a sample of its cells, and the conventions that the columns of a file share."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Literal, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..base.values import Ints, Mask
from .arrays import from_numpy, matches, only, present, text_bytes, to_numpy, try_cast
from .dates import DateStyle, date_parts
from .durations import DURATION, NO_TIME_OF_DAY
from .losses import leading_zeros
from .numbers import CENSORED, CODE, CURRENCY, NumberStyle, is_marker, is_number, is_whole, strip_symbols, with_point
from .options import ColumnType, PercentAs, ReadOptions
from .roles import are_amounts

TRUE_OR_FALSE = "^(?i:true|false)$"
_CLEAR_SHARE = 0.9
_FEW_WORDS = 3
_GLANCE = 48
_SERIES = 6
_RARE = 0.02


@dataclass(frozen=True)
class Plan:
    """`kind` is None while no cell of the column has been seen."""

    kind: ColumnType | None = None
    number: NumberStyle = NumberStyle()  # noqa: RUF009
    date: DateStyle = DateStyle()  # noqa: RUF009


@dataclass(frozen=True)
class Votes:
    """Cells that can be read only with a decimal point (or day first), only the other way, and both ways."""

    ayes: int = 0
    noes: int = 0
    cells: int = 0
    open_examples: tuple[str, ...] = ()

    @property
    def leaning(self) -> bool | None:
        return None if self.ayes == self.noes else self.ayes > self.noes

    @property
    def firm(self) -> bool:
        """One mistyped cell must not turn every 1,234 of its column into a fraction."""
        most, fewest = max(self.ayes, self.noes), min(self.ayes, self.noes)
        return most > max(4 * fewest, _RARE * self.cells) and (most > 1 or self.cells < 20)


@dataclass(frozen=True)
class Survey:
    """What a column's own cells say."""

    plan: Plan = Plan()
    votes: Votes = Votes()
    fractional: Mapping[bool, bool] = field(default_factory=dict)
    signs: tuple[str, ...] = ()
    percent: PercentAs | None = None
    """The reading of the column's percentages that puts them among its bare numbers."""
    text_for: Literal["words", "codes"] | None = None
    """Why a column of mostly digits is text."""
    bare_hundreds: bool = False
    offset: bool = False
    centuryless: bool = False
    steadier_month_first: bool = False
    remembered: bool | None = None
    """Its own way in a recipe's file whose columns differed."""


@dataclass(frozen=True)
class Choice:
    """`doubtful` is a cell that could be read the other way."""

    plan: Plan
    survey: Survey
    doubtful: str | None = None


Guess: TypeAlias = Callable[[Survey], tuple[bool, bool]]
"""Whether to read a decimal point (or the day first), and whether that is safe."""


def survey(sample: pa.Array, leftovers: pa.Array, name: str, options: ReadOptions) -> Survey:
    """The sample gives proportions. The leftovers of earlier readings show what is rare, such as one late decimal."""
    stated = options.types.get(name)
    if stated == "text" or stated == "boolean":
        return Survey(Plan(stated))
    cells = pc.utf8_trim_whitespace(pa.concat_arrays([sample, leftovers]))
    if not len(cells):
        return Survey(Plan(stated))
    if stated != "date" and (plain := _plain_numbers(cells)):
        return plain
    telling = ~is_marker(cells)
    if stated is None and not telling.any():
        return Survey()
    sampled = telling & (np.arange(len(cells)) < len(sample))
    sampled = sampled if sampled.any() else telling
    if stated is None and _mostly(matches(cells, TRUE_OR_FALSE), sampled, cells):
        return Survey(Plan("boolean"))
    measured = stated == "number" or name in options.earlier.numbers
    if stated != "date" and _are_durations(cells, sampled, measured):
        return Survey(Plan("number", NumberStyle(duration=True)))
    numbers = None if stated == "date" else _as_numbers(cells, sampled, stated is not None)
    if numbers and numbers.plan.kind == "number":
        found = numbers if measured or not _are_codes(cells, sampled, name) else Survey(Plan("text"), text_for="codes")
    else:
        found = _as_dates(cells, sampled, stated is not None) or numbers or Survey(Plan("text"))
    return replace(found, remembered=options.earlier.ways.get(name))


def decide(
    surveys: dict[int, Survey], options: ReadOptions, separator: str | None, percent: PercentAs
) -> dict[int, Choice]:
    """`percent` is what is usual for the kind of file."""
    decisions = {index: Choice(found.plan, found) for index, found in surveys.items()}
    earlier = options.earlier
    stated_point, earlier_point = (mark and mark == "." for mark in (options.decimal, earlier.decimal))
    alike = earlier.separator == separator
    guess = partial(_point_guess, separator=separator)
    for index, (point, doubtful) in _settle(surveys, "number", stated_point, earlier_point, alike, guess).items():
        found = surveys[index]
        hundredths = (
            "%" in found.signs and (options.percent or found.percent or earlier.percent or percent) == "fraction"
        )
        whole = not hundredths and not found.fractional.get(point is not False, False)
        mark = None if point is None and whole else "," if point is False else "."
        style = replace(found.plan.number, decimal=mark, whole=whole, hundredths=hundredths)  # type: ignore[arg-type]
        decisions[index] = Choice(Plan("number", number=style), found, doubtful)
    orders = _settle(surveys, "date", options.day_first, earlier.day_first, alike, _day_first_guess)
    for index, (day_first, doubtful) in orders.items():
        found = surveys[index]
        decisions[index] = Choice(Plan("date", date=replace(found.plan.date, day_first=day_first)), found, doubtful)
    return decisions


def _settle(
    surveys: dict[int, Survey], kind: ColumnType, stated: bool | None, earlier: bool | None, alike: bool, guess: Guess
) -> dict[int, tuple[bool | None, str | None]]:
    """The user's word, then a column's own cells or past, then the other columns, and last a guess that is flagged."""
    columns = {index: found for index, found in surveys.items() if found.plan.kind == kind}
    shown = {found.votes.leaning for found in columns.values() if found.votes.firm}

    def choice(found: Survey) -> tuple[bool | None, str | None]:
        votes = found.votes
        if stated is not None or not (votes.ayes or votes.noes or votes.open_examples):
            return stated, None
        if votes.firm:
            return votes.leaning, None
        if found.remembered is not None and votes.leaning in (None, found.remembered):
            return found.remembered, None
        if len(shown) == 1 and not (votes.ayes and votes.noes):
            return next(iter(shown)), None
        guessed, safe = guess(found)
        # The way of a recipe's own file, unless this one is not `alike` and has a safe convention of its own.
        if earlier is not None and (alike or not safe):
            guessed, safe = earlier, True
        chosen = guessed if votes.leaning is None else votes.leaning
        return chosen, None if safe and chosen == guessed else next(iter(votes.open_examples), None)

    return {index: choice(found) for index, found in columns.items()}


def _point_guess(found: Survey, separator: str | None) -> tuple[bool, bool]:
    """Spreadsheets separate with semicolons where the comma is the decimal mark."""
    grouped = found.bare_hundreds or any("," in example for example in found.votes.open_examples)
    return separator != ";", separator in (",", " ") and not grouped


def _day_first_guess(found: Survey) -> tuple[bool, bool]:
    examples = found.votes.open_examples
    twelve_hour = any(example.lower().endswith(("am", "pm")) for example in examples)
    return not (twelve_hour or found.steadier_month_first), all("." in example[:3] for example in examples)


def _plain_numbers(cells: pa.Array) -> Survey | None:
    """The common case, settled cheaply, since a table may have thousands of columns."""
    if try_cast(cells, pa.float64()) is None:
        return None
    if ord(".") not in text_bytes(cells)[1]:
        return Survey(Plan("number")) if matches(cells, r"^-?(?:0|[1-9]\d{0,17})$").all() else None
    if leading_zeros(cells).any():
        return None
    for some in (cells[:_GLANCE], cells):
        votes = Votes(ayes=int(matches(some, r"\.(?:\d\d?|\d\d\d\d+)$|^-?0\.").sum()), cells=len(cells))
        if votes.firm:
            return Survey(Plan("number"), votes, {True: True, False: True})
    return None


def _as_numbers(cells: pa.Array, sampled: Mask, stated: bool) -> Survey:
    bare = {True: strip_symbols(cells), False: strip_symbols(with_point(cells, ","))}
    point, comma = present(bare[True]), present(bare[False])
    numeric = point | comma
    if not (
        stated or _mostly(numeric, sampled & ~matches(cells, CENSORED), cells) or _censored(cells, numeric, sampled)
    ):
        return Survey(Plan("text"), text_for="words" if (numeric & sampled).sum() > sampled.sum() / 2 else None)
    signs = tuple(_signs(cells.filter(from_numpy(numeric))))
    marked = matches(cells, "[.,]")
    return Survey(
        Plan("number", NumberStyle(padded=bool(matches(cells, CODE).any()))),
        _votes(cells, point & ~comma, comma & ~point, point & comma & marked, sampled),
        {way: bool((present(text) & ~is_whole(text)).any()) for way, text in bare.items()},
        signs=signs,
        percent=_percent_among(cells, pc.coalesce(*bare.values())) if "%" in signs else None,
        bare_hundreds=bool(matches(cells, r"^-?[1-9]\d{0,2}$").any()),
    )


def _censored(cells: pa.Array, numeric: Mask, sampled: Mask) -> bool:
    """Nearly every cell is like <5, and the few numbers fell outside the sample."""
    return bool(numeric.any() and matches(cells, CENSORED)[sampled].all())


def _are_durations(cells: pa.Array, sampled: Mask, measured: bool) -> bool:
    """A time of day looks the same, so it takes a day's length or more, or the user's word."""
    if ord(":") not in text_bytes(cells)[1]:
        return False
    fits = matches(cells, DURATION)
    return _mostly(fits, sampled, cells) and (measured or bool(matches(cells, NO_TIME_OF_DAY)[fits].any()))


def _are_codes(cells: pa.Array, sampled: Mask, name: str) -> bool:
    """Ids that a number would spoil: leading zeros, a dialling prefix, or more digits than int64 holds."""
    numbers = only(cells, numeric := is_number(cells))
    sampled = sampled & numeric
    if not sampled.any() or not matches(numbers, r"^\+?\d+(?:\.\d+)?$")[numeric].all():
        return False
    whole = not matches(numbers, r"\.").any()
    if whole and not is_whole(numbers)[numeric].all() and matches(numbers, r"\d{16}")[sampled].mean() > 0.5:
        return True
    padded = matches(numbers, CODE if whole else r"^0\d")
    if not padded.any():
        return False
    width = len(numbers[int(padded.argmax())].as_py())
    same_width = matches(numbers, rf"^.{{{min(width, 999)}}}$")[sampled].mean()
    common = padded[sampled].mean() > _RARE
    # Padding gives amounts one width. Among diagnoses, 038.9 stands beside 250.00.
    coded = common or (width > 2 and same_width > 0.5) if whole else common and same_width < _CLEAR_SHARE
    values = to_numpy(pc.utf8_ltrim(numbers, "+").cast(pa.float64()), np.float64)[sampled]
    return bool(coded) and not are_amounts(name, values, whole and padded[sampled].mean() >= _CLEAR_SHARE)


def _percent_among(cells: pa.Array, bare: pa.Array) -> PercentAs | None:
    sizes, percent = np.abs(to_numpy(bare.cast(pa.float64()), np.float64)), matches(cells, "%")
    typed, others = sizes[percent & (sizes > 0)], sizes[~percent & (sizes > 0)]
    if not len(typed) or not len(others):
        return None
    return "fraction" if np.median(typed) > 10 * np.median(others) else "printed"


def _signs(numbers: pa.Array) -> list[str]:
    signed = numbers.filter(from_numpy(matches(numbers, f"{CURRENCY}|%")))
    if not len(signed):
        return []
    return pc.unique(pc.extract_regex(signed, f"(?P<sign>{CURRENCY}|%)").field(0)).to_pylist()


def _as_dates(cells: pa.Array, sampled: Mask, stated: bool) -> Survey | None:
    day, month = date_parts(cells, True, stated), date_parts(cells, False, stated)
    valid = day.valid | month.valid
    if not stated and not _mostly(valid, sampled, cells):
        return None
    fine = (day.nanoseconds % 1000).any() or (month.nanoseconds % 1000).any()
    style = DateStyle(
        unit="ns" if fine else "us" if (day.timed | month.timed).any() else None,
        zoned=bool(2 * (day.zoned | month.zoned)[sampled].sum() > valid[sampled].sum()),
        requested=stated,
    )
    both = day.valid & month.valid
    votes = _votes(cells, day.valid & ~both, month.valid & ~both, both & (day.seconds != month.seconds), sampled)
    alike = both & ~date_parts(cells, None, stated).valid
    if alike.any() and votes == Votes(cells=votes.cells):  # only days such as 01/01, which read the same both ways
        votes = replace(votes, ayes=1, cells=sampled.size + 20)
    steadier = 2 * _longest_gap(month.seconds[both]) < _longest_gap(day.seconds[both])
    return Survey(
        Plan("date", date=style),
        votes,
        offset=style.zoned and bool((day.shifted | month.shifted).any()),
        centuryless=bool((day.centuryless | month.centuryless).any()),
        steadier_month_first=steadier,
    )


def _longest_gap(seconds: Ints) -> int:
    """Monthly American dates read day first are twelve days of each January, and then a leap."""
    distinct = np.unique(seconds)
    return int(np.diff(distinct).max()) if len(distinct) >= _SERIES else 0


def _votes(cells: pa.Array, ayes: Mask, noes: Mask, either: Mask, sampled: Mask) -> Votes:
    counted = sampled if ((ayes | noes) & sampled).any() else np.ones(len(cells), bool)
    examples = cells.filter(from_numpy(either))[:20].to_pylist()
    return Votes(int(ayes[counted].sum()), int(noes[counted].sum()), int(counted.sum()), tuple(examples))


def _mostly(fits: Mask, sampled: Mask, cells: pa.Array) -> bool:
    """Nearly all fit, or most do and the rest repeat a few words. Ticket numbers with lettered ones among them fail."""
    share = fits[sampled].mean() if sampled.any() else 0
    if share >= _CLEAR_SHARE or share <= 0.5:
        return bool(share > 0.5)
    return len(pc.unique(cells.filter(from_numpy(sampled & ~fits)))) <= _FEW_WORDS

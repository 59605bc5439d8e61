"""Tells measurements from the numbers that only label a row: ids, flags, clock times and parts of dates.

The values decide. A name can only lower how much they have to show, so `minutes_on_phone` is judged like `x`.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, TypeAlias

import numpy as np

from ..base.values import Floats, Mask

Role: TypeAlias = Literal["id", "flag", "clock", "year", "date", "empty"]

_GLANCE = 64
_SAMPLE = 4096
_COUNTER_ROWS = 10
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+|#")


def _words(text: str) -> set[str]:
    return set(text.split())


_ID_WORDS = _words("id uuid guid pid zip zipcode postcode plz isbn ean upc sku ssn fips idx idno idnum")
_ID_ENDINGS = _words("code key ref phone telephone no nr num number #")
_NUMBERED_THINGS = _words(
    "account card case customer employee invoice order part patient record reference row sample serial ticket"
    " transaction line item document policy user product store flight route station subject index rownames obs seq"
    " unnamed"
)
_AMOUNT_WORDS = _words(
    "amount amt price cost total sum balance qty quantity count units value sales revenue salary pay fee cents pence"
    " weight minutes seconds hours days lines betrag menge preis montant importe"
)
_COUNTING_WORDS = _words("per of n")
_YEAR_WORDS = _words("year yr yyyy fy vintage season cohort built jahr année annee año ano anno jaar rok")
_CLOCK_WORDS = _words("time clock hhmm hhmmss uhrzeit heure hora")
_DATE_WORDS = _words("date timestamp ts time epoch datum fecha at")
_PARTS = (
    (_words("month mo mon mnth monat mois mes"), 1, 12),
    (_words("day dom tag jour dia día"), 1, 31),
    (_words("hour hr stunde heure hora"), 0, 24),
    (_words("minute second"), 0, 59),
    (_words("weekday dow wday dayofweek"), 0, 7),
    (_words("week wk kw"), 1, 53),
    (_words("quarter qtr quartal"), 1, 4),
    (_words("doy yday dayofyear"), 1, 366),
)
_CALENDAR_WORDS = _words("of the year no nr num number").union(*(words for words, _, _ in _PARTS))
_UNKNOWN = (-1, 0, 99, 9999)
"""What records put for a part of a date that is not known."""


def role_of(name: str, values: Floats) -> Role | None:
    """None for a measurement. Blanks are NaN. Most columns are settled by a fraction among their first values."""
    if not _are_whole(values[:_GLANCE]):
        return None
    column = _WholeNumbers(name, values)
    if not len(column.sample):
        return "empty"
    if not _are_whole(column.sample):
        return None
    tests: dict[Role, Callable[[], bool]] = {
        "flag": lambda: column.all(lambda v: (v == 0) | (v == 1)),
        "year": column.are_years,
        "date": lambda: column.are_parts_of_dates() or column.are_dates(),
        "clock": column.are_clock_times,
        "id": column.are_ids,
    }
    return next((role for role, test in tests.items() if test()), None)


def are_amounts(name: str, values: Floats, all_padded: bool) -> bool:
    """Whether numbers with leading zeros are amounts in a field of fixed width, and not codes."""
    column = _WholeNumbers(name, values)
    if column.named_as_id:
        return False
    if column.words and column.words[-1] in _AMOUNT_WORDS:
        return True
    return all_padded and len(values) >= 20 and not column.could_be_ids()


def _are_whole(values: Floats) -> bool:
    return not ((np.rint(values) < values) | (np.rint(values) > values) | np.isinf(values)).any()


@dataclass(frozen=True, eq=False)
class _WholeNumbers:
    name: str
    values: Floats

    @cached_property
    def words(self) -> list[str]:
        return [word.lower() for word in _WORD.findall(self.name)]

    @cached_property
    def sample(self) -> Floats:
        """In the order of the rows. An odd stride keeps it from falling in step with most cycles."""
        some = self.values[:: len(self.values) // _SAMPLE | 1]
        return some[~np.isnan(some)] if not np.isnan(some).all() else self.values[~np.isnan(self.values)][:_SAMPLE]

    @cached_property
    def different(self) -> Floats:
        return np.unique(self.sample)

    def all(self, test: Callable[[Floats], Mask]) -> bool:
        """One value that fails is an outlier to find, so a test that the sample passes is put to every row."""
        return bool(test(self.sample).all() and (test(self.values) | np.isnan(self.values)).all())

    def named(self, words: set[str]) -> bool:
        return not words.isdisjoint(self.words) and _AMOUNT_WORDS.isdisjoint(self.words) and "per" not in self.words

    def within(self, low: float, high: float, unknown: tuple[int, ...] = ()) -> bool:
        usual = low <= np.median(self.sample) <= high
        return bool(usual) and self.all(lambda v: ((v >= low) & (v <= high) & (np.rint(v) == v)) | np.isin(v, unknown))

    def are_years(self) -> bool:
        if self.named(_YEAR_WORDS):
            short = 5 * len(self.different) <= len(self.sample) and self.within(0, 99) and self._are_even()
            return short or self.within(1000, 2100, _UNKNOWN)
        return _AMOUNT_WORDS.isdisjoint(self.words) and self.within(1850, 2050) and bool(np.median(self.sample) <= 2030)

    def are_parts_of_dates(self) -> bool:
        if any(self._are_part(*part) for part in _PARTS):
            return True
        if self.named({"day"}) and "year" in self.words and self.within(1, 366):
            return True
        counts = np.unique(self.sample, return_counts=True)[1]
        evenly = counts.min() >= 3 and counts.max() <= 3 * counts.min()
        whole_cycles = ((1, 12), (1, 31), (0, 23), (0, 59))
        return evenly and any(len(counts) == high - low + 1 and self.within(low, high) for low, high in whole_cycles)

    def _are_part(self, words: set[str], low: int, high: int) -> bool:
        """Counts such as `coffees_a_day` fit the range too, but thin out long before its end."""
        if not self.named(words) or not self.within(low, high, _UNKNOWN):
            return False
        late = (self.sample >= high - (high - low) / 4) & (self.sample <= high)
        return set(self.words) <= _CALENDAR_WORDS or late.mean() >= 0.1 or self._are_even()

    def are_dates(self) -> bool:
        """Such as 20260413 and 202604, or seconds since 1970."""

        def months(v: Floats) -> Mask:
            return (v >= 180_001) & (v <= 210_012) & (v % 100 >= 1) & (v % 100 <= 12)

        named = self.named(_DATE_WORDS | {"month", "period", "day"})
        if len(self.different) < (1 if named else 6):
            return False
        if self.all(months) or self.all(lambda v: months(v // 100) & (v % 100 >= 1) & (v % 100 <= 31)):
            return True
        in_order = named or (np.diff(self.sample) >= 0).all()
        return bool(in_order) and any(self.within(6e8 * unit, 2.2e9 * unit) for unit in (1, 1000))

    def are_clock_times(self) -> bool:
        """Such as 1745 or 174530. Two in five other numbers would end in 60 to 99."""
        times, named = self.different, self.named(_CLOCK_WORDS)
        if times[-1] > 2400 and (times % 100 < 60).all() and np.median(times) > 2400:
            times = np.unique(times // 100)
        valid = (times >= 0) & (times <= 2400) & (times % 100 < 60)
        telling = times[valid & (times > 100) & (times % 50 > 0)]
        spread = len(np.unique(telling // 100)) >= (2 if named else 4) and (telling % 100 >= 30).any()
        return bool(spread) and len(telling) >= (6 if named else 18) and valid.mean() >= 0.99

    @cached_property
    def named_as_id(self) -> bool:
        words = self.words
        if not words or not (_AMOUNT_WORDS | _COUNTING_WORDS).isdisjoint(words):
            return False
        return self._plainly_named() or words[-1] in _ID_ENDINGS or set(words) <= _NUMBERED_THINGS

    def _plainly_named(self) -> bool:
        """Such as `zip`, `id_patient`, `order no` or `userid`, which a measurement is seldom called."""
        *others, last = self.words
        numbered = last in _ID_ENDINGS and not _NUMBERED_THINGS.isdisjoint(others[-1:])
        joined = last.endswith("id") and last[:-2] in _NUMBERED_THINGS
        return numbered or joined or last in _ID_WORDS or others[:1] == ["id"]

    def are_ids(self) -> bool:
        unique, lowest = len(self.different) == len(self.sample), self.different[0]
        if self._is_counter() or self.name.startswith("__index_level_") or lowest >= 1e15:
            return True
        if unique and len(self.sample) >= _COUNTER_ROWS and self._have_one_length(9) and not self._are_rounded():
            return True
        if not self.named_as_id or lowest < 0:
            return False
        few = unique and len(self.sample) < _COUNTER_ROWS
        if self._plainly_named() and (few or self._are_long() or self._are_even()):
            return True
        if (self._plainly_named() or set(self.words) <= _NUMBERED_THINGS) and self._are_scattered():
            return True
        return lowest >= 10**6 or self._are_handed_out() or self._repeat_at_random()

    def could_be_ids(self) -> bool:
        return len(self.different) < 10 or self._are_even() or self._are_handed_out() or self._repeat_at_random()

    def _is_counter(self) -> bool:
        """Steps of one from top to bottom."""
        values = self.values
        if len(values) < _COUNTER_ROWS or values[0] not in (0, 1) or values[-1] - values[0] != len(values) - 1:
            return False
        return bool((np.diff(values) == 1).all())

    def _have_one_length(self, at_least: int) -> bool:
        digits = len(str(int(self.different[0])))
        return digits >= at_least and self.within(10 ** (digits - 1), 10**digits - 1)

    def _are_long(self) -> bool:
        """Of five digits or more: all as many, or else mostly different and unrounded."""
        scattered = self.different[0] >= 10**4 and 2 * len(self.different) > len(self.sample)
        return self._have_one_length(5) or (bool(scattered) and not self._are_rounded())

    def _are_even(self) -> bool:
        """Spread over their range with no hump and no tail."""
        ascending = np.sort(self.sample)
        shares = (ascending - ascending[0]) / max(np.ptp(ascending), 1)
        gap = abs(shares - np.linspace(0, 1, len(shares))).max()
        return bool(gap < 0.1 + 0.8 / np.sqrt(len(shares)) + 0.5 / len(self.different))

    def _are_scattered(self) -> bool:
        """Over far more numbers than there are rows, with none of them far out."""
        low, high = np.quantile(self.sample, [0.25, 0.75])
        sparse = high - low > 2 * len(self.sample) and low < (high - low) / 2 and not self._are_rounded()
        return bool(sparse) and self.within(0, high + 3 * (high - low))

    def _are_handed_out(self) -> bool:
        """They rise down the table, or never repeat although they lie too close for chance to keep them apart."""
        if len(self.different) > 2 and (np.diff(self.sample) >= 0).all():
            return not self._are_rounded()
        return len(self.different) == len(self.sample) and self._expected_different() < len(self._middle) - 5

    def _repeat_at_random(self) -> bool:
        """Some values come often and their neighbours never, which in a measurement only rounding would cause."""
        different = np.unique(self._middle)
        sparse = len(different) > 3 and (np.diff(different) > 1).mean() > 0.3
        expected = self._expected_different()
        return bool(sparse and len(different) < expected - 3 * np.sqrt(expected)) and not self._are_rounded()

    def _are_rounded(self) -> bool:
        steps = np.diff(self._middle).astype(np.int64)
        return bool(np.gcd.reduce(steps, initial=0) > 1 or (self.sample % 5 == 0).mean() > 0.5)

    @cached_property
    def _middle(self) -> Floats:
        """Ascending, and without the ends, where errors would lie."""
        cut = (len(self.sample) + 5) // 10
        return np.sort(self.sample)[cut : len(self.sample) - cut]

    def _expected_different(self) -> float:
        """Among the middle values, if they fell at random within each tenth of them."""
        parts = np.array_split(self._middle, min(10, max(len(self._middle) // 10, 1)))
        counts, places = np.array([(len(part), part[-1] - part[0] + 1) for part in parts]).T
        return float((-places * np.expm1(counts * np.log1p(-1 / np.maximum(places, 1.001)))).sum())

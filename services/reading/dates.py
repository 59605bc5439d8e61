"""Dates and times in the usual spellings. Only real calendar days are accepted."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..base.values import Ints, Mask
from .arrays import from_numpy, integers, is_true, matches, only, present, texts, to_numpy, try_cast
from .losses import first_few

_MONTHS = (
    "jan january januar janvier janv enero ene gennaio januari janeiro",
    "feb february februar février févr febrero febbraio februari fevereiro fev",
    "mar march märz mär mrz mars marzo maart março",
    "apr april avril avr abril abr aprile",
    "may mai mayo maggio mei maio",
    "jun june juni juin junio giugno junho",
    "jul july juli juillet juil julio luglio julho",
    "aug august août agosto ago augustus",
    "sep sept september septembre septiembre settembre setembro",
    "oct october oktober okt octobre octubre ottobre outubro",
    "nov november novembre noviembre novembro",
    "dec december dezember dez décembre déc diciembre dic dicembre dezembro",
)
_MONTH_OF = {name: month for month, names in enumerate(_MONTHS, 1) for name in (*names.split(), str(month))}
_MONTH_OF |= {f"{month:02}": month for month in range(1, 10)}
_MONTH_NAMES, _MONTH_NUMBERS = texts(_MONTH_OF), from_numpy(np.array(list(_MONTH_OF.values())))

_NAME, _DAY, _YEAR = r"(?P<month>[a-zäéûç]{3,10})\.?", r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?", r"(?P<year>\d{4}|\d\d)"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_CLOCK = (
    r"(?:(?:t|,? +)(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,](?P<fraction>\d{1,9}))?)?"
    r"[ \x{202f}]?(?P<half>[ap]m)? ?(?:(?P<zone>z|utc|gmt|[-+])(?:(?P<zone_hour>\d\d):?(?P<zone_minute>\d\d)?)?)?)?"
)
_EITHER_WAY = (
    rf"(?P<day>\d\d?)[-/](?P<month>\d\d?)[-/]{_YEAR}",
    r"(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?(?P<year>\d{4})",
    r"(?P<day>\d\d)\.(?P<month>\d\d)\.(?P<year>\d\d)",
)
_ONE_WAY = (
    r"(?P<year>\d{4})[-/.年](?P<month>\d\d?)[-/.月](?P<day>\d\d?)日?",
    rf"{_WEEKDAY}{_DAY}[-/ ]?{_NAME}[-/, ]*{_YEAR}",
    rf"{_WEEKDAY}{_NAME}[-/ ]{_DAY}[-/, ]+{_YEAR}",
    rf"(?P<year>\d{{4}})[-/ ]{_NAME}[-/ ](?P<day>\d\d?)",
)
_ON_REQUEST = (r"(?P<year>\d{4})-?(?P<month>\d\d)(?P<day>\d\d)?", rf"{_NAME}[- ](?P<year>\d{{4}})")
_ROUGHLY = (
    r"^(?:\w{3,9},? )?"
    r"(?:\d{1,4}[-/.年] ?\d\d?[-/.月] ?\d|\d{1,4}\S{0,2}[-/ ]?[^\d\s]{3,11}[-/, ]*\d|\S{3,11}[-/ ]\d)"
)
_IN_UTC = r"(?:Z|[-+]00:?0*)$"
_CENTURY_PIVOT = 69  # as in POSIX strptime: 68 is 2068, 69 is 1969


@dataclass(frozen=True)
class DateStyle:
    """`unit` is None for days without a time. `requested` admits spellings such as 20240131 that pass for numbers."""

    day_first: bool | None = None
    unit: Literal["us", "ns"] | None = None
    zoned: bool = False
    requested: bool = False

    @property
    def arrow_type(self) -> pa.DataType:
        return pa.timestamp(self.unit, "UTC" if self.zoned else None) if self.unit else pa.date32()


@dataclass(frozen=True)
class DateParts:
    valid: Mask
    seconds: Ints
    nanoseconds: Ints
    timed: Mask
    zoned: Mask
    shifted: Mask
    """By an offset from UTC."""
    centuryless: Mask


def parse_dates(cells: pa.Array, style: DateStyle) -> tuple[pa.Array, Ints]:
    """Null where a cell is no date in this style; and the positions of some that lose an offset or gain a century."""
    if (iso := try_cast(cells, style.arrow_type)) is not None:
        return iso, first_few(~matches(cells, _IN_UTC) & present(cells) if style.zoned else np.zeros(0, bool))
    coded = pc.dictionary_encode(cells)
    found = date_parts(pc.utf8_trim_whitespace(coded.dictionary), style.day_first, style.requested)
    valid = found.valid & (found.zoned == style.zoned)
    if style.unit is None:
        values = from_numpy((found.seconds // 86_400).astype(np.int32), valid & ~found.timed)
    elif style.unit == "us":
        values = from_numpy(found.seconds * 10**6 + found.nanoseconds // 1000, valid & (found.nanoseconds % 1000 == 0))
    else:
        values = from_numpy(found.seconds * 10**9 + found.nanoseconds, valid & (abs(found.seconds) < 2**63 // 10**9))
    altered = is_true(from_numpy(valid & (found.shifted | found.centuryless)).take(coded.indices))
    return values.cast(style.arrow_type).take(coded.indices), first_few(altered)


def is_date(trimmed: pa.Array) -> Mask:
    return date_parts(trimmed, True).valid | date_parts(trimmed, False).valid


def date_parts(trimmed: pa.Array, day_first: bool | None, requested: bool = False) -> DateParts:
    """With `day_first` unknown, 03/04/2026 is not read at all."""
    todo = pc.utf8_lower(trimmed if requested else only(trimmed, matches(trimmed, _ROUGHLY)))
    size = len(trimmed)
    valid, timed, zoned, shifted, centuryless = np.zeros((5, size), bool)
    seconds, nanoseconds = np.zeros((2, size), np.int64)
    for spelling in (*_ONE_WAY[:1], *(_EITHER_WAY * (day_first is not None)), *_ONE_WAY[1:], *_ON_REQUEST * requested):
        if todo.null_count == size:
            break
        parts = pc.extract_regex(todo, f"^{spelling}{_CLOCK}$")
        if (hit := present(parts)).any():
            fields = dict(zip(parts.type.names, parts.drop_null().flatten(), strict=True))
            if spelling in _EITHER_WAY and not day_first:
                fields["day"], fields["month"] = fields["month"], fields["day"]
            (days, real_day), (clock, real_time) = _days(fields), _clock(fields)
            valid[hit], seconds[hit] = real_day & real_time, days * 86_400 + clock
            nanoseconds[hit] = integers(pc.utf8_rpad(fields["fraction"], 9, "0"))
            timed[hit], zoned[hit] = _given(fields["hour"]), _given(fields["zone"])
            shifted[hit] = integers(fields["zone_hour"]) + integers(fields["zone_minute"]) > 0
            centuryless[hit] = _is_short(fields["year"])
            todo = only(todo, ~hit)
    return DateParts(valid, seconds, nanoseconds, timed & valid, zoned & valid, shifted & valid, centuryless & valid)


def _days(fields: dict[str, pa.Array]) -> tuple[Ints, Mask]:
    year = integers(fields["year"])
    year = year + _is_short(fields["year"]) * np.where(year < _CENTURY_PIVOT, 2000, 1900)
    month = to_numpy(_MONTH_NUMBERS.take(pc.index_in(fields["month"], _MONTH_NAMES)), np.int64)
    day = np.where(_given(fields["day"]), integers(fields["day"]), 1) if "day" in fields else 1
    months = ((year - 1970) * 12 + month - 1).astype("M8[M]")
    start, end = (edge.astype("M8[D]").astype(np.int64) for edge in (months, months + np.timedelta64(1, "M")))
    return start + day - 1, (year > 0) & (month > 0) & (day > 0) & (day <= end - start)


def _clock(fields: dict[str, pa.Array]) -> tuple[Ints, Mask]:
    """Seconds since midnight in UTC, or in the file's own time where it names no zone."""
    hour, minute, second = (integers(fields[name]) for name in ("hour", "minute", "second"))
    halved = _given(fields["half"])
    real = (hour <= np.where(halved, 12, 23)) & (minute < 60) & (second < 60)
    hour = np.where(halved, hour % 12 + 12 * is_true(pc.starts_with(fields["half"], "p")), hour)
    ahead = integers(fields["zone_hour"]) * 60 + integers(fields["zone_minute"])
    ahead = np.where(is_true(pc.starts_with(fields["zone"], "-")), -ahead, ahead)
    return hour * 3600 + (minute - ahead) * 60 + second, real


def _is_short(year: pa.Array) -> Mask:
    return to_numpy(pc.binary_length(year), np.int32) == 2


def _given(field: pa.Array) -> Mask:
    return to_numpy(pc.binary_length(field), np.int32) > 0

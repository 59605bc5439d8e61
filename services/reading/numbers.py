"""Numbers as people write them: either decimal mark, thousands separators, currency, percent and brackets."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..base.values import Ints, Mask
from .arrays import from_numpy, is_true, matches, only, present, text_bytes, texts, try_cast, with_bytes
from .durations import parse_durations
from .losses import leading_zeros, one_with_each_sign, suspect_numbers
from .options import DecimalMark

_WORDS = "na n/a n.a. n.a n/d n.d. nd nan null none nil missing unknown blank empty k.a. s/o <na> (null) (blank) nat"
_SIGNS = r"? ?? - -- --- – — − . .. ... … * ** : / _ \N NaN -nan NaT None Null Nil Missing Unknown N/a"
_SHEET_ERRORS = "#N/A #NA #DIV/0! #VALUE! #REF! #NUM! #NAME? #NULL! #NV"
# Not case-blind: Na and Nd are elements, and head columns of their own.
BLANK_MARKERS = texts(f"{_WORDS} {_WORDS.upper()} {_SIGNS} {_SHEET_ERRORS}".split())

CURRENCY = (
    r"(?:[A-Z]{0,3}[$£€¥₹₩₽₺₪₫₴₦฿₱¢￥]|kr|zł|Kč|Ft|Rs|Rp|元|円"
    r"|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|NZD|SEK|NOK|DKK|PLN|CZK|HUF|BRL|MXN|ZAR|SGD|HKD)"
)
_GAP = "[ \u00a0\u202f\u2009]"
_GROUPED = rf"[1-9]\d{{0,2}}(?:(?:,\d{{3}})+|(?:{_GAP}\d{{3}})+|(?:['’]\d{{3}})+)|[1-9]\d?(?:,\d\d)+,\d{{3}}"
_DIGITS = rf"(?:(?:\d+|{_GROUPED})(?:\.\d*)?|\.\d+)"
_BEFORE, _AFTER = rf"(?:{CURRENCY}{_GAP}*)", rf"(?:{_GAP}*(?:{CURRENCY}|%))"
_PLAIN = r"^[-+]?(?:(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|(?i:inf|infinity))$"
_DECORATED = (
    rf"^(?:(?:[-+]?{_BEFORE}?|{_BEFORE}[-+]|-{_GAP}{_BEFORE}){_DIGITS}{_AFTER}?|{_BEFORE}?{_DIGITS}-{_AFTER}?"
    rf"|{_BEFORE}?\({_BEFORE}?{_DIGITS}{_AFTER}?\){_AFTER}?)$"
)
_DRESSED_ROUGHLY = r"^(?:[^\da-z]|kr|zł|Ft|R[sp]){0,12}\d[^a-z]*[a-z]{0,2}\W*$"  # far quicker to compile
CENSORED = rf"^(?:[<>]=?|[≤≥~]){_GAP}*{_BEFORE}?-?[\d.,]+{_AFTER}?$"
CODE = r"^(?:0\d+|\+\d{9,})$"

_SWAPPED_MARKS = bytes.maketrans(b".,", b",.")
_LARGEST_WHOLE = texts([str(2**63 - 1)])[0]
_HUNDREDTHS = texts(["e-2"])[0]
_MINUS, _NOTHING = texts(["-"])[0], pc.utf8_slice_codeunits(texts(["-"]), 0, 0)[0]


@dataclass(frozen=True)
class NumberStyle:
    """What a column was seen to hold. A cell that goes beyond it is left over, and the column is judged again."""

    decimal: DecimalMark | None = None
    whole: bool = True
    padded: bool = False
    hundredths: bool = False
    """Whether 28% is 0.28."""
    duration: bool = False


def parse_numbers(cells: pa.Array, style: NumberStyle) -> tuple[pa.Array, Ints]:
    """Null where a cell is no number in this style; and the positions of cells that may say more than their number."""
    none = np.zeros(0, np.int64)
    if style.duration:
        return parse_durations(cells), none
    bare = with_point(cells, style.decimal)
    values = _cast(bare, style)
    if values is None:
        values = _cast(bare := only(bare, ~is_marker(cells)), style)
    if values is not None and style.whole:
        return values, none
    if values is not None:
        if text_bytes(bare)[1].max(initial=0) <= ord("9"):
            return values, suspect_numbers(bare, values)
        values = only(values, ~is_true(pc.is_nan(values)))
        return values, np.append(suspect_numbers(bare, values), one_with_each_sign(only(bare, present(values))))
    trimmed = pc.utf8_trim_whitespace(with_point(cells, style.decimal))
    if style.decimal is None:
        trimmed = only(trimmed, ~matches(trimmed, "[.,]"))
    if style.whole and not style.padded:
        trimmed = only(trimmed, ~matches(trimmed, CODE))
    bare = digits = strip_symbols(trimmed)
    if style.hundredths:  # as an exponent, because 15.5 / 100 need not be the float nearest to 0.155
        percent = pc.match_substring(trimmed, "%")
        digits = pc.if_else(percent, pc.binary_join_element_wise(bare, _HUNDREDTHS, _NOTHING), bare)
    if style.whole:
        values = pc.utf8_ltrim(only(bare, is_whole(bare)), "+").cast(pa.int64())
    else:
        values = digits.cast(pa.float64())
    return values, np.append(suspect_numbers(bare, values), one_with_each_sign(only(trimmed, present(values))))


def with_point(cells: pa.Array, decimal: DecimalMark | None) -> pa.Array:
    """1.234,5 becomes 1,234.5, so that one grammar serves both conventions."""
    if decimal != ",":
        return cells
    starts, content = text_bytes(cells)
    return with_bytes(cells, starts, content.tobytes().translate(_SWAPPED_MARKS))


def strip_symbols(trimmed: pa.Array) -> pa.Array:
    """Each number as text that Arrow can cast, and null for everything else."""
    if text_bytes(trimmed)[1].max(initial=0) > 127:
        trimmed = pc.replace_substring(pc.replace_substring(trimmed, "−", "-"), "–", "-")
        if (wide := matches(trimmed, "^[０-９．，－＋ ]+$")).any():
            trimmed = pc.if_else(from_numpy(wide), pc.utf8_normalize(trimmed, "NFKC"), trimmed)
    plain = matches(trimmed, _PLAIN)
    rest = only(trimmed, ~plain)
    if rest.null_count == len(rest) or not matches(rest, _DRESSED_ROUGHLY).any():
        return only(trimmed, plain)
    decorated = only(rest, matches(rest, _DECORATED))
    starts, content = text_bytes(decorated)
    kept = ((content >= ord("0")) & (content <= ord("9"))) | (content == ord("."))
    kept_before = np.zeros(len(content) + 1, np.int32)
    np.cumsum(kept, out=kept_before[1:])
    digits = with_bytes(decorated, kept_before[starts], content[kept])
    signs = pc.if_else(pc.match_substring_regex(decorated, "[-(]"), _MINUS, _NOTHING)
    return pc.if_else(from_numpy(plain), trimmed, pc.binary_join_element_wise(signs, digits, _NOTHING))


def is_number(trimmed: pa.Array) -> Mask:
    """Under either decimal mark."""
    numbers = present(strip_symbols(trimmed))
    return numbers if numbers.all() else numbers | present(strip_symbols(with_point(only(trimmed, ~numbers), ",")))


def is_whole(bare: pa.Array) -> Mask:
    """Written without a fraction, and within int64."""
    fits = is_true(pc.less_equal(pc.utf8_ltrim(bare, "+-"), _LARGEST_WHOLE))
    return matches(bare, r"^[-+]?\d{1,18}$") | (fits & matches(bare, r"^[-+]?\d{19}$"))


def is_marker(cells: pa.Array) -> Mask:
    return is_true(pc.is_in(cells, BLANK_MARKERS))


def _cast(cells: pa.Array, style: NumberStyle) -> pa.Array | None:
    if style.whole:
        return None if leading_zeros(cells).any() else try_cast(cells, pa.int64())  # Arrow takes 007 and 0x10
    return try_cast(cells, pa.float64())

"""Finds the columns whose type would lose something that their text says, such as the difference of 1.1 from 1.10.

Every block is sieved, at little cost, for a few cells that could show such a loss. Those are then judged one by one.
"""

import re
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..values import Ints, Mask
from .arrays import matches, present, spaced, take, text_bytes, to_numpy

_FEW = 8
_LONG_ONES = 64
_FLOAT_DIGITS = 17
_ONLY_MISSING = "na n/a n.a. n.a nan -nan nat null (null) none <na> #n/a #na \\n missing blank (blank) empty".split()  # noqa: SIM905
_SAYS_MORE = r"^(?i:n[./]?d\.?|nil|\*+|#[A-Z/0]+[!?])$"
_ZERO, _POINT = ord("0"), ord(".")


def suspect_numbers(bare: pa.Array, values: pa.Array) -> Ints:
    """Where floats may have dropped a zero or a digit. `bare` is their text, with a decimal point and no grouping."""
    starts, content = text_bytes(bare)
    if not len(content):
        return starts[:0]
    first, ends = starts[:-1], starts[1:]
    zero_first = np.flatnonzero(content.take(first, mode="clip") == _ZERO)
    second = first[zero_first] + 1
    found = [zero_first[(content.take(second, mode="clip") != _POINT) & (second < ends[zero_first])][:_FEW]]
    zero_last = np.flatnonzero(content.take(ends - 1, mode="clip") == _ZERO)
    zero_last = zero_last[content.take(ends[zero_last] - 2, mode="clip") != _POINT]
    if len(zero_last):
        point = to_numpy(pc.find_substring(take(bare, zero_last), "."), np.int32, -1)
        places = np.where(point < 0, 0, ends[zero_last] - first[zero_last] - point - 1)
        found.append(zero_last[np.flatnonzero(places == places.max())[: _FEW * bool(places.max())]])
        if places.max():
            others = np.flatnonzero(content.take(ends - places.max() - 1, mode="clip") != _POINT)
            found.append(spaced(others[matches(take(bare, others), r"\.")], _LONG_ONES))
    if len(content) > 15 and (lengths := ends - first).max() > 15:
        long = np.flatnonzero(lengths > 15)
        size = np.abs(to_numpy(values, np.float64)[long])
        with np.errstate(divide="ignore"):
            zeros = np.clip(-np.floor(np.log10(size)), 0, 400)
        digits = lengths[long] - 1 - zeros - (content[first[long]] == ord("-"))
        found.append(spaced(long[(digits > _FLOAT_DIGITS) | (size >= 1e11) | (size == 0)], _LONG_ONES))
    return np.concatenate(found)


def one_with_each_sign(cells: pa.Array) -> Ints:
    """A cell for each byte that is no digit or mark, so that no currency sign or exponent goes unseen."""
    starts, content = text_bytes(cells)
    places = np.flatnonzero((content > ord("9")) | (content < ord("+")))
    first = np.full(256, -1)
    first[content[places[::-1]]] = places[::-1]
    return starts.searchsorted(first[first >= 0], "right") - 1


def floats_lose(bare: list[str]) -> bool:
    """Whether the text has leading zeros, trailing zeros that other cells lack, or digits that no float holds."""
    padded, fewest = 0, np.inf
    for text in bare:
        if re.match(r"[-+]?0\d|\d+[eE]\d+$", text) or (len(text) > 15 and _rounds(text)):
            return True
        if fraction := re.fullmatch(r"[-+]?\d*\.(\d+)|-?\d+e-(\d+)", text):
            places = len(fraction[1]) if fraction[1] else int(fraction[2])
            padded, fewest = max(padded, places * (fraction[1] or "").endswith("0")), min(fewest, places)
    return padded > fewest


def _rounds(text: str) -> bool:
    """Neither the shortest spelling of its float, nor that float's own digits."""
    typed, value = Decimal(text), float(text)
    return typed not in (Decimal(repr(value)), Decimal(f"{value:.{len(typed.as_tuple().digits) - 1}e}"))


def markers_differ(markers: pa.Array, with_empty_cells: bool) -> bool:
    """Whether blanks would hide something: ND for "not detected", or a dash that is set apart from an empty cell."""
    spellings = pc.utf8_lower(pc.utf8_trim_whitespace(pc.unique(markers)))
    meanings = {"" if word in _ONLY_MISSING else word for word in spellings.to_pylist()}
    return len(meanings | ({""} if with_empty_cells else set())) > 1 or bool(matches(spellings, _SAYS_MORE).any())


def first_few(found: Mask) -> Ints:
    return np.flatnonzero(found)[:_FEW]


def parsed(positions: Ints, values: pa.Array) -> Ints:
    positions = np.unique(positions)
    return positions[present(take(values, positions))] if values.null_count and len(positions) else positions

"""Finds the columns whose type would lose something that their text says, such as the difference of 1.1 from 1.10.

Every block is sieved, at little cost, for a few cells that could show such a loss. Those are then judged one by one.
"""

import re
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ..values import Ints, Mask
from .arrays import matches, present, spaced, take, text_bytes, to_numpy

_FEW = 8
_MANY = 64
_SAFE_DIGITS, _FLOAT_DIGITS = 15, 17
_ONLY_MISSING = "na n/a n.a. n.a nan -nan nat null (null) none <na> #n/a #na \\n missing blank (blank) empty".split()  # noqa: SIM905
_SAYS_MORE = r"^(?i:n[./]?d\.?|nil|\*+|#[A-Z/0]+[!?])$"
_ZERO, _POINT = ord("0"), ord(".")


def suspect_numbers(bare: pa.Array, values: pa.Array) -> Ints:
    """Where floats may have dropped a zero or a digit. `bare` is their text, with a decimal point and no grouping."""
    bounds, content = text_bytes(bare)
    if len(content) < 2:
        return bounds[:0]
    starts, ends = bounds[:-1].astype(np.intp), bounds[1:]
    lengths, first = np.diff(bounds), content.take(starts, mode="clip")
    padded = (first == _ZERO) & (content[1:].take(starts, mode="clip") != _POINT) & (lengths > 1)
    found = [first_few(padded), _trailing_zeros(bare, content, starts, ends)]
    return np.concatenate([*found, _too_long(lengths, first, values)] if lengths.max() > _SAFE_DIGITS else found)


def _trailing_zeros(bare: pa.Array, content: NDArray[np.uint8], starts: Ints, ends: Ints) -> Ints:
    """Some of the cells that are filled furthest, and some that have another number of decimals."""
    filled = np.flatnonzero(content.take(ends - 1, mode="clip") == _ZERO)
    filled = filled[content.take(ends[filled] - 2, mode="clip") != _POINT]
    if not len(filled):
        return filled
    point = to_numpy(pc.find_substring(take(bare, filled), "."), np.int32, -1)
    places = np.where(point < 0, 0, ends[filled] - starts[filled] - point - 1)
    if not (most := places.max()):
        return filled[:0]
    others = np.flatnonzero(content.take(ends - (most + 1), mode="clip") != _POINT)
    others = others[to_numpy(pc.find_substring(take(bare, others), "."), np.int32, -1) >= 0] if len(others) else others
    return np.append(filled[first_few(places == most)], spaced(others, _MANY))


def _too_long(lengths: Ints, first: NDArray[np.uint8], values: pa.Array) -> Ints:
    """More digits than any float needs, or so large that a float skips the last of them."""
    size = np.abs(to_numpy(values, np.float64))
    digits = lengths - 1 - (first == ord("-")) - (size < 1) - (size < 0.1) - (size < 0.01) - (size < 0.001)
    return spaced(np.flatnonzero((digits > _FLOAT_DIGITS) | ((size >= 1e11) & (lengths > _SAFE_DIGITS))), _MANY)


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
        if re.match(r"[-+]?0\d|\d+[eE]\d+$", text) or (len(text) > _SAFE_DIGITS and _rounds(text)):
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

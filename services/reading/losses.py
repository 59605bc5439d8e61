"""Finds the columns whose type would lose something that their text says, such as the difference of 1.1 from 1.10.

Every block is sieved, at little cost, for a few cells that could show such a loss. Those are then judged one by one.
"""

import re
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ..base.values import Ints, Mask
from .arrays import bytes_at, matches, present, spaced, take, text_bytes, to_numpy

SIEVED = 2048
"""Up to this many cells are always sieved in full."""

_FEW = 8
_GLANCE = 48
_MANY = 64
_SAFE_DIGITS = 15
_LARGE = 1e11
_RISKY_FROM = np.array([np.inf] * (_SAFE_DIGITS + 1) + [_LARGE] * 3 + [1, 0.1, 0.01, 0.001, 0])
"""By a cell's length: the size from which it has more than a float's 17 digits, or a float may skip the last."""
_ONLY_MISSING = "na n/a n.a. n.a nan -nan nat null (null) none <na> #n/a #na \\n missing blank (blank) empty".split()  # noqa: SIM905
_SAYS_MORE = r"^(?i:n[./]?d\.?|nil|\*+|#[A-Z/0]+[!?])$"
_ZERO, _POINT = ord("0"), ord(".")


def suspect_numbers(bare: pa.Array, values: pa.Array) -> Ints:
    """Where floats may have dropped a zero or a digit. `bare` is their text, with a decimal point and no grouping."""
    bounds, content = text_bytes(bare)
    if len(content) < 2:
        return bounds[:0]
    numbers, found = to_numpy(values, np.float64), [bounds[:0]]
    # Where cells average over 15 digits they were computed, not typed, and the column's sample says enough.
    if len(numbers) > SIEVED and len(content) > _SAFE_DIGITS * len(numbers) and np.abs(numbers).max() < _LARGE:
        return found[0]
    if (zero := bytes_at(content, bounds[:-1]) == _ZERO).any():
        found += [first_few(zero & (numbers >= 1))]
    found += [_trailing_zeros(bare, content, bounds)]
    if (lengths := bounds[1:] - bounds[:-1]).max() > _SAFE_DIGITS:
        risky_from = _RISKY_FROM.take(np.subtract(lengths, numbers < 0, dtype=np.intp), mode="clip")
        found.append(spaced(np.flatnonzero(np.abs(numbers) >= risky_from), _MANY))
    return np.concatenate(found)


def has_long_cells(cells: pa.Array) -> bool:
    return bool(np.diff(text_bytes(cells)[0]).max(initial=0) > _SAFE_DIGITS)


def leading_zeros(cells: pa.Array) -> Mask:
    """Such as 007 and 01.5, but not 0 or 0.5."""
    bounds, content = text_bytes(cells)
    if len(content) < 2:
        return np.zeros(len(cells), bool)
    zero = (bytes_at(content, bounds[:-1]) == _ZERO) & (bounds[1:] - bounds[:-1] > 1)
    return zero & (bytes_at(content[1:], bounds[:-1]) != _POINT) if zero.any() else zero


def _trailing_zeros(bare: pa.Array, content: NDArray[np.uint8], edges: Ints) -> Ints:
    """Some of the cells that are filled furthest, and some with other decimals. None if all have the same."""

    def lacking(places: int) -> Ints:
        others = np.flatnonzero(bytes_at(content, edges[1:] - (places + 1)) != _POINT)
        return others[_decimals(bare, edges, others) > 0]

    glance = {len(cell.partition(".")[2]) for cell in bare[:_GLANCE].to_pylist() if cell} - {0}
    if len(glance) == 1 and not len(lacking(*glance)):
        return edges[:0]
    filled = np.flatnonzero(bytes_at(content, edges[1:] - 1) == _ZERO)
    filled = filled[bytes_at(content, edges[filled + 1] - 2) != _POINT]
    places = _decimals(bare, edges, filled)
    if not (most := places.max(initial=0)):
        return edges[:0]
    return np.append(filled[first_few(places == most)], spaced(lacking(most), _MANY))


def _decimals(bare: pa.Array, edges: Ints, positions: Ints) -> Ints:
    if not len(positions):
        return positions
    point = to_numpy(pc.find_substring(take(bare, positions), "."), np.int32, -1)
    return np.where(point < 0, 0, edges[positions + 1] - edges[positions] - point - 1)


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

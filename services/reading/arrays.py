"""Moves values between Python, numpy and Arrow by their buffers: pyarrow's own converters import all of pandas."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ..base.values import Ints, Mask


def texts(values: Iterable[str]) -> pa.Array:
    """Empty strings become nulls."""
    encoded = list(map(str.encode, values))
    lengths = np.fromiter(map(len, encoded), np.int64, len(encoded))
    offsets = np.concatenate([[0], np.cumsum(lengths)])
    buffers = [_bits(lengths > 0), pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))]
    return pa.Array.from_buffers(pa.large_string(), len(encoded), buffers).cast(pa.string())


def from_numpy(values: NDArray[Any], valid: Mask | None = None) -> pa.Array:
    data = _bits(values) if values.dtype == bool else pa.py_buffer(np.ascontiguousarray(values))
    validity = None if valid is None else _bits(valid)
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [validity, data])


def to_numpy(values: pa.Array | pa.ChunkedArray, dtype: type, blank: float = 0) -> NDArray[Any]:
    flat = values.combine_chunks() if isinstance(values, pa.ChunkedArray) else values
    if flat.null_count == len(flat):
        return np.full(len(flat), blank, dtype)
    if flat.type != (wanted := pa.from_numpy_dtype(dtype)):
        flat = flat.cast(wanted, safe=False)
    numbers: NDArray[Any] = np.frombuffer(flat.buffers()[1], dtype, flat.offset + len(flat))[flat.offset :]
    return np.where(present(flat), numbers, dtype(blank)) if flat.null_count else numbers


def integers(digits: pa.Array) -> Ints:
    """No digits are 0."""
    return to_numpy(pc.utf8_lpad(digits, 1, "0"), np.int64)


def is_true(flags: pa.Array | pa.ChunkedArray) -> Mask:
    flat = flags.combine_chunks() if isinstance(flags, pa.ChunkedArray) else flags
    if flat.null_count == len(flat):
        return np.zeros(len(flat), bool)
    valid, bits = (buffer and np.frombuffer(buffer, np.uint8) for buffer in flat.buffers())
    found = np.unpackbits(bits, count=flat.offset + len(flat), bitorder="little")
    if flat.null_count:
        found &= np.unpackbits(valid, count=len(found), bitorder="little")
    return found[flat.offset :].view(bool)


def present(cells: pa.Array | pa.ChunkedArray) -> Mask:
    return is_true(pc.is_valid(cells)) if cells.null_count else np.ones(len(cells), bool)


def filled(cells: pa.Array) -> Mask:
    """Text cells that hold more than spaces."""
    content = text_bytes(cells)[1].view(np.int8)
    spaceless = content.min(initial=127) > ord(" ")  # bytes beyond ASCII are negative here
    return present(cells) if spaceless else present(cells) & ~is_true(pc.utf8_is_space(cells))


def matches(cells: pa.Array | pa.ChunkedArray, pattern: str) -> Mask:
    return is_true(pc.match_substring_regex(cells, pattern))


def only(cells: pa.Array, wanted: Mask) -> pa.Array:
    """The same cells, blank wherever they are not wanted."""
    return cells if wanted.all() else pc.if_else(from_numpy(wanted), cells, pa.nulls(1, cells.type)[0])


def take(cells: Any, positions: Ints) -> Any:
    return cells.take(from_numpy(positions))


def spaced(positions: Ints, count: int) -> Ints:
    """At most `count` of them, evenly spread from the first to the last."""
    return positions if len(positions) <= count else positions[spread(len(positions), count)]


def spread(size: int, count: int) -> Ints:
    """As `spaced`, among all positions up to `size`."""
    return np.arange(size) if size <= count else np.arange(count) * (size - 1) // max(count - 1, 1)


def text_bytes(cells: pa.Array) -> tuple[Ints, NDArray[np.uint8]]:
    """Where each cell starts (and the last one ends), and the bytes of them all."""
    _, offsets, data = cells.buffers()
    starts = np.frombuffer(offsets, np.int32, cells.offset + len(cells) + 1)[cells.offset :]
    content = np.frombuffer(data or b"", np.uint8)[starts[0] : starts[-1]]
    return (starts - starts[0] if starts[0] else starts), content


def first_bytes(cells: pa.Array) -> NDArray[np.uint8]:
    """A cheap first sieve. A blank cell shows the byte of the next one."""
    starts, content = text_bytes(cells)
    return bytes_at(content, starts[:-1]) if len(content) else np.zeros(len(cells), np.uint8)


def bytes_at(content: NDArray[np.uint8], places: Ints) -> NDArray[np.uint8]:
    """`places` never fall. Those outside, as of blank cells at either end, give the nearest byte."""
    if len(places) and not 0 <= places[0] <= places[-1] < len(content):
        places = places.clip(0, len(content) - 1)
    return to_numpy(pc.take(from_numpy(content), from_numpy(places), boundscheck=False), np.uint8)


def with_bytes(cells: pa.Array, starts: Ints, content: NDArray[np.uint8] | bytes) -> pa.Array:
    """New text in the cells that are not blank."""
    validity = _bits(present(cells)) if cells.null_count else None
    return pa.Array.from_buffers(pa.string(), len(cells), [validity, pa.py_buffer(starts), pa.py_buffer(content)])


def without_empty(cells: pa.Array) -> pa.Array:
    """Empty strings become nulls."""
    starts, content = text_bytes(cells)
    if (filled := (starts[1:] != starts[:-1]) & (present(cells) if cells.null_count else True)).all():
        return cells
    return pa.Array.from_buffers(pa.string(), len(cells), [_bits(filled), pa.py_buffer(starts), pa.py_buffer(content)])


def try_cast(cells: pa.Array, kind: pa.DataType) -> pa.Array | None:
    try:
        # A cast words an error for every cell that fails, so a hopeless one is stopped on the first few.
        cells[:16].cast(kind)
        return cells.cast(kind)
    except pa.ArrowInvalid:
        return None


def _bits(flags: Mask) -> pa.Buffer:
    return pa.py_buffer(np.packbits(flags, bitorder="little"))

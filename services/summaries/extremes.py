"""The rows that hold the lowest and highest value of each part of a timeline, found without visiting the others."""

import numpy as np

from ..base.values import Floats, Ints
from ..tables.column import Column
from ..tables.timeline import Timeline

_BLOCK = 64
_BLOCKS_IN_A_BUCKET = 4


def extreme_places(column: Column, line: Timeline, start: int, stop: int, buckets: int) -> tuple[Ints, Ints]:
    """Where each of about `buckets` parts of the line begins, and (2 x parts) the places of its two extremes."""
    width = -(-(stop - start) // buckets)
    if width < _BLOCK * _BLOCKS_IN_A_BUCKET:
        return _in_parts(column, line, start, stop, width)
    # Whole blocks come from an index, which serves every zoom. The few rows at both ends are looked at afresh.
    first, last, per_bucket = start // _BLOCK + 1, (stop - 1) // _BLOCK, width // _BLOCK
    places, values = column.cache.keep(("extremes", line.key), lambda: _index(column, line))
    chosen = first + np.array([_extremes(values[side, first:last], per_bucket)[side] for side in (0, 1)])
    middle = np.arange(first, last, per_bucket) * _BLOCK, np.take_along_axis(places, chosen, axis=1)
    head, tail = (_in_parts(column, line, *ends, _BLOCK) for ends in ((start, first * _BLOCK), (last * _BLOCK, stop)))
    return np.concatenate([head[0], middle[0], tail[0]]), np.hstack([head[1], middle[1], tail[1]])


def _index(column: Column, line: Timeline) -> tuple[Ints, Floats]:
    _, places = _in_parts(column, line, 0, len(line.rows), _BLOCK)
    return places, column.values[line.rows[places]]


def _in_parts(column: Column, line: Timeline, start: int, stop: int, width: int) -> tuple[Ints, Ints]:
    return np.arange(start, stop, width), start + _extremes(column.values[line.rows[start:stop]], width)


def _extremes(values: Floats, width: int) -> Ints:
    """Of each `width` values. A part with no finite value gives its first."""
    parts = np.append(values, np.full(-len(values) % width, np.nan)).reshape(-1, width)
    finite = np.isfinite(parts)
    lowest, highest = np.where(finite, parts, np.inf).argmin(axis=1), np.where(finite, parts, -np.inf).argmax(axis=1)
    return np.array([lowest, highest]) + np.arange(len(parts)) * width

"""One immutable column. Its cells are loaded, and everything about them computed, on first use."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..base.cache import CacheScope
from ..base.errors import InputError
from ..base.kinds import Kind
from ..base.memory import pooled
from ..base.values import Floats, Ints
from ..base.wording import Notation
from ..stats.distribution import Distribution, Statistics
from ..stats.sorted_values import SortedValues
from .notation import notation_for

_EXACT_UP_TO = 2.0**53
_PER_HOUR = {"s": 3600.0, "ms": 3.6e6, "us": 3.6e9, "ns": 3.6e12}


class Cells(NamedTuple):
    """Numbers are held as float64 with NaN for a blank wherever that loses nothing; `type` is what they stand for."""

    held: pa.ChunkedArray
    type: pa.DataType

    @classmethod
    def of(cls, cells: pa.ChunkedArray | pa.Array) -> "Cells":
        held = cells if isinstance(cells, pa.ChunkedArray) else pa.chunked_array([cells])
        if pa.types.is_integer(held.type) or pa.types.is_floating(held.type):
            values = _as_floats(held)
            if pa.types.is_floating(held.type) or _all_exact(values):
                return cls.of_floats(values, held.type)
        return cls(held, held.type)

    @classmethod
    def of_floats(cls, values: Floats, cell_type: pa.DataType) -> "Cells":
        array = pa.Array.from_buffers(pa.float64(), len(values), [None, pa.py_buffer(np.ascontiguousarray(values))])
        return cls(pa.chunked_array([array]), cell_type)


def _as_floats(cells: pa.ChunkedArray) -> Floats:
    if pa.types.is_duration(cells.type):
        return _as_floats(cells.cast(pa.int64())) / _PER_HOUR[cells.type.unit]
    if pa.types.is_decimal(cells.type):
        cells = cells.cast(pa.string())  # a direct cast does not always give the nearest float
    floats = cells.cast(pa.float64(), safe=False)
    return floats.chunk(0).to_numpy(zero_copy_only=False) if floats.num_chunks == 1 else floats.to_numpy()


def _all_exact(values: Floats) -> bool:
    return bool(np.fmin.reduce(values, initial=0) > -_EXACT_UP_TO and np.fmax.reduce(values, initial=0) < _EXACT_UP_TO)


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    kind: Kind
    cache: CacheScope
    load: Callable[[], Cells] = field(repr=False)

    @property
    def stored(self) -> Cells:
        return self.cache.keep("cells", self.load)

    def cells(self, rows: Ints | slice | None = None) -> pa.ChunkedArray:
        """The cells in their own type, with null for a blank."""
        held, cell_type = self.stored
        if rows is not None:
            held = held[rows] if isinstance(rows, slice) else held.take(rows)
        if pa.types.is_float64(held.type):
            held = pa.chunked_array([pa.array(_as_floats(held), from_pandas=True)])
        return held if held.type == cell_type else held.cast(cell_type)

    @property
    def values(self) -> Floats:
        """Floats, with NaN for a blank: durations in hours, and dates in milliseconds since 1970. Read-only."""
        held = self.stored.held
        if pa.types.is_float64(held.type):
            return _as_floats(held)
        return self.cache.keep("values", lambda: _milliseconds(held) if self.kind == "date" else _as_floats(held))

    @property
    def is_duration(self) -> bool:
        return bool(pa.types.is_duration(self.stored.type))

    @property
    def ordered(self) -> SortedValues:
        return self.cache.keep("sorted", lambda: SortedValues.of(self.values))

    @property
    def distribution(self) -> Distribution:
        ordered = self.ordered
        return ordered.remember("distribution", lambda: Distribution.of(ordered, len(self.values)))

    @property
    def statistics(self) -> Statistics:
        return self.distribution.statistics

    @property
    def whole(self) -> bool:
        """Whether every value is a whole number, however it is typed."""
        values = self.ordered.values
        parts = (values[:: len(values) // 100 + 1], values)
        return self.cache.keep("whole", lambda: all(np.array_equal(part, np.rint(part)) for part in parts))

    @property
    def notation(self) -> Notation:
        if self.kind != "number":
            return Notation()
        return self.cache.keep("notation", lambda: notation_for(self.name, self.values))

    def take(self, cache: CacheScope, rows: Callable[[], Ints]) -> "Column":
        def load() -> Cells:
            held, cell_type = self.stored
            if pa.types.is_float64(held.type):
                return Cells.of_floats(self.values[rows()], cell_type)
            return Cells(held.take(rows()), cell_type)

        return Column(self.name, self.kind, cache.within(self.cache.key), load)

    def replace(self, cache: CacheScope, change: Callable[[], tuple[Ints | None, Floats]]) -> "Column":
        """With new values in some rows; None means all rows of a float column. Other cells keep their exact value."""
        return Column(self.name, self.kind, cache.within(self.name), lambda: self._replaced(*change()))

    def _replaced(self, rows: Ints | None, new: Floats) -> Cells:
        held, cell_type = self.stored
        if not len(new):
            return self.stored
        if rows is None:
            return Cells.of_floats(new, cell_type)
        if pa.types.is_float64(held.type):
            values = pooled(len(held))
            values[:] = self.values
            values[rows] = new
            return Cells.of_floats(values, _type_for(new, cell_type))
        chosen = np.zeros(len(held), dtype=bool)
        chosen[rows] = True
        if pa.types.is_duration(cell_type):
            exact = cell_type if cell_type.unit == "ns" else pa.duration("us")
            ticks = pa.array(np.rint(new * _PER_HOUR[exact.unit]), from_pandas=True).cast(pa.int64(), safe=False)
            return Cells.of(
                pc.replace_with_mask(held.cast(exact).cast(pa.int64()).combine_chunks(), chosen, ticks).cast(exact)
            )
        # Decimals, and integers too long for a float.
        wider = _type_for(new, cell_type)
        exact = wider if pa.types.is_integer(wider) else _decimal_for([self], new)
        replacements = pa.array(new, from_pandas=True).cast(exact, safe=False)
        return Cells.of(pc.replace_with_mask(held.cast(exact).combine_chunks(), chosen, replacements))


def stacked(columns: Sequence[Column], cache: CacheScope) -> Column:
    """One column under the other, in a type that holds them all."""

    def load() -> Cells:
        parts = [pa.table({"cells": column.cells()}) for column in columns]
        types = [column.stored.type for column in columns]
        if all(map(pa.types.is_decimal, types)) and len(set(types)) > 1:  # Arrow's own choice can exceed 76 digits
            parts = [part.cast(pa.schema({"cells": _decimal_for(columns, np.empty(0))})) for part in parts]
        return Cells.of(pa.concat_tables(parts, promote_options="permissive")["cells"])

    return Column(columns[0].name, columns[0].kind, cache, load)


def _decimal_for(columns: Sequence[Column], new: Floats) -> pa.DataType:
    """With room for the columns' values and for `new`, to at least 12 decimals."""
    largest = np.fmax.reduce(np.abs(np.concatenate([new, *(column.values for column in columns)])), initial=1)
    scale = max(12, *(getattr(column.stored.type, "scale", 0) for column in columns))
    digits = len(f"{largest:.0f}") + scale
    if digits > 76:
        raise InputError(f"{columns[0].name} would need more than a decimal's 76 digits. Convert it to floats first.")
    return pa.decimal128(38, scale) if digits <= 38 else pa.decimal256(76, scale)


def _type_for(new: Floats, cell_type: pa.DataType) -> pa.DataType:
    """The column's own type if it holds `new` exactly, or else the nearest type that does."""
    if pa.types.is_float64(cell_type) or pa.types.is_decimal(cell_type):
        return pa.float64()
    filled = new[~np.isnan(new)]
    for candidate in (cell_type, pa.int64()) if pa.types.is_integer(cell_type) else (cell_type,):
        with np.errstate(all="ignore"):
            if np.array_equal(filled.astype(candidate.to_pandas_dtype()), filled):
                return candidate
    return pa.float64()


def _milliseconds(dates: pa.ChunkedArray) -> Floats:
    return _as_floats(dates.cast(pa.timestamp("us"), safe=False).cast(pa.int64())) / 1000

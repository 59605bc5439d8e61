"""The rows of a table, grouped by the values of one column."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..base.errors import InputError
from ..base.values import Ints
from ..stats.sorted_values import SortedValues
from .column import Column

MOST_GROUPS = 20_000
SMALLEST_GROUP = 10
"""Fewer values than this say too little about a group's spread."""


@dataclass(frozen=True, eq=False)
class Groups:
    """Group i has `labels[i]`. One more group, the last, holds the rows where the column is blank."""

    labels: tuple[str, ...]
    codes: Ints
    sizes: Ints

    @property
    def nbytes(self) -> int:
        return self.codes.nbytes + 100 * len(self.labels)

    def label(self, code: int) -> str:
        return self.labels[code] if code < len(self.labels) else "(blank)"

    def slots(self, known: tuple[str, ...]) -> Ints:
        """Each group's index in `known`; a blank or unknown group gets the index after the last."""
        if known == self.labels:
            return np.arange(len(known) + 1)
        index = {label: slot for slot, label in enumerate(known)}
        return np.array([*(index.get(label, len(known)) for label in self.labels), len(known)])


def groups_of(column: Column) -> Groups:
    """Labels are the values as text, in the values' own order."""

    def compute() -> Groups:
        cells = _plain(column)
        values = pc.unique(cells).drop_null().sort()
        codes = pc.index_in(cells, values).fill_null(len(values)).to_numpy()
        sizes = np.bincount(codes, minlength=len(values) + 1)
        return Groups(tuple(_labels(values)), codes, sizes)

    return column.cache.keep("groups", compute)


def few_groups(column: Column, most: int) -> bool:
    """Whether the column has from 2 to `most` different values."""

    def compute() -> bool:
        if pa.types.is_nested(column.stored.type) or pc.count_distinct(_plain(column, 20 * most)).as_py() > most:
            return False
        return 2 <= len(groups_of(column).labels) <= most

    return column.cache.keep(("few groups", most), compute)


def check_groupable(column: Column) -> None:
    if not few_groups(column, MOST_GROUPS) and len(groups_of(column).labels) > MOST_GROUPS:
        raise InputError(f"{column.name} has more than {MOST_GROUPS:,} different values: too many to group by.")


def rows_by_group(column: Column) -> Ints:
    """The positions of all rows, group after group."""

    def compute() -> Ints:
        groups = groups_of(column)
        codes = groups.codes.astype(np.min_scalar_type(len(groups.sizes)))  # small integers get a radix sort
        return np.argsort(codes, kind="stable")

    return column.cache.keep("rows by group", compute)


def sorted_by_group(column: Column, by: Column) -> SortedValues:
    return column.cache.keep(
        ("sorted", by.cache.key), lambda: SortedValues.grouped(column.values, rows_by_group(by), groups_of(by).sizes)
    )


def _plain(column: Column, first: int | None = None) -> pa.ChunkedArray:
    cells = column.cells(slice(first))
    if pa.types.is_nested(cells.type):
        raise InputError(f"{column.name} holds lists or records, which cannot be grouped.")
    if pa.types.is_null(cells.type):
        return cells.cast(pa.string())
    if pa.types.is_floating(cells.type):
        return pc.add(cells.cast(pa.float64()), 0.0)  # -0.0 and 0.0 are one group
    return cells.cast(cells.type.value_type) if pa.types.is_dictionary(cells.type) else cells


def _labels(values: pa.Array) -> list[str]:
    """The same text for the same value, whether a file typed it as integer or float, date or timestamp."""
    if pa.types.is_floating(values.type):
        return [repr(value).removesuffix(".0") for value in values.to_pylist()]
    if pa.types.is_timestamp(values.type):
        return [str(value).removesuffix(" 00:00:00") for value in values.to_pylist()]
    return [str(value) for value in values.to_pylist()]

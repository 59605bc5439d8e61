"""The rows of a table, grouped by the values of one or more columns."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..base.cache import digest
from ..base.errors import InputError
from ..base.lazy import lazy
from ..base.values import Ints
from ..base.wording import listing
from ..stats.sorted_values import SortedValues
from .column import Column

MOST_GROUPS = 20_000
SMALLEST_GROUP = 5
"""Fewer values than this say too little about a group's spread."""

Label: TypeAlias = str | tuple[str, ...]
"""A group's value as text; with several columns, its value in each."""


def parts_of(label: Label) -> tuple[str, ...]:
    return (label,) if isinstance(label, str) else label


@dataclass(frozen=True, eq=False)
class Groups:
    """Group i has `labels[i]`. One more group, the last, holds the rows where any of the columns is blank."""

    labels: tuple[Label, ...]
    codes: Ints
    sizes: Ints
    key: str

    @property
    def nbytes(self) -> int:
        return 3 * self.codes.nbytes + 100 * len(self.labels)  # with `order`

    @property
    def names(self) -> list[str]:
        return [self.name(code) for code in range(len(self.labels))]

    def name(self, code: int) -> str:
        return ", ".join(parts_of(self.labels[code])) if code < len(self.labels) else "(blank)"

    @lazy
    def order(self) -> Ints:
        """The positions of all rows, group after group."""
        small = self.codes.astype(np.min_scalar_type(len(self.sizes)))  # small integers get a radix sort
        return np.argsort(small, kind="stable")

    def sorted(self, column: Column) -> SortedValues:
        return column.cache.keep(
            ("sorted", self.key), lambda: SortedValues.grouped(column.values, self.order, self.sizes)
        )

    def slots(self, known: tuple[Label, ...]) -> Ints:
        """Each group's index in `known`; a blank or unknown group gets the index after the last."""
        if known == self.labels:
            return np.arange(len(known) + 1)
        index = {label: slot for slot, label in enumerate(known)}
        return np.array([*(index.get(label, len(known)) for label in self.labels), len(known)])


def groups_of(*columns: Column) -> Groups:
    """In the order of the values themselves."""
    key = digest([column.cache.key for column in columns])

    def compute() -> Groups:
        labels: list[Label]
        if len(columns) == 1:
            values, codes = _coded(_plain(columns[0]))
            labels = [*_labels(values)]
        else:
            outer, inner = groups_of(*columns[:-1]), groups_of(columns[-1])
            blank, width = (outer.codes == len(outer.labels)) | (inner.codes == len(inner.labels)), len(inner.sizes)
            values, codes = _coded(pa.array(outer.codes.astype(np.int64) * width + inner.codes, mask=blank))
            pairs = (divmod(pair, width) for pair in values.to_pylist())
            labels = [(*parts_of(outer.labels[a]), inner.name(b)) for a, b in pairs]
        return Groups(tuple(labels), codes, np.bincount(codes, minlength=len(labels) + 1), key)

    return columns[0].cache.keep(("groups", key), compute)


def few_groups(column: Column, most: int) -> bool:
    """Whether the column has from 2 to `most` different values."""

    def compute() -> bool:
        if pa.types.is_nested(column.stored.type) or pc.count_distinct(_plain(column, 20 * most)).as_py() > most:
            return False
        return 2 <= len(groups_of(column).labels) <= most

    return column.cache.keep(("few groups", most), compute)


def check_groupable(*columns: Column) -> None:
    singly = [(column,) for column in columns]
    for some in singly if len(columns) == 1 else [*singly, columns]:
        if len(groups_of(*some).labels) > MOST_GROUPS:
            names = listing(column.name for column in some)
            raise InputError(f"Grouping by {names} makes more than the limit of {MOST_GROUPS:,} groups.")


def _coded(cells: pa.Array | pa.ChunkedArray) -> tuple[pa.Array, Ints]:
    values = pc.unique(cells).drop_null().sort()
    return values, pc.index_in(cells, values).fill_null(len(values)).to_numpy()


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

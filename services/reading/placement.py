"""Where a table lies in its file, which is what a download needs to give the file back with only its changes."""

from typing import Self

import numpy as np
from pydantic import Field

from ..base.values import Ints, StoredArray, Value
from .dialect import Dialect
from .options import DecimalMark


class FileRows(Value):
    """Ascending row numbers of the file, from 1, kept as the start and stop of each run."""

    runs: StoredArray = Field(default_factory=lambda: np.zeros((0, 2), np.int64))

    @classmethod
    def of(cls, rows: Ints) -> Self:
        if not len(rows):
            return cls()
        unbroken = rows[-1] - rows[0] + 1 == len(rows)
        gaps = rows[:0] if unbroken else np.flatnonzero(np.diff(rows) > 1)
        ends = [np.append(rows[0], rows[gaps + 1]), np.append(rows[gaps], rows[-1]) + 1]
        return cls(runs=np.column_stack(ends).astype(np.int64))

    @property
    def count(self) -> int:
        return int(np.diff(self.runs).sum())

    def numbers(self) -> Ints:
        if len(self.runs) == 1:
            return np.arange(*self.runs[0])
        starts, sizes = self.runs[:, 0], np.diff(self.runs)[:, 0]
        return np.arange(sizes.sum()) + np.repeat(starts - sizes.cumsum() + sizes, sizes)


class SetAside(Value):
    reason: str
    rows: FileRows


class ColumnPlace(Value):
    index: int
    """Among the cells of a row, from 0."""
    decimal: DecimalMark = "."
    hundredths: bool = False
    """Whether the text 28% is 0.28."""
    as_shown: bool = False
    """Whether a workbook's 0.28, shown as 28%, is 28."""
    renamed: bool = False
    """Whether the file gave it no name, or one that was in use."""


class Placement(Value):
    """Parquet and Feather have no rows to place, and fill in only `periods` and `index`."""

    rows: FileRows = Field(default_factory=FileRows)
    header: FileRows = Field(default_factory=FileRows)
    row_labels: bool = False
    """Whether the header has no cell for the first column."""
    aside: tuple[SetAside, ...] = ()
    columns: dict[str, ColumnPlace] = Field(default_factory=dict)
    width: int = 0
    """No row of the table has more cells."""
    decimal: DecimalMark = "."
    """For a column that is added."""
    dialect: Dialect | None = None
    periods: dict[str, str] = Field(default_factory=dict)
    """The frequency of each column that holds pandas' periods."""
    index: tuple[str, ...] = ()
    """The columns that were pandas' index."""

"""An immutable table. Steps derive new tables, which share every column that they leave alone."""

import hashlib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..base.cache import CacheScope
from ..base.errors import InputError
from ..base.kinds import kind_of
from ..base.parallel import each
from ..base.values import Ints
from ..base.wording import listing
from ..reading.account import Account
from ..reading.roles import Role, role_of
from .column import Cells, Column
from .groups import Groups, groups_of
from .source import Source


@dataclass(frozen=True, eq=False)
class Table:
    columns: Mapping[str, Column]
    cache: CacheScope
    rows_cache: CacheScope
    """Shared by all tables with the same rows."""
    find_rows: Callable[[], Ints] = field(repr=False)
    as_typed: Mapping[str, Column] = field(default_factory=dict)
    """The file's text for cells that say more than their value, such as `<=5` or `1.10`. Steps do not change it."""
    sources: tuple[Source, ...] = ()
    """The files that the rows came from, for as long as the table has all of them."""
    second_file_from: int | None = None
    """Where the rows of a second, test file begin."""
    draw_order: Column | None = None
    """For randomly drawn training rows: each row's place in the draw, which is the order that models see them in."""

    @classmethod
    def of(cls, columns: Iterable[Column], size: int, cache: CacheScope, as_typed: Iterable[Column] = ()) -> "Table":
        named, texts = ({column.name: column for column in group} for group in (columns, as_typed))
        return cls(named, cache, cache, lambda: np.arange(size, dtype=np.int32 if size < 2**31 else np.int64), texts)

    @classmethod
    def from_arrow(cls, data: pa.Table, as_typed: Mapping[str, pa.ChunkedArray] | None = None) -> "Table":
        cache = CacheScope()

        def column(name: str, cells: pa.ChunkedArray, role: str) -> Column:
            return Column(name, kind_of(cells.type), cache.within(role, name), partial(Cells.of, cells))

        columns = [column(name, data[name], "cells") for name in data.column_names]
        texts = [column(name, cells, "as_typed") for name, cells in (as_typed or {}).items()]
        return cls.of(columns, data.num_rows, cache, texts)

    @property
    def rows(self) -> Ints:
        """Each row's position in the table as read, ascending from 0. Users see it counted from 1."""
        return self.rows_cache.keep("rows", self.find_rows)

    @property
    def size(self) -> int:
        return len(self.rows)

    @property
    def account(self) -> Account:
        """How its first file was read."""
        return self.sources[0].account

    @property
    def rows_set_aside(self) -> int:
        """How many rows of its files, such as titles and totals, are not in the table."""
        return sum(part.rows.count for source in self.sources for part in source.placement.aside)

    def __getitem__(self, name: str) -> Column:
        if name not in self.columns:
            raise InputError(f"There is no column named {name!r}. The columns are {listing(self.columns, 12)}.")
        return self.columns[name]

    def of_kind(self, name: str, *kinds: str) -> Column:
        column = self[name]
        if column.kind not in kinds and column.stored.held.null_count < self.size:
            cause = f"Column {name!r} holds {column.kind} values, and this needs {' or '.join(kinds)} values"
            raise InputError(f"{cause}. Choose another column, or change this one's type.")
        return column

    def groups(self, names: Iterable[str]) -> Groups:
        return groups_of(*(self[name] for name in names))

    def names(self, *kinds: str) -> list[str]:
        return [name for name, column in self.columns.items() if column.kind in kinds]

    @property
    def measures(self) -> list[str]:
        """The columns worth checking by default."""
        numbers = self.names("number")
        if not numbers:
            raise InputError(
                f"No column holds numbers, so there is nothing to check. The columns are {listing(self.columns, 8)}."
            )
        labels = self.labels
        return [name for name in numbers if name not in labels] or numbers

    @property
    def labels(self) -> dict[str, Role]:
        """The number columns that only label their rows, such as ids and years."""

        def find() -> dict[str, Role]:
            names = self.names("number")
            roles = each(lambda name: _role(self[name]), names, worthwhile=self.size > 50_000)
            index = {name for source in self.sources for name in source.placement.index}
            return {name: role or "id" for name, role in zip(names, roles, strict=True) if role or name in index}

        return self.cache.keep("labels", find)

    def positions(self, rows: Iterable[int]) -> Ints:
        """Where the given original rows are in this table, leaving out those that are gone."""
        wanted = np.array(sorted(rows), dtype=np.int64)
        if not len(wanted) or not self.size:
            return wanted[:0]
        found = self.rows.searchsorted(wanted.astype(self.rows.dtype))
        return found[self.rows.take(found, mode="clip") == wanted]

    def take(self, cache: CacheScope, find: Callable[[], Ints]) -> "Table":
        """The rows at the ascending positions that `find` gives. It is not called until they are needed."""

        def positions() -> Ints:
            return cache.keep("positions", find)

        columns, as_typed = (
            {name: column.take(cache, positions) for name, column in named.items()}
            for named in (self.columns, self.as_typed)
        )
        draw_order = self.draw_order and self.draw_order.take(cache, positions)
        return Table(columns, cache, cache, lambda: self.rows[positions()], as_typed, draw_order=draw_order)

    def with_columns(self, cache: CacheScope, columns: Iterable[Column]) -> "Table":
        return replace(self, columns={**self.columns, **{column.name: column for column in columns}}, cache=cache)

    @property
    def fingerprint(self) -> str:
        """The same for the same cells, whichever format or interface they came through."""

        def compute() -> str:
            found = hashlib.sha256()
            for column in self.columns.values():
                for part in content_of(column):
                    found.update(part)
            return found.hexdigest()[:32]

        return self.cache.keep("fingerprint", compute)


def _role(column: Column) -> Role | None:
    return column.cache.keep("role", lambda: None if column.is_duration else role_of(column.name, column.values))


def content_of(column: Column) -> Iterable[bytes]:
    yield column.name.encode()
    if column.kind in ("number", "date"):
        yield np.where(np.isnan(column.values), np.nan, column.values).tobytes()
    elif not pa.types.is_nested(column.stored.type):
        cells = column.cells()
        text = cells if "binary" in str(cells.type) else cells.cast(pa.large_string())
        flat = text.cast(pa.large_binary()).fill_null(b"").combine_chunks()
        joined = pc.binary_join(pa.LargeListArray.from_arrays([0, len(flat)], flat), pa.scalar(b"\0", flat.type))
        yield joined[0].as_py()

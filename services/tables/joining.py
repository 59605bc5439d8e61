"""The rows of a second file under those of the first."""

from dataclasses import replace

import pyarrow as pa

from ..base.cache import CacheScope
from ..base.errors import InputError
from ..base.wording import listing
from .column import Cells, Column, stacked
from .table import Table


def joined(first: Table, second: Table) -> Table:
    """A column that one file lacks, as a test file often lacks the target, is blank in that file's rows."""
    cache = first.cache.within("joined", second.cache.key)
    if not first.columns.keys() & second.columns.keys():
        raise InputError(f"The test file shares no column with this one. It has {listing(second.columns, 8)}.")

    def join(role: str, name: str) -> Column:
        found = [getattr(table, role).get(name) for table in (first, second)]
        filled = [c for c in found if c and c.stored.held.null_count < len(c.stored.held)] or [c for c in found if c]
        if filled[0].kind != filled[-1].kind:
            raise InputError(
                f"Column {name!r} holds {filled[0].kind} values here but {filled[-1].kind} in the test file."
            )
        parts = [
            column if column in filled else _blank(filled[0], table.size, cache.within("blank", role, name, index))
            for index, (column, table) in enumerate(zip(found, (first, second), strict=True))
        ]
        return stacked(parts, cache.within(role, name))

    columns, texts = (
        [join(role, name) for name in {**getattr(first, role), **getattr(second, role)}]
        for role in ("columns", "as_typed")
    )
    both = Table.of(columns, first.size + second.size, cache, texts)
    return replace(both, sources=first.sources + second.sources, second_file_from=first.size)


def _blank(like: Column, size: int, cache: CacheScope) -> Column:
    return Column(like.name, like.kind, cache, lambda: Cells.of(pa.nulls(size, like.stored.type)))

"""Walks a table in runs of rows, so that writing it takes bounded memory."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from typing import TypeVar

from ..base.parallel import CORES, each
from ..tables.column import Column
from ..tables.table import Table

Run = TypeVar("Run")
Made = TypeVar("Made")

_CELL_BYTES = 16
"""Charged for each cell on top of its stored size, since even a blank takes room once written."""
_MOST_THREADS = 4


def loaded(table: Table) -> Table:
    """With every column computed and held, so that a full cache cannot make each run compute it again."""

    def hold(column: Column) -> Column:
        stored = column.stored
        return replace(column, load=lambda: stored)

    columns, as_typed = (
        dict(zip(named, each(hold, named.values(), worthwhile=table.size > 50_000), strict=True))
        for named in (table.columns, table.as_typed)
    )
    return replace(table, columns=columns, as_typed=as_typed)


def runs(table: Table, run_bytes: int = 2**22) -> list[slice]:
    """A wide table gets longer runs, or the cost of each call per column would outweigh the cells."""
    size = table.size
    weight = sum(column.stored.held.nbytes + _CELL_BYTES * size for column in table.columns.values())
    rows = max(1, max(run_bytes, 2**14 * len(table.columns)) * size // max(weight, 1))
    return [slice(start, min(start + rows, size)) for start in range(0, size, rows)]


def in_order(work: Callable[[Run], Made], todo: Iterable[Run]) -> Iterator[Made]:
    """`work` on each run, on several cores, never more than a few runs ahead of the reader."""
    threads = min(CORES, _MOST_THREADS)
    with ThreadPoolExecutor(threads) as pool:
        ahead: deque[Future[Made]] = deque()
        for rows in todo:
            ahead.append(pool.submit(work, rows))
            if len(ahead) > threads:
                yield ahead.popleft().result()
        while ahead:
            yield ahead.popleft().result()

"""The rows that were set aside when a file was read, such as titles and totals, for the lists of what is gone."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..base.texts import TEXT, joined
from ..base.values import Ints
from ..tables.joining import joined as one_under_the_other
from ..tables.source import Source
from ..tables.table import Table


def aside_reasons(table: Table) -> pa.Array:
    """A sentence for each, file by file and row by row."""
    sentences = [pa.nulls(0, TEXT)]
    for source, rows, reasons in _by_file(table):
        file = source.name if len(table.sources) > 1 else "the file"
        sentences.append(joined("Row ", pa.array(rows).cast(TEXT), f" of {file} was set aside: ", reasons))
    return pa.concat_arrays(sentences)


def with_rows_set_aside(removed: Table, table: Table, reason: str) -> Table:
    """Their cells go under the columns that they stood in, as text. `reason` names the column for that."""
    chunks: dict[str, list[pa.Array]] = {name: [] for name in table.columns}
    for source, rows, _ in _by_file(table):
        places = [source.placement.columns.get(name) for name in table.columns]
        indexes = {place.index for place in places if place}
        for block in source.blocks():
            own = block.take(np.flatnonzero(np.isin(block.rows, rows)))
            cells = [own.column(place.index if place else len(own.columns)).cast(TEXT) for place in places]
            for index in set(range(len(own.columns))) - indexes:  # a title can reach beyond the table
                cells[-1] = _followed_by(cells[-1], own.column(index).cast(TEXT))
            for name, part in zip(chunks, cells, strict=True):
                chunks[name].append(part)
            if block.rows[-1] >= rows[-1]:
                break
    if not len(reasons := aside_reasons(table)):
        return removed
    texts = {name: pa.chunked_array(parts, TEXT) for name, parts in chunks.items()}
    words = {name: cells for name, cells in texts.items() if table[name].stored.type in (pa.string(), TEXT)}
    typed = {name: cells for name, cells in texts.items() if name not in words and cells.null_count < len(cells)}
    aside = Table.from_arrow(pa.table({reason: reasons, **words}), typed)
    return replace(
        one_under_the_other(replace(removed, cache=aside.cache.within("removed")), aside), second_file_from=None
    )


def _by_file(table: Table) -> Iterator[tuple[Source, Ints, pa.Array]]:
    for source in table.sources:
        if parts := source.placement.aside:
            rows = np.concatenate([part.rows.numbers() for part in parts])
            order = np.argsort(rows)
            codes = np.repeat(np.arange(len(parts)), [part.rows.count for part in parts])
            yield source, rows[order], pa.array([part.reason for part in parts], TEXT).take(codes[order])


def _followed_by(cells: pa.Array, more: pa.Array) -> pa.Array:
    return pc.coalesce(joined(cells, " | ", more), cells, more)

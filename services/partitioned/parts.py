"""The work of one task: treating a piece, or bringing a written part to the types of the whole result."""

from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
from pyarrow.parquet import ParquetFile

from ..engine import pipeline
from ..engine.result import result_table
from ..exports.parquet import arrow_of, parquet_writer
from ..recipes.fitted import FittedRecipe
from ..tables.table import Table
from .dataset import Piece


@dataclass(frozen=True)
class PartFile:
    path: Path
    rows: int
    schema: pa.Schema
    exact: frozenset[str]
    """The number columns that hold values which a float cannot."""


def treat(fitted: FittedRecipe, piece: Piece, schema: pa.Schema, stem: Path) -> list[PartFile]:
    """A part for each batch, so that even one huge row group takes bounded memory."""
    parts = []
    for number, batch in enumerate(piece.batches(schema)):
        result = result_table(pipeline.apply(fitted, Table.from_arrow(batch)))
        data, path = arrow_of(result), stem.with_name(f"{stem.name}-{number}")
        _save(data, path)
        exact = [name for name in result.names("number") if not pa.types.is_float64(result[name].stored.held.type)]
        parts.append(PartFile(path, data.num_rows, data.schema, frozenset(exact)))
    return parts


def shared_schema(parts: list[PartFile]) -> pa.Schema:
    """The types that the table would get in one piece: integers widen everywhere if one part had to hold 5.5."""
    fields = []
    for name in parts[0].schema.names:
        kinds = {part.schema.field(name).type for part in parts}
        if len(kinds) > 1 and any(name in part.exact for part in parts):
            kinds = {pa.decimal128(38, 12) if pa.types.is_floating(kind) else kind for kind in kinds}
        fields.append(pa.unify_schemas([pa.schema({name: kind}) for kind in kinds], promote_options="permissive")[0])
    return pa.schema(fields)


def widen(part: PartFile, schema: pa.Schema) -> None:
    with ParquetFile(part.path) as file:
        data = file.read(use_threads=False)
    _save(data.cast(schema), part.path)


def _save(data: pa.Table, path: Path) -> None:
    with parquet_writer(path, data.schema) as writer:
        writer.write_table(data)

"""Refuses what would come out differently in pieces than on the whole table."""

import hashlib
import math

import pyarrow as pa

from ..base.errors import InputError
from ..base.kinds import kind_of
from ..engine import pipeline
from ..recipes.fitted import FittedRecipe
from ..tables.table import Table, content_of
from .dataset import Dataset


def for_pieces(fitted: FittedRecipe, dataset: Dataset) -> FittedRecipe:
    """The recipe without its split and decisions, which must not reach a piece that happens to be their table."""
    recipe = fitted.recipe
    for number, step in enumerate(recipe.steps, 1):
        if step.detector.along_time:
            raise InputError(
                f"Step {number} ({step.detector.label}) needs neighbouring rows, so it cannot run on partitions."
                " Apply this recipe to a single file, or save it without that step."
            )
    steps_only = FittedRecipe(recipe=recipe.but(split=None, decisions=(), decided_on=None), steps=fitted.steps)
    _check_columns(steps_only, dataset)
    originals = {fitted.split_on if recipe.split else None, recipe.decided_on if recipe.decisions else None} - {None}
    if originals and _could_be_original(fitted, dataset.rows) and _fingerprint(dataset) in originals:
        what = " and ".join(["split"] * bool(recipe.split) + ["row decisions"] * bool(recipe.decisions))
        raise InputError(
            f"This is the table that the recipe was made on, and its {what} cannot be applied to partitions."
            " Apply the recipe to it as a single file."
        )
    return steps_only


def _check_columns(fitted: FittedRecipe, dataset: Dataset) -> None:
    schema = dataset.schema
    pipeline.apply(fitted, Table.from_arrow(schema.empty_table()))
    for step, learned in zip(fitted.recipe.steps, fitted.steps, strict=True):
        for name in (*step.columns, *step.guides, *learned.inputs):
            if name in dataset.lacking:
                raise InputError(f"{dataset.lacking[name]} has no column named {name!r}, which the recipe needs.")
    for name, stated in fitted.recipe.reading.types.items():
        if name in schema.names and (stored := kind_of(schema.field(name).type)) != stated:
            raise InputError(
                f"The recipe reads {name!r} as {stated}, but it is stored as {stored}, and partitions are not retyped."
                " Convert the column first."
            )


def _could_be_original(fitted: FittedRecipe, rows: int) -> bool:
    """Going by the number of training rows, which spares most data a pass to take its fingerprint."""
    split, training = fitted.recipe.split, fitted.steps[0].rows if fitted.steps else None
    if training is None:
        return True
    if split is None:
        return rows == training
    if split.kind in ("random", "stratified"):
        return rows - math.ceil(split.test_size * rows) == training
    return rows > training


def _fingerprint(dataset: Dataset) -> str:
    """`Table.fingerprint` of all pieces together, a batch of one column at a time."""
    found = hashlib.sha256()
    for field in dataset.schema:
        batches = (batch for piece in dataset.pieces for batch in piece.batches(pa.schema([field])))
        for position, batch in enumerate(batches):
            column = Table.from_arrow(batch)[field.name]
            name, *content = content_of(column)
            seam = b"" if column.kind in ("number", "date") or not content else b"\0"
            for part in (seam if position else name, *content):
                found.update(part)
    return found.hexdigest()[:32]

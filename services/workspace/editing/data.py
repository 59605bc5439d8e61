"""Edits to what the steps work on: how the file is read, the split, and decisions on single rows."""

from typing import Any, Literal

from ...base.errors import InputError
from ...base.parameters import parse_number
from ...base.values import checked
from ...reading.options import ColumnType, ReadOptions
from ...recipes.analysis import Analysis
from ...recipes.recipe import Decision, Note, Recipe, Split
from ...summaries.by_group import grouping_columns
from ...tables.groups import groups_of
from ...tables.table import Table
from ..workspace import OpenAnalysis
from .steps import opening_steps

SPLIT_VALUES = 50
"""The most different values in a column that a split is stratified by, or read from."""


def reading(opened: OpenAnalysis, name: str, value: str) -> Analysis:
    """An empty value goes back to working it out. Another sheet is another table, so it starts afresh."""
    options = opened.analysis.recipe.reading
    kept = {"earlier": options.earlier} if name == "sheet" else dict(options)
    return _read_as(opened, checked(ReadOptions, kept | {name: value or None}))


def column_type(opened: OpenAnalysis, name: str, value: ColumnType) -> Analysis:
    options = opened.analysis.recipe.reading
    return _read_as(opened, options.model_copy(update={"types": options.types | {name: value}}))


def switch_reading(opened: OpenAnalysis, note: int) -> Analysis:
    notes, options = opened.table.account.notes, opened.analysis.recipe.reading
    if not 0 <= note < len(notes) or (switch := notes[note].switch) is None:
        return opened.analysis
    changes = switch.model_dump(exclude_defaults=True) | {"types": options.types | switch.types}
    return _read_as(opened, checked(ReadOptions, dict(options) | changes))


def _read_as(opened: OpenAnalysis, options: ReadOptions) -> Analysis:
    """Keeps whatever in the recipe still makes sense for the table as it is now read."""
    old, table = opened.analysis.recipe, opened.reread(options, opened.analysis.test_file)
    recipe = old.but(reading=options)
    if opened.frozen is None:
        recipe = _fitting(recipe, opened.table, table)
    if table.size == opened.table.size and options.sheet == old.reading.sheet:
        recipe = opened.carrying_decisions(recipe, table)
    return opened.analysis.but(recipe=recipe).viewing(zoom=None, selected=(), doubts_seen=False)


def _fitting(recipe: Recipe, before: Table, table: Table) -> Recipe:
    numbers, steps = table.names("number"), []
    fresh = [name for name in (table.measures if numbers else ()) if name not in before.names("number")]
    for step in recipe.steps:
        suited = table.names(*step.detector.column_kinds)
        checks_all = set(step.columns) == set(before.measures)
        columns = [name for name in (*step.columns, *(fresh if checks_all else ())) if name in suited]
        if columns and all(name in table.columns for name in step.guides):
            steps.append(step.but(columns=columns))
    split = recipe.split if recipe.split and recipe.split.column in (None, *table.columns) else None
    target = recipe.target if recipe.target in table.columns else None
    return recipe.but(steps=steps or opening_steps(table), split=split, target=target)


def split_kind(opened: OpenAnalysis, value: Literal["", "random", "stratified", "time", "column"]) -> Analysis:
    """A split by a second file starts from that file's upload instead."""
    analysis, split = opened.analysis, opened.analysis.recipe.split or Split()
    if analysis.test_file is not None:
        recipe = opened.carrying_decisions(analysis.recipe, opened.reread(analysis.recipe.reading, None))
        analysis = analysis.but(test_file=None, recipe=recipe)
    if not value:
        return analysis.but(recipe=analysis.recipe.but(split=None)).viewing(test_rows=False)
    choices = split_choices(opened.table, value)
    if value != "random" and not choices:
        raise InputError(f"No column suits a {value} split: it needs one with 2 to {SPLIT_VALUES} different values.")
    column = analysis.recipe.target if analysis.recipe.target in choices else next(iter(choices), None)
    split = split.but(kind=value, column=column, test_value=_test_value(opened.table, value, column))
    return analysis.but(recipe=analysis.recipe.but(split=split))


def split_choices(table: Table, kind: str) -> list[str]:
    if kind == "time":
        return [*table.names("date"), *table.names("number")]
    return grouping_columns(table, SPLIT_VALUES) if kind in ("stratified", "column") else []


def split_setting(
    opened: OpenAnalysis,
    name: Literal["test_size", "seed", "column", "test_value", "trim_test", "leave_test"],
    value: Any,
) -> Analysis:
    split = opened.analysis.recipe.split or Split()
    changes = {name: parse_number(value, "The test share") if name == "test_size" else value}
    if name == "column":
        changes["test_value"] = _test_value(opened.table, split.kind, str(value))
    return opened.analysis.but(recipe=opened.analysis.recipe.but(split=split.but(**changes)))


def _test_value(table: Table, kind: str, column: str | None) -> str | None:
    """The value called "test", or else the rarest."""
    if kind != "column" or column is None:
        return None
    groups = groups_of(table[column])
    ranked = sorted(
        zip(groups.names, groups.sizes, strict=False), key=lambda group: (group[0].lower() != "test", group[1])
    )
    return ranked[0][0] if ranked else None


def target(opened: OpenAnalysis, value: str) -> Analysis:
    name = opened.table[value].name if value else None
    return opened.analysis.but(recipe=opened.analysis.recipe.but(target=name)).viewing(model_check=False)


def check_model(opened: OpenAnalysis) -> Analysis:
    """The comparison needs test rows, so it brings a random split if there is none."""
    analysis = opened.analysis if opened.analysis.recipe.split else split_kind(opened, "random")
    return analysis.viewing(model_check=True)


def decide(opened: OpenAnalysis, verdict: Literal["keep", "outlier"], reason: Note = "") -> Analysis:
    rows = [row for row in opened.analysis.view.selected if row <= opened.table.size]
    made = [Decision(row=row, verdict=verdict, reason=reason.strip()) for row in rows]
    return _decided(opened, made, rows).viewing(selected=())


def undecide(opened: OpenAnalysis, rows: list[int]) -> Analysis:
    return _decided(opened, [], rows)


def keep_decisions(opened: OpenAnalysis) -> Analysis:
    """For decisions that were made when the file was read another way."""
    return _decided(opened, [d for d in opened.analysis.recipe.decisions if d.row <= opened.table.size], [])


def _decided(opened: OpenAnalysis, made: list[Decision], rows: list[int]) -> Analysis:
    replaced = set(rows)
    decisions = sorted([*(d for d in opened.outcome.decisions if d.row not in replaced), *made], key=lambda d: d.row)
    fingerprint = opened.table.fingerprint if decisions else None
    return opened.analysis.but(recipe=opened.analysis.recipe.but(decisions=decisions, decided_on=fingerprint))


def refit(opened: OpenAnalysis) -> Analysis:
    return opened.analysis.but(frozen=None, recipe=opened.outcome.recipe)


LEARNING_EDITS = (split_kind, split_setting, target, check_model)
"""Those that a frozen recipe does not allow."""
EDITS = (reading, column_type, switch_reading, decide, undecide, keep_decisions, refit, *LEARNING_EDITS)

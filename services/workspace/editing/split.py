"""Edits to the split into training and test rows, and to the target."""

from typing import Any, Literal

from ...base.errors import InputError
from ...base.parameters import parse_number
from ...recipes.analysis import Analysis
from ...recipes.recipe import Split
from ...summaries.by_group import grouping_columns
from ...tables.groups import groups_of
from ...tables.table import Table
from ..workspace import OpenAnalysis
from .decisions import carried_over

SPLIT_VALUES = 50
"""The most different values in a column that a split is stratified by, or read from."""


def split_kind(opened: OpenAnalysis, value: Literal["", "random", "stratified", "time", "column"]) -> Analysis:
    """A split by a second file starts from that file's upload instead."""
    analysis, split = opened.editable, opened.analysis.recipe.split or Split()
    if analysis.test_file is not None:
        analysis = carried_over(opened, analysis.but(test_file=None))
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
    return opened.editable.but(recipe=opened.analysis.recipe.but(split=split.but(**changes)))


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
    return opened.editable.but(recipe=opened.analysis.recipe.but(target=name)).viewing(model_check=False)


def check_model(opened: OpenAnalysis) -> Analysis:
    """The comparison needs test rows, so it brings a random split if there is none."""
    analysis = opened.editable if opened.analysis.recipe.split else split_kind(opened, "random")
    return analysis.viewing(model_check=True)

"""The controls for training and test rows."""

from collections.abc import Sequence

from dash import html

from ..services.recipes.recipe import Recipe
from .controls import Children, button, columns_as_choices, field, hint, number_box, select, switch
from .ids import Id

_KINDS = {
    "": "No split",
    "random": "At random",
    "stratified": "At random, stratified",
    "time": "By time",
    "column": "By a column",
}
_COLUMN_HELP = {
    "stratified": "Both parts get the same mix of its values.",
    "time": "The latest rows are the test rows.",
    "column": "It says which rows are test rows.",
}


def split_controls(recipe: Recipe, choices: Sequence[str], values: Sequence[str], columns: Sequence[str]) -> Children:
    """`choices` are the columns that suit this kind of split, and `values` those in the chosen one."""
    split = recipe.split
    kinds = _KINDS | ({"file": "From a second file"} if split and split.kind == "file" else {})
    help = "For modelling: learn from training rows only."
    fields, setting = [select(Id.SPLIT, "Split", kinds, split.kind if split else "", help)], Id.SPLIT_SETTING.of
    if split is None:
        return [*fields, button("Use a second file as test rows…", Id.CHOOSE_FILE.of("test_file"), "btn-link")]
    if split.kind in _COLUMN_HELP:
        names = columns_as_choices(choices)
        fields.append(select(setting("column"), "Column", names, split.column, _COLUMN_HELP[split.kind]))
    if split.kind == "column":
        fields.append(select(setting("test_value"), "Test rows have", columns_as_choices(values), split.test_value))
    elif split.kind != "file":
        box = number_box(setting("test_size"), split.test_size)
        fields.append(field("Test share", box, "0.3 holds back 30% of the rows."))
    if split.kind in ("random", "stratified"):
        fields.append(field("Seed", number_box(setting("seed"), split.seed), "The same rows as scikit-learn draws."))
    targets = columns_as_choices(columns, "None")
    trim = switch(setting("trim_test"), "Trim test rows too", split.trim_test)
    leave = switch(setting("leave_test"), "Leave test values untouched", split.leave_test)
    return [
        *fields,
        select(Id.TARGET, "Target", targets, recipe.target, "Its test values are never changed."),
        html.Div([trim, hint("Off keeps the test honest: real data has outliers too.")], className="field"),
        html.Div([leave, hint("Off caps, fills and bins them like the training rows.")], className="field"),
    ]

"""The controls for training and test rows."""

from collections.abc import Sequence

from dash import html

from ..services.recipes.recipe import Recipe
from .controls import Children, button, columns_as_choices, do, field, hint, number_box, select, switch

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
    fields = [select("split", "Split", kinds, split.kind if split else "", do("split_kind"), help)]
    if split is None:
        return [*fields, button("Use a second file as test rows…", do("choose_file", purpose="test_file"), "btn-link")]
    if split.kind in _COLUMN_HELP:
        change = do("split_setting", name="column")
        fields.append(
            select(
                "split-column", "Column", columns_as_choices(choices), split.column, change, _COLUMN_HELP[split.kind]
            )
        )
    if split.kind == "column":
        change = do("split_setting", name="test_value")
        fields.append(select("test-value", "Test rows have", columns_as_choices(values), split.test_value, change))
    elif split.kind != "file":
        box = number_box("test-size", split.test_size)
        fields.append(
            field(
                "test-size", "Test share", box, "0.3 holds back 30% of the rows.", do("split_setting", name="test_size")
            )
        )
    if split.kind in ("random", "stratified"):
        box = number_box("split-seed", split.seed)
        fields.append(
            field("split-seed", "Seed", box, "The same rows as scikit-learn draws.", do("split_setting", name="seed"))
        )
    trim = switch("Trim test rows too", split.trim_test, do("split_setting", name="trim_test"))
    leave = switch("Leave test values untouched", split.leave_test, do("split_setting", name="leave_test"))
    return [
        *fields,
        select(
            "target",
            "Target",
            columns_as_choices(columns, "None"),
            recipe.target,
            do("target"),
            "Its test values are never changed.",
        ),
        html.Div([trim, hint("Off keeps the test honest: real data has outliers too.")], className="field"),
        html.Div([leave, hint("Off caps, fills and bins them like the training rows.")], className="field"),
    ]

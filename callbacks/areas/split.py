"""Training and test rows."""

from dash import Input

from ...components.controls import Children
from ...components.figures.look import Look
from ...components.ids import Id
from ...components.split_controls import split_controls
from ...services.tables.groups import groups_of
from ...services.workspace.editing import split as edits
from ...services.workspace.workspace import OpenAnalysis
from ..page import Page

_VALUES_OFFERED = 200


def _split(opened: OpenAnalysis, look: Look) -> Children:
    recipe, table = opened.outcome.recipe, opened.table
    split = recipe.split
    values = groups_of(table[split.column]).names if split and split.kind == "column" and split.column else ()
    choices = edits.split_choices(table, split.kind if split else "")
    return split_controls(recipe, choices, values[:_VALUES_OFFERED], list(table.columns))


AREAS = {Id.SPLIT_AREA: _split}


def register(page: Page) -> None:
    page.edit(Input(Id.SPLIT, "value"))(edits.split_kind)
    page.edit(Input(Id.SPLIT_SETTING.each, "value"))(edits.split_setting)
    page.edit(Input(Id.TARGET, "value"))(edits.target)

"""The Impact tab."""

from dash import Input

from ...components.controls import Children
from ...components.figures.look import Look
from ...components.ids import Id
from ...components.panels.impact import impact_panel, model_check
from ...services.base.errors import InputError
from ...services.baseline import Comparison, compare_models
from ...services.summaries.impact import impact, impact_choices
from ...services.workspace.editing import split
from ...services.workspace.workspace import OpenAnalysis
from ..page import Page
from .tab import Tab


def _draw(opened: OpenAnalysis, look: Look) -> Children:
    recipe = opened.outcome.recipe
    check = model_check(list(opened.table.columns), recipe.target, recipe.split is not None, _comparison(opened))
    return impact_panel(impact(opened.focus), impact_choices(opened.focus), None if opened.frozen else check)


def _comparison(opened: OpenAnalysis) -> Comparison | str | None:
    recipe = opened.outcome.recipe
    if not opened.analysis.view.model_check or recipe.split is None or recipe.target is None:
        return None
    try:
        return compare_models(opened.outcome, opened.runner)
    except InputError as error:
        return str(error)


def _register(page: Page) -> None:
    page.edit(Input(Id.CHECK_TARGET, "value"))(split.target)
    page.edit(Input(Id.CHECK_MODEL, "n_clicks"))(split.check_model)


TAB = Tab("impact", "Impact", _draw, register=_register)

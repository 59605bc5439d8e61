"""The steps and the list of columns."""

from dash import Input

from ...components import sidebar
from ...components.controls import Children
from ...components.figures.look import Look
from ...components.ids import Id
from ...services.recipes.analysis import Analysis
from ...services.summaries.overview import column_entries
from ...services.summaries.remarks import left_out
from ...services.workspace.editing import steps, views
from ...services.workspace.workspace import OpenAnalysis
from ..page import Page


def _locked(opened: OpenAnalysis) -> bool:
    return opened.frozen is not None or opened.focus.all_steps


def _column_tools(opened: OpenAnalysis, look: Look) -> Children:
    return sidebar.column_tools(len(opened.table.names("number")), opened.analysis.view.search, _locked(opened))


def _columns(opened: OpenAnalysis, look: Look) -> Children:
    return sidebar.column_list(*column_entries(opened.focus), opened.focus.column, _locked(opened), look)


def _left_out(opened: OpenAnalysis, look: Look) -> Children:
    shown = opened.outcome.recipe.steps if opened.focus.all_steps else [opened.focus.step]
    return sidebar.left_out_line(left_out(opened.table, shown))


AREAS = {
    Id.STEPS: lambda opened, _: sidebar.step_bar(opened),
    Id.COLUMN_TOOLS: _column_tools,
    Id.COLUMNS: _columns,
    Id.COUNTS: lambda opened, _: sidebar.column_counts(column_entries(opened.focus)[0]),
    Id.LEFT_OUT: _left_out,
}


def register(page: Page) -> None:
    page.edit(Input(Id.SHOW_STEP.each, "n_clicks"))(views.show_step)
    page.edit(Input(Id.ADD_STEP, "n_clicks"))(steps.add_step)
    page.edit(Input(Id.MOVE_STEP.each, "n_clicks"))(steps.move_step)
    page.edit(Input(Id.REMOVE_STEP, "n_clicks"))(steps.remove_step)
    page.edit(Input(Id.CHECK_COLUMN.each, "value"))(steps.check_column)
    page.edit(Input(Id.CHECK_COLUMNS.each, "n_clicks"))(steps.check_columns)
    page.edit(Input(Id.SHOW_COLUMN.each, "n_clicks"))(views.show_column)

    @page.edit(Input(Id.SEARCH, "value"))
    def search(opened: OpenAnalysis, text: str) -> Analysis:
        return opened.analysis.viewing(search=text)

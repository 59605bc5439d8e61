"""The method, the handling and the further options of the step in focus."""

from dash import Input

from ...components import step_controls
from ...components.controls import Children
from ...components.figures.look import Look
from ...components.ids import Id
from ...services.recipes.analysis import Analysis
from ...services.summaries.by_group import may_group
from ...services.tables.groups import MOST_GROUPS
from ...services.workspace.editing import steps
from ...services.workspace.workspace import OpenAnalysis
from ..page import Page
from ..visit import Visit


def _more(opened: OpenAnalysis, look: Look) -> Children:
    return step_controls.more_controls(opened.step, may_group(opened.table, MOST_GROUPS), opened.table.names)


AREAS = {
    Id.METHOD_AREA: lambda opened, _: step_controls.method_control(opened.step),
    Id.HANDLING_AREA: lambda opened, _: step_controls.handling_controls(opened.step),
    Id.MORE_AREA: _more,
    Id.NOTE_AREA: lambda opened, _: step_controls.note_control(opened.step),
}


def register(page: Page) -> None:
    page.edit(Input(Id.HANDLING, "value"))(steps.handling)
    page.edit(Input(Id.SETTING.each, "value"))(steps.setting)
    page.edit(Input(Id.GROUP_BY.each, "value"))(steps.group_by)

    @page.command(Input(Id.METHOD, "value"))
    @page.command(Input(Id.USE_METHOD.each, "n_clicks"))
    def choose_method(visit: Visit, method: str) -> None:
        if method == step_controls.MORE_METHODS:
            visit.stale = Id.METHOD_AREA
            return visit.change(dialog="methods")
        visit.analysis = steps.method(visit.opened, method)
        return visit.change(dialog=None)

    @page.edit(Input(Id.PARAMETER.each, "value"))
    def set_parameter(opened: OpenAnalysis, name: str, value: str) -> Analysis:
        return steps.params(opened, {name: value})

    @page.edit(Input(Id.OPTION.each, "value"))
    def set_option(opened: OpenAnalysis, name: str, value: str) -> Analysis:
        return steps.options(opened, {name: value})

    @page.edit(Input(Id.NOTE, "value"))
    def write_note(opened: OpenAnalysis, note: str) -> Analysis:
        return steps.setting(opened, "note", note)

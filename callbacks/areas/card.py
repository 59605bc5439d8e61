"""The card of the selected rows."""

from dash import Input

from ...components import selection as card
from ...components.ids import Id
from ...services.recipes.analysis import Analysis
from ...services.summaries.selection import selection
from ...services.workspace.editing import decisions, views
from ...services.workspace.workspace import OpenAnalysis
from ..page import Page

AREAS = {
    Id.SELECTION: lambda opened, _: card.explanation(selection(opened.focus)),
    Id.VERDICT_AREA: lambda opened, _: card.verdict_controls(opened.analysis.view),
}


def register(page: Page) -> None:
    page.edit(Input(Id.DECIDE.each, "n_clicks"))(decisions.decide)
    page.edit(Input(Id.REASON, "value"))(decisions.give_reason)

    @page.edit(Input(Id.CLEAR_SELECTION, "n_clicks"))
    def clear_selection(opened: OpenAnalysis) -> Analysis:
        return views.select(opened, [])

    @page.edit(Input(Id.UNDECIDE_SELECTED, "n_clicks"))
    def undecide(opened: OpenAnalysis) -> Analysis:
        return decisions.undecide(opened, opened.analysis.view.selected).viewing(reason="")

"""The row of tabs, its tools, and the tab that is open."""

from dash import Input

from ...components import headline
from ...components.controls import Children
from ...components.figures.look import Look
from ...components.ids import Id
from ...services.base.faults import describe_fault
from ...services.hosting.jobs import Pending
from ...services.recipes.analysis import Analysis
from ...services.summaries.remarks import Remark
from ...services.workspace.editing import views
from ...services.workspace.workspace import OpenAnalysis
from ..page import Page
from ..tabs import TABS, offered, shown


def _panel(opened: OpenAnalysis, look: Look) -> Children:
    """A tab that fails says so in its own place, so the rest of the analysis stays usable."""
    try:
        return shown(opened).draw(opened, look)
    except Pending:
        raise
    except Exception as error:
        return headline.remark_lines([Remark(describe_fault(error), warns=True)])


def _tools(opened: OpenAnalysis, look: Look) -> Children:
    view = opened.analysis.view
    return [*shown(opened).tools(view), *(headline.part_choice(view) if len(opened.outcome.parts) > 1 else [])]


AREAS = {
    Id.TABS: lambda opened, _: headline.tab_buttons({t.name: t.label for t in offered(opened)}, shown(opened).name),
    Id.TOOLS: _tools,
    Id.PANEL: _panel,
}


def register(page: Page) -> None:
    for tab in TABS:
        tab.register(page)
    page.in_browser("savePlot", Input(Id.SAVE_PLOT.each, "n_clicks"))
    page.edit(Input(Id.VIEW.each, "value"))(views.view)

    @page.edit(Input(Id.TAB.each, "n_clicks"))
    def open_tab(opened: OpenAnalysis, tab: str) -> Analysis:
        return opened.analysis.viewing(tab=tab)

    @page.edit(Input(Id.TEST_ROWS.each, "n_clicks"))
    def show_part(opened: OpenAnalysis, test_rows: bool) -> Analysis:
        return views.view(opened, "test_rows", test_rows)

    @page.edit(Input(Id.RESET_ZOOM, "n_clicks"))
    def reset_zoom(opened: OpenAnalysis) -> Analysis:
        return opened.analysis.viewing(zoom=None, period=None)

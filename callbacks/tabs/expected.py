"""The Expected tab."""

from dash import Input

from ...components.controls import Children
from ...components.figures.look import Look
from ...components.headline import scales
from ...components.ids import Id
from ...components.panels.expected import expected_panel
from ...services.recipes.analysis import Analysis
from ...services.summaries.expected import expectations
from ...services.workspace.editing import views
from ...services.workspace.workspace import OpenAnalysis
from ..page import Page
from .plot_events import Picked
from .tab import Tab, on_one_step


def _draw(opened: OpenAnalysis, look: Look) -> Children:
    return expected_panel(expectations(opened.focus), opened.focus.column, opened.analysis.view.selected, look)


def _register(page: Page) -> None:
    @page.edit(Input(Id.PLOT_EXPECTED, "clickData"), stale=Id.PANEL)
    def select(opened: OpenAnalysis, click: Picked) -> Analysis:
        return views.select(opened, [click.meaning]) if isinstance(click.meaning, int) else opened.analysis

    @page.edit(Input(Id.WORST_ROW.each, "n_clicks"))
    def select_worst(opened: OpenAnalysis, row: int) -> Analysis:
        return views.select(opened, [] if opened.analysis.view.selected == (row,) else [row])


TAB = Tab(
    "expected",
    "Expected",
    _draw,
    lambda opened: on_one_step(opened) and opened.step.detector.view == "expected",
    scales,
    _register,
)

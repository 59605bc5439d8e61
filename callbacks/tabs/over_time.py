"""The Over time tab."""

from dash import Input

from ...components.controls import Children
from ...components.figures.look import Look
from ...components.headline import reset_zoom
from ...components.ids import Id
from ...components.panels.methods import time_panel
from ...services.recipes.analysis import Analysis
from ...services.summaries.series import series
from ...services.workspace.editing import views
from ...services.workspace.workspace import OpenAnalysis
from ..page import Page
from .plot_events import Picked, Relayout
from .tab import Tab, on_one_step


def _draw(opened: OpenAnalysis, look: Look) -> Children:
    focus = opened.focus
    return time_panel(series(focus), focus.stage.flags.groups.names if focus.step.group_by else (), look)


def _register(page: Page) -> None:
    @page.edit(Input(Id.PLOT_TIME, "relayoutData"), stale=Id.PANEL)
    def zoom(opened: OpenAnalysis, event: Relayout) -> Analysis:
        whole = opened.analysis.view.period or (-1e300, 1e300)
        return opened.analysis.viewing(period=event.span(whole)) if event.zooms else opened.analysis

    @page.edit(Input(Id.PLOT_TIME, "clickData"), stale=Id.PANEL)
    def select(opened: OpenAnalysis, click: Picked) -> Analysis:
        return views.select(opened, [click.meaning]) if isinstance(click.meaning, int) else opened.analysis


TAB = Tab(
    "time",
    "Over time",
    _draw,
    lambda opened: on_one_step(opened) and opened.step.detector.view == "time",
    lambda view: reset_zoom(view.period),
    _register,
)

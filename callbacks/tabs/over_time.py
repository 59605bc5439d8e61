"""The Over time tab."""

from dash import Input

from ...components.controls import Children
from ...components.figures.look import Look
from ...components.headline import reset_zoom
from ...components.ids import Id
from ...components.panels.over_time import time_panel
from ...services.recipes.analysis import Analysis
from ...services.summaries.series import has_time, series
from ...services.workspace.editing import views
from ...services.workspace.workspace import OpenAnalysis
from ..page import Page
from .plot_events import Picked, Relayout
from .tab import Tab, on_one_step


def _draw(opened: OpenAnalysis, look: Look) -> Children:
    return time_panel(series(opened.focus), opened.analysis.view.period, look)


def _register(page: Page) -> None:
    @page.edit(Input(Id.PLOT_TIME, "relayoutData"), stale=Id.PANEL)
    def zoom(opened: OpenAnalysis, event: Relayout) -> Analysis:
        whole = opened.analysis.view.period or (-1e300, 1e300)
        return opened.analysis.viewing(period=event.span(whole)) if event.zooms else opened.analysis

    @page.edit(Input(Id.PLOT_TIME, "clickData"), stale=Id.PANEL)
    def select(opened: OpenAnalysis, click: Picked) -> Analysis:
        return views.select(opened, [click.meaning]) if isinstance(click.meaning, int) else opened.analysis

    @page.edit(Input(Id.EVENT.each, "n_clicks"))
    def show_event(opened: OpenAnalysis, place: int) -> Analysis:
        """A second click zooms out again."""
        period = next((listed.period for listed in series(opened.focus).events[place:]), None)
        return opened.analysis.viewing(period=None if period == opened.analysis.view.period else period)


TAB = Tab(
    "time",
    "Over time",
    _draw,
    lambda opened: on_one_step(opened) and has_time(opened.focus),
    lambda view: reset_zoom(view.period),
    _register,
)

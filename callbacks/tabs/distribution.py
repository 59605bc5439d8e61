"""The Distribution tab."""

from dash import Input

from ...components.controls import Children
from ...components.figures.distribution import distribution_figure
from ...components.figures.look import Look
from ...components.headline import reset_zoom, scales
from ...components.ids import Id
from ...components.panels.distribution import distribution_panel
from ...services.recipes.analysis import Analysis, View
from ...services.summaries.boxes import before_after, column_axis
from ...services.workspace.editing import steps, views
from ...services.workspace.workspace import OpenAnalysis
from ..page import Page
from .plot_events import Picked, Relayout
from .tab import Tab


def _draw(opened: OpenAnalysis, look: Look) -> Children:
    focus = opened.focus
    draggable = focus.fences is not None and opened.frozen is None
    return distribution_panel(before_after(focus), look, draggable=draggable, open_handles=focus.step.detector.stated)


def tools(view: View) -> Children:
    return [*reset_zoom(view.zoom), *scales(view)]


def zoom(opened: OpenAnalysis, event: Relayout) -> Analysis:
    low, high = column_axis(opened.focus, opened.focus.fences).positions[[0, -1]]
    return views.zoom(opened, event.span((low, high))) if event.zooms else opened.analysis


def select_value(opened: OpenAnalysis, click: Picked) -> Analysis:
    return views.select_value(opened, click.meaning) if isinstance(click.meaning, int | float) else opened.analysis


def _register(page: Page) -> None:
    page.edit(Input(Id.PLOT_DISTRIBUTION, "clickData"), stale=Id.PANEL)(select_value)

    @page.edit(Input(Id.PLOT_DISTRIBUTION, "relayoutData"), stale=Id.PANEL)
    def drag_or_zoom(opened: OpenAnalysis, event: Relayout) -> Analysis:
        if event.dragged is None:
            return zoom(opened, event)
        (index, position), stated = event.dragged, opened.step.detector.stated
        lines = distribution_figure(before_after(opened.focus), Look(), open_handles=stated)["layout"]["shapes"]
        return steps.drag(opened, lines[index]["name"], position) if index < len(lines) else opened.analysis


TAB = Tab("distribution", "Distribution", _draw, tools=tools, register=_register)

"""The All columns tab."""

from dash import Input

from ...components.controls import Children
from ...components.figures.column_grid import columns_per_page
from ...components.figures.look import Look
from ...components.headline import scales
from ...components.ids import Id
from ...components.panels.columns import columns_panel
from ...services.recipes.analysis import Analysis
from ...services.summaries.column_boxes import column_cards, page_count, page_shown
from ...services.workspace.editing import views
from ...services.workspace.workspace import OpenAnalysis
from ..page import Page
from .plot_events import Picked
from .tab import Tab


def _draw(opened: OpenAnalysis, look: Look) -> Children:
    focus, size = opened.focus, columns_per_page(look)
    return columns_panel(column_cards(focus, size), focus.sides, page_shown(focus, size), page_count(focus, size), look)


def _register(page: Page) -> None:
    @page.edit(Input(Id.PAGE.each, "n_clicks"))
    def turn_page(opened: OpenAnalysis, number: int) -> Analysis:
        return opened.analysis.viewing(page=number)

    @page.edit(Input(Id.PLOT_COLUMNS, "clickData"), stale=Id.PANEL)
    def show_column(opened: OpenAnalysis, click: Picked) -> Analysis:
        return views.show_column(opened, click.meaning) if isinstance(click.meaning, str) else opened.analysis


TAB = Tab("columns", "All columns", _draw, tools=scales, register=_register)

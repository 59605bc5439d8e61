"""The Scores tab."""

from dash import Input

from ...components.controls import Children
from ...components.figures.look import Look
from ...components.headline import full_range
from ...components.ids import Id
from ...components.panels.methods import scores_panel
from ...services.base.parameters import parse_number
from ...services.recipes.analysis import Analysis
from ...services.summaries import scatter
from ...services.workspace.editing import steps, views
from ...services.workspace.workspace import OpenAnalysis
from ..page import Page
from .plot_events import Picked, Relayout
from .tab import Tab, on_one_step


def _draw(opened: OpenAnalysis, look: Look) -> Children:
    focus = opened.focus
    components, shown = scatter.scatter_axes(focus) is None, (scatter.score_histogram(focus), scatter.scatter(focus))
    return scores_panel(*shown, focus.step.columns, components, look, draggable=opened.frozen is None)


def _offered(opened: OpenAnalysis) -> bool:
    return on_one_step(opened) and opened.step.detector.view == "scores"


def _register(page: Page) -> None:
    @page.edit(Input(Id.PLOT_SCORES, "relayoutData"), stale=Id.PANEL)
    def drag_cutoff(opened: OpenAnalysis, event: Relayout) -> Analysis:
        return steps.drag(opened, "cutoff", event.dragged[1]) if event.dragged else opened.analysis

    @page.edit(Input(Id.PLOT_SCATTER, "clickData"), stale=Id.PANEL)
    def select_row(opened: OpenAnalysis, click: Picked) -> Analysis:
        """The density has no points, so a click on it means the nearest row."""
        row = click.meaning
        if not isinstance(row, int) and click.points and _offered(opened):
            x, y = (parse_number(at, "A position") for at in (click.points[0].x, click.points[0].y))
            row = scatter.nearest_row(opened.focus, x, y)
        return views.select(opened, [row]) if isinstance(row, int) else opened.analysis

    @page.edit(Input(Id.PLOT_SCATTER, "selectedData"), stale=Id.PANEL)
    def select_rows(opened: OpenAnalysis, box: Picked) -> Analysis:
        if not (box.range.keys() >= {"x", "y"} and _offered(opened)):
            return opened.analysis
        return views.select(opened, scatter.rows_within(opened.focus, box.range["x"], box.range["y"]))


TAB = Tab("scores", "Scores", _draw, _offered, full_range, _register)

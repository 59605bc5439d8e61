"""The Compare tab. Adopting a choice gives just what it showed."""

from dash import Input

from ...components.ids import Id
from ...components.panels.compare import compare_panel
from ...services.detection.registry import METHODS
from ...services.recipes.analysis import Analysis
from ...services.summaries.compare import alternatives
from ...services.workspace.editing import steps
from ...services.workspace.workspace import OpenAnalysis
from ..page import Page
from .distribution import tools
from .plot_events import Picked
from .tab import Tab, on_one_step


def _register(page: Page) -> None:
    page.edit(Input(Id.USE_HANDLING.each, "n_clicks"))(steps.handling)

    @page.edit(Input(Id.USE_RULE.each, "n_clicks"))
    def use_rule(opened: OpenAnalysis, name: str) -> Analysis:
        return steps.method(opened, name, afresh=True)

    @page.edit(Input(Id.PLOT_FENCES, "clickData"), stale=Id.PANEL)
    def use_clicked_rule(opened: OpenAnalysis, click: Picked) -> Analysis:
        named = isinstance(click.meaning, str) and click.meaning in METHODS
        return use_rule(opened, click.meaning) if named else opened.analysis

    @page.edit(Input(Id.PLOT_SENSITIVITY, "clickData"), stale=Id.PANEL)
    def use_threshold(opened: OpenAnalysis, click: Picked) -> Analysis:
        return steps.params(opened, click.meaning) if isinstance(click.meaning, dict) else opened.analysis


TAB = Tab(
    "compare",
    "Compare",
    lambda opened, look: compare_panel(alternatives(opened.focus), look),
    on_one_step,
    tools,
    _register,
)

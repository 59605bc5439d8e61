"""The Groups tab."""

from dash import Input

from ...components.ids import Id
from ...components.panels.methods import groups_panel
from ...services.summaries.by_group import grouped
from ..page import Page
from .distribution import select_value, tools, zoom
from .tab import Tab, on_one_step


def _register(page: Page) -> None:
    page.edit(Input(Id.PLOT_GROUPS, "relayoutData"), stale=Id.PANEL)(zoom)
    page.edit(Input(Id.PLOT_GROUPS, "clickData"), stale=Id.PANEL)(select_value)


TAB = Tab(
    "groups",
    "Groups",
    lambda opened, look: groups_panel(grouped(opened.focus), look),
    lambda opened: on_one_step(opened) and bool(opened.step.group_by),
    tools,
    _register,
)

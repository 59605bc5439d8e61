"""The tabs. Each is one file, and one line here."""

from ...services.workspace.workspace import OpenAnalysis
from . import columns, compare, distribution, expected, groups, impact, over_time, rows, scores
from .tab import Tab

TABS = [
    distribution.TAB,
    expected.TAB,
    scores.TAB,
    over_time.TAB,
    groups.TAB,
    columns.TAB,
    rows.TAB,
    compare.TAB,
    impact.TAB,
]


def offered(opened: OpenAnalysis) -> list[Tab]:
    return [tab for tab in TABS if tab.offered(opened)]


def shown(opened: OpenAnalysis) -> Tab:
    """The first stands in for one that the step does not have."""
    return next((tab for tab in offered(opened) if tab.name == opened.analysis.view.tab), TABS[0])

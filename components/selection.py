"""The card beside the plots: why a row is flagged, and the buttons to overrule the steps."""

from collections.abc import Sequence
from itertools import groupby

from dash import html
from dash.development.base_component import Component

from ..services.base.wording import counted, percent
from ..services.detection.explanations import Driver
from ..services.recipes.analysis import View
from ..services.recipes.recipe import LONGEST_NOTE
from ..services.summaries.selection import RecordCell, Selection
from .controls import Children, attributes, button, field, hint, text_box
from .ids import Id


def explanation(selection: Selection | None) -> Children:
    if selection is None:
        return []
    rows, decisions, explanations = selection.rows, selection.decisions, selection.explanations
    heading = f"Why row {rows[0]:,}?" if len(rows) == 1 else counted(len(rows), "row")
    close = button("✕", Id.CLEAR_SELECTION, "btn-quiet", aria_label="Clear the selection")
    decided = []
    if decisions:
        said = (
            f"Decided by hand: {decisions[0].verdict}. {decisions[0].reason}"
            if len(rows) == 1
            else f"{len(decisions):,} decided by hand."
        )
        decided = [html.P([said, " ", button("Clear", Id.UNDECIDE_SELECTED, "btn-link")])]
    return [
        html.Div([html.H2(heading), close], className="bar heading"),
        hint(selection.label),
        *(part for e in explanations for part in (hint(e.step), html.P(e.why), *map(_driver, e.drivers))),
        *[hint("In brackets: the range of nine values in ten.")] * any(e.drivers for e in explanations),
        *decided,
        *([_record(selection.record)] if selection.record else []),
    ]


def _record(cells: Sequence[RecordCell]) -> Component:
    """Unflagged cells run together as text, since a row can have thousands."""
    parts: Children = []
    for flagged, run in groupby(cells, lambda cell: cell.flagged):
        lines = "".join(f"{cell.name}: {cell.text or '(blank)'}\n" for cell in run)
        parts.append(html.Mark(lines) if flagged else lines)
    return html.Div([html.H3("The whole row, as it was read"), html.P(parts)], className="record")


def verdict_controls(view: View) -> Children:
    verdicts = [
        button(label, Id.DECIDE.of(verdict), title=help)
        for verdict, label, help in (
            ("keep", "Keep", "No step treats it as an outlier"),
            ("outlier", "Mark as outlier", "Treated as flagged, whatever the threshold"),
        )
    ]
    reason = text_box(Id.REASON, view.reason, "For the record", live=True, maxlength=LONGEST_NOTE)
    return [field("Reason", reason), html.Div(verdicts, className="bar")] if view.selected else []


def _driver(driver: Driver) -> Component:
    parts: Children = [
        html.Strong(driver.name),
        f" is {driver.shown}",
        hint(driver.typical),
    ]
    if driver.share is not None:
        label = f"{percent(driver.share)} of the score"
        parts.append(html.Progress(value=str(driver.share), max=1, title=label, **attributes(aria_label=label)))
    return html.Div(parts, className="driver")

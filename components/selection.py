"""The card beside the plots: why a row is flagged, and the buttons to overrule the steps."""

from dash import html
from dash.development.base_component import Component

from ..services.base.wording import counted, percent
from ..services.detection.explanations import Driver
from ..services.recipes.recipe import LONGEST_NOTE
from ..services.summaries.selection import Selection
from .controls import Children, attributes, button, do, hint, text_box
from .ids import Id


def selection_card(selection: Selection | None) -> Children:
    if selection is None:
        return []
    rows, decisions = selection.rows, selection.decisions
    heading = f"Why row {rows[0]:,}?" if len(rows) == 1 else counted(len(rows), "row")
    close = button("✕", do("select", rows=[]), "btn-quiet", aria_label="Clear the selection")
    decided = []
    if decisions:
        said = (
            f"Decided by hand: {decisions[0].verdict}. {decisions[0].reason}"
            if len(rows) == 1
            else f"{len(decisions):,} decided by hand."
        )
        decided = [html.P([said, " ", button("Clear", do("undecide", rows=rows), "btn-link")])]
    verdicts = [
        button(label, do("decide", verdict=verdict), data_reads=Id.REASON, title=help)
        for verdict, label, help in (
            ("keep", "Keep", "No step treats it as an outlier"),
            ("outlier", "Mark as outlier", "Treated as flagged, whatever the threshold"),
        )
    ]
    content = [
        html.Div([html.H2(heading), close], className="bar heading"),
        hint(selection.label),
        *(part for e in selection.explanations for part in (hint(e.step), html.P(e.why), *map(_driver, e.drivers))),
        *(
            [hint("In brackets: the range of nine values in ten.")]
            if any(e.drivers for e in selection.explanations)
            else []
        ),
        *decided,
        html.Label("Reason", htmlFor=Id.REASON, className="form-label"),
        text_box(Id.REASON, "", "For the record", maxlength=LONGEST_NOTE),
        html.Div(verdicts, className="bar"),
    ]
    return [html.Section(content, className="selection", **attributes(aria_label="Selected rows"))]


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

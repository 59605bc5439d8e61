"""The words around the plots: the file's title, the remarks, the tabs, and messages."""

from collections.abc import Iterable, Sequence

from dash import html
from dash.development.base_component import Component

from ..services.base.wording import counted
from ..services.hosting.jobs import Pending
from ..services.recipes.analysis import Tab
from ..services.summaries.focus import Focus
from ..services.summaries.remarks import Remark
from ..services.summaries.sentences import step_title
from ..services.workspace.workspace import OpenAnalysis
from .controls import Action, Children, attributes, button, columns_as_choices, do, hint, segmented, select, switch

_TABS: dict[Tab, str] = {
    "distribution": "Distribution",
    "scores": "Scores",
    "time": "Over time",
    "groups": "Groups",
    "columns": "All columns",
    "rows": "Rows",
    "compare": "Compare",
    "impact": "Impact",
}


def title(opened: OpenAnalysis) -> Children:
    notes = len(opened.table.account.notes)
    shared = " · your copy of a shared analysis" if opened.analysis.link else ""
    aside = f" · {opened.table.rows_set_aside:,} set aside" if opened.table.rows_set_aside else ""
    label = "How this file was read" + (f" ({counted(notes, 'note')})" if notes else "")
    return [
        html.Strong(opened.file.name, title=opened.file.name),
        html.Span(counted(opened.table.size, "row") + aside + shared),
        button(label, do("dialog", name="reading"), "btn-quiet set-up" + " noted" * bool(notes)),
    ]


def summary_line(sentence: str, caution: str) -> Children:
    return [sentence, " ", html.Span(caution, className="caution")] if caution else [sentence]


def remark_lines(remarks: Iterable[Remark]) -> Children:
    return [
        html.P(
            [remark.text, *(button(label, action, "btn-link") for label, action in remark.offers)],
            className="remark warns" if remark.warns else "remark",
        )
        for remark in remarks
    ]


def slide(focus: Focus) -> Children:
    """What Present shows in place of the set-up controls."""
    count = len(focus.part.stages)
    heading = "All steps together" if focus.whole else step_title(focus.step)
    place = f"Step {focus.stage.index + 1} of {count} · " if count > 1 and not focus.whole else ""
    arrows = [
        button(arrow, do("walk", by=by), aria_label=label)
        for arrow, by, label in (("←", -1, "Previous step"), ("→", 1, "Next step"))
        if count > 1
    ]
    names = columns_as_choices(dict.fromkeys([*focus.checked, focus.column]))
    column = [select("slide-column", "Column", names, focus.column, do("show_column"))] if len(names) > 1 else []
    note = [html.P(focus.step.note, className="note")] if focus.step.note and not focus.whole else []
    return [html.Div([html.H2(place + heading), *column, *arrows], className="bar inline"), *note]


def tab_buttons(tabs: Sequence[Tab], chosen: Tab) -> Children:
    return [
        button(_TABS[tab], do("view", name="tab", value=tab), "view", role="tab", aria_selected=tab == chosen)
        for tab in tabs
    ]


def view_tools(focus: Focus) -> Children:
    view, tab = focus.view, focus.tab
    tools = []
    if view.period if tab == "time" else view.zoom and tab in ("distribution", "groups", "compare"):
        tools.append(button("Reset zoom", do("zoom"), "btn-quiet"))
    if tab in ("distribution", "groups", "columns", "compare"):
        tools.append(
            switch("Log scale", view.log, do("view", name="log"), "Spreads out small values and draws in large ones")
        )
    if tab in ("distribution", "groups", "columns", "compare", "scores"):
        tools.append(
            switch(
                "Full range", view.full_range, do("view", name="full_range"), "Shows even the furthest values to scale"
            )
        )
    if len(focus.outcome.parts) > 1:
        parts = (("Training", False), ("Test", True))
        tools.append(
            segmented(
                "Rows shown",
                [(text, view.test_rows == on, do("view", name="test_rows", value=on)) for text, on in parts],
            )
        )
    return tools


def alert(text: str, offers: Iterable[tuple[str, Action]]) -> Children:
    return [text, *(part for offer in offers for part in (" ", button(*offer, "btn-link")))] if text else []


def progress(pending: Pending) -> Component:
    bar = html.Progress(value=str(pending.status.done), max=1, **attributes(aria_label=pending.label))
    text: Children = [f"{pending.label}… {pending.status.done:.0%}", bar, hint(pending.status.note)]
    return html.Div(
        [html.Div(text, role="status"), button("Cancel", do("cancel", job=pending.job))], className="message"
    )

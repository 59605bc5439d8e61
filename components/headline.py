"""The words around the plots: the file's title, the remarks and the tabs."""

import json
from collections.abc import Iterable, Mapping

from dash import html
from dash.development.base_component import Component

from ..services.base.wording import counted
from ..services.recipes.analysis import View
from ..services.summaries.remarks import Offer, Remark
from ..services.summaries.sentences import step_title
from ..services.workspace.workspace import OpenAnalysis
from .controls import Children, button, columns_as_choices, segmented, select, switch
from .ids import Id


def title(opened: OpenAnalysis) -> Children:
    table, analysis, name = opened.table, opened.analysis, opened.file.name
    facts = [
        *[name] * bool(analysis.name),
        *[f"sheet {table.account.used.sheet}"] * (len(table.account.sheets) > 1),
        counted(table.size, "row"),
        *[f"{table.rows_set_aside:,} set aside"] * bool(table.rows_set_aside),
        *["your copy of a shared analysis"] * bool(analysis.link),
    ]
    notes = len(table.account.notes)
    label = "How this file was read" + (f" ({counted(notes, 'note')})" if notes else "")
    return [
        html.Strong(analysis.name or name, title=analysis.name or name),
        html.Span(" · ".join(facts)),
        button(label, Id.OPEN_DIALOG.of("reading"), "btn-quiet set-up" + " noted" * bool(notes)),
    ]


def summary_line(sentence: str, caution: str) -> Children:
    return [sentence, " ", html.Span(caution, className="caution")] if caution else [sentence]


def remark_lines(remarks: Iterable[Remark]) -> Children:
    def offered(place: int, offer: Offer) -> Component:
        """Two remarks may offer the same, and an id must be unique."""
        return button(offer.label, Id.REMEDY.of(json.dumps([offer.remedy, offer.subject, place])), "btn-link")

    return [
        html.P(
            [remark.text, *(offered(place, offer) for offer in remark.offers)],
            className="remark warns" if remark.warns else "remark",
        )
        for place, remark in enumerate(remarks)
    ]


def slide(opened: OpenAnalysis) -> Children:
    """What Present shows in place of the set-up controls."""
    focus, whole = opened.focus, opened.focus.all_steps
    count = len(focus.part.stages)
    place = f"Step {focus.stage.index + 1} of {count} · " if count > 1 else ""
    arrows = [
        button(arrow, Id.WALK.of(by), "btn-plain btn-sm repeats", aria_label=label)
        for arrow, by, label in (("←", -1, "Previous step"), ("→", 1, "Next step"))
        if count > 1
    ]
    names = columns_as_choices(dict.fromkeys([*focus.checked, focus.column]))
    column = [select(Id.SLIDE_COLUMN, "Column", names, focus.column)] if len(names) > 1 else []
    heading = html.H2("All steps together" if whole else place + step_title(focus.step))
    note = [html.P(focus.step.note, className="note")] if focus.step.note and not whole else []
    return [html.Div([heading, *column, *arrows], className="bar inline"), *note]


def tab_buttons(labels: Mapping[str, str], chosen: str) -> Children:
    return [
        button(text, Id.TAB.of(tab), "view", role="tab", aria_selected=tab == chosen) for tab, text in labels.items()
    ]


def reset_zoom(zoomed: object) -> Children:
    return [button("Reset zoom", Id.RESET_ZOOM, "btn-quiet")] if zoomed else []


def full_range(view: View) -> Children:
    return [switch(Id.VIEW.of("full_range"), "Full range", view.full_range, "Shows even the furthest values to scale")]


def scales(view: View) -> Children:
    log = switch(Id.VIEW.of("log"), "Log scale", view.log, "Spreads out small values and draws in large ones")
    return [log, *full_range(view)]


def part_choice(view: View) -> Children:
    parts = (("Training", False), ("Test", True))
    return [segmented("Rows shown", [(Id.TEST_ROWS.of(on), text, view.test_rows == on) for text, on in parts])]

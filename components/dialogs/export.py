"""Everything that can be taken away."""

from collections.abc import Sequence
from typing import Any

from dash import html
from dash.development.base_component import Component

from ...services.base.wording import counted, listing
from ...services.exports.data import FORMATS
from ...services.exports.download import SHEET_COPY
from ...services.exports.sql import CASED_DIALECTS, DIALECTS
from ..controls import Children, button, field, hint, select, switch, text_box
from ..ids import Id

_AS_TYPED = "In the file's own format, every other cell is as you typed it."
_STANDARD = "UTF-8 with commas, decimal points, ISO dates and bare numbers"


def _offer(title: str, help: Any, *controls: Any) -> Component:
    return html.Li([html.Div([html.Strong(title), hint(help)]), html.Div(list(controls), className="bar inline")])


def _download(label: str, what: str, format: str, kind: str = "btn-plain btn-sm") -> Component:
    return button(label, Id.EXPORT.of(f"{what}.{format}"), kind, aria_label=f"Download {what} as {label}")


def _formats(what: str, primary: str | None = None) -> Children:
    formats = [name for name in FORMATS if name != "tsv" or primary == "tsv"]
    return [
        _download(FORMATS[name].label, what, name, f"btn-{'primary' if name == primary else 'plain'} btn-sm")
        for name in formats
    ]


def query_options(dialect: str, table: str, quoted: bool) -> Component:
    option, help = Id.EXPORT_OPTION.of, "The table was created with quoted names, as pandas does"
    controls = [
        select(option("dialect"), "For", DIALECTS, dialect),
        field("Table", text_box(option("table"), table, "Named like the file", maxlength=400)),
        *[switch(option("quoted"), "Quoted names", quoted, help)] * (dialect in CASED_DIALECTS),
    ]
    return html.Div(controls, className="bar inline mt-1")


def export_dialog(
    *,
    own_format: str,
    added: Sequence[str],
    sheet_copy: bool,
    standard: bool,
    guarded: int,
    exact: bool,
    removes: bool,
    set_aside: int,
    needs_recipe: bool,
    query: Component,
    gaps: Sequence[str],
) -> Children:
    gains = f", and the new {'column' if len(added) == 1 else 'columns'} {listing(added)}" if added else ""
    cells = f"Every cell is rewritten: {_STANDARD}." if standard else _AS_TYPED
    form = f"Your file with the changes in the ledger{gains}. {cells}"
    about: list[Any] = [
        f"{form} {SHEET_COPY}" if sheet_copy else form,
        html.Div(switch(Id.EXPORT_OPTION.of("standard"), "Standard form", standard, _STANDARD)),
    ]
    if guarded:
        what = f"{counted(guarded, 'text cell')} could run as a formula in a spreadsheet"
        about += [
            f"{what}. " if exact else f"{what}, so CSV puts an apostrophe before each. ",
            switch(Id.EXPORT_OPTION.of("exact"), "Exact copy", exact),
        ]
    gone = ["Those that the steps remove"] * removes
    gone += [f"{counted(set_aside, 'row')} set aside on reading"] * bool(set_aside)
    beside = " Download the recipe too, and keep it in the same folder." if needs_recipe else ""
    data = [
        _offer("Result", about, *_formats("result", own_format)),
        *(
            [_offer("Removed rows", f"{', and '.join(gone)}, each with its reason.", *_formats("removed"))]
            if gone
            else []
        ),
        _offer("Ledger", "Every change: row, column, old, new, step and reason.", *_formats("ledger")),
        _offer(
            "Report",
            "One file with the plots and a methods paragraph. Opens offline.",
            _download("HTML", "report", "html"),
        ),
    ]
    again = [
        _offer(
            "Next file",
            "Applies these same fences and models.",
            button("Apply to a new file…", Id.CHOOSE_FILE.of("next_file")),
        ),
        _offer(
            "Recipe",
            "The steps and what they learned, for the command line or Python.",
            button("Load…", Id.CHOOSE_FILE.of("recipe"), aria_label="Load a saved recipe"),
            _download("JSON", "recipe", "json"),
        ),
        _offer("Script", f"Repeats the result in Python.{beside}", _download("Python", "script", "py")),
        _offer(
            "Query", [" ".join(["The same fences in a warehouse.", *gaps]), query], _download("SQL", "query", "sql")
        ),
    ]
    return [html.Ul(data, className="offers"), html.H3("Do it again"), html.Ul(again, className="offers")]

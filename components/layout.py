"""The page's frame and its stores. The areas start empty, and `callbacks/screen.py` fills them."""

from pathlib import Path
from typing import Any

from dash import dcc, html
from dash.development.base_component import Component

from ..services.hosting.settings import MB, Settings
from .controls import attributes, button
from .ids import Id
from .messages import messages
from .thresholds import threshold_fields

_STORES = (Id.ANALYSIS, Id.ADDRESS, Id.LOOK, Id.DRAWN, Id.CHANGES, Id.DOWNLOAD)
_PURPOSES = ("open", "next_file", "recipe", "test_file")


def index(settings: Settings) -> str:
    """The HTML that Dash starts from."""
    template = (Path(__file__).parent / "templates" / "index.html").read_text(encoding="utf-8")
    return template.replace("{prefix}", settings.path_prefix)


def _area(area: Id, tag: Any = html.Div, className: str = "", **others: Any) -> Component:
    return tag(id=area, className=f"area {className}", disable_n_clicks=True, **attributes(**others))


def page(settings: Settings) -> Component:
    main = html.Main([_area(Id.START, className="start"), html.Div([_sidebar(), _main_area()], className="workspace")])
    limits = attributes(data_most_bytes=settings.max_upload_mb * MB, data_too_large=settings.too_large)
    stores = [dcc.Store(id=store) for store in _STORES] + [dcc.Store(id=Id.UPLOADED.of(use)) for use in _PURPOSES]
    poll = dcc.Interval(id=Id.POLL, interval=50, max_intervals=0)
    parts = [_header(), main, messages(), _area(Id.DIALOG_AREA), *stores, poll]
    return html.Div(parts, id=Id.APP, disable_n_clicks=True, **limits)


def _header() -> Component:
    tools = [
        button("Undo", Id.UNDO, "btn-quiet set-up repeats", title="Ctrl+Z", disabled=True),
        button("Redo", Id.REDO, "btn-quiet set-up repeats", title="Ctrl+Shift+Z", disabled=True),
        button("Export", Id.OPEN_DIALOG.of("export"), "btn-primary btn-sm set-up"),
        button("Share", Id.OPEN_DIALOG.of("share"), "btn-plain btn-sm set-up"),
        button("Present", Id.PRESENT, "btn-plain btn-sm set-up"),
        button("Leave (Esc)", Id.LEAVE, "btn-plain btn-sm presented"),
    ]
    named = "Switch between light and dark theme"
    theme = button("◐", Id.THEME, "btn-quiet theme repeats", aria_label=named, title="Light or dark")
    brand = html.H1(button("OutlierLab", Id.HOME, "brand", title="New file, or earlier analyses"))
    return html.Header([brand, _area(Id.TITLE, className="title"), html.Div(tools, className="actions"), theme])


def _sidebar() -> Component:
    more = html.Details([html.Summary("More options"), _area(Id.MORE_AREA), _area(Id.NOTE_AREA)], className="set-up")
    split = html.Details([html.Summary("Training and test rows"), _area(Id.SPLIT_AREA)], className="set-up split")
    controls = [
        _area(Id.METHOD_AREA, className="set-up"),
        html.Div([_area(Id.PRESETS), threshold_fields(), _area(Id.THRESHOLD_NOTE)], className="threshold"),
        _area(Id.HANDLING_AREA, className="set-up"),
        more,
        split,
    ]
    listed = html.Div([_area(Id.COLUMNS), _area(Id.COUNTS, title="Flagged values")], className="column-list")
    columns = html.Div([_area(Id.COLUMN_TOOLS), listed, _area(Id.LEFT_OUT)], className="columns set-up")
    settings = html.Fieldset(controls, id=Id.SETTINGS, disable_n_clicks=True)
    return html.Aside([_area(Id.STEPS, className="set-up"), columns, settings], **attributes(aria_label="Settings"))


def _main_area() -> Component:
    tabs = html.Div(
        [_area(Id.TABS, role="tablist", aria_label="Views"), _area(Id.TOOLS, className="bar")], className="tab-row"
    )
    panel = _area(Id.PANEL, className="panel", role="tabpanel", aria_label="The chosen view")
    words = [_area(Id.SLIDE, className="presented"), _area(Id.SUMMARY, html.P, role="status"), _area(Id.REMARKS)]
    card = [_area(Id.SELECTION), _area(Id.VERDICT_AREA)]
    body = html.Div(
        [panel, html.Section(card, id=Id.CARD, **attributes(aria_label="Selected rows"))], className="beside"
    )
    return html.Div([html.Div(words, className="words"), tabs, body], className="main-area")

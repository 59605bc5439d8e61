"""The page's frame. Its areas start empty, and the screen callback fills them."""

from pathlib import Path
from typing import Any

import dash_bootstrap_components as dbc
from dash import dcc, html
from dash.development.base_component import Component

from ..services.hosting.settings import MB, Settings
from .controls import attributes, button, do
from .ids import Id


def index(settings: Settings) -> str:
    """The HTML that Dash starts from."""
    template = (Path(__file__).parent / "templates" / "index.html").read_text(encoding="utf-8")
    return template.replace("{prefix}", settings.path_prefix)


def _area(area: Id, tag: Any = html.Div, className: str = "", **others: Any) -> Component:
    return tag(id=area, className=f"area {className}", disable_n_clicks=True, **attributes(**others))


def page(settings: Settings) -> Component:
    modal = dbc.Modal(
        [dbc.ModalHeader(_area(Id.DIALOG_TITLE, html.H2, "modal-title")), dbc.ModalBody(_area(Id.DIALOG))],
        id=Id.MODAL,
        size="lg",
        scrollable=True,
        fade=False,
        labelledby=Id.DIALOG_TITLE,
    )
    problem = [_area(Id.ALERT, role="alert"), button("✕", do("dismiss"), "btn-quiet", aria_label="Dismiss")]
    notices = [_area(Id.NOTICE, className="message", role="status"), _area(Id.PROGRESS)]
    messages = html.Div([*notices, html.Div(problem, className="message problem")], className="messages")
    main = html.Main([_area(Id.START, className="start"), html.Div([_sidebar(), _main_area()], className="workspace")])
    limits = attributes(data_most_bytes=settings.max_upload_mb * MB, data_too_large=settings.too_large)
    stores = [dcc.Store(id=Id.REQUEST), dcc.Store(id=Id.REPLY)]
    return html.Div([_header(), main, messages, modal, *stores], id=Id.APP, disable_n_clicks=True, **limits)


def _header() -> Component:
    tools = [
        button("Undo", do("undo"), "btn-quiet set-up", title="Ctrl+Z", id=Id.UNDO, disabled=True),
        button("Redo", do("redo"), "btn-quiet set-up", title="Ctrl+Shift+Z", id=Id.REDO, disabled=True),
        button("Export", do("dialog", name="export"), "btn-primary btn-sm set-up"),
        button("Share", do("share"), "btn-plain btn-sm set-up"),
        button("Present", do("present", value=True), "btn-plain btn-sm set-up", id=Id.PRESENT),
        button("Leave (Esc)", do("present", value=False), "btn-plain btn-sm presented", id=Id.LEAVE),
    ]
    theme = button(
        "◐", do("theme"), "btn-quiet theme", aria_label="Switch between light and dark theme", title="Light or dark"
    )
    brand = html.H1(button("OutlierLab", do("home"), "brand", title="New file, or earlier analyses"))
    return html.Header([brand, _area(Id.TITLE, className="title"), html.Div(tools, className="actions"), theme])


def _sidebar() -> Component:
    more = html.Details([html.Summary("More options"), _area(Id.MORE_AREA)], className="set-up")
    split = html.Details([html.Summary("Training and test rows"), _area(Id.SPLIT_AREA)], className="set-up")
    controls = [
        _area(Id.METHOD_AREA, className="set-up"),
        html.Div([_area(Id.PRESETS), _area(Id.THRESHOLD_AREA)], className="threshold"),
        _area(Id.HANDLING_AREA, className="set-up"),
        more,
        split,
    ]
    columns = html.Div(
        [_area(Id.COLUMN_TOOLS), _area(Id.COLUMNS, className="column-list"), _area(Id.LEFT_OUT)],
        className="columns set-up",
    )
    settings = html.Fieldset(controls, id=Id.SETTINGS, disable_n_clicks=True)
    return html.Aside([_area(Id.STEPS, className="set-up"), columns, settings], **attributes(aria_label="Settings"))


def _main_area() -> Component:
    tabs = html.Div(
        [_area(Id.TABS, role="tablist", aria_label="Views"), _area(Id.TOOLS, className="bar")], className="tab-row"
    )
    panel = _area(Id.PANEL, className="panel", role="tabpanel", aria_label="The chosen view")
    words = [_area(Id.SLIDE, className="presented"), _area(Id.SUMMARY, html.P, role="status"), _area(Id.REMARKS)]
    body = html.Div([panel, _area(Id.SELECTION)], className="beside")
    return html.Div([html.Div(words, className="words"), tabs, body], className="main-area")

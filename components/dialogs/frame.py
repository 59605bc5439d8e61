"""The frame that every dialog stands in."""

import dash_bootstrap_components as dbc
from dash import html

from ..controls import Children
from ..ids import Id


def dialog(title: str, content: Children) -> Children:
    header = dbc.ModalHeader(html.H2(title, id=Id.DIALOG_TITLE, className="modal-title"))
    body = dbc.ModalBody(html.Div(content, id=Id.DIALOG, disable_n_clicks=True))
    return [
        dbc.Modal(
            [header, body],
            id=Id.MODAL,
            is_open=True,
            size="lg",
            scrollable=True,
            fade=False,
            labelledby=Id.DIALOG_TITLE,
        )
    ]

"""What floats above the page: problems, and work in progress."""

from collections.abc import Iterable

from dash import html
from dash.development.base_component import Component

from ..services.hosting.jobs import Pending
from .controls import Children, attributes, button, hint
from .ids import ComponentId, Id


def messages() -> Component:
    uploading = [
        html.Div(id=Id.UPLOAD_PROGRESS, role="status"),
        button("Cancel", Id.CANCEL_UPLOAD, aria_label="Cancel the upload"),
    ]
    problem = [html.Div(id=Id.ALERT, role="alert"), button("✕", Id.DISMISS, "btn-quiet", aria_label="Dismiss")]
    parts = [
        html.Div(uploading, className="message"),
        html.Div(id=Id.NOTICE, className="message", role="status"),
        html.Div(id=Id.PROGRESS),
        html.Div(problem, className="message problem"),
    ]
    return html.Div(parts, className="messages")


def alert(text: str, offers: Iterable[tuple[str, ComponentId]] = ()) -> Children:
    return [text, *(part for offer in offers for part in (" ", button(*offer, "btn-link")))] if text else []


def progress(pending: Pending) -> Component:
    bar = html.Progress(value=str(pending.status.done), max=1, **attributes(aria_label=pending.label))
    text: Children = [f"{pending.label}… {pending.status.done:.0%}", bar, hint(pending.status.note)]
    return html.Div([html.Div(text, role="status"), button("Cancel", Id.CANCEL.of(pending.job))], className="message")

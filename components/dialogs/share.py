"""Links to an analysis, and deleting its data."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from dash import html

from ...services.base.wording import ago, counted
from ..controls import Children, button, do, hint, text_box
from ..ids import Id


@dataclass(frozen=True)
class LinkEntry:
    token: str
    url: str
    created: float
    steps: int


def share_dialog(
    links: Sequence[LinkEntry],
    made: str | None,
    *,
    name: str,
    owned_upload: str | None,
    sign_in: bool,
    local: bool,
    expires: float | None,
) -> Children:
    """`made` is the link to the analysis as it stands, unless it has just been revoked."""
    who = "Anyone who has this link and can sign in here" if sign_in else "Anyone who has this link"
    parts: Children = []
    for link in links:
        if link.token == made:
            box = text_box(Id.SHARE_URL, link.url, readonly=True)
            copy = button("Copy", do("copy", text=link.url), "btn-primary btn-sm")
            parts += [
                html.Label("Link", htmlFor=Id.SHARE_URL, className="form-label"),
                html.Div([box, copy], className="bar link"),
            ]
    parts.append(
        html.P(
            f"{who} can see and download all of {name}, with your steps, notes and row decisions as they are now. "
            "They explore in a copy of their own, and cannot change yours. Your later edits do not reach the link."
        )
    )
    if local:
        warning = (
            "Only this computer can open this address. "
            "To share it with others, run OutlierLab on a server that they can reach, or send the report."
        )
        parts.append(html.P(warning, className="remark warns"))
    if expires is not None:
        parts.append(
            hint(f"This server deletes the data and its links on {datetime.fromtimestamp(expires, UTC):%d %B %Y}.")
        )
    parts += [
        html.H3("Your links to this data"),
        html.Ul([_entry(link) for link in links], className="entries") if links else hint("There are none."),
    ]
    if owned_upload is not None:
        parts.append(button("Delete this data…", do("ask_delete", upload=owned_upload), "btn-link danger"))
    return parts


def _entry(link: LinkEntry) -> html.Li:
    short = f"…/s/{link.token[:6]}…"
    return html.Li(
        [
            html.Code(short),
            hint(f"{counted(link.steps, 'step')} · made {ago(link.created)}"),
            button("Copy", do("copy", text=link.url), "btn-quiet", aria_label=f"Copy the link {short}"),
            button("Revoke", do("revoke", link=link.token), "btn-quiet", aria_label=f"Revoke the link {short}"),
        ]
    )


def delete_dialog(upload: str, name: str) -> Children:
    warning = (
        f"This removes {name} from the server, with every analysis of it and every link to it. It cannot be undone."
    )
    buttons = [
        button("Keep it", do("dialog")),
        button("Delete for good", do("delete", upload=upload), "btn-danger btn-sm"),
    ]
    return [html.P(warning), html.Div(buttons, className="bar end")]

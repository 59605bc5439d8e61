"""Links to an analysis, and deleting its data."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from dash import html

from ...services.base.wording import ago, counted
from ..controls import Children, button, hint, label_for, text_box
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
    owned: bool,
    sign_in: bool,
    local: bool,
    expires: float | None,
) -> Children:
    """`made` is the link to the analysis as it stands, if there is one."""
    who = "Anyone who has this link and can sign in here" if sign_in else "Anyone who has this link"
    made_now = [button("Create link", Id.CREATE_LINK, "btn-primary btn-sm")]
    for link in links:
        if link.token == made:
            copy = button("Copy", Id.COPY_MADE.of(link.url), "btn-primary btn-sm")
            made_now = [label_for(Id.SHARE_URL, "Link"), text_box(Id.SHARE_URL, link.url, readonly=True), copy]
    parts: Children = [html.Div(made_now, className="bar link")]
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
    if owned:
        parts.append(button("Delete this data…", Id.DELETE_SHOWN, "btn-link danger"))
    return parts


def _entry(link: LinkEntry) -> html.Li:
    short = f"…/s/{link.token[:6]}…"
    return html.Li(
        [
            html.Code(short),
            hint(f"{counted(link.steps, 'step')} · made {ago(link.created)}"),
            button("Copy", Id.COPY.of(link.url), "btn-quiet", aria_label=f"Copy the link {short}"),
            button("Revoke", Id.REVOKE.of(link.token), "btn-quiet", aria_label=f"Revoke the link {short}"),
        ]
    )


def delete_dialog(upload: str, name: str) -> Children:
    warning = (
        f"This removes {name} from the server, with every analysis of it and every link to it. It cannot be undone."
    )
    buttons = [
        button("Keep it", Id.KEEP_DATA),
        button("Delete for good", Id.DELETE.of(upload), "btn-danger btn-sm"),
    ]
    return [html.P(warning), html.Div(buttons, className="bar end")]

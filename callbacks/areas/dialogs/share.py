"""Links to the analysis, and deleting its data."""

from urllib.parse import urlsplit

from dash import Input

from ....components.controls import Children
from ....components.dialogs.share import LinkEntry, delete_dialog, share_dialog
from ....components.ids import Id
from ....services.recipes.analysis import Token
from ...page import Page
from ...visit import Visit
from ...web.access import is_loopback


def content(visit: Visit) -> Children:
    opened, workspace, origin = visit.opened, visit.workspace, visit.session.origin
    links = workspace.links.of(opened.analysis.upload)
    return share_dialog(
        [
            LinkEntry(token, f"{origin}s/{token}", link.created, len(link.analysis.recipe.steps))
            for token, link in links
        ],
        next((token for token, link in links if link.analysis == opened.analysis), None),
        name=opened.file.name,
        owned=opened.file.owner == workspace.visitor,
        sign_in=bool(workspace.settings.password or workspace.settings.user_header),
        local=is_loopback(urlsplit(origin).hostname or ""),
        expires=workspace.uploads.expires(opened.file),
    )


def confirmation(visit: Visit) -> Children:
    upload = visit.session.subject or ""
    return delete_dialog(upload, visit.workspace.links.admit(upload, None).name)


def register(page: Page) -> None:
    for button in (Id.COPY, Id.COPY_MADE):
        page.in_browser("copy", Input(button.each, "n_clicks"))

    @page.command(Input(Id.CREATE_LINK, "n_clicks"))
    def create_link(visit: Visit) -> None:
        visit.workspace.links.share(visit.opened.analysis)

    @page.command(Input(Id.REVOKE.each, "n_clicks"))
    def revoke(visit: Visit, link: Token) -> None:
        visit.workspace.links.revoke(visit.opened.analysis.upload, link)
        if visit.session.address == f"s/{link}":
            visit.change(stored="")

    @page.command(Input(Id.DELETE_SHOWN, "n_clicks"))
    def ask_delete(visit: Visit) -> None:
        visit.change(dialog="delete", subject=visit.opened.analysis.upload)

    @page.command(Input(Id.DELETE.each, "n_clicks"))
    def delete(visit: Visit, upload: Token) -> None:
        visit.workspace.delete(upload)
        visit.leave()

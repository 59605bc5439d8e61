"""The dialog that is open."""

from collections.abc import Callable

from dash import Input

from ....components.controls import Children
from ....components.dialogs.frame import dialog
from ....components.dialogs.methods import methods_dialog
from ....components.ids import Id
from ...page import Page
from ...visit import Dialog, Visit
from . import export, reading, share

_DIALOGS: dict[Dialog, tuple[str, Callable[[Visit], Children]]] = {
    "reading": ("How this file was read", reading.content),
    "methods": ("All methods", lambda visit: methods_dialog(visit.opened.step.method)),
    "export": ("Export", export.content),
    "share": ("Share this analysis", share.content),
    "delete": ("Delete this data?", share.confirmation),
}


def _dialog(visit: Visit) -> Children:
    if visit.session.dialog is None:
        return []
    title, content = _DIALOGS[visit.session.dialog]
    return dialog(title, content(visit))


AREAS = {Id.DIALOG_AREA: _dialog}


def register(page: Page) -> None:
    for module in (reading, export, share):
        module.register(page)

    @page.command(Input(Id.MODAL, "is_open"))
    @page.command(Input(Id.KEEP_DATA, "n_clicks"))
    def close(visit: Visit) -> None:
        visit.change(dialog=None, subject=None)

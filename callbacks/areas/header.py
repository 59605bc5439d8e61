"""The bar at the top, and the messages that float below it."""

from typing import Literal

from dash import Input, Output

from ...components.headline import title
from ...components.ids import Id
from ...services.workspace import opening
from ...services.workspace.editing import views
from ..page import Page
from ..visit import Visit

AREAS = {Id.TITLE: lambda visit: title(visit.opened) if visit.analysis else []}


def register(page: Page) -> None:
    page.in_browser("travel", Input(Id.UNDO, "n_clicks"), Input(Id.REDO, "n_clicks"))
    page.in_browser("switchTheme", Input(Id.THEME, "n_clicks"))
    page.in_browser("present", Input(Id.PRESENT, "n_clicks"), Input(Id.LEAVE, "n_clicks"))
    page.in_browser("nothing", Output(Id.ALERT, "children", allow_duplicate=True), Input(Id.DISMISS, "n_clicks"))
    page.edit(Input(Id.PRESENT, "n_clicks"))(views.first_step)

    @page.command(Input(Id.HOME, "n_clicks"))
    def go_home(visit: Visit) -> None:
        visit.leave()

    @page.command(Input(Id.OPEN_DIALOG.each, "n_clicks"))
    def open_dialog(visit: Visit, name: Literal["reading", "export", "share"]) -> None:
        visit.change(dialog=name)

    @page.command(Input(Id.CANCEL.each, "n_clicks"))
    def cancel_fit(visit: Visit, job: str) -> None:
        analysis = visit.opened.analysis
        visit.workspace.jobs.cancel(analysis.upload, job)
        visit.analysis = visit.session.settled or opening.without_slow_work(analysis)

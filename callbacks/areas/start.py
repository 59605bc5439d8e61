"""Arriving at an address, and the page that has no table yet."""

from dash import Input, Output

from ...components.controls import Children
from ...components.ids import Id
from ...components.start import start_page, without_numbers
from ...services.base.values import Value
from ...services.base.wording import ago
from ...services.recipes.analysis import Token
from ...services.workspace import opening
from ..page import Page
from ..visit import Visit


class Address(Value):
    origin: str
    link: str | None = None
    draft: str | None = None


def _start(visit: Visit) -> Children:
    if visit.analysis is None:
        return start_page(visit.workspace.earlier(), visit.workspace.settings)
    return [] if visit.opened.has_steps else without_numbers(len(visit.analysis.recipe.steps))


AREAS = {Id.START: _start}


def register(page: Page) -> None:
    page.in_browser("arrive", Output(Id.ADDRESS, "data"), Output(Id.LOOK, "data"), Input(Id.APP, "id"), at_start=True)

    @page.command(Input(Id.ADDRESS, "data"))
    def arrive(visit: Visit, address: Address) -> None:
        visit.change(origin=address.origin)
        visit.drop_refused()
        if address.link is not None:
            visit.begin(visit.workspace.links.open(address.link), f"s/{address.link}")
        elif address.draft is not None:
            resume(visit, address.draft)
        elif (analysis := opening.start_file(visit.workspace)) is not None:
            visit.begin(analysis)

    @page.command(Input(Id.RESUME.each, "n_clicks"))
    @page.command(Input(Id.OPEN_LATEST.each, "n_clicks"))
    def resume(visit: Visit, draft: str) -> None:
        saved = visit.workspace.drafts.load(draft)
        visit.begin(saved.analysis, f"?analysis={draft}", saved.revision)
        if newer := visit.workspace.drafts.newer_than(saved):
            visit.problem = f"This is an earlier state of the analysis. You last changed it {ago(newer[1].saved)}."
            visit.offers = [("Open the latest", Id.OPEN_LATEST.of(newer[0]))]

    @page.command(Input(Id.EXAMPLE.each, "n_clicks"), notice="Opening the example…")
    def open_example(visit: Visit, name: str) -> None:
        visit.begin(opening.example(visit.workspace, name))

    @page.command(Input(Id.RENAME.each, "value"))
    def rename(visit: Visit, draft: Token, name: str) -> None:
        visit.workspace.drafts.rename(draft, name)

    @page.command(Input(Id.ASK_DELETE.each, "n_clicks"))
    def ask_delete(visit: Visit, draft: Token) -> None:
        visit.change(dialog="delete", subject=visit.workspace.drafts.upload_of(draft))

    @page.command(Input(Id.FORGET.each, "n_clicks"))
    def forget(visit: Visit, draft: Token) -> None:
        visit.workspace.drafts.remove(visit.workspace.drafts.upload_of(draft))

    @page.command(Input(Id.CHANGE_READING, "n_clicks"))
    def change_reading(visit: Visit) -> None:
        visit.change(dialog="reading")

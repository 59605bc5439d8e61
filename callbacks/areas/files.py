"""Files that come in. `assets/files.js` sends the bytes, and then puts the upload's id in the store for its purpose."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal, TypeAlias

from dash import Input
from pydantic import Json

from ...components.ids import Id
from ...services.base.errors import InputError, SheetNeeded
from ...services.hosting.jobs import Pending
from ...services.hosting.storage.refused import Refused
from ...services.recipes.analysis import Token
from ...services.workspace import opening
from ..page import Page
from ..visit import Visit

Purpose: TypeAlias = Literal["open", "next_file", "recipe", "test_file"]

_SHEETS_OFFERED = 24
_READING = "Reading the file…"


def register(page: Page) -> None:
    page.in_browser("chooseFile", Input(Id.CHOOSE_FILE.each, "n_clicks"))
    page.in_browser("cancelUpload", Input(Id.CANCEL_UPLOAD, "n_clicks"))

    @page.command(Input(Id.UPLOADED.each, "data"), notice=_READING)
    def use_upload(visit: Visit, purpose: Purpose, upload: Token, sheet: str | None = None) -> None:
        with _refusable(visit, purpose, upload):
            if purpose == "open":
                _open(visit, upload)
            elif purpose == "next_file":
                visit.begin(opening.with_recipe_of(visit.workspace, visit.opened, upload, sheet))
            elif purpose == "recipe":
                visit.analysis = opening.with_saved_recipe(visit.opened, upload, sheet)
                visit.change(dialog=None)
            else:
                visit.analysis = opening.with_test_file(visit.opened, upload)

    @page.command(Input(Id.USE_SHEET.each, "n_clicks"), notice=_READING)
    def use_sheet(visit: Visit, choice: Json[tuple[Purpose, Token, str]]) -> None:
        use_upload(visit, *choice)

    @page.command(Input(Id.OPEN_ANYWAY.each, "n_clicks"), notice=_READING)
    def open_anyway(visit: Visit, upload: Token) -> None:
        with _refusable(visit, "open", upload):
            visit.begin(opening.fresh(visit.workspace, upload))
        visit.change(dialog="reading")


def _open(visit: Visit, upload: str) -> None:
    analysis = opening.fresh(visit.workspace, upload)
    if not analysis.recipe.steps:
        visit.offers = [("See how it was read", Id.OPEN_ANYWAY.of(upload))]
        _ = visit.workspace.open(analysis).table.measures  # raises, naming the columns
    visit.begin(analysis)


@contextmanager
def _refusable(visit: Visit, purpose: Purpose, upload: str) -> Iterator[None]:
    """A file that cannot be used is named, and deleted: at once, or if there is an offer, when the user moves on."""
    workspace = visit.workspace
    if purpose in ("recipe", "test_file"):
        place: tuple[str, str | None] = visit.opened.analysis.upload, upload
        name = workspace.links.admit_extra(place[0], visit.opened.analysis.link, upload).name
    else:
        place, name = (upload, None), workspace.links.admit(upload, None).name
    refused = Refused(workspace.uploads, workspace.visitor)
    try:
        yield
    except Pending:
        raise
    except Exception as error:
        for sheet in error.sheets[:_SHEETS_OFFERED] if isinstance(error, SheetNeeded) else ():
            visit.offers.append((f"Use “{sheet}”", Id.USE_SHEET.of(json.dumps([purpose, upload, sheet]))))
        refused.add(*place)
        visit.change(refused=upload if visit.offers else None)
        visit.drop_refused()
        if isinstance(error, InputError) and name not in str(error):
            raise InputError(f"{name} cannot be used. {error}") from None
        raise
    refused.take_back(*place)

"""How this file was read."""

from dash import Input

from ....components.controls import Children
from ....components.dialogs.reading import reading_dialog
from ....components.ids import Id
from ....services.workspace.editing import reading
from ...page import Page
from ...visit import Visit


def content(visit: Visit) -> Children:
    table = visit.opened.table
    kinds = {name: column.kind for name, column in table.columns.items()}
    return reading_dialog(table.account, visit.opened.analysis.recipe.reading, table.size, kinds)


def register(page: Page) -> None:
    notice = "Reading the file…"
    page.edit(Input(Id.READ_OPTION.each, "value"), notice=notice, stale=Id.DIALOG_AREA)(reading.option)
    page.edit(Input(Id.COLUMN_TYPE.each, "value"), notice=notice, stale=Id.DIALOG_AREA)(reading.column_type)
    page.edit(Input(Id.OTHER_READING.each, "n_clicks"), notice=notice)(reading.other_reading)

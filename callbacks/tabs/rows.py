"""The Rows tab. Its grid fetches a block of rows at a time."""

from typing import Any

from dash import Input, Output, State
from pydantic import BaseModel, ValidationError

from ...components.controls import Children
from ...components.figures.look import Look
from ...components.ids import Id
from ...components.panels.rows import rows_panel, rows_tools
from ...services.base.errors import InputError
from ...services.hosting.jobs import Pending
from ...services.recipes.analysis import Analysis
from ...services.summaries.row_filters import RowFilter
from ...services.summaries.rows import columns_left_out, flagged_page, headings
from ...services.workspace.editing import decisions, views
from ...services.workspace.workspace import OpenAnalysis
from ..page import Page
from .tab import Tab


class _Order(BaseModel):
    colId: str | None = None
    sort: str | None = None


class _Block(BaseModel):
    """The part of AG Grid's request that matters here."""

    startRow: int
    endRow: int
    sortModel: list[_Order] | None = None
    filterModel: dict[str, RowFilter] | None = None


class _Entry(BaseModel):
    row: int


def _draw(opened: OpenAnalysis, look: Look) -> Children:
    focus = opened.focus
    return rows_panel(headings(focus), columns_left_out(focus), focus.view.all_rows, opened.outcome.decisions, look)


def _register(page: Page) -> None:
    @page.app.callback(
        Output(Id.GRID, "getRowsResponse"),
        Input(Id.GRID, "getRowsRequest"),
        State(Id.ANALYSIS, "data"),
        prevent_initial_call=True,
    )
    def fetch_rows(wanted: Any, analysis: Any) -> dict[str, Any]:
        try:
            block, focus = _Block.model_validate(wanted), page.visit(analysis).opened.focus
            order = (block.sortModel or [_Order()])[0]
            span, descending = (block.startRow, block.endRow), order.sort == "desc"
            rows, count = flagged_page(focus, *span, order.colId, descending, block.filterModel)
        except (InputError, ValidationError, Pending):
            rows, count = [], 0  # the drawing says why
        return {"rowData": rows, "rowCount": count}

    @page.edit(Input(Id.GRID, "selectedRows"))
    def select(opened: OpenAnalysis, entries: list[_Entry]) -> Analysis:
        return views.select(opened, [entry.row for entry in entries])

    @page.edit(Input(Id.UNDECIDE.each, "n_clicks"))
    def undecide(opened: OpenAnalysis, row: int) -> Analysis:
        return decisions.undecide(opened, [row])


TAB = Tab(
    "rows", "Rows", _draw, lambda opened: opened.focus.all_steps or opened.focus.step.enabled, rows_tools, _register
)

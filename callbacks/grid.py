"""Feeds the grid of flagged rows, a block at a time."""

from typing import Any

from dash import ClientsideFunction, Dash, Input, Output, State
from pydantic import BaseModel, ValidationError

from ..components.ids import Id
from ..services.base.errors import InputError
from ..services.hosting.jobs import Pending
from ..services.summaries.rows import flagged_page
from ..services.workspace.workspace import Workspace
from .session import Session
from .web.access import workspace_for


class _Order(BaseModel):
    colId: str | None = None
    sort: str | None = None


class _Block(BaseModel):
    """The part of AG Grid's request that matters here."""

    startRow: int
    endRow: int
    sortModel: list[_Order] | None = None


def register(app: Dash, workspace: Workspace) -> None:
    app.clientside_callback(
        ClientsideFunction("outlierlab", "rowsSelected"), Input(Id.GRID, "selectedRows"), prevent_initial_call=True
    )

    @app.callback(
        Output(Id.GRID, "getRowsResponse"),
        Input(Id.GRID, "getRowsRequest"),
        State(Id.REPLY, "data"),
        prevent_initial_call=True,
    )
    def fetch_rows(wanted: dict[str, Any], reply: dict[str, Any]) -> dict[str, Any]:
        try:
            block = _Block.model_validate(wanted)
            order = (block.sortModel or [_Order()])[0]
            focus = workspace_for(workspace).open(Session.checked(reply.get("session")).open_analysis).focus
            rows, count = flagged_page(focus, block.startRow, block.endRow, order.colId, order.sort == "desc")
        except (InputError, ValidationError, Pending):
            rows, count = [], 0  # the screen callback says why
        return {"rowData": rows, "rowCount": count}

"""Feeds the grid of flagged rows, a block at a time."""

from typing import Any

from dash import ClientsideFunction, Dash, Input, Output, State

from ..components.ids import Id
from ..services.analysis import Analysis
from ..services.errors import InputError
from ..services.jobs import Pending
from ..services.summaries.rows import flagged_page
from ..services.workbench import Workbench
from .web.access import desk_for


def register(app: Dash, bench: Workbench) -> None:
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
        order = (wanted.get("sortModel") or [{}])[0]
        try:
            focus = desk_for(bench).open(Analysis.checked(reply["session"]["analysis"])).focus
            start, stop = int(wanted["startRow"]), int(wanted["endRow"])
            rows, count = flagged_page(focus, start, stop, order.get("colId"), order.get("sort") == "desc")
        except (InputError, Pending):
            rows, count = [], 0  # the screen callback says why
        return {"rowData": rows, "rowCount": count}

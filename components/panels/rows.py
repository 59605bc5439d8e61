"""The Rows tab: the flagged rows, and the decisions that people have made."""

from collections.abc import Mapping, Sequence

import dash_ag_grid as dag
from dash import html

from ...services.recipes.recipe import Decision
from ...services.summaries.rows import Heading
from ..controls import Children, button, do, hint
from ..ids import Id
from ..tables import html_table

_DECISIONS_LISTED = 100
_WIDTHS = {"row": 96, "column": 130, "score": 100, "old": 120, "new": 130, "fact0": 170, "fence": 150, "decision": 180}
_OPTIONS = {
    "rowSelection": {"mode": "multiRow", "headerCheckbox": False, "enableClickSelection": True},
    "cacheBlockSize": 100,
    "maxBlocksInCache": 20,
    "maxConcurrentDatasourceRequests": 1,
    "pagination": True,
    "paginationPageSize": 100,
    "paginationPageSizeSelector": False,
    "suppressMultiSort": True,
    "animateRows": False,
    "rowHeight": 32,
    "headerHeight": 36,
    "localeText": {"noRowsToShow": "Nothing is flagged."},
}


def rows_panel(headings: Mapping[str, Heading], decisions: Sequence[Decision]) -> Children:
    columns = [
        {"field": field, "headerName": name.text, "initialWidth": _WIDTHS.get(field, 150), "cellDataType": False}
        for field, name in headings.items()
    ]
    grid = dag.AgGrid(
        id=Id.GRID,
        rowModelType="infinite",
        columnDefs=columns,
        defaultColDef={"sortable": True, "suppressMovable": True},
        dashGridOptions=_OPTIONS,
        style={"height": "100%"},
    )
    parts = [
        hint("Worst first. Select rows to see why they are flagged, and to keep them or mark them as outliers."),
        html.Div(grid, className="grid"),
    ]
    return [*parts, _decisions(decisions)] if decisions else parts


def _decisions(decisions: Sequence[Decision]) -> html.Details:
    rows = [
        [f"{d.row:,}", d.verdict.capitalize(), d.reason, button("Clear", do("undecide", rows=[d.row]), "btn-quiet")]
        for d in decisions[:_DECISIONS_LISTED]
    ]
    table = html_table("Decisions made by hand", ["Row", "Decision", "Reason", ""], rows, kind="words")
    rest = [hint(f"The first {_DECISIONS_LISTED} are listed. The ledger has them all.")] * (len(decisions) > len(rows))
    return html.Details(
        [html.Summary(f"Decisions made by hand ({len(decisions):,})"), table, *rest], className="decisions"
    )

"""The Rows tab: the flagged rows, and the decisions that people have made."""

from collections.abc import Mapping, Sequence

import dash_ag_grid as dag
from dash import html

from ...services.base.wording import counted
from ...services.recipes.analysis import View
from ...services.recipes.recipe import Decision
from ...services.summaries.rows import Heading
from ..controls import Children, button, hint, switch
from ..figures.look import Look
from ..ids import Id
from ..tables import html_table

_DECISIONS_LISTED = 100
_WIDTHS = {"row": 110, "step": 100, "score": 110, "old": 130, "fact0": 190, "decision": 180}
_FILTERS = {"number": "agNumberColumnFilter", "text": "agTextColumnFilter"}
_OPTIONS = {
    "rowSelection": {"mode": "multiRow", "headerCheckbox": False, "enableClickSelection": True},
    "selectionColumnDef": {"pinned": "left", "width": 38},
    "cacheBlockSize": 100,
    "maxBlocksInCache": 20,
    "maxConcurrentDatasourceRequests": 1,
    "pagination": True,
    "paginationPageSize": 100,
    "paginationPageSizeSelector": False,
    "suppressMultiSort": True,
    "animateRows": False,
    "localeText": {"noRowsToShow": "Nothing is flagged.", "noMatchingRows": "No row meets the filters."},
}


def rows_panel(
    headings: Mapping[str, Heading], left_out: int, all_rows: bool, decisions: Sequence[Decision], look: Look
) -> Children:
    columns = [
        {"field": field, "headerName": heading.text, "filter": _FILTERS.get(heading.filter or "", False)}
        | {"width": round(_WIDTHS.get(field, 150) * look.size), "pinned": "left" if field == "row" else None}
        for field, heading in headings.items()
    ]
    one_condition = {"maxNumConditions": 1, "buttons": ["reset"]}
    grid = dag.AgGrid(
        id=Id.GRID,
        rowModelType="infinite",
        columnDefs=columns,
        defaultColDef={"sortable": True, "suppressMovable": True, "cellDataType": False, "filterParams": one_condition},
        dashGridOptions=_OPTIONS | {"rowHeight": round(32 * look.size), "headerHeight": round(36 * look.size)},
        style={"height": "100%"},
    )
    order = "In the file's order." if all_rows else "Worst first."
    rest = f" {counted(left_out, 'more column')} can be seen in a selected row's card." * bool(left_out)
    return [
        hint(f"{order} Select rows to see why they are flagged, and to keep them or mark them as outliers.{rest}"),
        html.Div(grid, className="grid"),
        *([_decisions(decisions)] if decisions else []),
    ]


def rows_tools(view: View) -> Children:
    return [switch(Id.VIEW.of("all_rows"), "All rows", view.all_rows, "Lists the rows that are not flagged too")]


def _decisions(decisions: Sequence[Decision]) -> html.Details:
    rows = [
        [f"{d.row:,}", d.verdict.capitalize(), d.reason, button("Clear", Id.UNDECIDE.of(d.row), "btn-quiet")]
        for d in decisions[:_DECISIONS_LISTED]
    ]
    table = html_table("Decisions made by hand", ["Row", "Decision", "Reason", ""], rows, kind="words")
    rest = [hint(f"The first {_DECISIONS_LISTED} are listed. The ledger has them all.")] * (len(decisions) > len(rows))
    return html.Details(
        [html.Summary(f"Decisions made by hand ({len(decisions):,})"), table, *rest], className="decisions"
    )

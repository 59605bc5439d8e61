"""The kind of detector that judges a value by its neighbours in time."""

from typing import Any

from ..base.parameters import Parameter, Params
from ..tables.finding_time import find_time, time_from
from ..tables.table import Table
from .detector import Detector
from .settings import DetectorSettings

_NUMBERS = {
    "plain": "Plain numbers",
    "yyyymm": "Months, as 202604",
    "yyyymmdd": "Days, as 20260413",
    "seconds": "Seconds since 1970",
    "milliseconds": "Milliseconds since 1970",
}


def _column(name: str, label: str, help: str, *kinds: str, none: str = "None") -> Parameter:
    return Parameter(name, label, help, None, kind="column", choices={"": none}, column_kinds=kinds)


class AlongTime(Detector):
    has_fences = has_expected = along_time = True
    view = "time"
    no_plain_form = "it judges each row by its neighbours in time"
    parameters: tuple[Parameter, ...] = (
        _column(
            "order_by",
            "Order by",
            "Dates, years, periods such as 2020 Q1, or any number.",
            "date",
            "number",
            "text",
            none="File order",
        ),
        _column("month", "Month, quarter or week", "If the rows are ordered by years.", "number", "text"),
        _column("day", "Day of the month", "If the months have one.", "number"),
        _column("time_of_day", "Time of day", "The column with the hours, if the dates have none.", "text", "number"),
        Parameter(
            "numbers",
            "Numbers stand for",
            "If the rows are ordered by numbers.",
            "plain",
            kind="choice",
            choices=_NUMBERS,
        ),
    )

    def default_params(self, table: Table, given: Params) -> dict[str, Any]:
        return (time_from(table, given["order_by"]) if "order_by" in given else find_time(table))._asdict()

    def edited(self, step: DetectorSettings, values: Params, column: str, table: Table) -> dict[str, Any]:
        following = self.default_params(table, values) if "order_by" in values else {}
        return {"params": {**step.params, **following, **values}}

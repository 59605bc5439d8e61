"""The kind of detector that judges a value by its neighbours in time."""

from typing import Any

from ..base.parameters import Parameter, Params
from ..tables.table import Table
from .detector import Detector
from .settings import DetectorSettings


class AlongTime(Detector):
    has_fences = has_expected = along_time = True
    view = "time"
    no_plain_form = "it judges each row by its neighbours in time"
    parameters: tuple[Parameter, ...] = (
        Parameter("order_by", "Order by", "A date or number column.", None, kind="column", choices={"": "File order"}),
        Parameter(
            "time_of_day",
            "Time of day",
            "The column with the hours, if the dates have none.",
            None,
            kind="column",
            choices={"": "None"},
            column_kinds=("text", "number"),
        ),
    )

    def edited(self, step: DetectorSettings, values: Params, column: str, table: Table) -> dict[str, Any]:
        following = self.default_params(table, values) if "order_by" in values else {}
        return {"params": {**step.params, **following, **values}}

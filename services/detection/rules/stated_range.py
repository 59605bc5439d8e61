"""The range rule: bounds that the user states, applied exactly."""

from typing import Any

import numpy as np

from ...base.errors import InputError
from ...base.parameters import Parameter, Params
from ...base.wording import exact
from ...stats.sorted_values import SortedValues
from ...tables.table import Table
from ..explanations import Advice
from ..flags import End
from ..settings import DetectorSettings
from .rule import Fences, Rule


class StatedRange(Rule):
    name = "range"
    label = "Range"
    common = True
    help = "Your own limits for each column, such as age from 0 to 110."
    moves = {"lower": "lower", "upper": "upper"}  # noqa: RUF012
    stated = True
    parameters = (
        Parameter("lower", "Lower bound", "Leave empty for no limit.", None),
        Parameter("upper", "Upper bound", "Leave empty for no limit.", None),
    )

    def check(self, params: Params) -> None:
        lower, upper = params["lower"], params["upper"]
        if lower is not None and upper is not None and lower > upper:
            raise InputError(f"Lower bound {exact(lower)} is above upper bound {exact(upper)}.")

    def fences(self, ordered: SortedValues, params: Params) -> Fences:
        lower = -np.inf if params["lower"] is None else params["lower"]
        upper = np.inf if params["upper"] is None else params["upper"]
        return Fences.everywhere(ordered, lower, upper)

    def edited(self, step: DetectorSettings, values: Params, column: str, table: Table) -> dict[str, Any]:
        return {
            "bounds": step.bounds | {column: {**step.params_for(column), **values}},
            "columns": (*step.columns, column),
        }

    def describe(self, params: Params) -> str:
        return "outside a stated range"

    def advice(self, name: str, ordered: SortedValues, params: Params, fences: Fences) -> Advice | None:
        unset = params["lower"] is None and params["upper"] is None
        return Advice(text=f"{name} has no bounds yet. Enter a lower or an upper bound.") if unset else None

    def setting_for(self, ordered: SortedValues, params: Params, end: End, position: float) -> float:
        spread = float(ordered.quantile(0.9)[0] - ordered.quantile(0.1)[0]) or abs(position) or 1.0
        return round(position, 2 - int(np.floor(np.log10(spread))))

"""The quantile rule: a fixed share of each tail."""

import numpy as np

from ...base.errors import InputError
from ...base.parameters import Parameter, Params
from ...base.wording import exact
from ...stats.sorted_values import SortedValues
from .rule import End, Fences, Rule


class Quantile(Rule):
    name = "quantile"
    label = "Quantile"
    help = "A fixed share at each end. Always flags that share, even in clean data."
    moves = {"lower": "lower", "upper": "upper"}  # noqa: RUF012
    parameters = (
        Parameter(
            "lower", "Lower quantile", "0.05 flags the lowest 5%.", 0.05, minimum=0, maximum=1, slider=(0, 0.25, 0.005)
        ),
        Parameter(
            "upper", "Upper quantile", "0.95 flags the highest 5%.", 0.95, minimum=0, maximum=1, slider=(0.75, 1, 0.005)
        ),
    )

    def check(self, params: Params) -> None:
        if params["lower"] >= params["upper"]:
            lower, upper = exact(params["lower"]), exact(params["upper"])
            raise InputError(f"Lower quantile {lower} must be below upper quantile {upper}.")

    def fences(self, ordered: SortedValues, params: Params) -> Fences:
        lower, upper = ordered.quantile(params["lower"]), ordered.quantile(params["upper"])
        return Fences.where(upper > lower, lower, upper)

    def describe(self, params: Params) -> str:
        return f"outside the {exact(100 * params['lower'])}% and {exact(100 * params['upper'])}% quantiles"

    def setting_for(self, ordered: SortedValues, params: Params, end: End, position: float) -> float:
        values = ordered.values
        above = min(max(int(values.searchsorted(position)), 1), len(values) - 1)
        share = float(np.interp(position, values[above - 1 : above + 1], [above - 1, above])) / max(len(values) - 1, 1)
        return round(share, 3 if 0.01 < share < 0.99 else 5)

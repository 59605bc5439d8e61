"""The z-score rule: the mean plus or minus a multiple of the standard deviation."""

import math

import numpy as np

from ...base.parameters import Params
from ...base.values import Floats
from ...base.wording import exact
from ...stats.distribution import Distribution
from ...stats.sorted_values import SortedValues
from ..explanations import Advice
from .rule import Fences, Rule, multiplier


def _mean_and_sd(values: Floats) -> tuple[float, float]:
    statistics = Distribution(values).statistics
    return statistics.mean, statistics.sd


class ZScore(Rule):
    name = "zscore"
    label = "Z-score"
    common = True
    help = "Far from the mean. For bell-shaped data; one huge value can hide others."
    parameters = (multiplier(3.0, "Standard deviations from the mean. Higher flags fewer.", most=6, more=2.5, fewer=4),)

    def fences(self, ordered: SortedValues, params: Params) -> Fences:
        mean, sd = ordered.remember("mean and sd", lambda: ordered.each(_mean_and_sd, (np.nan, np.nan))).T
        with np.errstate(over="ignore"):
            reach = params["threshold"] * sd
            return Fences.computed(sd > 0, mean - reach, mean + reach)

    def describe(self, params: Params) -> str:
        return f"more than {exact(params['threshold'])} standard deviations from the mean"

    def advice(self, name: str, ordered: SortedValues, params: Params, fences: Fences) -> Advice | None:
        count = len(ordered.values)
        # Shiffler (1988): among n values no z-score exceeds (n - 1) / sqrt(n).
        if np.isfinite(fences.upper[0]) and (count - 1) / math.sqrt(count) <= params["threshold"]:
            reach = f"can never reach a z-score of {exact(params['threshold'])}"
            return Advice(
                text=f"In {name}, {count} values {reach}, however far out one lies. MAD can find it.", better="mad"
            )
        return super().advice(name, ordered, params, fences)

"""Tukey's fences: the quartiles, pushed out by a multiple of the distance between them."""

import numpy as np

from ...base.parameters import Params
from ...base.wording import exact
from ...stats.sorted_values import SortedValues
from .rule import Fences, Rule, multiplier


class Iqr(Rule):
    name = "iqr"
    label = "IQR"
    common = True
    help = "The classic boxplot rule. Flags a lot when the data has a long tail."
    parameters = (multiplier(1.5, "Box widths beyond the box. Higher flags fewer.", most=6, more=1, fewer=3),)

    def fences(self, ordered: SortedValues, params: Params) -> Fences:
        q1, q3 = ordered.remember("quartiles", lambda: (ordered.quantile(0.25), ordered.quantile(0.75)))
        with np.errstate(over="ignore"):
            reach = params["threshold"] * (q3 - q1)
            return Fences.computed(q3 > q1, q1 - reach, q3 + reach)

    def describe(self, params: Params) -> str:
        return f"more than {exact(params['threshold'])} interquartile ranges beyond the quartiles"

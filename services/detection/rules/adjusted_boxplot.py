"""The adjusted boxplot of Hubert and Vandervieren (2008): Tukey's fences, leaning the way the data leans."""

import numpy as np

from ...base.parameters import Params
from ...base.wording import exact
from ...stats.sorted_values import SortedValues
from .iqr import Iqr
from .medcouple import medcouples
from .rule import Fences, Rule


class AdjustedBoxplot(Rule):
    name = "adjusted-boxplot"
    label = "Adjusted boxplot"
    help = "The boxplot rule, with more room on the side of a long tail and less on the other."
    parameters = Iqr.parameters

    def fences(self, ordered: SortedValues, params: Params) -> Fences:
        q1, q3 = ordered.remember("quartiles", lambda: (ordered.quantile(0.25), ordered.quantile(0.75)))
        lean = ordered.remember("medcouple", lambda: medcouples(ordered.only(q3 > q1)))
        below, above = np.exp(np.where(lean >= 0, [-4 * lean, 3 * lean], [-3 * lean, 4 * lean]))
        with np.errstate(over="ignore"):
            reach = params["threshold"] * (q3 - q1)
            return Fences.computed(q3 > q1, q1 - below * reach, q3 + above * reach)

    def describe(self, params: Params) -> str:
        ranges = f"{exact(params['threshold'])} interquartile ranges"
        return f"more than {ranges} beyond the quartiles, adjusted for skew by the medcouple"

"""The MAD rule: the median plus or minus a multiple of the median absolute deviation."""

import numpy as np

from ...base.parameters import Params
from ...base.values import Floats, Ints
from ...base.wording import exact
from ...stats.sorted_values import SortedValues, first_where
from .ranks import value_at
from .rule import Fences, Rule, multiplier

MAD_TO_SD = 1.4826
"""Makes the MAD of a bell curve equal to its standard deviation."""


@np.errstate(all="ignore")
def _median_and_mad(ordered: SortedValues) -> tuple[Floats, Floats]:
    median, counts = ordered.quantile(0.5), ordered.counts
    low, high = (_distance_at(ordered, median, rank) for rank in ((counts - 1) // 2, counts // 2))
    return median, low / 2 + high / 2


def _distance_at(ordered: SortedValues, median: Floats, rank: Ints) -> Floats:
    """The distance from the median with that rank. The nearest values are a run, found by binary search."""

    def below(start: Ints) -> Floats:
        return median - value_at(ordered, start)

    def above(start: Ints) -> Floats:
        return value_at(ordered, start + rank) - median

    last = np.maximum(ordered.counts - 1 - rank, 0)
    start = first_where(np.zeros_like(last), last, lambda start: above(start) >= below(start))
    return np.minimum(*(np.maximum(below(at), above(at)) for at in (start, np.maximum(start - 1, 0))))


class Mad(Rule):
    name = "mad"
    label = "MAD"
    help = "Far from the median. Like the z-score, but huge values cannot hide each other."
    parameters = (
        multiplier(3.5, "Robust standard deviations from the median. Higher flags fewer.", most=8, more=2.5, fewer=5),
    )

    def fences(self, ordered: SortedValues, params: Params) -> Fences:
        if not len(ordered.values):
            return Fences.everywhere(ordered)
        median, mad = ordered.remember("median and mad", lambda: _median_and_mad(ordered))
        with np.errstate(all="ignore"):
            reach = params["threshold"] * MAD_TO_SD * mad
            return Fences.computed(mad > 0, median - reach, median + reach)

    def describe(self, params: Params) -> str:
        return f"more than {exact(params['threshold'])} scaled median absolute deviations from the median"

"""What Auto learns from a column, whatever the threshold. Sides are laid out as in `tails`."""

from dataclasses import dataclass, replace

import numpy as np

from ...base.values import Floats, Ints, Mask
from ...stats.sorted_values import SortedValues
from .likely_codes import without_codes
from .ranks import value_at
from .spikes import Thinned
from .tails import OUTWARDS, USUAL_REACH, Tails

_MOST_ROUNDS = 12
_COMMON = 300
"""A value is common if one row in this many has it."""
_RARE = 500
"""Zeros are rare if at most one row in this many has one."""
_SURE_OF_SIGN = 50
"""Fewer values than this can all be positive by chance."""


@dataclass(frozen=True, eq=False)
class Shape:
    values: Thinned
    """Without likely codes, and with each spike counted once."""
    step: Floats
    tails: Tails
    ratios: Tails
    towards_zero: Mask
    """The sides, such as the low side of prices, on which a hundredth of the usual is as odd as a hundred times."""
    before_code: Floats
    """How far from the median a fence may lie and still flag the codes, or NaN."""
    normal: Floats
    """The outermost value that fills too many rows ever to be an outlier, or NaN."""
    past_common: Floats | float = np.nan
    """How far from the median a fence must lie to spare the common values, or NaN."""

    @property
    def median(self) -> Floats:
        return self.tails.knots[0]

    def reach(self, score: float) -> Floats:
        """The outward position of each fence."""
        stretch = score / USUAL_REACH
        by_ratio = np.minimum(self.median * np.exp(-self.ratios.reach(score)) + self.step / 2, 0)
        reach = np.fmin(self.tails.reach(score), np.where(self.towards_zero, by_ratio, np.nan))
        reach = np.fmax(reach, self.median + self.past_common * stretch)
        return np.fmax(np.fmin(reach, self.median + self.before_code * max(stretch, 1)), self.normal)


def shape_of(ordered: SortedValues) -> Shape:
    """Some group must have a value."""
    return ordered.remember("shape", lambda: _shape(ordered))


@np.errstate(all="ignore")
def _shape(ordered: SortedValues) -> Shape:
    real = without_codes(ordered)
    values = Thinned.of(real)
    step = _step(values)
    tails = _search(values, step)
    end = _from_ends(real, 0 * real.counts)
    towards_zero = (end <= 0) & (_from_ends(real, real.counts // _RARE) < 0) & (real.counts >= _SURE_OF_SIGN)
    coded = np.array([real.starts - ordered.starts, ordered.stops - real.stops])
    code = value_at(real, np.array([0 * real.counts - 1, real.counts])) * OUTWARDS
    before_code = np.where(coded > 0, (end + code) / 2 - tails.knots[0], np.nan)
    # Outliers are never most of a column, even if they are codes.
    majority = np.where(2 * coded >= ordered.counts, _from_ends(ordered, ordered.counts // 2 - 1), np.nan)
    normal = np.fmax.reduce([majority, *(spike.value * OUTWARDS for spike in values.spikes)])
    shape = Shape(values, step, tails, tails.in_ratios(step), towards_zero, before_code, normal)
    return replace(shape, past_common=_past_common(shape))


def _from_ends(ordered: SortedValues, ranks: Ints) -> Floats:
    """The outward position of the values that many ranks in from each end."""
    return value_at(ordered, np.stack([ranks, ordered.counts - 1 - ranks], axis=-2)) * OUTWARDS


def _step(values: Thinned) -> Floats:
    """The distance from the middle value, or a spike, to the nearest different value."""
    middle = values.at((values.counts - 1) // 2)
    step = np.full(len(middle), np.inf)
    for value in (middle, *(spike.value for spike in values.spikes)):
        first, last = values.ranks(value, value)
        step = np.fmin(step, np.where(first > 0, value - values.at(first - 1), np.inf))
        step = np.fmin(step, np.where(last < values.counts - 1, values.at(last + 1) - value, np.inf))
    # In nine 5s and a 500, the only gap leads to the outlier, and the size of 5 is all there is to go by.
    usual = value_at(values.ordered, (values.ordered.counts - 1) // 2)
    tied = np.ptp(_from_ends(values.ordered, (values.ordered.counts + 6) // 8) * OUTWARDS, axis=0) == 0
    step = np.where(tied & (usual != 0), np.minimum(step, np.abs(usual)), step)
    return np.maximum(step, 4 * np.spacing(np.abs(middle)))


def _search(values: Thinned, step: Floats) -> Tails:
    """Starts from the middle and takes in whatever its own fences allow, until they allow no more.

    A long tail is taken in bit by bit, while a cluster beyond a gap never gets to stretch the fences.
    """
    first, last = values.ranks(*_start(values))
    for _ in range(_MOST_ROUNDS):
        tails = Tails.of(values, first, last, step)
        lower, upper = tails.reach(USUAL_REACH) * OUTWARDS
        start, end = values.ranks(lower, upper)
        start, end = np.minimum(start, first), np.maximum(end, last)
        # Each group stops on its own, so that its fences do not depend on the other groups.
        growing = (first - start + end - last > (last - first) // 2000) & (lower <= upper)
        if not growing.any():
            break
        first, last = np.where(growing, start, first), np.where(growing, end, last)
    return tails


def _start(values: Thinned) -> tuple[Floats, Floats]:
    """The middle three quarters of the rows and half as far again; a cluster larger than the rest is a segment."""
    counts, rows = values.counts, values.ordered.counts
    spare = np.minimum((rows + 6) // 8, (counts + 1) // 4)
    least, low, high, most = values.at(np.array([0 * counts, spare, counts - 1 - spare, counts - 1]))
    # Of three values the middle is a single one, so its nearer neighbour joins it.
    margin = np.where(counts == 3, 2 * np.minimum(low - least, most - high), high / 2 - low / 2)
    start = np.array([margin - low, high + margin])
    for spike in values.spikes:
        # Counted once, a spike could be outvoted by a few slips of itself.
        few = np.maximum(np.maximum(rows // 20, 1), np.minimum(counts // 2, rows // 8))
        near = spike.value * OUTWARDS + np.where(spike.value == 0, np.nan, 10 * np.abs(spike.value))
        start = np.fmin(start, np.maximum(_from_ends(values.ordered, few), near))
    return np.minimum(-start[0], start[1]), start[1]


def _past_common(shape: Shape) -> Floats | float:
    """Widens the fences for values that are part of the column's scale, however unusual."""
    values = shape.values
    fence = shape.reach(USUAL_REACH)
    across = values.at(np.arange(65)[:, None] * (values.counts - 1) // 64)
    few_values = (across[1:] != across[:-1]).sum(axis=0) <= np.minimum(16, values.counts // 4)
    common = _common_beyond(values.ordered, fence)
    if not (few_values.any() or len(common)):
        return np.nan
    just_beyond = shape.median + 1.25 * (fence - shape.median)
    edge = values.at(np.array(values.ranks(*fence * OUTWARDS))) * OUTWARDS
    # Pack sizes and price lists go up in steps of about double: 24, 48, 100.
    for value in common:
        limit = np.fmax(just_beyond, np.where(few_values, edge + 2.1 * edge.sum(axis=0), np.nan))
        edge = np.where(value <= limit, value, edge)
    # The rare 1 of a rating from 1 to 10 is joined to the rest by an unbroken scale.
    for _ in range(_MOST_ROUNDS):
        reached = values.at(np.array(values.ranks(*(edge + 1.01 * shape.step) * OUTWARDS))) * OUTWARDS
        joined = few_values & (reached > edge)
        if not joined.any():
            break
        edge = np.where(joined, reached, edge)
    return np.where(edge > fence, (edge - shape.median) * 1.02 + shape.step / 2, np.nan)


def _common_beyond(ordered: SortedValues, fence: Floats) -> Floats:
    """Common values beyond the fences, innermost first, a layer each; NaN where a side of a group has none."""
    ranks = ordered.counts * np.array([[32], [24], [16], [12], [8], [6], [4], [3], [2], [1], [0]]) // _COMMON
    run_ends = ranks + np.maximum(ordered.counts // _COMMON, 2)
    probes = _from_ends(ordered, ranks)
    common = (probes > fence) & (probes == _from_ends(ordered, run_ends)) & (run_ends < ordered.counts)[:, None]
    return np.where(common, probes, np.nan)[common.any(axis=(1, 2))]

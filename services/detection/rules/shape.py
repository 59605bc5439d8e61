"""What Auto learns from a column, whatever the threshold. Sides are laid out as in `tails`."""

from dataclasses import dataclass, replace

import numpy as np

from ...base.values import Floats, Ints, Mask
from ...stats.sorted_values import SortedValues
from .likely_codes import without_codes
from .point_masses import Thinned
from .ranks import value_at
from .tails import OUTWARDS, Tails

DEFAULT_THRESHOLD = 3.5
"""In normal scores. A bell curve has 1 value in 2,000 further out."""

_MOST_ROUNDS, _LEAST_GAIN = 12, 0.0005
"""A search ends after this many rounds, or with one that adds less than this share to its values."""
_ERROR_FACTOR = 20
"""Values this many times larger or smaller than the quartiles may be errors, even in up to a quarter of the rows."""
_ZEROS_FOR_STRAYS = (20, 80, 180, 320)
"""Zeros that it takes to make 1, 2, 3 or 4 other values strays. More are the thing measured, as bills are."""
_RARE_ZERO, _COMMON = 500, 300
"""One row in so many. Rarer zeros may be errors among amounts; a commoner value may be part of the column's scale."""
_PROBES, _FEW_VALUES = 64, 16
"""A column is discrete if that many of its quantiles show no more than this many steps."""
_NEAR_FENCE = 1.25
"""Common values are spared up to this many times the fence's distance from the median."""
_NEXT_SIZE = 2.1
"""Pack sizes and price lists go on by up to about twice their range so far: 24, 48, 100."""


@dataclass(frozen=True, eq=False)
class Shape:
    values: Thinned
    """Without likely codes, and with each point mass counted once."""
    resolution: Floats
    tails: Tails
    log_tails: Tails
    towards_zero: Mask
    """The sides, such as the low side of prices, on which a hundredth of the usual is as odd as a hundred times."""
    before_code: Floats
    """How far from the median a fence may lie and still flag the codes, or NaN."""
    inlier: Floats
    """The outermost value that fills too many rows ever to be an outlier, or NaN."""
    past_common: Floats | float = np.nan
    """How far from the median a fence must lie to spare the common values, or NaN."""

    @property
    def median(self) -> Floats:
        return self.tails.quantiles[0]

    def fences(self, threshold: float = DEFAULT_THRESHOLD) -> Floats:
        """The outward position of each fence."""
        stretch = threshold / DEFAULT_THRESHOLD
        in_logs = np.minimum(self.median * np.exp(-self.log_tails.at(threshold)) + self.resolution / 2, 0)
        fences = np.fmin(self.tails.at(threshold), np.where(self.towards_zero, in_logs, np.nan))
        fences = np.fmax(fences, self.median + self.past_common * stretch)
        return np.fmax(np.fmin(fences, self.median + self.before_code * max(stretch, 1)), self.inlier)


def shape_of(ordered: SortedValues) -> Shape:
    """Some group must have a value."""
    return ordered.remember("shape", lambda: _shape(ordered))


@np.errstate(all="ignore")
def _shape(ordered: SortedValues) -> Shape:
    real = without_codes(ordered)
    values, ends = Thinned.of(real), _from_ends(real, 0 * real.counts)
    usual = value_at(real, (real.counts - 1) // 2)
    constant = _nearly_constant(real, usual)
    # In nine 5s and a 500, the only gap leads to the outlier, and the size of 5 is all there is to go by. Zero has no
    # size, so it is given that of a count.
    size = np.where(usual == 0, np.where(constant, 1, np.inf), np.abs(usual))
    resolution = _resolution(values, size)
    start = np.maximum(_start(values, np.where(constant, size, np.nan)), usual * OUTWARDS)
    tails = _forward_search(values, start, resolution)
    towards_zero = (ends <= 0) & (_from_ends(real, real.counts // _RARE_ZERO) < 0)
    coded = np.array([real.starts - ordered.starts, ordered.stops - real.stops])
    code = value_at(real, np.array([0 * real.counts - 1, real.counts])) * OUTWARDS
    before_code = np.where(coded > 0, (ends + code) / 2 - tails.quantiles[0], np.nan)
    # Outliers are never most of a column, even if they are codes.
    majority = np.where(2 * coded >= ordered.counts, _from_ends(ordered, ordered.counts // 2 - 1), np.nan)
    inlier = np.fmax.reduce([majority, *(mass.value * OUTWARDS for mass in values.masses)])
    shape = Shape(values, resolution, tails, tails.in_logs(resolution), towards_zero, before_code, inlier)
    return replace(shape, past_common=_past_common(shape))


def _from_ends(ordered: SortedValues, ranks: Ints) -> Floats:
    """The outward position of the values that many ranks in from each end."""
    return value_at(ordered, np.stack([ranks, ordered.counts - 1 - ranks], axis=-2)) * OUTWARDS


def _nearly_constant(real: SortedValues, usual: Floats) -> Mask:
    same = real.between(usual, usual).counts
    most_others = np.where(usual == 0, np.searchsorted(_ZEROS_FOR_STRAYS, same, "right"), np.rint(real.counts / 8))
    return real.counts - same <= most_others


def _resolution(values: Thinned, most: Floats) -> Floats:
    """The distance from the middle value to the nearest different one, but more than rounding noise."""
    middle = values.at((values.counts - 1) // 2)
    first, last = values.ranks(middle, middle)
    gaps = np.abs(values.at(np.array([first - 1, last + 1])) - middle)
    gap = np.where([first > 0, last < values.counts - 1], gaps, np.inf).min(axis=0)
    return np.maximum(np.minimum(gap, most), 4 * np.spacing(np.abs(middle)))


def _start(values: Thinned, size: Floats) -> Floats:
    """The middle three quarters and half as far again, less what is of another order than the quartiles or `size`."""
    counts = values.counts
    ranks = np.minimum([(counts + 6) // 8, counts], (counts + 1) // 4)
    octile, quartile = values.at(np.stack([ranks, counts - 1 - ranks], axis=1)) * OUTWARDS
    largest = _ERROR_FACTOR * np.fmin(size, np.abs(quartile).max(axis=0))
    return np.minimum(octile + (octile / 2).sum(axis=0), np.where(octile < 0, quartile / _ERROR_FACTOR, largest))


def _forward_search(values: Thinned, start: Floats, resolution: Floats) -> Tails:
    """Fits the values within `start`, and takes in whatever their fences allow, until they allow no more.

    A long tail is taken in bit by bit, while a cluster beyond a gap never gets to stretch the fences.
    """
    first, last = values.ranks(*start * OUTWARDS)
    for _ in range(_MOST_ROUNDS):
        tails = Tails.of(values, first, last, resolution)
        lower, upper = tails.at(DEFAULT_THRESHOLD) * OUTWARDS
        low, high = values.ranks(lower, upper)
        low, high = np.minimum(low, first), np.maximum(high, last)
        # Each group stops on its own, so that its fences do not depend on the other groups.
        growing = (first - low + high - last > _LEAST_GAIN * (last - first)) & (lower <= upper)
        if not growing.any():
            break
        first, last = np.where(growing, low, first), np.where(growing, high, last)
    return tails


def _past_common(shape: Shape) -> Floats | float:
    """Widens the fences for values that are part of the column's scale, however unusual."""
    values, fences = shape.values, shape.fences()
    steps = np.count_nonzero(np.diff(values.quantiles(_PROBES), axis=0), axis=0)
    discrete = steps <= np.minimum(_FEW_VALUES, values.counts // 4)
    common = _common_beyond(values.ordered, fences)
    if not (discrete.any() or len(common)):
        return np.nan
    near = shape.median + _NEAR_FENCE * (fences - shape.median)
    edge = values.at(np.array(values.ranks(*fences * OUTWARDS))) * OUTWARDS
    for value in common:
        limit = np.fmax(near, np.where(discrete, edge + _NEXT_SIZE * edge.sum(axis=0), np.nan))
        edge = np.where(value <= limit, value, edge)
    # The rare 1 of a rating from 1 to 10 is joined to the rest by an unbroken scale. The 1.01 allows for rounding.
    for _ in range(_MOST_ROUNDS):
        reached = values.at(np.array(values.ranks(*(edge + 1.01 * shape.resolution) * OUTWARDS))) * OUTWARDS
        joined = discrete & (reached > edge)
        if not joined.any():
            break
        edge = np.where(joined, reached, edge)
    return np.where(edge > fences, edge - shape.median + shape.resolution / 2, np.nan)


def _common_beyond(ordered: SortedValues, fences: Floats) -> Floats:
    """Common values beyond the fences, innermost first, a layer each; NaN where a side of a group has none."""
    ranks = ordered.counts * np.arange(_COMMON // 8, -1, -1)[:, None] // _COMMON
    run_ends = ranks + np.maximum(ordered.counts // _COMMON, 2)
    probes = _from_ends(ordered, ranks)
    common = (probes > fences) & (probes == _from_ends(ordered, run_ends)) & (run_ends < ordered.counts)[:, None]
    return np.where(common, probes, np.nan)[common.any(axis=(1, 2))]

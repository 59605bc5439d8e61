"""A column's box and histogram, before and after, on one axis."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ..base.values import Floats, Ints
from ..stats.distribution import Distribution, Statistics
from ..tables.column import Column
from .axis import Axis, axis_for
from .focus import Focus

_MOST_POINTS = 120


@dataclass(frozen=True, eq=False)
class Box:
    """Whiskers end at the last value within 1.5 box widths, whatever rule is in use."""

    statistics: Statistics
    whiskers: tuple[float, float]
    points: Floats
    """Values beyond the whiskers, thinned to about one per few pixels. The extremes are always among them."""


@dataclass(frozen=True, eq=False)
class BoxAndBins:
    box: Box
    counts: Ints
    """Below the axis, in each bin, and above the axis."""


@dataclass(frozen=True, eq=False)
class Stretch:
    """The part of a histogram that lies between two values."""

    counts: Ints
    lower: float = -math.inf
    upper: float = math.inf


@dataclass(frozen=True, eq=False)
class BeforeAfter:
    name: str
    axis: Axis
    before: BoxAndBins
    after: BoxAndBins
    after_stretches: list[Stretch]
    """`after.counts`, cut at the fences."""
    fences: tuple[float, float] | None
    sides: tuple[str, str]


def box_of(distribution: Distribution, axis: Axis, most_points: int = _MOST_POINTS) -> Box:
    statistics, count = distribution.statistics, distribution.count
    if not count:
        return Box(statistics, (np.nan, np.nan), np.empty(0))
    reach = 1.5 * (statistics.q3 - statistics.q1)
    first, stop = int(distribution.rank(statistics.q1 - reach)), int(distribution.rank(statistics.q3 + reach, "right"))
    grid = axis.scale.value(np.linspace(axis.positions[0], axis.positions[-1], most_points))
    ranks = np.unique([0, *distribution.rank(grid).clip(max=count - 1), count - 1])
    values = distribution.at([first, stop - 1, *ranks[(ranks < first) | (ranks >= stop)]])
    return Box(statistics, (min(values[0], statistics.q1), max(values[1], statistics.q3)), np.unique(values[2:]))


def box_and_bins(distribution: Distribution, axis: Axis) -> BoxAndBins:
    return BoxAndBins(box_of(distribution, axis), distribution.histogram(axis.edges))


def stretches(distribution: Distribution, counts: Ints, fences: list[tuple[float, float]]) -> list[Stretch]:
    """Cuts a histogram at the innermost fences. A value on a fence, as a capped one is, lies inside it."""
    lower, upper = max((f[0] for f in fences), default=-math.inf), min((f[1] for f in fences), default=math.inf)
    if lower > upper:  # steps that contradict each other: the last has its way
        lower, upper = fences[-1]
    ranks = np.cumsum([0, *counts])
    cuts = [0, int(distribution.rank(lower)), int(distribution.rank(upper, "right")), distribution.count]
    parts = zip(pairwise(cuts), pairwise([-math.inf, lower, upper, math.inf]), strict=True)
    return [Stretch(np.diff(ranks.clip(first, stop)), *ends) for (first, stop), ends in parts]


def column_axis(focus: Focus, fences: tuple[float, ...] | None = None) -> Axis:
    view, column = focus.view, focus.table[focus.column]
    return axis_for(
        column.distribution,
        whole=column.whole,
        log=view.log,
        full=view.full_range,
        zoom=view.zoom,
        fences=fences or (),
        notation=focus.outcome.source[focus.column].notation,
    )


def before_after(focus: Focus) -> BeforeAfter:
    name, axis = focus.column, column_axis(focus, focus.fences)
    before, after = box_and_bins(focus.before, axis), box_and_bins(focus.after, axis)
    checking = [stage for stage in focus.stages if name in stage.step.columns]
    fences = [found for stage in checking if (found := stage.flags.fixed_fences(name))]
    cut = stretches(focus.after, after.counts, fences)
    return BeforeAfter(name, axis, before, after, cut, focus.fences, focus.sides)


def thumbnail(column: Column) -> Ints:
    """A coarse histogram, with anything beyond the robust range in the end bars."""

    def compute() -> Ints:
        counts = column.distribution.histogram(axis_for(column.distribution, whole=column.whole, bins=14).edges)
        return np.trim_zeros(counts)

    return column.cache.keep("thumbnail", compute)

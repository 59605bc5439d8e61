"""A column's box and histogram, before and after, on one axis."""

from dataclasses import dataclass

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
class BeforeAfter:
    name: str
    axis: Axis
    before: BoxAndBins
    after: BoxAndBins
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


def column_axis(focus: Focus, fences: tuple[float, ...] | None = None) -> Axis:
    view, column = focus.view, focus.table[focus.column]
    return axis_for(
        column.distribution, whole=column.whole, log=view.log, full=view.full_range, zoom=view.zoom, fences=fences or ()
    )


def before_after(focus: Focus) -> BeforeAfter:
    axis = column_axis(focus, focus.fences)
    return BeforeAfter(
        focus.column, axis, box_and_bins(focus.before, axis), box_and_bins(focus.after, axis), focus.fences, focus.sides
    )


def thumbnail(column: Column) -> Ints:
    """A coarse histogram, with anything beyond the robust range in the end bars."""

    def compute() -> Ints:
        counts = column.distribution.histogram(axis_for(column.distribution, whole=column.whole, bins=14).edges)
        return np.trim_zeros(counts)

    return column.cache.keep("thumbnail", compute)

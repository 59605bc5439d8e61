"""The range, scale and bins of a plot, chosen so that one huge value cannot squash the rest."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..base.lazy import lazy
from ..base.values import Floats
from ..base.wording import Notation, round_step
from ..stats.distribution import Distribution

_FURTHEST = 1e300
_PLAIN = Notation()
_MARGIN = 0.05
"""The room at each end of an axis for what lies beyond it, as a share of its length."""
_STRETCHES = (0.0, 0.02, 0.1, 0.25, 0.5, 1.0, 1.5)
"""The steps, in widths of the robust range, by which it grows to show a fence. Steps keep the axis from creeping."""


@dataclass(frozen=True)
class Scale:
    """Maps values to positions on a plain axis. A log scale is linear within `linear_up_to` of zero."""

    log: bool = False
    linear_up_to: float = 0.0

    @classmethod
    def of(cls, distribution: Distribution, log: bool) -> "Scale":
        values = distribution.base
        if not log or not len(values) or values[0] > 0:
            return cls(log and len(values) > 0)
        negative, positive = values[: values.searchsorted(0)], values[values.searchsorted(0, "right") :]
        small = [abs(side[len(side) // 100]) for side in (negative[::-1], positive) if len(side)]
        return cls(True, 10.0 ** math.floor(math.log10(min(small, default=1.0))))

    def position(self, values: ArrayLike) -> Floats:
        given = np.asarray(values, dtype=float)
        if not self.log:
            return given
        with np.errstate(all="ignore"):
            if self.linear_up_to:
                return np.arcsinh(given / self.linear_up_to) / math.log(10)
            return np.log10(np.maximum(given, 0))

    def value(self, positions: ArrayLike) -> Floats:
        given = np.asarray(positions, dtype=float)
        if not self.log:
            return given
        given = given.clip(-330, 308)
        return np.sinh(given * math.log(10)) * self.linear_up_to if self.linear_up_to else 10.0**given


@dataclass(frozen=True, eq=False)
class Axis:
    scale: Scale
    edges: Floats
    """Of the bins, in the column's units."""
    whole: bool = False
    """Whether each bin holds the same number of whole numbers."""
    notation: Notation = _PLAIN

    @property
    def positions(self) -> Floats:
        return self.scale.position(self.edges)

    @lazy
    def ends(self) -> tuple[float, float, float]:
        """The positions of the first and the last edge, and the width of the margin beyond each."""
        low, high = self.positions[[0, -1]].tolist()
        return low, high, (high - low) * _MARGIN

    def placed(self, values: ArrayLike, beyond: float = 0.6) -> Floats:
        """Positions. A value off either end is put `beyond` margins past it, where a figure has to mark it as such."""
        low, high, margin = self.ends
        at = self.scale.position(values)
        return np.where(at < low, low - beyond * margin, np.where(at > high, high + beyond * margin, at))

    def ticks(self, most: int = 9) -> Floats:
        low, high = self.edges[0], self.edges[-1]
        if self.scale.log:
            for multiples in ((1, 2, 5), (1, 3), (1,)):
                ticks = _decades(low, high, multiples, self.scale.linear_up_to)
                if len(ticks) <= most:
                    break
            if len(ticks) >= 3:
                return ticks[:: math.ceil(len(ticks) / most)]
        step = round_step((high - low) / most, self.whole)
        return np.arange(math.ceil(low / step), math.floor(high / step) + 1) * step


def axis_for(
    distribution: Distribution,
    *,
    whole: bool = False,
    log: bool = False,
    full: bool = False,
    zoom: tuple[float, float] | None = None,
    fences: Iterable[float] = (),
    bins: int | None = None,
    notation: Notation = _PLAIN,
) -> Axis:
    scale = Scale.of(distribution, log)
    ends = None if zoom is None else scale.position(zoom)
    if ends is None or not np.isfinite(ends).all():
        ends = np.array(_range(distribution, scale, full, scale.position(list(fences))))
    low, high = ends.clip(-_FURTHEST, _FURTHEST).tolist()
    if high - low <= 1e-13 * max(abs(low), abs(high), 1e-280):
        margin = 0.5 if scale.log or 1e-3 < abs(low) < 1e12 or not low else max(abs(low) * 1e-3, 1e-290)
        low, high = low - margin, high + margin
    bins = bins or min(64, max(30 if whole and high - low <= 30 else 12, round(2.5 * math.sqrt(distribution.count))))
    if scale.log:
        edges = scale.value(np.linspace(low, high, bins + 1))
        # The ends stay inside.
        return Axis(scale, edges + np.abs(edges) * np.linspace(-1e-12, 1e-12, bins + 1), notation=notation)
    whole = whole and max(abs(low), abs(high)) < 2.0**50
    step = round_step((high - low) / bins, whole)
    steps = np.arange(math.floor(low / step) - 1, math.floor(high / step) + 4, dtype=float)
    # Dividing by a whole number lands on the floats that 0.1, 0.2 and 0.3 are read as; multiplying by 0.1 does not.
    edges = (steps / round(1 / step) if 1e-15 < step < 1 else steps * step) - (0.5 if whole else 0)
    needed = edges[edges.searchsorted(low, "right") - 1 : edges.searchsorted(high, "right") + 1]
    return Axis(scale, needed, whole, notation)


def _range(distribution: Distribution, scale: Scale, full: bool, fences: Floats) -> tuple[float, float]:
    last = distribution.count - 1
    if last < 0:
        return 0.0, 1.0
    inward = [math.ceil(share * last) if share < 0.5 else math.floor(share * last) for share in _SHARES]
    found = scale.position(distribution.at(inward)).clip(-_FURTHEST, _FURTHEST).tolist()
    least, p1, p10, q1, q3, p90, p99, most = found
    reaches = [(a - times * (b - a), b + times * (b - a)) for a, b, times in ((q1, q3, 6), (p10, p90, 2)) if b > a]
    low, high = (p1 - (p99 - p1) / 2, p99 + (p99 - p1) / 2) if p99 > p1 else (least, most)
    if reaches:
        low, high = max(reach[0] for reach in reaches), min(reach[1] for reach in reaches)
    slack = math.inf if full else (min(high, most) - max(low, least)) / 4
    # Each end comes in to the last value within reach, so that no room is spent on an empty stretch.
    first = 0 if least >= low - slack else int(distribution.rank(scale.value(low)))
    stop = last + 1 if most <= high + slack else int(distribution.rank(scale.value(high), "right"))
    low, high = (
        scale.position(distribution.at([min(first, last), max(stop - 1, 0)])).clip(-_FURTHEST, _FURTHEST).tolist()
    )
    width = high - low
    below, above = ([fence for fence in fences if sign * (fence - end) > 0] for sign, end in ((-1, low), (1, high)))
    return (
        low - _stretch([low - fence for fence in below], low - least, width),
        high + _stretch([fence - high for fence in above], most - high, width),
    )


_SHARES = (0, 0.01, 0.1, 0.25, 0.75, 0.9, 0.99, 1)


def _stretch(fences: list[float], data: float, width: float) -> float:
    """Far enough to show the fences that are near, but not far into a region with no data."""
    furthest = min(_STRETCHES[-1] * width, data + width / 4)
    needed = max((fence for fence in fences if fence <= furthest), default=0.0)
    return min(next(share * width for share in _STRETCHES if share * width >= needed), furthest)


def _decades(low: float, high: float, multiples: tuple[int, ...], linear_up_to: float) -> Floats:
    smallest = math.floor(math.log10(linear_up_to or max(low, 1e-300)))
    largest = math.ceil(math.log10(max(abs(low), abs(high), 1e-300)))
    positive = np.outer(10.0 ** np.arange(smallest, min(largest, 307) + 1), multiples).ravel()
    ticks = np.concatenate([-positive[::-1], [0.0], positive]) if linear_up_to else positive
    return ticks[(ticks >= low) & (ticks <= high)]

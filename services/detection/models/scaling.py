"""Turns columns in any units into the points that models work on."""

import math
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from pydantic import Field, FiniteFloat

from ...base.values import Floats, Ints, Value

FARTHEST = 1e15
"""Scaled values stop here, so that their squares fit in single precision."""
_USUAL = 0.05
_USUAL_WIDTH = 3.2897
"""The standard deviations that the middle 90% of a normal distribution spans."""


class Typical(Value):
    """A column's training median, and the range of the middle 90% of its values. All NaN for a blank column."""

    median: float
    low: float
    high: float


class ColumnSummary(NamedTuple):
    typical: Typical
    spread: float
    """A robust standard deviation; 0 for a constant or blank column."""


def summarise(values: Floats) -> ColumnSummary:
    ascending = np.sort(values)
    ascending = ascending[: np.searchsorted(ascending, np.nan)]
    if not len(ascending):
        return ColumnSummary(Typical(median=math.nan, low=math.nan, high=math.nan), 0.0)
    median, low, high = (_quantile(ascending, share) for share in (0.5, _USUAL, 1 - _USUAL))
    return ColumnSummary(Typical(median=median, low=low, high=high), min(_spread(ascending, median), 1e308))


def _quantile(ascending: Floats, share: float) -> float:
    place = share * (len(ascending) - 1)
    below, above = float(ascending[math.floor(place)]), float(ascending[math.ceil(place)])
    return below if below == above else below * (1 - place % 1) + above * (place % 1)


def _spread(ascending: Floats, median: float) -> float:
    """The SD that the middle 90% implies, unless gross values have stretched that far beyond the typical deviation."""
    first, last = np.searchsorted(ascending, median, "left"), np.searchsorted(ascending, median, "right")
    untied = len(ascending) - int(last - first)
    # Values that differ only in their last bits (0.1 + 0.2 and 0.3) are one value.
    if float(ascending[-1]) - float(ascending[0]) <= 4 * math.ulp(median):
        return 0.0
    step = 1 + untied // 20_000
    with np.errstate(over="ignore"):
        deviations = np.concatenate([median - ascending[:first:step], ascending[last::step] - median])
    deviation = float(np.quantile(deviations, 0.5, method="lower"))
    wide = (_quantile(ascending, 1 - _USUAL) - _quantile(ascending, _USUAL)) / _USUAL_WIDTH
    # In a column that is nearly all one value, the rarer the exceptions, the further out they count.
    least = deviation * min(1.0, math.sqrt(untied / len(ascending) / _USUAL))
    return max(least, min(wide, 3 * deviation))


class ScaledColumn(Value):
    """One column that takes part in a model: its points are (value - centre) / unit."""

    column: int = Field(ge=0)
    centre: FiniteFloat
    unit: FiniteFloat = Field(gt=0)
    spread: FiniteFloat = Field(gt=0)
    stand_in: FiniteFloat
    """The training median, which takes the place of a blank in a fit that has no donors."""


class Scaling(Value):
    axes: tuple[ScaledColumn, ...]

    @classmethod
    def learn(cls, summaries: Sequence[ColumnSummary], *, scale: bool) -> Self:
        """Leaves out columns that do not vary. Unscaled columns share one power of two, which changes no digit."""
        varying = {index: column for index, column in enumerate(summaries) if column.spread > 0}
        shared = 2.0 ** (math.frexp(max((column.spread for column in varying.values()), default=1))[1] - 1)
        axes = []
        for index, column in varying.items():
            median, spread = column.typical.median, column.spread
            centre, unit = (median, spread) if scale else (median if abs(median) > 1e3 * spread else 0.0, shared)
            axes.append(ScaledColumn(column=index, centre=centre, unit=unit, spread=spread, stand_in=median))
        return cls(axes=tuple(axes))

    @property
    def spreads(self) -> Floats:
        """Each column's robust standard deviation as points, which is 1 if the columns are scaled."""
        return np.array([axis.spread / axis.unit for axis in self.axes]).clip(1e-30)

    def standard(self, points: Floats) -> Floats:
        """The points in robust standard deviations from their column's median."""
        medians = np.array([(axis.stand_in - axis.centre) / axis.unit for axis in self.axes])
        return (points - medians[:, None]) / self.spreads[:, None]

    def points(self, columns: Sequence[Floats], rows: slice | Ints) -> Floats:
        """Columns x rows. Blanks stay NaN."""
        points = np.empty((len(self.axes), len(columns[0][rows])))
        with np.errstate(over="ignore"):
            for line, axis in zip(points, self.axes, strict=True):
                np.subtract(columns[axis.column][rows], axis.centre, out=line)
                line /= axis.unit
        return np.clip(points, -FARTHEST, FARTHEST, out=points)

"""Imputing: a flagged value is replaced by a guess from the values that were not flagged."""

import math
from typing import Any, Self

import numpy as np

from ..base.parameters import Parameter, Params
from ..base.values import Floats
from ..base.wording import exact
from ..detection.detector import Detector
from ..detection.flags import Flags
from ..stats.distribution import Distribution
from ..stats.sorted_values import SortedValues
from ..tables.groups import SMALLEST_GROUP
from .handling import ColumnTreatment, Handling, Targets, When
from .interpolate import interpolate
from .neighbours import from_neighbours

FILL = Parameter(
    "fill",
    "Fill with",
    "What takes the place of a flagged value.",
    "median",
    kind="choice",
    choices={
        "median": "Median",
        "mean": "Mean",
        "mode": "Most frequent value",
        "constant": "A constant",
        "expected": "The expected value",
        "corrected": "The slip undone, if one is named",
        "knn": "Similar rows (nearest neighbours)",
        "interpolate": "A line between neighbours in time",
    },
)
_BY_ROW = {
    "expected": "their expected values",
    "corrected": "what they were before a likely slip, or else with their expected values",
    "knn": "the mean of the five most similar rows",
    "interpolate": "linear interpolation in time",
}


class Fills(ColumnTreatment):
    """None where there was nothing to learn from. The fills that differ by row fall back on these."""

    fill: float | None = None
    group_fill: tuple[float | None, ...] = ()

    def in_group(self, slot: int) -> Self:
        return type(self)(fill=(*self.group_fill, self.fill)[min(slot, len(self.group_fill))])

    def suits(self, groups: int) -> bool:
        return len(self.group_fill) in (0, groups)


class Impute(Handling):
    name, label, verb = "impute", "Impute", "Replaced"
    advantage, cost = "Leaves no gaps", "the new values are guesses"
    parameters = (
        FILL,
        Parameter("fill_value", "Constant", "Goes into every flagged cell.", 0.0, only_if={"fill": ("constant",)}),
    )
    learned = Fills
    per_group = ("fill",)

    def unsuited_to(self, detector: Detector, options: Params | None = None) -> str | None:
        if options and options["fill"] == "interpolate" and not detector.along_time:
            return "Interpolation needs rows in time order, as seasonal and hampel have them."
        if options and options["fill"] == "expected" and not detector.has_expected:
            return f"{detector.label} gives no expected value for each cell, as context, seasonal and hampel do."
        if options and options["fill"] == "corrected" and not detector.names_slips:
            return f"{detector.label} does not name slips, as context does."
        return super().unsuited_to(detector)

    def default_options(self, detector: Detector) -> dict[str, Any]:
        """A median could lie outside the very range that a cell was flagged for leaving."""
        return {"fill": "expected"} if detector.usual_fill == "expected" else {}

    def completed(self, options: Params, detector: Detector, column: Distribution) -> dict[str, Any]:
        return {"fill": detector.usual_fill, **options}

    def learn(self, flags: Flags, name: str, options: Params) -> Fills:
        fills = _fills(flags.inliers(name), options)
        if flags.step.group_by:
            inliers = flags.grouped_inliers(name)
            large = flags.groups.sorted(flags.table[name]).counts >= SMALLEST_GROUP
            fills = np.append(np.where(large & (inliers.counts > 0), _fills(inliers, options), fills)[:-1], fills)
        *own, overall = (None if math.isnan(fill) else fill for fill in fills.tolist())
        return Fills(fill=overall, group_fill=tuple(own))

    def keeps_donors(self, options: Params) -> bool:
        return options["fill"] == "knn"

    def new_values(self, targets: Targets, learned: Fills) -> Floats:
        name, rows, old, flags, options, donors, all_flagged = targets
        fills = np.array([*learned.group_fill, learned.fill], dtype=float)
        fills = fills[flags.slots][flags.groups.codes[rows]] if learned.group_fill else fills.repeat(len(old))
        if options["fill"] not in _BY_ROW or isinstance(rows, slice):
            return fills
        if donors is not None:
            guesses = from_neighbours(donors, name, rows, flags)
        elif options["fill"] == "expected":
            guesses = flags.expected(name, rows)
        elif options["fill"] == "corrected":
            guesses = np.where(np.isnan(undone := flags.corrected(name, rows)), flags.expected(name, rows), undone)
        else:
            column, gaps = flags.table[name], all_flagged(name)
            guesses = interpolate(column.values, gaps, flags.timeline.filled(column))[gaps.searchsorted(rows)]
        return np.where(np.isnan(guesses), fills, guesses)

    def breaks(self, learned: Fills, options: Params) -> tuple[float, ...] | None:
        return None if options["fill"] in _BY_ROW else ()

    def describe(self, options: Params, values: str, rows: str) -> str:
        usual = f"the {FILL.choices[options['fill']].lower()} of the unflagged values"
        fill = (_BY_ROW | {"constant": exact(options["fill_value"])}).get(options["fill"], usual)
        return f"replaced {values} in {rows} with {fill}"

    def pandas(self, learned: Fills, options: Params, unfenced: bool) -> str | None:
        return None if options["fill"] in _BY_ROW else "{values}.mask({flagged}, {fill})"

    def sql(self, learned: Fills, options: Params, lower: float, upper: float) -> list[When] | str:
        if options["fill"] in _BY_ROW:
            return f"it fills cells with {_BY_ROW[options['fill']]}"
        return [When("flagged", (), math.nan if learned.fill is None else learned.fill)]


def _fills(inliers: SortedValues, options: Params) -> Floats:
    """One per group, and NaN for a group without inliers. Fills that vary by row fall back on the median."""
    match options["fill"]:
        case "constant":
            return np.full(len(inliers.starts), float(options["fill_value"]))
        case "mean":
            return inliers.each(np.add.reduce) / np.maximum(inliers.counts, 1)
        case "mode":
            return _modes(inliers)
    return inliers.quantile(0.5)


def _modes(inliers: SortedValues) -> Floats:
    """The smallest of the most frequent values, as in pandas."""
    firsts, lasts = inliers.repeats
    modes = np.full(len(inliers.starts), np.nan)
    for group in np.flatnonzero(inliers.counts):
        start, stop = inliers.starts[group], inliers.stops[group]
        runs = slice(lasts.searchsorted(start, "right"), firsts.searchsorted(stop - 1))
        # A run of equal values can reach into the group before or after.
        first, last = np.maximum(firsts[runs], start), np.minimum(lasts[runs], stop - 1)
        modes[group] = inliers.values[first[np.argmax(last - first)] if len(first) else start]
    return modes

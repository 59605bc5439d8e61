"""A column against what is expected of it, or against any other column, thinned to what a screen can show."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ..base.values import Floats, Ints
from ..base.wording import counted
from ..detection.band_flags import BandFlags
from ..detection.rules.shape import DEFAULT_THRESHOLD
from ..stats.distribution import Distribution
from ..stats.sorted_values import SortedValues
from ..tables.column import Column
from ..tables.groups import few_groups, groups_of
from .axis import Axis, axis_for
from .focus import Focus
from .scatter import MOST_POINTS, Points, drawn_rows

_DOTS, _BAND_ROWS = 1500, 10_000
_BINS, _ROWS_PER_BIN = 30, 8
_MOST_LEVELS, _WORST = 25, 3


class Across(NamedTuple):
    """The horizontal axis: of numbers if it has `axis`, of the categories in `levels`, or else of dates."""

    name: str | None
    """None for the expected value."""
    axis: Axis | None = None
    levels: tuple[str, ...] = ()
    places: Floats | None = None
    """Where each group of a category stands; NaN if it is left out."""


class Band(NamedTuple):
    """What is usual among the rows around each x."""

    x: Floats
    lower: Floats
    expected: Floats
    upper: Floats


class Ranges(NamedTuple):
    """Some cells, each with its own expected value and fences."""

    points: Points
    lower: Floats
    expected: Floats
    upper: Floats

    def first(self, count: int) -> "Ranges":
        points = Points(self.points.rows[:count], self.points.x[:count], self.points.y[:count])
        return Ranges(points, self.lower[:count], self.expected[:count], self.upper[:count])


@dataclass(frozen=True, eq=False)
class Expectations:
    name: str
    across: Across
    up: Axis
    choices: list[str]
    band: Band
    ordinary: Points
    flagged: Ranges
    """The worst come first."""
    selected: Ranges
    note: str
    reasons: Callable[[], list[str]]
    """For the worst few."""

    @property
    def worst(self) -> Ranges:
        return self.flagged.first(_WORST)


def expectations(focus: Focus) -> Expectations:
    stage, view = focus.stage, focus.view
    name = focus.column if focus.column in focus.step.columns else focus.step.columns[0]
    table, flags = stage.table, stage.flags
    assert isinstance(flags, BandFlags)
    values, choices = table[name].values, [n for n, c in table.columns.items() if n != name and _plottable(c)]
    rows = drawn_rows(table.size, _BAND_ROWS)
    rows = rows[~np.isnan(values[rows])]
    flagged = stage.flagged_cells(name)
    worst = flagged[np.argsort(-flags.severity(name, flagged), kind="stable")[:MOST_POINTS]]
    usual = flags.expected(name, np.append(rows, worst))
    # The axis has room for a typical band, but does not follow the threshold.
    typical = np.sort(flags.band(name, rows, DEFAULT_THRESHOLD))[:, len(rows) // 2 :][:, :1]
    up = _axis(focus, name, values[np.append(rows, worst)], np.append(usual, typical))
    if view.against in choices:
        across = _across(focus, table[view.against], rows, worst, usual[: len(rows)])
    else:
        across = Across(None, _axis(focus, name, usual, usual))

    def xs(positions: Ints) -> Floats:
        if across.name is None:
            return flags.expected(name, positions)
        if across.places is None:
            return table[across.name].values[positions]
        return across.places[groups_of(table[across.name]).codes[positions]]

    def points(positions: Ints) -> Points:
        jitter = (positions * 0.618034 % 1 - 0.5) * 0.6 * bool(across.levels)
        return Points(table.rows[positions] + 1, xs(positions) + jitter, values[positions])

    def ranges(positions: Ints) -> Ranges:
        lower, upper, _ = np.broadcast_arrays(*flags.fences(name, positions), positions)
        return Ranges(points(positions), lower, flags.expected(name, positions), upper)

    dots = np.setdiff1d(rows[:: len(rows) // _DOTS + 1], flagged)
    dots = dots[~np.isnan(xs(dots))]
    notes = [f"The dots are {len(dots):,} of the unflagged values."] * (len(rows) > _DOTS)
    if len(flagged) > len(worst):
        notes.append(f"The worst {len(worst):,} of the {len(flagged):,} flagged values are marked.")
    if across.places is not None and np.isnan(across.places[:-1]).any():
        notes.append(f"These are {len(across.levels)} of its {len(across.places) - 1:,} values.")
    if hidden := int(np.isnan(xs(worst)).sum()):
        notes.append(f"Not shown, having no place on this axis: {counted(hidden, 'flagged value')}.")
    drawn = points(np.append(dots, worst))
    if any(
        np.any((at < axis.edges[0]) | (at > axis.edges[-1]))
        for at, axis in ((drawn.y, up), (drawn.x, across.axis))
        if axis
    ):
        notes.append("Triangles lie beyond the axes; Full range shows them.")
    banded = rows if across.name else np.union1d(rows, worst)
    band = _band(xs(banded), ranges(banded), across)
    selected = ranges(table.positions(row - 1 for row in view.selected))

    def reasons() -> list[str]:
        said = zip(table.rows[worst].tolist(), flags.expectations(name, worst[:_WORST]).to_pylist(), strict=False)
        return [f"Row {row + 1:,}: {reason}." for row, reason in said]

    return Expectations(
        name, across, up, choices, band, points(dots), ranges(worst), selected, " ".join(notes), reasons
    )


def _plottable(column: Column) -> bool:
    return (
        column.kind in ("number", "date")
        or (column.kind == "text" and few_groups(column, 2000))
        or column.kind == "boolean"
    )


def _axis(focus: Focus, name: str, values: Floats, shown: Floats) -> Axis:
    """It leaves far values to its margins, unless they are among those that must be `shown`."""
    view, among = focus.view, Distribution(SortedValues.of(values).values)
    settings: dict[str, Any] = {
        "log": view.log,
        "full": view.full_range,
        "notation": focus.outcome.source[name].notation,
    }
    ends = np.append(axis_for(among, **settings).edges[[0, -1]], shown[np.isfinite(shown)])
    among = Distribution(SortedValues.of(np.append(values, shown)).values)
    return axis_for(among, zoom=(ends.min(), ends.max()), **settings)


def _across(focus: Focus, column: Column, rows: Ints, worst: Ints, expected: Floats) -> Across:
    if column.kind == "date":
        return Across(column.name)
    if column.kind == "number":
        return Across(column.name, _axis(focus, column.name, column.values[np.append(rows, worst)], np.empty(0)))
    groups = groups_of(column)
    codes = groups.codes[rows]
    commonest = np.argsort(-groups.sizes, kind="stable")[: np.count_nonzero(groups.sizes)]
    shown = list(dict.fromkeys([*groups.codes[worst[: _MOST_LEVELS // 2]].tolist(), *commonest.tolist()]))[
        :_MOST_LEVELS
    ]
    shown.sort()
    if not all(groups.name(code)[:1].isdigit() for code in shown[:-1]):  # such as 2001-2, which have their own order
        shown.sort(key=lambda code: np.median(own) if len(own := expected[codes == code]) else np.inf)
    places = np.full(len(groups.sizes), np.nan)
    places[shown] = np.arange(len(shown))
    return Across(column.name, levels=tuple(map(groups.name, shown)), places=places)


def _band(x: Floats, cells: Ranges, across: Across) -> Band:
    order = np.argsort(x, kind="stable")[: np.count_nonzero(~np.isnan(x))]
    ascending, bins = x[order], min(_BINS, len(order) // _ROWS_PER_BIN + 1)
    # Bins narrow towards the ends, where rows are sparse, down to the outermost row. Equal xs share a bin.
    ranks = np.rint((len(order) - 1) * (1 - np.cos(np.pi * np.arange(bins + 1) / bins)) / 2).astype(int)
    starts = np.unique(ascending.searchsorted(ascending if across.levels or not len(order) else ascending[ranks]))
    fields = np.array([x, cells.lower, cells.expected, cells.upper])[:, order]
    # Rows that share only one column's value have ranges far apart, and the band takes in most of those.
    shares = np.array([0.5, 0.1, 0.5, 0.9] if across.name else [0.5] * 4)
    parts = [np.sort(part) for part in np.split(fields, starts[1:], axis=1) if part.size]
    return Band(*np.reshape([part[range(4), (shares * part.shape[1]).astype(int)] for part in parts], (-1, 4)).T)

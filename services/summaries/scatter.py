"""A model's rows on two axes: a density for the crowd, and points only for the flagged few."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..base.values import Floats, Ints
from ..base.wording import Notation, counted
from ..detection.model_flags import ModelFlags
from ..stats.distribution import Distribution
from ..stats.sorted_values import SortedValues
from .axis import Axis, axis_for
from .focus import Focus

MOST_POINTS = 600
_SMALL_TABLE = 1500
_DENSITY_ROWS = 200_000
_CELLS = 48
_COMPONENTS = ("Principal component 1", "Principal component 2")


@dataclass(frozen=True, eq=False)
class Points:
    rows: Ints
    """Original row numbers."""
    x: Floats
    y: Floats


@dataclass(frozen=True, eq=False)
class Scatter:
    names: tuple[str, str]
    axes: tuple[Axis, Axis]
    density: Floats
    """Rows of the table in each cell, y by x; smoothed in a small table, where most cells hold one or none."""
    flagged: Points
    selected: Points
    ordinary: Points | None
    """Only in a small table."""
    boundary: Floats | None
    """For a model of exactly these two columns: its score at the cells' corners, y by x."""
    note: str


@dataclass(frozen=True, eq=False)
class ScoreHistogram:
    axis: Axis
    ordinary: Ints
    flagged: Ints
    kept: Ints
    """Those of `ordinary` that score above the cut-off."""
    marked: Ints
    """Those of `flagged` that do not."""
    cutoff: float


def score_histogram(focus: Focus) -> ScoreHistogram:
    """A row that a person decided on is counted as they decided, whichever side of the cut-off it lies on."""
    stage, flags = focus.stage, _model_flags(focus)
    ascending, cutoff = flags.scored.ascending, flags.detection.cutoff
    axis = axis_for(Distribution(flags.scored.finite), fences=[cutoff], full=focus.view.full_range, bins=40)

    def counts(scores: Floats, above: float) -> Ints:
        return Distribution(scores[scores.searchsorted(above, "right") :]).histogram(axis.edges)

    kept_scores, marked_scores = (np.sort(flags.scores[rows]) for rows in (stage.kept, stage.marked))
    kept, marked = counts(kept_scores, cutoff), counts(marked_scores, -np.inf) - counts(marked_scores, cutoff)
    flagged = counts(ascending, cutoff) - kept + marked
    return ScoreHistogram(axis, counts(ascending, -np.inf) - flagged, flagged, kept, marked, cutoff)


def scatter_axes(focus: Focus) -> tuple[str, str] | None:
    """The two columns shown, or None for principal components."""
    view, names = focus.view, [name for name in focus.checked if name in focus.step.columns]
    if view.components and len(names) > 2:
        return None
    if len(names) == 1:
        names += [name for name in focus.table.names("number") if name != names[0]][:1] or names
    x = view.x if view.x in names else names[0]
    y = view.y if view.y in names else next((name for name in names if name != x), x)
    return str(x), str(y)


def scatter(focus: Focus) -> Scatter:
    stage, names = focus.stage, scatter_axes(focus)
    table, scores = stage.table, _model_flags(focus).scored

    def points(positions: Ints) -> Points:
        return Points(table.rows[positions] + 1, *_coordinates(focus, positions))

    axes, density, boundary = _background(focus)
    flagged = np.flatnonzero(stage.flagged)
    notes = [f"The shading is from {_DENSITY_ROWS:,} randomly drawn rows."] if table.size > _DENSITY_ROWS else []
    ends = zip(_coordinates(focus, flagged), (axis.edges[[0, -1]] for axis in axes), strict=True)
    if beyond := np.count_nonzero(np.any([(at < low) | (at > high) for at, (low, high) in ends], axis=0)):
        notes.append(
            f"Triangles stand for {counted(int(beyond), 'flagged row')} beyond the axes; Full range shows them."
        )
    if len(flagged) > MOST_POINTS:
        notes.append(f"The {MOST_POINTS:,} highest-scoring of the {len(flagged):,} flagged rows are marked.")
        flagged = flagged[np.argpartition(-scores.values[flagged], MOST_POINTS)[:MOST_POINTS]]
    ordinary = points(np.flatnonzero(~stage.flagged)) if table.size <= _SMALL_TABLE else None
    selected = points(table.positions(row - 1 for row in focus.view.selected))
    return Scatter(names or _COMPONENTS, axes, density, points(flagged), selected, ordinary, boundary, " ".join(notes))


def rows_within(focus: Focus, x_range: Sequence[float], y_range: Sequence[float]) -> list[int]:
    """The numbers of all rows in a box on the plot, drawn or not. A margin holds the rows beyond that end."""
    x, y = _plotted(focus)
    inside = (x >= min(x_range)) & (x <= max(x_range)) & (y >= min(y_range)) & (y <= max(y_range))
    return [row + 1 for row in focus.stage.table.rows[inside].tolist()]


def nearest_row(focus: Focus, x: float, y: float) -> int | None:
    """The number of the row closest to a place on the plot, drawn or not; None if no row has both values."""
    axes = _background(focus)[0]
    offsets = [(at - to) / np.ptp(axis.positions) for at, to, axis in zip(_plotted(focus), (x, y), axes, strict=True)]
    distances = np.hypot(*offsets)
    return None if np.isnan(distances).all() else int(focus.stage.table.rows[np.nanargmin(distances)]) + 1


def _plotted(focus: Focus) -> tuple[Floats, Floats]:
    (across, up), (x, y) = _background(focus)[0], _coordinates(focus, np.arange(focus.stage.table.size))
    return across.placed(x), up.placed(y)


def _coordinates(focus: Focus, positions: Ints) -> tuple[Floats, Floats]:
    table, flags = focus.stage.table, _model_flags(focus)
    if names := scatter_axes(focus):
        return table[names[0]].values[positions], table[names[1]].values[positions]
    directions = flags.scored.cache.keep(
        "directions", lambda: _directions(_scaled(flags, drawn_rows(table.size, 20_000)))
    )
    x, y = (_scaled(flags, positions) @ directions).T
    return x, y


def _background(focus: Focus) -> tuple[tuple[Axis, Axis], Floats, Floats | None]:
    """The axes, the density and the boundary, none of which follows the cut-off."""
    flags, names, full, size = _model_flags(focus), scatter_axes(focus), focus.view.full_range, focus.stage.table.size

    def compute() -> tuple[tuple[Axis, Axis], Floats, Floats | None]:
        x, y = _coordinates(focus, drawn_rows(size, _DENSITY_ROWS))
        notations = [focus.outcome.source[name].notation for name in names] if names else [Notation()] * 2
        across, up = (
            axis_for(Distribution(SortedValues.of(values).values), bins=_CELLS, full=full, notation=notation)
            for values, notation in zip((x, y), notations, strict=True)
        )
        density = np.histogram2d(y, x, [up.edges, across.edges])[0]
        if size <= _SMALL_TABLE:
            density = 8 * _blur(len(density)) @ density @ _blur(density.shape[1])
        return (across, up), density, _boundary(flags, names, across, up)

    return flags.scored.cache.keep(("background", names, full), compute)


def _model_flags(focus: Focus) -> ModelFlags:
    assert isinstance(focus.stage.flags, ModelFlags)
    return focus.stage.flags


def _blur(cells: int) -> Floats:
    apart = np.subtract.outer(np.arange(cells), np.arange(cells))
    return np.exp(-(apart**2) / 8) / 5


def drawn_rows(size: int, most: int) -> Ints:
    return np.arange(size) if size <= most else np.sort(np.random.default_rng(0).integers(size, size=most))


def _scaled(flags: ModelFlags, positions: Ints) -> Floats:
    with np.errstate(all="ignore"):
        scaled = [
            (values - typical.median) / ((typical.high - typical.low) or 1.0)
            for values, typical in zip(flags.cells(positions).values(), flags.detection.model.typical, strict=True)
        ]
    return np.nan_to_num(np.column_stack(scaled)).clip(-1e9, 1e9)


def _directions(scaled: Floats) -> Floats:
    """Of the bulk: values are clipped first, or the outliers would choose the directions."""
    bulk = scaled.clip(-1.5, 1.5)
    bulk -= bulk.mean(axis=0)
    return np.linalg.eigh(bulk.T @ bulk).eigenvectors[:, :-3:-1]


def _boundary(flags: ModelFlags, names: tuple[str, str] | None, across: Axis, up: Axis) -> Floats | None:
    model = flags.detection.model
    if names is None or len(model.columns) != 2 or set(names) != set(model.columns):
        return None
    x, y = np.meshgrid(across.edges, up.edges)
    return model.score({names[0]: x.ravel(), names[1]: y.ravel()}).reshape(x.shape)

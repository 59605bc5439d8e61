"""Why a row scores as it does, found by blanking its cells and asking the same model again.

Wild cells, which the rest of their column does not come near, go first: two that agree would outvote a sound
neighbour. A blank takes the values that suit the rest of its row, which finds a cell that is odd only in combination.
Related cells that are extreme together cover for each other, so each is also tried with the other suspects blank.
"""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from ...base.parallel import no_progress
from ...base.values import Floats, Ints, Mask
from .batches import in_batches
from .fitting import FittedModel

_SUSPECTS = 5
"""The cells of a row that are tried at each step of a repair."""
_MOST_REPAIRS = 12
_SCORES_PER_ROW = 60
_LEAST_GAIN = 0.3
"""The share of the way to the cut-off that a further repair must cover."""
_ALIKE = 0.65
"""A cell with this share of the last repaired one's effect and deviation is repaired too, even under the cut-off."""
_UNUSUAL, _GLARING = 2.5, 6.0
"""In robust standard deviations."""


def contributions(fitted: FittedModel, columns: Mapping[str, Floats]) -> Floats:
    """Rows x columns: each column's share of what raises the row's score. All 0 for a row that nothing raises."""
    values = np.stack(fitted.select(columns))
    effects, infinite = _by_cell(fitted, values, lambda points, _: _effects(fitted, points)), np.isinf(values)
    effects = np.where(infinite.any(axis=0), infinite, effects).T
    totals = effects.sum(axis=1, keepdims=True)
    return np.asarray(effects / np.where(totals > 0, totals, 1))


def responsible_cells(fitted: FittedModel, columns: Mapping[str, Floats], cutoff: float) -> Mask:
    """Rows x columns: wild cells, and the few others whose repair brings a score down to `cutoff`; at least one."""
    values = np.stack(fitted.select(columns))
    infinite = np.isinf(values)

    def blame(points: Floats, rows: slice) -> Mask:
        above = fitted.score_points(points) > cutoff
        steps = np.where(above, _MOST_REPAIRS, ~infinite[:, rows].any(axis=0))
        return np.asarray(np.isnan(_repair(fitted, points, cutoff, steps)) & ~np.isnan(points))

    cells = infinite | (_by_cell(fitted, values, blame) > 0)
    # Only rows with values in none but constant columns are left.
    left = np.flatnonzero(~cells.any(axis=0) & ~np.isnan(values).all(axis=0))
    cells[np.isnan(values[:, left]).argmin(axis=0), left] = True
    return np.ascontiguousarray(cells.T)


def _by_cell(fitted: FittedModel, values: Floats, measure: Callable[[Floats, slice], Any]) -> Floats:
    """Columns x rows: `measure` of the rows' points, with infinities blank. 0 in columns that the model left out."""
    measures, used = np.zeros(values.shape), [axis.column for axis in fitted.scaling.axes]
    finite = list(np.where(np.isinf(values), np.nan, values))

    def measured(rows: slice) -> Any:
        return measure(fitted.scaling.points(finite, rows), rows)

    if fitted.scorer is not None:
        cost = _SCORES_PER_ROW * fitted.scorer.cost
        measures[used] = in_batches(measured, measures[used], len(used), cost, no_progress)
    return measures


def _effects(fitted: FittedModel, points: Floats) -> Floats:
    """What putting each cell back into the repaired row adds to its score, or what blanking it instead would gain.

    The second counts as far as it gets the row under the cut-off, which a wrong cell's sound neighbour does not.
    """
    scores = fitted.score_points(points)
    repaired = _repair(fitted, points, fitted.automatic, np.full(len(scores), _MOST_REPAIRS))
    floor, ceiling = fitted.score_points(repaired), np.minimum(scores, fitted.automatic)
    worth = np.divide(scores - floor, ceiling - floor, out=np.zeros(len(scores)), where=ceiling > floor)
    effects = np.empty(points.shape)
    for column, values in enumerate(points):
        restored = fitted.score_points(_with(repaired, column, values))
        instead = np.maximum(fitted.score_points(_with(points, column, np.nan)), floor)
        effects[column] = np.where(np.isnan(repaired[column]), restored - floor, worth * (ceiling - instead))
    return np.where(np.isnan(points), 0, effects.clip(0))


def _repair(fitted: FittedModel, points: Floats, cutoff: float, steps: Ints) -> Floats:
    """Blanks each point's wild cells, then the most telling one left, for up to its `steps` while worthwhile."""
    assert fitted.bulk is not None
    wild, spreads = fitted.wild(points), fitted.scaling.spreads
    points, tame = np.where(wild, np.nan, points), np.asarray(~wild.any(axis=0))
    rows, previous = np.arange(len(steps)), np.full((2, len(steps)), np.inf)
    for step in range(_MOST_REPAIRS):
        rows = rows[(steps[rows] > step) & ~np.isnan(points[:, rows]).all(axis=0)]
        current = points.take(rows, axis=1)
        excess, deviations = fitted.score_points(current) - cutoff, fitted.bulk.deviations(current, spreads)
        least, unexplained = np.maximum(_UNUSUAL, _ALIKE * previous[1]), tame & (step == 0)
        doubtful = (excess > 0) | (deviations.max(axis=0) > least[rows]) | unexplained[rows]
        rows, excess, deviations = rows[doubtful], excess[doubtful], deviations[:, doubtful]
        if not len(rows):
            break
        columns, effects = _most_telling(fitted, points.take(rows, axis=1), excess + cutoff, deviations)
        deviation = deviations[columns, np.arange(len(rows))]
        needed = (excess > 0) & ((effects > _LEAST_GAIN * excess) | (deviation > _UNUSUAL))
        alike = (deviation > least[rows]) & (effects > _ALIKE * previous[0, rows])
        previous[:, rows], worthwhile = (effects, deviation), needed | alike | unexplained[rows]
        rows = rows[worthwhile]
        points[columns[worthwhile], rows] = np.nan
    return points


def _most_telling(fitted: FittedModel, points: Floats, scores: Floats, deviations: Floats) -> tuple[Ints, Floats]:
    """Each point's column with the greatest effect, and that effect.

    It is the mean of what blanking the cell alone gains, and what the cell adds when the other suspects are blank.
    """
    suspects = _with(np.zeros(points.shape), np.argsort(-deviations, axis=0, kind="stable")[:_SUSPECTS], 1) > 0
    cleared = np.where(suspects | (deviations > _UNUSUAL), np.nan, points)
    # Beside a glaring cell, ordinary ones can wait for a later step, which is seldom needed.
    columns, rows = np.nonzero(suspects & (deviations >= np.where(deviations.max(axis=0) > _GLARING, _UNUSUAL, 0)))
    gains = scores[rows] - fitted.score_points(_with(points[:, rows], columns, np.nan))
    added = fitted.score_points(_with(cleared[:, rows], columns, points[columns, rows]))
    effects = np.full(points.shape, -np.inf)
    effects[columns, rows] = (gains + added - fitted.score_points(cleared)[rows]) / 2
    return effects.argmax(axis=0), effects.max(axis=0)


def _with(points: Floats, columns: int | Ints, values: float | Floats) -> Floats:
    changed = points.copy()
    changed[columns, np.arange(points.shape[1])] = values
    return changed

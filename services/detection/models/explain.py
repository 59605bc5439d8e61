"""Why a row scores as it does, found by giving its cells ordinary values and asking the same model again.

The values tried are the one that the rest of the row predicts and the column's quartiles. The first is what finds
a cell that is ordinary for its column and odd only in combination.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ...base.parallel import no_progress
from ...base.values import Floats, Ints, Mask
from .batches import in_batches
from .fitting import FittedModel
from .gaussian import Gaussian
from .model import Scorer

_SUSPECTS = 5
"""The cells of a row that are tried at each step of a repair."""
_MOST_REPAIRS = 12
_LEAST_GAIN = 0.3
"""The share of the way to the cut-off that a further repair must cover."""
_TRIALS = 4
_WILD = 6.0
"""In robust standard deviations from the median."""


def contributions(fitted: FittedModel, columns: Mapping[str, Floats]) -> Floats:
    """Rows x columns: each column's share of what raises the row's score. All 0 for a row that nothing raises."""
    values = np.stack(fitted.select(columns))
    effects = np.zeros(values.shape)
    if repairer := _Repairer.of(fitted):
        used = [axis.column for axis in fitted.scaling.axes]

        def work(rows: slice) -> None:
            points = fitted.scaling.points(list(values), rows)
            effects[used, rows] = repairer.effects(points, ~np.isfinite(values[used, rows]), fitted.automatic)

        in_batches(work, values.shape[1], len(used), repairer.cost, no_progress)
    infinite = np.isinf(values)
    effects = np.where(infinite.any(axis=0), infinite, effects).T
    totals = effects.sum(axis=1, keepdims=True)
    return np.asarray(effects / np.where(totals > 0, totals, 1))


def responsible_cells(fitted: FittedModel, columns: Mapping[str, Floats], cutoff: float) -> Mask:
    """Rows x columns: for flagged rows, the few cells whose repair brings the score down to `cutoff`."""
    values = np.stack(fitted.select(columns))
    cells = np.isinf(values)
    if repairer := _Repairer.of(fitted):
        used = [axis.column for axis in fitted.scaling.axes]

        def work(rows: slice) -> None:
            points, fixed = fitted.scaling.points(list(values), rows), ~np.isfinite(values[used, rows])
            cells[used, rows] |= repairer.repair(points, fixed, cutoff, cells[:, rows].sum(axis=0) == 0)[1]

        in_batches(work, values.shape[1], len(used), repairer.cost, no_progress)
    # Only rows with values in none but constant columns are left.
    left = np.flatnonzero(~cells.any(axis=0) & ~np.isnan(values).all(axis=0))
    cells[np.isnan(values[:, left]).argmin(axis=0), left] = True
    return np.ascontiguousarray(cells.T)


@dataclass(frozen=True)
class _Repairer:
    """Works on points, with a mask of the `fixed` cells that may not be changed. No row affects another."""

    scorer: Scorer
    bulk: Gaussian
    spreads: Floats

    @classmethod
    def of(cls, fitted: FittedModel) -> "_Repairer | None":
        if fitted.scorer is None or fitted.bulk is None:
            return None
        return cls(fitted.scorer, fitted.bulk, fitted.scaling.spreads[:, None])

    @property
    def cost(self) -> int:
        return self.scorer.cost * _SUSPECTS * _TRIALS

    def effects(self, points: Floats, fixed: Mask, cutoff: float) -> Floats:
        """How far each cell raises the score: what its repair alone gains, or what undoing it alone loses.

        The second matters when a row has several wild cells: some scores level off, and hardly move until the last
        is repaired.
        """
        scores, expected = self.scorer.score(points), self.bulk.conditionals(points)[0]
        repaired, changed = self.repair(points, fixed, cutoff, np.zeros(len(scores), bool))
        repaired_scores = self.scorer.score(repaired)
        effects = np.zeros(points.shape)
        for column in range(len(points)):
            effects[column] = scores - self._best(points, expected, np.full(len(scores), column))[0]
            if changed[column].any():
                undone = repaired.copy()
                undone[column] = points[column]
                effects[column] = np.maximum(effects[column], self.scorer.score(undone) - repaired_scores)
        return np.where(fixed, 0, effects.clip(0))

    def repair(self, points: Floats, fixed: Mask, cutoff: float, at_least_one: Mask) -> tuple[Floats, Mask]:
        """Repairs each point's most telling cell until it scores at most `cutoff`. Also says which cells changed."""
        points, changed = points.copy(), np.zeros_like(fixed)
        scores = self.scorer.score(points)
        rows = np.flatnonzero(at_least_one | (scores > cutoff))
        for step in range(_MOST_REPAIRS):
            rows = rows[~(fixed | changed)[:, rows].all(axis=0)]
            if not len(rows):
                break
            columns, values, after, wild = self._step(
                points.take(rows, axis=1), (fixed | changed)[:, rows], scores[rows]
            )
            # A row that is merely large in many related columns improves a little with each; none of those is to blame.
            worthwhile = (scores[rows] - after > _LEAST_GAIN * (scores[rows] - cutoff)) | wild | (step == 0)
            rows, columns = rows[worthwhile], columns[worthwhile]
            points[columns, rows], changed[columns, rows], scores[rows] = values[worthwhile], True, after[worthwhile]
            rows = rows[scores[rows] > cutoff]
        # In a wide table, more cells can be wild than there are steps.
        changed[:, rows] |= (self._remoteness(points[:, rows]) > _WILD) & ~fixed[:, rows]
        return points, changed

    def _step(self, points: Floats, fixed: Mask, scores: Floats) -> tuple[Ints, Floats, Floats, Mask]:
        """For each point: the column to repair next, its new value, the score after that, and whether it was wild."""
        rows = np.arange(points.shape[1])
        expected, surprises = self.bulk.conditionals(points)
        remoteness = np.where(fixed, -1, self._remoteness(points))
        suspects = np.argsort(np.where(fixed, 1, -surprises), axis=0, kind="stable")[:_SUSPECTS]
        suspects = (
            np.vstack([remoteness.argmax(axis=0), suspects[: _SUSPECTS - 1]]) if len(points) > _SUSPECTS else suspects
        )
        afters, values = np.stack([self._best(points, expected, columns) for columns in suspects], axis=1)
        afters[fixed[suspects, rows]] = np.inf
        wild = remoteness[suspects, rows] > _WILD
        # Where the score has levelled off, small gains are noise, and a wild cell is the better guess.
        levelled = wild.any(axis=0) & (scores - afters.min(axis=0) <= 0.05 * np.abs(scores))
        best = np.where(levelled, remoteness[suspects, rows].argmax(axis=0), afters.argmin(axis=0))
        return suspects[best, rows], values[best, rows], afters[best, rows], wild[best, rows]

    def _best(self, points: Floats, expected: Floats, columns: Ints) -> tuple[Floats, Floats]:
        """The lowest score that an ordinary value in its given column brings each point to, and that value."""
        rows = np.arange(points.shape[1])
        low, median, high = self.bulk.quartiles[:, columns]
        # A wild cell makes the others' expected values wild too, and repairing those would spread the error.
        reach = 3 * self.spreads[columns, 0]
        values = np.stack([expected[columns, rows].clip(median - reach, median + reach), median, low, high])
        trials = np.concatenate([points] * _TRIALS, axis=1)
        trials[np.tile(columns, _TRIALS), np.arange(values.size)] = values.ravel()
        scores = self.scorer.score(np.ascontiguousarray(trials)).reshape(values.shape)
        return scores.min(axis=0), values[scores.argmin(axis=0), rows]

    def _remoteness(self, points: Floats) -> Floats:
        return np.asarray(np.abs(points - self.bulk.quartiles[1][:, None]) / self.spreads)

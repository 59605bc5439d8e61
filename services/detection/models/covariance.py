"""The FAST-MCD search (Rousseeuw and Van Driessen, 1999) for the subset whose covariance has the least determinant."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ...base.parallel import Progress
from ...base.values import Floats

FLAT = 1e-10
"""The least variance in any direction, in scaled units. It keeps rows that lie exactly on a plane measurable."""
_FIRST_ROWS = 1500


@dataclass(frozen=True)
class Covariance:
    """A centre and a covariance, held as the matrix that maps deviations to independent unit ones."""

    centre: Floats
    whitener: Floats
    variances: Floats
    """Along the principal axes, ascending."""

    @classmethod
    def of(cls, points: Floats, shrinkage: float = 0.0) -> Self:
        centre = points.mean(axis=1)
        deviations = points - centre[:, None]
        variances, axes = np.linalg.eigh(deviations @ deviations.T / points.shape[1])
        variances = np.maximum((1 - shrinkage) * variances + shrinkage, max(FLAT, 1e-14 * variances[-1]))
        return cls(centre, (axes / np.sqrt(variances)).T.copy(), variances)

    @property
    def log_determinant(self) -> float:
        return float(np.log(self.variances).sum())

    @property
    def rank(self) -> int:
        return max(1, int((self.variances > 100 * FLAT).sum()))

    def allowing(self, steps: Floats) -> Self:
        """Widens each direction in which the points are exactly flat, to admit the rounding of each column.

        A total rounded to cents equals the sum of its parts in most rows, and is a cent off in the rest.
        """
        axes = self.whitener * np.sqrt(self.variances)[:, None]
        rounding = np.where(self.variances > 100 * FLAT, 0, axes**2 @ steps**2 / 4)
        return replace(self, whitener=axes / np.sqrt(self.variances + rounding)[:, None])

    def distances(self, points: Floats) -> Floats:
        """Squared Mahalanobis distances, through BLAS: for fitting only."""
        white = self.whitener @ points
        white -= (self.whitener @ self.centre)[:, None]
        return np.einsum("ij,ij->j", white, white)


def fast_mcd(
    points: Floats, share: float, shrinkage: float, random: np.random.Generator, progress: Progress, starts: int = 150
) -> Covariance:
    """The shape of the `share` of the points with the least determinant found.

    Many starts are tried on a few rows; the best go on to ten times as many, and so on up to all of them.
    """
    width, count = points.shape
    shuffled = points.take(random.permutation(count), axis=1)
    size = min(count, max(_FIRST_ROWS, 5 * width))
    first = shuffled[:, :size]
    starts = max(2, min(starts, int(2e9 * starts / 150 / (size * width**2 + 20 * width**3))))

    def improve(estimate: Covariance, rows: int, steps: int, done: float) -> Covariance:
        return _concentrate(estimate, shuffled[:, :rows], share, shrinkage, steps, lambda _: progress(done))

    estimates = [
        improve(_start(first, index, shrinkage, random), size, 2, 0.3 * index / starts) for index in range(starts)
    ]
    survivors = max(1, min(10, starts // 5))
    while True:
        # Starts that have met in one subset count once.
        distinct = {round(estimate.log_determinant, 9): estimate for estimate in estimates}
        best = [distinct[key] for key in sorted(distinct)[:survivors]]
        estimates = [improve(estimate, size, 100 if width <= 50 else 15, 0.3 + 0.3 * size / count) for estimate in best]
        if size == count:
            return min(estimates, key=lambda estimate: estimate.log_determinant)
        size = min(count, 10 * size)
        survivors = max(1, min(survivors, 200_000 // size))


def _start(points: Floats, index: int, shrinkage: float, random: np.random.Generator) -> Covariance:
    """Random subsets of width + 1 rows are seldom clean in many columns, so two starts come from the medians."""
    width, count = points.shape
    if index == 0:
        return Covariance(np.zeros(width), np.eye(width), np.ones(width))
    if index == 1:
        return Covariance.of(np.tanh(points), shrinkage)
    return Covariance.of(points[:, random.choice(count, min(count, width + 1), replace=False)], max(shrinkage, 1e-4))


def _concentrate(
    estimate: Covariance, points: Floats, share: float, shrinkage: float, steps: int, progress: Progress
) -> Covariance:
    """C-steps: refitting to the nearest points never raises the determinant."""
    kept = min(points.shape[1], math.ceil(round(share * points.shape[1], 7)))
    previous = math.inf
    for step in range(steps):
        progress(step / steps)
        nearest = np.zeros(points.shape[1], bool)
        nearest[np.argpartition(estimate.distances(points), kept - 1)[:kept]] = True
        estimate = Covariance.of(points.compress(nearest, axis=1), shrinkage)
        if estimate.log_determinant > previous - 1e-9:
            break
        previous = estimate.log_determinant
    return estimate

"""A normal distribution fitted robustly to the ordinary rows, shared by every model.

It says what a cell should have been given the rest of its row, and what scores clean data of this shape would get.
"""

from typing import Self

import numpy as np

from ...base.parallel import Progress
from ...base.values import Floats, StoredArray, Value
from .cutoff import score_fence
from .scaling import FARTHEST
from .stored import require, require_array

_TRIMMINGS = 4


class Gaussian(Value):
    centre: StoredArray
    quartiles: StoredArray
    """The lower quartile, median and upper quartile of each column."""
    precision: StoredArray
    """The inverse of the covariance."""

    @classmethod
    def learn(cls, sample: Floats, spreads: Floats, progress: Progress) -> Self:
        """Mean and covariance, refitted a few times without the points that lie far out under the last fit."""
        # Not BLAS, whose threads spin on after a product and would take a core from the fit that follows.
        from .kernels.products import project

        width, count = sample.shape
        quartiles = np.quantile(sample, [0.25, 0.5, 0.75], axis=1)
        standard = (sample - quartiles[1][:, None]) / spreads[:, None]
        centre, precision = np.zeros(width), np.eye(width)
        for trimming in range(_TRIMMINGS):
            progress(trimming / _TRIMMINGS)
            deviations = standard - centre[:, None]
            distances = np.sqrt(np.abs(np.einsum("ij,ij->j", deviations, project(precision, deviations))))
            kept = standard.compress(distances <= score_fence(distances, 3.5), axis=1).clip(-100, 100)
            centre = kept.mean(axis=1)
            kept -= centre[:, None]
            covariance = project(kept, kept.T.copy()) / kept.shape[1]
            # The ridge stands in for what few rows cannot tell, and keeps collinear columns invertible.
            ridge = 1e-5 + min(1.0, (width / count) ** 2)
            precision = np.linalg.inv(covariance + ridge * np.eye(width))
        return cls(
            centre=quartiles[1] + centre * spreads,
            quartiles=quartiles,
            precision=precision / np.outer(spreads, spreads),
        )

    def draw(self, count: int, random: np.random.Generator) -> Floats:
        """Points from the normal distribution with this centre and covariance."""
        from .kernels.products import project

        units = np.sqrt(self.precision.diagonal())
        inverse_variances, axes = np.linalg.eigh(self.precision / np.outer(units, units))
        spread = axes / np.sqrt(inverse_variances.clip(1e-12)) / units[:, None]
        return np.asarray(self.centre[:, None] + project(spread.copy(), random.standard_normal((len(units), count))))

    def whitener(self) -> Floats:
        """A symmetric matrix that stretches the directions in which scaled points hardly vary. It keeps their size.

        Distances become Mahalanobis plus twice Euclidean: whitening in full would hide rows that are extreme in
        related columns. The ridge keeps the rounding in an exact relation from counting.
        """
        inverse_variances, axes = np.linalg.eigh(self.precision)
        variances = 1 / inverse_variances
        gains = 1 / (variances + 0.01) + 2
        return np.asarray(axes * np.sqrt(gains * variances.mean() / (gains * variances).mean()) @ axes.T)

    def fill(self, points: Floats) -> Floats:
        """The points, with each blank at the value that the rest of its row predicts."""
        from .kernels.blanks import conditional_means

        return np.nan_to_num(conditional_means(self.precision, self.centre, points)).clip(-FARTHEST, FARTHEST)

    def deviations(self, points: Floats, spreads: Floats) -> Floats:
        """Each cell's SDs from its median or, if more, from what the rest of its row predicts; -1 if blank."""
        from .kernels.products import project

        pulls = project(self.precision, self.fill(points) - self.centre[:, None])
        in_row = pulls.T / np.sqrt(self.precision.diagonal())
        in_column = (points.T - self.quartiles[1]) / spreads
        return np.where(np.isnan(points), -1, np.maximum(np.abs(in_column), np.abs(in_row)).T)

    def check(self, width: int) -> None:
        require_array("centre", self.centre, np.float64, width)
        require_array("quartiles", self.quartiles, np.float64, 3, width)
        require_array("precision", self.precision, np.float64, width, width)
        require(self.precision.diagonal().min() > 1e-100, "a variance is not positive")


def whitened(points: Floats, whitener: Floats | None) -> Floats:
    from .kernels.products import project

    return points if whitener is None else project(whitener, np.ascontiguousarray(points))

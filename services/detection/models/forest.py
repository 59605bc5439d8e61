"""What the two isolation forests share: their settings, and the score of a path length."""

from abc import abstractmethod
from typing import Any

import numpy as np
from pydantic import Field

from ...base.parameters import Parameter
from ...base.values import Floats, StoredArray
from .cutoff import automatic_cutoff
from .model import Fit, Scorer
from .stored import require, require_array
from .training import Training

POOL = 20_000
_MOST_TREES = 1000
_MOST_ROWS = 4096

FOREST_PARAMETERS = (
    Parameter(
        "n_estimators", "Trees", "More trees give steadier scores and take longer.", 100, "integer", 1, _MOST_TREES
    ),
    Parameter(
        "max_samples", "Rows per tree", "How many random rows each tree is grown on.", 256, "integer", 3, _MOST_ROWS
    ),
)


def average_path(rows: Any) -> Floats:
    """c(n) = 2 H(n - 1) - 2 (n - 1) / n: the cuts that it takes, on average, to isolate one of n rows."""
    safe = np.maximum(rows, 2.0)
    return np.where(rows > 2, 2 * (np.log(safe - 1) + np.euler_gamma) - 2 * (safe - 1) / safe, np.maximum(rows - 1, 0))


def depth_for(rows: int) -> int:
    return (rows - 1).bit_length()


def seen_range(pool: Floats, rows: int) -> Floats:
    """The lowest and the highest value, by column, that a typical tree grown on `rows` of the pool has seen."""
    skipped = int(pool.shape[1] * (1 - 0.5 ** (1 / rows)))
    return np.sort(pool, axis=1)[:, [skipped, -1 - skipped]].T.copy()


class Forest(Scorer):
    """Trees padded to full binary heaps. Below a real leaf, every padded leaf has that leaf's path length."""

    rows: int = Field(ge=3, le=_MOST_ROWS)
    """Per tree."""
    lengths: StoredArray
    """Trees x leaves."""
    seen: StoredArray

    @abstractmethod
    def total_paths(self, points: Floats) -> Floats: ...

    def score(self, points: Floats) -> Floats:
        paths = self._shorten_far(self.total_paths(points) / len(self.lengths), points)
        return np.exp2(-paths / average_path(self.rows))

    def as_fit(self, training: Training, pool: Floats, done: float) -> Fit:
        scores = training.score(self, done)
        # Scores cannot pass 1, and a row isolated in two or three cuts is an outlier however many others are.
        automatic = min(automatic_cutoff(scores, training.clean_top(self), 2.2, 5), 0.8)
        return Fit(self, scores, automatic, training.sampling_notes(pool))

    def check(self, width: int) -> None:
        require_array("lengths", self.lengths, np.float64, range(1, _MOST_TREES + 1), 2 ** depth_for(self.rows))
        require_array("seen", self.seen, np.float64, 2, width)
        require(self.lengths.min() >= 0, "a path length is negative")

    def _shorten_far(self, paths: Floats, points: Floats) -> Floats:
        """Cuts short the path of points far beyond what the trees have seen.

        A tree treats such a point like the most extreme row it saw, so in a large table an age of 400 would score
        no more than an age of 80. Here each step ends the path with the chance p that a cut between the point and
        the seen values would fall in the gap, so a path of h steps ends after (1 - (1 - p)^h) / p on average.
        """
        lows, highs = self.seen
        spans = np.maximum(highs - lows, 1.0)
        beyond = (points < (lows - spans)[:, None]) | (points > (highs + spans)[:, None])
        columns, rows = np.divmod(np.flatnonzero(beyond), len(paths))
        values = points[columns, rows]
        gaps = np.maximum(lows[columns] - values, values - highs[columns]) / spans[columns]
        chances = np.zeros(len(paths))
        # Phased in between one span and two, so that the score has no jump.
        np.maximum.at(chances, rows, np.minimum(gaps - 1, 1) * gaps / (gaps + 1))
        far = np.flatnonzero(chances)
        chance = np.minimum(chances[far], 1 - 1e-15)
        paths[far] = np.minimum(paths[far], -np.expm1(paths[far] * np.log1p(-chance)) / chance)
        return paths

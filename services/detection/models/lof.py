"""Local Outlier Factor (Breunig, Kriegel, Ng and Sander, 2000)."""

import math
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from ...base.parallel import Progress
from ...base.parameters import Parameter, Params
from ...base.values import Floats, StoredArray
from .batches import in_batches, progress_span
from .cutoff import score_fence
from .model import Fit, Model, Scorer
from .stored import require, require_array
from .training import Training

_METRICS = {"euclidean": "Straight line", "manhattan": "Sum of differences", "chebyshev": "Largest difference"}
_MOST_NEIGHBOURS = 500
_MOST_ROWS = 2_000_000
_MOST_LINKS = 48_000_000
"""Rows x neighbours held at once, at 12 bytes each."""
_MOST_CELLS = 25_000_000
_SPARE = 4
"""Neighbours found beyond k: the row itself, and three that may tie with the last."""
_GRID = 2.0**40
_OWN_TREE_FROM = 5
"""Columns. On fewer, our own tree is not twice as fast as scipy's."""


def _snap(points: Floats) -> Floats:
    """Makes values that differ only by rounding (0.1 + 0.2 and 0.3) equal, or they would form a very dense cluster."""
    return np.rint(points * _GRID) / _GRID + 0.0


def _distinct(points: Floats) -> tuple[Floats, NDArray[np.int32], NDArray[np.intp]]:
    """The distinct points, how often each occurs, and which of them each given point is."""
    # Sorting on a hash brings equal points together several times faster than sorting column by column.
    hashes = np.zeros(points.shape[1], np.uint64)
    for line in points.view(np.uint64):
        hashes = (hashes ^ line ^ (line >> 32)) * np.uint64(0x9E3779B97F4A7C15)
        hashes ^= hashes >> 29
    order = np.argsort(hashes)
    ordered = points.take(order, axis=1)
    new = np.append(True, (ordered[:, 1:] != ordered[:, :-1]).any(axis=0))
    which = np.empty_like(order)
    which[order] = np.cumsum(new) - 1
    return ordered.compress(new, axis=1), np.diff(np.flatnonzero(new), append=len(new)).astype(np.int32), which


class _KdTree:
    def __init__(self, points: Floats, k: int, metric: str) -> None:
        from scipy.spatial import KDTree

        from .kernels.neighbours import build

        self.arrays, self.wanted, self.metric = build(points), min(k + _SPARE, points.shape[1]), metric
        self.scipys = KDTree(points.T, 16, balanced_tree=False) if len(points) < _OWN_TREE_FROM else None

    def nearest(self, queries: Floats) -> tuple[Floats, NDArray[np.int32], NDArray[np.intp]]:
        """Distances and places of the neighbours of queries[:, order], and that order, which follows the tree."""
        from .kernels.neighbours import home_leaves

        leaves, lows, highs = self.arrays
        homes = home_leaves(queries, len(leaves), lows, highs)
        order = np.argsort(homes, kind="stable")
        queries, homes = queries.take(order, axis=1), homes[order]
        if self.scipys is None:
            return *self._search(queries, homes), order
        power = {"euclidean": 2, "manhattan": 1, "chebyshev": np.inf}[self.metric]
        distances, places = self.scipys.query(queries.T, range(1, self.wanted + 1), p=power)
        # scipy picks and orders equal distances as it meets them, which from three on can change a score.
        tied = (distances[:, 2:] == distances[:, :-2]).any(axis=1)
        if tied.any():
            distances[tied], places[tied] = self._search(queries.compress(tied, axis=1), homes[tied])
        return distances, places.astype(np.int32), order

    def _search(self, queries: Floats, homes: NDArray[np.int32]) -> tuple[Floats, NDArray[np.int32]]:
        from .kernels.neighbours import search

        distances, places = search(queries, homes, *self.arrays, self.wanted, list(_METRICS).index(self.metric))
        return np.sqrt(distances, out=distances) if self.metric == "euclidean" else distances, places

    @property
    def cost(self) -> int:
        leaves, width, size = self.arrays[0].shape
        return int(
            min(leaves, 2**width * (1 + self.wanted // 20)) * size * width + 500 * self.wanted + self.wanted**2 * 8
        )


class LofScorer(Scorer):
    points: StoredArray
    """The distinct training points, in the order of a k-d tree."""
    counts: StoredArray
    radii: StoredArray
    """Each point's k-distance."""
    densities: StoredArray
    """Each point's local reachability density."""
    k: int = Field(ge=1, le=_MOST_NEIGHBOURS)
    metric: Literal["euclidean", "manhattan", "chebyshev"]

    @cached_property
    def _index(self) -> _KdTree:
        return _KdTree(self.points, self.k, self.metric)

    def score(self, points: Floats) -> Floats:
        from .kernels.densities import neighbour_means

        distances, places, order = self._index.nearest(_snap(points))
        around = (distances, places, self.counts, self.k)
        scores = np.empty(len(order))
        scores[order] = neighbour_means(*around, self.radii, True) * neighbour_means(*around, self.densities, False)
        return scores

    def check(self, width: int) -> None:
        require_array("points", self.points, np.float64, width, range(1, _MOST_ROWS + 1))
        require_array("counts", self.counts, np.int32, self.points.shape[1])
        require_array("radii", self.radii, np.float64, self.points.shape[1])
        require_array("densities", self.densities, np.float64, self.points.shape[1])
        require(self.counts.min() > 0 and self.counts.sum() > self.k, "it has fewer rows than neighbours")

    @property
    def cost(self) -> int:
        return self._index.cost


class LocalOutlierFactor(Model):
    name = "lof"
    label = "Local Outlier Factor"
    help = "Flags rows that are lonelier than their nearest neighbours. Suits data with several clusters."
    parameters = (
        Parameter(
            "n_neighbors",
            "Neighbours",
            "How many nearby rows each row is compared with. A group larger than this counts as normal.",
            20,
            "integer",
            1,
            _MOST_NEIGHBOURS,
        ),
        Parameter(
            "metric", "Distance", "How the gap between two rows is measured.", "euclidean", "choice", choices=_METRICS
        ),
        Parameter(
            "max_samples",
            "Rows to compare with",
            "Larger tables are compared with a random sample of this size. Leave empty to choose by the column count.",
            None,
            "integer",
            10,
            _MOST_ROWS,
        ),
    )
    scorer = LofScorer

    def fit(self, training: Training, params: Params) -> Fit:
        sample = training.sample(_most_rows(training.width, params))
        # With nearly every row as a neighbour, all rows share one neighbourhood and score about 1.
        k = min(params["n_neighbors"], sample.shape[1] // 2)
        share = sample.shape[1] / training.rows
        done = 1.0 if share == 1 else share / (1 + share)
        scorer, scores = _learn(sample, k, params["metric"], training.span(0, done))
        if share < 1:
            scores = training.score(scorer, done)
        notes = training.sampling_notes(sample)
        if k < params["n_neighbors"]:
            notes += (f"Each row is compared with {k} neighbours, half of the {sample.shape[1]} rows.",)
        # Distances grow more alike with every column, so the factor that chance can reach falls towards 1.
        return Fit(scorer, scores, max(1 + 2 / math.sqrt(training.width), score_fence(scores, 7)), notes)


def _most_rows(width: int, params: Params) -> int:
    """A k-d tree skips less with every column, so the rows that can be searched in a few seconds fall quickly."""
    affordable = 2_000_000 if width <= 3 else 500_000 if width <= 6 else 50_000 if width <= 50 else 10_000
    return int(
        min(params["max_samples"] or affordable, _MOST_LINKS // (params["n_neighbors"] + _SPARE), _MOST_CELLS // width)
    )


def _learn(sample: Floats, k: int, metric: Any, progress: Progress) -> tuple[LofScorer, Floats]:
    """The scorer, and the score of each point of the sample, from one search."""
    from .kernels.densities import k_distances, neighbour_means
    from .kernels.neighbours import arrange

    points, counts, which = _distinct(_snap(sample))
    progress(0.03)
    order = arrange(points)
    points, counts = points.take(order, axis=1), counts[order]
    progress(0.1)
    index = _KdTree(points, k, metric)
    distances, places = np.empty((len(counts), index.wanted)), np.empty((len(counts), index.wanted), np.int32)
    scores = np.empty(len(counts))

    def search(rows: slice) -> Floats:
        found, at, searched = index.nearest(np.ascontiguousarray(points[:, rows]))
        distances[rows][searched], places[rows][searched] = found, at
        return k_distances(distances[rows], places[rows], counts, k)

    def means(values: Floats, at_least_distance: bool, progress: Progress) -> Floats:
        def measure(rows: slice) -> Floats:
            return neighbour_means(distances[rows], places[rows], counts, k, values, at_least_distance)

        return in_batches(measure, np.empty(len(counts)), 1, 10 * k, progress)

    radii = in_batches(search, np.empty(len(counts)), len(points), index.cost, progress_span(progress, 0.1, 0.9))
    reaches = means(radii, True, progress_span(progress, 0.9, 0.95))
    densities = 1 / reaches
    scores[order] = reaches * means(densities, False, progress_span(progress, 0.95, 1))
    learned = LofScorer(points=points, counts=counts, radii=radii, densities=densities, k=k, metric=metric)
    return learned, scores[which]

"""Isolation Forest (Liu, Ting and Zhou, 2008). scikit-learn grows the trees, and a compiled kernel walks them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...base.parallel import Progress
from ...base.parameters import Params
from ...base.values import Floats, StoredArray
from .forest import FOREST_PARAMETERS, POOL, Forest, average_path, depth_for, seen_range
from .model import Fit, Model
from .stored import require, require_array
from .training import Training

_TREES_BETWEEN_REPORTS = 100


class AxisParallelForest(Forest):
    columns: StoredArray
    cuts: StoredArray

    def total_paths(self, points: Floats) -> Floats:
        from .kernels.trees import walk_axis_parallel

        return walk_axis_parallel(points, self.columns, self.cuts, self.lengths)

    def check(self, width: int) -> None:
        super().check(width)
        require_array("cuts", self.cuts, np.float32, *self.lengths.shape)
        require_array("columns", self.columns, np.int32, *self.lengths.shape)
        require(0 <= self.columns.min() <= self.columns.max() < width, "a tree cuts a column it does not have")

    @property
    def cost(self) -> int:
        return 10 * depth_for(self.rows) * len(self.lengths)


class IsolationForest(Model):
    name = "iforest"
    label = "Isolation Forest"
    help = "Flags rows that a few random cuts set apart. Fast, but misses rows that are odd only in combination."
    parameters = FOREST_PARAMETERS
    scorer = AxisParallelForest
    unit_free = True

    def fit(self, training: Training, params: Params) -> Fit:
        pool = training.sample(POOL)
        forest = grow_forest(pool, params["n_estimators"], params["max_samples"], training.seed, training.span(0, 0.2))
        return forest.as_fit(training, pool, 0.2)


def grow_forest(pool: Floats, trees: int, most_rows: int, seed: int, progress: Progress) -> AxisParallelForest:
    from sklearn import ensemble

    rows = min(most_rows, pool.shape[1])
    estimator = ensemble.IsolationForest(max_samples=rows, random_state=seed, warm_start=True)
    for grown in range(0, trees, _TREES_BETWEEN_REPORTS):
        progress(grown / trees)
        estimator.set_params(n_estimators=min(grown + _TREES_BETWEEN_REPORTS, trees)).fit(pool.T)
    columns, cuts, lengths = _heaps([tree.tree_ for tree in estimator.estimators_], depth_for(rows))
    return AxisParallelForest(rows=rows, lengths=lengths, seen=seen_range(pool, rows), columns=columns, cuts=cuts)


def _heaps(trees: list[Any], depth: int) -> tuple[NDArray[np.int32], NDArray[np.float32], Floats]:
    """scikit-learn's trees as full heaps: the column and cut of each inner node, and the path length of each leaf."""
    sizes = [tree.node_count for tree in trees]
    roots = np.cumsum(sizes) - sizes
    left, right, column, cut, rows = (
        np.concatenate([getattr(tree, field) for tree in trees])
        for field in ("children_left", "children_right", "feature", "threshold", "n_node_samples")
    )
    is_leaf = left < 0
    children = np.where(is_leaf, np.arange(len(left)), np.stack([left, right]) + np.repeat(roots, sizes)).T
    levels, steps = [roots[:, None]] * 2, np.zeros((len(trees), 1))
    for _ in range(depth):
        steps = np.repeat(steps + ~is_leaf[levels[-1]], 2, axis=1)
        levels.append(children[levels[-1]].reshape(len(trees), -1))
    inner = np.hstack(levels[:-1])
    # Rounding down keeps every single-precision value on the side that it has against the exact cut.
    single = cut.astype(np.float32)
    single = np.where(single > cut, np.nextafter(single, np.float32(-np.inf)), single)
    return np.maximum(column, 0).astype(np.int32)[inner], single[inner], steps + average_path(rows[levels[-1]])

"""Isolation Forest (Liu, Ting and Zhou, 2008): scikit-learn grows the trees, and a compiled kernel walks them."""

import math
from typing import Any

import numpy as np

from ...parameters import Parameter, Params
from ...values import Floats, StoredArray
from .cutoff import score_fence
from .model import Fit, Model, Scorer, require, require_array
from .training import Training


def average_path(rows: Any) -> Floats:
    rows = np.asarray(rows, float)
    return np.where(
        rows > 2,
        2 * (np.log(np.maximum(rows - 1, 1)) + np.euler_gamma) - 2 * (rows - 1) / np.maximum(rows, 1),
        np.maximum(rows - 1, 0),
    )


class StraightForest(Scorer):
    columns: StoredArray
    cuts: StoredArray
    lengths: StoredArray
    rows: int

    def score(self, points: Floats) -> Floats:
        from .kernels.trees import walk_straight

        return 2 ** (
            -walk_straight(points, self.columns, self.cuts, self.lengths) / len(self.lengths) / average_path(self.rows)
        )

    def check(self, width: int) -> None:
        require_array("lengths", self.lengths, np.float64, range(1, 1001), 2 ** math.ceil(math.log2(self.rows)))
        require_array("cuts", self.cuts, np.float32, *self.lengths.shape)
        require_array("columns", self.columns, np.int32, *self.lengths.shape)
        require(0 <= self.columns.min() <= self.columns.max() < width, "a tree cuts an unknown column")

    @property
    def cost(self) -> int:
        return 80 * len(self.lengths)


class IsolationForest(Model):
    name = "iforest"
    label = "Isolation Forest"
    help = "Flags rows that a few random cuts separate from the rest. Fast, and needs no particular shape of data."
    parameters = (
        Parameter("n_estimators", "Trees", "More trees give steadier scores and take longer.", 100, "integer", 1, 1000),
        Parameter(
            "max_samples", "Rows per tree", "How many random rows each tree is grown on.", 256, "integer", 3, 4096
        ),
    )
    scorer = StraightForest
    unit_free = True

    def fit(self, training: Training, params: Params) -> Fit:
        from sklearn.ensemble import IsolationForest

        pool = training.sample(25_600)
        rows = min(params["max_samples"], pool.shape[1])
        grown = IsolationForest(n_estimators=params["n_estimators"], max_samples=rows, random_state=training.seed).fit(
            pool.T
        )
        depth = math.ceil(math.log2(rows))
        shape = (params["n_estimators"], 2**depth)
        columns, cuts, lengths = np.zeros(shape, np.int32), np.zeros(shape, np.float32), np.zeros(shape)
        for index, estimator in enumerate(grown.estimators_):
            tree, nodes = estimator.tree_, np.zeros(1, int)
            for level in range(depth):
                columns[index, 2**level : 2 ** (level + 1)] = np.maximum(tree.feature[nodes], 0)
                cuts[index, 2**level : 2 ** (level + 1)] = tree.threshold[nodes]
                children = np.column_stack([tree.children_left[nodes], tree.children_right[nodes]])
                nodes = np.where(children < 0, nodes[:, None], children).ravel()
            lengths[index] = tree.compute_node_depths()[nodes] - 1 + average_path(tree.n_node_samples[nodes])
        forest = StraightForest(columns=columns, cuts=cuts, lengths=lengths, rows=rows)
        scores = training.score(forest, 0.2)
        return Fit(forest, scores, score_fence(scores, 2.6), training.sampling_notes(pool))

"""Boosted trees. LightGBM grows them, and they are kept and walked as plain arrays."""

import re
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from ...base.errors import InputError
from ...base.values import Floats, Ints, Mask, StoredArray, Value
from ..models.stored import require, require_array

_TREE = re.compile(r"^(split_feature|threshold|left_child|right_child|leaf_value)=(.*)$", re.MULTILINE)
_FIXED = {
    **{"learning_rate": 0.25, "boost_from_average": False, "max_bin": 63, "use_missing": False},
    **{"num_threads": 1, "force_col_wise": True, "bin_construct_sample_cnt": 4000, "verbosity": -1},
}


class Trees(Value):
    """Full binary heaps, as `walk_axis_parallel` takes them."""

    columns: StoredArray
    cuts: StoredArray
    leaves: StoredArray

    def sum_at(self, points: Floats) -> Floats:
        from ..models.kernels.trees import walk_axis_parallel

        return walk_axis_parallel(points, self.columns, self.cuts, self.leaves)

    def rescaled(self, factor: float, shift: float = 0.0) -> Self:
        return self.model_copy(update={"leaves": factor * self.leaves + shift / len(self.leaves)})

    def check(self, width: int) -> None:
        require_array("leaves", self.leaves, np.float64, range(1, 1001), range(2, 257))
        require(self.leaves.shape[1].bit_count() == 1, "a tree is not full")
        require_array("cuts", self.cuts, np.float32, *self.leaves.shape)
        require_array("columns", self.columns, np.int32, *self.leaves.shape)
        require(0 <= self.columns.min() <= self.columns.max() < width, "a tree cuts a column it does not have")

    @classmethod
    def constant(cls, value: float) -> Self:
        return cls(columns=np.zeros((1, 2), np.int32), cuts=np.zeros((1, 2), np.float32), leaves=np.full((1, 2), value))

    @classmethod
    def from_text(cls, model: str, depth: int) -> Self:
        """Of LightGBM's model text, in which a negative child ~i is the i-th leaf."""
        fields: dict[str, list[Any]] = {}
        for name, numbers in _TREE.findall(model):
            fields.setdefault(name, []).append(numbers.split())
        inner, leaves = (np.array([*map(len, fields[name])]) for name in ("threshold", "leaf_value"))
        flat = {name: np.array([one for tree in trees for one in tree], float) for name, trees in fields.items()}
        first_inner, first_leaf = np.cumsum(inner) - inner, inner.sum() + np.cumsum(leaves) - leaves
        sides = np.stack([flat["left_child"], flat["right_child"]], axis=1).astype(int)
        sides = np.where(
            sides < 0, ~sides + first_leaf.repeat(inner)[:, None], sides + first_inner.repeat(inner)[:, None]
        )
        children = np.vstack([sides, np.repeat(inner.sum() + np.arange(leaves.sum()), 2).reshape(-1, 2)])
        levels = [np.where(inner > 0, first_inner, first_leaf)[:, None]] * 2
        for _ in range(depth):
            levels.append(children[levels[-1]].reshape(len(inner), -1))
        nodes, padding = np.hstack(levels[:-1]), np.zeros(leaves.sum())
        return cls(
            columns=np.append(flat["split_feature"], padding).astype(np.int32)[nodes],
            cuts=np.append(flat["threshold"], padding).astype(np.float32)[nodes],
            leaves=flat["leaf_value"][levels[-1] - inner.sum()],
        )


class Grown(NamedTuple):
    trees: list[Trees]
    """For each fold."""
    gains: Floats
    """Of each column."""


@dataclass(frozen=True, eq=False)
class Booster:
    """Grows trees for each fold without its `held_out` rows, for as long as they predict its own rows better."""

    points: Floats
    """Columns x rows."""
    weights: Floats
    held_out: list[Mask]
    folds: Ints

    def grow(self, target: Floats, settings: dict[str, Any], most: int, loss: float, least_gain: float) -> Grown | None:
        """None if the trees hardly lower the `loss` that a prediction of 0 has."""
        lightgbm = _lightgbm()
        splits = [(np.flatnonzero(~out), np.flatnonzero(self.folds == fold)) for fold, out in enumerate(self.held_out)]
        if not all(len(side) for split in splits for side in split):
            return None
        found = lightgbm.cv(
            _FIXED | settings | {"num_leaves": 2 ** settings["max_depth"]},
            lightgbm.Dataset(np.ascontiguousarray(self.points.T, np.float32), target, weight=self.weights),
            most,
            splits,
            callbacks=[lightgbm.early_stopping(3, verbose=False, min_delta=least_gain)],
            return_cvbooster=True,
        )
        boosters, losses = found.pop("cvbooster").boosters, next(iter(found.values()))
        if losses[-1] > loss - 3 * least_gain:
            return None
        trees = [Trees.from_text(one.model_to_string(len(losses)), settings["max_depth"]) for one in boosters]
        return Grown(trees, boosters[0].feature_importance("gain", len(losses)))

    def out_of_fold(self, trees: list[Trees]) -> Floats:
        found = np.empty(len(self.folds))
        for fold, own in enumerate(trees):
            found[self.folds == fold] = own.sum_at(self.points.compress(self.folds == fold, axis=1))
        return found


def _lightgbm() -> Any:
    try:
        import lightgbm
    except OSError:
        raise InputError(
            "LightGBM cannot start without OpenMP. Install libgomp1 on Linux, or run `brew install libomp` on macOS."
        ) from None
    return lightgbm

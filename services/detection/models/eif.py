"""Extended Isolation Forest (Hariri, Carrasco Kind and Brunner, 2021): the cuts are hyperplanes at random slopes."""

import numpy as np

from ...base.errors import InputError
from ...base.parameters import Parameter, Params
from ...base.values import Floats, Ints, StoredArray
from .forest import FOREST_PARAMETERS, POOL, Forest, average_path, depth_for, seen_range
from .gaussian import whitened
from .model import Fit, Model
from .stored import require, require_array
from .training import INPUTS, Training

_MOST_CELLS = 60_000_000
"""Trees x rows per tree x columns, which bounds the size of the hyperplanes."""


class ObliqueForest(Forest):
    slots: StoredArray
    """For each inner node of each heap, the number of its hyperplane."""
    normals: StoredArray
    cuts: StoredArray

    def total_paths(self, points: Floats) -> Floats:
        from .kernels.trees import walk_oblique

        return walk_oblique(points, self.slots, self.normals, self.cuts, self.lengths)

    def check(self, width: int) -> None:
        super().check(width)
        require_array("slots", self.slots, np.int32, *self.lengths.shape)
        require_array("normals", self.normals, np.float32, range(1, self.lengths.size + 1), width)
        require_array("cuts", self.cuts, np.float32, len(self.normals))
        require(0 <= self.slots.min() <= self.slots.max() < len(self.cuts), "a tree uses a cut it does not have")

    @property
    def cost(self) -> int:
        return depth_for(self.rows) * len(self.lengths) * (10 + 5 * int(self.normals.shape[1]))


class ExtendedIsolationForest(Model):
    name = "eif"
    label = "Extended Isolation Forest"
    help = "An Isolation Forest with slanted cuts, which ranks odd combinations high but flags only stark ones."
    parameters = (
        *FOREST_PARAMETERS,
        Parameter(
            "extension_level",
            "Extension level",
            "How many further columns each cut may slant across. Leave empty for all, which whitening needs.",
            None,
            "integer",
            0,
            499,
        ),
        INPUTS,
    )
    scorer = ObliqueForest

    def fit(self, training: Training, params: Params) -> Fit:
        pool, random = training.sample(POOL), training.random()
        rows, count = min(params["max_samples"], pool.shape[1]), params["n_estimators"]
        level = _extension_level(training, params)
        if count * rows * training.width > _MOST_CELLS:
            raise InputError(
                f"{count:,} trees of {rows:,} rows in {training.width} columns are too large. "
                "Use fewer trees or fewer rows per tree."
            )
        # Whitening would slant a cut across every column, so a stated level gives the published method.
        whitener = training.whitener(params) if params["extension_level"] is None else None
        trees = []
        for grown in range(count):
            training.progress(0.1 * grown / count)
            trees.append(_grow(pool[:, random.choice(pool.shape[1], rows, replace=False)], level, whitener, random))
        slots, normals, cuts, lengths = zip(*trees, strict=True)
        sizes = list(map(len, cuts))
        forest = ObliqueForest(
            rows=rows,
            lengths=np.stack(lengths),
            seen=seen_range(pool, rows),
            slots=(np.stack(slots) + (np.cumsum(sizes) - sizes)[:, None]).astype(np.int32),
            normals=np.concatenate(normals, dtype=np.float32).copy(),
            cuts=np.concatenate(cuts, dtype=np.float32),
        )
        return forest.as_fit(training, pool, 0.1)


def _extension_level(training: Training, params: Params) -> int:
    level, chosen = params["extension_level"], len(training.columns)
    if level is not None and level >= chosen:
        raise InputError(f"Extension level must be at most {chosen - 1}, one less than the columns, not {level}.")
    return training.width - 1 if level is None else min(int(level), training.width - 1)


def _grow(
    sample: Floats, level: int, whitener: Floats | None, random: np.random.Generator
) -> tuple[Ints, Floats, Floats, Floats]:
    """One tree's slots, normals, cuts and lengths, for points that are not whitened. It grows a level at a time."""
    sample = whitened(sample, whitener).T
    rows, width = sample.shape
    depth = depth_for(rows)
    slots, normals, cuts = np.zeros(2**depth, np.intp), np.empty((0, width)), np.empty(0)
    nodes, steps, sizes = np.ones(rows, np.intp), np.zeros(1), np.array([rows])
    for first in 2 ** np.arange(depth):
        # The rows of a node that has stopped growing all go left, so its padding must repeat its length by hand.
        occupied, starts = np.unique(nodes, return_index=True)
        lows, highs = np.minimum.reduceat(sample, starts), np.maximum.reduceat(sample, starts)
        growing = (highs > lows).any(axis=1)
        split = occupied[growing]
        slots[split] = len(cuts) + np.arange(len(split))
        new = _slopes(len(split), width, level, random)
        normals = np.vstack([normals, new])
        cuts = np.append(cuts, (new * random.uniform(lows[growing], highs[growing])).sum(axis=1))
        is_split = np.bincount(split - first, minlength=first) > 0
        moving = is_split[nodes - first]
        planes = slots[nodes[moving]]
        nodes *= 2
        nodes[moving] += np.einsum("ij,ij->i", sample[moving], normals[planes]) > cuts[planes]
        order = np.argsort(nodes, kind="stable")
        nodes, sample = nodes[order], sample[order]
        steps = np.repeat(steps + is_split, 2)
        sizes = np.where(np.repeat(is_split, 2), np.bincount(nodes - 2 * first, minlength=2 * first), sizes.repeat(2))
    if not len(cuts):
        normals, cuts = np.zeros((1, width)), np.zeros(1)
    return slots, whitened(normals.T, whitener).T, cuts, steps + average_path(sizes)


def _slopes(count: int, width: int, level: int, random: np.random.Generator) -> Floats:
    """Normal vectors in uniformly random directions, each across `level` + 1 random columns."""
    slopes = random.standard_normal((count, width))
    slopes[:, level + 1 :] = 0
    return random.permuted(slopes, axis=1)

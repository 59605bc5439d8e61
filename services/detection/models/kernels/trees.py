"""Walks isolation trees stored as full binary heaps: node i has the children 2i and 2i + 1, and the root is 1.

Every point takes the same number of steps, so a block of points goes down level by level with no branches.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ....base.values import Floats
from . import kernel

BLOCK = 128


@kernel
def walk_axis_parallel(points: Floats, columns: NDArray[Any], cuts: NDArray[Any], lengths: Floats) -> Floats:
    """Each point's total path length through trees that cut one column at a time."""
    width, count = points.shape
    trees, leaves = lengths.shape
    totals = np.zeros(count)
    block = np.zeros(width * BLOCK, np.float32)
    nodes = np.empty(BLOCK, np.uint32)
    for start in range(0, count, BLOCK):
        size = min(BLOCK, count - start)
        for column in range(width):
            for row in range(size):
                block[column * BLOCK + row] = points[column, start + row]
        total = totals[start : start + size]
        for tree in range(trees):
            tree_columns, tree_cuts, tree_lengths = columns[tree], cuts[tree], lengths[tree]
            nodes[:] = 1
            level = 1
            while level < leaves:
                for row in range(size):
                    node = nodes[row]
                    value = block[np.uint32(tree_columns[node] * BLOCK + row)]
                    nodes[row] = node + node + np.uint32(value > tree_cuts[node])
                level *= 2
            for row in range(size):
                total[row] += tree_lengths[np.uint32(nodes[row] - leaves)]
    return totals


@kernel
def walk_oblique(
    points: Floats, slots: NDArray[Any], normals: NDArray[Any], cuts: NDArray[Any], lengths: Floats
) -> Floats:
    """Each point's total path length through trees whose node i cuts along the hyperplane numbered slots[i]."""
    width, count = points.shape
    trees, leaves = lengths.shape
    totals = np.zeros(count)
    block = np.zeros((BLOCK, width), np.float32)
    nodes = np.empty(BLOCK, np.uint32)
    for start in range(0, count, BLOCK):
        size = min(BLOCK, count - start)
        for column in range(width):
            for row in range(size):
                block[row, column] = points[column, start + row]
        total = totals[start : start + size]
        for tree in range(trees):
            tree_slots, tree_lengths = slots[tree], lengths[tree]
            nodes[:] = 1
            level = 1
            while level < leaves:
                for row in range(size):
                    node = nodes[row]
                    slot = np.uint32(tree_slots[node])
                    along = np.float32(0)
                    for column in range(width):
                        along += block[row, column] * normals[slot, column]
                    nodes[row] = node + node + np.uint32(along > cuts[slot])
                level *= 2
            for row in range(size):
                total[row] += tree_lengths[np.uint32(nodes[row] - leaves)]
    return totals

"""Exact nearest neighbours from a k-d tree with wide leaves.

A leaf is scanned with vector instructions, and a group of nearby queries shares each visit to it. So in many
columns, where no box can be skipped, the same code is a cache-friendly brute-force search.

The tree is implicit in the order of the points: node 1 spans all the leaves, and the children 2i and 2i + 1 of
node i each span half of its leaves. Any order gives right answers; `arrange` finds one that gives them quickly.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ....base.values import Floats
from . import inlined, kernel

LEAF = 128
GROUP = 32
EUCLIDEAN, MANHATTAN, CHEBYSHEV = range(3)


def arrange(points: Floats) -> NDArray[np.intp]:
    """The order that splits each node across its widest column."""
    order = np.arange(points.shape[1])
    points = points.copy()
    spans = [(0, -(-len(order) // LEAF))]
    while spans:
        first, last = spans.pop()
        if last - first > 1:
            middle = (first + last) // 2
            _split(points, order, first * LEAF, middle * LEAF, min(last * LEAF, len(order)))
            spans += [(first, middle), (middle, last)]
    return order


@kernel
def _split(points: Floats, order: NDArray[np.intp], start: int, middle: int, stop: int) -> None:
    """Hoare's selection: afterwards no point before `middle` is above one after it, in the widest column."""
    values, widest = points[0], -1.0
    for line in points:
        low, high = np.inf, -np.inf
        for row in range(start, stop, 1 + (stop - start) // 64):
            low, high = min(low, line[row]), max(high, line[row])
        if high - low > widest:
            values, widest = line, high - low
    first, last = start, stop - 1
    while first < last:
        a, b, c = values[first], values[middle], values[last]
        pivot = max(min(a, b), min(max(a, b), c))
        left, right = first, last
        while left <= right:
            while values[left] < pivot:
                left += 1
            while values[right] > pivot:
                right -= 1
            if left <= right:
                order[left], order[right] = order[right], order[left]
                for column in range(len(points)):
                    points[column, left], points[column, right] = points[column, right], points[column, left]
                left, right = left + 1, right - 1
        if right < middle:
            first = left
        if middle < left:
            last = right


def build(points: Floats) -> tuple[Floats, Floats, Floats]:
    """The leaves (leaves x columns x LEAF, padded with infinity), and the low and high corner of each node's box."""
    width, count = points.shape
    padded = np.pad(points, ((0, 0), (0, -count % LEAF)), constant_values=np.nan)
    leaves = _aligned(padded.size).reshape(-1, width, LEAF)
    leaves[:] = padded.reshape(width, -1, LEAF).transpose(1, 0, 2)
    leaf_lows, leaf_highs = np.fmin.reduce(leaves, axis=2), np.fmax.reduce(leaves, axis=2)
    leaves[-1][np.isnan(leaves[-1])] = np.inf
    lows, highs = [], []
    starts = np.zeros(1, int)
    for _ in range((len(leaves) - 1).bit_length() + 1):
        lows.append(np.minimum.reduceat(leaf_lows, starts))
        highs.append(np.maximum.reduceat(leaf_highs, starts))
        starts = np.column_stack([starts, (starts + np.append(starts[1:], len(leaves))) // 2]).ravel()
    return leaves, np.vstack([lows[0], *lows]), np.vstack([highs[0], *highs])


@kernel
def _aligned(size: int) -> Floats:
    """An array that starts on a cache line. Vector loads that straddle two make a scan half as slow again."""
    room = np.empty(size + 8)
    start = -np.int64(room.ctypes.data) % 64 // 8
    return room[start : start + size]


@kernel
def home_leaves(queries: Floats, count: int, lows: Floats, highs: Floats) -> NDArray[np.int32]:
    """The leaf that each query reaches by always taking the nearer child."""
    homes = np.empty(queries.shape[1], np.int32)
    for query in range(len(homes)):
        node, first, last = 1, 0, count
        while last - first > 1:
            middle = (first + last) // 2
            right = _nearer_right(queries, query, node, lows, highs)
            node, first, last = 2 * node + right, middle if right else first, last if right else middle
        homes[query] = first
    return homes


@inlined
def _nearer_right(queries: Floats, query: int, node: int, lows: Floats, highs: Floats) -> bool:
    balance = 0.0
    for column in range(len(queries)):
        value = queries[column, query]
        balance += max(lows[2 * node, column] - value, value - highs[2 * node, column], 0.0)
        balance -= max(lows[2 * node + 1, column] - value, value - highs[2 * node + 1, column], 0.0)
    return balance > 0


@kernel
def search(
    queries: Floats, homes: NDArray[np.int32], leaves: Floats, lows: Floats, highs: Floats, wanted: int, metric: int
) -> tuple[Floats, NDArray[np.int32]]:
    """Each query's nearest points in order: their distances (squared if Euclidean) and places.

    Equal distances go to the earlier place, so that the answer does not depend on the order of the visits.
    """
    width, count = queries.shape
    distances, places = np.full((count, wanted), np.inf), np.zeros((count, wanted), np.int32)
    group, gaps, bounds, found = np.zeros((width, GROUP)), np.empty(GROUP), np.empty(GROUP), _aligned(LEAF)
    stack, near = np.empty((64, 3), np.int64), np.empty(LEAF + 1, np.uint8)
    for start in range(0, count, GROUP):
        size = min(GROUP, count - start)
        bounds[:] = -1
        for member in range(size):
            for column in range(width):
                group[column, member] = queries[column, start + member]
            _scan(group, member, leaves, homes[start + member], metric, found)
            bounds[member] = _keep(found, near, homes[start + member], distances, places, start + member)
        stack[0, 0], stack[0, 1], stack[0, 2], height = 1, 0, len(leaves), 1
        while height:
            height -= 1
            node, first, last = stack[height, 0], stack[height, 1], stack[height, 2]
            if not _within_reach(group, lows, highs, node, metric, bounds, gaps):
                continue
            if last - first == 1:
                for member in range(size):
                    if gaps[member] <= bounds[member] and homes[start + member] != first:
                        _scan(group, member, leaves, first, metric, found)
                        bounds[member] = _keep(found, near, first, distances, places, start + member)
                continue
            middle = (first + last) // 2
            right = int(_nearer_right(group, size // 2, node, lows, highs))
            left_at, right_at = height + 1 - right, height + right
            stack[left_at, 0], stack[left_at, 1], stack[left_at, 2] = 2 * node, first, middle
            stack[right_at, 0], stack[right_at, 1], stack[right_at, 2] = 2 * node + 1, middle, last
            height += 2
    return distances, places


@inlined
def _add(total: float, difference: float, metric: int) -> float:
    """Boxes and points share this, column by column, so rounding never puts a box further off than a point in it."""
    if metric == EUCLIDEAN:
        return total + difference * difference
    return total + abs(difference) if metric == MANHATTAN else max(total, abs(difference))


@inlined
def _within_reach(
    group: Floats, lows: Floats, highs: Floats, node: int, metric: int, bounds: Floats, gaps: Floats
) -> bool:
    """Fills `gaps` with each member's distance to the node's box; true if any member may have a neighbour inside."""
    gaps[:] = 0
    for column in range(len(group)):
        low, high = lows[node, column], highs[node, column]
        for member in range(GROUP):
            value = group[column, member]
            gaps[member] = _add(gaps[member], value - min(max(value, low), high), metric)
    reaching = 0
    for member in range(GROUP):
        reaching += gaps[member] <= bounds[member]
    return reaching > 0


@inlined
def _scan(group: Floats, member: int, leaves: Floats, leaf: int, metric: int, found: Floats) -> None:
    """Fills `found` with one member's distance to each point of a leaf."""
    width = len(group)
    found[:] = 0
    for first in range(0, width - 3, 4):
        a, b, c, d = group[first, member], group[first + 1, member], group[first + 2, member], group[first + 3, member]
        for point in range(LEAF):
            total = _add(found[point], leaves[leaf, first, point] - a, metric)
            total = _add(total, leaves[leaf, first + 1, point] - b, metric)
            total = _add(total, leaves[leaf, first + 2, point] - c, metric)
            found[point] = _add(total, leaves[leaf, first + 3, point] - d, metric)
    for column in range(width - width % 4, width):
        a = group[column, member]
        for point in range(LEAF):
            found[point] = _add(found[point], leaves[leaf, column, point] - a, metric)


@inlined
def _keep(found: Floats, near: NDArray[Any], leaf: int, distances: Floats, places: NDArray[Any], query: int) -> float:
    """Merges a leaf's distances into a query's sorted list; returns the distance of the last on the list."""
    last = distances.shape[1] - 1
    bound = distances[query, last]
    count = _count_within(found, bound)
    if not count:
        return bound
    if count > last + 4:
        bound = _tighten(found, bound, last + 1)
    count = 0
    for point in range(LEAF):
        near[count] = point
        count += found[point] <= bound
    for index in range(count):
        distance, place, slot = found[near[index]], leaf * LEAF + near[index], last
        if distance > distances[query, last] or (distance == distances[query, last] and place >= places[query, last]):
            continue
        while slot and (
            distance < distances[query, slot - 1]
            or (distance == distances[query, slot - 1] and place < places[query, slot - 1])
        ):
            distances[query, slot], places[query, slot] = distances[query, slot - 1], places[query, slot - 1]
            slot -= 1
        distances[query, slot], places[query, slot] = distance, place
    return distances[query, last]


@inlined
def _count_within(found: Floats, bound: float) -> int:
    count = 0
    for point in range(LEAF):
        count += found[point] <= bound
    return count


@inlined
def _tighten(found: Floats, bound: float, wanted: int) -> float:
    """A lower bound that still admits `wanted` of the distances, by bisection: counting is cheaper than sorting."""
    low, guess = 0.0, min(bound / 2, max(found[0], found[LEAF // 2]))
    for _ in range(10):
        count = _count_within(found, guess)
        if count < wanted:
            low = guess
        else:
            bound = guess
            if count < wanted + 3:
                break
        guess = min(2 * guess, (low + bound) / 2)
    return bound

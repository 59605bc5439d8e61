"""Compiled inner loops. This imports numba, so it is imported only to fit or to judge."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...base.values import Floats
from ..models.kernels import kernel


@kernel
def cross_products(
    numbers: Floats, slots: NDArray[Any], widest: NDArray[Any], weights: Floats, size: int, levels: int
) -> tuple[Floats, Floats]:
    """X'WX for X = (numbers, one-hot slots), and its rows for the levels of `widest`. Both inputs are rows x columns.

    The first number is 1 in every row. A negative slot or level stands for none.
    """
    count, width = numbers.shape
    square, by_level = np.zeros((size, size)), np.zeros((levels, size))
    for row in range(count):
        weight, own = weights[row], numbers[row]
        for a in range(width):
            for b in range(a + 1):
                square[a, b] += weight * own[a] * own[b]
        for a in range(slots.shape[1]):
            slot = slots[row, a]
            if slot >= 0:
                for b in range(width):
                    square[slot, b] += weight * own[b]
                for b in range(a + 1):
                    if slots[row, b] >= 0:
                        square[slot, slots[row, b]] += weight
        level = widest[row]
        if level >= 0:
            for b in range(width):
                by_level[level, b] += weight * own[b]
            for a in range(slots.shape[1]):
                if slots[row, a] >= 0:
                    by_level[level, slots[row, a]] += weight
    for a in range(size):
        for b in range(a):
            square[b, a] = square[a, b]
    return square, by_level


@kernel
def stand_ins(features: Floats, quantiles: Floats, scores: Floats, precision: Floats, slopes: Floats) -> Floats:
    """Features x rows twice over, with each NaN at the low and then at the high end of what the others allow.

    The features are taken to be jointly normal in their normal scores (a Gaussian copula). The two ends lie 1.5
    standard deviations out, in the direction that moves the prediction most.
    """
    width, count = features.shape
    filled = np.concatenate((features, features), axis=1)
    normal, unknown = np.empty(width), np.empty(width, np.int64)
    system = np.empty((width, width + 2))
    for row in range(count):
        size = 0
        for j in range(width):
            value = features[j, row]
            if np.isnan(value):
                normal[j], unknown[size] = 0.0, j
                size += 1
            else:
                below, above = np.searchsorted(quantiles[j], value), np.searchsorted(quantiles[j], value, "right")
                normal[j] = (scores[max(below - 1, 0)] + scores[min(above, len(scores) - 1)]) / 2
        for a in range(size):
            for b in range(size):
                system[a, b] = precision[unknown[a], unknown[b]]
            system[a, size], system[a, size + 1] = 0.0, slopes[unknown[a]]
            for j in range(width):
                system[a, size] -= precision[unknown[a], j] * normal[j]
        for a in range(size):  # Gauss-Jordan; a precision matrix needs no pivoting
            for other in range(size):
                if other != a:
                    factor = system[other, a] / system[a, a]
                    for b in range(a, size + 2):
                        system[other, b] -= factor * system[a, b]
        variance = 1e-300
        for a in range(size):
            variance += slopes[unknown[a]] * system[a, size + 1] / system[a, a]
        for a in range(size):
            j, mean = unknown[a], system[a, size] / system[a, a]
            reach = 1.5 * system[a, size + 1] / system[a, a] / np.sqrt(variance)
            for side in range(2):
                place = (mean + (2 * side - 1) * reach - scores[0]) / (scores[1] - scores[0])
                place = min(max(place, 0.0), len(scores) - 1.000001) if np.isfinite(place) else 0.0
                low, high = quantiles[j, int(place)], quantiles[j, int(place) + 1]
                filled[j, side * count + row] = low + (high - low) * (place % 1)
    return filled


@kernel
def line_and_doubt(
    features: Floats, slopes: Floats, sizes: NDArray[Any], effects: Floats, doubts: Floats, seen: Floats, curved: Floats
) -> Floats:
    """Each row's linear prediction, less the intercept, and below it the variance of that.

    `seen` holds each feature's quantiles. A line is trusted beyond them only to within a tenth of its rise there, and
    less the further it goes. What trees make of the feature, which has the variance `curved`, ends there.
    """
    found, first = np.zeros((2, features.shape[1])), 0
    for j in range(len(sizes)):
        slope, low, high = slopes[j], seen[j, 0], seen[j, -1]
        for row in range(features.shape[1]):
            value = features[j, row]
            if sizes[j]:
                level = first + (int(min(value + 0.5, sizes[j] - 1)) if value > 0 else 0)
                found[0, row] += effects[level]
                found[1, row] += doubts[level]
            else:
                found[0, row] += slope * value
                beyond = max(low - value, value - high)
                if beyond > 0:
                    found[1, row] += (slope * beyond * min(0.1 + 0.4 * beyond / (high - low), 1.0)) ** 2
                    found[1, row] += 2 * curved[j] * min(10 * beyond / (high - low), 1.0)
        first += sizes[j]
    return found


@kernel
def links(bins: NDArray[Any], rows: NDArray[Any], targets: Floats) -> Floats:
    """For each input's bins: how far beyond chance they differ in any of the standardised targets, rows x targets.

    It is Wilson and Hilferty's normal score of the chi-square between the bins.
    """
    found = np.zeros(len(bins))
    for j in range(len(bins)):
        sums = np.zeros((bins[j].max() + 1, targets.shape[1] + 1))
        for at in range(len(rows)):
            own = sums[bins[j, rows[at]]]
            own[-1] += 1
            for target in range(targets.shape[1]):
                own[target] += targets[at, target]
        freedom, between = -1, np.zeros(targets.shape[1])
        for own in sums:
            if own[-1]:
                freedom += 1
                for target in range(targets.shape[1]):
                    between[target] += own[target] ** 2 / own[-1]
        if freedom > 0:
            found[j] = ((between.max() / freedom) ** (1 / 3) - 1 + 2 / (9 * freedom)) / np.sqrt(2 / (9 * freedom))
    return found

"""Matrix products that add in a fixed order.

BLAS rounds differently for different batch sizes, which would let a row near the cut-off change sides with its company.
"""

import numpy as np

from ....base.values import Floats
from . import kernel

BLOCK = 256


@kernel
def project(matrix: Floats, points: Floats) -> Floats:
    """matrix @ points."""
    width, count = points.shape
    product = np.zeros((len(matrix), count))
    for start in range(0, count, BLOCK):
        stop = min(start + BLOCK, count)
        for line in range(len(matrix)):
            total = product[line, start:stop]
            for column in range(width):
                weight, values = matrix[line, column], points[column, start:stop]
                for row in range(len(total)):
                    total[row] += weight * values[row]
    return product


@kernel
def squared_distances(centres: Floats, points: Floats) -> Floats:
    """Centres x points, from centres with one row each."""
    distances = np.empty((len(centres), points.shape[1]))
    for centre in range(len(centres)):
        _squared_from(centres[centre], points, distances[centre])
    return distances


@kernel
def _squared_from(centre: Floats, points: Floats, out: Floats) -> None:
    """Fills `out` with each point's squared distance. Four columns a pass save most of the loads and stores."""
    width, count = points.shape
    out[:] = 0
    for first in range(0, width - 3, 4):
        a, b, c, d = centre[first], centre[first + 1], centre[first + 2], centre[first + 3]
        p, q, r, s = points[first], points[first + 1], points[first + 2], points[first + 3]
        for row in range(count):
            out[row] += (p[row] - a) ** 2 + (q[row] - b) ** 2 + (r[row] - c) ** 2 + (s[row] - d) ** 2
    for column in range(width - width % 4, width):
        a, p = centre[column], points[column]
        for row in range(count):
            out[row] += (p[row] - a) ** 2


@kernel
def nearest_of_few(groups: Floats, points: Floats, manhattan: bool) -> Floats:
    """Each point's distance to the nearest row of a group (groups x rows x columns), averaged over the groups.

    A row at distance 0 is taken to be the point itself, so the second nearest counts instead.
    """
    totals = np.zeros(points.shape[1])
    for start in range(0, len(totals), BLOCK):
        block, total = points[:, start : start + BLOCK].copy(), totals[start : start + BLOCK]
        found, nearest, second = np.empty(len(total)), np.empty(len(total)), np.empty(len(total))
        for group in range(len(groups)):
            nearest[:], second[:] = np.inf, np.inf
            for member in range(groups.shape[1]):
                if manhattan:
                    _manhattan_from(groups[group, member], block, found)
                else:
                    _squared_from(groups[group, member], block, found)
                for row in range(len(total)):
                    second[row] = min(second[row], max(nearest[row], found[row]))
                    nearest[row] = min(nearest[row], found[row])
            for row in range(len(total)):
                distance = nearest[row] if nearest[row] > 0 else second[row]
                total[row] += distance if manhattan else np.sqrt(distance)
    return totals / len(groups)


@kernel
def _manhattan_from(centre: Floats, points: Floats, out: Floats) -> None:
    out[:] = 0
    for column in range(len(points)):
        value = centre[column]
        for row in range(len(out)):
            out[row] += abs(points[column, row] - value)

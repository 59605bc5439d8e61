"""Matrix products that add in a fixed order.

BLAS rounds differently for different batch sizes, which would let a row near the cut-off change sides with its company.
"""

import numpy as np

from ....values import Floats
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
    width, count = points.shape
    distances = np.empty((len(centres), count))
    for centre in range(len(centres)):
        distances_from(centres[centre], points, distances[centre])
    return distances


@kernel
def distances_from(centre: Floats, points: Floats, out: Floats) -> None:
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

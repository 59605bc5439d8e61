"""Row-by-row work on points whose blanks are NaN."""

import numpy as np

from ....base.values import Floats, Ints
from . import kernel


@kernel
def nearest_donors(donors: Floats, points: Floats, count: int) -> Ints:
    """Points x `count`: the donors (rows x columns) nearest to each point, in the columns that it has."""
    lines, distances = donors.T.copy(), np.empty(len(donors))
    nearest, least = np.zeros((points.shape[1], count), np.intp), np.empty(count)
    for row in range(len(nearest)):
        distances[:], least[:] = 0, np.inf
        for column in range(len(points)):
            value = points[column, row]
            for donor in range(0 if np.isnan(value) else len(donors)):
                distances[donor] += (lines[column, donor] - value) ** 2
        for donor in range(len(donors)):
            slot = count - 1
            if distances[donor] < least[slot]:
                while slot and distances[donor] < least[slot - 1]:
                    least[slot], nearest[row, slot] = least[slot - 1], nearest[row, slot - 1]
                    slot -= 1
                least[slot], nearest[row, slot] = distances[donor], donor
    return nearest


@kernel
def conditional_means(precision: Floats, centre: Floats, points: Floats) -> Floats:
    """The points with their blanks b at centre + x, where P[b, b] x = -P[b, known] (point - centre)[known]."""
    filled = points.copy()
    for row in range(points.shape[1]):
        blanks = np.flatnonzero(np.isnan(points[:, row]))
        size = len(blanks)
        system = np.zeros((size, size + 1))
        for line in range(size):
            for other in range(size):
                system[line, other] = precision[blanks[line], blanks[other]]
            for column in range(len(points)):
                if not np.isnan(points[column, row]):
                    system[line, size] -= precision[blanks[line], column] * (points[column, row] - centre[column])
        # Gauss-Jordan elimination, which needs no pivoting for a positive definite matrix.
        for pivot in range(size):
            for line in range(size):
                factor = system[line, pivot] / system[pivot, pivot]
                for other in range(0 if line == pivot else size + 1):
                    system[line, other] -= factor * system[pivot, other]
        for line in range(size):
            filled[blanks[line], row] = centre[blanks[line]] + system[line, size] / system[line, line]
    return filled

"""The sums of the Local Outlier Factor, over distinct points that each stand for `counts` rows.

A query at distance 0 from a point is taken to be one of that point's rows, and so is not its own neighbour.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ....base.values import Floats
from . import kernel


@kernel
def k_distances(distances: Floats, places: NDArray[Any], counts: NDArray[Any], k: int) -> Floats:
    """Each training point's distance to its k-th neighbour.

    With k or more copies that would be 0 and the density infinite, so there only rows that differ are counted.
    """
    radii = np.empty(len(distances))
    for query in range(len(radii)):
        copies = counts[places[query, 0]] - 1
        seen = copies if copies < k else 0
        slot = 0
        while seen < k and slot + 1 < distances.shape[1]:
            slot += 1
            seen += counts[places[query, slot]]
        # Fewer than k rows differ at all: the fewer they are, the more they stand out.
        if seen >= k:
            radii[query] = distances[query, slot]
        else:
            radii[query] = distances[query, 1] * seen / k if slot else 1 / k
    return radii


@kernel
def neighbour_means(
    distances: Floats, places: NDArray[Any], counts: NDArray[Any], k: int, values: Floats, at_least_distance: bool
) -> Floats:
    """The mean of `values` over each query's k neighbours, each raised to its distance if `at_least_distance`.

    Rows that tie for the last places share them equally, instead of being picked by their order.
    """
    means = np.empty(len(distances))
    for query in range(len(means)):
        total, left, tied_total, tied = 0.0, k, 0.0, 0
        for slot in range(distances.shape[1]):
            distance, place = distances[query, slot], places[query, slot]
            rows = counts[place] - (distance == 0)
            tied_total += rows * (max(values[place], distance) if at_least_distance else values[place])
            tied += rows
            if slot + 1 < distances.shape[1] and distances[query, slot + 1] == distance:
                continue
            if tied >= left:
                total += tied_total * left / tied
                break
            total, left, tied_total, tied = total + tied_total, left - tied, 0.0, 0
        means[query] = total / k
    return means

"""Discretising: every value becomes the middle of its bin, so the column keeps its units."""

from collections.abc import Mapping

import numpy as np

from ..base.parameters import Params
from ..base.values import Floats, Ints
from ..stats.distribution import Distribution
from ..stats.precision import tidied


def learn_edges(inliers: Floats, options: Params) -> Floats:
    """Rising edges over the ascending inliers. Ties can leave fewer bins than were asked for."""
    if options["binning"] == "edges":
        return np.array(options["edges"], dtype=float)
    if not len(inliers):
        return inliers
    low, high, bins = inliers[0], inliers[-1], options["bins"]
    if options["binning"] == "width":
        edges = np.unique(np.linspace(low, high, bins + 1))
    else:
        edges = np.unique(Distribution(inliers).quantile(np.linspace(0, 1, bins + 1)))
        # Ties swallowed an edge at an end: give the tied value a bin of its own, or one bin would hold everything.
        above, below = inliers.searchsorted(low, "right"), inliers.searchsorted(high)
        if low < high and above > len(inliers) / bins and len(edges) <= bins:
            edges = np.union1d(edges, [low / 2 + inliers[above] / 2])
        if low < high and len(inliers) - below > len(inliers) / bins and len(edges) <= bins:
            edges = np.union1d(edges, [high / 2 + inliers[below - 1] / 2])
    return edges if len(edges) > 1 else np.array([low, low])


def middles(edges: Floats) -> Floats:
    exact = edges[:-1] / 2 + edges[1:] / 2
    return np.clip(tidied(exact), edges[:-1], np.maximum(np.nextafter(edges[1:], -np.inf), exact))


def discretise(values: Floats, edges: Floats, codes: tuple[float, ...] = ()) -> Floats:
    """A bin includes its lower edge. Anything else but `codes` goes into the border bin on its side."""
    if not len(edges):
        return np.full(len(values), np.nan)
    binned = middles(edges)[edges[1:-1].searchsorted(values, "right")]
    binned[np.isin(values, codes)] = np.nan
    return binned


def bin_counts(before: Distribution, infinities: Floats, edges: Floats, codes: Mapping[float, int]) -> Ints:
    """How many values `discretise` puts in each bin, found without a pass over the rows."""
    counts = np.diff([0, *before.rank(edges[1:-1]), before.count])
    counts[0] += np.count_nonzero(infinities < 0)
    counts[-1] += np.count_nonzero(infinities > 0)
    for code, count in codes.items():
        counts[0 if code < edges[0] else -1] -= count
    return counts

"""Keeps blanks, which are NaN in points, from raising their own row's score or distorting what a model learns."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ...base.parallel import Progress
from ...base.values import Floats
from .gaussian import Gaussian

MOST_DONORS = 1000
_NEAREST = 4


def lowest(measure: Callable[[Floats], Any], points: Floats, gaussian: Gaussian, donors: Floats) -> Any:
    """Each point's `measure`, at its least over plausible values for its blanks, so that only known cells raise it.

    The values tried are the regression's, which follow a relation, and the nearest donors', which follow clusters.
    """
    from .kernels.blanks import nearest_donors

    incomplete = np.asarray(np.isnan(points).any(axis=0))
    if not incomplete.any():
        return measure(points)
    known = points.compress(incomplete, axis=1)
    near = donors.T[:, nearest_donors(donors, known, min(_NEAREST, len(donors))).T]
    trials = np.hstack([gaussian.fill(known)[:, None], np.where(np.isnan(known)[:, None], near, known[:, None])])
    least = measure(np.ascontiguousarray(trials.reshape(len(points), -1))).reshape(trials.shape[1:]).min(axis=0)
    measures = np.empty(len(incomplete), least.dtype)
    measures[incomplete], measures[~incomplete] = least, measure(points.compress(~incomplete, axis=1))
    return measures


def impute(points: Floats, spreads: Floats, random: np.random.Generator, progress: Progress) -> Floats:
    """Chained predictive mean matching: a blank takes the value of a random row whose prediction is close to its own.

    Unlike medians or predictions, such values do not pile up, and they keep a column's skew, steps and relations.
    A prediction beyond all known ones carries its value that much further, as when a column's top is missing.
    """
    imputed, blank = points.copy(), np.isnan(points)
    columns, step = np.flatnonzero(blank.any(axis=1)), 1 + points.shape[1] // 20_000
    known = {column: random.permutation(np.flatnonzero(~blank[column])[::step]) for column in columns}
    for column in columns:
        imputed[column, blank[column]] = points[column, random.choice(known[column], blank[column].sum())]
    # A round costs the square of the width.
    for _ in range(min(8, 1 + 600 // len(points))):
        precision = Gaussian.learn(imputed[:, :: 1 + points.shape[1] // 4000], spreads, progress).precision
        weights = precision - np.diag(precision.diagonal())
        for column in columns:
            predicted = np.einsum("i,ij->j", weights[column], imputed)
            rows = known[column][np.argsort(predicted[known[column]], kind="stable")]
            first, last = (predicted[rows].searchsorted(predicted[blank[column]], side) for side in ("left", "right"))
            matches = random.integers(np.maximum(first - 2, 0), np.minimum(last + 2, len(rows)))
            wanted = predicted[blank[column]]
            beyond = (wanted.clip(*predicted[rows[[0, -1]]]) - wanted) / precision[column, column]
            imputed[column, blank[column]] = points[column, rows[matches]] + beyond
    return imputed

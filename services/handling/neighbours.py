"""Imputing a cell with the mean of the training rows that are most alike in the other columns."""

from collections.abc import Callable
from typing import Self

import numpy as np
from pydantic import model_validator

from ..base.errors import InputError
from ..base.parallel import CORES
from ..base.values import Floats, Ints, StoredArray, Value

NEIGHBOURS = 5
MOST_DONORS = 5000
MOST_PREDICTORS = 6
"""The columns most correlated with the one to fill. More would add noise and slow the search."""

Inliers = Callable[[str, Ints], Floats]
"""A column's values in some rows, with NaN where they are flagged."""


class Donors(Value):
    """Training rows, with their flagged cells blanked."""

    columns: tuple[str, ...]
    values: StoredArray
    predictors: dict[str, tuple[str, ...]]

    @model_validator(mode="after")
    def _check(self) -> Self:
        named = {name for target, names in self.predictors.items() for name in (target, *names)}
        if self.values.shape[1:] != (len(self.columns),) or not named <= set(self.columns):
            raise InputError("The saved nearest-neighbour rows are damaged. Fit the recipe again.")
        return self

    def column(self, name: str) -> Floats:
        return self.values[:, self.columns.index(name)]


def learn_donors(
    targets: tuple[str, ...], candidates: list[str], size: int, inliers: Inliers, seed: int, never: str | None
) -> Donors:
    """`never` is the column that a model will predict: filling other columns from it would leak the answer."""
    from scipy.stats import rankdata

    if not all(set(candidates) - {target, never} for target in targets):
        raise InputError(
            "Similar rows are found through other number columns, and there are none. Fill with the median."
        )
    rows = np.sort(np.random.default_rng(seed).choice(size, min(size, MOST_DONORS), replace=False))
    values = {name: inliers(name, rows) for name in candidates}
    ranks = np.array([_standardised(rankdata(column, nan_policy="omit")) for column in values.values()])
    predictors = {}
    for target in targets:
        related = np.argsort(-np.abs(ranks @ ranks[candidates.index(target)]), kind="stable")
        predictors[target] = tuple(candidates[i] for i in related if candidates[i] not in (target, never))[
            :MOST_PREDICTORS
        ]
    used = tuple(dict.fromkeys(name for target in targets for name in (target, *predictors[target])))
    return Donors(columns=used, values=np.column_stack([values[name] for name in used]), predictors=predictors)


def from_neighbours(donors: Donors, target: str, rows: Ints, inliers: Inliers) -> Floats:
    """A predictor that is blank or flagged in a row counts as its training mean."""
    from scipy.spatial import KDTree

    usable = ~np.isnan(donors.column(target))
    if not usable.any() or not len(rows):
        return np.full(len(rows), np.nan)
    known = [donors.column(name) for name in donors.predictors[target]]
    asked = [inliers(name, rows) for name in donors.predictors[target]]
    tree = KDTree(np.column_stack([_standardised(column)[usable] for column in known]))
    points = np.column_stack([_standardised(column, like) for column, like in zip(asked, known, strict=True)])
    _, nearest = tree.query(points, k=range(1, min(NEIGHBOURS, tree.n) + 1), workers=CORES)
    return donors.column(target)[usable][nearest].mean(axis=1)


def _standardised(values: Floats, like: Floats | None = None) -> Floats:
    reference = values if like is None else like
    reference = reference[~np.isnan(reference)]
    if not len(reference):
        return np.zeros(len(values))
    with np.errstate(all="ignore"):
        return np.nan_to_num((values - reference.mean()) / (reference.std() or np.inf)).clip(-1e9, 1e9)

"""Imputing a cell with the mean of the training rows that are most alike in the other columns."""

from typing import Self

import numpy as np
from pydantic import model_validator

from ..base.errors import InputError
from ..base.parallel import CORES
from ..base.values import Floats, Ints, StoredArray, Value
from ..detection.flags import Flags

NEIGHBOURS = 5
MOST_DONORS = 5000
MOST_PREDICTORS = 6
"""The columns most correlated with the one to fill. More would add noise and slow the search."""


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


def learn_donors(flags: Flags, never: str | None) -> Donors:
    """`never` is the column that a model will predict: filling other columns from it would leak the answer."""
    from scipy.stats import rankdata

    targets, size = flags.step.columns, flags.table.size
    candidates = list(dict.fromkeys([*targets, *flags.table.measures]))
    if not all(set(candidates) - {target, never} for target in targets):
        raise InputError(
            "Similar rows are found through other number columns, and there are none. Fill with the median."
        )
    rows = np.sort(np.random.default_rng(flags.step.seed).choice(size, min(size, MOST_DONORS), replace=False))
    values = {name: flags.sound_values(name, rows) for name in candidates}
    ranks = np.array([_standardised(rankdata(column, nan_policy="omit")) for column in values.values()])
    predictors = {}
    for target in targets:
        related = np.argsort(-np.abs(ranks @ ranks[candidates.index(target)]), kind="stable")
        others = [candidates[i] for i in related if candidates[i] not in (target, never)]
        predictors[target] = tuple(others[:MOST_PREDICTORS])
    used = tuple(dict.fromkeys(name for target in targets for name in (target, *predictors[target])))
    return Donors(columns=used, values=np.column_stack([values[name] for name in used]), predictors=predictors)


def from_neighbours(donors: Donors, target: str, rows: Ints, flags: Flags) -> Floats:
    """A predictor that is blank or flagged in a row counts as its training mean."""
    from scipy.spatial import KDTree

    usable = ~np.isnan(donors.column(target))
    if not usable.any():
        return np.full(len(rows), np.nan)
    known = [donors.column(name) for name in donors.predictors[target]]
    asked = [flags.sound_values(name, rows) for name in donors.predictors[target]]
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

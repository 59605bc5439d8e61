"""Decides which cells make a row look wrong, so that the others are judged without them.

Several accounts of a row are tried: one suspect is wrong, two are swapped, or all its far-out values are wrong. The
one under which the whole row is least surprising wins, and this is repeated while any other cell is still suspect.
"""

from typing import NamedTuple

import numpy as np

from ...base.values import Floats, Ints, Mask
from ..rules.shape import DEFAULT_THRESHOLD
from .model import ContextModel
from .predictor import Estimate
from .slips import surprise_if_wrong

INNOCENT, WRONG = -2, -1
_ALARMS = (3.0, 3.6, 3.6, 3.6)
"""In each round, the score from which a cell gets its row looked into. Each cell set aside blurs the others' bands."""
_MOST_SUSPECTS = 4
_SUSPECT = 2.0
"""The score from which a cell is tried as the error."""
_CLOSE = 1.4
"""Accounts whose log odds differ by less cannot be told apart."""
_AN_ERROR, _A_SWAP, _UNCHECKED = 3.0, 7.0, 1.0
"""Minus the log of the prior odds: of each wrong cell, of a swap, and further of a cell that nobody asked about."""


class Verdicts(NamedTuple):
    """All are expectations x rows."""

    estimates: Estimate
    blame: Ints
    """For each cell `INNOCENT`, `WRONG`, or the column that it is swapped with."""
    rivals: Ints
    """For a cell that is `WRONG`, the column that is nearly as likely to be wrong in its place, or else -1."""


def judge(model: ContextModel, values: Floats, fold: int) -> Verdicts:
    """Of inputs x rows, which all have the one fold."""
    estimates = model.estimates(values, fold)
    blame = np.full(estimates.centre.shape, INNOCENT, np.int32)
    given, first = values, Estimate(*np.array(estimates.of(model.silent or 0)))
    rivals, rows, current = np.full_like(blame, -1), np.arange(values.shape[1]), estimates
    for level in _ALARMS:
        open_ = (blame[:, rows] == INNOCENT) & model.informing[:, None]
        far = _beyond(model, values[: len(blame)]) & open_
        alarm = model.alarms(values, current, level) & open_
        if not len(odd := np.flatnonzero(alarm.any(axis=0) | (far.sum(axis=0) > 1))):
            break
        rows, values, current = rows[odd], values[:, odd], current.in_rows(odd)
        scores = model.bare_scores(values, current) * open_[:, odd]
        values, current, best, rival = _best(
            model, values, fold, *_accounts(model, values, scores, far[:, odd], alarm[:, odd].any(axis=0))
        )
        blame[:, rows] = np.maximum(blame[:, rows], best)
        rivals[:, rows] = np.where(best == WRONG, rival, rivals[:, rows])
        estimates.centre[:, rows], estimates.spread[:, rows] = current
        going = np.flatnonzero((best != INNOCENT).any(axis=0))
        rows, values, current = rows[going], values[:, going], current.in_rows(going)
    if (at := model.silent) is not None:
        # The target cannot vouch for the cells that were set aside, so it is not held to a row without them.
        mended, as_read = (model.expectations[at].scores(given[at], own) for own in (estimates.of(at), first))
        for final, original in zip(estimates.of(at), first, strict=True):
            final[as_read < mended] = original[as_read < mended]
    return Verdicts(estimates, blame, np.where(np.take_along_axis(blame, rivals, 0) == INNOCENT, rivals, -1))


def _accounts(model: ContextModel, values: Floats, scores: Floats, far: Mask, alarmed: Mask) -> tuple[Ints, Ints]:
    """The row that each is about, and its blame."""
    weight = scores + DEFAULT_THRESHOLD * far
    ranked = np.argsort(-weight, axis=0, kind="stable")[:_MOST_SUSPECTS]
    suspect = (np.take_along_axis(weight, ranked, axis=0) > _SUSPECT) & alarmed
    parts = []

    def add(rows: Ints) -> Ints:
        parts.append((rows, np.full((len(scores), len(rows)), INNOCENT, np.int32)))
        return parts[-1][1]

    for place, columns in enumerate(ranked):
        rows = np.flatnonzero(suspect[place])
        add(rows)[columns[rows], np.arange(len(rows))] = WRONG
        for earlier in ranked[:place]:
            one, other = columns[rows], earlier[rows]
            fits = ~_beyond(model, values[one, rows], other)
            fits &= ~_beyond(model, values[other, rows], one)
            swap, each = add(rows[fits]), np.arange(fits.sum())
            swap[one[fits], each], swap[other[fits], each] = other[fits], one[fits]
    rows = np.flatnonzero(far.sum(axis=0) > 1)
    add(rows)[far[:, rows]] = WRONG
    add(np.flatnonzero(~alarmed))
    return np.concatenate([rows for rows, _ in parts]), np.hstack([blame for _, blame in parts])


def _best(
    model: ContextModel, values: Floats, fold: int, rows: Ints, blame: Ints
) -> tuple[Floats, Estimate, Ints, Ints]:
    """For each row, under its likeliest account: its values, its estimates, the blame, and a close rival."""
    mended = values[:, rows]
    columns, accounts = np.nonzero(blame != INNOCENT)
    partners = blame[columns, accounts]
    mended[columns, accounts] = np.where(partners == WRONG, np.nan, values[partners, rows[accounts]])
    tried, (costs, unheard_of) = model.estimates(mended, fold), np.zeros((2, len(rows)))
    for at in np.flatnonzero(model.informing).tolist():
        own, wrong, swapped = model.expectations[at], np.flatnonzero(blame[at] == WRONG), np.flatnonzero(blame[at] >= 0)
        cost = np.where(np.isin(mended[at], own.spared), 0, np.nan_to_num(own.surprise(mended[at], tried.of(at))))
        if len(wrong):
            cost[wrong] = surprise_if_wrong(own, values[at, rows[wrong]], tried.of(at).in_rows(wrong))
            cost[wrong] += _AN_ERROR + _UNCHECKED * (at >= model.judged)
        if len(swapped):
            value, estimate = mended[at, swapped], tried.of(at).in_rows(swapped)
            ordinary = (own.scores(value, estimate) < _ALARMS[0]) & ~np.isin(value, own.column.masses)
            cost[swapped] += np.where(ordinary, _A_SWAP / 2, np.inf)
        costs += cost
        # Cells that vouch for each other hide that the row as a whole is unheard of. That counts once.
        unheard_of = np.maximum(unheard_of, own.surprise_if_unheard_of(mended[at]))
    costs += unheard_of
    order = np.lexsort((costs, rows))
    firsts = np.flatnonzero(np.diff(rows[order], prepend=-1))
    best, second = order[firsts], order.take(firsts + 1, mode="clip")
    close = (rows[second] == rows[best]) & (costs[second] < costs[best] + _CLOSE) & (second != best)
    close &= (blame[:, second] == WRONG).sum(axis=0) == 1
    return mended[:, best], tried.in_rows(best), blame[:, best], np.where(close, blame[:, second].argmax(axis=0), -1)


def _beyond(model: ContextModel, values: Floats, columns: Ints | None = None) -> Mask:
    """Whether Auto would flag each value in its column; without `columns`, the values are expectations x rows."""
    low, high = model.fences_alone.T[:, :, None] if columns is None else model.fences_alone[columns].T
    return (values < low) | (values > high)

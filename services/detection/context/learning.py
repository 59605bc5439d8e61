"""Learns a `ContextModel` from training rows."""

from collections.abc import Sequence
from itertools import count

import numpy as np

from ...base.parallel import Progress, each
from ...base.values import Floats, Ints
from ...stats.sorted_values import SortedValues
from ..rules.auto import Auto
from ..rules.holdable import parts_of_a_unit
from ..rules.shape import DEFAULT_THRESHOLD
from .calibration import calibrated
from .expectation import Expectation
from .inputs import POWERS, Input
from .model import ContextModel, folds_of, hashes_of, scaled_rows
from .reach import Reach
from .screening import Screen
from .training import Sample, train

_MOST_ROWS, _LEAST_ROWS, _MOST_CELLS = 20_000, 2000, 200_000
"""Of the sample that it learns from."""
_ROWS_PER_LEVEL = 10
_WIDE = 120
"""Each fold learns from more rows the more folds there are, but beyond so many inputs that takes too long."""
_SPOILED = 0.04
"""With this share of errors in a column, or a repeated slip, all that it bears on is learned once more without them."""
_COPIES = 5


def learn(
    inputs: list[Input], columns: Sequence[Floats], judged: int, silent: int | None, seed: int, progress: Progress
) -> ContextModel:
    """The first `judged` of `inputs` are to be judged; `silent` is one of those, or None."""
    from threadpoolctl import threadpool_limits

    rows = _drawn_rows(inputs, columns, judged, seed)
    values = np.array([own.known(column[rows]) for own, column in zip(inputs, columns, strict=True)])
    order, features = _plan(_sample(inputs, values, silent), judged, silent, progress)
    sample, done, modelled = _sample([inputs[at] for at in order], values[order], silent), count(), range(len(features))

    def trained(at: int, bare: Expectation) -> Expectation:
        progress(0.1 + 0.8 * min(next(done) / len(modelled), 1))
        predictor = train(sample, at, features[at])
        return bare.but(predictor=predictor, reach=bare.alone if predictor.features else None)

    with threadpool_limits(1, "blas"):  # the columns share out the cores, and their matrices are small
        first = each(lambda at: trained(at, _alone(sample.inputs[at], columns[order[at]])), modelled)
        rest = sample.inputs[len(modelled) :]
        model = ContextModel(expectations=first, judged=judged, others=rest, folds=sample.fold_count, silent=silent)
        model, errors = calibrated(model, sample)
        spoiled = {
            at for at, own in enumerate(errors) if own.mean() >= _SPOILED or model.expectations[at].habit is not None
        }
        if not spoiled:
            return model
        sample, own = sample.without({at: errors[at] for at in spoiled}), model.expectations
        again = each(lambda at: trained(at, own[at]) if spoiled & {at, *features[at]} else own[at], modelled)
        return calibrated(model.with_expectations(again), sample)[0]


def _drawn_rows(inputs: list[Input], columns: Sequence[Floats], judged: int, seed: int) -> Ints:
    """At random, and then a few of each rare category, which a large table would otherwise be judged without."""
    size, random = len(columns[0]), np.random.default_rng(seed)
    rows = random.choice(size, min(max(_MOST_CELLS // judged, _LEAST_ROWS), _MOST_ROWS, size), replace=False)
    more = [rows[:0]]
    for own, column in zip(inputs, columns, strict=True):
        if own.part == "category" and len(rows) < size:
            levels = np.nan_to_num(column, nan=own.size).astype(np.intp)
            rare = np.bincount(levels[rows], minlength=own.size + 1) < _ROWS_PER_LEVEL
            found = random.permutation(np.flatnonzero(rare[levels]))
            found = found[np.argsort(levels[found], kind="stable")]
            first = found[np.arange(len(found)) - levels[found].searchsorted(levels[found]) < _ROWS_PER_LEVEL]
            more.append(random.permutation(first)[: len(rows) // 10])
    return np.append(rows, np.setdiff1d(np.concatenate(more), rows))


def _plan(sample: Sample, judged: int, silent: int | None, progress: Progress) -> tuple[list[int], list[list[int]]]:
    """The inputs that are needed, in the model's order, and for each that gets an expectation, its own among those."""
    screen = Screen(sample, [at for at in range(len(sample.inputs)) if at != silent])
    chosen: dict[int, list[int]] = {}

    def choose(indices: Sequence[int]) -> list[int]:
        for at in indices:
            progress(0.1 * len(chosen) / len(sample.inputs))
            chosen[at] = screen.inputs_for(at)
        return sorted({at for own in chosen.values() for at in own} - set(chosen))

    others = choose([at for at in choose(range(judged)) if sample.inputs[at].part == "value"])
    order = [*chosen, *others]
    return order, [[order.index(other) for other in own] for own in chosen.values()]


def _alone(column: Input, values: Floats) -> Expectation:
    ordered = SortedValues.of(values)
    parts = parts_of_a_unit(ordered)[0] if len(ordered.values) else np.nan
    (lowest,), _ = Auto().fences(ordered, {"threshold": DEFAULT_THRESHOLD})
    return Expectation(
        column=column,
        alone=Reach.of_column(column, ordered),
        parts=None if np.isnan(parts) else parts,
        signed=bool(min([lowest, *column.masses]) < 0),
    )


def _sample(inputs: list[Input], values: Floats, silent: int | None) -> Sample:
    size = values.shape[1]
    folds = 2 if len(inputs) > _WIDE else 6 if size < 1500 else 4 if size < 4000 else 3 if size < 12_000 else 2
    _, kinds, copies = np.unique(hashes_of(values, silent), return_inverse=True, return_counts=True)
    scaled = {power: scaled_rows(inputs, values, power) for power in POWERS}
    return Sample(inputs, values, scaled, folds_of(values, silent, folds), folds, copies[kinds] >= _COPIES)

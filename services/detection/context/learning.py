"""Learns a `ContextModel` from training rows."""

from collections.abc import Sequence
from itertools import count

import numpy as np

from ...base.parallel import Progress, each
from ...base.values import Floats
from ...stats.sorted_values import SortedValues
from ..rules.holdable import parts_of_a_unit
from .calibration import calibrated
from .expectation import Expectation
from .inputs import POWERS, Input
from .model import ContextModel, folds_of, hashes_of, scaled_rows
from .reach import Reach
from .screening import Screen
from .training import Sample, train

_MOST_ROWS, _LEAST_ROWS, _MOST_CELLS = 20_000, 2000, 200_000
"""Of the sample that it learns from."""
_WIDE = 120
"""Each fold learns from more rows the more folds there are, but beyond so many inputs that takes too long."""
_COPIES = 5


def learn(
    inputs: list[Input], columns: Sequence[Floats], judged: int, silent: int | None, seed: int, progress: Progress
) -> ContextModel:
    """The first `judged` of `inputs` are to be judged; `silent` is one of those, or None."""
    from threadpoolctl import threadpool_limits

    size = len(columns[0])
    wanted = min(max(_MOST_CELLS // judged, _LEAST_ROWS), _MOST_ROWS, size)
    rows = np.random.default_rng(seed).choice(size, wanted, replace=False)
    values = np.array([own.known(column[rows]) for own, column in zip(inputs, columns, strict=True)])
    screen = Screen(_sample(inputs, values, silent), [at for at in range(len(inputs)) if at != silent])
    chosen: dict[int, list[int]] = {}

    def choose(indices: Sequence[int]) -> None:
        for at in indices:
            progress(0.1 * len(chosen) / len(inputs))
            chosen[at] = screen.inputs_for(at)

    def others() -> list[int]:
        return sorted({at for own in chosen.values() for at in own} - set(chosen))

    choose(range(judged))
    choose([at for at in others() if inputs[at].part == "value"])
    order, done = [*chosen, *others()], count()
    sample = _sample([inputs[at] for at in order], values[order], silent)

    def expectation(at: int) -> Expectation:
        progress(0.1 + 0.8 * next(done) / len(chosen))
        own, ordered = inputs[order[at]], SortedValues.of(columns[order[at]])
        predictor = train(sample, at, [order.index(other) for other in chosen[order[at]]])
        alone, parts = Reach.of_column(own, ordered), parts_of_a_unit(ordered)[0] if len(ordered.values) else np.nan
        return Expectation(
            column=own,
            alone=alone,
            predictor=predictor,
            reach=alone if predictor.features else None,
            parts=None if np.isnan(parts) else parts,
            spared=own.masses,
        )

    with threadpool_limits(1):  # the columns share out the cores, and their matrices are small
        expectations = each(expectation, range(len(chosen)))
    rest = sample.inputs[len(chosen) :]
    model = ContextModel(expectations=expectations, judged=judged, others=rest, folds=sample.fold_count, silent=silent)
    progress(0.9)
    return calibrated(model, sample)


def _sample(inputs: list[Input], values: Floats, silent: int | None) -> Sample:
    size = values.shape[1]
    folds = 2 if len(inputs) > _WIDE else 6 if size < 1500 else 4 if size < 4000 else 3 if size < 12_000 else 2
    _, kinds, copies = np.unique(hashes_of(values, silent), return_inverse=True, return_counts=True)
    scaled = {power: scaled_rows(inputs, values, power) for power in POWERS}
    return Sample(inputs, values, scaled, folds_of(values, silent, folds), folds, copies[kinds] >= _COPIES)

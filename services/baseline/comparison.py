"""Does the recipe help a model? Two plain baselines, trained on raw and on handled rows, on the same test rows."""

from dataclasses import replace
from functools import partial
from typing import Literal

import numpy as np
import pyarrow as pa

from ..base.errors import InputError
from ..base.parallel import Progress
from ..base.runner import Runner
from ..base.values import Floats, Value
from ..base.wording import number, pair, percent
from ..engine.pipeline import Outcome
from ..engine.stage import Overrides
from ..tables.column import Cells
from ..tables.table import Table
from .inputs import Experiment, experiment_of

CONFIDENCE = 0.95
_HALVES = 6
"""Refits on random halves of the training rows, which show how much of a difference is the luck of training."""


class Baseline(Value):
    """Scores are errors, so lower is better, and a `difference` (handled less raw) below 0 is a gain."""

    label: str
    raw: float
    handled: float
    difference: float
    interval: tuple[float, float]
    finding: Literal["better", "worse", "unclear"]
    conclusion: str


class Comparison(Value):
    target: str
    task: Literal["regression", "classification"]
    metric: str
    metric_help: str
    raw_rows: int
    handled_rows: int
    test_rows: int
    features: tuple[str, ...]
    notes: tuple[str, ...]
    """Any sampling, and the rows and columns left out."""
    baselines: tuple[Baseline, ...]


def compare_models(outcome: Outcome, runner: Runner) -> Comparison:
    target = outcome.recipe.target
    if target is None:
        raise InputError("Choose a target: the column that a model should predict.")
    if len(outcome.parts) < 2:
        raise InputError("A model has to be judged on rows that it has not seen. Choose a train/test split first.")
    train, test = outcome.parts
    experiment = experiment_of(outcome, _handled_test(outcome, target))
    cache = train.output.cache.within(
        "baselines", test.table.cache.key, target, [stage.cache.key for stage in test.active]
    )
    return runner.run(cache, "Training the baseline models", partial(_compare, experiment), Comparison)


def _handled_test(outcome: Outcome, target: str) -> Table:
    """The test rows as they would be at prediction time: none removed, none decided by hand, the target unknown.

    With the target in sight, a step that orders rows by it would write the answer into the features.
    """
    test = outcome.parts[1]
    cache, size = test.table.cache.within("target unknown", target), test.table.size
    cell_type = test.table[target].stored.type
    unknown = replace(test.table[target], cache=cache.within(target), load=lambda: Cells.of(pa.nulls(size, cell_type)))
    table = test.table.with_columns(cache, [unknown])
    for stage in test.active:
        overrides = Overrides(spared=(*stage.overrides.spared, "removes"), untouched=target)
        table = replace(stage, table=table, overrides=overrides, part="unseen").output
    return table


def _compare(experiment: Experiment, progress: Progress) -> Comparison:
    from .models import BASELINES, squared_errors

    rng, size = np.random.default_rng(0), len(experiment.raw.answers)
    halves = 0 if experiment.unchanged else _HALVES
    draws = [np.ones(size, dtype=bool), *(rng.permutation(size) < size // 2 for _ in range(halves))]
    baselines = []
    for position, (label, model) in enumerate(BASELINES.items()):
        errors = []
        for done, drawn in enumerate(draws):
            progress((position + done / len(draws)) / len(BASELINES))
            raw = squared_errors(model, experiment, experiment.raw, drawn)
            handled = raw if experiment.unchanged else squared_errors(model, experiment, experiment.handled, drawn)
            errors.append((raw, handled))
        baselines.append(_judged(label, np.array(errors), experiment))
    progress(1)
    regression = not experiment.classes
    return Comparison(
        target=experiment.target,
        task="regression" if regression else "classification",
        metric="RMSE" if regression else "Brier score",
        metric_help=f"The typical error in {experiment.target}, with large misses counting more. Lower is better."
        if regression
        else "How far the predicted chances are from what happened, from 0 to 1. Lower is better.",
        raw_rows=size,
        handled_rows=len(experiment.handled.answers),
        test_rows=len(experiment.test_answers),
        features=experiment.features,
        notes=experiment.notes,
        baselines=tuple(baselines),
    )


def _judged(label: str, errors: Floats, experiment: Experiment) -> Baseline:
    """`errors` is fits x (raw, handled) x test rows, and the first fit is the one on all training rows."""
    means = errors.mean(axis=2)
    scores = means if experiment.classes else np.sqrt(means)
    raw, handled = scores[0] * experiment.unit
    difference = handled - raw
    if experiment.unchanged:
        margin, conclusion = 0.0, "No difference: the recipe changes nothing that the model sees."
    else:
        # For RMSE, sqrt(a) - sqrt(b) = (a - b) / (sqrt(a) + sqrt(b)).
        slope = 1.0 if experiment.classes else 1 / (scores[0].sum() or 1.0)
        margin = experiment.unit * _margin(slope * (errors[0, 1] - errors[0, 0]), scores[1:, 1] - scores[1:, 0])
        before, after = pair(raw, handled)
        change = f"the error goes from {before} to {after}"
        conclusion = f"No clear difference: {change}, and chance alone could move it by {number(margin, 2)}."
    finding: Literal["better", "worse", "unclear"] = "unclear"
    if abs(difference) > margin + 1e-9 * experiment.unit:  # beyond the rounding of two perfect fits
        finding, size = "better" if difference < 0 else "worse", percent(abs(difference), raw)
        conclusion = f"Handling {'helps' if difference < 0 else 'hurts'}: {change}" + (
            f", {size} {'lower' if difference < 0 else 'higher'}." if raw else "."
        )
    return Baseline(
        label=label,
        raw=raw,
        handled=handled,
        difference=difference,
        interval=(difference - margin, difference + margin),
        finding=finding,
        conclusion=conclusion,
    )


def _margin(by_test_row: Floats, by_half: Floats) -> float:
    """Half the width of a t interval that allows for the luck of both the test rows and the training rows.

    A statistic varies over halves drawn without replacement about as it does over fresh samples of full size
    (the delete-half jackknife). The degrees of freedom are Welch and Satterthwaite's.
    """
    from scipy.stats import t

    variances = np.array([by_test_row.var(ddof=1) / len(by_test_row), by_half.var(ddof=1)])
    if not (total := variances.sum()):
        return 0.0
    freedom = 1 / ((variances / total) ** 2 / [len(by_test_row) - 1, len(by_half) - 1]).sum()
    return float(t.ppf((1 + CONFIDENCE) / 2, freedom) * np.sqrt(total))

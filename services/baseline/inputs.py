"""What the baseline models see: which rows, which columns, and as what numbers."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..base.errors import InputError
from ..base.lazy import lazy
from ..base.values import Floats, Ints
from ..base.wording import counted, listing
from ..engine.pipeline import Outcome
from ..engine.result import changed_columns
from ..tables.column import Column
from ..tables.groups import few_groups, groups_of
from ..tables.table import Table

MOST_ROWS = 30_000
"""Of training rows. A wide table, or one with many classes, gets fewer."""
MOST_TEST_ROWS = 100_000
"""Likewise of test rows."""
MOST_INPUTS = 100
"""A text column takes one for each of its values, and one for a blank or unseen value."""
MOST_CLASSES = 20
FEWEST_ROWS = 20

_MOST_WORK = 600_000
"""Training rows x inputs x trees in a round."""
_MOST_CATEGORIES = 30
_MOST_CLASS_CODES = 10
_HUGE = 1e15
"""Spreads from the middle. Squares of more than this would overflow the models' sums."""
_ADDED = re.compile(r"(is_outlier|outlier_score|split)(_\d+)?")


@dataclass(frozen=True)
class Arm:
    """The raw or the handled side. `positions` are the training rows' places among the raw side's."""

    positions: Ints
    features: Floats
    answers: Floats
    test_features: Floats


@dataclass(frozen=True)
class Experiment:
    target: str
    classes: int
    """0 for regression. Otherwise answers are class numbers; one more stands for a class unseen in training."""
    unit: float
    """What an error of 1 in the answers is in the target's own units."""
    raw: Arm
    handled: Arm
    test_answers: Floats
    features: tuple[str, ...]
    notes: tuple[str, ...]

    @lazy
    def unchanged(self) -> bool:
        pairs = zip(vars(self.raw).values(), vars(self.handled).values(), strict=True)
        return all(np.array_equal(raw, handled, equal_nan=True) for raw, handled in pairs)


def experiment_of(outcome: Outcome, handled_test: Table) -> Experiment:
    """Every choice is made from the raw training rows, and holds for both sides."""
    train, test = outcome.parts[0].table, outcome.parts[1].table
    target, handled_train = outcome.recipe.target or "", outcome.parts[0].output
    classes, unit, answers_in = _task(train[target], is_treated=target in changed_columns(outcome))
    names, left_out = _features(outcome)
    width = sum(_width(train[name]) for name in names)
    most = min(MOST_ROWS, max(_MOST_WORK // (width * (classes if classes > 2 else 1)), 3000))
    raw_answers, test_answers, handled_answers = (answers_in(table[target]) for table in (train, test, handled_train))
    rows, train_notes = _usable(raw_answers, most, "training", target)
    test_rows, test_notes = _usable(test_answers, most * MOST_TEST_ROWS // MOST_ROWS, "test", target)
    left = handled_train.positions(train.rows[rows].tolist())
    left = left[~np.isnan(handled_answers[left])]
    if not len(left):
        raise InputError("The recipe leaves no training rows for a model to learn from. Flag fewer rows.")
    encoders = [_encoder(train[name], rows) for name in names]

    def matrix(table: Table, chosen: Ints) -> Floats:
        return np.column_stack([encode(table[name], chosen) for name, encode in zip(names, encoders, strict=True)])

    raw = Arm(np.arange(len(rows)), matrix(train, rows), raw_answers[rows], matrix(test, test_rows))
    positions = train.rows[rows].searchsorted(handled_train.rows[left])
    handled = Arm(positions, matrix(handled_train, left), handled_answers[left], matrix(handled_test, test_rows))
    notes = (*train_notes, *test_notes, *left_out)
    return Experiment(target, classes, unit, raw, handled, test_answers[test_rows], tuple(names), notes)


def _task(target: Column, *, is_treated: bool) -> tuple[int, float, Callable[[Column], Floats]]:
    """The number of classes, the unit of error, and how to get answers, NaN for none, from a part's target."""
    if target.kind == "date":
        raise InputError(f"{target.name} holds dates. Choose a target of numbers or of classes.")
    if target.kind == "number":
        values = target.ordered.values
        if not len(values) or values[0] == values[-1]:
            raise InputError(f"{target.name} does not vary in the training rows, so there is nothing to predict.")
        if is_treated or not (target.whole and few_groups(target, _MOST_CLASS_CODES)):
            middle, unit = _middle_and_spread(values)
            return 0, unit, lambda column: _standardised(column.values, middle, unit)
    if not few_groups(target, MOST_CLASSES):
        raise InputError(f"{target.name} must hold numbers, or 2 to {MOST_CLASSES} classes in the training rows.")
    labels = groups_of(target).labels

    def class_numbers(column: Column) -> Floats:
        groups = groups_of(column)
        return np.append(groups.slots(labels)[:-1], np.nan)[groups.codes]

    return len(labels), 1.0, class_numbers


def _features(outcome: Outcome) -> tuple[list[str], list[str]]:
    """The columns to predict from, those that the recipe checks first, and a note on each kind left out."""
    train, split = outcome.parts[0].table, outcome.recipe.split
    checked = {name for stage in outcome.stages for name in stage.step.columns}
    ids = {name for name, role in train.labels.items() if role in ("id", "empty", "flag")} - checked
    chosen, left_out, room = [], dict[str, list[str]](), MOST_INPUTS
    for name in sorted(train.columns, key=lambda name: (name not in checked, train[name].kind != "number")):
        column, cause = train[name], None
        if name == outcome.recipe.target:
            continue
        if _ADDED.fullmatch(name) or (split and split.kind == "column" and name == split.column):
            cause = "flags, scores and split labels could give the answer away"
        elif column.kind == "number" and name in ids and not few_groups(column, 2):
            cause = "they look like ids, or do not vary"
        elif column.kind != "number" and (column.kind == "date" or not _is_category(column)):
            cause = "the baselines use only numbers and short lists of categories"
        elif _width(column) > room:
            cause = f"the baselines take at most {MOST_INPUTS} inputs"
        if cause:
            left_out.setdefault(cause, []).append(name)
        else:
            chosen.append(name)
            room -= _width(column)
    if not chosen:
        raise InputError(f"There is no other column of numbers or categories to predict {outcome.recipe.target} from.")
    return chosen, [f"Left out {listing(names, 5)}: {cause}." for cause, names in left_out.items()]


def _is_category(column: Column) -> bool:
    """A value for nearly every row is an id, however short the table."""
    return few_groups(column, min(_MOST_CATEGORIES, len(column.stored.held) // 2))


def _width(column: Column) -> int:
    return 1 if column.kind == "number" else len(groups_of(column).labels) + 1


def _encoder(training: Column, rows: Ints) -> Callable[[Column, Ints], Floats]:
    if training.kind == "number":
        middle, spread = _middle_and_spread(training.values[rows])
        return lambda column, chosen: _standardised(column.values[chosen], middle, spread)
    labels = groups_of(training).labels

    def one_hot(column: Column, chosen: Ints) -> Floats:
        groups = groups_of(column)
        return np.eye(len(labels) + 1)[groups.slots(labels)[groups.codes[chosen]]]

    return one_hot


def _middle_and_spread(values: Floats) -> tuple[float, float]:
    finite = values[np.isfinite(values)]
    if not len(finite):
        return 0.0, 1.0
    low, middle, high = np.quantile(finite[:: 1 + len(finite) // MOST_ROWS], [0.1, 0.5, 0.9], method="nearest")
    return float(middle), float(high / 2 - low / 2 or finite.max() / 2 - finite.min() / 2 or 1.0)


def _standardised(values: Floats, middle: float, spread: float) -> Floats:
    """An infinity counts as a blank, since no model can take one."""
    with np.errstate(over="ignore"):
        return np.where(np.isinf(values), np.nan, ((values - middle) / spread).clip(-_HUGE, _HUGE))


def _usable(answers: Floats, most: int, part: str, target: str) -> tuple[Ints, list[str]]:
    rows, notes = np.flatnonzero(~np.isnan(answers)), []
    if len(rows) < FEWEST_ROWS:
        raise InputError(f"A comparison needs {FEWEST_ROWS} {part} rows with a {target}, and there are {len(rows)}.")
    if len(rows) < len(answers):
        notes.append(f"Left out {counted(len(answers) - len(rows), f'{part} row')} with no usable {target}.")
    if len(rows) > most:
        notes.append(f"Both sides use the same random {most:,} of the {len(rows):,} {part} rows.")
        rows = np.sort(np.random.default_rng(0).choice(rows, most, replace=False))
    return rows, notes

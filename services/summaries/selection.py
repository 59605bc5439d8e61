"""The rows that a user picked, and why a step finds one of them unusual."""

from dataclasses import dataclass

import numpy as np

from ..base.values import Ints
from ..base.wording import listing, number
from ..detection.models.explain import contributions
from ..detection.scoring import numbers_of
from ..detection.verdicts import ModelVerdict
from ..engine.stage import Stage
from ..recipes.recipe import Decision
from .focus import Focus
from .rows import shown

_MOST_DRIVERS = 4
_MOST_LABELS = 3


@dataclass(frozen=True)
class Driver:
    name: str
    value: float
    typical: str
    share: float | None = None
    """Of what drives a model's score."""


@dataclass(frozen=True)
class Selection:
    rows: tuple[int, ...]
    decisions: tuple[Decision, ...]
    label: str = ""
    """Of a single row: its first text cells."""
    why: str = ""
    drivers: tuple[Driver, ...] = ()


def selection(focus: Focus) -> Selection | None:
    rows, stage, source = focus.view.selected, focus.stage, focus.outcome.source
    rows = tuple(row for row in rows if row <= source.size)
    if not rows:
        return None
    decisions = tuple(decision for decision in focus.outcome.decisions if decision.row in rows)
    if len(rows) > 1:
        return Selection(rows, decisions)
    names = source.names("text", "date")[:_MOST_LABELS]
    label = " · ".join(filter(None, (shown(source[name], np.array(rows) - 1)[0][:60] for name in names)))
    position = stage.table.positions([rows[0] - 1])
    if not len(position) or not stage.step.enabled:
        return Selection(rows, decisions, label, "This step does not see the row.")
    return Selection(rows, decisions, label, *(_by_model if stage.step.is_model else _by_rule)(focus, position))


def _by_rule(focus: Focus, position: Ints) -> tuple[str, tuple[Driver, ...]]:
    stage = focus.stage
    flagged = [name for name in stage.step.columns if stage.verdict.flags(name, position)[0]]
    why = f"Flagged in {listing(flagged)}." if flagged else "This step finds nothing unusual in it."
    return why, tuple(_driver(stage, name, position) for name in flagged[:_MOST_DRIVERS] or [focus.column])


def _driver(stage: Stage, name: str, position: Ints) -> Driver:
    column = stage.table[name]
    low, median, high = column.distribution.quantile([0.05, 0.5, 0.95]) if column.statistics.count else [np.nan] * 3
    return Driver(name, float(column.values[position][0]), _typical(median, low, high))


def _by_model(focus: Focus, position: Ints) -> tuple[str, tuple[Driver, ...]]:
    verdict = focus.stage.verdict
    assert isinstance(verdict, ModelVerdict) and verdict.detection.model is not None
    model, score, cutoff = verdict.detection.model, verdict.scores.values[position][0], verdict.detection.cutoff
    row = {name: values[position] for name, values in numbers_of(focus.step, verdict.table).items()}
    shares = contributions(model, row)[0]
    top = [i for i in np.argsort(-shares, kind="stable")[:_MOST_DRIVERS] if shares[i] >= 0.02]
    drivers, ordinary = [], True
    for index in top:
        name, typical = model.columns[index], model.typical[index]
        ordinary &= not (row[name][0] < typical.low or row[name][0] > typical.high)
        drivers.append(Driver(name, row[name][0], _typical(typical.median, typical.low, typical.high), shares[index]))
    why = f"It scores {number(score)}, {'above' if score > cutoff else 'not above'} the cut-off of {number(cutoff)}."
    if score > cutoff and drivers:
        leading = listing([driver.name for driver in drivers if (driver.share or 0) >= 0.15] or [drivers[0].name])
        combined = " Each value is ordinary alone, but not in this combination." if ordinary else ""
        why += f"{combined} That is mostly down to {leading}."
    if votes := model.agreement(row):
        why += f" {votes[0][0]} of {votes[1]} methods find it unusual."
    return why, tuple(drivers)


def _typical(median: float, low: float, high: float) -> str:
    return f"typical: {number(median, 3)} ({number(low, 3)} to {number(high, 3)})"

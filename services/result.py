"""The table that a user takes away: all parts back in their original order, with the columns that steps add."""

from collections.abc import Callable, Container
from dataclasses import replace
from functools import partial
from itertools import count

import numpy as np
import pyarrow as pa

from .cache import Shelf
from .column import Cells, Column, Kind, stacked
from .parallel import each
from .pipeline import Outcome
from .table import Table
from .values import Floats, Ints, Mask
from .verdicts import ModelVerdict


def result_table(outcome: Outcome) -> Table:
    """Adds `is_outlier` and `outlier_score` for flag steps and marked rows, and `split` for a split."""
    table = outcome.parts[0].output if len(outcome.parts) == 1 else _merged(outcome)
    _ = [stage.verdict for stage in outcome.parts[0].active]  # once, before the threads below all ask for it
    each(lambda name: table[name].stored, changed_columns(outcome), worthwhile=outcome.source.size > 50_000)
    shelf = table.shelf.within("result", [stage.shelf.key for part in outcome.parts for stage in part.active])
    for wanted, kind, values in _added(outcome, table.rows):
        name = free_name(wanted, table.columns)
        column = Column(name, kind, shelf.within(name), partial(_cells, values))
        table = table.with_columns(shelf, [column])
    return table


def changed_columns(outcome: Outcome) -> list[str]:
    stages = outcome.parts[0].active
    return [name for name in outcome.source.columns if any(stage.changes(name) for stage in stages)]


def with_companions(table: Table) -> Table:
    """For formats with one type per column: cells such as `<=5` get a text column of their own, at the end."""
    for name, texts in table.unparsed.items():
        companion = replace(texts, name=free_name(f"{name} (as typed)", table.columns))
        table = table.with_columns(table.shelf.within("companion", name), [companion])
    return replace(table, unparsed={})


def free_name(wanted: str, taken: Container[str]) -> str:
    """A column that the file already has is never overwritten."""
    names = (wanted if number == 1 else f"{wanted}_{number}" for number in count(1))
    return next(name for name in names if name not in taken)


def _cells(values: Callable[[], pa.Array]) -> Cells:
    return Cells.of(values())


def _merged(outcome: Outcome) -> Table:
    outputs = [part.output for part in outcome.parts]
    shelf: Shelf = outcome.source.shelf.within("merged", [output.shelf.key for output in outputs])
    rows = np.concatenate([output.rows for output in outputs])
    order = np.argsort(rows, kind="stable")
    table = outcome.source.take(shelf, lambda: rows[order])
    changed = [
        stacked([output[name] for output in outputs], shelf.within("stacked", name)).take(shelf, lambda: order)
        for name in changed_columns(outcome)
    ]
    return table.with_columns(shelf, changed)


def _added(outcome: Outcome, rows: Ints) -> list[tuple[str, Kind, Callable[[], pa.Array]]]:
    flagging = [stage for stage in outcome.parts[0].active if stage.step.handling == "flag"]
    marked = [decision.row - 1 for decision in outcome.decisions if decision.verdict == "outlier"]
    added: list[tuple[str, Kind, Callable[[], pa.Array]]] = []
    if flagging or (marked and np.isin(marked, rows).any()):
        added.append(("is_outlier", "boolean", lambda: pa.array(_is_outlier(outcome, marked)[rows])))
    for stage in flagging:
        if stage.step.is_model:
            added.append(("outlier_score", "number", partial(_scores, outcome, stage.index, rows)))
    if len(outcome.parts) > 1:
        added.append(("split", "text", partial(_split_labels, outcome, rows)))
    return added


def _is_outlier(outcome: Outcome, marked: list[int]) -> Mask:
    flagged = np.zeros(outcome.source.size, dtype=bool)
    flagged[marked] = True
    for part in outcome.parts:
        for stage in part.active:
            if stage.step.handling == "flag":
                flagged[stage.table.rows[stage.flagged]] = True
    return flagged


def _scores(outcome: Outcome, index: int, rows: Ints) -> pa.Array:
    scores: Floats = np.empty(outcome.source.size)
    for part in outcome.parts:
        verdict = part.stages[index].verdict
        assert isinstance(verdict, ModelVerdict)
        scores[verdict.table.rows] = verdict.scores.values
    scores[scores == -np.inf] = np.nan  # a row that is blank in every column has no score
    return pa.array(scores[rows])


def _split_labels(outcome: Outcome, rows: Ints) -> pa.Array:
    is_test = np.zeros(outcome.source.size, dtype=np.int8)
    is_test[outcome.parts[1].table.rows] = 1
    return pa.array(["train", "test"]).take(is_test[rows])

"""The table that a user takes away: all parts back in their original order, with the columns that steps add."""

from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import count

import numpy as np
import pyarrow as pa

from ..base.kinds import Kind
from ..base.lazy import lazy
from ..base.parallel import each
from ..base.values import Floats, Ints, Mask
from ..tables.column import Cells, Column, stacked
from ..tables.table import Table
from .pipeline import Outcome
from .stage import Stage


@dataclass(frozen=True, eq=False)
class Result:
    """A table as the steps left it, beside the table as it was read: the file, and the changes to make in it."""

    source: Table
    table: Table
    treated: Sequence[str]
    """The columns in which a value may have changed."""

    @classmethod
    def of(cls, outcome: Outcome) -> "Result":
        return cls(outcome.source, result_table(outcome), changed_columns(outcome))

    @property
    def added(self) -> list[str]:
        return [name for name in self.table.columns if name not in self.source.columns]

    def before(self, name: str) -> Floats:
        """The column's values as they were read, in the rows that are left."""
        values = self.source[name].values
        return values if self.table.size == self.source.size else values[self.table.rows]

    @lazy
    def changes(self) -> dict[str, tuple[Ints, Floats]]:
        """For each column that has any: the positions in `table` of the changed cells, and their new values."""

        def find(name: str) -> tuple[Ints, Floats]:
            old, new = self.before(name), self.table[name].values
            positions = np.flatnonzero(old != new)
            positions = positions[~np.isnan(old[positions]) | ~np.isnan(new[positions])]
            return positions, new[positions]

        found = each(find, self.treated, worthwhile=self.source.size > 50_000)
        return {name: change for name, change in zip(self.treated, found, strict=True) if len(change[0])}

    def emptied(self) -> Ints:
        """The positions of the rows that the steps left without any value."""
        blanked = [positions[np.isnan(new)] for positions, new in self.changes.values()]
        rows = np.unique(np.concatenate([np.zeros(0, np.intp), *blanked]))
        for column in self.table.columns.values():
            rows = rows[column.cells(rows).is_null().to_numpy()] if len(rows) else rows
        return rows

    @lazy
    def file_rows(self) -> Ints:
        """The file's own number for each row of `table`."""
        numbers = self.source.sources[0].placement.rows.numbers()
        return numbers if self.table.size == self.source.size else numbers[self.table.rows]

    def left_out(self) -> Callable[[Ints], Mask]:
        """Tells the file's rows that a copy lacks: those removed or set aside, and blanks around titles and notes."""
        placement = self.source.sources[0].placement
        aside = np.concatenate([np.zeros(0, np.int64), *(part.rows.numbers() for part in placement.aside)])
        runs = placement.rows.runs
        top, end = placement.header.numbers().min(initial=runs[0, 0]), runs[-1, 1]
        gone = np.zeros(end + 1, bool)  # the last entry stands for all rows below the table
        gone[np.minimum(aside, end)] = True
        gone[:top] = gone[:top].any()
        if self.table.size < self.source.size:
            gone[placement.rows.numbers()] = True
            gone[self.file_rows] = False
        return partial(gone.take, mode="clip")


def result_table(outcome: Outcome) -> Table:
    """Adds `is_outlier` and `outlier_score` for flag steps and marked rows, and `split` for a split."""
    table = outcome.parts[0].output if len(outcome.parts) == 1 else _merged(outcome)
    _ = [stage.flags for stage in outcome.stages]  # once, before the threads below all ask for it
    each(lambda name: table[name].stored, changed_columns(outcome), worthwhile=outcome.source.size > 50_000)
    cache = table.cache.within("result", [stage.cache.key for part in outcome.parts for stage in part.active])
    for wanted, kind, values in _added(outcome, table.rows):
        name = free_name(wanted, table.columns)
        column = Column(name, kind, cache.within(name), partial(_cells, values))
        table = table.with_columns(cache, [column])
    return table


def changed_columns(outcome: Outcome) -> list[str]:
    stages = outcome.stages
    return [name for name in outcome.source.columns if any(stage.changes(name) for stage in stages)]


def with_companions(table: Table, names: Iterable[str] | None = None) -> Table:
    """For formats with one type per column: cells as they were typed get a text column of their own, at the end."""
    moved = list(table.as_typed if names is None else names)
    for name in moved:
        companion = replace(table.as_typed[name], name=free_name(f"{name} (as typed)", table.columns))
        table = table.with_columns(table.cache.within("companion", name), [companion])
    return replace(table, as_typed={name: texts for name, texts in table.as_typed.items() if name not in moved})


def with_periods(table: Table, read: Table) -> Table:
    """For pandas and Parquet: the dates that were pandas' periods in the file of `read` are periods again."""
    periods = {name: frequency for source in read.sources[:1] for name, frequency in source.placement.periods.items()}
    if not periods:
        return table
    from ..reading.pandas_parts import to_periods

    cache = table.cache.within("periods")
    columns = [
        Column(name, "text", cache.within(name), partial(_cells, partial(to_periods, table[name].cells(), frequency)))
        for name, frequency in periods.items()
    ]
    as_typed = {name: texts for name, texts in table.as_typed.items() if name not in periods}
    return replace(table.with_columns(cache, columns), as_typed=as_typed)


def free_name(wanted: str, taken: Container[str]) -> str:
    """A column that the file already has is never overwritten."""
    names = (wanted if number == 1 else f"{wanted}_{number}" for number in count(1))
    return next(name for name in names if name not in taken)


def _cells(values: Callable[[], pa.Array]) -> Cells:
    return Cells.of(values())


def _merged(outcome: Outcome) -> Table:
    outputs = [part.output for part in outcome.parts]
    cache = outcome.source.cache.within("merged", [output.cache.key for output in outputs])
    rows = np.concatenate([output.rows for output in outputs])
    order = np.argsort(rows, kind="stable")
    table = outcome.source.take(cache, lambda: rows[order])
    changed = [
        stacked([output[name] for output in outputs], cache.within("stacked", name)).take(cache, lambda: order)
        for name in changed_columns(outcome)
    ]
    return table.with_columns(cache, changed)


def _added(outcome: Outcome, rows: Ints) -> Iterator[tuple[str, Kind, Callable[[], pa.Array]]]:
    flagging = [stage for stage in outcome.stages if stage.step.effect == "marks"]
    marked = [decision.row - 1 for decision in outcome.decisions if decision.verdict == "outlier"]
    if flagging or (marked and np.isin(marked, rows).any()):
        stages = [stage for part in outcome.parts for stage in part.active]
        yield "is_outlier", "boolean", lambda: pa.array(is_outlier(outcome, stages)[rows])
    for stage in flagging:
        if stage.flags.scores is not None:
            yield "outlier_score", "number", partial(_scores, outcome, stage.index, rows)
    if len(outcome.parts) > 1:
        yield "split", "text", partial(_split_labels, outcome, rows)


def is_outlier(outcome: Outcome, stages: Iterable[Stage]) -> Mask:
    """For each row as read: whether it is marked by hand, or by one of the `stages` that only flag."""
    flagged = np.zeros(outcome.source.size, dtype=bool)
    flagged[outcome.source.positions(d.row - 1 for d in outcome.decisions if d.verdict == "outlier")] = True
    for stage in stages:
        if stage.step.effect == "marks":
            flagged[stage.table.rows[stage.flagged]] = True
    return flagged


def _scores(outcome: Outcome, index: int, rows: Ints) -> pa.Array:
    scores: Floats = np.empty(outcome.source.size)
    for part in outcome.parts:
        scores[part.stages[index].table.rows] = part.stages[index].flags.scores
    scores[scores == -np.inf] = np.nan  # a row that is blank in every column has no score
    return pa.array(scores[rows])


def _split_labels(outcome: Outcome, rows: Ints) -> pa.Array:
    is_test = np.zeros(outcome.source.size, dtype=np.int8)
    is_test[outcome.parts[1].table.rows] = 1
    return pa.array(["train", "test"]).take(is_test[rows])

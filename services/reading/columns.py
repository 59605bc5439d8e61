"""Types the columns block by block, so that the text of a large file is never in memory all at once."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from typing import TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..parallel import CORES
from ..values import Ints, Mask
from .arrays import filled, from_numpy, matches, only, present, spaced, take, texts
from .dates import parse_dates
from .grid import Block
from .numbers import parse_numbers, with_point
from .plans import TRUE_OR_FALSE, Decision, Plan, Survey

Result = TypeVar("Result")

SAMPLE = 1000
_NONE = pa.nulls(0, pa.string())
# Stands in for a stored 1.234 as evidence: a fraction, but one that says nothing of how text cells mark decimals.
_STORED_FRACTION = texts(["1e-1"])[0]
_ROUNDS = 4


@dataclass(frozen=True)
class Cells:
    """Some of a column's cells, with their row numbers."""

    rows: Ints
    text: pa.Array

    @classmethod
    def join(cls, parts: list["Cells"], wanted: Callable[[Ints], Mask]) -> "Cells":
        rows = np.concatenate([np.zeros(0, np.int64), *(part.rows for part in parts)])
        text = pa.concat_arrays([_NONE, *(part.text for part in parts)])
        return cls(rows, text).where(wanted(rows))

    def where(self, wanted: Mask) -> "Cells":
        return self if wanted.all() else Cells(self.rows[wanted], self.text.filter(from_numpy(wanted)))


@dataclass
class Column:
    """`leftovers` did not fit the current plan; `oddities` did not fit an earlier one."""

    plan: Plan = field(default_factory=Plan)
    chunks: list[pa.Array] = field(default_factory=list)
    samples: list[Cells] = field(default_factory=list)
    leftovers: list[Cells] = field(default_factory=list)
    oddities: list[Cells] = field(default_factory=list)


Converted = dict[int, tuple[pa.Array, Cells]]


class Columns:
    """Plans are made on the first block. If the rest of the file proves one wrong, that column is read again."""

    def __init__(
        self,
        blocks: Callable[[], Iterator[Block]],
        survey: Callable[[int, pa.Array, pa.Array], Survey],
        decide: Callable[[dict[int, Survey]], dict[int, Decision]],
        width: int,
    ) -> None:
        self._blocks, self._survey, self._decide = blocks, survey, decide
        self._rows: list[Ints] = []
        self._surveys: dict[int, tuple[tuple[int, int], Survey]] = {}
        self.columns: list[Column] = []
        self.decisions: dict[int, Decision] = {}
        self._read_all(width)
        self.rows: Ints = np.concatenate([np.zeros(0, np.int64), *self._rows])

    def settle(self, wanted: Callable[[Ints], Mask]) -> None:
        """Judges every column on the wanted rows of the whole file."""
        for _ in range(_ROUNDS):
            self._judge(wanted, whole_file=True)
            changed = {index: new.plan for index, new in self.decisions.items() if new.plan != self.columns[index].plan}
            if not changed:
                return
            for index, plan in changed.items():
                old = self.columns[index]
                self.columns[index] = Column(plan, samples=old.samples, oddities=old.oddities + old.leftovers)
            for converted in _in_order(partial(_convert_all, plans=changed), self._blocks()):
                self._store(converted)

    def _read_all(self, width: int) -> None:
        blocks = self._blocks()
        if (first := next(blocks, None)) is None:
            return
        self.columns = [
            Column(samples=[_sample(first, index, SAMPLE)]) for index in range(max(width, len(first.columns)))
        ]
        self._judge(lambda rows: np.ones(len(rows), bool))
        plans = {index: decision.plan for index, decision in self.decisions.items()}
        for index, plan in plans.items():
            self.columns[index].plan = plan

        def work(block: Block) -> tuple[Ints, Converted, list[Cells]]:
            indexes = range(max(len(block.columns), len(plans)))
            size = min(SAMPLE, 16 + len(block.rows) // 64)
            samples = [] if block is first else [_sample(block, index, size) for index in indexes]
            return block.rows, _convert_all(block, {index: plans.get(index, Plan()) for index in indexes}), samples

        for rows, converted, samples in _in_order(work, chain([first], blocks)):
            while len(self.columns) < len(converted):
                self.columns.append(Column(chunks=[pa.nulls(len(earlier), pa.string()) for earlier in self._rows]))
            for column in self.columns[len(converted) :]:
                column.chunks.append(pa.nulls(len(rows), pa.string()))
            for column, sample in zip(self.columns, samples, strict=False):
                column.samples.append(sample)
            self._store(converted)
            self._rows.append(rows)

    def _store(self, converted: Converted) -> None:
        for index, (values, leftovers) in converted.items():
            self.columns[index].chunks.append(values)
            if len(leftovers.rows):
                self.columns[index].leftovers.append(leftovers)

    def _judge(self, wanted: Callable[[Ints], Mask], *, whole_file: bool = False) -> None:
        surveys = {}
        for index, column in enumerate(self.columns):
            sample = Cells.join(column.samples, wanted).text
            odd = pc.unique(Cells.join(column.oddities + column.leftovers, wanted).text)
            evidence = (len(sample), len(odd))
            if index not in self._surveys or self._surveys[index][0] != evidence:
                thinned = take(sample, spaced(np.arange(len(sample)), SAMPLE))
                self._surveys[index] = evidence, self._survey(index, thinned, odd)
            surveys[index] = self._surveys[index][1]
            if whole_file and surveys[index].plan.kind is None and len(odd):
                surveys[index] = Survey(Plan("text"))  # nothing but NA and the like
        self.decisions = self._decide(surveys)


def convert(cells: pa.Array, plan: Plan, native: Mask | None = None) -> pa.Array:
    """Null where a cell is blank or does not fit the plan."""
    match plan.kind:
        case "number":
            if native is not None:  # stored numbers have a point, whatever the text around them has
                cells = pc.if_else(from_numpy(native), with_point(cells, plan.number.decimal), cells)
            return parse_numbers(cells, plan.number)
        case "date":
            return parse_dates(cells, plan.date)
        case "boolean":
            trimmed = pc.utf8_trim_whitespace(cells)
            known = matches(trimmed, f"{TRUE_OR_FALSE}|^(?i:yes|no|[ynft01])$")
            return from_numpy(matches(trimmed, "^(?i:[ty1])"), known)
        case "text":
            return only(cells, filled(cells))
    return pa.nulls(len(cells), pa.string())


def _convert_all(block: Block, plans: dict[int, Plan]) -> Converted:
    converted = {}
    for index, plan in plans.items():
        cells = block.column(index)
        values = convert(cells, plan, block.native.get(index))
        if block.slipped is not None and plan.kind == "number":
            values = only(values, ~block.slipped)
        leftovers = Cells(block.rows[:0], _NONE)
        if values.null_count > cells.null_count:
            left = np.flatnonzero(present(cells) & ~present(values))
            # Under these plans a stored fraction is only evidence: the next plan will take it in.
            provisional = plan.kind is None or (plan.kind == "number" and plan.number.whole)
            leftovers = _pick(block, index, left, as_evidence=provisional)
        converted[index] = values, leftovers
    return converted


def _sample(block: Block, index: int, size: int) -> Cells:
    cells = block.column(index)
    if cells.null_count:
        positions = spaced(np.flatnonzero(present(cells)), size)
    else:
        positions = np.arange(0, len(cells), -(-len(cells) // size))
    return _pick(block, index, positions, as_evidence=True)


def _pick(block: Block, index: int, positions: Ints, *, as_evidence: bool) -> Cells:
    text = take(block.column(index), positions)
    if as_evidence and index in block.native:
        text = pc.if_else(from_numpy(block.native[index][positions] & matches(text, r"\.")), _STORED_FRACTION, text)
    return Cells(block.rows[positions], text).where(filled(text))


def _in_order(work: Callable[[Block], Result], blocks: Iterator[Block]) -> Iterator[Result]:
    """Converts on the other cores while this thread splits the next block, and lends a hand when they fall behind."""
    pending: deque[Future[Result]] = deque()
    with ThreadPoolExecutor(max(1, CORES - 1)) as pool:
        for block in blocks:
            if sum(not future.done() for future in pending) < CORES:
                pending.append(pool.submit(work, block))
            else:
                pending.append(Future())
                pending[-1].set_result(work(block))
            while pending and pending[0].done():
                yield pending.popleft().result()
        yield from (future.result() for future in pending)

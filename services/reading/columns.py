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

from ..base.parallel import CORES
from ..base.values import Ints, Mask
from .arrays import filled, from_numpy, matches, only, present, spaced, spread, take, texts, to_numpy
from .dates import parse_dates
from .grid import Block
from .losses import SIEVED, floats_lose, has_long_cells, parsed
from .numbers import parse_numbers, strip_symbols, with_point
from .plans import TRUE_OR_FALSE, Choice, Plan, Survey

Made = TypeVar("Made")

SAMPLE = 1000
_NONE = pa.nulls(0, pa.string())
_EXPONENT = texts(["e-"])[0]
_COMPARED = 32
_ROUNDS = 4


@dataclass(frozen=True)
class TextCells:
    """Some of a column's cells, with their row numbers."""

    rows: Ints
    text: pa.Array

    @classmethod
    def join(cls, parts: list["TextCells"], wanted: Callable[[Ints], Mask]) -> "TextCells":
        if not parts:
            return cls(np.zeros(0, np.int64), _NONE)
        rows = np.concatenate([part.rows for part in parts])
        text = pa.concat_arrays([part.text for part in parts])
        return cls(rows, text).where(wanted(rows))

    def where(self, wanted: Mask) -> "TextCells":
        return self if wanted.all() else TextCells(self.rows[wanted], self.text.filter(from_numpy(wanted)))


@dataclass
class ColumnBuilder:
    """`leftovers` did not fit the current plan, `oddities` an earlier one. `suspects` may say more than their value."""

    plan: Plan = field(default_factory=Plan)
    chunks: list[pa.Array] = field(default_factory=list)
    samples: list[TextCells] = field(default_factory=list)
    leftovers: list[TextCells] = field(default_factory=list)
    oddities: list[TextCells] = field(default_factory=list)
    suspects: list[TextCells] = field(default_factory=list)


Converted = dict[int, tuple[pa.Array, TextCells, TextCells]]
"""By column: the values, the leftovers and the suspects."""


class ColumnBuilders:
    """Plans are made on the first block. If the rest of the file proves one wrong, that column is read again."""

    def __init__(
        self,
        blocks: Callable[[], Iterator[Block]],
        survey: Callable[[int, pa.Array, pa.Array], Survey],
        decide: Callable[[dict[int, Survey]], dict[int, Choice]],
        width: int,
    ) -> None:
        self._blocks, self._survey, self._decide = blocks, survey, decide
        self._rows: list[Ints] = []
        self._surveys: dict[int, tuple[tuple[int, int], Survey]] = {}
        self.columns: list[ColumnBuilder] = []
        self.decisions: dict[int, Choice] = {}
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
                oddities = old.oddities + old.leftovers + old.suspects
                self.columns[index] = ColumnBuilder(plan, samples=old.samples, oddities=oddities)
            for converted in _in_order(partial(_convert_all, plans=changed), self._blocks()):
                self._store(converted)

    def loses_something(self, index: int, wanted: Callable[[Ints], Mask]) -> bool:
        """Whether the values of a settled column say less than its text."""
        column, found = self.columns[index], self.decisions[index].survey
        if column.plan.number.padded or len(found.signs) > 1 or found.percent == "printed":
            return True
        suspects = TextCells.join(column.suspects, wanted).text
        if column.plan.kind != "number" or column.plan.number.duration:
            return bool(len(suspects))
        sample = TextCells.join(column.samples, wanted).text
        if len(self.rows) > SIEVED and has_long_cells(sample):
            some = take(sample, spread(len(sample), SIEVED))
            suspects = pa.concat_arrays([suspects, take(some, convert(some, column.plan)[1])])
        if not len(suspects):
            return False
        cells = pa.concat_arrays([suspects, take(sample, spread(len(sample), _COMPARED))])
        bare = strip_symbols(pc.utf8_trim_whitespace(with_point(cells, column.plan.number.decimal)))
        return floats_lose(bare.drop_null().to_pylist())

    def texts_of(self, indexes: list[int]) -> dict[int, list[pa.Array]]:
        """Reads these columns once more, as text."""
        chunks: dict[int, list[pa.Array]] = {index: [] for index in indexes}
        for block in self._blocks() if indexes else ():
            for index in indexes:
                chunks[index].append(convert(block.column(index), Plan("text"))[0])
        return chunks

    def _read_all(self, width: int) -> None:
        blocks = self._blocks()
        if (first := next(blocks, None)) is None:
            return
        self.columns = [
            ColumnBuilder(samples=[_sample(first, index, SAMPLE)]) for index in range(max(width, len(first.columns)))
        ]
        self._judge(lambda rows: np.ones(len(rows), bool))
        plans = {index: decision.plan for index, decision in self.decisions.items()}
        for index, plan in plans.items():
            self.columns[index].plan = plan

        def work(block: Block) -> tuple[Ints, Converted, list[TextCells]]:
            indexes = range(max(len(block.columns), len(plans)))
            size = min(SAMPLE, 16 + len(block.rows) // 128)
            samples = [] if block is first else [_sample(block, index, size) for index in indexes]
            return block.rows, _convert_all(block, {index: plans.get(index, Plan()) for index in indexes}), samples

        for rows, converted, samples in _in_order(work, chain([first], blocks)):
            while len(self.columns) < len(converted):
                self.columns.append(
                    ColumnBuilder(chunks=[pa.nulls(len(earlier), pa.string()) for earlier in self._rows])
                )
            for column in self.columns[len(converted) :]:
                column.chunks.append(pa.nulls(len(rows), pa.string()))
            for column, sample in zip(self.columns, samples, strict=False):
                column.samples.append(sample)
            self._store(converted)
            self._rows.append(rows)

    def _store(self, converted: Converted) -> None:
        for index, (values, leftovers, suspects) in converted.items():
            column = self.columns[index]
            column.chunks.append(values)
            for kept, cells in ((column.leftovers, leftovers), (column.suspects, suspects)):
                if len(cells.rows):
                    kept.append(cells)

    def _judge(self, wanted: Callable[[Ints], Mask], *, whole_file: bool = False) -> None:
        surveys = {}
        for index, column in enumerate(self.columns):
            sample = TextCells.join(column.samples, wanted).text
            odd = pc.unique(TextCells.join(column.oddities + column.leftovers + column.suspects, wanted).text)
            evidence = (len(sample), len(odd))
            if index not in self._surveys or self._surveys[index][0] != evidence:
                thinned = take(sample, spread(len(sample), SAMPLE))
                self._surveys[index] = evidence, self._survey(index, thinned, odd)
            surveys[index] = self._surveys[index][1]
            if whole_file and surveys[index].plan.kind is None and len(odd):
                surveys[index] = Survey(Plan("text"))  # nothing but NA and the like
        self.decisions = self._decide(surveys)


def convert(cells: pa.Array, plan: Plan, native: Mask | None = None) -> tuple[pa.Array, Ints]:
    """Null where a cell is blank or does not fit the plan; and where a value may say less than its text."""
    none = np.zeros(0, np.int64)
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
            return from_numpy(matches(trimmed, "^(?i:[ty1])"), known), none
        case "text":
            return only(cells, filled(cells)), none
    return pa.nulls(len(cells), pa.string()), none


def _convert_all(block: Block, plans: dict[int, Plan]) -> Converted:
    converted = {}
    for index, plan in plans.items():
        cells = block.column(index)
        values, suspect = convert(cells, plan, block.native.get(index))
        if block.slipped is not None and plan.kind == "number":
            values = only(values, ~block.slipped)
        leftovers = suspects = TextCells(block.rows[:0], _NONE)
        if len(suspect):
            suspects = _pick(block, index, parsed(suspect, values), as_evidence=True)
        if values.null_count > cells.null_count:
            left = np.flatnonzero(present(cells) & ~present(values))
            # Under these plans a stored fraction is only evidence: the next plan will take it in.
            provisional = plan.kind is None or (plan.kind == "number" and plan.number.whole)
            leftovers = _pick(block, index, left, as_evidence=provisional)
        converted[index] = values, leftovers, suspects
    return converted


def _sample(block: Block, index: int, size: int) -> TextCells:
    cells = block.column(index)
    positions = spaced(np.flatnonzero(present(cells)), size) if cells.null_count else spread(len(cells), size)
    return _pick(block, index, positions, as_evidence=True)


def _pick(block: Block, index: int, positions: Ints, *, as_evidence: bool) -> TextCells:
    text = take(block.column(index), positions)
    if as_evidence and index in block.native:
        text = pc.coalesce(_without_point(only(text, block.native[index][positions])), text)
    return TextCells(block.rows[positions], text).where(filled(text))


def _without_point(stored: pa.Array) -> pa.Array:
    """A stored 1.234 as 1234e-3: the same fraction, but one that says nothing of how text cells mark decimals."""
    fractions = only(stored, matches(stored, r"^-?\d+\."))
    digits = pc.replace_substring_regex(fractions, r"^(-?)(?:0\.0*(\d)|(\d+)\.)|e.*", r"\1\2\3")
    after_point = pc.replace_substring_regex(fractions, r".*\.|e.*", "")
    places = from_numpy(to_numpy(pc.binary_length(after_point), np.int32)).cast(pa.string())
    return pc.binary_join_element_wise(digits, places, _EXPONENT)


def _in_order(work: Callable[[Block], Made], blocks: Iterator[Block]) -> Iterator[Made]:
    """Converts on the other cores while this thread splits the next block, and lends a hand when they fall behind."""
    pending: deque[Future[Made]] = deque()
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

"""The record of what a recipe did: every change, and the rows that it removed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..base.texts import TEXT, joined, text
from ..base.values import Floats, Ints
from ..detection.explanations import Reasons
from ..engine.pipeline import Outcome
from ..engine.result import free_name
from ..engine.stage import NO_ROWS, Stage
from ..recipes.recipe import Decision
from ..tables.table import Table
from .aside import aside_reasons, with_rows_set_aside
from .spelling import spelt


@dataclass(frozen=True)
class _Entries:
    """Entries that share a step, an action and a column. Rows are original rows, from 0."""

    rows: Ints
    step: int | None
    action: str
    reasons: Reasons
    column: str | None = None
    old: Floats | None = None
    new: Floats | None = None
    exact_old: pa.Array | None = None
    """The old cells that are no numbers, or too long for a float, and null for the others."""


def ledger(outcome: Outcome) -> Table:
    """An entry for each flagged or changed cell and each decision, by row and then by step.

    An entry about a whole row has no column, and a decision has no step. Rows that were set aside come last, and
    have no number, as they are no rows of the table.
    """
    blocks = [_decisions(outcome.decisions, "keep", "kept"), _decisions(outcome.decisions, "outlier", "marked")]
    for part in outcome.parts:
        for stage in part.active:
            blocks.extend(_entries(stage, outcome.decisions))
    aside = aside_reasons(outcome.source)
    past = np.full(len(aside), outcome.source.size)
    blocks.append(_Entries(past, None, "set aside", Reasons(np.arange(len(aside)), aside)))
    rows = np.concatenate([block.rows for block in blocks])
    order = np.argsort(rows, kind="stable")
    owner = np.repeat(np.arange(len(blocks), dtype=np.int32), [len(block.rows) for block in blocks])[order]

    def numbers(parts: Sequence[Floats | None]) -> Floats:
        filled = [np.full(len(b.rows), np.nan) if p is None else p for p, b in zip(parts, blocks, strict=True)]
        return np.concatenate(filled)[order]

    starts = np.cumsum([0, *(len(block.reasons.texts) for block in blocks)], dtype=np.int32)
    codes = [block.reasons.codes.astype(np.int32) + start for block, start in zip(blocks, starts, strict=False)]
    reasons = pa.concat_arrays([block.reasons.texts for block in blocks])
    columns = {
        "row": pa.array(rows[order] + 1, mask=rows[order] == outcome.source.size),
        "column": pa.array([block.column for block in blocks], TEXT).dictionary_encode().take(owner),
        "old": numbers([block.old for block in blocks]),
        "new": numbers([block.new for block in blocks]),
        "step": pa.array([block.step for block in blocks], pa.int32()).take(owner),
        "action": pa.array([block.action for block in blocks], TEXT).dictionary_encode().take(owner),
        "reason": reasons.dictionary_encode().take(np.concatenate(codes)[order]),
    }
    if all(block.exact_old is None for block in blocks):
        return Table.from_arrow(pa.table(columns))
    exact = pa.chunked_array([pa.nulls(len(b.rows), TEXT) if b.exact_old is None else b.exact_old for b in blocks])
    exact = exact.take(order)
    columns["old"] = pc.if_else(exact.is_valid(), np.nan, columns["old"])
    return Table.from_arrow(pa.table(columns), {"old": exact})


def removed_rows(outcome: Outcome) -> Table:
    """The rows that are not in the result, as they were read, behind their number, step and reason.

    Those that were set aside when the file was read follow, with a reason alone.
    """
    stages = [stage for part in outcome.parts for stage in part.active if stage.removes_rows]
    rows = np.concatenate([NO_ROWS, *(stage.table.rows[stage.removed] for stage in stages)])
    steps = np.repeat(np.array([s.index + 1 for s in stages], dtype=int), [len(s.removed) for s in stages])
    reasons = pa.chunked_array([_removed_because(stage, outcome.decisions) for stage in stages], TEXT)
    order, source = np.argsort(rows), outcome.source
    front = {"row": rows[order] + 1, "step": steps[order], "reason": reasons.take(order)}
    named = Table.from_arrow(pa.table({free_name(name, source.columns): cells for name, cells in front.items()}))
    cells = source.take(source.cache.within("removed", [stage.cache.key for stage in stages]), lambda: rows[order])
    removed = replace(cells, columns={**named.columns, **cells.columns})
    return with_rows_set_aside(removed, source, reason=list(named.columns)[-1])


def _decisions(decisions: Sequence[Decision], verdict: str, action: str) -> _Entries:
    chosen = [decision for decision in decisions if decision.verdict == verdict]
    return _Entries(np.array([d.row - 1 for d in chosen], dtype=np.int32), None, action, _decided_because(chosen))


def _entries(stage: Stage, decisions: Sequence[Decision]) -> Iterator[_Entries]:
    for changed in filter(stage.changes, stage.step.columns):
        yield from _changes(stage, changed, decisions)
    for name, rows, reasons in _findings(stage):
        yield _block(stage, name, rows, _signed(reasons, stage))
    if stage.removes_rows:
        yield _block(stage, None, stage.marked, _marked_because(stage, stage.marked, decisions))


def _findings(stage: Stage) -> Iterator[tuple[str | None, Ints, Reasons]]:
    """The cells or the rows that a step marked or removed of its own accord."""
    if stage.step.effect == "changes" or stage.spares:
        return
    for name in [None] if stage.step.detector.by_row else stage.step.columns:
        rows = np.flatnonzero(stage.flagged) if name is None else stage.flagged_cells(name)
        rows = rows[~np.isin(rows, stage.marked)]
        yield name, rows, stage.flags.reasons(name, rows)


def _changes(stage: Stage, name: str, decisions: Sequence[Decision]) -> Iterator[_Entries]:
    handling, (rows, old, new) = stage.step.treatment, stage.change(name)
    flagged, marked = np.isin(rows, stage.flagged_cells(name), kind="table"), np.isin(rows, stage.marked_cells[name])
    coded = np.isin(old, list(stage.blanked_codes(name)))
    found, others = flagged & ~marked & ~coded, ~flagged & ~coded & (old != new)
    why = Reasons.same(f"{name} holds a likely missing-value code, which is not {handling.verb.lower()}", coded.sum())
    yield replace(_block(stage, name, rows[coded], _signed(why, stage), new[coded]), action="blanked")
    yield _block(stage, name, rows[found], _signed(stage.flags.reasons(name, rows[found]), stage), new[found])
    why = Reasons.same(handling.on_every_value(f"Every value of {name}"), others.sum())
    yield _block(stage, name, rows[others], _signed(why, stage), new[others])
    yield _block(stage, name, rows[marked], _marked_because(stage, rows[marked], decisions), new[marked])


def _block(stage: Stage, name: str | None, rows: Ints, reasons: Reasons, new: Floats | None = None) -> _Entries:
    entries = _Entries(stage.table.rows[rows], stage.index + 1, stage.step.treatment.verb.lower(), reasons, name)
    if name is None or not len(rows):
        return entries
    column = stage.table[name]
    if column.kind != "number":
        return replace(entries, exact_old=spelt(column.cells(rows).combine_chunks()))
    old = column.values[rows]
    entries = replace(entries, old=old, new=old if stage.step.effect == "marks" else new)
    if pa.types.is_float64(column.stored.held.type) or column.is_duration:
        return entries
    digits = spelt(column.cells(rows).combine_chunks())
    long = pc.greater(pc.binary_length(digits), 15)
    return replace(entries, exact_old=pc.if_else(long, digits, text(None))) if long.true_count else entries


def _signed(reasons: Reasons, stage: Stage) -> Reasons:
    """Ends each reason with the method and the step's note."""
    step = stage.step
    return Reasons(
        reasons.codes, joined(reasons.texts, f" ({step.detector.label})" + f". Note: {step.note}" * bool(step.note))
    )


def _decided_because(decisions: Sequence[Decision]) -> Reasons:
    said = {"keep": "Kept by hand", "outlier": "Marked as an outlier by hand"}
    texts = [f"{said[d.verdict]}: {d.reason}" if d.reason else said[d.verdict] for d in decisions]
    return Reasons(np.arange(len(texts)), pa.array(texts, TEXT))


def _marked_because(stage: Stage, rows: Ints, decisions: Sequence[Decision]) -> Reasons:
    by_row = {decision.row - 1: decision for decision in decisions if decision.verdict == "outlier"}
    return _decided_because([by_row[row] for row in stage.table.rows[rows].tolist()])


def _removed_because(stage: Stage, decisions: Sequence[Decision]) -> pa.Array:
    """One reason for each removed row, which names every column that it was flagged in."""

    def spread(rows: Ints, reasons: Reasons) -> pa.Array:
        codes = np.full(len(stage.removed), -1)
        codes[stage.removed.searchsorted(rows)] = reasons.codes
        return reasons.texts.take(pa.array(codes, mask=codes < 0))

    found = pa.nulls(len(stage.removed), TEXT)
    for _, rows, reasons in _findings(stage):
        more = spread(rows, reasons)
        found = pc.coalesce(pc.binary_join_element_wise(found, more, text("; ")), found, more)
    by_hand = spread(stage.marked, _marked_because(stage, stage.marked, decisions))
    return pc.coalesce(_signed(Reasons(NO_ROWS, found), stage).texts, by_hand)

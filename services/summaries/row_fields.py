"""The fields of the list of rows: what each shows, and what it is sorted and filtered by."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..base.texts import TEXT
from ..base.values import Floats, Ints
from ..base.wording import number
from ..engine.preview import Preview
from ..engine.stage import NO_ROWS
from ..tables.column import Column
from .focus import Focus
from .row_entries import Entries, Origin, flagged_positions, worst_first

FilterKind: TypeAlias = Literal["number", "text"] | None


@dataclass(frozen=True, eq=False)
class Field:
    heading: str
    filter: FilterKind
    shown: Callable[[Entries], list[Any]]
    order: Callable[[Entries], Floats]
    """A key to sort by, with NaN for a blank. A number filter tests it."""
    texts: Callable[[Entries], pa.ChunkedArray] | None = None
    """What a text filter tests."""


def shown(column: Column, positions: Ints) -> list[str]:
    """Cells as text for the screen."""
    cells = column.cells(positions).to_pylist()
    return ["" if cell is None else f"{cell:.12g}" if isinstance(cell, float) else str(cell)[:300] for cell in cells]


def column_field(column: Column) -> Field:
    def texts(positions: Ints | None) -> pa.ChunkedArray:
        cells = column.cells(positions)
        if pa.types.is_timestamp(cells.type):  # or else its text would end in zeros that are not shown
            cells = cells.cast(pa.timestamp("s", cells.type.tz), safe=False)
        return cells.cast(TEXT)

    def order(entries: Entries) -> Floats:
        if column.kind in ("number", "date"):
            return column.values[entries.positions]
        if kind is None:
            return entries.positions.astype(float)
        if entries.origins:
            return _ranks(texts(entries.positions))
        return column.cache.keep("ranks", lambda: _ranks(texts(None)))[entries.positions]

    kind: FilterKind = "number" if column.kind == "number" else "text" if has_text(column) else None
    return Field(column.name, kind, lambda e: shown(column, e.positions), order, lambda e: texts(e.positions))


def own_fields(focus: Focus) -> dict[str, Field]:
    """Those that come before the table's columns."""

    def numbers(entries: Entries) -> Ints:
        return focus.table.rows[entries.positions] + 1

    fields = {"row": Field("Row", "number", lambda e: numbers(e).tolist(), lambda e: numbers(e).astype(float))}
    fields |= _on_all_rows(focus) if focus.view.all_rows else _on_flagged(focus)
    return fields | ({"decision": _decisions(focus)} if focus.outcome.decisions else {})


def has_text(column: Column) -> bool:
    cell_type = column.stored.type
    return not (
        pa.types.is_nested(cell_type) or "binary" in str(cell_type) or isinstance(cell_type, pa.BaseExtensionType)
    )


def _ranks(texts: pa.ChunkedArray) -> Floats:
    """Each different text is sorted once, however many rows share it."""
    coded = texts.combine_chunks().dictionary_encode()
    ranks = pc.rank(coded.dictionary).cast(pa.float64())
    return ranks.take(coded.indices).to_numpy(zero_copy_only=False)


def _labels(heading: str, find: Callable[[Entries], tuple[Sequence[str], Any]]) -> Field:
    """For a few texts that many entries share. `find` gives them, and each entry's index among them."""

    def texts(entries: Entries) -> pa.ChunkedArray:
        labels, codes = find(entries)
        return pa.chunked_array([pa.array([label or None for label in labels], TEXT).take(codes)])

    return Field(heading, "text", lambda e: texts(e).fill_null("").to_pylist(), lambda e: _ranks(texts(e)), texts)


def _step_label(stage: Preview) -> str:
    return f"{stage.index + 1} {stage.step.detector.label}"


def _decisions(focus: Focus) -> Field:
    def find(entries: Entries) -> tuple[list[str], Ints]:
        decisions, codes = focus.outcome.decisions, np.zeros(focus.outcome.source.size + 1, dtype=np.int16)
        codes[np.minimum([d.row - 1 for d in decisions], len(codes) - 1)] = np.arange(len(decisions)) + 1
        labels = [": ".join(filter(None, [d.verdict.capitalize(), d.reason])) for d in decisions]
        return ["", *labels], codes[focus.table.rows[entries.positions]]

    return _labels("By hand", find)


def _scores(find: Callable[[Entries], Floats]) -> Field:
    def scores(entries: Entries) -> Floats:
        found = find(entries)
        return np.where(found == -np.inf, np.nan, found)  # a row that is blank in every column has no score

    return Field("Score", "number", lambda e: ["" if np.isnan(score) else number(score) for score in scores(e)], scores)


def _on_all_rows(focus: Focus) -> dict[str, Field]:
    def flagged_by(entries: Entries) -> tuple[list[str], Ints]:
        labels, codes = [""], np.zeros(focus.table.size, dtype=np.int32)
        for stage in focus.shown_stages:
            rows, label = flagged_positions(stage, focus.table), _step_label(stage) if focus.whole else "Yes"
            earlier, places = np.unique(codes[rows], return_inverse=True)
            codes[rows] = len(labels) + places
            labels += [", ".join(filter(None, [labels[code], label])) for code in earlier]
        return labels, codes[entries.positions]

    fields = {"flagged": _labels("Flagged by step" if focus.whole else "Flagged", flagged_by)}
    if not focus.whole and (scores := focus.stage.flags.scores) is not None:
        fields["score"] = _scores(lambda entries: scores[entries.positions])
    return fields


def _on_flagged(focus: Focus) -> dict[str, Field]:
    stages, fields = focus.shown_stages, {}
    if focus.whole:
        fields["step"] = _labels("Step", lambda e: ([_step_label(origin.stage) for origin in e.origins], e.codes))
    if not all(stage.step.detector.by_row for stage in stages):
        fields["column"] = _labels("Column", lambda e: ([origin.name or "" for origin in e.origins], e.codes))
        fields["old"] = _of_cells("Old value", _old, _old_texts)
        fields["new"] = _of_cells("New value", Preview.values_after, _new_texts)
        fields["fence"] = _of_cells("Fence crossed", _fence, _fence_texts)
    if any(stage.flags.scores is not None for stage in stages):
        fields["score"] = _scores(lambda entries: entries.numbers(_score))
    for index, heading in enumerate(
        dict.fromkeys(h for stage in stages for h in _all_facts(stage, stage.step.columns[0], NO_ROWS))
    ):
        fields[f"fact{index}"] = Field(heading, None, partial(_facts, heading), lambda e: -worst_first(e))
    return fields


def _score(origin: Origin, rows: Ints) -> Floats:
    return np.full(len(rows), np.nan) if origin.stage.flags.scores is None else origin.stage.flags.scores[rows]


def _facts(heading: str, entries: Entries) -> list[str]:
    return entries.texts(lambda origin, rows: _all_facts(*origin, rows).get(heading, [""] * len(rows)))


def _all_facts(stage: Preview, name: str | None, rows: Ints) -> dict[str, list[str]]:
    return stage.flags.row_facts(rows) | (stage.flags.cell_facts(name, rows) if name else {})


def _of_cells(
    heading: str,
    numbers: Callable[[Preview, str, Ints], Floats],
    texts: Callable[[Preview, str, Ints, Floats], list[str]],
) -> Field:
    """A field that is empty for a step that flags whole rows."""

    def values(origin: Origin, rows: Ints) -> Floats:
        stage, name = origin
        if name is None or stage.table[name].kind != "number":
            return np.full(len(rows), np.nan)
        return numbers(stage, name, rows)

    def words(origin: Origin, rows: Ints) -> list[str]:
        return [""] * len(rows) if origin.name is None else texts(origin.stage, origin.name, rows, values(origin, rows))

    return Field(heading, "number", lambda entries: entries.texts(words), lambda entries: entries.numbers(values))


def _old(stage: Preview, name: str, rows: Ints) -> Floats:
    return stage.table[name].values[rows]


def _old_texts(stage: Preview, name: str, rows: Ints, values: Floats) -> list[str]:
    column = stage.table[name]
    if column.kind != "number":
        return [text or "blank" for text in shown(column, rows)]
    return ["blank" if np.isnan(value) else column.notation.exact(value) for value in values]


def _new_texts(stage: Preview, name: str, rows: Ints, values: Floats) -> list[str]:
    column = stage.table[name]
    olds, write = column.values[rows] if column.kind == "number" else values, column.notation

    def fate(old: float, new: float, removed: bool) -> str:
        same = new == old or np.isnan(old)
        return "row removed" if removed else "unchanged" if same else "blank" if np.isnan(new) else write(new, 6)

    return list(map(fate, olds, values, np.isin(rows, stage.removed)))


def _fence(stage: Preview, name: str, rows: Ints) -> Floats:
    old, (lower, upper) = _old(stage, name, rows), stage.flags.fences(name, rows)
    return np.where(old < lower, lower, np.where(old > upper, upper, np.nan))


def _fence_texts(stage: Preview, name: str, rows: Ints, fences: Floats) -> list[str]:
    column = stage.table[name]
    return [
        "" if np.isnan(at) else f"{'above' if column.values[row] > at else 'below'} {column.notation(at, 6)}"
        for row, at in zip(rows, fences, strict=True)
    ]

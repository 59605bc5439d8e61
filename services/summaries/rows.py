"""The flagged rows, a sorted page at a time."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..base.errors import InputError
from ..base.values import Floats, Ints
from ..base.wording import exact, number
from ..engine.preview import Preview
from ..engine.stage import NO_ROWS
from ..tables.column import Column
from .focus import Focus

MOST_CONTEXT_COLUMNS = 60
LARGEST_PAGE = 500


@dataclass(frozen=True, eq=False)
class _Entries:
    """Flagged cells, column by column and ascending within each; or else flagged rows."""

    positions: Ints
    columns: Ints
    severity: Floats


def headings(focus: Focus) -> dict[str, str]:
    """Each field of a row, and its heading. The table's own columns follow as c0, c1, ..."""
    flags, cells = (
        focus.stage.flags,
        {"column": "Column", "old": "Old value", "new": "New value", "fence": "Fence crossed"},
    )
    own = (
        {"row": "Row"}
        | ({} if focus.step.detector.by_row else cells)
        | ({} if flags.scores is None else {"score": "Score"})
    )
    own |= {f"fact{index}": heading for index, heading in enumerate(flags.row_facts(NO_ROWS))}
    decided = {"decision": "By hand"} if focus.outcome.decisions else {}
    return own | decided | {f"c{index}": name for index, name in enumerate(_context(focus.stage))}


def flagged_page(
    focus: Focus, start: int, stop: int, sort_by: str | None = None, descending: bool = False
) -> tuple[list[dict[str, Any]], int]:
    """The rows from `start` to `stop`, worst first unless sorted, and how many there are in all.

    Rows that a person chose to keep stay in the list, so that the choice can be seen and undone.
    """
    if not 0 <= start <= stop <= start + LARGEST_PAGE:
        raise InputError(f"A page holds at most {LARGEST_PAGE} rows.")
    entries = _entries(focus.stage)
    key = (
        -entries.severity
        if sort_by not in headings(focus)
        else _key(focus, entries, sort_by) * (-1 if descending else 1)
    )
    chosen = _smallest(np.nan_to_num(key, nan=np.inf), stop)[start:]
    inorder = np.sort(chosen)
    fields = _fields(focus, _Entries(entries.positions[inorder], entries.columns[inorder], entries.severity[inorder]))
    page = [{name: values[index] for name, values in fields.items()} for index in inorder.searchsorted(chosen)]
    return page, len(key)


def shown(column: Column, positions: Ints) -> list[str]:
    """Cells as text for the screen."""
    cells = column.cells(positions).to_pylist()
    return ["" if cell is None else f"{cell:.12g}" if isinstance(cell, float) else str(cell)[:300] for cell in cells]


def _context(stage: Preview) -> list[str]:
    """Text columns, which tell who a row is, come first."""
    checked, names = stage.step.columns, list(stage.table.columns)
    order = sorted(names, key=lambda name: (name in checked) != stage.step.detector.by_row)
    return order[:MOST_CONTEXT_COLUMNS]


def _entries(stage: Preview) -> _Entries:
    flags, marked = stage.flags, stage.table.positions(stage.overrides.marked)
    if stage.step.detector.by_row:
        rows = np.flatnonzero(flags.rows() | stage.flagged)
        return _Entries(rows, np.zeros_like(rows), np.zeros(len(rows)) if flags.scores is None else flags.scores[rows])
    found = [np.flatnonzero(flags.mask([name])) for name in stage.step.columns]
    if len(marked):
        blamed = flags.to_blame(marked)
        blamed[0] |= ~blamed.any(axis=0)
        found = [np.union1d(rows, marked[own]) for rows, own in zip(found, blamed, strict=True)]
    severity = [_distance(stage, name, rows) for name, rows in zip(stage.step.columns, found, strict=True)]
    columns = np.repeat(np.arange(len(found)), [len(rows) for rows in found])
    return _Entries(np.concatenate(found), columns, np.concatenate(severity))


def _distance(stage: Preview, name: str, rows: Ints) -> Floats:
    """How far beyond its fence each value lies, in the column's own spread, so that columns can be compared."""
    column = stage.table[name]
    if column.kind != "number":
        return np.zeros(len(rows))
    values, (lower, upper) = column.values[rows], stage.flags.fences(name, rows)
    spread = column.statistics.q3 - column.statistics.q1 or column.statistics.sd or 1.0
    with np.errstate(all="ignore"):
        return np.where(np.isinf(values), np.inf, np.fmax(np.fmax(lower - values, values - upper) / spread, 0))


def _smallest(key: Floats, count: int) -> Ints:
    """The start of a stable sort, without sorting the rest."""
    among = np.arange(len(key)) if count >= len(key) else np.flatnonzero(key <= np.partition(key, count)[count])
    return among[np.argsort(key[among], kind="stable")[:count]]


def _key(focus: Focus, entries: _Entries, field: Any) -> Floats:
    stage = focus.stage
    if field in ("old", "new", "fence"):
        return _cell_numbers(stage, entries)[field]
    if field == "column":
        return np.argsort(np.argsort(stage.step.columns))[entries.columns].astype(float)
    if field == "decision":
        decided = [decision.row - 1 for decision in focus.outcome.decisions]
        return np.where(np.isin(stage.table.rows[entries.positions], decided), entries.positions, np.nan)
    if not field.startswith("c"):
        return entries.positions.astype(float) if field == "row" else entries.severity
    column = stage.table[_context(stage)[int(field[1:])]]
    if column.kind in ("number", "date"):
        return column.values[entries.positions]
    cells = column.cells(entries.positions)
    if pa.types.is_nested(cells.type):
        return entries.positions.astype(float)
    return np.where(cells.is_null(), np.nan, pc.rank(cells.cast(pa.large_string()), tiebreaker="dense").to_numpy())


def _cell_numbers(stage: Preview, entries: _Entries) -> dict[str, Floats]:
    old, new, fence = np.full((3, len(entries.positions)), np.nan)
    for index in np.unique(entries.columns):
        name, own = stage.step.columns[index], np.flatnonzero(entries.columns == index)
        if stage.table[name].kind != "number":
            continue
        rows = entries.positions[own]
        old[own], new[own] = stage.table[name].values[rows], stage.values_after(name, rows)
        lower, upper = stage.flags.fences(name, rows)
        fence[own] = np.where(old[own] < lower, lower, np.where(old[own] > upper, upper, np.nan))
    return {"old": old, "new": new, "fence": fence}


def _fields(focus: Focus, entries: _Entries) -> dict[str, list[Any]]:
    stage, positions = focus.stage, entries.positions
    numbers = (stage.table.rows[positions] + 1).tolist()
    decided = {d.row: ": ".join(filter(None, [d.verdict.capitalize(), d.reason])) for d in focus.outcome.decisions}
    fields: dict[str, list[Any]] = {"row": numbers, "decision": [decided.get(row, "") for row in numbers]}
    fields |= {f"c{index}": shown(stage.table[name], positions) for index, name in enumerate(_context(stage))}
    fields |= {f"fact{index}": facts for index, facts in enumerate(stage.flags.row_facts(positions).values())}
    if stage.flags.scores is not None:
        fields["score"] = [number(score) for score in stage.flags.scores[positions]]
    if stage.step.detector.by_row:
        return fields
    old, new, fence = _cell_numbers(stage, entries).values()
    removed, columns = np.isin(positions, stage.removed), [stage.table[stage.step.columns[i]] for i in entries.columns]
    words = [None if c.kind == "number" else shown(c, positions[i : i + 1])[0] for i, c in enumerate(columns)]
    return fields | {
        "column": [column.name for column in columns],
        "old": [word or ("blank" if np.isnan(value) else exact(value)) for word, value in zip(words, old, strict=True)],
        "new": [_fate(*cell) for cell in zip(old, new, removed, strict=True)],
        "fence": [
            "" if np.isnan(at) else f"{'above' if value > at else 'below'} {number(at, 6)}"
            for value, at in zip(old, fence, strict=True)
        ],
    }


def _fate(old: float, new: float, removed: bool) -> str:
    same = new == old or np.isnan(old)
    return "row removed" if removed else "unchanged" if same else "blank" if np.isnan(new) else number(new, 6)

"""Decisions on single rows. Each belongs to a row of the file, and follows it however the file is read."""

from collections.abc import Iterable, Iterator
from typing import Literal

import numpy as np

from ...base.errors import InputError
from ...base.values import Ints
from ...recipes.analysis import Analysis, FileDecision
from ...recipes.recipe import Decision, Note
from ...tables.table import Table
from ..workspace import OpenAnalysis


def decide(opened: OpenAnalysis, verdict: Literal["keep", "outlier"]) -> Analysis:
    if opened.analysis.recipe.decisions and not opened.outcome.decisions:
        raise InputError("First apply or discard the earlier row decisions, above the plot.")
    view = opened.analysis.view
    rows = [row for row in view.selected if row <= opened.table.size]
    made = [Decision(row=row, verdict=verdict, reason=view.reason.strip()) for row in rows]
    return _with_decisions(opened.analysis, opened.table, [*opened.outcome.decisions, *made]).viewing(
        selected=(), reason=""
    )


def give_reason(opened: OpenAnalysis, reason: Note) -> Analysis:
    """For a single row that is decided already, it holds at once."""
    analysis, made = opened.analysis.viewing(reason=reason), opened.outcome.decisions
    reworded = [decision.but(reason=reason.strip()) for decision in made if (decision.row,) == analysis.view.selected]
    return _with_decisions(analysis, opened.table, [*made, *reworded]) if reworded else analysis


def undecide(opened: OpenAnalysis, rows: Iterable[int]) -> Analysis:
    cleared = set(rows)
    return _with_decisions(opened.analysis, opened.table, (d for d in opened.outcome.decisions if d.row not in cleared))


def settle_unapplied(opened: OpenAnalysis, apply: bool) -> Analysis:
    """For decisions that release 0.1.0 stored, where it read the file another way."""
    made = [decision for decision in opened.analysis.recipe.decisions if apply and decision.row <= opened.table.size]
    return _with_decisions(opened.analysis, opened.table, made)


def carried_over(opened: OpenAnalysis, later: Analysis, brought: Iterable[Decision] = ()) -> Analysis:
    """`later` reads the same upload another way. A decision whose row it lacks waits until that row is back.

    `brought` are decisions on the later table, which give way to the analyst's own.
    """
    earlier, table = opened.analysis, opened.reread(later.recipe.reading, later.test_file)
    applied = earlier.recipe.decisions and earlier.recipe.decided_on == opened.table.fingerprint
    if not (applied or earlier.waiting):
        return later
    waiting = [*earlier.waiting]
    for file, sheet, first, numbers in _files(opened.table, earlier) if applied else ():
        own = (d for d in earlier.recipe.decisions if 0 <= d.row - first < len(numbers))
        waiting += [FileDecision(file=file, sheet=sheet, decision=d.but(row=int(numbers[d.row - first]))) for d in own]
    found: dict[FileDecision, Decision] = {}
    for file, sheet, first, numbers in _files(table, later):
        for entry in (entry for entry in waiting if (entry.file, entry.sheet) == (file, sheet)):
            place = int(numbers.searchsorted(entry.decision.row))
            if place < len(numbers) and numbers[place] == entry.decision.row:
                found[entry] = entry.decision.but(row=first + place)
    later = later.but(waiting=[entry for entry in waiting if entry not in found])
    return _with_decisions(later, table, [*brought, *found.values()])


def _files(table: Table, analysis: Analysis) -> Iterator[tuple[str | None, str | None, int, Ints]]:
    """For the upload and any test file: its id and sheet, its first row in the table, and the file's row numbers."""
    starts = [0, *filter(None, [table.second_file_from]), table.size]
    for source, file, start, stop in zip(table.sources, (None, analysis.test_file), starts, starts[1:], strict=False):
        rows = source.placement.rows
        yield file, source.account.used.sheet, start + 1, rows.numbers() if rows.count else np.arange(stop - start) + 1


def _with_decisions(analysis: Analysis, table: Table, made: Iterable[Decision]) -> Analysis:
    """Of two on one row, the later holds."""
    decisions = sorted({decision.row: decision for decision in made}.values(), key=lambda decision: decision.row)
    recipe = analysis.recipe.but(decisions=decisions, decided_on=table.fingerprint if decisions else None)
    return analysis.but(recipe=recipe)

"""A recipe of format 1 names columns and rows as release 0.1.0 read them, which was not always as they are."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress

from ..base.errors import InputError
from ..reading.options import ReadOptions
from ..tables.table import Table
from .recipe import Recipe

_MISTAKEN_ENCODINGS = ("big5hkscs", "cp1251", "gb18030", "cp932", "cp949", "cp1253")


def with_its_columns(recipe: Recipe, read: Callable[[ReadOptions], Table]) -> tuple[Recipe, Table]:
    """States the header or the encoding that gives the file the recipe's column names, if it no longer has them."""
    table, done = read(recipe.reading), recipe.but(from_format_1=False)
    named = [name for step in recipe.steps for name in (*step.columns, *step.guides)]
    needed = set(filter(None, [*named, recipe.target, recipe.split and recipe.split.column]))
    if recipe.from_format_1 and not needed <= table.columns.keys():
        for options in _other_readings(table):
            with suppress(InputError):
                other = read(reading := recipe.reading.model_copy(update=options))
                if needed <= other.columns.keys():
                    return done.but(reading=reading), other
    return done, table


def with_its_decisions(recipe: Recipe, table: Table) -> Recipe:
    """For an analysis of one upload, whose decisions are about that file even if its cells now read differently.

    They stay unapplied, for the user to confirm, if a row that may once have been set aside could have moved them.
    """
    from ..reading.totals import first_summary_label

    last = max(decision.row for decision in recipe.decisions)
    labels = [table[name].cells() for name in table.names("text")[:2]] + [c.cells() for c in table.as_typed.values()]
    sure = last <= min([table.size, *map(first_summary_label, labels)])
    return recipe.but(decided_on=table.fingerprint) if sure else recipe


def _other_readings(table: Table) -> Iterator[Mapping[str, object]]:
    used = table.account.used
    if used.header_row:
        yield from (
            {"header_row": used.header_row, "header_rows": n} for n in range(min(used.header_rows or 1, 4) - 1, 0, -1)
        )
        yield {"row_labels": not used.row_labels}
    if used.header_row is not None:
        yield {"header_row": 0 if used.header_row else 1}
    if used.encoding and not used.encoding.startswith("utf"):
        yield from ({"encoding": encoding} for encoding in _MISTAKEN_ENCODINGS)

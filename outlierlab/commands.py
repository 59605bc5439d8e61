"""`outlierlab inspect`, `clean` and `apply`."""

import json
import sys
from argparse import Namespace
from collections.abc import Iterable
from typing import Any

import numpy as np

from outlierlab.outputs import check_outputs, write_outputs
from outlierlab.services.base.errors import InputError
from outlierlab.services.base.values import checked
from outlierlab.services.base.wording import counted, exact
from outlierlab.services.engine import pipeline
from outlierlab.services.reading.account import Account
from outlierlab.services.reading.options import ReadOptions
from outlierlab.services.recipes.files import load_fitted
from outlierlab.services.recipes.fitted import FittedRecipe
from outlierlab.services.recipes.options import recipe_from_options
from outlierlab.services.recipes.upgrading import with_its_columns
from outlierlab.services.summaries.outline import outline
from outlierlab.services.tables.column import Column
from outlierlab.services.tables.files import open_table

_STEP_OPTIONS = (
    *("method", "columns", "handling", "threshold", "lower", "upper", "share", "tail", "no_scale", "group_by"),
    *("test_size", "stratify", "split_by_time", "target", "leave_test", "seed"),
)


def inspect(options: Namespace) -> None:
    table = open_table(options.file, _reading(options))
    account = table.account
    columns = [_describe(column, table.size) for column in table.columns.values()]
    if options.json:
        print(json.dumps({"rows": table.size, "columns": columns, "notes": _notes(account)}, indent=1))
        return
    lines = [f"{counted(table.size, 'row')}, read as {account.format}"]
    width = min(max(map(len, table.columns)), 40)
    for column in columns:
        total = "" if column["sum"] is None else f"  sum {exact(column['sum'])}"
        lines.append(f"  {column['name']:{width}}  {column['type']:8}{column['count']:>11,} filled{total}")
    details = [line for note in account.notes for line in (note.text, *(f"  {detail}" for detail in note.details))]
    print(*map(_printable, [*lines, *details]), sep="\n")


def clean(options: Namespace) -> None:
    check_outputs(options, [options.file])
    reading = _reading(options)
    table = open_table(options.file, reading)
    given = {name: getattr(options, name) for name in _STEP_OPTIONS if getattr(options, name) is not None}
    bounds = {name: [None if end == "none" else end for end in ends] for name, *ends in options.bounds or ()}
    recipe = recipe_from_options(table, **given, bounds=bounds, param=_pairs(options.param, "--param"), reading=reading)  # type: ignore[arg-type]
    _finish(options, pipeline.fit(recipe, table), None)


def apply(options: Namespace) -> None:
    fitted = load_fitted(options.recipe)
    if options.scheduler or options.partitioned or options.file.is_dir():
        _apply_partitioned(options, fitted)
        return
    check_outputs(options, [options.file, options.recipe])
    recipe = fitted.recipe.but(reading=_reading(options, fitted.recipe.reading))
    recipe, table = with_its_columns(recipe, lambda reading: open_table(options.file, reading))
    if options.refit:
        _finish(options, pipeline.fit(recipe, table), None)
    else:
        _finish(options, pipeline.apply(fitted, table, recipe=recipe), fitted)


def _apply_partitioned(options: Namespace, fitted: FittedRecipe) -> None:
    from outlierlab.services.partitioned import apply_partitioned

    for name in ("refit", "save_recipe", "ledger", "removed", "report", "script", "sql"):
        if getattr(options, name):
            raise InputError(
                f"--{name.replace('_', '-')} needs the whole table at once, so it cannot run over partitions."
            )
    shown = [-1]

    def progress(done: float) -> None:
        if int(done * 10) > shown[0]:
            shown[0] = int(done * 10)
            print(f"{done:.0%} done", file=sys.stderr, flush=True)

    rows = apply_partitioned(fitted, options.file, options.out, scheduler=options.scheduler, progress=progress)
    print(f"Wrote {counted(rows, 'row')} to {options.out}.", file=sys.stderr)


def _finish(options: Namespace, outcome: pipeline.Outcome, frozen: FittedRecipe | None) -> None:
    written = write_outputs(options, outcome, frozen)
    print(
        *map(_printable, [*_notes(outcome.source.account), *outline(outcome, frozen), *written]),
        sep="\n",
        file=sys.stderr,
    )


def _reading(options: Namespace, saved: ReadOptions | None = None) -> ReadOptions:
    saved = saved or ReadOptions()
    given = {name: value for name in ReadOptions.model_fields if (value := getattr(options, name, None)) is not None}
    return checked(ReadOptions, dict(saved) | given | {"types": saved.types | _pairs(options.types, "--type")})


def _pairs(items: Iterable[str] | None, option: str) -> dict[str, str]:
    for item in items or ():
        if "=" not in item:
            raise InputError(f"{option} takes NAME=VALUE, not {item!r}.")
    # A column's name can hold an equals sign, and a parameter's value can; a type and a parameter's name cannot.
    return dict((item.rsplit if option == "--type" else item.split)("=", 1) for item in items or ())


def _describe(column: Column, rows: int) -> dict[str, Any]:
    """The sum is of the finite values, as JSON has no infinity."""
    total = float(column.values[np.isfinite(column.values)].sum()) if column.kind == "number" else None
    return {"name": column.name, "type": column.kind, "count": rows - column.cells().null_count, "sum": total}


def _notes(account: Account) -> list[str]:
    return [note.text for note in account.notes]


def _printable(line: str) -> str:
    """A cell must not be able to send commands to the terminal, or fail to print on it."""
    encoding = sys.stdout.encoding or "utf-8"
    return "".join(c if c.isprintable() else " " for c in line).encode(encoding, "replace").decode(encoding)

"""What exported scripts call for the work that plain pandas cannot do. Old scripts rely on these signatures."""

import json
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
import pyarrow as pa
from pydantic import TypeAdapter

from ..base.cache import digest
from ..base.errors import InputError
from ..base.files import check_not_among
from ..base.values import checked
from ..engine import pipeline
from ..engine.result import Result
from ..engine.stage import Overrides, Stage
from ..frames.conversion import frame_of, table_of
from ..reading.options import ReadOptions
from ..recipes.files import load_fitted
from ..recipes.fitted import FittedRecipe
from ..recipes.migrations import migrated_reading
from ..tables.files import open_table
from ..tables.joining import joined
from ..tables.table import Table
from .data import format_of, write
from .download import Download


class StepResult(NamedTuple):
    df: pd.DataFrame
    flagged: pd.Series
    scores: pd.Series | None


class SavedSteps:
    """The steps of a saved recipe, to run one at a time on a frame whose index is the row numbers, from 1."""

    def __init__(
        self, folder: Path, stamp: str, target: str | None = None, trim_test: bool = False, leave_test: bool = False
    ) -> None:
        """The recipe is known by its stamp, as it was saved or as it reads now, so its file can have any name."""
        found = (
            fitted for text, fitted in _recipes_in(folder) if stamp in (stamp_of(text), stamp_of(fitted.to_json()))
        )
        if (fitted := next(found, None)) is None:
            raise InputError(f"This script needs the recipe that it was made from. Save that in {folder.absolute()}.")
        self._fitted, self._target, self._trim_test, self._leave_test = fitted, target, trim_test, leave_test

    def run(
        self,
        position: int,
        df: pd.DataFrame,
        test: Sequence[int] = (),
        keep: Sequence[int] = (),
        marked: Sequence[int] = (),
    ) -> StepResult:
        """`position` counts the steps that are switched on, from 1. The other lists hold row numbers."""
        recipe = self._fitted.recipe
        alone = FittedRecipe(
            recipe=recipe.but(steps=[recipe.steps[position - 1]], split=None, decisions=()),
            steps=(self._fitted.steps[position - 1],),
        )
        decided = Overrides(tuple(row - 1 for row in keep), tuple(row - 1 for row in marked))
        if not len(test):
            return _run(alone, df, decided)
        held_out = decided.for_test_rows(self._target, trim=self._trim_test, leave=self._leave_test)
        is_test = df.index.isin(test)
        results = _run(alone, df[~is_test], decided), _run(alone, df[is_test], held_out)
        return StepResult(
            *(None if a is None else pd.concat([a, b]).sort_index() for a, b in zip(*results, strict=True))
        )


def stamp_of(saved: str | bytes) -> str:
    """Tells one fit from another, by its settings and what it learned, whichever table it was last applied to."""

    def each(steps: list[dict[str, Any]], *but: str) -> list[str]:
        return [
            TypeAdapter(dict).dump_json({key: step[key] for key in step if key not in but}).decode() for step in steps
        ]

    fields = json.loads(saved)
    return digest(each(fields["recipe"]["steps"], "note", "enabled"), each(fields["steps"], "rows", "flagged"))[:12]


def convert(
    clean: Callable[[pd.DataFrame], pd.DataFrame], paths: Sequence[str], standard: bool = False, **reading: Any
) -> None:
    """Reads all paths but the last, one under the other, and writes what `clean` makes of them to the last."""
    try:
        first, *others, out = map(Path, paths)
        format = format_of(out)
        check_not_among(out, [first, *others])
        # A script that does not say how its own file was read was exported with a recipe of format 1.
        options = checked(ReadOptions, reading if "earlier" in reading else migrated_reading(reading, ()))
        table = open_table(first, options)
        for path in others:
            table = joined(table, open_table(path, options.remembering(table.account.conventions)))
        write(Download(_result(table, clean), format, standard).pieces(), out)
    except InputError as error:
        print(error, file=sys.stderr)
        raise SystemExit(2) from None


def _result(table: Table, clean: Callable[[pd.DataFrame], pd.DataFrame]) -> Result:
    """A script that has been edited to do more than a recipe can no longer gives a copy of the file."""
    frame = exact_frame(table)
    treated = clean(frame.copy(deep=False))
    cells = Table.from_arrow(pa.Table.from_pandas(treated, preserve_index=False))
    numbers, rows = table.names("number"), treated.index
    others = [name for name in frame if name not in numbers]
    if not (
        list(treated)[: frame.shape[1]] == list(frame)
        and set(numbers) <= set(cells.names("number"))
        and rows.is_monotonic_increasing
        and rows.is_unique
        and rows.isin(frame.index).all()
        and treated[others].equals(frame.loc[rows, others])
    ):
        return Result(cells, cells, ())
    kept = table.take(table.cache.within("kept"), rows.to_numpy)
    return Result(table, kept.with_columns(kept.cache.within("treated"), cells.columns.values()), numbers)


def exact_frame(table: Table) -> pd.DataFrame:
    """Columns other than floats and text stay in Arrow's types, so that they are written back as they were read."""
    frame = frame_of(table)
    for name, column in table.columns.items():
        if not (pa.types.is_floating(column.stored.type) or isinstance(frame[name].dtype, pd.StringDtype)):
            frame[name] = pd.arrays.ArrowExtensionArray(column.cells())
    return frame


def _recipes_in(folder: Path) -> Iterator[tuple[bytes, FittedRecipe]]:
    for path in sorted(folder.glob("*.json")):
        with suppress(InputError, OSError), path.open("rb") as file:
            if b'"recipe"' in file.read(200):  # data files can be JSON too, and large
                yield path.read_bytes(), load_fitted(path)


def _run(fitted: FittedRecipe, df: pd.DataFrame, overrides: Overrides) -> StepResult:
    table = replace(table_of(df), find_rows=lambda: df.index.to_numpy() - 1)
    stage: Stage = replace(pipeline.apply(fitted, table).parts[0].stages[0], overrides=overrides)
    output = stage.output
    treated = df.loc[output.rows + 1]
    changed = {name: output[name] for name in stage.step.columns if stage.changes(name)}
    for name, column in exact_frame(replace(output, columns=changed)).items():
        treated[name] = column.set_axis(treated.index)
    scores = None
    if stage.flags.scores is not None:
        scores = pd.Series(stage.flags.scores, df.index).replace(-float("inf"), float("nan"))
    return StepResult(treated, pd.Series(stage.flagged, df.index), scores)

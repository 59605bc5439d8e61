"""Runs a recipe on a table. The page, the command line and the Python names all come through here."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, TypeAlias, get_args

from ..base.errors import InputError
from ..base.kinds import Kind
from ..base.runner import Runner
from ..base.wording import listing
from ..reading.options import Conventions, ReadOptions
from ..recipes.fitted import FittedRecipe, FittedStep
from ..recipes.recipe import Decision, Recipe, Step
from ..tables.groups import check_groupable
from ..tables.table import Table
from .fitting import StepFit
from .splitting import split_table
from .stage import Overrides, Stage

_HERE = Runner()
_PartName: TypeAlias = Literal["all", "train", "test"]
_Learn: TypeAlias = Callable[[int, Step, Table], StepFit]


@dataclass(frozen=True, eq=False)
class Part:
    """The training rows, the test rows, or all rows when there is no split, on their way through the steps."""

    name: _PartName
    table: Table
    stages: tuple[Stage, ...]
    """One per step, those that are switched off included."""

    @property
    def active(self) -> list[Stage]:
        return [stage for stage in self.stages if stage.step.enabled]

    @property
    def output(self) -> Table:
        return self.stages[-1].output if self.stages else self.table


@dataclass(frozen=True, eq=False)
class Outcome:
    source: Table
    recipe: Recipe
    parts: tuple[Part, ...]
    """The part that was learned from comes first."""
    decisions: tuple[Decision, ...]
    """Those that are about this table."""

    @property
    def stages(self) -> list[Stage]:
        """Those of the steps that are switched on, on the rows that they learned from."""
        return self.parts[0].active

    @property
    def reading(self) -> ReadOptions:
        """How to read the next file: as stated, and where that leaves a choice, as this one was read."""
        conventions = self.source.account.conventions if self.source.sources else Conventions()
        numeric = (stage.step for stage in self.stages if "number" in stage.step.detector.column_kinds)
        inputs = (name for s in self.stages for name, kinds in s.fit.detection.inputs.items() if kinds == ("number",))
        checked = dict.fromkeys([*(name for step in numeric for name in step.columns), *inputs])
        return self.recipe.reading.remembering(conventions.model_copy(update={"numbers": tuple(checked)}))

    def fitted(self, source_name: str = "") -> FittedRecipe:
        """What was learned, ready to save. Steps that are switched off are left out."""
        stages = self.stages
        steps = [
            FittedStep(detection=s.fit.detection, treatment=s.fit.treatment, rows=s.table.size, flagged=s.flagged_count)
            for s in stages
        ]
        return FittedRecipe(
            recipe=self.recipe.but(reading=self.reading, steps=[stage.step for stage in stages]),
            steps=tuple(steps),
            source=source_name,
            split_on=self.source.fingerprint if len(self.parts) > 1 else None,
        )


def fit(recipe: Recipe, table: Table, runner: Runner = _HERE) -> Outcome:
    """Learns each step from the training rows that the step before leaves, and applies it to all rows."""
    return _run(recipe, table, lambda _, step, training: StepFit(step, runner, training, recipe.target))


def apply(fitted: FittedRecipe, table: Table, runner: Runner = _HERE, recipe: Recipe | None = None) -> Outcome:
    """Applies saved fences and models as they are. `recipe` may bring row decisions of its own."""
    recipe = (recipe or fitted.recipe).but(steps=fitted.recipe.steps, split=fitted.recipe.split)
    if recipe.split and fitted.split_on != table.fingerprint:
        recipe = recipe.but(split=None)
    for number, saved in enumerate(fitted.steps, 1):
        if missing := [repr(name) for name in saved.inputs if name not in table.columns]:
            raise InputError(
                f"Step {number} goes by {listing(missing, 8)}, which this table lacks. "
                "Add what is missing, or fit the recipe without it; a target is never gone by."
            )
        for name, kinds in saved.inputs.items():
            table.of_kind(name, *kinds)
    return _run(recipe, table, lambda i, step, given: StepFit(step, runner, given, None, fitted.steps[i]))


def _run(recipe: Recipe, table: Table, learn: _Learn) -> Outcome:
    for step in recipe.steps:
        if step.enabled:
            _check(step, table)
    decisions = recipe.decisions if recipe.decisions and recipe.decided_on == table.fingerprint else ()
    kept, marked = (tuple(d.row - 1 for d in decisions if d.verdict == verdict) for verdict in ("keep", "outlier"))
    overrides = Overrides(kept, marked)
    if recipe.split is None:
        return Outcome(table, recipe, (_part("all", table, recipe, learn, overrides),), decisions)
    train_rows, test_rows = split_table(table, recipe.split)
    train = _part("train", train_rows, recipe, learn, overrides)
    untouched = None if recipe.target is None else table[recipe.target].name
    held_out = overrides.for_test_rows(untouched, trim=recipe.split.trim_test, leave=recipe.split.leave_test)
    test = _part("test", test_rows, recipe, lambda index, *_: train.stages[index].fit, held_out)
    return Outcome(table, recipe, (train, test), decisions)


def _part(name: _PartName, table: Table, recipe: Recipe, learn: _Learn, overrides: Overrides) -> Part:
    stages: list[Stage] = []
    for index, step in enumerate(recipe.steps):
        given = stages[-1].output if stages else table
        stages.append(Stage(index, learn(index, step, given), given, overrides, name))
    return Part(name, table, tuple(stages))


def _check(step: Step, table: Table) -> None:
    _require(table, step.columns, step.detector.column_kinds)
    _require(table, tuple(step.guides), get_args(Kind))
    if step.group_by:
        check_groupable(*(table[name] for name in step.group_by))


def _require(table: Table, names: tuple[str, ...], kinds: tuple[str, ...]) -> None:
    missing = [repr(name) for name in names if name not in table.columns]
    if len(missing) > 1:
        raise InputError(
            f"There are no columns named {listing(missing, 8)}. The columns are {listing(table.columns, 12)}."
        )
    for name in names:
        table.of_kind(name, *kinds)

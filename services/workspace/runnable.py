"""What a recipe can do on a table that is read another way than the one it was made for. The recipe stays whole."""

from contextlib import suppress

from ..base.errors import InputError
from ..recipes.recipe import Recipe, Step
from ..tables.table import Table


def lacking(step: Step, table: Table) -> list[str]:
    """The columns that the step names, and that the table does not have, or not in a type that the step can use."""

    def usable(name: str) -> bool:
        with suppress(InputError):
            return bool(table.of_kind(name, *step.detector.column_kinds))
        return False

    return [*(name for name in step.columns if not usable(name)), *(n for n in step.guides if n not in table.columns)]


def can_run(step: Step, table: Table) -> bool:
    gone = set(lacking(step, table))
    return not gone.issuperset(step.columns) and gone.isdisjoint(step.guides)


def runnable(recipe: Recipe, table: Table) -> Recipe:
    """Each step checks those of its columns that are there, and is off if it cannot run."""

    def narrowed(step: Step) -> Step:
        if not (gone := lacking(step, table)):
            return step
        if not can_run(step, table):
            return step.but(enabled=False)
        return step.but(columns=[name for name in step.columns if name not in gone])

    split = recipe.split if recipe.split and recipe.split.column in (None, *table.columns) else None
    target = recipe.target if recipe.target in table.columns else None
    return recipe.model_copy(update={"steps": tuple(map(narrowed, recipe.steps)), "split": split, "target": target})

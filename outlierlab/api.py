"""The Python interface. `outlierlab` imports it on first use."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from outlierlab.services.base.values import checked
from outlierlab.services.engine import pipeline
from outlierlab.services.frames.conversion import result_frame, table_of
from outlierlab.services.frames.reading import frame_from, read_as_recipe_would, reading_of
from outlierlab.services.reading.options import ReadOptions
from outlierlab.services.recipes.files import load_fitted, save_fitted
from outlierlab.services.recipes.fitted import FittedRecipe
from outlierlab.services.recipes.options import recipe_from_options
from outlierlab.services.recipes.upgrading import with_its_columns
from outlierlab.services.tables.files import open_table


@dataclass(frozen=True)
class SavedRecipe:
    """A fitted recipe. Its fences, fills and models stay as they were learned."""

    fitted: FittedRecipe

    def read(self, path: str | PathLike[str], **options: Any) -> pd.DataFrame:
        """As `outlierlab.read`, but in the way that the recipe's own file was read. `options` override that."""
        recipe = self.fitted.recipe
        recipe = recipe.but(reading=checked(ReadOptions, dict(recipe.reading) | options))
        return frame_from(with_its_columns(recipe, lambda reading: open_table(Path(path), reading))[1])

    def apply(self, frame: pd.DataFrame, *, refit: bool = False) -> pd.DataFrame:
        """The treated copy of `frame`. With `refit`, the same steps are learned again from `frame`."""
        frame = read_as_recipe_would(frame, self.fitted.recipe.reading)
        table = table_of(frame)
        outcome = pipeline.fit(self.fitted.recipe, table) if refit else pipeline.apply(self.fitted, table)
        return result_frame(outcome, frame)

    def save(self, path: str | PathLike[str]) -> None:
        save_fitted(self.fitted, Path(path))


def read(path: str | PathLike[str], **options: Any) -> pd.DataFrame:
    """The table in a file. `attrs["notes"]` says how it was read; `options` override that, such as `sheet`."""
    return frame_from(open_table(Path(path), checked(ReadOptions, options)))


def clean(frame: pd.DataFrame, *, save_recipe: str | PathLike[str] | None = None, **options: Any) -> pd.DataFrame:
    """A copy of `frame` with its outliers flagged or treated.

    `options` are `method`, `columns`, `handling`, `group_by` and the others of `outlierlab clean`, and any parameter of
    the method or the handling, such as `threshold` or `fill`. `save_recipe` is a path for what was learned.
    """
    outcome = _fit(frame, options)
    result = result_frame(outcome, frame)
    if save_recipe is not None:
        save_fitted(outcome.fitted(), Path(save_recipe))
    return result


def fit(frame: pd.DataFrame, **options: Any) -> SavedRecipe:
    """What `clean` would learn from `frame`, to apply to other tables."""
    return SavedRecipe(_fit(frame, options).fitted())


def load_recipe(path: str | PathLike[str]) -> SavedRecipe:
    return SavedRecipe(load_fitted(Path(path)))


def _fit(frame: pd.DataFrame, options: dict[str, Any]) -> pipeline.Outcome:
    table = table_of(frame)
    return pipeline.fit(recipe_from_options(table, reading=reading_of(frame), **options), table)

"""The Python interface. `outlierlab` imports it on first use."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from outlierlab.services import pipeline
from outlierlab.services.choices import recipe_from_options
from outlierlab.services.files import load_fitted, open_table, save_fitted
from outlierlab.services.fitted import FittedRecipe
from outlierlab.services.frames import frame_of, result_frame, table_of
from outlierlab.services.reading.options import ReadOptions
from outlierlab.services.result import with_companions
from outlierlab.services.values import checked


@dataclass(frozen=True)
class SavedRecipe:
    """A fitted recipe. Its fences, fills and models stay as they were learned."""

    fitted: FittedRecipe

    def apply(self, frame: pd.DataFrame, *, refit: bool = False) -> pd.DataFrame:
        """The treated copy of `frame`. With `refit`, the same steps are learned again from `frame`."""
        table = table_of(frame)
        outcome = pipeline.fit(self.fitted.recipe, table) if refit else pipeline.apply(self.fitted, table)
        return result_frame(outcome, frame)

    def save(self, path: str | PathLike[str]) -> None:
        save_fitted(self.fitted, Path(path))


def read(path: str | PathLike[str], **options: Any) -> pd.DataFrame:
    """The table in a file. `attrs["notes"]` says how it was read; `options` override that, such as `sheet`."""
    table, account = open_table(Path(path), checked(ReadOptions, options))
    frame = frame_of(with_companions(table))
    frame.attrs["notes"] = [note.text for note in account.notes]
    return frame


def clean(frame: pd.DataFrame, *, save_recipe: str | PathLike[str] | None = None, **options: Any) -> pd.DataFrame:
    """A copy of `frame` with its outliers flagged or treated. The keywords are the options of `outlierlab clean`."""
    table = table_of(frame)
    outcome = pipeline.fit(recipe_from_options(table, **options), table)
    result = result_frame(outcome, frame)
    if save_recipe is not None:
        save_fitted(outcome.fitted(), Path(save_recipe))
    return result


def fit(frame: pd.DataFrame, **options: Any) -> SavedRecipe:
    """What `clean` would learn from `frame`, to apply to other tables."""
    table = table_of(frame)
    return SavedRecipe(pipeline.fit(recipe_from_options(table, **options), table).fitted())


def load_recipe(path: str | PathLike[str]) -> SavedRecipe:
    return SavedRecipe(load_fitted(Path(path)))

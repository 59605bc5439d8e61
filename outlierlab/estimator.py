"""Recipes as parts of a scikit-learn workflow. `outlierlab` imports this on first use."""

from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import Tags, _safe_indexing, check_array
from sklearn.utils.validation import check_is_fitted, validate_data

from outlierlab.api import SavedRecipe, load_recipe
from outlierlab.services.base.errors import InputError
from outlierlab.services.base.wording import listing
from outlierlab.services.detection.registry import DEFAULT_METHOD
from outlierlab.services.engine import pipeline
from outlierlab.services.engine.result import result_table
from outlierlab.services.frames.conversion import labels_with, result_frame, table_of
from outlierlab.services.handling.registry import handling_named
from outlierlab.services.recipes.options import recipe_from_options
from outlierlab.services.recipes.recipe import Recipe
from outlierlab.services.tables.table import Table

_NUMBERS: dict[str, Any] = {"dtype": np.float64, "ensure_all_finite": False}


class OutlierTransformer(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Learns fences, fills or a model in `fit`, and treats outliers by them in `transform`. Every row is kept.

    The parameters are the options of `outlierlab.clean`; `params` takes those of a method that are not listed.
    Alternatively `recipe`, a saved recipe or its path, gives the steps, which are learned again in `fit`.
    A DataFrame comes back as a DataFrame, and an array, whose `columns` are positions, as an array.
    """

    def __init__(
        self,
        method: str = DEFAULT_METHOD,
        *,
        handling: str = "flag",
        columns: Sequence[Any] | str | None = None,
        threshold: float | None = None,
        lower: float | None = None,
        upper: float | None = None,
        share: float | None = None,
        bounds: Mapping[Any, tuple[float | None, float | None]] | None = None,
        tail: str = "both",
        group_by: Any = None,
        fill: str | None = None,
        fill_value: float | None = None,
        binning: str | None = None,
        bins: int | None = None,
        edges: Sequence[float] | None = None,
        scale: bool = True,
        seed: int = 0,
        params: Mapping[str, Any] | None = None,
        recipe: SavedRecipe | str | PathLike[str] | None = None,
    ) -> None:
        self.method, self.handling, self.columns, self.group_by = method, handling, columns, group_by
        self.threshold, self.lower, self.upper, self.share, self.bounds = threshold, lower, upper, share, bounds
        self.fill, self.fill_value, self.binning, self.bins, self.edges = fill, fill_value, binning, bins, edges
        self.tail, self.scale, self.seed, self.params, self.recipe = tail, scale, seed, params, recipe

    def fit(self, X: Any, y: Any = None) -> Self:
        defaults = OutlierTransformer().get_params()
        given = {name: value for name, value in self.get_params().items() if not np.array_equal(value, defaults[name])}
        table = table_of(self._frame(X, reset=True))
        recipe = _recipe(table, given)
        if any(step.effect == "removes" for step in recipe.steps):
            raise InputError(
                "A transformer cannot trim, as y would keep the rows that X loses. Use outlierlab.trim_aligned(X, y)."
            )
        outcome = pipeline.fit(recipe, table)
        self.recipe_ = SavedRecipe(outcome.fitted())
        self.added_columns_ = list(result_table(outcome).columns)[len(table.columns) :]
        return self

    def transform(self, X: Any) -> Any:
        check_is_fitted(self)
        frame = self._frame(X, reset=False)
        treated = self.recipe_.apply(frame.set_axis(self._labels, axis=1)).set_axis(
            labels_with(frame.columns, self.added_columns_), axis=1
        )
        return treated if isinstance(X, pd.DataFrame) else treated.to_numpy(float)

    def get_feature_names_out(self, input_features: Sequence[str] | None = None) -> np.ndarray:
        return np.array([*super().get_feature_names_out(input_features), *self.added_columns_], dtype=object)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _frame(self, X: Any, *, reset: bool) -> pd.DataFrame:
        is_frame = isinstance(X, pd.DataFrame)
        X = validate_data(self, X, reset=reset, skip_check_array=is_frame, **_NUMBERS)
        frame = X if is_frame else pd.DataFrame(X)
        if reset:
            self._labels = frame.columns
        return frame


def trim_aligned(X: Any, y: Any, **options: Any) -> tuple[Any, Any]:
    """X and y without the rows that are outliers in X. Rows are matched by position. Use it on training rows only.

    The keywords are the options of `outlierlab.clean`, or `recipe`, whose steps are all learned again and applied.
    """
    frame = X if isinstance(X, pd.DataFrame) else pd.DataFrame(check_array(X, **_NUMBERS))
    table = table_of(frame)
    if len(y) != table.size:
        raise InputError(f"X has {table.size:,} rows and y has {len(y):,}. They must have the same rows.")
    if "recipe" not in options and handling_named(options.setdefault("handling", "trim")).effect != "removes":
        raise InputError(f"trim_aligned trims. To {options['handling']} instead, use OutlierTransformer.")
    outcome = pipeline.fit(_recipe(table, options), table)
    kept = result_frame(outcome, frame)
    return kept if frame is X else kept.to_numpy(float, copy=True), _safe_indexing(y, outcome.parts[0].output.rows)


def _recipe(table: Table, options: Mapping[str, Any]) -> Recipe:
    """Steps only: scikit-learn does the splitting, and row numbers mean nothing in a fold."""
    if options.get("recipe") is None:
        recipe = recipe_from_options(table, **options)
        if recipe.split:
            raise InputError("Split the rows first, such as with train_test_split, and pass the training rows.")
        return recipe
    if others := [name for name in options if name != "recipe"]:
        raise InputError(f"A recipe has its own settings. Leave out {listing(others, 8)}, or the recipe.")
    saved = options["recipe"]
    recipe = (saved if isinstance(saved, SavedRecipe) else load_recipe(saved)).fitted.recipe
    used = {name for step in recipe.steps for name in (*step.columns, *step.guides)}
    if recipe.target in used - set(table.columns):
        raise InputError(
            f"This recipe's steps use its target, {recipe.target}, which is not in X. Save one without it."
        )
    return recipe.but(split=None, decisions=(), decided_on=None)

import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

import outlierlab
from outlierlab import InputError, OutlierTransformer, SavedRecipe, trim_aligned
from outlierlab.services.recipes.recipe import Decision, Recipe, Split, Step
from tests.services.exports.cases import KIND, NUMBERS, STEPS, fitted_on, trips

TRIPS = trips()
SMALL = pd.DataFrame({"x": [1, 2, 3, np.nan, 4, 100], "name": list("abcdef")}, index=[9, 9, 7, 5, 3, 1])


@pytest.fixture(scope="module")
def typos():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(300, 2)), columns=["a", "b"])
    y = 2 * X["a"] - X["b"] + rng.normal(0, 0.1, 300)
    X.iloc[::40, 0] *= 1000
    return X, y


def tukey_fences(X):
    low, high = np.quantile(X, [0.25, 0.75], axis=0)
    return low - 1.5 * (high - low), high + 1.5 * (high - low)


@parametrize_with_checks([OutlierTransformer("iqr", handling="cap"), OutlierTransformer()])
def test_it_keeps_scikit_learns_contract(estimator, check):
    check(estimator)


@pytest.mark.parametrize("name", [name for name, step in STEPS.items() if step.handling in ("flag", "missing")])
def test_every_method_gives_what_clean_gives(name):
    step, frame = STEPS[name], TRIPS.to_pandas()
    options = {"method": step.method, "handling": step.handling, "columns": NUMBERS, "params": step.params}
    transformer = OutlierTransformer(**options)
    pd.testing.assert_frame_equal(transformer.fit_transform(frame), outlierlab.clean(frame, **options))
    assert list(transformer.get_feature_names_out()) == list(transformer.transform(frame))


def test_cross_validation_learns_the_fences_from_each_training_fold(typos):
    X, y = (part.to_numpy() for part in typos)
    expected = []
    for train, test in KFold(5).split(X):
        capped = X.clip(*tukey_fences(X[train]))
        expected.append(LinearRegression().fit(capped[train], y[train]).score(capped[test], y[test]))
    model = make_pipeline(OutlierTransformer("iqr", handling="cap"), LinearRegression())
    assert cross_val_score(model, X, y) == pytest.approx(expected)
    assert cross_val_score(model, *typos) == pytest.approx(expected)


def test_its_settings_can_be_searched_and_the_result_pickled(typos):
    model = make_pipeline(OutlierTransformer("iqr", handling="impute"), LinearRegression())
    search = GridSearchCV(model, {"outliertransformer__threshold": [1e5, 3]}).fit(*typos)
    assert search.best_params_ == {"outliertransformer__threshold": 3}
    assert pickle.loads(pickle.dumps(search)).predict(typos[0]).tolist() == search.predict(typos[0]).tolist()


def test_an_array_is_addressed_by_position_and_left_as_it_was():
    X = np.array([[1.0, 1], [2, 2], [3, 3], [4, 4], [100, 100]])
    assert OutlierTransformer("iqr", handling="cap", columns=[1]).fit_transform(X)[-1].tolist() == [100, 7]
    assert X[-1].tolist() == [100, 100]


def test_it_names_its_output_inside_a_column_transformer():
    both = ColumnTransformer([("o", OutlierTransformer("iqr"), ["x"])], verbose_feature_names_out=False)
    result = both.set_output(transform="pandas").fit_transform(SMALL)
    assert result["is_outlier"].tolist() == [False] * 5 + [True]
    assert result.index.equals(SMALL.index)


def test_a_saved_recipe_lends_its_steps_but_not_its_fences_split_or_decisions(tmp_path):
    steps = [STEPS["iqr-cap"].but(group_by=KIND), STEPS["zscore-missing"]]
    recipe = Recipe(steps=steps, split=Split(), decisions=[Decision(row=1, verdict="outlier")])
    SavedRecipe(fitted_on(TRIPS, recipe).fitted()).save(tmp_path / "recipe.json")
    for frame in (TRIPS.to_pandas(), trips(seed=1).to_pandas()):
        expected = outlierlab.clean(frame, method="iqr", handling="cap", columns=NUMBERS, group_by=KIND)
        expected = outlierlab.clean(expected, method="zscore", handling="missing", columns=NUMBERS)
        for saved in (tmp_path / "recipe.json", outlierlab.load_recipe(tmp_path / "recipe.json")):
            pd.testing.assert_frame_equal(clone(OutlierTransformer(recipe=saved)).fit_transform(frame), expected)


def test_trimming_is_refused_with_the_way_out():
    recipe = outlierlab.fit(SMALL, handling="trim")
    for transformer in (OutlierTransformer(handling="trim"), OutlierTransformer(recipe=recipe)):
        with pytest.raises(InputError, match="trim_aligned"):
            transformer.fit(SMALL)


def test_settings_beside_a_recipe_are_refused_rather_than_ignored():
    with pytest.raises(InputError, match="Leave out threshold"):
        OutlierTransformer(recipe=outlierlab.fit(SMALL), threshold=2).fit(SMALL)


def test_a_recipe_that_treats_its_target_says_why_it_cannot_run_on_x():
    recipe = Recipe(steps=[Step(columns=["level", "flat"])], target="level")
    with pytest.raises(InputError, match="its target, level, which is not in X"):
        OutlierTransformer(recipe=SavedRecipe(fitted_on(TRIPS, recipe).fitted())).fit(TRIPS.to_pandas()[["flat"]])


@pytest.mark.parametrize("kind", [list, np.array, pd.Series, pd.DataFrame])
def test_trim_aligned_removes_the_same_rows_from_x_and_y(kind):
    X, y = trim_aligned(SMALL[::-1], kind(list("fedcba")), method="iqr")
    assert X.equals(SMALL[::-1].iloc[1:])
    assert type(y) is type(kind([]))
    assert np.ravel(y).tolist() == list("edcba")


def test_trim_aligned_takes_arrays_and_recipes():
    X, y = trim_aligned(SMALL[["x"]].to_numpy(), np.arange(6), method="iqr")
    np.testing.assert_array_equal(X, [[1], [2], [3], [np.nan], [4]])
    assert y.tolist() == [0, 1, 2, 3, 4]
    recipe = outlierlab.fit(SMALL, method="range", lower=2, handling="trim")
    assert trim_aligned(SMALL, range(6), recipe=recipe)[1] == [1, 2, 3, 4, 5]


@pytest.mark.parametrize(
    ("y", "options", "message"),
    [
        ([0] * 5, {}, "X has 6 rows and y has 5"),
        ([0] * 6, {"handling": "cap"}, "use OutlierTransformer"),
        ([0] * 6, {"test_size": 0.3}, "Split the rows first"),
    ],
)
def test_trim_aligned_refuses_what_it_cannot_keep_aligned(y, options, message):
    with pytest.raises(InputError, match=message):
        trim_aligned(SMALL, y, **options)


def test_the_example_in_the_manual_runs():
    page = (Path(__file__).parent.parent / "docs" / "exports.md").read_text(encoding="utf-8")
    names = {}
    exec(page.split("```python\n")[1].split("```")[0], names)
    assert names["scores"].mean() > 0.3
    assert names["X_kept"].index.equals(names["y_kept"].index)
    assert len(names["y_kept"]) < len(names["y"])


def test_columns_with_levels_keep_them_and_are_named_by_their_tuples():
    X = pd.DataFrame({("a", "x"): [1, 2, 3, 4, 90], ("a", "y"): [90, 2, 3, 4, 5]})
    result = OutlierTransformer("iqr", columns=("a", "x")).fit_transform(X)
    assert list(result.columns) == [("a", "x"), ("a", "y"), ("is_outlier", "")]
    assert result["is_outlier"].tolist() == [False] * 4 + [True]

"""`context` with handlings, splits, saved recipes and partitions."""

import base64
import json
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.base import clone

import outlierlab
from outlierlab import InputError, OutlierTransformer
from outlierlab.services.detection.context import detector
from outlierlab.services.engine import pipeline
from outlierlab.services.frames.conversion import frame_of, table_of
from outlierlab.services.recipes.fitted import FittedRecipe
from outlierlab.services.recipes.options import recipe_from_options
from tests.services.detection.context.examples import changed, houses, stage_of, worth

CHECKED = ["area", "price"]


def slipped(rows=1200, seed=0):
    frame = houses(rows, seed)
    frame.loc[::50, "price"] *= 10
    frame.loc[7::90, "area"] = np.nan
    return frame


def fit(frame, **options):
    table = table_of(frame)
    return pipeline.fit(recipe_from_options(table, method="context", **{"columns": CHECKED} | options), table)


@pytest.fixture(scope="module")
def saved():
    return fit(slipped(), handling="impute", fill="expected").fitted().to_json()


def applied(text, frame):
    return frame_of(pipeline.apply(FittedRecipe.from_json(text, "recipe"), table_of(frame)).parts[0].output)


def test_cap_moves_a_value_to_its_own_fence():
    frame = slipped()
    capped = outlierlab.clean(frame, method="context", columns=CHECKED, handling="cap")["price"]
    wrong = frame.index % 50 == 0
    assert capped[~wrong].equals(frame["price"][~wrong])
    assert (capped / worth(frame))[wrong].between(1.1, 1.8).all()


def test_a_saved_recipe_repeats_its_own_result_and_mends_a_later_file(saved):
    own = outlierlab.clean(slipped(), method="context", columns=CHECKED, handling="impute", fill="expected")
    assert applied(saved, slipped())["price"].equals(own["price"])
    later = slipped(400, seed=1)
    mended = applied(saved, later)["price"]
    assert mended.ne(later["price"]).tolist() == (later.index % 50 == 0).tolist()
    assert (mended / worth(later))[::50].between(0.92, 1.08).all()


@settings(max_examples=20)
@given(st.lists(st.integers(0, 399), min_size=1, max_size=60))
def test_a_verdict_does_not_depend_on_the_rows_beside_it(saved, rows):
    later, rows = slipped(400, seed=1), [*rows, 50]
    whole = applied(saved, later).iloc[rows].reset_index(drop=True)
    pd.testing.assert_frame_equal(applied(saved, later.iloc[rows].reset_index(drop=True)), whole, check_exact=True)


def test_impute_fills_with_the_expected_value_unless_told_otherwise():
    options = {"method": "context", "columns": CHECKED, "handling": "impute"}
    assert outlierlab.clean(slipped(), **options).equals(outlierlab.clean(slipped(), fill="expected", **options))


def test_it_says_when_a_later_file_lacks_what_it_goes_by(saved):
    later = table_of(houses(200, seed=2).assign(town="Dunn"))
    flags = pipeline.apply(FittedRecipe.from_json(saved, "recipe"), later).stages[0].flags
    assert "town is blank or new" in [*flags.advice("price")][-1].text


def test_a_target_that_fits_its_row_as_read_is_left():
    frame = houses().assign(tax=lambda own: own["area"] * 2)
    frame = changed(frame, 7, area=frame["area"][7] * 4, tax=frame["area"][7] * 8)
    stage = fit(frame, columns=["area", "price", "rooms", "tax"], target="tax").stages[0]
    assert stage.flagged_cells("area").tolist() == [7] and not stage.counts["tax"]


def test_an_unseen_category_is_no_reason_for_a_flag(saved):
    later = houses(200, seed=2).assign(town="Dunn")
    assert applied(saved, later)["price"].equals(later["price"])


def test_a_file_without_an_input_is_refused_by_name(saved):
    with pytest.raises(InputError, match="Step 1 goes by 'town', which this table lacks"):
        applied(saved, houses().drop(columns="town"))


def test_moving_the_threshold_neither_refits_nor_judges_again():
    table = table_of(slipped())
    with (
        mock.patch.object(detector, "learn", wraps=detector.learn) as learn,
        mock.patch.object(detector, "judge_table", wraps=detector.judge_table) as judge,
    ):
        recipes = (recipe_from_options(table, method="context", threshold=at) for at in (2, 3.5, 8))
        counts = [pipeline.fit(recipe, table).stages[0].flagged_count for recipe in recipes]
    assert counts[0] > counts[1] >= counts[2] and (learn.call_count, judge.call_count) == (1, 1)


@pytest.mark.parametrize("columns", [["area", "rooms"], ["area", "rooms", "price"]])
def test_a_target_never_informs_a_change_to_test_features(columns):
    frame = houses()
    frame.loc[::25, "area"] *= 10
    options = {"columns": columns, "target": "price", "test_size": 0.3, "handling": "impute", "fill": "expected"}
    test = fit(frame, **options).parts[1]
    shuffled = changed(frame, test.table.rows, price=frame["price"][test.table.rows[::-1]].to_numpy() * 7)
    before, after = frame_of(test.output), frame_of(fit(shuffled, **options).parts[1].output)
    assert before["area"].max() < frame["area"][test.table.rows].max() / 3
    assert before[["area", "rooms"]].equals(after[["area", "rooms"]])


def test_the_transformer_applies_what_it_learned():
    transformer = clone(OutlierTransformer(method="context", columns=CHECKED, handling="missing")).fit(slipped())
    later = slipped(300, seed=1)
    assert transformer.transform(later)["price"].isna().tolist() == (later.index % 50 == 0).tolist()


def test_a_marked_row_gets_its_expected_value_in_the_cell_that_fits_worst():
    frame = houses()
    frame = changed(frame, 5, price=round(worth(frame)[5] * 1.18))
    table = table_of(frame)
    recipe = recipe_from_options(
        table, method="context", columns=["price", "rooms"], handling="impute", fill="expected"
    )
    recipe = recipe.but(decisions=[{"row": 6, "verdict": "outlier"}], decided_on=table.fingerprint)
    result = frame_of(pipeline.fit(recipe, table).parts[0].output)
    assert result["price"][5] == pytest.approx(worth(frame)[5], rel=0.05)
    assert result["rooms"].equals(frame["rooms"])


def test_it_says_when_lightgbm_cannot_start():
    real = __import__

    def without_openmp(name, *others):
        if name == "lightgbm":
            raise OSError("libgomp.so.1: cannot open shared object file")
        return real(name, *others)

    with mock.patch("builtins.__import__", without_openmp), pytest.raises(InputError, match="Install libgomp1"):
        stage_of(houses()).flags.rows()


def stored(array):
    return {"type": array.dtype.str, "shape": array.shape, "base64": base64.b64encode(array.tobytes()).decode()}


@pytest.mark.parametrize(
    ("path", "value"),
    [
        (("predictor", "folds", 0, "rest", "columns"), stored(np.full((1, 2), 99, np.int32))),
        (("predictor", "folds", 0, "log_spread", "leaves"), stored(np.zeros((1, 3)))),
        (("predictor", "folds", 0, "effects"), stored(np.zeros(1))),
        (("predictor", "folds"), []),
        (("predictor", "features", "inputs"), [99]),
        (("predictor", "features", "precision"), stored(np.eye(1))),
        (("predictor", "features", "quantiles"), stored(np.zeros((1, 1)))),
        (("predictor", "power"), 7),
        (("reach",), None),
        (("alone", "distances"), stored(np.zeros(3))),
        (("column", "column"), "another"),
    ],
)
def test_a_damaged_model_is_refused_before_it_runs(saved, path, value):
    recipe = json.loads(saved)
    place = recipe["steps"][0]["detection"]["model"]["expectations"][1]
    for key in path[:-1]:
        place = place[key]
    place[path[-1]] = value
    with pytest.raises(InputError, match="cannot be used as a recipe"):
        FittedRecipe.from_json(json.dumps(recipe), "recipe")

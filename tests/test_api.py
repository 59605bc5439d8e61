from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

import outlierlab

VALUES = [1, 2, 3, 4, 5, 6, 90]
LONG = 2**60 + 1


def test_the_input_is_left_alone_and_the_result_can_be_written_to():
    frame = pd.DataFrame({"x": np.array(VALUES, dtype=float), "y": np.arange(7.0) / 3}, index=list("abcdefg"))
    before = frame.copy(deep=True)
    result = outlierlab.clean(frame, method="iqr", handling="cap")
    result.iloc[0] = -1.0
    pd.testing.assert_frame_equal(frame, before)
    assert result["x"].tolist() == [-1, 2, 3, 4, 5, 6, 10]


def test_the_default_flags_with_auto_and_skips_ids():
    frame = pd.DataFrame({"customer_id": [1, 2, 3, 4, 5, 6, 7, 8, 9, 9000], "x": [500, *range(1, 10)]})
    assert outlierlab.clean(frame)["is_outlier"].tolist() == [True] + [False] * 9


def test_index_labels_and_other_dtypes_survive():
    others = {
        "when": pd.date_range("2026", periods=7, tz="UTC"),
        "kind": pd.Categorical(list("aabbaab")),
        "any": [{}] * 7,
    }
    frame = pd.DataFrame({0: VALUES, **others}, index=[5, 5, 3, 2, 2, 1, 0])
    pd.testing.assert_frame_equal(outlierlab.clean(frame, method="iqr", columns=[0], handling="trim"), frame[:-1])


@pytest.mark.parametrize(
    ("dtype", "whole", "fractional", "blanked"),
    [
        ("int64", "int64", "float64", "float64"),
        ("int8", "int8", "float64", "float64"),
        ("float32", "float32", "float32", "float32"),
        ("Int64", "Int64", "Float64", "Int64"),
        ("int64[pyarrow]", "int64[pyarrow]", "double[pyarrow]", "int64[pyarrow]"),
    ],
)
def test_a_column_widens_only_as_far_as_it_must(dtype, whole, fractional, blanked):
    frame = pd.DataFrame({"x": pd.array(VALUES, dtype=dtype)})
    for upper, handling, expected in ((7, "cap", whole), (5.5, "cap", fractional), (7, "missing", blanked)):
        column = outlierlab.clean(frame, method="range", upper=upper, handling=handling)["x"]
        assert str(column.dtype) == expected
        assert pd.isna(column[6]) if handling == "missing" else column[6] == upper


@pytest.mark.parametrize(
    "options", [{"handling": "missing"}, {"handling": "cap"}, {"handling": "impute", "fill_value": 0.5}]
)
def test_integers_too_long_for_a_float_keep_every_digit(options):
    result = outlierlab.clean(pd.DataFrame({"x": [LONG, LONG + 2, -5]}), method="range", lower=0, **options)
    assert [int(value) for value in result["x"][:2]] == [LONG, LONG + 2]


def test_decimals_that_are_not_flagged_keep_their_value():
    frame = pd.DataFrame({"x": [Decimal("0.10"), Decimal("12345678901234567.89"), Decimal("-3.00")]})
    assert outlierlab.clean(frame, method="range", lower=0.05, handling="cap")["x"].tolist() == [
        *frame["x"][:2],
        Decimal("0.05"),
    ]


def test_a_column_that_the_file_already_has_is_never_overwritten():
    result = outlierlab.clean(pd.DataFrame({"x": VALUES, "is_outlier": "mine"}), method="iqr")
    assert result.iloc[-1].to_dict() == {"x": 90, "is_outlier": "mine", "is_outlier_2": True}


@pytest.mark.parametrize("method", ["auto", "zscore", "hampel", "iforest"])
def test_a_frame_with_no_rows_comes_back_empty(method):
    assert outlierlab.clean(pd.DataFrame({"x": np.empty(0)}), method=method, handling="impute").shape == (0, 1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "iqrr"}, "no method 'iqrr'. Choose from: auto"),
        ({"handling": "drop"}, "no handling 'drop'"),
        ({"columns": ["z"]}, "no column named 'z'"),
        ({"columns": ["name"]}, "'name' holds text"),
        ({"threshold": -1}, "at least"),
        ({"threshold": "1..5"}, "must be a number"),
        ({"method": "iqr", "share": 0.1}, "has a parameter 'share'"),
        ({"method": "lof", "handling": "cap"}, "needs a fence"),
        ({"method": "lof", "share": 0.1, "threshold": 2}, "not both"),
        ({"method": "range"}, "needs a lower bound"),
        ({"method": "quantile", "lower": 5, "upper": 95}, "at most 1"),
        ({"handling": "discretise", "edges": [3, 1]}, "rising"),
        ({"handling": "impute", "fill": "interpolate"}, "time order"),
        ({"handling": "impute", "fill": "knn"}, "other number columns"),
        ({"test_size": 30}, "between 0 and 1"),
    ],
)
def test_bad_options_get_their_cause_named(options, message):
    with pytest.raises(outlierlab.InputError, match=message):
        outlierlab.clean(pd.DataFrame({"x": VALUES, "name": "n"}), **options)


def test_a_table_without_numbers_is_refused():
    with pytest.raises(outlierlab.InputError, match="No column holds numbers"):
        outlierlab.clean(pd.DataFrame({"name": ["a", "b"]}))


def test_a_saved_recipe_stays_frozen_unless_it_is_refitted(tmp_path):
    outlierlab.clean(pd.DataFrame({"x": VALUES}), method="iqr", handling="cap", save_recipe=tmp_path / "r.json")
    recipe, later = outlierlab.load_recipe(tmp_path / "r.json"), pd.DataFrame({"x": [20, 21, 22, 23]})
    assert recipe.apply(later)["x"].tolist() == [10] * 4
    assert recipe.apply(later, refit=True)["x"].tolist() == [20, 21, 22, 23]


def test_read_keeps_what_did_not_parse_and_says_how_it_read(tmp_path):
    (tmp_path / "t.csv").write_text("name;x\n" + "".join(f"n{i};{i},5\n" for i in range(30)) + "late;<=5\n")
    frame = outlierlab.read(tmp_path / "t.csv")
    assert (frame["x"].sum(), frame["x (as typed)"].dropna().tolist()) == (450, ["<=5"])
    assert any("x" in note for note in frame.attrs["notes"])

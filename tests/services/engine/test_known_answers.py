"""Small cases with known answers, and agreement with pandas, scikit-learn and feature-engine."""

import numpy as np
import pandas as pd
import pytest
from feature_engine.outliers import Winsorizer
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import KBinsDiscretizer

import outlierlab
from outlierlab.services.engine import pipeline
from outlierlab.services.frames.conversion import table_of
from outlierlab.services.recipes.analysis import View
from outlierlab.services.recipes.options import recipe_from_options
from outlierlab.services.summaries.boxes import before_after
from outlierlab.services.summaries.focus import Focus
from outlierlab.services.summaries.remarks import Remedy, remarks
from outlierlab.services.summaries.sentences import summary
from tests.strategies import frames

_ = np.nan
ONE_TO_NINE = list(range(1, 10))


def cleaned(values, **options):
    return outlierlab.clean(pd.DataFrame({"x": values}), **options)["x"].tolist()


def focus_on(frame, **options):
    table = table_of(frame if isinstance(frame, pd.DataFrame) else pd.DataFrame({"x": frame}))
    return Focus(pipeline.fit(recipe_from_options(table, **options), table), View())


def said(values, **options):
    return list(remarks(focus_on(values, **options), None))


@pytest.mark.parametrize(
    ("values", "options", "expected"),
    [
        ([*ONE_TO_NINE, 500, _], {"method": "quantile", "handling": "cap"}, [1.45, *ONE_TO_NINE[1:], 279.05, _]),
        ([1, 2, 3, _, 4, 100], {"method": "iqr", "handling": "trim"}, [1, 2, 3, _, 4]),
        ([1, 2, 3, 4, np.inf], {"method": "zscore", "handling": "trim"}, [1, 2, 3, 4]),
        ([0.1] * 3, {"method": "zscore", "handling": "trim"}, [0.1] * 3),
        ([1, 5, 9], {"method": "range", "upper": 5.5, "handling": "cap"}, [1, 5, 5.5]),
        ([1, 2, 3, 4, 5, 8.5], {"method": "iqr", "handling": "trim"}, [1, 2, 3, 4, 5, 8.5]),
        ([-np.inf, 1, 2, 9], {"method": "range", "upper": 5, "handling": "cap"}, [1, 1, 2, 5]),
        ([-90, *ONE_TO_NINE, 90], {"method": "iqr", "tail": "upper", "handling": "trim"}, [-90, *ONE_TO_NINE]),
        ([-90, *ONE_TO_NINE, 90], {"method": "iqr", "tail": "lower", "handling": "trim"}, [*ONE_TO_NINE, 90]),
        ([1, 2, 2, 7, _, 900], {"method": "iqr", "handling": "impute"}, [1, 2, 2, 7, _, 2]),
        ([1, 2, 2, 7, _, 900], {"method": "iqr", "handling": "impute", "fill": "mean"}, [1, 2, 2, 7, _, 3]),
        ([1, 7, 2, 7, _, 900], {"method": "iqr", "handling": "impute", "fill": "mode"}, [1, 7, 2, 7, _, 7]),
        ([1, 2, 2, 7, _, 900], {"method": "iqr", "handling": "impute", "fill_value": -1}, [1, 2, 2, 7, _, -1]),
        ([1, 6, _, 900], {"method": "iqr", "handling": "discretise", "edges": [0, 4, 10]}, [2, 7, _, 7]),
        ([5, -200, 7], {"method": "code", "codes": [-200], "handling": "missing"}, [5, _, 7]),
        ([_, _], {"method": "iqr", "handling": "cap"}, [_, _]),
    ],
)
def test_small_case(values, options, expected):
    assert cleaned(values, **options) == pytest.approx(expected, nan_ok=True)


def test_a_value_on_a_fence_is_an_inlier_despite_rounding():
    values = [0.1, 0.3, 0.3, 0.5, 0.7, 0.7, 1.3]
    assert 0.7 + 1.5 * (0.7 - 0.3) < 1.3
    assert cleaned(values, method="iqr", handling="trim") == values


def test_a_constant_column_is_named_as_such():
    assert "constant column" in said([0.1] * 3, method="zscore")[0].text


@pytest.mark.parametrize("method", ["iqr", "mad"])
def test_mostly_zeros_flags_nothing_and_offers_a_better_method(method):
    bills = [0] * 90 + [20, 35, 41, 50, 64, 70, 88, 95, 120, 150]
    assert cleaned(bills, method=method, handling="trim") == bills
    (remark,) = said(bills, method=method)
    assert "no spread" in remark.text
    assert remark.offers == (("Use Auto", Remedy.OTHER_METHOD, "auto"),)


def test_too_few_values_for_a_z_score_are_explained():
    remark = said([*ONE_TO_NINE, 1e9], method="zscore")[-1]
    assert "10 values can never reach" in remark.text
    assert remark.offers[0][0] == "Use MAD"


def test_crossed_bounds_are_refused_naming_both():
    with pytest.raises(outlierlab.InputError, match="Lower bound 10 is above upper bound 2"):
        cleaned(ONE_TO_NINE, method="range", lower=10, upper=2)
    with pytest.raises(outlierlab.InputError, match="upper bound 2 for x"):
        cleaned(ONE_TO_NINE, method="range", bounds={"x": (10, 2)})


def test_the_plot_and_the_sentence_use_the_same_fence():
    focus = focus_on([1, 2, 3, 4, 5, 9], method="iqr", handling="cap")
    shapes = before_after(focus)
    assert shapes.fences == (-1.5, 8.5)
    assert (shapes.before.box.whiskers, shapes.before.box.points.tolist()) == ((1, 5), [9])
    assert summary(focus) == (
        "Capped 1 of 6 values in x above 8.5 (17%). The mean falls from 4 to 3.917; the median does not move."
    )


def test_one_huge_value_does_not_squash_the_histogram():
    shapes = before_after(focus_on([*ONE_TO_NINE, 900], method="iqr", handling="trim"))
    assert (shapes.before.counts.sum(), shapes.after.counts.sum()) == (10, 9)
    assert (shapes.before.counts.max(), shapes.before.counts[-1]) == (1, 1)
    assert (shapes.axis.edges % 1 == 0.5).all()


def test_tied_quantile_bins_are_counted_and_keep_the_outlier_from_the_zeros():
    values, options = [0] * 8 + [5, 900], {"method": "iqr", "handling": "discretise", "binning": "frequency", "bins": 3}
    binned = cleaned(values, **options)
    assert binned[-1] != binned[0]
    assert any("only 2 bins of the 3" in remark.text for remark in said(values, **options))


def test_trim_removes_rows_flagged_in_either_column_whatever_their_order():
    frame = pd.DataFrame({"a": [900, *ONE_TO_NINE], "b": [*ONE_TO_NINE, 900]})
    for columns in (["a", "b"], ["b", "a"]):
        assert outlierlab.clean(frame, method="iqr", handling="trim", columns=columns).index.tolist() == list(
            range(1, 9)
        )


def test_interpolation_follows_time_within_each_group():
    times = pd.to_datetime("2026-01-01") + pd.to_timedelta([0, 1, 2, 3, 7, 8, 9], unit="D")
    one = pd.DataFrame({"when": times, "x": [10.0, 11, 12, 500, 17, 18, 19], "site": "a"})
    frame = pd.concat([one, one.assign(site="b", x=one["x"] + 100)]).sample(frac=1, random_state=0)
    result = outlierlab.clean(frame, method="hampel", window=5, group_by="site", handling="impute", fill="interpolate")
    assert result.loc[3].sort_values("site")["x"].tolist() == [13, 113]


def test_neighbours_fill_from_the_other_columns():
    size = np.random.default_rng(0).permutation(200) / 1.0
    frame = pd.DataFrame({"size": size, "price": np.where(size == 150, 1e6, 3 * size)})
    result = outlierlab.clean(frame, method="iqr", columns="price", handling="impute", fill="knn")
    assert result["price"][size == 150].item() == pytest.approx(450, abs=3)


@given(frames, st.floats(0.5, 4))
def test_rules_agree_with_pandas(frame, times):
    x = frame["a"].replace([np.inf, -np.inf], np.nan)
    q1, q3 = x.quantile([0.25, 0.75])
    expected = {
        "iqr": ({"threshold": times}, (q1 - times * (q3 - q1), q3 + times * (q3 - q1))),
        "zscore": ({"threshold": times}, (x.mean() - times * x.std(), x.mean() + times * x.std())),
        "quantile": ({"lower": times / 20, "upper": 0.9}, tuple(x.quantile([times / 20, 0.9]))),
    }
    for method, (params, fences) in expected.items():
        found = focus_on(frame, method=method, columns="a", **params).fences
        assert found == pytest.approx(fences if fences[0] < fences[1] else (-np.inf, np.inf), rel=1e-11)


@given(frames)
def test_group_fences_and_fills_agree_with_pandas(frame):
    x, groups = frame["c"] ** 3, frame["group"]

    def own(statistic, values):
        large = x.groupby(groups).transform("count") >= 5
        return values.groupby(groups).transform(statistic).where(large)

    q1, q3 = (own(lambda v, q=q: v.quantile(q), x).fillna(x.quantile(q)) for q in (0.25, 0.75))
    inside = x.between(q1 - 1.5 * (q3 - q1), q3 + 1.5 * (q3 - q1))
    low, high = x.quantile([0.25, 0.75])
    overall = x[x.between(low - 1.5 * (high - low), high + 1.5 * (high - low))].median()
    result = outlierlab.clean(frame.assign(c=x), method="iqr", columns="c", group_by="group", handling="impute")
    np.testing.assert_allclose(result["c"], x.where(inside, own("median", x.where(inside)).fillna(overall)))


@pytest.mark.parametrize(
    ("method", "capping", "fold", "ours"),
    [
        ("iqr", "iqr", 1.5, {}),
        ("quantile", "quantiles", 0.05, {}),
        ("zscore", "gaussian", 3, {"threshold": 3 * np.sqrt(499 / 500)}),  # feature-engine's SD divides by n
    ],
)
def test_capping_agrees_with_feature_engine(method, capping, fold, ours):
    frame = pd.DataFrame(np.random.default_rng(1).standard_t(3, (500, 3)), columns=list("abc"))
    expected = Winsorizer(capping_method=capping, tail="both", fold=fold).fit_transform(frame)
    pd.testing.assert_frame_equal(outlierlab.clean(frame, method=method, handling="cap", **ours), expected)


@pytest.mark.parametrize(("binning", "strategy"), [("width", "uniform"), ("frequency", "quantile")])
def test_bins_agree_with_scikit_learn_fitted_on_the_inliers(binning, strategy):
    frame = pd.DataFrame({"x": np.random.default_rng(2).standard_t(3, 400)})
    inliers = outlierlab.clean(frame, method="iqr", handling="trim")
    binner = KBinsDiscretizer(6, encode="ordinal", strategy=strategy, quantile_method="linear").fit(inliers)
    result = outlierlab.clean(frame, method="iqr", handling="discretise", binning=binning, bins=6)
    clear = ~np.isclose(frame[["x"]], binner.bin_edges_[0]).any(axis=1)  # on an edge, the last bit decides
    np.testing.assert_allclose(result[clear], binner.inverse_transform(binner.transform(frame[clear])))


@pytest.fixture(scope="module")
def titanic(shared_data):
    return outlierlab.read(shared_data / "titanic.csv")[["age", "fare", "survived"]].dropna()


@pytest.mark.parametrize(
    ("options", "age", "fare"),
    [
        ({"method": "iqr"}, (-6, 66, 5), (-35, 79.8, 82)),
        ({"method": "iqr", "threshold": 3}, (-33, 93, 0), (-78.05, 122.85, 45)),
        ({"method": "zscore"}, (-11.8883, 72.1931, 2), (-135.0727, 210.611, 29)),
        ({"method": "quantile"}, (6, 55.5, 72), (7.2292, 146.5208, 72)),
    ],
)
def test_titanic_training_fences(titanic, options, age, fare):
    stage = focus_on(titanic, test_size=0.3, **options).stage
    for name, expected in (("age", age), ("fare", fare)):
        assert (*stage.flags.fences(name, slice(None)), stage.counts[name]) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    ("options", "kept"),
    [
        ({"method": "lof", "n_neighbors": 20, "threshold": 1.5}, range(701, 704)),  # ties decide a few rows
        ({"method": "iforest", "share": 0.1}, [658]),
        ({"method": "mcd", "share": 0.1}, [658]),
        ({"method": "ocsvm", "nu": 0.01, "threshold": 0}, [726]),
    ],
)
def test_titanic_training_rows_kept_by_models(titanic, options, kept):
    result = outlierlab.clean(titanic, test_size=0.3, handling="trim", no_scale=True, **options)
    assert (result["split"] == "train").sum() in kept
    assert set(result.index[result["split"] == "test"]) == set(
        train_test_split(titanic, test_size=0.3, random_state=0)[1].index
    )


@given(frames)
def test_interpolation_agrees_with_pandas(frame):
    options = {"method": "hampel", "columns": "a", "window": 7, "threshold": 1, "group_by": "group"}
    blanked = outlierlab.clean(frame, handling="missing", **options)["a"]
    lines = blanked.groupby(frame["group"].fillna("")).transform(
        lambda x: x.interpolate("index", limit_direction="both")
    )
    known = frame["a"].notna() & lines.notna()
    result = outlierlab.clean(frame, handling="impute", fill="interpolate", **options)["a"]
    np.testing.assert_allclose(result[known], lines[known], rtol=1e-9, atol=1e-9)

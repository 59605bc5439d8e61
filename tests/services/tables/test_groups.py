"""Rules within groups, against pandas."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given

import outlierlab
from outlierlab.cli import main
from outlierlab.components.ids import Id
from tests.page import Page
from tests.strategies import frames

SHOPS = pd.DataFrame({"g": ["a"] * 8 + ["b"] * 8, "v": [*range(10, 17), 500, *range(1000, 1070, 10), 20.0]})


def test_a_group_of_five_has_fences_of_its_own():
    data = pd.DataFrame({"g": list("aaaaabbbbb"), "v": [2.1, 2.2, 2.0, 2.3, 21, 20, 21, 22, 20.5, 21.5]})
    assert np.flatnonzero(outlierlab.clean(data, method="iqr", group_by="g")["is_outlier"]).tolist() == [4]


@given(frames)
def test_several_grouping_columns_agree_with_pandas(frame):
    frame = frame.assign(half=frame.index % 2 == 0, third=np.where(frame.index % 7, frame.index % 3, np.nan))
    by = ["group", "half", "third"]
    own = frame.groupby(by)["c"]
    q1, q3 = (
        own.transform("quantile", q).where(own.transform("count") >= 5, frame["c"].quantile(q)) for q in (0.25, 0.75)
    )
    capped = outlierlab.clean(frame, method="iqr", threshold=0.5, columns="c", group_by=by, handling="cap")["c"]
    np.testing.assert_allclose(capped, frame["c"].clip(q1 - (q3 - q1) / 2, q3 + (q3 - q1) / 2))


def test_values_that_read_alike_when_joined_stay_separate_groups(tmp_path):
    data = pd.DataFrame({"p": ["x, y"] * 8 + ["x"] * 8, "q": ["z"] * 8 + ["y, z"] * 8, "v": SHOPS["v"]})
    outlierlab.fit(data, method="iqr", group_by=["p", "q"]).save(tmp_path / "recipe.json")
    assert np.flatnonzero(outlierlab.load_recipe(tmp_path / "recipe.json").apply(data)["is_outlier"]).tolist() == [
        7,
        15,
    ]


def test_each_group_is_binned_within_its_own_fences():
    binned = outlierlab.clean(SHOPS, method="iqr", group_by="g", handling="discretise", bins=2)["v"]
    assert binned.tolist() == [11.5] * 3 + [14.5] * 5 + [1015] * 3 + [1045] * 4 + [1015]


def test_a_spike_in_a_series_is_binned_with_its_neighbours():
    data = pd.DataFrame({"v": np.arange(400.0)})
    data.loc[50, "v"] = 390
    assert outlierlab.clean(data, method="hampel", columns="v", handling="discretise", bins=2)["v"][50] < 200


def test_the_command_counts_groups_that_fall_back_and_names_those_without_spread(tmp_path, capsys):
    odd = pd.DataFrame({"g": ["c", "d", "d", *"e" * 6], "v": [5, 6, 7, 3, 3, 3, 3, 3, 90]})
    pd.concat([SHOPS, odd]).assign(year="all").to_csv(source := tmp_path / "in.csv", index=False)
    options = ["--method", "iqr", "--group-by", "g", "--group-by", "year"]
    assert main(["clean", str(source), "-o", str(tmp_path / "out.csv"), *options]) == 0
    said = capsys.readouterr().err
    assert "within each g and year" in said and "2 groups with fewer than 5 values" in said
    assert "In 1 group (e, all), IQR finds no spread in v" in said


def test_what_a_rule_should_say_of_a_column_it_says_of_a_group(tmp_path):
    page = Page(tmp_path).upload(SHOPS).do("method", value="zscore").do("group_by", value="g")
    assert "In v (g a), 8 values can never reach a z-score of 3" in page.text(Id.REMARKS)
    values = np.random.default_rng(0).normal(100, 5, 1000) * np.repeat([1, 100, 1], [300, 200, 500])
    page.upload(pd.DataFrame({"g": np.repeat(["a", "b"], 500), "v": values})).do("group_by", value="g")
    assert "v (g a) falls into two separate clusters: 40% of its values" in page.text(Id.REMARKS)


def test_a_cluster_is_named_in_one_of_many_groups(tmp_path):
    data = pd.DataFrame(
        {"g": np.repeat([f"g{i}" for i in range(300)], 24), "v": np.random.default_rng(0).normal(60, 4, 7200)}
    )
    data.loc[24 * 151 : 24 * 151 + 9, "v"] *= 12
    assert "v (g g151) falls into two" in Page(tmp_path).upload(data).do("group_by", value="g").text(Id.REMARKS)


def test_the_page_adds_and_removes_grouping_columns(tmp_path):
    page = Page(tmp_path).upload(SHOPS.assign(h=list("pq") * 8)).do("group_by", value="g")
    assert "And each" in page.text(Id.MORE_AREA)
    assert page.do("group_by", value="h", place=1).recipe.steps[0].group_by == ("g", "h")
    assert page.do("group_by", value="").recipe.steps[0].group_by == ("h",)


def test_too_many_groups_are_refused():
    data = pd.DataFrame({"p": np.arange(30_000) // 200, "q": np.arange(30_000) % 200, "v": 1.5})
    with pytest.raises(outlierlab.InputError, match="p and q makes more than the limit of 20,000 groups"):
        outlierlab.clean(data, columns="v", group_by=["p", "q"])

"""What people and the split say about rows, and that the page says what then happens."""

import numpy as np
import pandas as pd
import pytest

import outlierlab
from outlierlab.components.ids import Id
from outlierlab.services.detection.registry import METHODS
from outlierlab.services.recipes.recipe import Split
from tests.page import Page
from tests.services.engine.test_pipeline import decided, result
from tests.strategies import TREATMENTS, step, suits

PARTS = pd.DataFrame({"a": [1.5, 2, 3, 4, 5, 6, 7, 8, 90, 4.25, 95, 99], "part": list("uuuuuuuuuvvv")})


@pytest.mark.parametrize(("handling", "options"), [t for t in TREATMENTS if suits("iqr", *t) and "knn" not in str(t)])
def test_a_kept_row_is_left_as_it_is_by_every_handling(handling, options):
    after = result(PARTS[:10], step("iqr", handling, options, ("a",)), **decided(PARTS[:10], keep=[9, 10]))
    assert after.loc[[8, 9], "a"].tolist() == [90, 4.25]


@pytest.mark.parametrize("method", [name for name in METHODS if name != "code"])
def test_marking_a_row_blanks_only_its_strangest_cell(method):
    data = pd.DataFrame(np.random.default_rng(0).normal(size=(400, 4)).round(2), columns=list("abcd"))
    data.loc[7] = [0.1, -0.1, 2.2, np.nan]
    lenient = {"threshold": 1e6} if METHODS[method].by_row else {}
    after = result(data, step(method, "missing", {}, tuple("abcd"), lenient), **decided(data, outlier=[8]))
    assert after.loc[7, list("abcd")].isna().tolist() == [False, False, True, True]


def split_page(tmp_path, handling):
    page = Page(tmp_path).upload(PARTS).do("method", value="iqr").do("handling", value=handling)
    return page.do("split_kind", value="column")


def test_the_page_says_that_a_marked_test_row_is_removed(tmp_path):
    page = split_page(tmp_path, "trim")
    assert "2 of the 3 test rows hold outliers, and are kept." in page.text(Id.REMARKS)
    page.do("select", rows=[11]).do("decide", verdict="outlier")
    assert page.result["a"].tolist()[-2:] == [4.25, 99]
    assert "are kept, except for 1 row marked by hand" in page.text(Id.REMARKS)
    assert "Test rows are kept, except for 1 row" in page.do("view", name="test_rows", value=True).text(Id.SUMMARY)


@pytest.mark.parametrize(
    ("handling", "sentence", "count"),
    [("missing", "Blanked 3 of 3 test values in a above 13 or marked by hand", 3), ("cap", "Capped 2 of 3 test", 2)],
)
def test_an_ordinary_test_row_that_is_marked_is_told_apart(tmp_path, handling, sentence, count):
    page = split_page(tmp_path, handling).do("select", rows=[10]).do("decide", verdict="outlier")
    assert page.do("view", name="test_rows", value=True).text(Id.SUMMARY).startswith(sentence)
    assert f"{count} of the 3 test rows hold outliers" in page.text(Id.REMARKS)


def test_the_page_says_that_test_rows_are_capped_and_offers_to_leave_them(tmp_path):
    page = split_page(tmp_path, "cap")
    assert page.result["a"].tolist()[-4:] == [13, 4.25, 13, 13]
    assert "and have them capped too. Leave test rows untouched" in page.text(Id.REMARKS)
    page.do("split_setting", name="leave_test", value=True)
    assert page.result["a"].tolist()[-4:] == [13, 4.25, 95, 99]
    assert "hold outliers, and are left as they are." in page.text(Id.REMARKS)
    assert page.do("view", name="test_rows", value=True).text(Id.SUMMARY).startswith("Found 2 of 3 test values")


@pytest.mark.parametrize("handling", ["cap", "missing", "impute", "discretise"])
def test_test_rows_can_be_left_untouched_from_python(handling):
    data = pd.DataFrame({"a": np.random.default_rng(0).lognormal(size=200)})
    after = outlierlab.clean(data, method="iqr", handling=handling, test_size=0.3, leave_test=True)
    same = after["a"] == data["a"]
    assert same[after["split"] == "test"].all() and not same[after["split"] == "train"].all()


def test_a_mark_by_hand_reaches_a_test_row_that_is_otherwise_left():
    split = Split(kind="column", column="part", test_value="v", leave_test=True)
    after = result(PARTS, step("iqr", "missing", columns=("a",)), split=split, **decided(PARTS, outlier=[11]))
    assert after["a"].isna().tolist()[-3:] == [False, True, False]

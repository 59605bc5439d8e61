from dataclasses import replace

import pandas as pd
import pytest

from outlierlab.callbacks import tabs
from outlierlab.components.ids import Id
from outlierlab.services.detection.registry import METHODS
from outlierlab.services.detection.rules.rule import Rule
from tests.page import Page
from tests.strategies import frame


@pytest.fixture
def page(tmp_path):
    return Page(tmp_path).upload(frame(1, 400)).do("handling", value="cap").do("show_column", value="c")


@pytest.mark.parametrize("method", [name for name, rule in METHODS.items() if isinstance(rule, Rule)])
@pytest.mark.parametrize(("end", "sign"), [("lower", -1), ("upper", 1)])
def test_a_dragged_fence_lands_where_it_was_let_go(page, method, end, sign):
    position = sign * (3.7 if method == "gesd" else 1.8)
    page.do("method", value=method).do("drag", line=int(end == "upper"), position=position)
    assert page.opened.focus.fences[end == "upper"] == pytest.approx(position, abs=0.08)


def test_a_drag_on_a_log_axis_is_in_the_columns_own_units(tmp_path):
    page = Page(tmp_path).upload(pd.DataFrame({"x": [1.5, 20, 300, 4000]})).do("method", value="range")
    assert page.do("view", name="log", value=True).do("drag", line=1, position=3).opened.focus.fences[1] == 1000


def test_each_column_has_its_own_bounds(page):
    page.do("method", value="range").do("params", values={"upper": "0.5"})
    result = page.do("show_column", value="b").do("params", values={"lower": "2"}).result
    assert (result["c"].max(), result["b"].min(), result["b"].max()) == (0.5, 2, frame(1, 400)["b"].max())


def test_a_refused_edit_changes_nothing(page):
    before = page.analysis
    for edit, arguments, cause in [
        ("params", {"values": {"threshold": "2e"}}, "must be a number"),
        ("remove_step", {}, "at least one step"),
        ("split_setting", {"name": "test_size", "value": "0.9999"}, "cannot be split"),
        ("group_by", {"value": "nowhere"}, "no column named"),
        ("view", {"name": "zoom", "value": 1}, "oom"),
    ]:
        assert cause in page.attempt(edit, **arguments)
        assert page.analysis == before


def test_a_method_without_fences_falls_back_on_a_handling_that_loses_nothing(page):
    assert page.do("method", value="iforest").recipe.steps[0].handling == "flag"


def test_hidden_tabs_compute_nothing(page, monkeypatch):
    drawn = []
    monkeypatch.setattr(tabs, "TABS", [replace(t, draw=lambda *_, t=t: drawn.append(t.name)) for t in tabs.TABS])
    page.do("params", values={"threshold": 2})
    assert drawn == ["distribution"]


def test_small_blank_and_unseen_groups_are_named(page):
    data = frame(1, 400).assign(group=lambda d: d["group"].mask(d.index < 3, "tiny"))
    said = page.upload(data).do("group_by", value="group").text(Id.REMARKS)
    assert "1 group with fewer than 5 values" in said
    assert f"{data['group'].isna().sum()} rows with no group" in said


def test_steps_follow_the_table_when_it_is_read_another_way(tmp_path):
    page = Page(tmp_path).upload("x,code\n" + "".join(f"{i}.5,0{i * 7}\n" for i in range(20)))
    assert page.recipe.steps[0].columns == ("x",)
    assert page.do("reading", name="header_row", value="0").recipe.steps[0].columns[0] == "Column 1"


def test_a_frozen_recipe_takes_decisions_but_no_edits_and_brings_none_along(page):
    page.do("select", rows=[3]).do("reason", value="private").do("decide", verdict="outlier")
    page.do("next_file", upload=page.store(frame(2, 50)))
    assert "frozen" in page.attempt("params", values={"threshold": 2})
    assert "private" not in page.opened.frozen.to_json()
    assert page.do("select", rows=[5]).do("decide", verdict="outlier").result["is_outlier"].sum() == 1
    assert page.do("refit").do("params", values={"threshold": 2}).recipe.decisions[0].row == 5

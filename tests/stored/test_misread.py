"""Work on files that release 0.1.0 read wrongly still opens, with its steps and decisions."""

import json
import runpy
import shutil
import sys
from pathlib import Path
from unittest import mock

import pandas as pd
import pytest

import outlierlab
from outlierlab.app import create_app
from outlierlab.services.hosting.settings import Settings
from tests.hosting.visiting import Tab

FOLDER = Path(__file__).parent / "0.1.0-misread"
CASES = json.loads((FOLDER / "cases.json").read_text())


@pytest.fixture
def opened(tmp_path):
    shutil.copytree(FOLDER / "uploads", tmp_path / "uploads")
    tab = Tab.of(create_app(Settings(data_dir=tmp_path)))
    return lambda name: tab.do("start", link=CASES[name]["link"]).do("export_option", name="standard", value=True)


@pytest.mark.parametrize("name", sorted(CASES.keys() - {"middle row"}))
def test_a_link_gives_the_values_that_it_gave(opened, name):
    tab = opened(name)
    assert tab.alert == ""
    assert tab.result()[CASES[name]["column"]].dropna().tolist() == CASES[name]["values"]
    assert 900.5 in CASES[name]["values"] and 800.5 not in CASES[name]["values"]


def test_a_decision_whose_row_may_have_moved_waits_for_the_user(opened):
    tab = opened("middle row")
    assert "Not applied: 1 row decision" in tab.text("remarks")
    assert "1 row kept" in tab.do("keep_decisions").text("remarks")


def test_a_script_and_its_recipe_go_on_reading_28_percent_as_28(tmp_path):
    for name in ("script.txt", "recipe.json"):
        shutil.copy(FOLDER / name, tmp_path)
    source, out = FOLDER / "percent.txt", tmp_path / "out.parquet"
    with mock.patch.object(sys, "argv", ["script.py", str(source), str(out)]):
        runpy.run_path(str(tmp_path / "script.txt"), run_name="__main__")
    applied = outlierlab.load_recipe(FOLDER / "recipe.json").apply(outlierlab.read(source))
    assert pd.read_parquet(out)["v"].tolist()[:3] == applied["v"].tolist()[:3] == [10.5, 11.5, 100]


def test_a_recipe_of_format_1_still_finds_the_ordinals_of_periods_that_it_checked(tmp_path):
    pd.DataFrame({"v": pd.PeriodIndex(["1970-03", "1970-05", "2020-01"], freq="M")}).to_parquet(tmp_path / "in.parquet")
    saved = outlierlab.load_recipe(FOLDER / "recipe.json")
    assert saved.apply(saved.read(tmp_path / "in.parquet"))["v"].tolist() == [2, 4, 100]

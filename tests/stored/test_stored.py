"""What earlier versions stored must still open, and give the same results. `make.py` adds a version."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import outlierlab
from outlierlab.app import create_app
from outlierlab.services.detection.registry import METHODS
from outlierlab.services.handling.registry import HANDLINGS
from outlierlab.services.hosting.settings import Settings
from tests.hosting.visiting import Tab
from tests.stored import make

VERSIONS = sorted(path.parent for path in Path(__file__).parent.glob("*/analyses.json"))
RECIPES = [path for folder in VERSIONS for path in sorted(folder.glob("recipes/*.json"))]


def test_the_next_release_will_keep_every_method_and_handling(tmp_path):
    make.TRAIN.to_csv(tmp_path / "train.csv", index=False)
    make.LATER.to_csv(tmp_path / "later.csv", index=False)
    make.keep_recipes(tmp_path)
    paths = list(tmp_path.glob("recipes/*.json"))
    steps = [step for path in paths for step in json.loads(path.read_text())["recipe"]["steps"]]
    assert {step["method"] for step in steps} >= set(METHODS)
    assert {step["handling"] for step in steps} >= set(HANDLINGS)
    for path in paths:
        if path.name not in {kept.name for kept in RECIPES}:
            test_a_saved_recipe_gives_the_expected_result(path)


@pytest.mark.parametrize("path", RECIPES, ids=lambda path: f"{path.parents[1].name}/{path.stem}")
def test_a_saved_recipe_gives_the_expected_result(path):
    result = outlierlab.load_recipe(path).apply(outlierlab.read(path.parents[1] / "later.csv"))
    expected = pd.read_csv(path.with_suffix(".csv")).drop(columns=["day", "site"])
    pd.testing.assert_frame_equal(result[expected.columns].reset_index(drop=True), expected, rtol=1e-9)


@pytest.mark.parametrize("folder", VERSIONS, ids=lambda folder: folder.name)
def test_uploads_analyses_and_links_open_from_a_backup_without_caches(folder, tmp_path):
    shutil.copytree(folder / "uploads", tmp_path / "uploads")
    app, kept = create_app(Settings(data_dir=tmp_path)), json.loads((folder / "analyses.json").read_text())
    owner = Tab.of(app)
    owner.http.set_cookie("outlierlab_browser", kept["browser"])
    assert owner.do("start").text("start").count("Delete") == len(kept["analyses"])
    for analysis in kept["analyses"]:
        for tab in (
            owner.another().do("start", draft=analysis["draft"]),
            Tab.of(app).do("start", link=analysis["link"]),
        ):
            assert tab.alert == ""
            assert tab.result()["x"].tolist() == pytest.approx(analysis["x"], rel=1e-9)
    first = Tab.of(app).do("start", link=kept["analyses"][0]["link"]).analysis
    assert first["recipe"]["steps"][0]["note"] == "Agreed on Tuesday" and first["view"]["full_range"]
    assert first["recipe"]["decisions"][0]["reason"] == "Checked with the site"

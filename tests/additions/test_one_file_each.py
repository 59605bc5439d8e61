"""A handling and a detector, each one file and one entry in its registry, work everywhere or are refused by name."""

import runpy
import sys

import pandas as pd
import pytest

import outlierlab
from outlierlab.callbacks.web.downloads import Export, prepare
from outlierlab.cli import main
from outlierlab.components.ids import Id
from outlierlab.services.detection.registry import METHODS
from outlierlab.services.handling.registry import HANDLINGS
from outlierlab.services.summaries.rows import flagged_page
from tests.additions.rescale import Rescale
from tests.additions.stray_space import StraySpace
from tests.components.test_every_view import draw_every_tab
from tests.page import Page

PRICES = "name,price\nAda,4.1\nBo  Li,5.2\nCy,4.7\nDi,530.0\nEd,5.9\nFay,4.4\nGus,5.5\n"


@pytest.fixture(autouse=True)
def registered(monkeypatch, tmp_path):
    monkeypatch.setitem(METHODS, "space", StraySpace())
    monkeypatch.setitem(HANDLINGS, "rescale", Rescale())
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in.csv").write_text(PRICES)


def downloaded(page, what, format):
    return b"".join(prepare(page.opened, Export(what=what, format=format)).content()).decode()


def test_the_handling_in_the_page(tmp_path):
    page = Page(tmp_path).upload(PRICES).do("method", value="iqr").do("handling", value="rescale")
    assert page.text(Id.SUMMARY).startswith("Rescaled 1 of 7 values in price above")
    assert "Base" in page.text(Id.HANDLING_AREA) and list(draw_every_tab(page))
    assert downloaded(page, "result", "csv") == PRICES.replace("530.0", "5.3")
    assert "This rescaled 1 value in 1 row" in downloaded(page, "report", "html")
    assert "needs Rescale, which has no SQL form" in page.attempt("download", what="query", format="sql")


def test_the_detector_in_the_page(tmp_path):
    page = Page(tmp_path).upload(PRICES).do("handling", value="cap").do("method", value="space")
    assert "It flagged 1 value in name" in page.text(Id.SUMMARY) and "name" in page.text(Id.COLUMNS)
    assert list(draw_every_tab(page))
    (row,), _ = flagged_page(page.opened.focus, 0, 10)
    assert (row["row"], row["column"], row["old"]) == (2, "name", "Bo  Li")
    assert "Flagged in name" in page.do("select", rows=[2]).text(Id.SELECTION)
    assert "Stray space checks other columns" in page.attempt("handling", value="rescale")
    assert downloaded(page.do("handling", value="trim"), "result", "csv") == PRICES.replace("Bo  Li,5.2\n", "")
    assert "Stray space" in downloaded(page, "report", "html")
    assert "Step 1 (Stray space, trim) is left out" in page.attempt("download", what="query", format="sql")


@pytest.mark.parametrize(
    ("options", "expected", "entry"),
    [
        (["--method", "iqr", "--handling", "rescale"], PRICES.replace("530.0", "5.3"), "4,price,530.0,5.3,1,rescaled,"),
        (
            ["--method", "space", "--handling", "trim"],
            PRICES.replace("Bo  Li,5.2\n", ""),
            "2,name,Bo  Li,,1,removed,name has a",
        ),
    ],
)
def test_the_command_the_ledger_the_recipe_and_the_script(tmp_path, monkeypatch, options, expected, entry):
    extras = ["--ledger", "ledger.csv", "--save-recipe", "recipe.json", "--script", "script.py"]
    assert main(["clean", "in.csv", "-o", "out.csv", *options, *extras]) == 0
    assert main(["apply", "recipe.json", "in.csv", "-o", "applied.csv"]) == 0
    monkeypatch.setattr(sys, "argv", ["script.py", "in.csv", "scripted.csv"])
    runpy.run_path("script.py", run_name="__main__")
    assert [(tmp_path / f"{name}.csv").read_text() for name in ("out", "applied", "scripted")] == [expected] * 3
    assert (tmp_path / "ledger.csv").read_text().splitlines()[1].startswith(entry)


def test_python():
    data = pd.read_csv("in.csv")
    assert (
        outlierlab.OutlierTransformer("iqr", handling="rescale", params={"base": 50}).fit_transform(data)["price"][3]
        == 10.6
    )
    assert outlierlab.clean(data, method="space")["is_outlier"].tolist() == [False, True, *[False] * 5]

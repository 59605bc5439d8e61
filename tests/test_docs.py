"""The examples in the docs run, and their links lead somewhere."""

import inspect
import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import outlierlab
from outlierlab.cli import main
from outlierlab.services.detection.registry import METHODS
from outlierlab.services.handling.registry import HANDLINGS
from outlierlab.services.recipes.options import recipe_from_options

ROOT = Path(__file__).resolve().parents[1]
PAGES = {path.name: path for path in (ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")))}


def blocks(page):
    return re.findall(r"^```(\w*)\n(.*?)^```", PAGES[page].read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


def commands(page):
    """Those that need a cluster are run in tests/services/partitioned."""
    lines = [line for _, code in blocks(page) for line in code.splitlines()]
    return [
        line for line in lines if re.match(r"outlierlab (inspect|clean|apply) ", line) and "--scheduler" not in line
    ]


@pytest.fixture(autouse=True)
def tables(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    random = np.random.default_rng(0)
    numbers = {name: random.lognormal(3, 0.5, 300).round(1) for name in ("price", "units", "age", "fare")}
    table = pd.DataFrame(numbers | {"region": random.choice(["north", "south"], 300)})
    for name in ("sales", "next-month", "assay"):
        table.to_csv(f"{name}.csv", index=False)
    Path("events").mkdir()
    for name in ("sample", "events", "events/a", "events/b"):
        table.to_parquet(f"{name}.parquet")


@pytest.mark.parametrize("page", [page for page in PAGES if commands(page)])
def test_the_commands_run(page):
    for line in commands(page):
        try:
            assert main(shlex.split(line, comments=True)[1:]) == 0, line
        except SystemExit as stop:
            assert stop.code == 0


@pytest.mark.parametrize("code", [code for page in PAGES for kind, code in blocks(page) if kind == "python"], ids=len)
def test_the_python_runs(code):
    names = {}
    exec(code, names)
    assert any(isinstance(value, pd.DataFrame) and len(value) for value in names.values())


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_to_a_file_and_a_heading(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", PAGES[page].read_text(encoding="utf-8")):
        path = PAGES[page].parent / (target or page)
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_every_public_name_and_keyword_is_in_the_python_reference():
    keywords = set(inspect.signature(recipe_from_options).parameters) - {"table", "reading", "settings"}
    text = PAGES["python.md"].read_text(encoding="utf-8")
    assert not [name for name in (*outlierlab.__all__, *keywords) if not re.search(f"[`.]{name}\\b", text)]


def test_every_method_handling_and_parameter_is_documented():
    text = "".join(
        PAGES[page].read_text(encoding="utf-8")
        for page in ("rules.md", "models.md", "seasonal.md", "recipes.md", "python.md")
    )
    parameters = [p for method in METHODS.values() for p in method.parameters]
    parameters += [p for handling in HANDLINGS.values() for p in handling.parameters]
    assert not [
        name
        for name in (*METHODS, *HANDLINGS, *(p.name for p in parameters))
        if not re.search(f"`(--)?{name}\\b", text)
    ]

"""Every tab and the report are drawn, small and without a fault, whatever the table and the step."""

import json
import warnings

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest

from outlierlab.callbacks import tabs
from outlierlab.components.figures.look import Look
from outlierlab.components.report import report_html
from outlierlab.components.serialising import to_json
from outlierlab.services.detection.registry import METHODS
from outlierlab.services.summaries.report import Origin, report_facts
from tests.page import Page
from tests.strategies import frame

RANDOM = np.random.default_rng(0)
TABLES = {
    "ordinary": frame(1, 300),
    "one row": pd.DataFrame({"a": [3.5], "b": [2.5], "group": "x"}),
    "constant": pd.DataFrame({"a": [7.0] * 30, "b": 0.0, "group": list("xy") * 15}),
    "blank and infinite": pd.DataFrame(
        {"a": [np.nan] * 30, "b": [np.inf, -np.inf, np.nan] * 10, "group": list("xy") * 15}
    ),
    "extreme units": pd.DataFrame(
        {
            "a": RANDOM.normal(size=40) * 1e-200,
            "b": [*RANDOM.normal(size=38), 1.7e308, -1.7e308],
            "group": list("xy") * 20,
        }
    ),
    "large offset": pd.DataFrame(
        {"a": 1.7e15 + RANDOM.integers(9, size=40), "b": -RANDOM.pareto(0.3, 40), "group": list("xy") * 20}
    ),
}


def figures_in(component):
    if isinstance(component, dict):
        yield from [component["figure"]] if "figure" in component else figures_in(list(component.values()))
    elif isinstance(component, list):
        for part in component:
            yield from figures_in(part)


def draw_every_tab(page):
    for tab in tabs.offered(page.opened):
        page.do("view", name="tab", value=tab.name)
        sent = to_json(tab.draw(page.opened, Look()))
        assert len(sent) < 100_000
        yield from figures_in(json.loads(sent))


@pytest.mark.parametrize("table", TABLES)
@pytest.mark.parametrize("method", METHODS)
def test_awkward_tables(tmp_path, table, method):
    page = Page(tmp_path).upload(TABLES[table])
    page.do("check_columns", which="all").do("method", value=method)
    for column, log in (("a", False), ("b", True)):
        page.do("show_column", value=column).do("view", name="log", value=log)
        with warnings.catch_warnings():
            warnings.simplefilter("error" if table == "ordinary" else "ignore", RuntimeWarning)
            assert list(draw_every_tab(page))
    opened = page.opened
    assert "Step 1" in report_html(report_facts(opened.outcome, Origin("t.csv", "0", None)))


@pytest.mark.parametrize("table", TABLES)
@pytest.mark.parametrize("handling", ["trim", "impute", "discretise"])
def test_groups_after_a_step_that_leaves_little(tmp_path, table, handling):
    page = Page(tmp_path).upload(TABLES[table]).do("check_columns", which="all")
    page.do("method", value="range").do("params", values={"upper": 1}).do("handling", value="trim")
    page.do("add_step").do("group_by", value="group").do("handling", value=handling)
    for step in (1, 2):
        page.do("show_step", index=step).do("select", rows=[1])
        assert list(draw_every_tab(page))


@pytest.mark.parametrize("method", ["iqr", "hampel", "mcd"])
def test_figures_are_valid_plotly_and_stay_small_on_a_large_table(tmp_path, method):
    page = Page(tmp_path).upload(frame(2, 60_000).drop(columns="b")).do("method", value=method)
    if method != "mcd":
        page.do("group_by", value="group")
    figures = list(draw_every_tab(page))
    assert len(figures) >= 4
    assert all(go.Figure(figure).data for figure in figures)

"""The list of rows, against pandas."""

import datetime

import numpy as np
import pandas as pd
import pytest
from pydantic import TypeAdapter, ValidationError

from outlierlab.services.base.errors import InputError
from outlierlab.services.recipes.analysis import View
from outlierlab.services.summaries.focus import Focus
from outlierlab.services.summaries.row_filters import RowFilter
from outlierlab.services.summaries.rows import MOST_COLUMNS, columns_left_out, flagged_page, headings
from tests.services.engine.test_pipeline import decided, run
from tests.strategies import frame, step

FILTERS = TypeAdapter(dict[str, RowFilter])
DATA = frame(3).assign(a=lambda d: d["b"].where(d["a"].notna()), group=lambda d: d["group"].replace("rare", "Éx.Y"))
A, TEXT = DATA["a"], DATA["group"].fillna("").str.lower()
FLAGGED = (DATA["c"] < DATA["c"].quantile(0.3)) | (DATA["c"] > DATA["c"].quantile(0.7))
STEP = step("quantile", "cap", columns=("c",), params={"lower": 0.3, "upper": 0.7})


def listed(focus, *order, **filters):
    rows, count = flagged_page(focus, 0, 500, *order, filters=FILTERS.validate_python(filters))
    assert count == len(rows)
    return [row["row"] - 1 for row in rows]


@pytest.mark.parametrize("all_rows", [False, True])
@pytest.mark.parametrize(
    ("field", "condition", "wanted"),
    [
        ("c0", {"type": "equals", "filter": 4}, A == 4),
        ("c0", {"type": "notEqual", "filter": 4}, A.notna() & (A != 4)),
        ("c0", {"type": "lessThan", "filter": 4}, A < 4),
        ("c0", {"type": "lessThanOrEqual", "filter": 4}, A <= 4),
        ("c0", {"type": "greaterThan", "filter": 0}, A > 0),
        ("c0", {"type": "greaterThanOrEqual", "filter": 4}, A >= 4),
        ("c0", {"type": "inRange", "filter": 0, "filterTo": 4}, A.between(0, 4)),
        ("c0", {"type": "blank"}, A.isna()),
        ("c0", {"type": "notBlank"}, A.notna()),
        ("c3", {"type": "contains", "filter": "."}, TEXT.str.contains(".", regex=False)),
        ("c3", {"type": "notContains", "filter": "X"}, ~TEXT.str.contains("x")),
        ("c3", {"type": "equals", "filter": "X"}, TEXT == "x"),
        ("c3", {"type": "notEqual", "filter": "x"}, TEXT != "x"),
        ("c3", {"type": "startsWith", "filter": "é"}, TEXT.str.startswith("é")),
        ("c3", {"type": "endsWith", "filter": "y"}, TEXT.str.endswith("y")),
        ("c3", {"type": "blank"}, TEXT == ""),
        ("c3", {"type": "notBlank"}, TEXT != ""),
    ],
)
def test_a_filter_keeps_the_rows_that_pandas_keeps(field, condition, wanted, all_rows):
    focus = Focus(run(DATA, STEP), View(all_rows=all_rows))
    found = listed(focus, **{field: {"filterType": headings(focus)[field].filter, **condition}})
    assert wanted.any() and sorted(found) == DATA.index[wanted & (FLAGGED | all_rows)].tolist()


def test_all_rows_come_in_file_order_and_say_which_are_flagged():
    kept = int(FLAGGED.idxmax())
    focus = Focus(run(DATA, STEP, **decided(DATA, keep=[kept + 1])), View(all_rows=True))
    assert listed(focus) == DATA.index.tolist() and flagged_page(focus, 200, 300) == ([], len(DATA))
    assert listed(focus, flagged={"filterType": "text", "type": "notBlank"}) == DATA.index[FLAGGED][1:].tolist()
    assert listed(focus, decision={"filterType": "text", "type": "equals", "filter": "keep"}) == [kept]


@pytest.mark.parametrize("descending", [False, True])
@pytest.mark.parametrize(("field", "name"), [("c0", "a"), ("c3", "group")])
def test_all_rows_sort_and_filter_together(field, name, descending):
    focus = Focus(run(DATA, STEP), View(all_rows=True))
    found = listed(focus, field, descending, c2={"filterType": "number", "type": "lessThan", "filter": 0})
    assert found == DATA[DATA["c"] < 0].sort_values(name, ascending=not descending, kind="stable").index.tolist()


@pytest.mark.parametrize("view", [{}, {"whole": True}, {"all_rows": True}, {"step": 1}, {"step": 1, "all_rows": True}])
def test_every_field_sorts_and_takes_the_filter_that_its_heading_names(view):
    data = DATA.assign(
        when=pd.date_range("2020-01-01", periods=len(DATA), freq="h"),
        took=pd.to_timedelta(DATA["b"], "h"),
        clock=datetime.time(1, 2),
        kind=DATA["group"].astype("category"),
        yes=A > 2,
        nothing=None,
    )
    outcome = run(data, step("iqr", "trim"), step("ensemble", columns=("b", "c")), **decided(data, outlier=[2]))
    focus = Focus(outcome, View(**view))
    everything = sorted(listed(focus))
    for field, (_, kind) in headings(focus).items():
        assert sorted(listed(focus, field, True)) == everything
        if kind:
            blank, filled = ({field: {"filterType": kind, "type": test}} for test in ("blank", "notBlank"))
            assert sorted(listed(focus, field, **blank) + listed(focus, "c3", **filled)) == everything


def test_a_filter_that_cannot_apply_is_refused():
    with pytest.raises(InputError, match="group cannot be filtered as number"):
        listed(Focus(run(DATA, STEP), View()), c3={"filterType": "number", "type": "blank"})
    with pytest.raises(ValidationError, match="lacks a number"):
        FILTERS.validate_python({"c0": {"filterType": "number", "type": "inRange", "filter": 1}})


def test_the_columns_that_matter_come_first_however_wide_the_table():
    data = pd.DataFrame(np.random.default_rng(0).random((40, 320))).add_prefix("x")
    data = data.assign(colour="red", name=[f"n{i}" for i in range(40)], site=["p", "q"] * 20, price=[*range(39), 900])
    outcome = run(data, step("range", columns=("x0", "x319", "price"), group_by="site"))
    focus = Focus(outcome, View(column="x319", all_rows=True))
    names = [heading.text for heading in headings(focus).values()]
    assert names[:7] == ["Row", "Flagged", "x319", "name", "site", "price", "x0"]
    assert (len(names) - 2, columns_left_out(focus)) == (MOST_COLUMNS, 24)

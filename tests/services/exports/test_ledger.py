import math

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given

from outlierlab.services.exports.data import FORMATS, stream
from outlierlab.services.exports.ledger import ledger, removed_rows
from outlierlab.services.exports.parquet import arrow_of
from outlierlab.services.recipes.recipe import Decision, Recipe, Split, Step
from tests.services.exports.cases import STEPS, assert_same_cells, download, fitted_on, read_by_pandas, recipes, trips

TRIPS = trips()
SMALL = pa.table({"x": [1, 2, 3, 4, 5, 9, None], "y": [-math.inf, 1, 1.5, 2, 2.5, 30, 2]})


def entries(outcome):
    return [tuple(entry.values()) for entry in arrow_of(ledger(outcome)).to_pylist()]


def assert_replays(outcome):
    rows, flagged = dict(enumerate(TRIPS.to_pylist(), 1)), set()
    removed = {}
    for row, column, old, new, step, action, reason in entries(outcome):
        assert reason
        if column is not None:
            assert rows[row][column] == old
            rows[row][column] = old if action == "removed" else new
        if action == "removed":
            assert removed.setdefault(row, step) == step
        if action in ("flagged", "marked"):
            flagged.add(row)
    result, left = download(outcome), [row for row in rows if row not in removed]
    assert result.select(TRIPS.column_names).to_pylist() == [rows[row] for row in left]
    marks = result["is_outlier"].to_pylist() if "is_outlier" in result.column_names else [False] * len(left)
    assert marks == [row in flagged for row in left]
    gone = arrow_of(removed_rows(outcome))
    assert list(zip(gone["row"].to_pylist(), gone["step"].to_pylist(), strict=True)) == sorted(removed.items())
    assert not gone["reason"].null_count
    assert_same_cells(gone.select(TRIPS.column_names), TRIPS.take(np.array(sorted(removed), dtype=int) - 1))


@pytest.mark.parametrize("name", STEPS)
def test_the_ledger_of_every_method_and_handling_replays_the_original_into_the_result(name):
    assert_replays(fitted_on(TRIPS, STEPS[name]))


@given(recipes([step for step in STEPS.values() if not step.detector.by_row or step.method == "iforest"]))
def test_so_does_that_of_several_steps_with_groups_a_split_and_decisions(recipe):
    assert_replays(fitted_on(TRIPS, recipe))


def test_a_reason_names_the_fence_the_method_and_the_note():
    outcome = fitted_on(SMALL, Step(columns=["x", "y"], method="iqr", handling="cap", note="Typing errors"))
    assert list(ledger(outcome).columns) == ["row", "column", "old", "new", "step", "action", "reason"]
    assert entries(outcome) == [
        (1, "y", -math.inf, 0.5, 1, "capped", "y is infinite (IQR). Note: Typing errors"),
        (6, "x", 9, 8.5, 1, "capped", "x is above the upper fence of 8.5 (IQR). Note: Typing errors"),
        (6, "y", 30, 3.5, 1, "capped", "y is above the upper fence of 3.5 (IQR). Note: Typing errors"),
    ]


def test_a_fence_is_rounded_unless_that_would_hide_the_crossing():
    step = Step(columns=["x"], method="range", params={"lower": 1.23456449})
    reasons = [entry[-1] for entry in entries(fitted_on(pa.table({"x": [0.0, 1.234564]}), step))]
    assert reasons == [f"x is below the lower fence of {fence} (Range)" for fence in ("1.23456", "1.2345645")]


def test_a_grouped_reason_gives_the_groups_own_fence():
    data = pa.table({"x": [*range(1, 12), 50, *range(101, 112), 50], "shop": ["a"] * 12 + ["b"] * 12})
    assert [entry[-1] for entry in entries(fitted_on(data, Step(columns=["x"], method="iqr", group_by="shop")))] == [
        "x is above the upper fence of 17.5 where shop is a (IQR)",
        "x is below the lower fence of 94.5 where shop is b (IQR)",
    ]


def test_a_model_gives_the_score_for_the_whole_row():
    step = Step(columns=["x"], method="lof", params={"n_neighbors": 2, "threshold": 3}, scale=False, handling="trim")
    ((*entry, reason),) = entries(fitted_on(pa.table({"x": [1, 2, 4, 8, 20]}), step))
    assert entry == [5, None, None, None, 1, "removed"]
    assert reason.startswith("The row scores 4.2, above the cut-off of 3 (")


def test_decisions_are_listed_with_their_reasons_and_override_the_step():
    decisions = [
        Decision(row=6, verdict="keep", reason="A real sale"),
        Decision(row=2, verdict="outlier", reason="Test"),
    ]
    steps = [Step(columns=["x"], enabled=False), Step(columns=["x"], method="iqr", handling="trim")]
    assert entries(fitted_on(SMALL, Recipe(steps=steps, decisions=decisions))) == [
        (2, None, None, None, None, "marked", "Marked as an outlier by hand: Test"),
        (2, None, None, None, 2, "removed", "Marked as an outlier by hand: Test"),
        (6, None, None, None, None, "kept", "Kept by hand: A real sale"),
    ]


def test_removed_rows_show_their_original_cells_and_every_cause():
    steps = [
        Step(columns=["x"], method="range", params={"lower": 2}, handling="cap"),
        Step(columns=["x", "y"], method="range", params={"upper": 8}, handling="trim"),
    ]
    data = SMALL.append_column("row", pa.array(list("abcdefg")))
    both = "x is above the upper fence of 8; y is above the upper fence of 8 (Range)"
    assert arrow_of(removed_rows(fitted_on(data, Recipe(steps=steps)))).to_pylist() == [
        {"row_2": 1, "step": 2, "reason": "y is infinite (Range)", "x": 1, "y": -math.inf, "row": "a"},
        {"row_2": 6, "step": 2, "reason": both, "x": 9, "y": 30, "row": "f"},
    ]


def test_test_rows_that_are_kept_are_not_listed_as_removed():
    outcome = fitted_on(TRIPS, Recipe(steps=[STEPS["iqr-trim"]], split=Split()))
    assert {entry[0] - 1 for entry in entries(outcome)} <= set(outcome.parts[0].table.rows)


def test_an_old_value_too_long_for_a_float_keeps_its_digits():
    outcome = fitted_on(pa.table({"x": [1, 2, 3, 4, 2**62 + 1]}), Step(columns=["x"], method="iqr", handling="missing"))
    assert read_by_pandas(b"".join(stream(ledger(outcome), "csv")), "csv")["old"].tolist() == [2**62 + 1]


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("export", [ledger, removed_rows])
@pytest.mark.parametrize("upper", [4, 100])
def test_both_can_be_downloaded_even_when_empty(export, format, upper):
    table = export(fitted_on(SMALL, Step(columns=["x"], method="range", params={"upper": upper}, handling="trim")))
    read = read_by_pandas(b"".join(stream(table, format)), format)
    assert read["row"].tolist() == ([5, 6] if upper == 4 else [])

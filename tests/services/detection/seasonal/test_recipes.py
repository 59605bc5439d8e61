"""Handlings, splits, saved fits and the ways in."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest

import outlierlab
from outlierlab.cli import main
from outlierlab.services.base.runner import Runner
from outlierlab.services.detection.seasonal import fitting
from outlierlab.services.engine import pipeline
from outlierlab.services.frames.conversion import table_of
from outlierlab.services.summaries.methods import methods_paragraph
from outlierlab.services.summaries.outline import outline
from tests.services.detection.seasonal.examples import flagged, hourly, monthly, outcome_of, said, spiked

FILLED = {"method": "seasonal", "columns": "value", "handling": "impute", "fill": "expected"}


def changed(before, after):
    return np.flatnonzero(before["value"].to_numpy() != after["value"].to_numpy()).tolist()


def test_the_command_fills_in_the_expected_value_in_each_series(tmp_path):
    shops = pd.concat([spiked(monthly(), [50]).assign(shop="a"), monthly(seed=1).assign(shop="b")], ignore_index=True)
    shops["value"] = (shops["value"] * np.where(shops["shop"] == "b", 9, 1)).round(1)
    shops.drop(columns="truth").to_csv(tmp_path / "in.csv", index=False)
    options = ["--method", "seasonal", "--handling", "impute", "--param", "fill=expected"]
    assert main(["clean", str(tmp_path / "in.csv"), "-o", str(tmp_path / "out.csv"), *options]) == 0
    result = pd.read_csv(tmp_path / "out.csv")
    assert changed(shops, result) == [50]
    assert result["value"][50] == pytest.approx(shops["truth"][50], rel=0.05)
    assert "group by shop" in said(shops, group_by=[])


@pytest.mark.parametrize("months", [1, 3, 14])
def test_a_few_new_rows_are_judged_by_the_saved_past(tmp_path, months):
    series = spiked(monthly(96 + months), [96])
    outlierlab.fit(series[:96], **FILLED).save(tmp_path / "recipe.json")
    result = outlierlab.load_recipe(tmp_path / "recipe.json").apply(series[96:])
    assert changed(series[96:], result) == [0]
    assert result["value"].iloc[0] == pytest.approx(series["truth"][96], rel=0.08)


def test_a_saved_fit_repeats_itself_on_its_own_table():
    series = spiked(hourly(), [5, 900])
    pd.testing.assert_frame_equal(outlierlab.fit(series, **FILLED).apply(series), outlierlab.clean(series, **FILLED))


@pytest.mark.parametrize("split", [{"test_size": 0.3}, {"test_size": 0.05, "split_by_time": "time"}])
def test_both_parts_of_a_split_are_judged(split):
    rows = [15, 33, 47, 62, 80, 101, 117]
    parts = outcome_of(spiked(monthly(), rows), **split).parts
    found = [part.table.rows[part.stages[0].flagged].tolist() for part in parts]
    assert all(found)
    assert sorted(found[0] + found[1]) == rows


def test_the_transformer_carries_the_past_to_new_rows():
    series = spiked(monthly(), [118]).drop(columns="truth")
    result = outlierlab.OutlierTransformer(**FILLED).fit(series[:115]).transform(series[115:])
    assert changed(series[115:], result) == [3]


@pytest.mark.parametrize("damage", [{"type": "<i8"}, {"shape": [2, 60]}, {"shape": [0], "base64": ""}])
def test_a_damaged_past_is_refused(tmp_path, damage):
    stored = json.loads(outlierlab.fit(monthly(), **FILLED).fitted.to_json())
    stored["steps"][0]["detection"]["latest"]["value"]["times"] |= damage
    (tmp_path / "recipe.json").write_text(json.dumps(stored))
    with pytest.raises(outlierlab.InputError):
        outlierlab.load_recipe(tmp_path / "recipe.json")


def test_a_threshold_never_refits(monkeypatch):
    outcome = outcome_of(spiked(hourly(), [300]))
    assert outcome.stages[0].flagged_count == 1
    monkeypatch.setattr(fitting, "fit_series", None)
    step = outcome.recipe.steps[0]
    recipe = outcome.recipe.with_step(0, step.but(params=step.params | {"threshold": 1}))
    assert pipeline.fit(recipe, outcome.source).stages[0].flagged_count > 50


def test_a_long_fit_can_travel_and_reports_progress():
    class Elsewhere(Runner):
        def run(self, cache, label, work, kind):
            return kind.model_validate_json(pickle.loads(pickle.dumps(work))(progress=shares.append).model_dump_json())

    shares, series = [], spiked(hourly(620), [300])
    outcome = outcome_of(series)
    found = pipeline.fit(outcome.recipe, outcome.source, Elsewhere()).stages[0].flagged
    assert np.flatnonzero(found).tolist() == flagged(series) == [300]
    assert shares


def applied(old, new):
    fitted = outcome_of(old).fitted("old.csv")
    return " ".join(outline(pipeline.apply(fitted, table_of(new.drop(columns="truth"))), fitted))


@pytest.mark.parametrize("shared", [1, 30])
def test_rows_that_overlap_the_saved_past_still_have_it(shared):
    series = spiked(hourly(), [1310], 0)
    new = series[1296 - shared :]
    assert changed(new, outlierlab.fit(series[:1296], **FILLED).apply(new)) == [14 + shared]


def test_a_new_file_of_zeros_is_told_as_a_new_level():
    series = hourly(12)
    assert "to 0 (26 Feb 2024 00:00); a new level" in applied(series[:1344], series[1344:].assign(value=0.0))


def test_a_past_that_is_too_far_away_is_said_to_be_unused():
    assert "earlier values of value are not used" in applied(hourly(), hourly(start="2025-01-06"))


@pytest.mark.parametrize(("series", "kept"), [(hourly(30), 1680), (monthly(400), 200)])
def test_a_saved_fit_keeps_only_the_values_that_it_needs(series, kept):
    (step,) = outlierlab.fit(series, **FILLED).fitted.steps
    assert step.detection.latest["value"].values.tolist() == series["value"].tail(kept).tolist()


@pytest.mark.parametrize(("method", "again"), [("seasonal", True), ("hampel", True), ("iqr", False)])
def test_the_methods_paragraph_says_what_is_estimated_again(method, again):
    assert (
        "again with the test rows" in methods_paragraph(outcome_of(monthly(), method=method, test_size=0.3))
    ) == again
    assert ("again with these rows" in methods_paragraph(outcome_of(monthly(), method=method), "old.csv")) == again


@pytest.mark.parametrize("options", [{"handling": "cap"}, FILLED])
def test_counts_stay_whole(options):
    series = spiked(hourly(), [300, 900]).round({"value": 0})
    result = outlierlab.clean(series, **{"method": "seasonal", "columns": "value"} | options)
    assert changed(series, result) == [300, 900]
    assert (result["value"] % 1 == 0).all()


def test_the_command_can_do_without_the_groups(tmp_path, capsys):
    pd.concat([monthly(seed=n).assign(shop=f"s{n}") for n in range(3)]).to_csv(tmp_path / "in.csv", index=False)
    command = ["clean", str(tmp_path / "in.csv"), "-o", str(tmp_path / "out.csv"), "--method", "seasonal"]
    assert main([*command, "--no-groups"]) == 0
    assert "group by shop" in capsys.readouterr().err
    assert main([*command, "--no-groups", "--group-by", "shop"]) == 2

"""What the page and the command do before the analyst has chosen anything, and what they say once values change."""

import errno
import gzip
import os

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import outlierlab
from outlierlab.cli import main
from outlierlab.components.ids import Id
from outlierlab.services.exports.ledger import ledger
from outlierlab.services.frames.conversion import frame_of
from outlierlab.services.reading import formats
from tests.page import Page


def journeys(rows=400):
    random = np.random.default_rng(0)
    minutes = random.integers(300, 1440, rows)
    frame = pd.DataFrame(
        {
            "year": random.choice([1990, *[2013] * 99], rows),
            "left": minutes // 60 * 100 + minutes % 60,
            "fare": random.normal(40, 6, rows).round(2),
            "children": random.poisson(1.2, rows),
            "bags": random.poisson(9, rows),
        }
    )
    frame.loc[7, ["fare", "children", "bags"]] = 950.25, 40, 300
    return frame


@pytest.fixture
def page(tmp_path):
    return Page(tmp_path).upload(journeys().to_csv(index=False)).do("show_column", value="fare")


def test_the_page_opens_on_flag_and_compares_with_the_values_without_the_flagged(page):
    pd.testing.assert_frame_equal(page.result.drop(columns="is_outlier"), journeys())
    fare, (lower, upper) = journeys()["fare"], page.opened.focus.fences
    assert page.opened.focus.after.statistics.mean == pytest.approx(fare[fare.between(lower, upper)].mean())
    assert "All values 400" in page.text(Id.PANEL)
    assert f"Without flagged {fare.between(lower, upper).sum()} 0" in page.text(Id.PANEL)
    assert "No value changes. Without the flagged ones, the mean of fare falls from" in page.text(Id.SUMMARY)


def test_the_page_and_the_command_name_the_columns_left_out(page, tmp_path, capsys):
    said = "Left out: year (a year); left (a clock time)."
    assert page.text(Id.LEFT_OUT) == said
    assert page.do("check_column", name="year", value=True).text(Id.LEFT_OUT) == "Left out: left (a clock time)."
    journeys().to_csv(tmp_path / "in.csv", index=False)
    assert main(["clean", str(tmp_path / "in.csv"), "-o", str(tmp_path / "out.csv")]) == 0
    assert said in capsys.readouterr().err


@pytest.mark.parametrize("handling", ["cap", "missing", "impute", "discretise"])
@pytest.mark.parametrize("column", ["fare", "year"])
def test_the_sentence_names_or_counts_every_column_that_changes(page, handling, column):
    said = page.do("handling", value=handling).do("show_column", value=column).text(Id.SUMMARY)
    changed = [name for name in journeys() if not page.result[name].equals(journeys()[name])]
    assert changed == ["fare", "children", "bags"]
    assert "in children and bags" in said if column == "fare" else "in 3 other columns" in said


def test_given_edges_belong_to_one_column(page):
    page.do("handling", value="discretise").do("options", values={"binning": "edges"})
    assert page.recipe.steps[0].columns == ("fare",)
    assert "edges belong to one column, fare" in page.attempt("check_column", name="bags", value=True)
    with pytest.raises(outlierlab.InputError, match="belong to one column"):
        outlierlab.clean(journeys(), handling="discretise", edges=[0, 50, 100])


@given(st.integers(0, 10**6), st.sampled_from([0, 1, 2]), st.sampled_from([8, 60, 900]), st.floats(1, 6))
def test_autos_fences_are_values_that_the_column_could_hold(seed, places, size, threshold):
    random = np.random.default_rng(seed)
    values = random.gamma(random.choice([1, 4, 30]), 7, size).round(places)
    fitted = outlierlab.fit(pd.DataFrame({"x": values}), columns="x", threshold=threshold).fitted
    fences = fitted.steps[0].detection.fences["x"]
    assert 0 <= fences.lower == round(fences.lower, places)
    assert fences.upper == round(fences.upper, places)


@pytest.mark.parametrize("method", ["auto", "iqr", "mad", "hampel"])
def test_a_cap_blanks_a_likely_code_and_says_so(tmp_path, method):
    values = np.random.default_rng(1).normal(20, 3, 200).round(1)
    values[[5, 50, 120]], values[80] = -200, 70
    page = Page(tmp_path).upload(pd.DataFrame({"t": values})).do("method", value=method).do("handling", value="cap")
    result = page.result["t"]
    assert np.flatnonzero(result.isna()).tolist() == [5, 50, 120]
    assert result[80] < 40
    assert page.opened.focus.after.statistics.mean == pytest.approx(result.mean())
    assert "3 cells with a code for “not measured” (-200) became blank" in page.text(Id.SUMMARY)
    assert frame_of(ledger(page.opened.outcome)).query("action == 'blanked'")["row"].tolist() == [6, 51, 121]


def test_auto_blanks_an_unmistakable_code_that_only_a_later_file_has():
    recipe = outlierlab.fit(pd.DataFrame({"t": np.arange(10.5, 40)}), handling="cap")
    assert recipe.apply(pd.DataFrame({"t": [-999, 20.0]}))["t"].isna().tolist() == [True, False]


@pytest.mark.parametrize("warm", [list(range(1, 30)), list(range(1, 30)) * 5, np.linspace(1, 29, 200).round(1)])
def test_a_few_cold_days_are_no_code(warm):
    assert outlierlab.clean(pd.DataFrame({"t": [*warm, -2, -2, -2]}), handling="cap")["t"].tolist()[-3:] == [-2] * 3


def test_an_input_is_not_overwritten_under_another_name(tmp_path, capsys):
    (source := tmp_path / "in.csv").write_text("x\n1\n2\n90\n")
    os.link(source, tmp_path / "IN.CSV") if not (tmp_path / "IN.CSV").exists() else None
    assert main(["clean", str(source), "-o", str(tmp_path / "IN.CSV")]) == 2
    assert "would be overwritten" in capsys.readouterr().err


def test_a_full_disk_is_not_called_a_damaged_file(tmp_path, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    (tmp_path / "in.csv.gz").write_bytes(gzip.compress(b"x\n1\n2\n"))
    monkeypatch.setattr(formats, "_copy", full)
    with pytest.raises(outlierlab.InputError, match="the disk is full"):
        outlierlab.read(tmp_path / "in.csv.gz")


@pytest.mark.parametrize("folder", ["events", "events/year=2026"])
def test_a_delta_lake_folder_is_refused_by_name(tmp_path, capsys, folder):
    for name in ("_delta_log", "year=2026"):
        (tmp_path / "events" / name).mkdir(parents=True)
    journeys().to_parquet(tmp_path / "events/year=2026/part-0.parquet")
    outlierlab.fit(journeys()).save(recipe := tmp_path / "recipe.json")
    for command in (["apply", str(recipe)], ["clean"]):
        assert main([*command, str(tmp_path / folder), "-o", str(tmp_path / "out.parquet")]) == 2
        assert "Delta Lake" in capsys.readouterr().err


def stored_files(page):
    return len(list(page.workspace.uploads.root.rglob("original")))


@pytest.mark.parametrize("moving_on", ["home", "start"])
def test_a_refused_upload_is_removed_when_the_user_moves_on(tmp_path, moving_on):
    page = Page(tmp_path)
    assert "No column holds numbers" in page.attempt("open_upload", upload=page.store("a,b\nx,y\nz,w\n"))
    assert stored_files(page) == 1
    page.values = {} if moving_on == "start" else page.values
    assert stored_files(page.do(moving_on)) == 0


def test_a_refused_upload_stays_if_the_offer_to_look_at_it_is_taken(tmp_path):
    page = Page(tmp_path)
    page.attempt("open_upload", upload=(upload := page.store("a,b\nx,y\nz,w\n")))
    assert stored_files(page.do("open_anyway", upload=upload).do("home").do("start")) == 1


@pytest.mark.parametrize("use", ["test_file", "use_recipe"])
def test_a_refused_test_file_or_recipe_is_removed(page, use):
    assert page.attempt(use, upload=page.store("p,q\n1,2\n3,4\n", beside=page.upload_id))
    assert stored_files(page) == 1


def graded(low, high, size=600):
    return np.random.default_rng(2).triangular(low, (2 * low + high) / 3, high, size).round()


@pytest.mark.parametrize("handling", ["cap", "discretise"])
@pytest.mark.parametrize(
    ("real", "codes"),
    [
        (graded(15, 45), [99] * 2),
        (graded(60, 79), [99] * 400),
        (graded(5, 42), [77] * 4 + [88] * 3 + [99] * 5),
        (graded(-10, 340) / 10, [99.9] * 2),
        (graded(1, 170), [-999] * 40),
    ],
    ids=["age", "height in inches", "years at school", "temperature", "ozone"],
)
def test_no_code_is_moved_to_a_plausible_reading(tmp_path, handling, real, codes):
    page = Page(tmp_path).upload(pd.DataFrame({"x": [*real, *codes]})).do("handling", value=handling)
    result = page.result["x"]
    assert result.isna().tolist() == [False] * len(real) + [True] * len(codes)
    assert page.opened.focus.after.statistics.mean == pytest.approx(result.mean())
    assert (frame_of(ledger(page.opened.outcome))["action"] == "blanked").sum() == len(codes)
    assert f"In all, {len(codes)} cells" in page.text(Id.SUMMARY)
    assert "Treat" not in page.text(Id.REMARKS)


def test_the_top_of_a_price_list_is_no_code():
    prices = [5] * 40 + [10] * 30 + [25] * 20 + [99] * 2
    assert outlierlab.clean(pd.DataFrame({"price": prices}), handling="cap")["price"].notna().all()


@pytest.mark.parametrize(("later", "blank"), [(9999, True), (999, True), (-99, True), (998.5, False), (300, False)])
def test_auto_expects_the_usual_codes_in_later_files(later, blank):
    recipe = outlierlab.fit(pd.DataFrame({"t": graded(55, 98)}), handling="cap")
    assert recipe.apply(pd.DataFrame({"t": [later, 70.0]}))["t"].isna().tolist() == [blank, False]


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("handling", ["cap", "discretise"])
def test_new_values_have_no_digits_that_only_arithmetic_left(seed, handling):
    values = np.random.default_rng(seed).lognormal(5, 0.6, 200).round(2)
    new = outlierlab.clean(pd.DataFrame({"x": values}), method="iqr", handling=handling)["x"]
    assert new.tolist() == [round(value, 5) for value in new]

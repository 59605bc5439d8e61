import io
import runpy
import subprocess
import sys
from dataclasses import replace
from decimal import Decimal
from unittest import mock

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings

from outlierlab.services.base.errors import InputError
from outlierlab.services.engine import pipeline
from outlierlab.services.engine.result import Result
from outlierlab.services.exports.data import stream, write
from outlierlab.services.exports.download import Download
from outlierlab.services.exports.script import needs_recipe, python_script
from outlierlab.services.reading.options import ReadOptions
from outlierlab.services.recipes.files import save_fitted
from outlierlab.services.recipes.recipe import Decision, Recipe, Split, Step
from outlierlab.services.tables.files import open_table
from outlierlab.services.tables.table import Table
from tests.services.exports.cases import (
    AGE,
    EVERY_TYPE,
    FARE,
    STEPS,
    assert_same_cells,
    download,
    fitted_on,
    recipes,
    trips,
)

TRIPS = trips()
RECIPE_FILE = "trips-recipe (1).json"
FILE_NAME = 'trips"""\nraise SystemExit\\.csv'
DECISIONS = [Decision(row=18, verdict="keep"), Decision(row=1, verdict="outlier")]
SOME_STEPS = {
    name: s for name, s in STEPS.items() if not s.detector.by_row or s.method == "iforest" or s.handling == "flag"
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("script")
    for name, data in (("trips", TRIPS), ("later", trips(seed=1))):
        pq.write_table(data, folder / f"{name}.parquet")
        write(stream(Table.from_arrow(data), "csv", exact=True), folder / f"{name}.csv")
    return folder


def export(folder, outcome, original=None):
    """Without an `original`, the script cannot try pandas on the file, and reads through the package."""
    script = folder / "script.py"
    sources = ()
    if original:  # under the outcome's own column names, in which the reader would mend a line break
        (source,) = open_table(original, outcome.recipe.reading).sources
        places = dict(zip(outcome.source.columns, source.placement.columns.values(), strict=False))
        sources = (replace(source, placement=source.placement.model_copy(update={"columns": places})),)
    outcome = replace(outcome, source=replace(outcome.source, sources=sources))
    script.write_text(python_script(outcome, FILE_NAME), encoding="utf-8")
    (folder / RECIPE_FILE).unlink(missing_ok=True)
    if needs_recipe(outcome):
        save_fitted(outcome.fitted(), folder / RECIPE_FILE)
    return script


def run(script, *sources, out="out.parquet"):
    out = script.with_name(out)
    with mock.patch.object(sys, "argv", [str(path) for path in (script, *sources, out)]):
        runpy.run_path(str(script), run_name="__main__")
    return pq.read_table(out) if out.suffix == ".parquet" else out.read_bytes()


def opened(path, *steps, **fields):
    table = open_table(path, fields.get("reading", ReadOptions()))
    return pipeline.fit(Recipe(steps=steps, decided_on=table.fingerprint, **fields), table)


def csv_download(outcome):
    return b"".join(Download(Result.of(outcome), "csv").pieces())


def as_text(content):
    return pd.read_csv(io.BytesIO(content), dtype=str, keep_default_na=False, index_col=False).to_dict("list")


@pytest.mark.parametrize("name", SOME_STEPS)
def test_every_method_and_handling_gives_the_download(folder, name):
    outcome = fitted_on(TRIPS, STEPS[name])
    assert_same_cells(run(export(folder, outcome), folder / "trips.parquet"), download(outcome))


@pytest.mark.parametrize("plain", [True, False], ids=["read by pandas", "read by the package"])
@settings(max_examples=30)
@given(recipes([step for step in STEPS.values() if not step.detector.by_row or step.method == "iforest"]))
def test_splits_groups_and_decisions_are_reproduced_and_stay_with_the_original(folder, plain, recipe):
    outcome = fitted_on(TRIPS, recipe)
    script = export(folder, outcome, folder / "trips.csv" if plain else None)
    assert ("pd.read_csv(" in script.read_text(encoding="utf-8")) == plain
    suffix = "csv" if plain else "parquet"
    assert_same_cells(run(script, folder / f"trips.{suffix}"), download(outcome))
    later = pipeline.apply(outcome.fitted(), Table.from_arrow(trips(seed=1)))
    assert_same_cells(run(script, folder / f"later.{suffix}"), download(later))


def test_a_script_of_rules_runs_without_this_package_and_writes_the_same_cells(folder):
    steps = STEPS["iqr-cap"].but(group_by="class"), STEPS["zscore-trim"], STEPS["quantile-flag"]
    outcome = fitted_on(TRIPS, Recipe(steps=steps, split=Split(), decisions=DECISIONS))
    script = export(folder, outcome, folder / "trips.csv")
    assert "outlierlab" not in script.read_text(encoding="utf-8")
    subprocess.run([sys.executable, "-W", "error", script, "trips.csv", "plain.csv"], cwd=folder, check=True)
    written = pd.read_csv(folder / "plain.csv", dtype={"remark": str}, keep_default_na=False, na_values=[""])
    assert_same_cells(written.drop(columns=["remark", "day"]), download(outcome).drop_columns(["remark", "day"]))
    assert set(written["remark"]) == {"'=1+1", "007", "NA", "fine"}


def test_the_worked_example_is_short_and_shows_its_fences(shared_data, tmp_path):
    source = tmp_path / "titanic.csv"
    pd.read_csv(shared_data / "titanic.csv")[["age", "fare", "survived"]].dropna().to_csv(source, index=False)
    outcome = opened(source, Step(columns=["age", "fare"], method="iqr", handling="cap"), split=Split())
    script = export(tmp_path, outcome, source)
    assert 'df["fare"] = df["fare"].astype(float).clip(-35.0, 79.8' in script.read_text(encoding="utf-8")
    assert len(script.read_text(encoding="utf-8").splitlines()) < 110
    assert as_text(run(script, source, out="out.csv")) == as_text(csv_download(outcome))


def test_a_table_that_differs_in_one_text_cell_gets_no_decisions_and_is_told_so(folder, capsys):
    outcome = fitted_on(TRIPS, Recipe(steps=[STEPS["iqr-trim"].but(columns=[AGE])], decisions=DECISIONS))
    clean = runpy.run_path(str(export(folder, outcome)))["clean"]
    frame = pd.read_parquet(folder / "trips.parquet").rename(index=lambda row: f"r{row + 1}")
    untouched = frame.copy()
    assert {"r1", "r18"} & set(clean(frame).index) == {"r18"}
    pd.testing.assert_frame_equal(frame, untouched)
    frame.loc["r200", "remark"] = "edited"
    assert {"r1", "r18"} & set(clean(frame).index) == {"r1"}
    assert capsys.readouterr().err.count("not the original table") == 1


def test_a_file_that_pandas_would_misread_goes_through_the_package(tmp_path):
    source = tmp_path / "sales.csv"
    rows = [f"00{row};{row},5;0{row % 9 + 1}.03.2024" for row in range(1, 30)]
    source.write_text("\n".join(["Sales", "", "code;price;day", *rows, "031;<=5;13.03.2024", "032;900,5;14.03.2024"]))
    outcome = opened(source, Step(columns=["price"], method="iqr", handling="trim"), reading=ReadOptions(decimal=","))
    script = export(tmp_path, outcome, source)
    assert b"031;<=5;" in csv_download(outcome)
    assert run(script, source, out="out.csv") == csv_download(outcome)


def test_a_split_by_a_second_file_takes_both_files(folder):
    both = replace(Table.from_arrow(pa.concat_tables([TRIPS, trips(seed=1)])), second_file_from=len(TRIPS))
    outcome = pipeline.fit(Recipe(steps=[STEPS["iqr-trim"]], split=Split(kind="file")), both)
    script = export(folder, outcome, folder / "trips.parquet")
    assert_same_cells(run(script, folder / "trips.parquet", folder / "later.parquet"), download(outcome))


@pytest.mark.parametrize(
    "cells", [[2**55 + step * 1001 for step in (1, 2, 3, 4, 900)], [Decimal("0.1")] * 2 + [*map(Decimal, (1, 2, 90))]]
)
def test_numbers_that_a_float_cannot_hold_keep_their_digits(tmp_path, cells):
    data = pa.table({"x": cells})
    pq.write_table(data, tmp_path / "in.parquet")
    outcome = fitted_on(data, Step(columns=["x"], method="iqr", handling="cap"))
    found = run(export(tmp_path, outcome, tmp_path / "in.parquet"), tmp_path / "in.parquet")
    assert found["x"].to_pylist()[:4] == cells[:4]
    assert_same_cells(found, download(outcome))


@pytest.mark.parametrize("plain", [True, False])
@pytest.mark.parametrize("name", EVERY_TYPE.column_names)
def test_a_column_of_any_type_passes_through_unchanged(tmp_path, name, plain):
    source = tmp_path / "in.parquet"
    pq.write_table(EVERY_TYPE.select([name]).append_column("x", pa.array([1.0, 2, 50])), source)
    outcome = opened(source, Step(columns=["x"], method="range", params={"upper": 5}, handling="cap"), split=Split())
    assert_same_cells(run(export(tmp_path, outcome, source if plain else None), source), download(outcome))


def test_a_script_says_that_it_needs_its_recipe_and_takes_no_other(folder):
    script = export(folder, fitted_on(TRIPS, STEPS["iforest-trim"]))
    names = runpy.run_path(str(script))
    assert "the saved recipe (a .json file) in the same folder" in names["__doc__"]
    save_fitted(fitted_on(TRIPS, STEPS["iforest-trim"].but(columns=[FARE])).fitted(), folder / RECIPE_FILE)
    with pytest.raises(InputError, match="needs the recipe that it was made from"):
        names["clean"](TRIPS.to_pandas())
    (folder / RECIPE_FILE).unlink()
    with pytest.raises(SystemExit, match="2"):
        run(script, folder / "trips.parquet", out="never.csv")
    assert not (folder / "never.csv").exists()


def test_a_script_made_on_the_next_file_takes_the_recipe_that_was_saved_from_the_first(folder):
    fitted = fitted_on(TRIPS, Recipe(steps=[STEPS["iqr-cap"], STEPS["iforest-flag"]], split=Split())).fitted()
    outcome = pipeline.apply(fitted, Table.from_arrow(trips(seed=1)))
    script = export(folder, outcome)
    save_fitted(fitted, folder / RECIPE_FILE)
    (folder / "other.json").write_text('{"recipe": "pancakes"}')
    assert_same_cells(run(script, folder / "later.parquet"), download(outcome))


@pytest.mark.parametrize("kind", ["messy", "made", "real"])
def test_the_script_gives_the_download_of_each_public_file(shared_data, tmp_path, kind):
    sources = [path for path in sorted((shared_data / kind).iterdir()) if path.suffix != ".json"]
    tried = 0
    for source in (path for path in sources if path.stat().st_size < 300_000):
        if numbers := open_table(source, ReadOptions()).names("number"):
            outcome = opened(source, Step(columns=numbers[:3], method="iqr", handling="cap"), decisions=DECISIONS[1:])
            found = run(export(tmp_path, outcome, source), source, out="out.csv")
            expected = csv_download(outcome)  # pandas leaves out quotation marks that no cell needs
            assert found == expected or as_text(found) == as_text(expected), source.name
            tried += 1
    assert tried

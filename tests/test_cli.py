import json
import subprocess
import sys
from functools import partial

import pandas as pd
import pytest

import outlierlab
from outlierlab.cli import main
from outlierlab.services.detection.registry import METHODS


@pytest.fixture(autouse=True)
def sales(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = "".join(f"{'=cmd' if i == 0 else 'shop'},{i % 7 + 1},{i % 5 * 2.5}\n" for i in range(40))
    (tmp_path / "sales.csv").write_text(f"name,units,price\n{rows}big,900,\n")


def run(line):
    return main(line.split())


def test_inspect_prints_types_counts_and_sums(capsys):
    assert run("inspect sales.csv --json") == 0
    assert json.loads(capsys.readouterr().out) == {
        "rows": 41,
        "columns": [
            {"name": "name", "type": "text", "count": 41, "sum": None},
            {"name": "units", "type": "number", "count": 41, "sum": 1055},
            {"name": "price", "type": "number", "count": 40, "sum": 200},
        ],
        "notes": [],
    }


def test_clean_flags_by_default_and_guards_formulas(capsys):
    assert run("clean sales.csv -o out.csv") == 0
    out = pd.read_csv("out.csv")
    assert (out.index[out["is_outlier"]].tolist(), out["name"][0]) == ([40], "'=cmd")
    told = capsys.readouterr().err
    assert "1 of 41 rows flagged" in told
    assert "1 text cell" in told
    run("clean sales.csv -o out.csv --exact")
    assert pd.read_csv("out.csv")["name"][0] == "=cmd"


@pytest.mark.parametrize(
    ("out", "read"),
    [("o.xlsx", partial(pd.read_excel, engine="openpyxl")), ("o.parquet", pd.read_parquet), ("o.csv", pd.read_csv)],
)
def test_the_extension_picks_the_format(out, read):
    assert run(f"clean sales.csv -o {out} --method range --bounds units none 5.5 --handling cap") == 0
    assert read(out)["units"].max() == 5.5


def test_negative_bounds_are_values_and_not_options():
    assert (
        run("clean sales.csv -o out.csv --method range --lower -1e3 --upper -1.5 --columns price --handling cap") == 0
    )
    assert pd.read_csv("out.csv")["price"].max() == -1.5


def test_a_row_that_is_blanked_entirely_is_still_there_when_read_back(tmp_path):
    (tmp_path / "t.csv").write_text("a,b\n" + "".join(f"{i % 7}.5,{i % 5}\n" for i in range(20)) + "900,900\n1,2\n")
    run("clean t.csv -o out.csv --handling missing")
    assert outlierlab.read("out.csv").isna().all(axis=1).tolist() == [False] * 20 + [True, False]


def test_a_model_adds_its_score_and_a_split_its_label():
    assert run("clean sales.csv -o out.csv --method iforest --param n_estimators=20 --share 0.1 --test-size 0.25") == 0
    out = pd.read_csv("out.csv")
    assert list(out.columns[3:]) == ["is_outlier", "outlier_score", "split"]
    assert (out["split"] == "test").sum() == 11


def test_apply_uses_the_saved_fences_and_way_of_reading(tmp_path, capsys):
    run("clean sales.csv -o out.csv --method iqr --handling cap --type price=text --save-recipe r.json")
    (tmp_path / "next.csv").write_text("name,units,price\na,50,1.50\nb,60,2.50\n")
    assert run("apply r.json next.csv -o next-out.csv") == 0
    assert (tmp_path / "next-out.csv").read_text().split() == ["name,units,price", "a,12,1.50", "b,12,2.50"]
    assert "100%; 2.4% when it was fitted" in capsys.readouterr().err


def test_every_extra_output_is_written(tmp_path):
    extras = "--ledger l.csv --removed r.csv --report r.html --script s.py --sql q.sql"
    assert run(f"clean sales.csv -o out.csv --method iqr --handling trim {extras}") == 0
    assert pd.read_csv("l.csv")["row"].tolist() == pd.read_csv("r.csv").iloc[:, 0].tolist() == [41]
    for name, expected in (("r.html", "Removed 1 of 41 rows"), ("s.py", "def clean("), ("q.sql", "SELECT")):
        assert expected in (tmp_path / name).read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("clean absent.csv -o out.csv", "absent.csv"),
        ("clean empty.csv -o out.csv", "empty"),
        ("clean words.csv -o out.csv", "No column holds numbers"),
        ("clean sales.csv -o out.txt2", "csv"),
        ("clean sales.csv -o sales.csv", "overwritten"),
        ("clean sales.csv -o nowhere/out.csv", "Cannot write"),
        ("clean sales.csv -o out.csv --save-recipe nowhere/r.json", "Cannot write nowhere"),
        ("clean sales.csv -o out.csv --sql q.sql --dialect cobol", "cobol"),
        ("clean sales.csv -o out.csv --method range --lower 10 --upper 2", "10 is above upper bound 2"),
        ("clean sales.csv -o out.csv --threshold abc", "abc"),
        ("clean sales.csv -o out.csv --param bins", "NAME=VALUE"),
        ("clean sales.csv -o out.csv --tail left", "left"),
        ("clean sales.csv", "--out"),
        ("apply sales.csv sales.csv -o out.csv", "cannot be used as a recipe"),
        ("serve absent.csv", "absent.csv"),
    ],
)
def test_bad_input_exits_2_with_one_line_and_writes_nothing(tmp_path, capsys, line, cause):
    (tmp_path / "empty.csv").write_text("")
    (tmp_path / "words.csv").write_text("a,b\nx,y\nz,w\n")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert run(line) == 2
    (message,) = capsys.readouterr().err.splitlines()
    assert cause in message
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_the_list_names_every_method(capsys):
    with pytest.raises(SystemExit):
        run("clean --list")
    listed = capsys.readouterr().out
    assert all(f"  {name} " in listed for name in METHODS)


@pytest.mark.parametrize(
    ("line", "unwanted"),
    [
        ("--help", "numpy pydantic dash"),
        ("clean sales.csv -o out.csv --handling cap", "dash sklearn numba scipy sqlglot"),
    ],
)
def test_heavy_libraries_load_only_when_needed(line, unwanted):
    loaded = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "outlierlab", *line.split()], capture_output=True, text=True
    )
    assert loaded.returncode == 0
    assert not {entry.split("|")[-1].strip() for entry in loaded.stderr.splitlines()} & set(unwanted.split())
